"""What `dvc push` and a dataset share holds no user, host or path."""

import json
import shutil
import typing
import zipfile
from io import BytesIO

import msgspec
import pandas as pd
import pytest

from cipherclock.raw import facts, lines, schema, shareable
from cipherclock.tidy import runs
from dataset.fixtures import FORMAT_1, GOOGLE_BENCHMARK
from study import CIPHERCLOCK, Study

SECRET = "qwertz"
CSV = "device,library,algorithm,operation,size_bytes,launch,time_ns\n{},openssl,md5,hash,16,1,{}\n"
FINGERPRINT = "[ro.build.fingerprint]: [{}]"
# Texts that the host wrote, or that the runner has cut down to listed names and patterns.
NEED_NO_RULE = {
    "Run": "run campaign condition version",
    "Facts": "id abi kernel_cpu_type battery cpuinfo",
    "Series": "library algorithm operation hardware core variant",
    "Launch": "run protocol timing program_sha256 build experiment arm code_basis definition",
    "Unsupported": "run protocol reason",
    "Case": "run check counter",
    "Exit": "run",
    "Sensors": "run",
    "Feed": "role path label value error",
    "Reading": "run values",
    "Wait": "run purpose",
    "Waited": "run purpose output slot",
    "End": "run",
}


def test_every_text_of_a_raw_run_has_a_rule_or_is_known_to_need_none():
    def has_text(hint):
        return hint is str or any(map(has_text, typing.get_args(hint)))

    for name, struct in vars(schema).items():
        if isinstance(struct, type) and issubclass(struct, msgspec.Struct) and name != "Record":
            texts = {
                field for field, hint in typing.get_type_hints(struct).items() if has_text(hint)
            }
            assert texts <= {*shareable.RULES.get(struct, ()), *NEED_NO_RULE.get(name, "").split()}


def rule(field):
    return {**shareable.RULES[schema.Facts], **shareable.RULES[schema.Case]}[field]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("reason", "the output for the challenge differs from the reference"),
        ("reason", "on 4 threads: a file cannot be read or written"),
        ("reason", "java.io.IOException"),
        ("provider", "AndroidKeyStore (key in StrongBox)"),
        ("provider", "AndroidOpenSSL (outside Keystore)"),
        ("runtime", "OpenJDK 64-Bit Server VM 17.0.15+6-Debian-1deb12u1"),
        ("runtime", "Dalvik 2.1.0, ART module 341711000"),
        ("runtime", "com.android.art@341711000\ncom.android.conscrypt@341610000\n"),
        ("runtime", "OpenJDK 64-Bit Server VM (build 21.0.4+7-LTS, mixed mode\n"),
        ("library_version", "the system's"),
        ("library_version", "1.1.1w"),
        ("kernel", "5.10.198-android13-4-00050-g12f3388846c3-ab11920634"),
        ("kernel", "6.8.0-45-generic"),
        (
            "properties",
            [FINGERPRINT.format("google/lynx/lynx:14/AP2A.240805.005/12025142:user/release-keys")],
        ),
    ],
)
def test_usual_texts_are_shared_whole(field, text):
    assert rule(field)(text) == text


@pytest.mark.parametrize(
    ("field", "text", "kept"),
    [
        ("reason", f"Tink refuses it: {SECRET} may not", "Tink refuses it: (withheld)"),
        ("reason", f"java.lang.IllegalStateException: /home/{SECRET}", "java.lang.IllegalState"),
        ("reason", f"com.{SECRET}.KeyException", "(withheld)"),
        ("reason", f"no key\tof\n{SECRET}", "no (withheld)"),
        ("provider", f"Acme by {SECRET}", "Acme "),
        ("provider", f"/home/{SECRET}/acme", "(withheld "),
        ("runtime", f"OpenJDK 64-Bit Server VM 21.0.1-internal-adhoc.{SECRET}.jdk", "21.0.1 ("),
        ("library_version", f"1.2 built on {SECRET}.example.org", "1.2 ("),
        ("library_version", "1.2 /ab/cd", "1.2 (withheld "),
        ("library_version", "1.2 Иван", "1.2 (withheld "),
        ("kernel", f"4.19.157-{SECRET}+", "4.19.157 ("),
        *(
            ("properties", [FINGERPRINT.format(each)], "[ro.build.fingerprint]: [(withheld ")
            for each in (
                f"Android/aosp_lynx/lynx:14/UP1A/eng.{SECRET}.20240101.1:userdebug/test-keys",
                f"google/lynx/lynx:14/UP1A/eng.{SECRET}.20240101.1:user/release-keys",
                f"{SECRET}/lynx/lynx:14/UP1A/1:user/test-keys",
            )
        ),
    ],
)
def test_any_other_text_is_withheld_and_stays_as_it_then_is(field, text, kept):
    shared = rule(field)(text)
    assert SECRET not in str(shared) and kept in str(shared)
    assert rule(field)(shared) == shared


def private_runs():
    """Raw runs with a secret in every text that comes from a device or a library."""
    records = [json.loads(line) for line in (FORMAT_1 / "host.jsonl").read_text().splitlines()]
    cases = [each for each in records if each["record"] == "case"]
    for case in cases:
        case |= dict.fromkeys(shareable.RULES[schema.Case].keys() - {"reason"}, f"1.0 {SECRET}")
    cases[0] |= {
        "status": "failed",
        "reason": f"no /home/{SECRET}/key",
        "samples": [],
        "warmup": [],
    }
    records.remove(cases[-1])
    for each in records:
        if each["record"] == "run":
            each["device"] |= {
                "kernel": f"6.1-{SECRET}",
                "properties": [FINGERPRINT.format(SECRET)],
            }
        elif each["record"] == "launch":
            each["cpuset"] = f"/{SECRET}"
        elif each["record"] == "exit" and each["step"] == cases[-1]["step"]:
            each |= {"outcome": "crashed", "signal": 6, "last_words": f"{SECRET}@{SECRET}: ~/x"}
    return "".join(json.dumps(each) + "\n" for each in records)


def test_a_run_and_its_shared_copy_are_one_run_of_one_device(tmp_path):
    whole, shared = tmp_path / "whole.jsonl", tmp_path / "shared.jsonl"
    whole.write_text(private_runs())
    shared.write_bytes(shareable.content(lines.read(whole)))
    assert len(runs.read([whole, shared]).samples) == len(runs.read([shared]).samples) > 0
    first, second = (facts.describe(next(lines.read(p)).record.device) for p in (whole, shared))
    assert first == second


def text_of(name, content):
    return pd.read_parquet(BytesIO(content)).to_csv() if name.endswith(".parquet") else str(content)


def pushed(study):
    paths = (path for path in study.folder.glob("data/raw/**/*") if path.is_file())
    return "".join(f"{p.relative_to(study.folder)}{text_of(p.name, p.read_bytes())}" for p in paths)


def importing(tmp_path, contents):
    study, outside = Study(tmp_path / "study", []), tmp_path / SECRET
    outside.mkdir()
    for name, content in contents.items():
        (outside / name).write_text(content)
    study.params["imports"] = [str(outside / name) for name in contents]
    study.configure()
    return study, outside


def devices(study):
    return set(pd.read_parquet(study.folder / "data/raw/imported.parquet")["device"])


@pytest.mark.slow
def test_nothing_private_is_pushed_or_published(tmp_path):
    tool = GOOGLE_BENCHMARK.replace("private", SECRET)
    study, _ = importing(
        tmp_path,
        {
            f"{SECRET}.jsonl": private_runs()
            .replace('"run": "98', '"run": "00')
            .replace("bfae7c", "0" * 6),
            f"{SECRET}.csv": CSV.format(f"board at /home/{SECRET}/x", 90),
            f"{SECRET}.json": tool,
            "path.json": tool.replace("BM_SHA256/1024", f"BM_SHA256/file:/home/{SECRET}/big/1024"),
        },
    )
    (study.store / "test").mkdir(parents=True)
    own = private_runs().replace('"format-1"', '"test"')
    stored = study.store / "test" / f"{json.loads(own.splitlines()[0])['device']['id']}.jsonl"
    stored.write_text(own)
    assert f"it last said: {SECRET}" in study.run()
    assert SECRET not in pushed(study) and stored.read_text() == own
    for stage in ("tidy", "results", "dataset"):
        study.run(*CIPHERCLOCK, "stage", stage)
    with zipfile.ZipFile(study.folder / "results/dataset/dataset.zip") as packed:
        for name in packed.namelist():
            assert SECRET not in name + text_of(name, packed.read(name)), name
        assert b"with signal 6" in packed.read("METHODS.md")
    study.run(*CIPHERCLOCK, "verify", "results/dataset/dataset.zip")


@pytest.mark.slow
def test_an_import_leaves_when_withdrawn_and_stays_when_only_its_file_is_gone(tmp_path):
    contents = {"a.csv": CSV.format("first", 1), "b.csv": CSV.format("second", 2)}
    study, outside = importing(tmp_path, contents | {"c.jsonl": private_runs()})
    study.run()
    (outside / "a.csv").unlink()
    (outside / "b.csv").write_text(CSV.format("third", 3))
    study.params["imports"].pop()
    study.configure()
    study.run()
    assert devices(study) == {"first", "third"} and ".jsonl" not in pushed(study)
    study.params["imports"] = []
    study.configure()
    study.run()
    assert "first" not in pushed(study) and "imported" not in pushed(study)


def test_the_whole_copies_of_an_earlier_release_are_read_and_moved_to_the_store(tmp_path):
    study, raw = Study(tmp_path / "study", []), tmp_path / "study/data/raw"
    (raw / "imports").mkdir(parents=True)
    (raw / f"imports/{SECRET}.json").write_text(GOOGLE_BENCHMARK)
    (raw / "imports/withdrawn.csv").write_text(CSV.format(SECRET, 1))
    (raw / "mapping.yaml").write_text(f"- {{file: {SECRET}.json, device: board}}\n")
    origins = {"/gone/a.json": [f"imports/{SECRET}.json"], "/gone/names.yaml": ["mapping.yaml"]}
    (raw / "origins.json").write_text(json.dumps(origins))
    study.params |= {"imports": ["/gone/a.json"], "mapping": "/gone/names.yaml"}
    study.configure()
    for _ in range(2):
        study.run()
        assert devices(study) == {"board"}
        assert SECRET not in pushed(study) and "gone" not in pushed(study)
    assert len(list(study.store.glob(".imports/*/*"))) == 3


@pytest.mark.slow
def test_a_mistyped_retired_name_stops_the_export_and_a_right_one_serves_a_colleague(tmp_path):
    study = Study(tmp_path / "study")
    study.run()
    [name] = study.exported().devices["device"]
    study.configure(targets=[], retired=[name[:-1]])
    assert f'Did you mean "{name}"?' in study.run(status=2)
    study.configure(retired=[name])
    (study.folder / f"data/raw/.{name}.jsonl.7.partial").write_text("left by a killed export")
    study.run()
    assert name not in pushed(study)
    shutil.rmtree(study.store)
    study.run()
