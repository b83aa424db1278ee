"""A result's key holds all that changes it."""

import json
import os
import random
import shutil
import subprocess
from dataclasses import replace

import pytest

from cipherclock import params
from cipherclock.common.errors import InputError
from cipherclock.raw import facts
from cipherclock.tidy import runs
from study import CASES, CIPHERCLOCK, Study

slow = pytest.mark.slow
IDS = ["6170ee1b4a243800", "46a90607c24cb2ec"]
BOTH = """\
rounds: 1
protocol:
  native: {samples: 2, batch_ms: 0.2, warmup_ms: 0, deadline_s: 600}
  java: {samples: 2, batch_ms: 1, warmup_ms: 0, deadline_s: 600}
cases: {libraries: [openssl, platform], algorithms: md5, sizes: [16]}
"""


def plain_study(folder):
    study = Study(folder)
    (folder / "suite.yaml").write_text(BOTH)
    return study


def use_java(study, script):
    """Puts a script before the real `java`, which it gets as $java."""
    wrapper = study.folder.with_name("bin") / "java"
    wrapper.parent.mkdir(exist_ok=True)
    wrapper.write_text(f"#!/bin/sh\njava={shutil.which('java')}\n{script}\n")
    wrapper.chmod(0o755)
    study.env["PATH"] = f"{wrapper.parent}:{os.environ['PATH']}"


def runs_by_library(study):
    [raw] = study.folder.glob("data/raw/*.jsonl")
    records = map(json.loads, raw.read_text().splitlines())
    return {each["series"]["library"]: each["run"] for each in records if "series" in each}


def it_was(edit):
    """The device cannot change under a test, so what it said last time does."""

    def change(study, chosen):
        [stored] = study.store.glob("test/*.jsonl")
        records = [json.loads(line) for line in stored.read_text().splitlines()]
        for record in records:
            if record["record"] == "run":
                edit(record["device"], chosen)
        stored.write_text("".join(json.dumps(each) + "\n" for each in records))
        shutil.rmtree(study.folder / "data")

    return change


def in_suite(old, new):
    def change(study, chosen):
        (study.folder / "suite.yaml").write_text(BOTH.replace(old, new % chosen.randint(3, 9)))

    return change


def lose_a_feature(device, chosen):
    names = ("flags", "Features")
    at = next(at for at, line in enumerate(device["cpuinfo"]) if line.startswith(names))
    name, _, features = device["cpuinfo"][at].partition(":")
    kept = chosen.sample(features.split(), len(features.split()) - 1)
    device["cpuinfo"][at] = f"{name}: {' '.join(kept)}"


def as_android(device, chosen):
    device["properties"] = [f"[ro.build.fingerprint]: [maker/{chosen.randrange(99)}]"]


ALL, JAVA = {"openssl", "platform"}, {"platform"}
# Each change, and the libraries that it must measure again.
CHANGES = {
    "kernel": (it_was(lambda device, chosen: device.update(kernel=f"2.{chosen.random()}")), ALL),
    "fingerprint": (it_was(as_android), ALL),
    "ram": (
        it_was(lambda it, chosen: it.update(ram_bytes=it["ram_bytes"] * chosen.randint(2, 8))),
        ALL,
    ),
    "features": (it_was(lose_a_feature), ALL),
    "runtime": (lambda study, _: use_java(study, 'exec "$java" -Xint "$@"'), JAVA),
    "seed": (lambda study, chosen: study.configure(seed=chosen.randrange(1, 2**63)), ALL),
    "samples": (in_suite("native: {samples: 2", "native: {samples: %d"), {"openssl"}),
    "batch": (in_suite("batch_ms: 1,", "batch_ms: %d,"), JAVA),
    "sizes": (in_suite("[16]", "[16, %d]"), ALL),
    "battery": (it_was(lambda device, _: device["battery"].update(capacity="1")), set()),
}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("setting")
    study = plain_study(folder / "study")
    study.env["XDG_DATA_HOME"] = str(folder / "data")
    study.run()
    assert set(study.exported().cases["status"]) == {"measured"}
    return study


@slow
@pytest.mark.parametrize("name", CHANGES)
def test_each_change_measures_again_and_is_kept_apart(measured, tmp_path, name):
    shutil.copytree(measured.folder.parent, tmp_path, dirs_exist_ok=True)
    study = Study(tmp_path / "study")
    study.env["XDG_DATA_HOME"] = str(tmp_path / "data")
    (study.folder / "suite.yaml").write_text(BOTH)
    before, (change, due) = runs_by_library(study), CHANGES[name]
    change(study, random.Random(name))
    printed = study.run()

    after = runs_by_library(study)
    assert {library for library in ALL if after[library] != before[library]} == due
    assert ("again, because" in printed) == bool(due)
    assert len(study.exported().devices) == 1
    # Read together, the two are apart. Another seed is only a repeat.
    whole = runs.read([*study.store.glob("test/*.jsonl")]).cases
    launches = whole.groupby(["device", "library", "variant", "size_bytes"]).size()
    assert set(launches) == {2 if name == "seed" else 1}


@slow
def test_a_payload_inherits_nothing_from_the_shell_and_starts_in_any_folder(tmp_path):
    study = plain_study(tmp_path / "study")
    use_java(study, f'env >>"{tmp_path}/seen"; exec "$java" "$@"')
    shell = ["OPENSSL_ia32cap", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "MALLOC_ARENA_MAX", "MINE"]
    study.env |= dict.fromkeys(shell, "-Xint") | {"XDG_DATA_HOME": str(tmp_path / "zoë")}
    study.run()
    seen = (tmp_path / "seen").read_text()
    assert "PATH=" in seen and "-Xint" not in seen
    assert set(study.exported().cases["status"]) == {"measured"}


def test_with_the_device_away_each_seed_gives_its_own_results(study):
    study.run()
    first = study.exported().samples
    study.configure(seed=1, targets=[])
    assert "or the seed" in study.run(status=1)
    study.configure(targets=["host"])
    assert f"measuring {CASES} again, because the seed went from 0 to 1." in study.run()
    study.configure(seed=0, targets=[])
    assert "warning" not in study.run()
    assert study.exported().samples.equals(first)


def test_another_seed_does_not_hide_a_failed_output_check(study, faults):
    faults.set("wrong-once 8")
    study.run()
    study.configure(seed=1)
    assert "differs from the reference" in study.run()


def test_ids_of_systems_never_change():
    """Stored plans hold them, so a device that is away would lose its campaign."""
    said = facts.Facts("0" * 16, "x86_64", "6.1", 7_900_000_000, False, "", [], {}, [], [])
    said.cpuinfo, said.runtime = ["model name: One", "flags: sse aes"], "A VM 17\n"
    said.properties = ["[ro.build.fingerprint]: [a/b]", "[ro.product.model]: [Two]"]
    device = facts.describe(said)
    assert [device.system_id(is_java) for is_java in (False, True)] == IDS
    assert replace(device, ram_mib=device.ram_mib - 9).system_id(False) == IDS[0]


@slow
def test_a_commit_gives_its_own_devices_and_results(study, faults):
    def git(*words):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *author, *words], cwd=study.folder, check=True, capture_output=True)

    def commit(tag):
        study.configure(targets=[])
        git("add", "params.yaml", "campaign.lock")
        git("commit", "-m", tag)
        git("tag", tag)
        return {path.name: path.read_bytes() for path in study.folder.glob("data/raw/*.jsonl")}

    git("init")
    study.run()
    commits = {"first": commit("first")}
    study.configure(targets=["host"], rounds=4)
    study.run()
    # The same machine joins again, as another.
    (faults.root / "id").unlink()
    study.run()
    commits["second"] = commit("second")
    assert [len(each) for each in commits.values()] == [1, 2]
    for tag, exported in commits.items():
        git("checkout", tag)
        assert ("is left out" in study.run()) == (tag == "first")
        now = {path.name: path.read_bytes() for path in study.folder.glob("data/raw/*.jsonl")}
        assert now == exported
        git("diff", "--exit-code")


@slow
def test_a_received_payload_in_the_stages_folder_is_refused_and_kept(study):
    made = study.folder / "made"
    study.run(*CIPHERCLOCK, "init", made)
    received = shutil.copytree(study.params["payload"]["path"], made / "build/payload")
    before = sorted(received.rglob("*"))
    study.folder, study.params["payload"] = made, {"path": "build/payload"}
    study.configure(suite="quick")
    assert "Copy it to another folder" in study.run("dvc", "repro", status=255)
    assert sorted(received.rglob("*")) == before


@pytest.mark.parametrize(
    "text", ["campaign:\n  name: 2027-01-15", "campaign: {name: a}\nlabels: {b: 2027-01-15}"]
)
def test_a_date_must_be_quoted_for_dvc(tmp_path, text):
    path = tmp_path / "params.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=r'yaml:2: .* Quote the date: "2027-01-15"'):
        params.load(path)
    path.write_text(text.replace("2027-01-15", '"2027-01-15"'))
    assert "2027-01-15" in repr(params.load(path))
