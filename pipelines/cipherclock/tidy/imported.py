"""The file in which data/raw keeps the samples of all its imports, just as they were understood.

It holds every column that a result depends on, and no importer reads it a second time. So a
dataset gives the same tables as the study that made it.
"""

import contextlib
import functools
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cipherclock.common.errors import InputError
from cipherclock.importers import columns, identity
from cipherclock.raw import listing
from cipherclock.tidy import runs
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


@functools.cache
def _of_batches() -> pd.DataFrame:
    """Without rows, the columns that only cipherclock's own measurements have."""
    return runs.read([]).samples.drop(columns=list(_REQUIRED), errors="ignore")


def conformed(path: Path, samples: pd.DataFrame) -> pd.DataFrame:
    """An import with known columns only. Batches that any release measured get today's columns."""
    known = [*_TYPES, *_of_batches(), "benchmark", identity.SETTINGS, identity.SOURCE]
    samples = samples[[name for name in samples if name in known]]
    for name, column in _of_batches().items() if "calls" in samples else ():
        given = samples.get(name, pd.Series(float("nan"), samples.index))
        # Rows that were imports already have gaps, which bool and int64 cannot hold.
        with_gaps = {"b": "boolean", "i": "float64" if given.hasnans else "int64", "f": "float64"}
        try:
            typed = given.astype(pd.api.types.pandas_dtype(with_gaps.get(column.dtype.kind, "str")))
        except (TypeError, ValueError):
            cause = f"the column {name} holds what cipherclock does not write there"
            raise InputError(path, cause, "Use the file as it was written.") from None
        samples = samples.assign(**{str(name): typed})
    return samples


def save(samples: Path, folder: Path) -> None:
    """Write the imported rows of a study's table of samples into the folder."""
    file = pq.ParquetFile(samples)
    # Only an imported sample has a line of its own.
    has_calls = "calls" in file.schema_arrow.names and len(file.read(["line", "calls"]).drop_null())
    batches = list(_of_batches()) if has_calls else []
    schema = pa.schema(
        (field.name, _TYPES.get(field.name, field.type))
        for field in file.schema_arrow
        if field.name in (*_TYPES, *batches)
    )
    folder.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(folder / NAME, schema, compression="zstd") as writer:
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group, schema.names)
            writer.write_table(rows.filter(pc.is_valid(rows["line"])).cast(schema))


def read(path: Path) -> pd.DataFrame:
    """The samples in such a file, which may come from anyone."""
    with contextlib.suppress(pa.ArrowException, OSError, ValueError):
        if (samples := _read(pq.ParquetFile(path))) is not None:
            return conformed(path, identity.of_its_own(samples))
    cause = "not the samples of a dataset's imports, or damaged"
    raise InputError(path, cause, "Download the dataset again, or ask its authors.")


def count_rows(file: pq.ParquetFile) -> int:
    """The rows that reading would give. Ask first, since a small file can hold a great many."""
    return sum(file.metadata.row_group(each).num_rows for each in range(file.num_row_groups))


def _read(file: pq.ParquetFile) -> pd.DataFrame | None:
    types = dict(zip(file.schema_arrow.names, file.schema_arrow.types, strict=True))
    usual = {name: kind for name, kind in types.items() if name not in _of_batches()}
    is_known = _REQUIRED.items() <= usual.items() <= _TYPES.items()
    is_known &= not any(map(pa.types.is_nested, types.values()))
    if count_rows(file) > MAX_ROWS or not is_known or len(types) < len(file.schema_arrow):
        return None
    table = file.read()
    if any(table[name].null_count for name in (*_REQUIRED, "repeat") if name in types):
        return None
    samples: pd.DataFrame = table.to_pandas(ignore_metadata=True)
    names = {name: as_names(samples[name]).cat.remove_unused_categories() for name in _NAMES}
    is_sample = samples["time_ns"].between(0, float("inf"), inclusive="neither")
    is_sample &= (samples["size_bytes"] >= 0) & samples["kind"].isin(columns.KINDS)
    texts = samples.select_dtypes(["category", "str"])
    has_controls = any(_CONTROL.search("".join(as_names(texts[n]).cat.categories)) for n in texts)
    return samples.assign(**names) if is_sample.all() and not has_controls else None
