"""A table of ready-made pairs of a frame and what is said with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

from claimwatch.errors import UserError
from claimwatch.ingest.files.delimited import delimited
from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.files.text import Text
from claimwatch.ingest.formats.columns import Ambiguous, NoPosts, simple
from claimwatch.ingest.formats.table import Row
from claimwatch.records import Rejected

_COLUMNS = ("video", "frame", "text")
_IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")


@dataclass(frozen=True)
class Pair:
    video: str
    frame: str  # as the table gives it
    text: str
    path: Path | None  # of the frame, if the row has one
    split: str = ""
    label: str = ""


def read(table: Path, encoding: str | None = None, labelled: bool = False) -> list[Pair]:
    """Every row or an error, since labels get joined by position."""
    wanted = (*_COLUMNS, "split", "label") if labelled else _COLUMNS
    pairs = []
    for line, (video, frame, text, *rest) in _rows(table, wanted, encoding):
        if not video.strip():
            raise UserError(f"{table}, line {line}: the row names no video.")
        path = None
        if name := frame.strip():
            places = (table.parent / name, table.parent / name.replace("\\", "/"), Path(name))
            if not (path := next(filter(Path.is_file, places), None)):
                raise UserError(
                    f"{table}, line {line}: there is no frame {name!r}. Give its path from the "
                    "table's folder, or leave the cell empty to use the text alone."
                )
        pairs.append(Pair(video.strip(), frame, text, path, *rest))
    if not pairs:
        raise UserError(f"{table} has no rows.")
    return pairs


def _rows(
    table: Path, wanted: Sequence[str], encoding: str | None
) -> Iterator[tuple[int, list[str]]]:
    no_header = UserError(f"{table} must be a CSV with the columns {', '.join(wanted)}.")
    options = ReadOptions(text_column="text", text_only=True)
    with table.open("rb") as stream:
        try:
            for line, row in delimited(Text(stream, encoding), ".csv", options):
                if isinstance(row, Rejected):
                    raise UserError(f"{table}, line {line}: {row.reason}.")
                if isinstance(row, Row):
                    cells = dict(zip(map(simple, row.columns.names), row.cells, strict=True))
                    if not cells.keys() >= set(wanted):
                        raise no_header
                    yield line, [cells[name] for name in wanted]
        except (NoPosts, Ambiguous):
            raise no_header from None


def picture(path: Path) -> Image.Image:
    try:
        with Image.open(path, formats=_IMAGE_FORMATS) as image:
            return ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise UserError(f"{path} is not a picture that can be read: {error}") from None
