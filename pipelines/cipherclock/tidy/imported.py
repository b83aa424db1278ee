"""The file in which data/raw keeps the samples of all its imports, just as they were understood.

It holds every column that a result depends on, and no importer reads it a second time. So a
dataset gives the same tables as the study that made it.
"""

import contextlib
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cipherclock.common.errors import InputError
from cipherclock.importers.columns import KINDS
from cipherclock.raw import listing
from cipherstats.core.keys import KEY, as_names

NAME = listing.SAMPLES
# About what the largest CSV of samples can hold.
MAX_ROWS = 50_000_000

_TEXT = pa.dictionary(pa.int32(), pa.string())
_NAMES = [*KEY, "launch", "file"]
_REQUIRED = {
    **dict.fromkeys(_NAMES, _TEXT),
    **{"size_bytes": pa.int64(), "time_ns": pa.float64(), "line": pa.int32()},
}
_TYPES = {
    **_REQUIRED,
    **dict.fromkeys(["best_time_ns", "worst_time_ns", "rounding"], pa.float64()),
    **{"repeat": pa.bool_(), "table": pa.string()},
}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def save(samples: Path, folder: Path) -> None:
    """Write the imported rows of a study's table of samples into the folder."""
    file = pq.ParquetFile(samples)
    schema = pa.schema((name, _TYPES[name]) for name in file.schema_arrow.names if name in _TYPES)
    folder.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(folder / NAME, schema, compression="zstd") as writer:
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group, schema.names)
            # Only an imported sample has a line of its own.
            writer.write_table(rows.filter(pc.is_valid(rows["line"])).cast(schema))


def read(path: Path) -> pd.DataFrame:
    """The samples in such a file, which may come from anyone."""
    with contextlib.suppress(pa.ArrowException, OSError, ValueError):
        if (samples := _read(pq.ParquetFile(path))) is not None:
            return samples
    cause = "not the samples of a dataset's imports, or damaged"
    raise InputError(path, cause, "Download the dataset again, or ask its authors.")


def count_rows(file: pq.ParquetFile) -> int:
    """The rows that reading would give. Ask first, since a small file can hold a great many."""
    return sum(file.metadata.row_group(each).num_rows for each in range(file.num_row_groups))


def _read(file: pq.ParquetFile) -> pd.DataFrame | None:
    types = dict(zip(file.schema_arrow.names, file.schema_arrow.types, strict=True))
    is_known = _REQUIRED.items() <= types.items() <= _TYPES.items()
    if count_rows(file) > MAX_ROWS or not is_known or len(types) < len(file.schema_arrow):
        return None
    table = file.read()
    if any(table[name].null_count for name in (*_REQUIRED, "repeat") if name in types):
        return None
    samples: pd.DataFrame = table.to_pandas(ignore_metadata=True)
    names = {name: as_names(samples[name]).cat.remove_unused_categories() for name in _NAMES}
    is_sample = samples["time_ns"].between(0, float("inf"), inclusive="neither")
    is_sample &= (samples["size_bytes"] >= 0) & samples["kind"].isin(KINDS)
    has_controls = any(_CONTROL.search("".join(each.cat.categories)) for each in names.values())
    return samples.assign(**names) if is_sample.all() and not has_controls else None
