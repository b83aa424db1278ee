"""What `verify` can check in a dataset of an earlier release: that its samples are the raw runs'.

Its other tables came from that release's methods, which this version does not have.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from cipherclock.common.errors import InputError
from cipherclock.dataset import cells, contents
from cipherclock.importers import columns
from cipherclock.raw import lines, listing
from cipherclock.raw.schema import Run
from cipherclock.tidy import inputs, runs, tidy
from cipherclock.tidy.imported import count_rows
from cipherstats.core import occasions
from cipherstats.core.keys import (
    CASE,
    KEY,
    ORDINARY,
    as_names,
    as_text,
    group_ids,
    with_default_variant,
)
from cipherstats.io import csv_file


class Release(NamedTuple):
    raw_format: int
    """The latest that it could read."""
    pools_unlike_runs: bool = False
    """Whether one name covered a device's campaigns and systems, and a library's versions."""
    guards_names: bool = True
    """Whether an apostrophe before a formula in an import is a guard, and no part of the name."""


RELEASES = {"0.1.0": Release(1, pools_unlike_runs=True, guards_names=False), "0.2.0": Release(2)}

_TABLES = ("samples", "warmup", "experiment_samples")
CHECKED = [f"{tidy.FOLDER}/{name}{suffix}" for name in _TABLES for suffix in (".csv", ".parquet")]

_NAMES = [*KEY, "launch"]
# An imported file was kept as a CSV of these.
_OF_IMPORTS = [*CASE, "launch", "time_ns"]
# What a run recorded of a batch, as opposed to what a method made of it.
_RECORDED = [
    *_OF_IMPORTS,
    *("sample", "cpu_ns", "calls", "moved", "slept", "start_ns"),
    *("part", "experiment", "arm", "window_s", "slot", "day"),
]
_RECORDED_IF_THERE = ["cycles", "campaign", "pinned", "added"]


def differences(folder: Path, release: Release, scratch: Path) -> Iterator[str]:
    """Each way in which an unzipped dataset's samples are not those of its raw runs and imports."""
    sources = inputs.listed_in(folder / listing.FOLDER)
    for path in sorted((folder / listing.FOLDER).rglob("*")):
        if path.is_file() and path not in (*sources, folder / listing.FOLDER / listing.NAME):
            yield f"{path.relative_to(folder)}: {listing.NAME} does not list it"
    raw = [path for path in sources if lines.is_raw(path)]
    for path in raw:
        _require_format(path, release.raw_format)
    loaded = tidy.load(raw)
    recorded = {"samples": loaded.samples, "warmup": loaded.warmup, **loaded.experiments}
    recorded = {name: _named_as_then(recorded[name], loaded.cases, release) for name in _TABLES}
    imported = [_read_import(path) for path in sources if path not in raw]
    if release.guards_names:
        imported = [csv_file.unguarded(each) for each in imported]
    versions = set(loaded.cases["library_version"] + " " + loaded.cases["runtime"])
    for table in _TABLES:
        parts = [recorded[table].assign(is_run=True), *(imported if table == "samples" else [])]
        source = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
        parquet, csv = (tidy.FOLDER / f"{table}{suffix}" for suffix in (".parquet", ".csv"))
        if missing := [name for name in (parquet, csv) if not (folder / name).is_file()]:
            yield f"{missing[0]}: missing"
            continue
        with cells.unreadable_as_difference() as found:
            found += _of_parquet(folder / parquet, source, versions, release)
        yield from (f"{parquet}: {each.words}" for each in found)
        if not found:
            save_as_then(folder / parquet, scratch / csv.name)
            types = pq.read_schema(folder / parquet)
            inexact = [field.name for field in types if pa.types.is_floating(field.type)]
            found = cells.differences(folder / csv, scratch / csv.name, cells.OF_TIDY, inexact)
            yield from (f"{csv}: {each.words}" for each in found)


def _named_as_then(table: pd.DataFrame, cases: pd.DataFrame, release: Release) -> pd.DataFrame:
    """Campaigns and systems are now told apart by the variant. Then it was the device, or none."""
    launches = as_text(cases[[*_NAMES, "campaign"]]).drop_duplicates(_NAMES)
    device = launches["device"]
    if not release.pools_unlike_runs:
        has_several = launches["campaign"].groupby(device).transform("nunique") > 1
        device = device.mask(has_several, device + " in " + launches["campaign"])
        parts = launches["variant"].map(lambda name: occasions.split(name, "system")[0])
        number = parts.groupby(device).rank(method="dense").astype("int64")
        has_several = number.groupby(device).transform("max") > 1
        device = device.mask(has_several, device + " system " + number.astype("str"))
    then = as_text(table[_NAMES]).merge(launches.assign(then=device), how="left")["then"]
    return table.assign(device=then.to_numpy(), variant=occasions.without(table["variant"]))


def unchecked_columns(folder: Path) -> list[str]:
    """Those columns of the checked tables that came from a method."""
    paths = (folder / tidy.FOLDER / f"{table}.parquet" for table in _TABLES)
    names = {name for path in paths for name in pq.read_schema(path).names}
    return sorted(names.difference(_RECORDED, _RECORDED_IF_THERE))


def save_as_then(table: Path, out: Path) -> None:
    """Write a Parquet file as the CSV of an earlier release, whose booleans were True and False."""
    booleans = [field.name for field in pq.read_schema(table) if pa.types.is_boolean(field.type)]
    as_words = dict.fromkeys(booleans, "str")
    csv_file.save_csv_parts((part.astype(as_words) for part in contents.parts(table)), out)


def _require_format(path: Path, latest: int) -> None:
    for line in lines.read(path):
        if isinstance(line.record, Run) and line.record.format > latest:
            cause = f"the version that it names could not read raw format {line.record.format}"
            raise InputError(f"{path}:{line.number}", cause, "")


def _read_import(path: Path) -> pd.DataFrame:
    """The samples just as they are written, which today's importers might respell or refuse."""
    types = dict.fromkeys(_NAMES, "string") | {"size_bytes": "int64", "time_ns": "double"}
    options = pyarrow.csv.ConvertOptions(column_types=types, null_values=[])
    with contextlib.suppress(pa.ArrowInvalid):
        samples: pd.DataFrame = pyarrow.csv.read_csv(path, convert_options=options).to_pandas()
        if list(samples) == _OF_IMPORTS:
            return with_default_variant(samples.assign(is_run=False))
    raise InputError(path, "neither a raw run nor the samples of an import", "")


def _of_parquet(
    path: Path, source: pd.DataFrame, versions: set[str], release: Release
) -> list[cells.Difference]:
    file = pq.ParquetFile(path)
    has = file.schema_arrow.names
    names = [name for name in _RECORDED if name in source]
    if missing := [name for name in names if name not in has]:
        return [cells.Difference(f"the column {missing[0]} is missing")]
    if (rows := count_rows(file)) != len(source):
        return [cells.other_length(rows, len(source))]
    names += [name for name in _RECORDED_IF_THERE if name in has]
    source = source.assign(**{name: as_names(source[name]) for name in _NAMES})
    table = file.read()
    for ignore_notes in (True, False):
        stated = table.to_pandas(ignore_metadata=ignore_notes)[names]
        stated = with_default_variant(stated)
        stated = stated.assign(**{name: as_names(stated[name]) for name in _NAMES})
        named = {name: _as_named(name, source, stated[name], versions, release) for name in _NAMES}
        expected = source.reindex(columns=names).assign(**named)
        if found := list(cells.of_frames(stated, expected, cells.OF_TIDY, names)):
            return found
    return []


def _as_named(
    column: str,
    source: pd.DataFrame,
    stated: "pd.Series[Any]",
    versions: set[str],
    release: Release,
) -> "pd.Series[Any]":
    """A column of names, with the dataset's own where its release could have chosen that one.

    A name is taken over for all its rows or for none, so no single sample can move.
    """
    within = {"variant": CASE, "launch": [*CASE, "launch"]}.get(column, [column])
    group = group_ids(source, [*within, "is_run"])
    firsts = source[[column, "is_run"]].assign(stated=stated.array).groupby(group).first()
    spellings = {each for name in source[column].unique() for each in (name, _spelt(column, name))}
    chosen = []
    for name, is_run, theirs in firsts.itertuples(index=False):
        # Names that differ only in letter case become one where there are imports.
        alike = {name.casefold(), (name if is_run else _spelt(column, name)).casefold()}
        is_right = theirs.casefold() in alike and theirs in spellings
        if is_run and release.pools_unlike_runs:
            is_right |= _is_pooled(column, name, theirs, versions)
        chosen.append(theirs if is_right else name)
    return pd.Series(pd.Categorical(chosen).take(group))


def _spelt(column: str, name: str) -> str:
    """What the importers make of a name in a CSV."""
    try:
        return columns.spell(column, name)
    except ValueError:
        return name


def _is_pooled(column: str, name: str, theirs: str, versions: set[str]) -> bool:
    """Whether `theirs` is the name less what `tidy` adds to keep unlike runs apart."""
    if column == "variant":
        return any(
            name == f"{theirs} {each}".removeprefix(f"{ORDINARY} ").strip() for each in versions
        )
    if column == "launch" and theirs.isdecimal():
        return int(theirs) % runs.LAUNCHES_PER_REPEAT == int(name) % runs.LAUNCHES_PER_REPEAT
    return False
