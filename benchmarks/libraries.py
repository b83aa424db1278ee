"""Our rate over that of each native library's own benchmark."""

import importlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks import instructions, launches
from benchmarks.rivals.contest import Contest
from benchmarks.rows import Row, Target, alternate, median_row


def rows(library: str, pairs: int) -> Iterator[Row]:
    contests: list[Contest] = importlib.import_module(f"benchmarks.rivals.{library}").contests()
    for contest in contests:
        series = launches.planned(
            library, contest.algorithm, contest.operation, contest.size_bytes, **contest.choices
        )
        # This builds the payload if need be, which should have every CPU.
        launches.launch(series)
        with launches.on_one_cpu():
            times_ns = alternate(partial(launches.result_ns, series), contest.their_time_ns, pairs)
        row = median_row(
            launches.name(series, contest.size_bytes),
            contest.rival,
            [theirs_ns / ours_ns for ours_ns, theirs_ns in times_ns],
            Target(least=contest.least_ratio) if contest.least_ratio else Target(),
        )
        yield replace(row, instructions=instructions.ratio(series, contest))
