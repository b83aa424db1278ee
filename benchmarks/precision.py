"""How narrow the intervals are, and whether they hold what other campaigns find."""

import multiprocessing
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from benchmarks import commands
from benchmarks.rows import Row, Target
from cipherclock.tidy import inputs, tidy
from cipherstats import Results, size_model
from cipherstats.comparisons import choice
from cipherstats.core.keys import CASE, KEY, TASK, as_text

_CAMPAIGNS, _SPAN_S = 6, 3600
_BESIDE_OTHER_WORK = (1, 4)
_PAIR = [*TASK, "size_bytes", "library_a", "route_a", "library_b", "route_b"]


def rows(_: int) -> Iterator[Row]:
    with commands.scratch() as folder:
        start_s = time.monotonic()
        for number in range(_CAMPAIGNS):
            time.sleep(max(0, start_s + number * _SPAN_S / (_CAMPAIGNS - 1) - time.monotonic()))
            (folder / "params.yaml").write_text(f"campaign: {{name: c{number}, seed: {number}}}\n")
            commands.run(["cipherclock", "stage", "build"], folder)
            with _other_work((os.cpu_count() or 1) * (number in _BESIDE_OTHER_WORK)):
                commands.run(["cipherclock", "stage", "measure"], folder)
            (folder / "data/raw").rename(folder / f"quick{number}")
        yield from judge(sorted(folder.glob("quick*")))


def judge(campaigns: Sequence[Path]) -> Iterator[Row]:
    """From each campaign's data/raw. A figure is over the cases of all campaigns together."""
    results = [_results(path) for path in campaigns]
    summary = pd.concat(each.summary for each in results)
    lines = pd.concat(size_model.main_lines(each.segments) for each in results)
    pairs = pd.concat(each.comparison for each in results)
    native, java = (summary[(summary["route"] == "native") == each] for each in (True, False))
    lines = lines[lines["route"] == "native"]
    pairs = pairs[(pairs["route_a"] == "native") & (pairs["route_b"] == "native")]
    figures = [
        ("native cycles", native, CASE, "cycles", Target(most=2), 90),
        ("a line's cycles per byte", lines, KEY, "per_byte_cycles", Target(most=2), 90),
        ("native time", native, CASE, "time_ns", Target(most=4), 85),
        ("a line's time per byte", lines, KEY, "per_byte_ns", Target(most=4), 85),
        ("a line's fixed cost", lines, KEY, "fixed_ns", Target(), 85),
        ("Java's time", java, CASE, "time_ns", Target(most=6), 85),
        ("native ratio", pairs, _PAIR, "ratio", Target(most=2), 90),
    ]
    for name, table, by, column, width, least_held in figures:
        known = table.dropna(subset=f"{column}_high").reset_index(drop=True)
        margin = 100 * ((known[f"{column}_high"] / known[column] - 1).abs()).median()
        held = _holds_the_others_mean(known, by, column)
        yield Row(name, "median margin of error, %", margin, None, len(known), width)
        yield Row(
            name,
            "holds the others' mean, %",
            100 * held.mean(),
            None,
            len(held),
            Target(least_held),
        )
    upsets = sum(_upsets(as_text(each.launches)) for each in results)
    yield Row(
        "AES-256 declared faster than AES-128", "", upsets, None, len(results), Target(most=0)
    )


@contextmanager
def _other_work(processes: int) -> Iterator[None]:
    workers = [multiprocessing.Process(target=_compress, daemon=True) for _ in range(processes)]
    for each in workers:
        each.start()
    yield
    for each in workers:
        each.terminate()


def _compress() -> None:
    data = os.urandom(16 << 20)
    while True:
        zlib.compress(data)


def _results(path: Path) -> Results:
    samples = tidy.load(inputs.expand([path])).samples
    return Results.of(samples[samples["scope"] == "message"].assign(device="host"))


def _holds_the_others_mean(table: pd.DataFrame, by: list[str], column: str) -> pd.Series:
    groups = table.groupby(by)[column]
    others = (groups.transform("sum") - table[column]) / (groups.transform("size") - 1)
    held: pd.Series = others.between(table[f"{column}_low"], table[f"{column}_high"])
    return held.loc[groups.transform("size") > 1]


def _upsets(launches: pd.DataFrame) -> int:
    """By the test with which `recommend` tells a winner from a tie."""
    sized = launches[launches["algorithm"].str.fullmatch("aes-(128|256)-.+")]
    sized = sized.assign(mode=sized["algorithm"].str[8:])
    duels = sized.groupby(["library", "route", "mode", "operation", "hardware", "size_bytes"])
    ranked = (choice.rank(duel) for _, duel in duels if duel["algorithm"].nunique() == 2)
    return sum("256" in each["algorithm"][0] and not each["tied"][1] for each in ranked)
