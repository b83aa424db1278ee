"""How narrow the intervals are, and whether they hold what other campaigns find."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import commands
from benchmarks.rows import Row, Target
from cipherclock.tidy import inputs, tidy
from cipherstats import compare, launch_medians, summarize
from cipherstats.comparisons import choice
from cipherstats.core.keys import CASE, TASK, as_text

_CAMPAIGNS, _SPAN_S = 6, 3600
# 54 cases.
RUN = [
    *("--library=openssl", "--library=mbedtls", "--library=wolfcrypt"),
    *("--algorithm=aes-128-gcm", "--algorithm=aes-256-gcm", "--algorithm=sha-256"),
    *("--operation=encrypt", "--operation=hash"),
    *(f"--size={size}" for size in ("16", "256", "1KiB", "16KiB", "128KiB", "1MiB")),
]
_PAIR = [*TASK, "size_bytes", "library_a", "route_a", "library_b", "route_b"]


def rows(_: int) -> Iterator[Row]:
    with commands.scratch() as folder:
        quick_s, run_s = [], []
        start_s = time.monotonic()
        for number in range(_CAMPAIGNS):
            time.sleep(max(0, start_s + number * _SPAN_S / (_CAMPAIGNS - 1) - time.monotonic()))
            (folder / "params.yaml").write_text(f"campaign: {{name: c{number}, seed: {number}}}\n")
            commands.run(["cipherclock", "stage", "build"], folder)
            quick_s.append(commands.run(["cipherclock", "stage", "measure"], folder).wall_s)
            (folder / "data/raw").rename(folder / f"quick{number}")
            run = ["cipherclock", "run", *RUN, f"--out=run{number}"]
            run_s.append(commands.run(run, folder).wall_s)
        yield from judge("quick", sorted(folder.glob("quick*")), quick_s, 200)
        yield from judge("run", sorted(folder.glob("run*")), run_s, 35)


def judge(
    name: str, campaigns: Sequence[Path], walls_s: Sequence[float], most_s: float
) -> Iterator[Row]:
    """Each figure is over the cases of all campaigns together."""

    def row(case: str, value: float, target: Target) -> Row:
        return Row(case, name, float(value), None, len(campaigns), target)

    launches = [_launches(path) for path in campaigns]
    times = _with_margin(pd.concat(map(summarize, launches), ignore_index=True), "time_ns")
    pairs = _with_margin(pd.concat(map(compare, launches), ignore_index=True), "ratio")
    native = pairs[(pairs["route_a"] == "native") & (pairs["route_b"] == "native")]
    yield row("wall time, median, s", float(np.median(walls_s)), Target(most=most_s))
    yield row(
        "native ratio's margin of error, median, %", native["margin"].median(), Target(most=2)
    )
    yield row("the same, 90th percentile, %", float(native["margin"].quantile(0.9)), Target(most=6))
    for route, own in times.groupby("route"):
        target = Target(most=3 if route == "native" else 6)
        yield row(f"time's margin of error, {route}, median, %", own["margin"].median(), target)
    yield row("undecided pairs, %", 100 * (pairs["verdict"] == "undecided").mean(), Target(most=5))
    yield row("ratios that hold the others' mean, %", _holding(pairs, _PAIR, "ratio"), Target(90))
    yield row("times that hold the others' mean, %", _holding(times, CASE, "time_ns"), Target(85))
    yield row("AES-256 declared faster than AES-128", sum(map(_upsets, launches)), Target(most=0))


def _launches(path: Path) -> pd.DataFrame:
    samples = tidy.load(inputs.expand([path])).samples
    return as_text(launch_medians(samples[samples["scope"] == "message"])).assign(device="host")


def _with_margin(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.assign(margin=100 * (table[f"{column}_high"] / table[column] - 1))


def _holding(table: pd.DataFrame, by: list[str], column: str) -> float:
    logs = pd.Series(np.log(table[column].to_numpy()), table.index)
    groups = logs.groupby([table[name] for name in by])
    others = np.exp((groups.transform("sum") - logs) / (groups.transform("size") - 1))
    return float(
        100 * ((table[f"{column}_low"] <= others) & (others <= table[f"{column}_high"])).mean()
    )


def _upsets(launches: pd.DataFrame) -> int:
    """By the test with which `recommend` tells a winner from a tie."""
    sized = launches[launches["algorithm"].str.fullmatch("aes-(128|256)-.+")]
    sized = sized.assign(mode=sized["algorithm"].str[8:])
    duels = sized.groupby(["library", "route", "mode", "operation", "hardware", "size_bytes"])
    ranked = (choice.rank(duel) for _, duel in duels if duel["algorithm"].nunique() == 2)
    return sum("256" in each["algorithm"][0] and not each["tied"][1] for each in ranked)
