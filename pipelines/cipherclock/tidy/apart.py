"""Keeps unlike runs from being pooled as launches of one case."""

from collections.abc import Mapping

import pandas as pd

from cipherclock.common.console import warn
from cipherclock.raw import facts
from cipherclock.raw.facts import Device
from cipherclock.raw.schema import Status
from cipherclock.tidy.rows import DeviceRow, of_device, table
from cipherstats.core.keys import KEY


def keep_apart(
    cases: pd.DataFrame, device_of_run: Mapping[str, Device], pools_campaigns: bool
) -> pd.DataFrame:
    """Renames devices and variants in `cases` where it must. Returns the table of devices."""
    named = facts.told_apart(device_of_run.values())
    by_run = {
        run: each.name.removesuffix(each.id[:6]) + each.id[: named[each.id].id_digits]
        for run, each in device_of_run.items()
    }
    cases["device"] = cases["run"].map(by_run).astype("str")
    _split_systems(cases, device_of_run)
    programs = cases["program_sha256"].str[:6] + "-" + cases["protocol"].str[:6]
    _split_unlike(cases, "programs or protocols", programs)
    # An update of Android or the JDK changes a library without changing our program.
    _split_unlike(cases, "library versions", cases["library_version"] + " " + cases["runtime"])
    _split_campaigns(cases, pools_campaigns)
    firsts = cases.drop_duplicates("device")[["device", "run"]].to_numpy()
    rows = ((of_device(device_of_run[run])._replace(device=name),) for name, run in firsts)
    return table(rows, DeviceRow)


def _split_unlike(cases: pd.DataFrame, what: str, mark: pd.Series) -> None:
    # These have a launch, and so a protocol, for each size.
    by_size = (cases["window_s"] > 0) | cases["experiment"].isin(["first-call", "memory"])
    own_size = cases["size_bytes"].where(by_size, 0)
    is_measured = cases["status"] == Status.MEASURED
    made_by = mark.where(is_measured)
    mixed = _differs(made_by, *(cases[name] for name in KEY), own_size)
    if mixed.any():
        warn(f"some series were measured with different {what}; they are kept apart")
        _name_campaigns(cases, mixed)
        mixed = _differs(made_by, *(cases[name] for name in KEY), own_size) & is_measured
        cases.loc[mixed, "variant"] = (cases["variant"] + " " + made_by).str.strip()


def _split_systems(cases: pd.DataFrame, device_of_run: Mapping[str, Device]) -> None:
    numbers: dict[object, int] = {}
    system = cases["run"].map(
        {run: numbers.setdefault(each.setting, len(numbers)) for run, each in device_of_run.items()}
    )
    if not (mixed := _differs(system, cases["device"])).any():
        return
    warn(f"{_names(cases, mixed)}: its runs are of different systems, and are kept apart")
    _name_campaigns(cases, mixed)
    number = system.groupby(cases["device"]).rank(method="dense").astype("int64").astype("str")
    cases.loc[_differs(system, cases["device"]), "device"] += " system " + number


def _split_campaigns(cases: pd.DataFrame, pools: bool) -> None:
    mixed = _differs(cases["campaign"], cases["device"])
    if not mixed.any():
        return
    campaigns = ", ".join(cases.loc[mixed, "campaign"].unique())
    fate = "are pooled; `cipherclock compare` shows how they differ" if pools else "are kept apart"
    warn(f"{_names(cases, mixed)}: its runs are of several campaigns ({campaigns}), which {fate}")
    if not pools:
        _name_campaigns(cases, mixed)


def _differs(values: pd.Series, *within: pd.Series) -> pd.Series:
    return values.groupby(list(within)).transform("nunique") > 1


def _name_campaigns(cases: pd.DataFrame, mixed: pd.Series) -> None:
    """All cases of a device move together, so that it can still be compared within itself."""
    split = cases["device"].isin(cases.loc[mixed, "device"]) & ~cases["device"].str.contains(" in ")
    cases.loc[split, "device"] += " in " + cases["campaign"]


def _names(cases: pd.DataFrame, rows: pd.Series) -> str:
    return ", ".join(cases.loc[rows, "device"].unique())
