"""What a user can say about files that do not explain themselves."""

from dataclasses import dataclass
from datetime import UTC, tzinfo


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    text_column: str | None = None
    time_column: str | None = None
    id_column: str | None = None
    author_column: str | None = None
    timezone: tzinfo = UTC  # of times that carry none
    day_first: bool | None = None  # None: the file must settle it
    encoding: str | None = None
    # For labelling alone: a table needs no times, and plain text is read as a post a line.
    text_only: bool = False

    @property
    def chosen(self) -> dict[str, str]:
        """The columns that the user named, by role."""
        named = {
            "text": self.text_column,
            "time": self.time_column,
            "id": self.id_column,
            "author": self.author_column,
        }
        return {role: name for role, name in named.items() if name}
