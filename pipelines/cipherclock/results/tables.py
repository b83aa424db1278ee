"""Where the result tables and the advice lie, in a study."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cipherstats import Results
from cipherstats.io.csv_file import save_csv
from cipherstats.results import FOLDER

STORED = FOLDER / "tables"
PUBLISHED = Path("results/tables")


class Advised(NamedTuple):
    """The tables of advice, by the names of their files."""

    recommendations: pd.DataFrame
    recommendations_for_all: pd.DataFrame
    recommendations_by_energy: pd.DataFrame

    @classmethod
    def load(cls, study: Path) -> "Advised":
        return cls(*(pd.read_parquet(study / FOLDER / f"{name}.parquet") for name in cls._fields))

    def save(self, study: Path) -> None:
        for name, table in self._asdict().items():
            table.to_parquet(study / FOLDER / f"{name}.parquet", index=False)
            save_csv(table, study / STORED / f"{name}.csv")


def write(results: Results, folder: Path) -> None:
    for name, table in results.tables().items():
        save_csv(table, folder / f"{name}.csv")


def publish(study: Path) -> None:
    """Copy them to where users look. DVC allows that folder one owner: the stage `notebooks`."""
    shutil.copytree(study / STORED, study / PUBLISHED, dirs_exist_ok=True)
