"""Algorithms that a suite declares, against each source of answers."""

import json
import random
import shutil
import zipfile
from pathlib import Path

import pytest

from cipherclock.build.payload import Payload
from cipherclock.build.programs import start_command
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import InputError
from cipherclock.device.job import launch_line
from cipherclock.plan import plan, suite_file
from cipherclock.reference import function
from own import acme, toy
from payloads import ONCE, measure
from study import CIPHERCLOCK

HERE = Path(__file__).parent
LENGTHS = {
    "aead": {"key_bits": 64, "nonce_bytes": 8, "tag_bytes": 8},
    "cipher": {"key_bits": 64, "nonce_bytes": 8},
    "hash": {"output_bytes": 8},
    "kem": {"public_key_bytes": 8, "ciphertext_bytes": 8, "secret_bytes": 8},
    "mac": {"key_bits": 64, "output_bytes": 8},
    "signature": {"public_key_bytes": 8, "signature_bytes": 8},
    "workload": {},
}
SOURCES = {"reference": "toy.py:{}", "vectors": "{}.rsp", "agrees_with": "peer"}
IN_JAVA = {
    "right": ("", ""),
    "wrong": ("ADDED = 0", "ADDED = 1"),
    "short": ("Integer.MAX_VALUE", "64"),
}
SIZE_BYTES = 1000


def known_answer(family, noise, size_bytes):
    key, nonce, associated, message = map(noise.randbytes, (8, 8, size_bytes % 5, size_bytes))
    public, private, signature = toy.signature(key, message)
    *_, sent, secret = toy.kem(key, nonce)
    keyed = {"Key": key, "Nonce": nonce, "PT": message}
    return {
        "aead": {**keyed, "AD": associated, "CT": toy.aead(key, nonce, associated, message)},
        "cipher": {**keyed, "CT": toy.cipher(key, nonce, message)},
        "hash": {"Msg": message, "MD": toy.hash(message)},
        "kem": {"pk": public, "sk": private, "ct": sent, "ss": secret},
        "mac": {"Key": key, "Msg": message, "Mac": toy.mac(key, message)},
        "signature": {"msg": message, "pk": public, "sk": private, "sm": signature + message},
        "workload": {"Input": message, "Output": toy.workload(message)},
    }[family]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made, noise = tmp_path_factory.mktemp("toys"), random.Random(1)
    shutil.copy(HERE / "toy.py", made)
    for name, edit in IN_JAVA.items():
        (made / name).mkdir()
        (made / name / "ToyAdapter.java").write_text(
            (HERE / "ToyAdapter.java").read_text().replace(*edit)
        )
    for family in LENGTHS:
        sizes_bytes = [*range(0, 33, 4), *[SIZE_BYTES] * (family == "workload")]
        blocks = (known_answer(family, noise, size).items() for size in sizes_bytes)
        text = "".join(
            f"Count = {count}\n"
            + "".join(f"{name} = {value.hex().upper()}\n" for name, value in block)
            + "\n"
            for count, block in enumerate(blocks)
        )
        (made / f"{family}.rsp").write_text(text)
    return made


def declared(source, family):
    return {"family": family, **LENGTHS[family], source: SOURCES[source].format(family)}


def planned(folder, algorithms, library="c-right", others=None, **group):
    in_c = {"sources": str(HERE / "toy_in_c")}
    libraries = {
        **dict.fromkeys(["peer", "c-right"], in_c),
        **{f"c-{name}": in_c | {"cflags": f"-D{name.upper()}"} for name in ("wrong", "short")},
        **{f"java-{each.parent.name}": {"adapter": str(each)} for each in folder.glob("*/*.java")},
        **(others or {}),
    }
    suite = {
        "own_libraries": libraries,
        "own_algorithms": algorithms,
        "protocol": {"native": ONCE, "java": ONCE},
        "cases": {
            "libraries": library,
            "algorithms": list(algorithms),
            "sizes": SIZE_BYTES,
            **group,
        },
    }
    (folder / "suite.yaml").write_text(json.dumps(suite, indent=1))
    return plan.for_device(suite_file.load(str(folder / "suite.yaml")), None)


def measured(plans):
    series = plans[0].series
    program = Payload().program(host_abi(), series.library, series.route, plans[0].own)
    paths = [str(each.path) for each in program.files]
    cases = measure(start_command(series.route, paths), plans)
    return [case for case in cases if case["status"] != "unsupported"]


def of_every_family(folder, source, library, **group):
    algorithms = {f"toy-{family}": declared(source, family) for family in LENGTHS}
    cases = measured(planned(folder, algorithms, library, **group))
    assert {case["algorithm"] for case in cases} == set(algorithms)
    return cases


@pytest.mark.parametrize("language", ["c", "java"])
@pytest.mark.parametrize("source", SOURCES)
def test_right_code_passes_and_its_record_names_the_source(folder, source, language):
    more = {"scopes": ["message", "setup"], "associated_bytes": 13}
    plans = planned(
        folder,
        {f"toy-{each}": declared(source, each) for each in LENGTHS},
        f"{language}-right",
        **more,
    )
    cases = measured([each for each in plans if not each.unsupported])
    assert [case for case in cases if case["status"] != "measured"] == []
    assert len(cases) == 2 * 11 + 2 * (language == "c")
    assert all(source.replace("_", "-") in case["check"].split("+") for case in cases)


@pytest.mark.parametrize("language", ["c", "java"])
@pytest.mark.parametrize("source", SOURCES)
def test_code_that_agrees_only_with_itself_fails(folder, source, language):
    cases = of_every_family(folder, source, f"{language}-wrong")
    assert {case["status"] for case in cases} == {"failed"}


@pytest.mark.parametrize("language", ["c", "java"])
@pytest.mark.parametrize("source", SOURCES)
def test_code_that_skips_the_end_of_a_long_message_fails(folder, source, language):
    cases = of_every_family(folder, source, f"{language}-short")
    passed = {
        (case["algorithm"], case["operation"]) for case in cases if case["status"] != "failed"
    }
    # The fault is not in these.
    assert {name for name, operation in passed if operation != "keygen"} == {
        "toy-cipher",
        "toy-kem",
    }


def test_only_libraries_that_can_know_it_are_asked(folder):
    libraries = ["peer", "openssl", "platform", "tink", "c-right"]
    plans = planned(folder, {"toy": declared("agrees_with", "hash")}, libraries)
    assert {each.series.library: each.unsupported for each in plans} == {
        "peer": "it gives the answers, so nothing else checks its own",
        "openssl": "its adapter knows only the catalogue's algorithms",
        "tink": "its adapter knows only the catalogue's algorithms",
        "platform": "a provider needs the setting jca, for a hash, MAC, cipher or AEAD",
        "c-right": "",
    }


def test_providers_answer_and_are_measured_under_their_name_in_jca(folder):
    answers = {"agrees_with": "bouncycastle"}
    algorithms = {
        "sha-512-224": {"family": "hash", "output_bytes": 28, "jca": "SHA-512/224", **answers},
        "hmac-224": {
            "family": "mac",
            "key_bits": 256,
            "output_bytes": 28,
            "jca": "HmacSHA512/224",
            **answers,
        },
        "short-tag": {
            "family": "aead",
            "key_bits": 128,
            "nonce_bytes": 16,
            "tag_bytes": 12,
            "jca": "AES/GCM/NoPadding",
            **answers,
        },
    }
    cases = measured(planned(folder, algorithms, "platform"))
    assert [case["status"] for case in cases] == ["measured"] * 4


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (
            "print('noise')\n    return 1 / 0",
            "answers.py:3: the reference answer failed: ZeroDivisionError",
        ),
        ("pass\n    while True: pass", "answers.py:3: answer gave no answer in 2 s"),
        (
            "import ctypes\n    ctypes.string_at(0)",
            "answers.py:3: the reference answer failed: Fatal Python error: Segm",
        ),
        (
            "return message[:7]",
            "answers.py:answer: the output has 7 bytes, where toy should have 8",
        ),
        ("return message.hex()", "answers.py:answer: the reference answer failed: it returned str"),
        ("return message, message", "answers.py:answer: it returned 2 values"),
        ("return (", "answers.py:2: the reference answer failed: SyntaxError"),
        ("pass\ndel answer", "there is no function answer"),
    ],
)
def test_a_reference_that_fails_is_named_with_its_place(tmp_path, monkeypatch, body, said):
    if "while" in body:
        monkeypatch.setattr(function, "limit_s", lambda _: 2)
    (tmp_path / "answers.py").write_text(f"def answer(message):\n    {body}\n")
    [only] = planned(
        tmp_path, {"toy": {"family": "hash", "output_bytes": 8, "reference": "answers.py:answer"}}
    )
    with pytest.raises(InputError) as raised:
        launch_line.line(only, [64], "test")
    assert said in str(raised.value)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["answers.py", "suite.yaml"]


HASH = {"family": "hash", "output_bytes": 2 * 2, "vectors": "known.rsp"}


@pytest.mark.parametrize(
    ("name", "changes", "content", "said"),
    [
        ("sha256", {}, "", '"sha256" already means sha-256'),
        ("toy", {"family": "mac"}, "", "this mac lacks key_bits"),
        ("toy", {"tag_bytes": 16}, "", 'the family hash has no "tag_bytes"'),
        ("toy", {"agrees_with": "peer"}, "", "needs one source of answers"),
        ("toy", {"vectors": None, "agrees_with": "openssl"}, "", "openssl cannot answer"),
        ("toy", {"vectors": None, "reference": "known.rsp"}, "", "names no function"),
        ("toy", {"vectors": None, "reference": "gone.py:f"}, "", "there is no file"),
        ("toy", {}, "# empty\n", "known.rsp: it holds no known answer"),
        ("toy", {}, "\nMsg = 0\nMD = 00112233", "known.rsp:2: this is not hexadecimal"),
        (
            "toy",
            {},
            "Msg = 00\nMD = 00112233\n\nMsg = 01\n",
            "known.rsp:4: this known answer is not whole",
        ),
        (
            "toy",
            {},
            "Msg = 00\nMD = 0011",
            "known.rsp:1: the output has 2 bytes, where toy should have 4",
        ),
        ("toy", {}, '{"msg": "00"}', "known.rsp:1: this line is not in NIST's layout"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(tmp_path, name, changes, content, said):
    (tmp_path / "known.rsp").write_text(content)
    with pytest.raises(InputError) as raised:
        planned(tmp_path, {name: HASH | changes})
    assert said in str(raised.value)


def test_cavp_files_are_read_with_their_lengths_in_bits_and_their_forgeries_left_out(tmp_path):
    blocks = ["[L = 4]", "Len = 0\nMsg = 00\nMD = 00000001", "Len = 3\nMsg = e0\nMD = 00000002"]
    blocks += ["Len = 8\nMsg = 01\nMD = 00000003\nFAIL", "Len = 8\nMsg = AB\nMD = 00000004"]
    (tmp_path / "known.rsp").write_text("\n\n".join(blocks), "utf-8-sig", newline="\r\n")
    [only] = planned(tmp_path, {"toy": HASH})
    assert [(each.input, each.output[-1]) for each in only.declared.source] == [
        (b"", 1),
        (b"\xab", 4),
    ]


def test_an_unknown_name_points_to_the_section(tmp_path):
    with pytest.raises(InputError, match=r'unknown algorithm "blake3".*under own_algorithms'):
        suite_file.load(str(acme.suite(tmp_path, {"acme": "sources: ."}, "algorithms: blake3")))


@pytest.mark.slow
def test_a_mended_reference_measures_again_and_the_dataset_needs_no_code(study):
    shutil.copytree(HERE / "toy_in_c", study.folder / "libs/toy")
    answers = study.folder / "answers.py"
    answers.write_text("def hash(message):\n    return bytes(8)\n")
    entry = '{family: hash, output_bytes: 8, reference: "answers.py:hash"}'
    more = f"libraries: acme\nown_algorithms: {{toy: {entry}}}"
    acme.suite(study.folder, {"acme": "sources: libs/toy"}, "algorithms: toy, sizes: 64", more)
    study.run()
    assert set(study.exported().cases["status"]) == {"failed"}
    shutil.copy(HERE / "toy.py", answers)
    study.run()
    assert set(study.exported().cases["status"]) == {"measured"}
    [raw] = study.folder.glob("data/raw/*.jsonl")
    assert "hash, output_bytes 8; answers from the Python function hash" in raw.read_text()

    answers.write_text("open('ran', 'w')")
    for stage in ("tidy", "results", "dataset"):
        study.run(*CIPHERCLOCK, "stage", stage)
    [dataset] = study.folder.rglob("*.zip")
    assert zipfile.is_zipfile(dataset)
    study.run(*CIPHERCLOCK, "verify", str(dataset))
    study.run(*CIPHERCLOCK, "analyze", str(dataset), "--out", "again")
    assert not (study.folder / "ran").exists()
