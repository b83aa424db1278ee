"""The report of 17 simulated devices with 3,000 cases each: its first page and its explorer."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import commands, simulated
from benchmarks.rows import Row, Target, median_row
from cipherclock.commands import init
from cipherclock.common import resources

CASE = "17 devices by 3,000 cases"
_SERIES, _SAMPLES = 500, 17 * 3000 * 5 * 10
# From the click until the frame after the one that shows its result.
_TIMED_CLICK = """
    const [box, done] = arguments, start = performance.now();
    box.click();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
"""


def explorer_rows(runs: int) -> Iterator[Row]:
    with commands.scratch() as parent:
        folder = _study(parent)
        commands.run(["dvc", "repro"], folder)
        yield from in_a_browser(folder / "results/report", runs)


def in_a_browser(report: Path, runs: int) -> Iterator[Row]:
    sys.path.append(str(resources.ROOT / "tests"))
    from browser import Browser

    with Browser(report) as browser:
        browser.open(report / "index.html")
        words = browser.words_before_the_first_figure()
        yield Row("words before the first figure", CASE, len(words), None, 1, Target(most=599))
        named = sum("GCM" in word for word in words)
        yield Row("mentions of AES-GCM among them", CASE, named, None, 1, Target(1))
        opens_s, filters_ms = zip(*(_explore(browser, report) for _ in range(runs)), strict=True)
    yield median_row("the explorer opens, s", CASE, opens_s, Target(most=3))
    yield median_row("the slowest of ten filter clicks, ms", CASE, filters_ms, Target(most=300))


def _explore(browser: Any, report: Path) -> tuple[float, float]:
    start_s = time.monotonic()
    browser.open(report / "explorer.html")
    browser.one("#plot .point")
    open_s = time.monotonic() - start_s
    # Each filter is set and cleared, which goes from all cases and back to them.
    boxes = browser.all(".choices label:first-child input")
    clicks_ms = [
        browser.driver.execute_async_script(_TIMED_CLICK, box) for box in boxes for _ in range(2)
    ]
    return open_s, max(clicks_ms)


def write_samples(path: Path) -> None:
    simulated.write(path, _SERIES, _SAMPLES)


def _study(parent: Path) -> Path:
    folder = parent / "study"
    init.create(folder)
    write_samples(folder / "samples.csv")
    params = {"campaign": {"name": "large", "targets": []}, "imports": ["samples.csv"]}
    # No notebook has a part in the first page or the explorer.
    params["report"] = {"sections": ["energy"]}
    (folder / "params.yaml").write_text(json.dumps(params))
    return folder
