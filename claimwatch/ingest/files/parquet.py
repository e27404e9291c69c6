"""The rows of a Parquet file, as objects, so that nested tweets read as they do in JSON."""

from collections.abc import Iterator
from io import BufferedIOBase

from claimwatch.ingest.formats.values import Json

MAGIC = b"PAR1"


def parquet_rows(stream: BufferedIOBase) -> Iterator[tuple[int, Json]]:
    """Yields (row number, row). A damaged file raises OSError."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        # Python's datetime has no nanoseconds, and Arrow will not drop them unasked.
        schema = pa.schema(
            field.with_type(pa.timestamp("us", field.type.tz))
            if pa.types.is_timestamp(field.type)
            else field
            for field in file.schema_arrow
        )
        batches = file.iter_batches(batch_size=2048, use_threads=False)
        rows = (row for batch in batches for row in batch.cast(schema, safe=False).to_pylist())
        yield from enumerate(rows, 1)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise OSError(str(error)) from None
