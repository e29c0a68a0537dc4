"""A Parquet file's table, whose types need no interpreting."""

from io import BytesIO

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from prefwidgets.tables.columns import keys_as_columns
from prefwidgets.tables.limits import enforce, enforce_shape
from prefwidgets.tables.units import durations_in_hours


def read(content: bytes) -> pd.DataFrame:
    try:
        file = ParquetFile(BytesIO(content))
        about = file.metadata
        enforce_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        enforce("bytes when unpacked", sum(group.total_byte_size for group in groups))
        batches, size = [], 0
        for batch in file.iter_batches(256):  # a repeated text is stored once, and grows here
            size += batch.nbytes
            enforce("bytes when unpacked", size)
            batches.append(batch)
        frame = pa.Table.from_batches(batches, file.schema_arrow).combine_chunks().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"This is not a whole Parquet file ({error}).") from error
    for _, column in frame.items():
        if pd.api.types.infer_dtype(column) == "string":
            enforce("characters in a cell", column.str.len().max())
    return keys_as_columns(durations_in_hours(frame)).set_axis(range(1, len(frame) + 1))
