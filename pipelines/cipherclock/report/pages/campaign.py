"""What the pages are made from."""

from typing import NamedTuple

from cipherclock.results.tables import Advised
from cipherstats import Results
from cipherstats.io.parquet import Folder


class Campaign(NamedTuple):
    tidy: Folder
    results: Results
    advice: Advised


class Citation(NamedTuple):
    title: str = ""
    doi: str = ""
    sha256: str = ""
    """Of the dataset's zip."""
