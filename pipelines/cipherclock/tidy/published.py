"""The figures that three studies printed, as one tidy table."""

from pathlib import Path

import pandas as pd

from cipherclock.common import resources, text
from cipherclock.common.errors import InputError
from cipherclock.importers.csv import blocks
from cipherclock.importers.csv import published as published_csv
from cipherstats import audit
from cipherstats.core.keys import CASE, KEY, with_default_variant


def read(folder: Path = resources.PUBLISHED) -> pd.DataFrame:
    """One row per printed value. `caveat` names the audit's rules that it breaks.

    A value that is not `sound` is no evidence. Battery rows have `drain_mah` and no `time_ns`.
    """
    table = pd.concat(
        [_read(folder / f"{name}.csv") for name in published_csv.LAYOUTS], ignore_index=True
    )
    table = with_default_variant(table)
    table = table.astype(dict.fromkeys(KEY, "str")).assign(launch=0).drop(columns="file")
    found = audit.findings(table.dropna(subset="time_ns"))
    rules = found.drop_duplicates([*CASE, "rule"]).groupby(CASE)["rule"].agg(", ".join)
    return table.assign(
        sound=table.index.isin(audit.trusted(table, found).index) & ~table["repeat"],
        caveat=table.join(rules, on=CASE)["rule"].fillna(""),
    )


def _read(path: Path) -> pd.DataFrame:
    with text.reading(path, text.MAX_BYTES), path.open(encoding="utf-8") as stream:
        found = published_csv.find_header(stream.read(blocks.HEAD_CHARS))
        if not found or found.layout != path.stem:
            remedy = "Restore the file as cipherclock ships it."
            raise InputError(path, "the header lacks some of its columns", remedy)
        stream.seek(0)
        return published_csv.read(path, stream, found).assign(study=path.stem.partition("_")[0])
