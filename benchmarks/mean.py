"""Whether a reported number is the true one, where that is known by other means."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import commands
from benchmarks.rows import Row, Target, median_row
from cipherclock.commands import skeleton

_CALL = "sha256(input->data, input->size, output);"
_LINKS = 100_000
# A rotation and an exclusive-or take a cycle each. They are not the harness's own chain.
_CHAIN = (
    "unsigned value = input->data[0], mask = input->data[1];"
    f"for (int link = 0; link < {_LINKS}; link++) {{"
    '  value = value << 7 | value >> 25; __asm__ volatile("" : "+r"(value));'
    '  value ^= mask; __asm__ volatile("" : "+r"(value)); }'
)
_SIGNING = {"libraries": ["openssl", "wolfcrypt"], "algorithms": "ml-dsa-65", "operations": "sign"}
_LONG_BATCHES = {"rounds": 6, "protocol": {"native": {"samples": 3, "batch_ms": 300}}}


def rows(trials: int) -> Iterator[Row]:
    with commands.scratch() as folder:
        for name, planted in {"bare": "", "chain": _CHAIN}.items():
            adapter, _ = skeleton.write(name, "c", folder)
            adapter.write_text(adapter.read_text().replace(_CALL, planted + _CALL))
        own = {name: {"sources": f"libs/{name}"} for name in ("bare", "chain")}
        suite = {"own_libraries": own, "libraries": list(own), "rounds": 15}
        hashing = {**suite, "cases": {"algorithms": "sha-256", "sizes": 16}}
        cycles = [_summary(folder, hashing)["cycles"] for _ in range(trials)]
        shares = [(each["chain"] - each["bare"]) / (2 * _LINKS) for each in cycles]
        yield median_row("a planted chain's cycles", "its length", shares, Target(0.985, 1.015))

        ratios = pd.DataFrame(
            _summary(folder, {"rounds": 15, "cases": _SIGNING})["time_ns"]
            / _summary(folder, {**_LONG_BATCHES, "cases": _SIGNING})["time_ns"]
            for _ in range(trials)
        )
        for library in ratios:
            case = f"ML-DSA-65 signing, {library}"
            yield median_row(
                case, "batches of 300 ms", ratios[library].tolist(), Target(0.95, 1.05)
            )


def _summary(folder: Path, suite: dict[str, object]) -> pd.DataFrame:
    (folder / "suite.yaml").write_text(json.dumps(suite))
    out = f"run{len(list(folder.glob('run*')))}"
    commands.run(["cipherclock", "run", "--suite=suite.yaml", f"--out={out}"], folder)
    return pd.read_csv(folder / out / "tables/summary.csv", index_col="library")
