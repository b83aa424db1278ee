"""The experiments on what an app pays, from the payloads to the tables."""

import numpy as np
import pandas as pd
import pytest

from art import runtime
from cipherclock.build.payload import Payload
from cipherclock.commands import analyze
from cipherclock.common import outputs
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import InputError
from cipherclock.device.job import steps
from cipherclock.tidy.stage import algorithms
from cipherstats.core import labels
from cipherstats.experiments import app_costs
from cipherstats.experiments.simulated import SERIES
from cipherstats.present import exchanges
from payloads import NATIVE, command, measure, select
from study import Study

pytestmark = pytest.mark.slow

MIB = 1 << 20
THREADS = {"experiment": "threads", "threads": {"most": 2, "window_s": 0.002}}
SUITE = """\
rounds: 2
libraries: [libsodium]
protocol: {native: {samples: 2, batch_ms: 0.1, warmup_ms: 0}}
cases:
  - {experiment: first-call, algorithms: xchacha20-poly1305, sizes: [16, 64]}
  - {experiment: memory, algorithms: [argon2id, hkdf-sha256]}
  - {experiment: single-calls, algorithms: sha-256, sizes: 64,
     single_calls: {calls: 600, limit_s: 60}}
  - {experiment: threads, algorithms: sha-256, sizes: 64, threads: {most: 3, window_s: 0.002}}
  - {experiment: code-size, algorithms: [sha-256, ed25519], sizes: 64}
"""


def test_a_campaign_gives_each_table(tmp_path, capsys):
    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(SUITE)
    assert "kept apart" not in study.run()
    tables = study.exported()
    costs = tables.experiments["app_costs"]

    first = app_costs.first_calls(costs)
    assert first[["operation", "size_bytes", "variant"]].values.tolist() == [
        ["encrypt", size_bytes, "first call"] for size_bytes in (16, 64)
    ]
    assert (first["first_ns"] > first["setup_ns"]).all() and first["first_ns_high"].notna().all()
    assert "is no first call" in "".join(tables.cases.query("operation == 'decrypt'")["reason"])

    # Argon2id frees its 19 MiB before it returns.
    argon2, hkdf = app_costs.memory(costs)["memory_bytes"]
    assert 17 * MIB < argon2 < 23 * MIB and hkdf < 2 * MIB

    [single] = app_costs.single_calls(costs).to_dict("records")
    assert (
        single["calls"] == 600
        and single["p99_ns"] >= single["median_ns"]
        and single["clock_ns"] > 0
    )
    assert app_costs.threads(costs)["threads"].tolist() == [1, 2, 3]

    code = app_costs.code_sizes(costs).set_index("algorithm")
    assert set(code["code_basis"]) == {"linked calls"}
    assert code.loc["ed25519", "code_bytes"] > code.loc["sha-256", "code_bytes"] + 20_000

    analyze.present(tables, outputs.folder(tmp_path / "out", "analysis"), as_json=False)
    printed = capsys.readouterr().out
    assert labels.quantity(first.iloc[0].to_dict(), "first_ns") in printed
    assert all(word in printed for word in ("99th percentile", "speedup", "memory", "linked calls"))


@pytest.mark.parametrize("library", [*NATIVE, "tink"])
def test_every_library_can_work_on_several_threads(library):
    names = ["chacha20-poly1305", "x25519", "ecdsa-p256-sha256", "ml-kem-768"]
    cases = measure(command(library), select(library, names, sizes=64, **THREADS))
    done = [case for case in cases if case["status"] != "unsupported"]
    assert [[each[0] for each in case["probe"]["windows"]] for case in done] == [[1, 2]] * len(done)
    assert len(done) >= 5


@pytest.mark.parametrize("experiment", ["first-call", "memory", "single-calls", "threads"])
def test_each_runs_on_art(experiment):
    choices = {**THREADS, "experiment": experiment, "single_calls": {"calls": 5}}
    plans = runtime.select("tink", "aes-256-gcm", operations="encrypt", sizes=64, **choices)
    [case] = measure(runtime.command("tink"), plans)
    own = {"first-call": "first_ns", "memory": "peak_bytes", "single-calls": "calls_ns"}
    assert case["probe"][own.get(experiment, "windows")]


def test_a_second_case_in_a_process_is_no_first_call():
    plans = select("libsodium", "sha-256", sizes=[16, 64], experiment="first-call")
    first, second = measure(command("libsodium"), plans)
    assert (first["status"], second["reason"]) == (
        "measured",
        "the library was used before its first call",
    )


def test_another_scope_is_refused():
    with pytest.raises(InputError, match="no scopes"):
        select("openssl", "sha-256", scopes="setup", experiment="memory")


@pytest.mark.parametrize(
    ("library", "abi", "basis", "most_share"),
    [
        ("wolfcrypt", "arm64-v8a", "linked calls", 0.25),
        ("tink", host_abi(), "loaded classes", 0.05),
        ("platform", host_abi(), "part of Android", 0),
    ],
)
def test_an_algorithm_takes_a_small_share_of_its_payload(library, abi, basis, most_share):
    [planned] = select(library, "hmac-sha256", sizes=64, experiment="code-size")
    programs = Payload()
    whole = programs.program(abi, library, planned.series.route).files
    code = steps.traced_code(planned, programs, abi)
    assert code.code_basis == basis
    assert (
        2000 * bool(most_share)
        <= code.code_bytes
        <= most_share * sum(each.path.stat().st_size for each in whole)
    )


def test_the_speed_up_is_within_each_launch_and_its_interval_covers():
    trial, launch, threads = (each.ravel() for each in np.meshgrid(range(400), range(5), [1, 2]))
    random = np.random.default_rng(1)
    rates = np.where(threads == 2, 1.7, 1) * 2.0**launch * random.lognormal(0, 0.05, len(trial))
    costs = pd.DataFrame(
        {
            **SERIES,
            "variant": "threads",
            "experiment": "threads",
            "launch": launch,
            "threads": threads,
            "ops_per_s": rates,
            "size_bytes": trial,
        }
    )
    two = app_costs.threads(costs).query("threads == 2")
    assert 0.92 <= ((two["speedup_low"] < 1.7) & (two["speedup_high"] > 1.7)).mean() <= 0.98
    assert two["speedup_high"].median() < 1.9


def test_a_whole_exchange_adds_up_both_sides_and_needs_every_part():
    times_ns = {
        ("ml-kem-768", "keygen"): 1, ("ml-kem-768", "encapsulate"): 10,
        ("ml-kem-768", "decapsulate"): 100,
        ("ec-p256", "keygen"): 1, ("ecdh-p256", "agree"): 10,
        ("ed25519", "sign"): 1, ("ed25519", "verify"): 10, ("ed25519", "keygen"): 100,
        ("x25519", "agree"): 1,
    }  # fmt: skip
    summary = pd.DataFrame(
        {**SERIES, "variant": "", "algorithm": name, "operation": operation, "time_ns": time_ns}
        for (name, operation), time_ns in times_ns.items()
    ).eval("time_ns_low = 0.5 * time_ns\ntime_ns_high = 2 * time_ns")
    table = exchanges.costs(summary, algorithms()).set_index("algorithm")
    assert table[["time_ns", "time_ns_high", "sent_bytes"]].T.to_dict("list") == {
        "ecdh-p256": [22, 44, 130],
        "ml-kem-768": [111, 222, 1184 + 1088],
        "ed25519": [11, 22, 64],
    }
