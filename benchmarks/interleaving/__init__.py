"""What interleaving resolves, and whether it changes a time."""

import secrets
import tempfile
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.rows import Row, Target, alternate, median_row
from cipherclock.build import native, programs, toolchain
from cipherclock.build.payload import Payload
from cipherclock.build.programs import Builder, Built
from cipherclock.common import sizes
from cipherclock.measure import measure
from cipherclock.measure.campaign import Campaign
from cipherclock.plan.suite import Suite
from cipherclock.raw import lines
from cipherclock.raw.schema import Launch, Route
from cipherclock.raw.store import Store
from cipherclock.targets.host import Host
from cipherclock.tidy import tidy
from cipherstats import compare, summarize
from cipherstats.core.keys import as_text
from cipherstats.stats.intervals import ALPHA

# As many as two launches at one size fit into three seconds.
_PAIR_ROUNDS = 80
_CASE = {"algorithms": "aes-128-gcm", "operations": "encrypt"}


class _Planted(Builder):
    """Gives one executable under every library's name, so that only the planted work differs."""

    def build(self, abi: str, library: str, route: Route) -> Built:
        if library == programs.RUNNER:
            return super().build(abi, library, route)
        real = [path for path in native.own_sources("openssl") if path.parent.name == "openssl"]
        with tempfile.TemporaryDirectory() as scratch:
            copies = [Path(scratch, path.name) for path in real]
            for path, copy in zip(real, copies, strict=True):
                copy.write_text(path.read_text().replace("adapter_setup(", "real_setup("))
            adapter = [*copies, Path(__file__).with_name("planted.c")]
            return {f"{abi}/{library}": native.harness("openssl", toolchain.zig(abi), adapter)}, ""


def rows(trials: int) -> Iterator[Row]:
    yield from pair_rows(trials)
    yield from alone_rows(trials)


def pair_rows(trials: int) -> Iterator[Row]:
    planted = Payload(builder=_Planted())
    for name, other, target in (
        ("a planted 1% is found, %", "mbedtls", Target(90)),
        ("a library differs from itself, %", "wolfcrypt", Target(most=5)),
    ):
        pairs = pd.DataFrame([_pair(other, planted) for _ in range(trials)])
        # The verdict would be `equivalent`, which is true of any ratio within 5%.
        differs = (pairs["p_holm"] < ALPHA) & ((pairs["ratio"] > 1) | (other != "mbedtls"))
        against = f"itself, in {pairs['wall_s'].median():.1f} s"
        yield Row(name, against, 100 * float(differs.mean()), None, trials, target)


def alone_rows(pairs: int) -> Iterator[Row]:
    def times(turns: bool) -> pd.DataFrame:
        cases = {**_CASE, "libraries": ["openssl", "mbedtls", "wolfcrypt"]}
        sizes_bytes = [16, 1024, "16KiB", "128KiB", "1MiB"]
        settings = {"rounds": 5, "sizes": sizes_bytes, "protocol": {"native": {"turns": turns}}}
        with _measured({**settings, "cases": cases}, Payload()) as raw:
            return as_text(summarize(tidy.load([raw]).samples)).assign(turns=turns)

    both = alternate(partial(times, True), partial(times, False), pairs)
    every = pd.concat(pd.concat(sides).assign(pair=at) for at, sides in enumerate(both))
    times_ns = every.set_index(["turns", "size_bytes", "pair", "library"])["time_ns"]
    ratios = (times_ns.xs(True) / times_ns.xs(False)).groupby(["size_bytes", "pair"]).median()
    for size_bytes, own in ratios.dropna().groupby("size_bytes"):
        case = f"time interleaved, {sizes.show(int(str(size_bytes)))}"
        yield median_row(case, "time alone", own.tolist(), Target(0.97, 1.03))


def _pair(other: str, payload: Payload) -> dict[Hashable, Any]:
    """The row of `compare`, and for how long the device was at work on it."""
    cases = {**_CASE, "libraries": [other, "openssl"], "sizes": 1024}
    with _measured({"rounds": _PAIR_ROUNDS, "cases": cases}, payload) as raw:
        records = (line.record for line in lines.read(raw))
        starts_ns = [each.start_ns for each in records if isinstance(each, Launch)]
        [row] = compare(tidy.load([raw]).samples).to_dict("records")
    return row | {"wall_s": (max(starts_ns) - min(starts_ns)) / 1e9}


@contextmanager
def _measured(settings: dict[str, object], payload: Payload) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        suite, store = Suite.model_validate(settings), Store(Path(scratch))
        campaign = Campaign("interleaving", suite, secrets.randbits(31), payload, store)
        measure.measure(campaign, [Host()]).raise_errors()
        yield next(Path(scratch).glob("interleaving/*.jsonl"))
