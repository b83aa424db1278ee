"""Reading tidy tables in little memory."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cipherstats.core import labels
from cipherstats.core.keys import as_names

FOLDER = Path("data/tidy")
LABELS = "labels.parquet"


def read_table(
    path: Path, columns: Sequence[str] | None = None, device: str | None = None
) -> pd.DataFrame:
    """The table, or one device's rows of it. Text comes as categories."""
    with path.open("rb") as file:
        names = list(columns or pq.read_schema(file).names)
    only = None if device is None else [("device", "=", device)]
    table: pd.DataFrame = pq.read_table(
        path, columns=names, filters=only, read_dictionary=names, pre_buffer=False
    ).to_pandas(ignore_metadata=True)
    # Arrow would otherwise keep the memory of its copy for itself.
    pa.default_memory_pool().release_unused()
    return table.assign(**{name: as_names(table[name]) for name in _categories(table)})


def reduce_devices(function: Callable[..., pd.DataFrame], paths: Sequence[Path]) -> pd.DataFrame:
    """Call `function` with each device's rows of the tables, and join the results."""
    devices = sorted(read_table(paths[0], ["device"])["device"].unique())
    results = [
        function(*(read_table(path, device=device) for path in paths))
        for device in devices or [None]
    ]
    joined = pd.concat(results, ignore_index=True)
    return joined.assign(**{name: as_names(joined[name]) for name in _categories(results[0])})


class Folder:
    """A study's tidy tables, with each device under the label that the user gave it, if any."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return self.labelled(read_table(self._path / f"{table}.parquet", columns))

    def per_device(self, function: Callable[..., pd.DataFrame], *names: str) -> pd.DataFrame:
        paths = [self._path / f"{name}.parquet" for name in names]
        return reduce_devices(lambda *tables: function(*map(self.labelled, tables)), paths)

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        if "device" not in table or not (self._path / LABELS).is_file():
            return table
        return labels.labelled(table, dict(pd.read_parquet(self._path / LABELS).to_numpy()))


def _categories(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes("category").columns)
