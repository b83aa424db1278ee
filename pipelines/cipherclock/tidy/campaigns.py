"""A device's campaigns: which of them are repeats, and how the others are kept apart."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from cipherclock.common.console import say, warn
from cipherclock.raw import lines
from cipherclock.raw.facts import Device
from cipherclock.raw.schema import Run, Status
from cipherclock.tidy import dates
from cipherclock.tidy.rows import typed
from cipherstats.core import occasions
from cipherstats.core.keys import CASE, DEVICE, KEY, TASK, group_ids, group_names
from cipherstats.core.labels import Row


class Campaigns:
    """Tells apart campaigns that have the same name, as those of two studies on one machine may.

    A device's runs are of one campaign if one file holds them, or files that share a run.
    """

    def __init__(self) -> None:
        self._runs: dict[tuple[str, str], list[set[str]]] = defaultdict(list)

    def read(self, path: Path) -> Iterator[lines.Line]:
        """The lines of a raw file, whose runs are noted."""
        own: dict[tuple[str, str], set[str]] = defaultdict(set)
        for line in lines.read(path):
            if isinstance(run := line.record, Run):
                own[run.campaign, run.device.id].add(run.run)
            yield line
        for name, runs in own.items():
            same = [each for each in self._runs[name] if each & runs]
            for each in same[1:]:
                self._runs[name].remove(each)
            if same:
                same[0].update(runs, *same[1:])
            else:
                self._runs[name].append(runs)

    def names(self) -> dict[str, str]:
        """The campaign of each run. A second one called `first` becomes `first (2)`."""
        return {
            run: f"{name} ({number})" if number > 1 else name
            for (name, _), campaigns in self._runs.items()
            for number, runs in enumerate(campaigns, start=1)
            for run in runs
        }


def keep_apart(cases: pd.DataFrame, device_of_run: Mapping[str, Device]) -> pd.DataFrame:
    """Rename variants, so that only repeats are pooled. Returns the table `campaigns`.

    What comes first in `cases` leads, and keeps its names. The cases gain the column `system`,
    which numbers the systems that their device had.
    """
    settings: dict[object, int] = {}
    setting = cases["run"].map(
        {run: settings.setdefault(own.setting, len(settings)) for run, own in device_of_run.items()}
    )
    cases["system"] = setting.groupby(cases["device"]).rank(method="dense").astype("int64")
    made_by = _made_by(cases)
    unlike = _unlike_campaigns(cases, made_by)
    apart = pd.DataFrame(
        {
            "condition": cases["condition"].where(_is_later(cases["condition"])),
            "campaign": cases["campaign"].where(unlike),
            "system": cases["system"].astype("str").where(_of_later_system(cases)),
        }
    )
    _warn(cases, unlike)
    for what, marks in made_by.items():
        _split_unlike(cases, apart, what, marks)
    if (rows := apart.notna().any(axis=1)).any():
        named = apart[rows].fillna("").assign(variant=cases["variant"])
        ids = group_ids(named, by := [*occasions.NAMES, "variant"])
        variants = [*map(_variant, group_names(named, by, ids).to_dict("records"))]
        cases.loc[rows, "variant"] = np.array(variants)[ids]
    return _table(cases, device_of_run)


def _variant(row: Row) -> str:
    parts = (occasions.part(name, row[name]) for name in occasions.NAMES if row[name])
    return occasions.joined(", ".join(parts), row["variant"])


def _made_by(cases: pd.DataFrame) -> dict[str, pd.Series]:
    """What must agree for launches to be pooled. Missing where a case has no time."""
    programs = cases["program_sha256"].str[:6] + "-" + cases["protocol"].str[:6]
    marks = {
        "programs or protocols": programs,
        # An update of Android or the JDK changes a library without changing our program.
        "library versions": cases["library_version"] + " " + cases["runtime"],
        "modes of the JVM": cases["compilation"].where(cases["route"] == "jvm"),
    }
    return {what: each.where(cases["status"] == Status.MEASURED) for what, each in marks.items()}


def _launched_together(cases: pd.DataFrame) -> pd.Series:
    # These have a launch, and so a protocol, for each size.
    by_size = (cases["window_s"] > 0) | cases["experiment"].isin(["first-call", "memory"])
    own = cases[KEY].assign(size_bytes=cases["size_bytes"].where(by_size, 0))
    return pd.Series(group_ids(own, CASE), cases.index)


def _unlike_campaigns(cases: pd.DataFrame, made_by: Mapping[str, pd.Series]) -> pd.Series:
    """The cases that are no repeat of those of their device's first campaign in that condition."""
    within = [cases["device"], cases["condition"]]
    if not (is_later := _is_later(cases["campaign"], *within)).any():
        return is_later
    unlike = is_later & _is_later(cases["system"], *within)
    unlike = unlike.groupby([*within, cases["campaign"]]).transform("any")
    series, differs = _launched_together(cases), pd.Series(False, cases.index)
    for what, marks in made_by.items():
        own = cases[["campaign"]].assign(series=series, mark=marks.mask(unlike)).dropna()
        # One number for all the marks that a series has in a campaign.
        hashes = pd.util.hash_pandas_object(own["mark"], index=False).mask(own.duplicated(), 0)
        whole = hashes.groupby([own["series"], own["campaign"]]).transform("sum")
        found = _is_later(whole, series, cases["condition"]).reindex(cases.index, fill_value=False)
        if found.any():
            _warn_of_unlike(what)
        differs |= found
    # All libraries of a task move together, so that they can still be compared.
    task = [cases[name] for name in (*TASK, "campaign")]
    return unlike | differs.groupby(task).transform("any")


def _of_later_system(cases: pd.DataFrame) -> pd.Series:
    return _is_later(cases["system"], cases["device"], cases["campaign"])


def _split_unlike(cases: pd.DataFrame, apart: pd.DataFrame, what: str, marks: pd.Series) -> None:
    """Within one campaign, the variant says what differs."""
    within = [_launched_together(cases), *(apart[name].fillna("") for name in apart)]
    mixed = (marks.groupby(within).transform("nunique") > 1) & marks.notna()
    if mixed.any():
        _warn_of_unlike(what)
        cases.loc[mixed, "variant"] = (cases["variant"] + " " + marks).str.strip()


def _is_later(values: pd.Series, *within: pd.Series) -> pd.Series:
    """Whether each differs from the first of its group."""
    return values != values.groupby(list(within) or np.zeros(len(values))).transform("first")


def _warn_of_unlike(what: str) -> None:
    warn(f"some series were measured with different {what}; they are kept apart by their variant")


def _warn(cases: pd.DataFrame, unlike: pd.Series) -> None:
    within = [cases["device"], cases["condition"]]
    for device in cases.loc[_is_later(cases["system"], *within), "device"].unique():
        warn(f"{device}: its runs are of different systems, and are kept apart by their variant")
    repeats = cases.loc[~unlike, ["device", "condition", "campaign"]].drop_duplicates()
    for (device, _), own in repeats.groupby(["device", "condition"], sort=False)["campaign"]:
        if len(own) > 1:
            say(f"{device}: its campaigns {', '.join(own)} have one condition, and so are pooled.")


def _table(cases: pd.DataFrame, device_of_run: Mapping[str, Device]) -> pd.DataFrame:
    found = []
    for _, own in cases.groupby([*DEVICE, "campaign", "system"], sort=False):
        first = own.iloc[0]
        device = device_of_run[first["run"]]
        names = (first[name] for name in (*DEVICE, "campaign", "condition"))
        found.append((*names, "".join(dates.span(own)[:1]), device.system, device.fingerprint))
    columns = [*DEVICE, "campaign", "condition", "began", "system", "fingerprint"]
    return typed(found, dict.fromkeys(columns, "str"))
