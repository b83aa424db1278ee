"""Reading a tidy table in as little memory as it can be held in."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cipherstats.keys import as_names


def read_table(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Text comes as categories. Columns are read one by one, so only one is ever held twice."""
    with path.open("rb") as file:
        names = pq.read_schema(file).names
        parquet = pq.ParquetFile(file, read_dictionary=names)
        table = {name: _column(parquet, name) for name in columns or names}
    # Arrow would otherwise keep the memory of its copies for itself.
    pa.default_memory_pool().release_unused()
    return pd.DataFrame(table, copy=False)


def _column(parquet: pq.ParquetFile, name: str) -> pd.Series:
    column: pd.Series = parquet.read([name]).column(name).to_pandas()
    return as_names(column) if isinstance(column.dtype, pd.CategoricalDtype) else column
