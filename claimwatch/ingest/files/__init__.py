"""Archives as users have them, read as a stream of records."""

from claimwatch.ingest.files.options import ReadOptions
from claimwatch.ingest.files.reading import Reading, read_files

__all__ = ["ReadOptions", "Reading", "read_files"]
