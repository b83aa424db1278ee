"""Users' labels for their devices. They are for reading; results keep the devices' names."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherstats.io.parquet import LABELS

_PLACE = "params.yaml: labels"


def write(folder: Path, labels: Mapping[str, str]) -> None:
    """Adds them to a folder of tidy tables."""
    own, printed = (
        set(pd.read_parquet(folder / f"{table}.parquet", columns=["device"])["device"])
        for table in ("devices", "published")
    )
    for name in sorted(set(labels) - own):
        there = ", ".join(sorted(own)) or "none"
        warn(f'{_PLACE}: there is no device "{name}" in this campaign. It has: {there}.')
    known = {name: label for name, label in labels.items() if name in own}
    for shown, times in Counter(known.get(name, name) for name in own | printed).items():
        if times > 1:
            cause = f'"{shown}" would name {times} devices, whose results would be mixed'
            raise InputError(_PLACE, cause, "Give each a label of its own.")
    (folder / LABELS).unlink(missing_ok=True)
    if known:
        pd.DataFrame(known.items(), columns=["device", "label"]).to_parquet(folder / LABELS)
