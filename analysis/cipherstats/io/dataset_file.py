"""A published dataset as DataFrames."""

import re
import zipfile
import zlib
from io import BytesIO
from os import PathLike

import pandas as pd

from cipherstats.core.keys import with_default_variant
from cipherstats.io.csv_file import read_csv

# A zip that was unpacked and packed again has a folder on top.
_TABLE = re.compile(r"(?:^|/)(?:data/tidy/(\w+)\.parquet|results/tables/(\w+)\.csv)$")


def load_dataset(path: str | PathLike[str]) -> dict[str, pd.DataFrame]:
    """Read the tables of the dataset's zip at `path`.

    Returns each tidy table and result table by name, such as `samples`, `cases` and `summary`.
    Nothing is checked. `cipherclock verify` does that.
    """
    tables = {}
    try:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                # Its authors' own files may have any name, and `verify` derives none of them.
                if (found := _TABLE.search(name)) and "study/notebooks/" not in name:
                    read = pd.read_parquet if found[1] else read_csv
                    tables[found[1] or found[2]] = with_default_variant(
                        read(BytesIO(archive.read(name)))
                    )
    except (zipfile.BadZipFile, zlib.error, IsADirectoryError):
        raise ValueError(
            f"{path}: not a whole zip. Name the dataset's zip, or download it again."
        ) from None
    if "samples" not in tables:
        raise ValueError(f"{path}: it has no data/tidy/samples.parquet, so it is no dataset.")
    return tables
