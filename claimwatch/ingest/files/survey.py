"""A first look at a file, for anything that would make its posts wrong and not merely fewer."""

from collections.abc import Iterable

from claimwatch.ingest import identity
from claimwatch.ingest.files.tables import Item
from claimwatch.ingest.formats import values
from claimwatch.ingest.formats.columns import Ambiguous, Columns, NoPosts
from claimwatch.ingest.formats.table import Row, Spelling
from claimwatch.ingest.formats.times import moment, possible_orders
from claimwatch.records import Post

_ENOUGH = 200  # records, unless they leave a doubt that only the rest can settle


def survey(items: Iterable[Item], spelling: Spelling) -> Columns | None:
    """Fill in what `spelling` leaves open, and return the columns if the file is a table."""
    columns = None
    dates = _DateOrder(spelling)
    texts = empty = long_ids = rounded_ids = 0
    for seen, item in enumerate(items):
        if isinstance(item, Ambiguous):
            raise item
        if isinstance(item, Row):
            columns = columns or item.columns
            dates.weigh(item)
            has_text = bool(str(item.get("text")).strip())
            if seen < _ENOUGH and len(post_id := _id(item)) >= 17 and post_id.isdigit():
                long_ids += 1
                rounded_ids += identity.looks_rounded(post_id)
        elif isinstance(item, Post):
            has_text = bool(item.text)
        else:
            has_text = None
        texts += has_text is True
        empty += has_text is False
        if seen >= _ENOUGH and (texts or not empty) and not dates.met:
            break
    # Among a known format's posts, a few with only a picture are nothing strange.
    if empty > (0 if columns else _ENOUGH // 10) and not texts and spelling.needs_time:
        column = f" {columns.describe()['text']!r}" if columns else ""
        raise NoPosts(
            f"the text column{column} is empty in every row (some vendors strip it), so there is "
            "nothing to classify. If the text is in another column, name it with --text-column"
        )
    dates.settle()
    spelling.rounded_ids = rounded_ids > max(1, long_ids // 4)
    return columns


def _id(row: Row) -> str:
    try:
        return row.id()
    except ValueError:
        return ""


class _DateOrder:
    """Gathers the evidence for reading 03/04/2022 one way or the other."""

    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self._proofs: dict[bool, str] = {}
        self._doubt = ""
        self.met = False

    def weigh(self, row: Row) -> None:
        if self._spelling.day_first is not None or not self._spelling.needs_time:
            return
        written = row.get("time")
        orders = possible_orders(written)
        if orders is None:
            return
        self.met = True
        if len(orders) == 2 and not self._proofs:
            self._doubt = self._doubt or written
            orders = {order for order in orders if _id_agrees(row, order)}
        if len(orders) == 1:
            self._proofs.setdefault(orders.pop(), written)

    def settle(self) -> None:
        if len(self._proofs) == 2:
            cause = (
                f"{self._proofs[True]!r} has the day first and {self._proofs[False]!r} the month"
            )
        elif self._doubt and not self._proofs:
            cause = f"nothing shows whether {self._doubt!r} has the day or the month first"
        else:
            self._spelling.day_first = next(iter(self._proofs), self._spelling.day_first)
            return
        raise Ambiguous(f"{cause}; pass --day-first or --month-first")


def _id_agrees(row: Row, day_first: bool) -> bool:
    minted = identity.snowflake_time(_id(row))
    try:
        written = moment(row.get("time"), day_first=day_first)
    except values.MISSHAPEN:
        return False
    return minted is not None and identity.close_in_time(minted, written)
