"""Data that a page loads when it needs it. A page in a folder may load scripts, but no files."""

import base64
import gzip
from pathlib import Path

import pandas as pd


def write(table: pd.DataFrame, path: Path) -> None:
    """`load` in static/data.js reads it."""
    text = table.to_json(orient="split", index=False, double_precision=10)
    content = base64.b64encode(gzip.compress(text.encode(), compresslevel=3, mtime=0))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b'document.currentScript.packed = "%s";\n' % content)
