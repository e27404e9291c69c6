"""Write the file that --out names."""

from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from claimwatch.errors import UserError


def check_out(out: Path, kinds: Collection[str]) -> str:
    """The file's kind, by its ending. Call it before any long work."""
    if (kind := out.suffix.lower().removeprefix(".")) not in kinds:
        raise UserError(f"--out must end in {' or '.join(f'.{each}' for each in kinds)}.")
    if not out.parent.is_dir():
        raise UserError(f"There is no folder {out.parent}.")
    return kind


def save(out: Path, chunks: Iterable[bytes]) -> None:
    """Renamed at the end, so that a run which is cut short leaves no file that looks whole."""
    with TemporaryDirectory(prefix=".claimwatch-", dir=out.parent) as folder:
        with (staged := Path(folder, out.name)).open("wb") as file:
            file.writelines(chunks)
        staged.replace(out)
