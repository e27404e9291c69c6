"""Every record of a set of files, and afterwards an account of how the reading went."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePath

from claimwatch.errors import UserError
from claimwatch.ingest.files.containers import sources
from claimwatch.ingest.files.file import File
from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.files.x_archive import Archive
from claimwatch.ingest.formats.columns import Ambiguous, NoPosts
from claimwatch.progress import OnStep
from claimwatch.records import Record

_DEFAULTS = ReadOptions()


class Reading(Iterator[Record]):
    """An iterator of records. `files` and `faults` are complete once it has run out.

    A fault is a whole file that failed: cut short, or with nothing usable. It is not raised, so
    that the posts already yielded are still stored; the caller must report it and then fail.
    """

    def __init__(self, paths: Sequence[Path], options: ReadOptions, on_progress: OnStep) -> None:
        self.files: list[File] = []
        self.faults: list[str] = []
        self._records = self._read(paths, options, on_progress)

    def __next__(self) -> Record:
        return next(self._records)

    def close(self) -> None:
        self._records.close()

    def _read(
        self, paths: Sequence[Path], options: ReadOptions, on_progress: OnStep
    ) -> Generator[Record, None, None]:
        with ExitStack() as stack:
            archives: dict[PurePath, Archive] = defaultdict(Archive)
            groups = [
                [
                    File(each, options, archives[PurePath(each.name).parent])
                    for each in sources(path, stack)
                ]
                for path in paths
            ]
            self.files = [file for files in groups for file in files]
            for file in self.files:
                try:
                    file.check()
                except (Ambiguous, NoPosts) as error:
                    raise UserError(f"{file.name}: {error}.") from None

            done, total = 0, sum(file.source.size for file in self.files)

            def report(position: int) -> None:
                on_progress(done + position, total)

            for file in self.files:
                yield from file.records(report)
                done += file.source.size
                report(0)

        for path, files in zip(paths, groups, strict=True):
            if faults := [f"{file.name}: {file.fault}." for file in files if file.fault]:
                self.faults += faults
            elif not any(file.usable for file in files):
                alone = len(files) == 1 and files[0].source.may_hold_posts
                why = f"{files[0].name}: {files[0].why_empty}." if alone else ""
                self.faults.append(why or f"{path}: none of its {len(files):,} files has posts.")


def read_files(
    paths: Sequence[Path], options: ReadOptions = _DEFAULTS, on_progress: OnStep | None = None
) -> Reading:
    """Read files, folders and zips in order; Path("-") is standard input.

    Every file is checked before the first record, and one that could be misread raises UserError.
    `on_progress` is given the bytes done and the bytes in all.
    """
    return Reading(paths, options, on_progress or (lambda done, total: None))
