"""The data that the pages are made from, and that they load."""

import base64
import gzip
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cipherclock.results.tables import Advised
from cipherstats import Results
from cipherstats.io.parquet import Folder


class Campaign(NamedTuple):
    tidy: Folder
    results: Results
    advice: Advised


def pack(table: pd.DataFrame, path: Path) -> None:
    """Save data for `load` in static/data.js. A page in a folder may load scripts, but no files."""
    text = table.to_json(orient="split", index=False, double_precision=10)
    content = base64.b64encode(gzip.compress(text.encode(), compresslevel=3, mtime=0))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b'document.currentScript.packed = "%s";\n' % content)


class Citation(NamedTuple):
    title: str = ""
    doi: str = ""
    sha256: str = ""
    """Of the dataset's zip."""
    bibtex: str = ""
