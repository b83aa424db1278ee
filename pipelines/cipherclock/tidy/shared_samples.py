"""Makes data/raw/imported.parquet: the samples of a study's imports, without their files' names."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from cipherclock import importers
from cipherclock.catalogue import ALGORITHMS
from cipherclock.common import files
from cipherclock.common.console import say
from cipherclock.importers import columns, identity
from cipherclock.raw import shareable
from cipherclock.tidy import imported, tidy
from cipherstats.core.keys import KEY, ORDINARY, as_names, with_default_variant

# An absolute path or an address, unlike AES/GCM/NoPadding or sha-512/256.
_PLACE = re.compile(r"(?:^|[\s=:,(\[/])(?:~?/|[A-Za-z]:[\\/]|\\\\)[^\s/\\]|\w@[A-Za-z]")


def write(
    stand_ins: Mapping[Path, str], mapping: Path | None, kept: Sequence[str], folder: Path
) -> dict[Path, list[str]]:
    """Write the samples of these files, and those already there whose `file` is in `kept`.

    Returns each file's names in the column `file`: its stand-in, or those that a dataset gave.
    """
    tables = {path: _read(path, mapping, name) for path, name in stand_ins.items()}
    with tempfile.TemporaryDirectory() as scratch:
        part, parts = Path(scratch, imported.NAME), list(tables.values())
        if kept:
            pq.write_table(
                pq.read_table(folder / imported.NAME, filters=[("file", "in", kept)]), part
            )
            parts.insert(0, imported.read(part).drop(columns=identity.SOURCE))
        importers.combine(parts).to_parquet(whole := Path(scratch, "samples.parquet"), index=False)
        imported.save(whole, part.parent)
        files.write_atomically(folder / imported.NAME, part.read_bytes())
    return {path: sorted(table["file"].unique()) for path, table in tables.items()}


def _read(path: Path, mapping: Path | None, stand_in: str) -> pd.DataFrame:
    table = with_default_variant(tidy.read_import(path, mapping, stand_in))
    if path.name == imported.NAME:
        return table
    naming = " To name its device, use `mapping`." * (stand_in in table["device"].array)
    say(f"{path}: its name is not shared, so the results call it {stand_in}.{naming}")
    return _without_places(table).assign(file=columns.constant(stand_in, len(table)))


def _without_places(table: pd.DataFrame) -> pd.DataFrame:
    """Withhold each label that holds a path or an address, or may have been made from one."""

    def has_place(name: str) -> pd.Series:
        return table[name].isin([each for each in table[name].unique() if _PLACE.search(str(each))])

    private = {name: has_place(name) for name in table.columns.intersection([*KEY, "launch"])}
    if "benchmark" in table:
        # What the importers do not understand of its name, they keep as words in these two.
        private["variant"] |= has_place("benchmark") & (table["variant"] != ORDINARY)
        private["algorithm"] |= has_place("benchmark") & ~table["algorithm"].isin([*ALGORITHMS])
    for name, rows in private.items():
        if rows.any():
            labels = as_names(table[name])
            shown = labels.astype("str").mask(rows, labels.map(shareable.digested).astype("str"))
            table = table.assign(**{name: as_names(shown).cat.remove_unused_categories()})
    return table
