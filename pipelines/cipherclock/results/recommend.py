"""The fastest choice with a safe algorithm, for a device, a purpose and a message size."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cipherclock.build.payload import program_bytes
from cipherclock.catalogue.purposes import JOBS, PURPOSE_OF
from cipherclock.raw.schema import Route
from cipherclock.results import needs, passwords
from cipherstats.comparisons import choice, crossing
from cipherstats.comparisons.choice import CHOICE
from cipherstats.core import labels, occasions
from cipherstats.core.keys import DEVICE, ENDS, KEY, ORDINARY
from cipherstats.core.thresholds import USUAL
from cipherstats.experiments import app_costs, energy
from cipherstats.timing.summary import case_times

COLUMNS = [
    *[*DEVICE, "purpose", "size_bytes", "library", "algorithm", "route", "hardware"],
    *["scope", "core", "variant", *(f"time_ns{end}" for end in ENDS)],
    *["default_algorithm", *(f"margin{end}" for end in ENDS)],
    *["ties", "licence", "payload_bytes", "launches", "candidates", "evidence", "why"],
    *["code_bytes", "crossing_ns", "guidance", "permissive"],
    *(f"{name}_ns{end}" for name in ("default", "saved", "permissive") for end in ENDS),
]
PURPOSES = [purpose for job in JOBS for purpose in job]
_FOR_ALL = [
    *["kind", "devices", "purpose", "size_bytes", *CHOICE, "scope", "core", "variant"],
    *[*(f"worst_loss{end}" for end in ENDS), "worst_device", "ties", "why", "licence"],
    *["crossing_ns", "guidance", "default_algorithm", "permissive"],
    *(f"{name}_loss{end}" for name in ("default", "permissive") for end in ENDS),
]
_JOULES = [f"joules_per_operation{end}" for end in ENDS]
_BY_ENERGY = [
    *[*DEVICE, "purpose", "size_bytes", *CHOICE, "scope", "core", "variant", *_JOULES],
    *["method", "ties", "why", "licence", "candidates", "unresolved", "guidance"],
]
_LICENCES = needs.licences(pd.DataFrame())
_SETTING = ["scope", "core", "variant"]
_SIZED = {"encrypt", "decrypt", "hash", "mac"}


def safe(rows: pd.DataFrame, licences: Mapping[str, str] = _LICENCES) -> pd.DataFrame:
    """The rows whose algorithm the catalogue calls safe, each with its `purpose` and `licence`."""
    rows = rows[rows["algorithm"].isin({name for name, _ in PURPOSE_OF})]
    rows = rows.astype(dict.fromkeys(KEY, "str"))
    tasks = zip(rows["algorithm"], rows["operation"], strict=True)
    rows = rows.assign(purpose=[PURPOSE_OF.get(task, "") for task in tasks])
    rows = needs.licensed(rows[rows["purpose"] != ""], licences)
    # Another condition or campaign speaks only where the leading one has nothing.
    is_leading = ~occasions.are_apart(rows["variant"])
    has_leading = is_leading.groupby([rows["device"], rows["purpose"]]).transform("any")
    rows = rows[is_leading | ~has_leading]
    # Instructions that were switched off for an experiment are on in an app.
    same = [name for name in KEY if name != "hardware"]
    is_auto = rows["hardware"] == "auto"
    return rows[is_auto | ~is_auto.groupby([rows[name] for name in same]).transform("any")]


def is_native(rows: pd.DataFrame) -> pd.Series:
    return rows["route"].isin(labels.DEFAULTS["route"])


def from_java(launches: pd.DataFrame, costs: pd.DataFrame) -> pd.DataFrame:
    """The launches as an app in Java pays for them, given the table `jni`.

    `crossing_ns` is what was added to native code, and is missing where that was not measured.
    """
    # By name, an app's own route comes first.
    by = [*DEVICE, "core", "occasion"]
    usual = crossing.usual(costs).sort_values("route").drop_duplicates(by)
    place = launches.assign(occasion=occasions.only(launches["variant"]))[by]
    is_known = pd.MultiIndex.from_frame(place).isin(pd.MultiIndex.from_frame(usual[by]))
    crosses = is_native(launches) & is_known
    rest = launches[~crosses]
    parts = [
        crossing.added(launches[crosses], usual.assign(route=str(Route.NATIVE))),
        rest.assign(crossing_ns=np.where(is_native(rest), np.nan, 0)),
    ]
    return pd.concat(parts, ignore_index=True)


def table(
    launches: pd.DataFrame,
    devices: pd.DataFrame,
    payload: Path,
    sizes_bytes: Sequence[int] = (),
    guided: bool = True,
) -> pd.DataFrame:
    """A row per device, purpose and size, from `safe` launches. Without sizes, each measured one.

    A size outside the measured range has no row. `payload` is the folder that `build` wrote.
    """
    abis = devices.reindex(columns=["device", "abi"]).dropna().astype("str")
    abi_of, built = dict(abis.to_numpy()), program_bytes(payload)
    rows = []
    for _, own in launches.groupby(DEVICE):
        for comparison in comparisons(own, sizes_bytes):
            for row in _answers(comparison, guided):
                abi = abi_of.get(row["device"])
                key = f"{abi if row['route'] == Route.NATIVE else row['route']}/{row['library']}"
                size = built.get(key, built.get(f"{key}-{abi}", math.nan))
                if row["kind"] in ("imported", "published"):
                    size = math.nan
                rows.append(row | {"payload_bytes": 0 if needs.is_built_in(row) else size})
    return pd.DataFrame(rows, columns=COLUMNS)


def with_code(advice: pd.DataFrame, costs: pd.DataFrame) -> pd.DataFrame:
    """`table`, with the code that each choice adds to an app, where `app_costs` has that."""
    traced = app_costs.code_sizes(costs).query("code_basis != 'whole payload'")
    names = [*DEVICE, "library", "algorithm"]
    sizes = traced.groupby(names)["code_bytes"].max()
    return advice.assign(
        code_bytes=sizes.reindex(pd.MultiIndex.from_frame(advice[names])).to_numpy()
    )


def _guided(comparison: pd.DataFrame, guided: bool) -> pd.DataFrame:
    """The rows that are as near to published guidance as each device's measurements allow."""
    degrees = {name: needs.shortfall(name).degree for name in comparison["algorithm"].unique()}
    if not guided or not any(degrees.values()):
        return comparison
    complete = in_every_direction(comparison)
    nearest = complete["algorithm"].map(degrees).groupby(complete["device"]).min()
    return comparison[comparison["algorithm"].map(degrees).le(nearest.max())]


def _answers(measured: pd.DataFrame, guided: bool) -> Iterator[dict[Any, Any]]:
    """The same choice for each direction, made by the time of all directions together."""
    comparison = _guided(measured, guided)
    purposes = directions_of(comparison)
    ranked = choice.rank(
        choice.together(in_every_direction(comparison)) if purposes[1:] else comparison
    )
    ranked = needs.with_licences_of(ranked, comparison)
    chosen = needs.choose(ranked[ranked["tied"] | (ranked.index == 0)], "time_ns")
    best_first = ranked.to_dict("records")
    complete = {*map(needs.name, best_first)}

    def against_chosen(purpose: str) -> list[dict[Any, Any]]:
        # A ranking takes most of this stage's time, so none is made that would not be read.
        if not purposes[1:] and needs.name(best_first[0]) == needs.name(chosen):
            return best_first
        own = comparison[comparison["purpose"] == purpose]
        times = case_times(own, USUAL).to_dict("records")
        if all(row["library"] != "platform" and needs.name(row) in complete for row in times):
            return times
        return choice.rank(own, chosen).to_dict("records")

    directions = {
        purpose: {needs.name(row): row for row in against_chosen(purpose)} for purpose in purposes
    }
    own = comparison[choice.is_choice(comparison, chosen)]
    evidence = _evidence(own, chosen, len(ranked)) + "".join(
        f"; {name} may do as well, but only its {purpose} was measured"
        for purpose, rows in directions.items()
        for name, row in rows.items()
        if name not in complete and row["tied"]
    )
    if unguided := sorted({*measured["algorithm"].unique()} - {*comparison["algorithm"].unique()}):
        evidence += f"; published guidance leaves out {', '.join(unguided)}"
    permissive = _best_permissive([chosen, *best_first])
    for purpose, rows in directions.items():
        default = _default(rows.values())
        yield rows[needs.name(chosen)] | {
            **{name: chosen[name] for name in ("ties", "why", "licence", "guidance")},
            **_renamed(default, "ratio", "margin"),
            **_renamed(default, "time_ns", "default_ns"),
            **_saved(default),
            **_renamed(rows.get(permissive, {}), "time_ns", "permissive_ns"),
            "default_algorithm": default.get("algorithm", ""),
            "permissive": permissive,
            "crossing_ns": _crossing_ns(own),
            "purpose": purpose,
            "candidates": len(ranked),
            "evidence": evidence,
        }


def _best_permissive(best_first: Iterable[labels.Row]) -> str:
    return next(map(needs.name, filter(needs.is_permissive, best_first)), "")


def _default(best_first: Iterable[labels.Row]) -> labels.Row:
    return next((row for row in best_first if row["library"] == "platform"), {})


def _renamed(row: labels.Row, name: str, new_name: str) -> dict[Any, float]:
    return {new_name + end: row.get(name + end, math.nan) for end in ENDS}


def _saved(default: labels.Row) -> dict[str, float]:
    """The default's time less the choice's, as widely as its time and their ratio allow."""
    if not default:
        return {}
    time_ns, low_ns, high_ns = (default[f"time_ns{end}"] for end in ENDS)
    share, low, high = (1 - 1 / default[f"ratio{end}"] for end in ENDS)
    return {
        "saved_ns": share * time_ns,
        "saved_ns_low": min(low * low_ns, low * high_ns),
        "saved_ns_high": max(high * low_ns, high * high_ns),
    }


def _crossing_ns(launches: pd.DataFrame) -> float:
    """The most that was added to a choice's launches; 0 if its caller does not cross."""
    return float(launches["crossing_ns"].max(skipna=False)) if "crossing_ns" in launches else 0.0


def _evidence(own: pd.DataFrame, chosen: labels.Row, choices: int) -> str:
    text = f"{labels.count(choices, 'choice')} compared, "
    if chosen["launches"] > 1:
        text += f"this one over {chosen['launches']} rounds"
    else:
        text += "this one once, so the order is untested"
    if own["purpose"].nunique() > 1:
        text += "; ranked by both directions together"
    below, above = own["below_bytes"].min(), own["above_bytes"].max()
    if below != above:
        text += f"; interpolated between {labels.size(below)} and {labels.size(above)}"
    marks = own.reindex(columns=["marks"])["marks"].dropna().astype("str").str.split(", ").explode()
    if found := ", ".join(sorted(set(marks) - {""})):
        text += f"; marked {found}"
    if own["purpose"].iloc[0] == passwords.PURPOSE:
        text += f"; {own['costs'].iloc[0]}"
    return text


def for_all(
    candidates: pd.DataFrame, sizes_bytes: Sequence[int] = (), guided: bool = True
) -> pd.DataFrame:
    """A row per kind of device, job and size. A loss is a time over the least on its device."""
    rows = []
    for _, own in candidates.groupby("kind"):
        if own["device"].nunique() < 2:
            continue
        for comparison in comparisons(own, sizes_bytes):
            by_device = in_every_direction(_guided(comparison, guided)).groupby("device")
            losses = pd.concat(choice.rank(choice.together(each)) for _, each in by_device)
            shared = losses[losses.groupby(CHOICE)["device"].transform("size") == len(by_device)]
            if len(by_device) < 2 or shared.empty:
                continue
            worst = shared.sort_values("ratio", kind="stable").drop_duplicates(CHOICE, keep="last")
            worst = needs.with_licences_of(worst, comparison)
            tied = worst[worst["ratio"] <= USUAL.equivalent_ratio * worst["ratio"].min()]
            row = needs.choose(tied, "ratio")
            by_name = {needs.name(each): each for each in worst.to_dict("records")}
            default = _default(by_name.values())
            row["permissive"] = _best_permissive([row, *by_name.values()])
            row |= _renamed(row, "ratio", "worst_loss") | _renamed(default, "ratio", "default_loss")
            row |= _renamed(by_name.get(row["permissive"], {}), "ratio", "permissive_loss")
            row["default_algorithm"] = default.get("algorithm", "")
            row["crossing_ns"] = _crossing_ns(comparison[choice.is_choice(comparison, row)])
            row["worst_device"] = row["device"] if row["ratio"] > 1 else ""
            purpose = " and ".join(directions_of(comparison))
            rows.append(row | {"devices": len(by_device), "purpose": purpose})
    return pd.DataFrame(rows, columns=_FOR_ALL)


def by_energy(
    estimates: pd.DataFrame, sizes_bytes: Sequence[int] = (), guided: bool = True
) -> pd.DataFrame:
    """From the safe rows of `energy.estimates`, a row per device, job and measured size.

    Choices tie if their intervals overlap. Both directions count, if some choice has both.
    """
    rows = []
    for _, own in passwords.strong_enough(estimates).groupby(DEVICE):
        for job in JOBS:
            wanted = own[own["purpose"].isin(job)]
            if len(wanted) and not is_sized(wanted):
                wanted = at_least_size(wanted)
            elif sizes_bytes:
                wanted = wanted[wanted["size_bytes"].isin(sizes_bytes)]
            by_size = (comparison for _, comparison in wanted.groupby("size_bytes"))
            resolved = (each for each in by_size if (each["outcome"] == "resolved").any())
            rows += [_least_energy(each, guided) for each in resolved]
    return pd.DataFrame(rows, columns=_BY_ENERGY)


def _least_energy(tried: pd.DataFrame, guided: bool) -> pd.Series:
    comparison = energy.by_one_method(plainest(tried[tried["outcome"] == "resolved"]))
    if in_every_direction(comparison).empty:
        comparison = comparison[comparison["purpose"] == directions_of(comparison)[0]]
    comparison = in_every_direction(comparison)
    unresolved = len(tried.drop_duplicates(CHOICE)) - len(comparison.drop_duplicates(CHOICE))
    comparison = _guided(comparison, guided)
    totals = comparison.drop_duplicates(CHOICE).drop(columns=_JOULES)
    totals = totals.join(comparison.groupby(CHOICE)[_JOULES].sum(), on=CHOICE)
    value, low, high = _JOULES
    tied = totals[totals[low] <= totals.nsmallest(1, value)[high].item()]
    purpose = " and ".join(directions_of(comparison))
    variant = comparison["variant"].iloc[0].rpartition(", ")[0] or ORDINARY
    about = {"purpose": purpose, "variant": variant, "candidates": len(totals)}
    about["unresolved"] = unresolved
    return pd.Series(needs.choose(tied, value) | about)


def comparisons(candidates: pd.DataFrame, sizes_bytes: Sequence[int]) -> Iterator[pd.DataFrame]:
    """The launches of each comparison. It has both directions of a job if some choice has both."""
    for job in JOBS:
        for rows in _at_sizes(candidates[candidates["purpose"].isin(job)], sizes_bytes):
            if len(in_every_direction(rows)):
                yield rows
            else:
                yield from (rows[rows["purpose"] == purpose] for purpose in job)


def in_every_direction(comparison: pd.DataFrame) -> pd.DataFrame:
    """The rows of the choices that were measured in every direction of the comparison."""
    if comparison["purpose"].nunique() == 1:
        return comparison
    directions = comparison.groupby(["device", *CHOICE])["purpose"].transform("nunique")
    return comparison[directions == comparison["purpose"].nunique()]


def directions_of(comparison: pd.DataFrame) -> list[str]:
    there = set(comparison["purpose"].unique())
    return [purpose for job in JOBS for purpose in job if purpose in there]


def plainest(rows: pd.DataFrame) -> pd.DataFrame:
    """Only series that were measured in the same way meet.

    This is the setting nearest to ordinary use, and then the one with the most series.
    """

    def distance(setting: pd.DataFrame) -> tuple[bool | int, ...]:
        first = setting.iloc[0]
        unusual = (
            first[name] not in labels.DEFAULTS[name] for name in ("scope", "variant", "core")
        )
        return (*unusual, -len(setting[KEY].drop_duplicates()))

    settings = [setting for _, setting in rows.groupby(_SETTING)]
    return min(settings, key=distance) if settings[1:] else rows


def is_sized(rows: pd.DataFrame) -> bool:
    """A signature's or a key's cost hardly depends on the message."""
    return rows["purpose"].iloc[0] in _SIZED


def at_least_size(rows: pd.DataFrame) -> pd.DataFrame:
    smallest = rows[rows["size_bytes"] == rows.groupby(KEY)["size_bytes"].transform("min")]
    return smallest.assign(size_bytes=0, below_bytes=0, above_bytes=0)


def _at_sizes(rows: pd.DataFrame, sizes_bytes: Sequence[int]) -> Iterator[pd.DataFrame]:
    if rows.empty:
        return
    if not is_sized(rows):
        yield plainest(at_least_size(rows))
        return
    from_safe = rows[["library", "operation", "purpose", "licence"]].drop_duplicates()
    for size_bytes in sizes_bytes or sorted(set(plainest(rows)["size_bytes"])):
        if len(comparison := choice.at_size(rows, size_bytes)):
            yield plainest(comparison.merge(from_safe))
