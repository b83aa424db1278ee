"""What the notebook `by_hand` works on: the campaign's own data, or else a simulation."""

import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import CASE, KEY, as_text, group_ids
from cipherstats.core.thresholds import USUAL
from cipherstats.experiments import groups, simulated, soak
from cipherstats.io import raw_lines
from cipherstats.page import Page
from cipherstats.size_model import model
from cipherstats.timing import drift
from cipherstats.timing.summary import case_times, launch_medians

_FEWEST = 3
_MOST_TRIED = 20


class Source(NamedTuple):
    title: str
    lines: pd.DataFrame
    """The `text` of each raw line of a case, with its `launch`."""
    samples: pd.DataFrame
    """The same batches in the tidy table, from which the library works."""
    around: pd.DataFrame | None = None
    """The launches of all of the device's cases, which show the variance between campaigns."""

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with the columns that name this series."""
        return as_text(self.samples[KEY].head(1)).merge(table, how="cross")

    def usual_best_ns(self, batches: pd.DataFrame) -> pd.Series:
        """What each batch's `reading_ns` is held against: the level of its kind of core."""
        place = ["size_bytes", "launch"]
        relative = self.samples.groupby(place)["yardstick"].max().rename("relative")
        slowest_ns = batches.groupby(place)["reading_ns"].transform("max")
        return slowest_ns / batches.join(relative, on=place)["relative"]

    def summary(self) -> pd.DataFrame:
        """The library's time for each size, and the standard error between campaigns."""
        launches = launch_medians(self.samples) if self.around is None else self.around
        between = drift.of_times(launches, group_ids(launches, CASE))
        return self.named(pd.DataFrame(index=[0])).merge(
            case_times(launches).assign(between=between)
        )


def series(page: Page) -> Source:
    """An ordinary series in use today, whose times are all from undisturbed batches."""
    found = page.per_device(_plain_series, "samples")
    if found.empty or not (own := _from_runs(page, _first(found))):
        return _simulated_series()
    device = own.samples["device"].iloc[0]
    launches = page.results.launches
    return own._replace(around=launches[launches["device"] == device])


def jni_call(page: Page) -> Source:
    """The JNI call that pins its arrays, at its smallest size."""
    rows = groups.of(page.read("experiment_samples"), "jni").query("arm == 'critical'")
    rows = rows[rows.groupby(CASE)["launch"].transform("nunique") >= _FEWEST]
    if len(rows) and (own := _from_runs(page, rows.merge(rows[CASE].sort_values(CASE).head(1)))):
        return own
    rows = simulated.jni_calls(1, "critical", 60, 0.02).query("size_bytes == 16")
    return _from_samples(rows.assign(calls=1000, cpu_ns=rows["time_ns"], yardstick=1.0))


def soaks(page: Page) -> Source:
    """The soaks of a case whose temperature was read often enough. It has no `lines`."""
    rows = groups.of(page.read("experiment_samples"), "soak")
    fitted = soak.temperature_effect(rows).dropna(subset="rate_percent_per_c")
    rows = (
        rows.merge(fitted[CASE].head(1)) if len(fitted) else simulated.soaks(1, percent_per_c=-0.5)
    )
    return Source(_title(rows, labels.case), pd.DataFrame(), rows)


def _title(rows: pd.DataFrame, name: Callable[[labels.Row], str] = labels.task) -> str:
    row = rows.iloc[0].to_dict()
    return f"{labels.implementation(row)} {name(row)} on {labels.device(row)}"


def _first(rows: pd.DataFrame) -> pd.DataFrame:
    """A phone's before any other's."""
    names = rows[KEY].drop_duplicates().to_dict("records")
    first = min(names, key=lambda row: (row["kind"] != "phone", labels.interest(row)))
    return as_text(rows).merge(pd.DataFrame([first]))


def _plain_series(samples: pd.DataFrame) -> pd.DataFrame:
    """The samples of the first series that needs none of the library's special rules."""
    if "yardstick" not in samples:
        return samples.head(0)
    known = samples[samples["scope"] == "message"]
    known = known[known["yardstick"].notna().groupby(group_ids(known, KEY)).transform("all")]
    names = sorted(
        known[KEY].drop_duplicates().to_dict("records"),
        key=lambda row: (labels.interest(row), row["library"] != "openssl"),
    )
    for name in names[:_MOST_TRIED]:
        own = known[np.logical_and.reduce([known[column] == name[column] for column in KEY])]
        launches = launch_medians(own)
        sizes = launches.groupby("launch")["size_bytes"].nunique()
        whole = launches[launches["launch"].map(sizes) == own["size_bytes"].nunique()]
        is_plain = not (
            launches["marks"].str.contains("disturbed").any() or launches["added"].any()
        )
        counts = sizes.max(), whole["launch"].nunique()
        is_enough = own["size_bytes"].min() > 0 and min(counts) >= _FEWEST
        if (
            is_plain
            and is_enough
            and name["library"] != "keystore"
            and "costly" not in set(model.segments(whole, USUAL)["part"])
        ):
            return own
    return samples.head(0)


def _from_runs(page: Page, samples: pd.DataFrame) -> Source | None:
    cases = as_text(page.read("cases", [*CASE, "launch", "file", "line"]))
    own = cases.merge(samples[[*CASE, "launch"]].drop_duplicates())
    texts = raw_lines.of(own, page.study / "data" / "raw")
    if own.duplicated([*CASE, "launch"]).any():
        return None
    return (
        Source(_title(samples), own[["launch"]].assign(text=texts), samples) if all(texts) else None
    )


def _simulated_series() -> Source:
    random = np.random.default_rng(1)
    launch, size_bytes, _ = (
        each.ravel() for each in np.meshgrid(range(1, 9), [16, 256, 4096, 65536], range(10))
    )
    slowdown = np.where(random.random(len(launch)) < 0.25, 1.4, 1) * random.uniform(
        1, 1.03, len(launch)
    )
    time_ns = (150 + 0.3 * size_bytes) * random.lognormal(0, 0.01, 9)[launch] * slowdown
    rows = simulated.rows(
        "", "", launch=launch, size_bytes=size_bytes, time_ns=time_ns, cpu_ns=time_ns, calls=1000
    )
    flags = {"slept": False, "pinned": True, "added": False, "cycles": np.nan}
    return _from_samples(rows.assign(yardstick=slowdown, undisturbed=slowdown < 1.1, **flags))


def _from_samples(rows: pd.DataFrame) -> Source:
    """With the lines that a payload would have written."""

    def batches(own: pd.DataFrame) -> list[list[object]]:
        values = own.assign(wall_ns=own["calls"] * own["time_ns"], loop_ns=1e4 * own["yardstick"])
        rows = values[["calls", "wall_ns", "loop_ns"]].to_numpy().tolist()
        return [[n, 0, wall, wall, False, False, loop, loop, 0, 0] for n, wall, loop in rows]

    lines = []
    for name, own in groups.each(rows, ["launch", "size_bytes"]):
        parts = {"samples": own[own["part"] == "sample"], "baseline": own[own["part"] != "sample"]}
        record = {"record": "case", "size_bytes": int(name["size_bytes"]), "check": "simulated"}
        text = json.dumps(record | {part: batches(each) for part, each in parts.items()})
        lines.append((name["launch"], text))
    return Source(_title(rows), pd.DataFrame(lines, columns=["launch", "text"]), rows)
