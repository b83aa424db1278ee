"""From rows of the tidy table `cases` back to the lines of the raw runs."""

import json
from pathlib import Path

import pandas as pd


def of(cases: pd.DataFrame, folder: Path) -> list[str]:
    """The text at each row's `file` and `line`, in data/raw. Empty if that file is unknown."""
    listing = folder / "campaign.json"
    listed = json.loads(listing.read_bytes())["sha256"] if listing.exists() else []
    paths = {Path(each).name: folder / each for each in listed}
    texts = [""] * len(cases)
    wanted = cases[["file", "line"]].reset_index(drop=True)
    for name, rows in wanted.groupby("file", observed=True):
        if name in paths:
            lines = paths[str(name)].read_bytes().split(b"\n")
            for place, line in zip(rows.index, rows["line"], strict=True):
                texts[place] = lines[line - 1].decode(errors="replace").strip()
    return texts
