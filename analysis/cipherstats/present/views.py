"""Tables that are derived from others for showing, with no statistics of their own."""

import itertools
import operator

import numpy as np
import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, ENDS, KEY, TASK, as_text, first_true, group_ids
from cipherstats.core.names import prominence, with_traits
from cipherstats.core.purposes import purpose
from cipherstats.timing.conditions import QUARTILES

BY_LIBRARY = (
    "Time per operation in the row's unit, with its margin of error at 95%, or the ends of a wide "
    "interval. A dagger marks a value that the audit excludes."
)
_STATUSES = ["measured", "unsupported", "failed"]
_USUAL_BYTES = 16384
# An interval is even on a log scale. At +10% its other side is −9%, and beyond that ± misleads.
_WIDEST_MARGIN = 0.1
_WARM_UP_SERIES = 6
_MOST_TRACE_POINTS = 1000


def rates(summary: pd.DataFrame) -> pd.DataFrame:
    """The summary with throughput in MB/s (10⁶ bytes), empty for keys and signatures."""
    traits = with_traits(summary)
    # A signature's time is not that of its bytes. ECIES encrypts them all.
    is_bulk = ~traits["public_key"] | (traits["primitive"] == "ecies")
    scaled_size = summary["size_bytes"].where(is_bulk & (summary["size_bytes"] > 0)) * 1000
    return summary.assign(
        rate_mb_per_s=scaled_size / summary["time_ns"],
        rate_mb_per_s_low=scaled_size / summary["time_ns_high"],
        rate_mb_per_s_high=scaled_size / summary["time_ns_low"],
    )


def cycles(summary: pd.DataFrame) -> pd.DataFrame:
    """From `Results.summary`: the cycles of each case, and for bulk work those per byte."""
    size_bytes = summary["size_bytes"].where(rates(summary)["rate_mb_per_s"].notna())
    per_byte = {f"cycles_per_byte{end}": summary[f"cycles{end}"] / size_bytes for end in ENDS}
    table = summary[[*CASE, "time_ns", "clock_mhz", *(f"cycles{end}" for end in ENDS)]]
    return table.assign(**per_byte, cycles_source=summary["cycles_source"])


def quartiles(summary: pd.DataFrame) -> pd.DataFrame:
    """From `Results.summary`: the public-key operations that were timed call by call."""
    single = summary[summary["median_call_ns"].notna() & with_traits(summary)["public_key"]]
    return single[[*CASE, "calls", *(f"time_ns{end}" for end in ENDS), *QUARTILES]]


def with_several_sizes(summary: pd.DataFrame) -> pd.DataFrame:
    sized = summary[summary["size_bytes"] > 0]
    return sized[sized.duplicated(KEY, keep=False)].sort_values(CASE)


def status_counts(cases: pd.DataFrame) -> pd.DataFrame:
    """Cases per device and library. A case counts as failed if any of its launches failed."""
    flags = _status_flags(cases, CASE)
    flags["measured"] &= ~flags["failed"]
    flags["unsupported"] &= ~flags["failed"] & ~flags["measured"]
    return as_text(
        flags.groupby([*DEVICE, "library"], observed=True)[_STATUSES].sum().reset_index()
    )


def support(cases: pd.DataFrame) -> pd.DataFrame:
    """One `status` per series: `measured`, `partly`, `failed` or `unsupported`."""
    flags = _status_flags(cases, KEY)
    is_partly = flags["measured"] & (flags["failed"] | flags["unsupported"])
    statuses = {"partly": is_partly, "measured": flags["measured"], "failed": flags["failed"]}
    return as_text(flags[KEY]).assign(status=first_true(statuses, "unsupported"))


def reasons(cases: pd.DataFrame) -> pd.DataFrame:
    """Why series went unmeasured, failures first."""
    missing = cases[cases["status"] != "measured"]
    groups = missing.groupby(["status", *KEY, "reason"], observed=True, dropna=False)
    table = groups.agg(sizes=("size_bytes", "nunique"), launches=("launch", "nunique"))
    return as_text(table.reset_index())[[*KEY, "status", "sizes", "launches", "reason"]]


def software(cases: pd.DataFrame) -> pd.DataFrame:
    """What did the measured work, and how that work was checked."""
    facts = [*DEVICE, "library", "route", "library_version", "provider", "runtime", "check"]
    measured = cases.loc[cases["status"] == "measured", [*facts, "algorithm"]]
    groups = measured.groupby(facts, observed=True, dropna=False)
    return as_text(groups.agg(algorithms=("algorithm", "nunique")).reset_index())


def disturbances(samples: pd.DataFrame) -> pd.DataFrame:
    """Per device, how many samples changed core or spanned a sleep. Imported ones do not say."""
    known = samples.reindex(columns=[*DEVICE, "moved", "slept"]).dropna()
    counts = known.groupby(DEVICE, observed=True).agg(
        samples=("moved", "size"), moved=("moved", "sum"), slept=("slept", "sum")
    )
    return as_text(counts.reset_index())


def counters(cases: pd.DataFrame) -> pd.DataFrame:
    """Where cycles were counted, and elsewhere why not."""
    known = as_text(cases.reindex(columns=[*DEVICE, "route", "counter"])).dropna()
    known = known[known["counter"] != ""]
    return known.drop_duplicates().reset_index(drop=True)


def warm_up_traces(warmup: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """Warm-up and measured samples of the launches that took longest to warm up on each device.

    `relative` is a sample's time over the median measured for its case in that launch.
    """
    launch = [*KEY, "launch"]
    columns = [*launch, "size_bytes", "start_ns", "time_ns"]
    best_ns = warmup.groupby([*CASE, "launch"], observed=True)["time_ns"].transform("min")
    # By count, since a launch's clock also runs while it waits for the other libraries.
    cold = warmup.assign(is_cold=warmup["time_ns"] > 2 * best_ns)
    counts = cold.groupby(launch, observed=True)["is_cold"].sum()
    worst = counts.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates(KEY)
    chosen = as_text(worst.groupby(DEVICE, observed=True).head(_WARM_UP_SERIES)[launch])
    # Beside an imported file, the samples' launches have names and not numbers.
    chosen = chosen.astype({"launch": "str"})

    def rows_of(table: pd.DataFrame) -> pd.DataFrame:
        likely = np.logical_and.reduce([table[name].isin(chosen[name]) for name in KEY])
        rows = as_text(table[likely].reindex(columns=columns))
        return rows.astype({"launch": "str"}).merge(chosen)

    measured = rows_of(samples)
    medians = measured.groupby([*CASE, "launch"])["time_ns"].median().rename("median_ns")
    traces = pd.concat([rows_of(warmup).assign(measured=False), measured.assign(measured=True)])
    traces = traces.merge(medians.reset_index()).sort_values([*launch, "start_ns"])
    phases = traces.groupby([*launch, "measured"])["time_ns"]
    traces = traces[phases.cumcount() % (phases.transform("size") // _MOST_TRACE_POINTS + 1) == 0]
    return traces.assign(relative=traces["time_ns"] / traces["median_ns"])


def _status_flags(cases: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    flags = cases[by].assign(**{status: cases["status"] == status for status in _STATUSES})
    return flags.groupby(by, observed=True).any().reset_index()


def by_library(summary: pd.DataFrame, size_bytes: int = 1024) -> pd.DataFrame:
    """For a paper: a row for each algorithm and a column for each library, as text.

    Each ordinary task is at the measured size that is nearest to this one.
    """
    rows = as_text(summary)
    for name in ("scope", "hardware", "variant"):
        rows = rows[rows[name].isin(labels.DEFAULTS[name])]
    distance = np.abs(np.log((rows["size_bytes"] + 1) / (size_bytes + 1)))
    rows = rows[distance == distance.groupby([rows[name] for name in TASK]).transform("min")]
    found: list[dict[str, object]] = []
    every = rows.sort_values([*TASK, "size_bytes"], kind="stable").to_dict("records")
    for _, own in itertools.groupby(every, operator.itemgetter(*TASK, "size_bytes")):
        records = list(own)
        scale, unit = labels.time_unit(min(row["time_ns"] for row in records))
        named = {name: records[0][name] for name in (*DEVICE, "algorithm", "operation", "core")}
        times = {labels.implementation(row): _with_margin(row, scale) for row in records}
        found.append({**named, "size_bytes": records[0]["size_bytes"], "unit": unit, **times})
    found.sort(key=labels.interest)
    found.sort(key=lambda row: (row["device"], prominence(row["algorithm"]), row["algorithm"]))
    return pd.DataFrame(found) if found else pd.DataFrame(columns=[*DEVICE, "algorithm"])


def _with_margin(row: labels.Row, scale: float) -> str:
    value, low, high = (row[f"time_ns{end}"] / scale for end in ENDS)
    text = labels.number(value) + "†" * (row.get("audit") == "excluded")
    margin = max(high - value, value - low) / value
    if not np.isfinite(margin):
        return text
    if margin > _WIDEST_MARGIN:
        return f"{text} ({labels.number(low)} to {labels.number(high)})"
    return f"{text} ±{max(margin, 0.001):.{int(margin < 0.01)}%}"


def headline(summary: pd.DataFrame, tasks: int = 1) -> pd.DataFrame:
    """Each device's rows for the tasks that most people want: one a purpose, fastest first."""
    rows = as_text(summary)
    chosen: dict[tuple[str, str], dict[str, labels.Row]] = {}
    for task in sorted(rows[TASK].drop_duplicates().to_dict("records"), key=labels.interest):
        own = chosen.setdefault((task["device"], task["kind"]), {})
        # An unusual setting stands in only where there is nothing else.
        is_alike = all(
            labels.interest(task)[0] == labels.interest(each)[0] for each in own.values()
        )
        if len(own) < tasks and is_alike:
            own.setdefault(purpose(task["algorithm"], task["operation"]), task)
    ranked = [task for own in chosen.values() for task in own.values()]
    wanted = pd.DataFrame(ranked, columns=TASK).astype("str").reset_index(names="rank")
    found = at_usual_size(rows.merge(wanted)).sort_values(["rank", "time_ns"], ignore_index=True)
    return found.drop(columns="rank")


def at_usual_size(table: pd.DataFrame) -> pd.DataFrame:
    """Each task's rows at its size nearest to 16 KiB, the largest record of TLS."""
    distance = np.abs(np.log((table["size_bytes"] + 1) / _USUAL_BYTES))
    is_nearest: pd.Series = distance == distance.groupby(group_ids(table, TASK)).transform("min")
    return table[is_nearest]
