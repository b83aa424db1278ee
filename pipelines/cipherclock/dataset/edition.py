"""How today's version makes a dataset: every step that another version may take differently.

`superseded` overrides these steps for each earlier version. Raise the version in pyproject.toml
with every change to a released dataset's texts, columns or methods, and keep the old way there.
"""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from cipherclock.common import files, resources
from cipherclock.dataset import methods, package
from cipherclock.dataset.about import About, Description
from cipherclock.dataset.citation import Citation
from cipherclock.results import analyze
from cipherclock.tidy import dates, published, tidy
from cipherstats.core.keys import CASE

TABLES = Path("results/tables")
IMPORTED_COLUMNS = [*CASE, "launch", "time_ns"]
"""All that a dataset keeps of an imported file."""

Tables = Mapping[str, pd.DataFrame]


class Edition:
    readers = tidy.OF_PIPELINE
    glossary = package.GLOSSARY

    def published_sha256(self) -> dict[str, str]:
        return {name: files.sha256(resources.PUBLISHED / name) for name in published.NAMES}

    def packed_along(self, name: str) -> bool:
        """Whether this further file of data/published could have come from the study's folder."""
        return False

    def write_results(self, samples: pd.DataFrame, folder: Path) -> pd.DataFrame:
        """Returns the summary."""
        return analyze.write_tables(samples, folder)[0]

    def trim(self, folder: Path) -> None:
        """Removes the tables and columns that came later."""

    def citation(self, about: About, tables: Tables) -> Citation:
        abstract = methods.abstract(tables, len(methods.experiment_cases(tables["cases"])))
        return Citation(about, abstract, "".join(dates.span(tables["cases"])[1:]))

    def methods(self, description: Description, tables: Tables, raw: list[Path]) -> str:
        return methods.render(methods.TEMPLATE, methods.values(description, tables, raw))
