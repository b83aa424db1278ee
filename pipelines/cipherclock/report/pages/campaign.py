"""What the pages are made from."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from cipherstats.io.parquet import Folder


@dataclass(frozen=True)
class Campaign:
    tidy: Folder
    launches: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    """The result tables, by the names of their files."""
    segments: pd.DataFrame
    advice: dict[str, pd.DataFrame]

    @property
    def summary(self) -> pd.DataFrame:
        return self.tables["summary"]


class Citation(NamedTuple):
    title: str = ""
    doi: str = ""
    sha256: str = ""
    """Of the dataset's zip. Empty unless the pipeline has made that before the report."""
