"""What cipherclock 0.1.0 did differently."""

import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from cipherclock.catalogue import Spellings
from cipherclock.common.errors import InputError
from cipherclock.dataset import methods
from cipherclock.dataset.about import About, Author, Description
from cipherclock.dataset.citation import Citation, Person
from cipherclock.dataset.edition import IMPORTED_COLUMNS, TABLES, Edition, Tables
from cipherclock.dataset.superseded import analysis_0_1_0 as analysis
from cipherclock.raw import lines
from cipherclock.raw.facts import CORE_NAMES, Device
from cipherclock.raw.schema import Run
from cipherclock.results import analyze
from cipherclock.tidy import apart, dates, published, runs, tidy
from cipherclock.tidy.sensors import zones
from cipherclock.tidy.sensors.channels import Channel
from cipherstats import launch_medians
from cipherstats.core.keys import KEY

_FILES = Path(__file__).with_name("0.1.0")
_LAYOUT = tomllib.loads((_FILES / "layout.toml").read_text("utf-8"))
_ALGORITHMS = (_FILES / "algorithms.txt").read_text("utf-8").partition("\n")[2].split()
_SPELLINGS = Spellings(
    "algorithm", {name: tuple(more) for name, *more in (each.split("=") for each in _ALGORITHMS)}
)
_USUAL = {"scope": "message", "hardware": "auto", "core": "fastest", "route": "native"}
_KINDS = {"phone", "host", "emulated", "imported", "published"}
_CORE_NAMES = {
    **{part: name for part, name in CORE_NAMES.items() if part[0] == 0x41},
    **{(0x51, 0x06F): "Krait", (0x51, 0x001): "Oryon", (0x53, 0x002): "Exynos M3"},
}
_TEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"{": r"\textbraceleft{}", "}": r"\textbraceright{}"},
}


def _read_runs(paths: Sequence[Path]) -> runs.Tables:
    """A later run could otherwise shed its marks by posing as an old one."""
    for path in paths:
        for line in lines.read(path):
            if isinstance(line.record, Run) and line.record.format != 1:
                cause = f"cipherclock 0.1.0 could not read raw format {line.record.format}"
                raise InputError(f"{path}:{line.number}", cause, "")
    return runs.read(paths, runs.Rules(_keep_apart, _choose_zone, _CORE_NAMES))


def _keep_apart(cases: pd.DataFrame, device_of_run: Mapping[str, Device]) -> pd.DataFrame:
    """One id was one device, whatever its systems, library versions and campaigns."""
    firsts = {each.id: each for each in reversed(list(device_of_run.values()))}
    described = {run: firsts[each.id] for run, each in device_of_run.items()}
    cases["device"] = cases["run"].map(lambda run: described[run].name).astype("str")
    apart.split_unlike(cases, "programs or protocols", apart.programs(cases))
    return apart.devices(cases, described)


def _choose_zone(
    found: Sequence[Channel], loads: Sequence[slice]
) -> tuple[Channel | None, list[zones.Verdict]]:
    """A zone that the thermal service gave no type was never the CPU's, whatever its name."""
    return zones.choose(
        [replace(each, sampled=each.sampled and each.role != "hal_zone") for each in found], loads
    )


def _read_import(path: Path, mapping: Path | None) -> pd.DataFrame:
    """The copy holds the samples as 0.1.0 named them, so today's importers have no say."""
    types = dict.fromkeys(IMPORTED_COLUMNS, "string") | {"size_bytes": "int64", "time_ns": "double"}
    options = pyarrow.csv.ConvertOptions(column_types=types, null_values=[])
    try:
        samples: pd.DataFrame = pyarrow.csv.read_csv(path, convert_options=options).to_pandas()
    except pa.ArrowInvalid:
        raise InputError(path, "not a table of samples", "") from None
    is_timed = samples["time_ns"].between(0, np.inf, inclusive="neither")
    if not (is_timed & (samples["size_bytes"] >= 0) & samples["kind"].isin(_KINDS)).all():
        raise InputError(path, "it has a time, size or kind that no sample can have", "")
    samples = samples.replace({name: {"": usual} for name, usual in _USUAL.items()})
    samples["algorithm"] = samples["algorithm"].map(_respelt)
    return samples.assign(
        file=" ".join(path.name.split()), line=np.arange(2, len(samples) + 2, dtype=np.int32)
    ).astype(dict.fromkeys([*KEY, "launch", "file"], "category"))


def _respelt(name: str) -> str:
    """On reading the copy, 0.1.0 took a name such as `ECDH` for its own `ecdh-p256`."""
    return _SPELLINGS.find(unicodedata.normalize("NFKC", name)) or name


class _Citation(Citation):
    def bibtex_comment(self, body: str) -> str:
        return ""

    def bibtex_name(self, author: Author) -> str:
        if "," not in author.name:
            return f"{{{self.latex(author.name)}}}"
        return ", ".join(
            f"{{{self.latex(part.strip())}}}" if " and " in part else self.latex(part.strip())
            for part in author.name.split(",", 1)
        )

    def latex(self, text: str) -> str:
        return text.translate(str.maketrans(_TEX))

    def person(self, author: Author) -> Person | None:
        family, comma, given = author.name.partition(",")
        return Person(family.strip(), given.strip()) if comma else None


class FirstEdition(Edition):
    readers = tidy.Readers(
        _read_runs, _read_import, partial(published.read, find=analysis.findings)
    )
    glossary = tomllib.loads((_FILES / "columns.toml").read_text("utf-8"))

    def published_sha256(self) -> dict[str, str]:
        return dict(_LAYOUT["published"])

    def packed_along(self, name: str) -> bool:
        """It copied the whole folder, but ended in an error at a further CSV."""
        return not name.lower().endswith((".csv", ".parquet"))

    def write_results(self, samples: pd.DataFrame, folder: Path) -> pd.DataFrame:
        found = analysis.findings(samples)
        return analyze.write_audited(launch_medians(samples), found, folder, analysis.segments)[0][
            "summary"
        ]

    def trim(self, folder: Path) -> None:
        for path in [*(folder / tidy.FOLDER).iterdir(), *(folder / TABLES).iterdir()]:
            columns = _LAYOUT["tables"].get(path.stem, "").split()
            if not columns:
                path.unlink()
            elif path.suffix == ".parquet":
                _only(pd.read_parquet(path), columns).to_parquet(path, index=False)
            else:
                cells = pd.read_csv(path, dtype="str", keep_default_na=False)
                _only(cells, columns).to_csv(path, index=False, lineterminator="\n")

    def citation(self, about: About, tables: Tables) -> Citation:
        return _Citation(about, methods.abstract(tables), "".join(_dates(tables)[1:]))

    def methods(self, description: Description, tables: Tables, raw: list[Path]) -> str:
        devices = _only(tables["devices"], _LAYOUT["tables"]["devices"].split())
        values = methods.values(description, tables, raw) | {
            "abstract": methods.abstract(tables),
            "dates": _dates(tables),
            "devices": devices.drop(columns="battery_design_mah"),
            "protocols": methods.protocols(raw, max),
        }
        return methods.render(_FILES / "METHODS.md.jinja", values)


def _only(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Which columns `samples` has depends on whether there are raw runs, imports, or both."""
    return table[[name for name in columns if name in table]]


def _dates(tables: Tables) -> list[str]:
    return dates.first_and_last(tables["cases"]["unix_time_s"].clip(0, 2**33))
