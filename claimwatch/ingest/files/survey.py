"""A first look at a file, for anything that would make its posts wrong and not merely fewer."""

from collections.abc import Iterable
from datetime import UTC

from claimwatch.ingest import identity
from claimwatch.ingest.files.tables import Item
from claimwatch.ingest.formats import values
from claimwatch.ingest.formats.columns import Ambiguous, Columns, NoPosts
from claimwatch.ingest.formats.table import Row, Spelling, bare_id, lacks_zone
from claimwatch.ingest.formats.times import moment, year_last
from claimwatch.records import Post

_ENOUGH = 200  # records, unless they leave a doubt that only the rest can settle
_ENOUGH_DATES = 50_000  # rows in which to look for a date against the order that others have shown


def survey(items: Iterable[Item], spelling: Spelling) -> Columns | None:
    """Fill in what `spelling` leaves open, and return the columns if the file is a table."""
    first = None
    dates = _DateOrder(spelling)
    texts = empty = long_ids = rounded_ids = 0
    for seen, item in enumerate(items):
        if isinstance(item, Ambiguous):
            raise item
        if isinstance(item, Row):
            first = first or item
            cell = item.filled()
            post_id = bare_id(cell.get("id"))
            dates.weigh(cell.get("time"), post_id)
            has_text = bool(str(cell.get("text", "")).strip())
            if seen < _ENOUGH and len(post_id) >= 17 and post_id.isdigit():
                long_ids += 1
                rounded_ids += identity.looks_rounded(post_id)
        elif isinstance(item, Post):
            has_text = bool(item.text)
        else:
            has_text = None
        texts += has_text is True
        empty += has_text is False
        in_doubt = dates.met and (seen < _ENOUGH_DATES or not dates.proofs)
        if seen >= _ENOUGH and (texts or not empty) and not in_doubt:
            break
    columns = first.columns if first else None
    is_export = spelling.needs_time or (columns and "time" in columns.roles)
    # Among a known format's posts, a few with only a picture are nothing strange.
    if empty > (0 if columns else _ENOUGH // 10) and not texts and is_export:
        column = f" {columns.describe()['text']!r}" if columns else ""
        raise NoPosts(
            f"the text column{column} is empty in every row (some vendors strip it), so there is "
            "nothing to classify. If the text is in another column, name it with --text-column"
        )
    dates.settle()
    spelling.rounded_ids = rounded_ids > max(1, long_ids // 4)
    if first and spelling.needs_time and spelling.zone is UTC:
        spelling.utc_assumed = lacks_zone(first, spelling.day_first)
    return columns


class _DateOrder:
    """Gathers the evidence for reading 03/04/2022 one way or the other."""

    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self.proofs: dict[bool, str] = {}
        self._doubt = ""
        self.met = False

    def weigh(self, written: object, post_id: str) -> None:
        is_open = self._spelling.day_first is None and self._spelling.needs_time
        if not is_open or not (found := year_last(written)):
            return
        self.met = True
        first, second = int(found[1]), int(found[2])
        if (first > 12) != (second > 12):
            self.proofs.setdefault(first > 12, found.string)
        elif first != second and first <= 12 and not self.proofs:
            self._doubt = self._doubt or found.string
            orders = [order for order in (True, False) if _agree(post_id, found.string, order)]
            if len(orders) == 1:
                self.proofs[orders[0]] = found.string

    def settle(self) -> None:
        if len(self.proofs) == 2:
            cause = f"{self.proofs[True]!r} has the day first and {self.proofs[False]!r} the month"
        elif self._doubt and not self.proofs:
            cause = f"nothing shows whether {self._doubt!r} has the day or the month first"
        else:
            self._spelling.day_first = next(iter(self.proofs), self._spelling.day_first)
            return
        raise Ambiguous(f"{cause}; pass --day-first or --month-first")


def _agree(post_id: str, written: str, day_first: bool) -> bool:
    minted = identity.snowflake_time(post_id)
    try:
        return bool(minted and identity.close_in_time(minted, moment(written, day_first=day_first)))
    except values.MISSHAPEN:
        return False
