"""The labels in one row of a team's own file, however people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Mapping

from claimwatch.classifiers.sets import Allowed
from claimwatch.classifiers.taxonomy import CLAIMS, HATE_TARGETS, NO_CLAIM, STANCES

LABEL_COLUMNS = ("claim", "contrarian", "stance", "hate", "hate_target")

_SEPARATOR = re.compile(r"[\s_.,-]+")  # a spreadsheet may hold 5_2 as the number 5.2, or 5,2
_ANSWERS = {
    "yes": "y true t 1 1_0 wahr vrai verdadero",
    "no": "n false f 0 0_0 falsch faux falso",
}
# For each column: its values, each with its other spellings.
_VALUES: dict[str, dict[str, str]] = {
    "claim": {NO_CLAIM: "0"} | dict.fromkeys(CLAIMS, ""),
    "contrarian": _ANSWERS,
    "stance": dict.fromkeys(STANCES, "") | {"off_topic": "offtopic"},
    "hate": _ANSWERS,
    "hate_target": dict.fromkeys(HATE_TARGETS, "") | {"organization": "organisation"},
    "split": {"train": "training", "validation": "val valid dev", "test": ""},
}
_MEANINGS = {
    column: {word: value for value, others in values.items() for word in (value, *others.split())}
    for column, values in _VALUES.items()
}


def meaning(column: str, cell: object) -> str | None:
    """The cell's value, or None if it is unknown. Raises ValueError for one that is not allowed."""
    written = "" if cell is None else str(cell).strip()
    spelt = _SEPARATOR.sub("_", unicodedata.normalize("NFKC", written).casefold().rstrip("."))
    if spelt in ("", "?", "n/a") or (column == "hate_target" and spelt in ("_", "none")):
        return None
    if spelt not in _MEANINGS[column]:
        values = ", ".join(_VALUES[column])
        raise ValueError(f"{column} is {written[:40]!r}, and must be empty or one of: {values}")
    return _MEANINGS[column][spelt]


def allowed(cells: Mapping[str, object]) -> Allowed:
    """Raises ValueError for a label that is not allowed, or for two that contradict each other."""
    given = {name: value for name in LABEL_COLUMNS if (value := meaning(name, cells.get(name)))}
    for detail, head in (("claim", "contrarian"), ("hate_target", "hate")):
        if detail in given:
            implied = "no" if given[detail] == NO_CLAIM else "yes"
            if given.setdefault(head, implied) != implied:
                raise ValueError(
                    f"{head} is {given[head]}, but {detail} is {given[detail]}; change or empty one"
                )
    return {head: (value,) for head, value in given.items() if value != NO_CLAIM}
