"""Each mistake gets its place, cause and remedy, status 2, and no traceback."""

import pytest

from cipherclock import params
from cipherclock.common.errors import InputError
from cipherclock.tidy import tidy
from dataset.fixtures import FORMAT_1
from study import CIPHERCLOCK, ROOT, Study

GOOD = "campaign:\n  name: first\n  suite: quick\n  targets: [host]\n"


@pytest.fixture
def plain(tmp_path):
    return Study(tmp_path / "plain")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "plan --algorithm aes-128-gmc",
            '--algorithm: unknown algorithm "aes-128-gmc". Did you mean "aes-128-gcm"?',
        ),
        ("run --library opensll", '--library: unknown library "opensll". Did you mean "openssl"?'),
        ("plan --suite quik", '--suite: unknown suite "quik". Did you mean "quick"?'),
        ("plan --size 0", '--size: size "0" is out of range. Choose from 1 byte to 64 MiB.'),
        ("plan --size 65MiB", "out of range"),
        ("plan --size big", '--size: "big" is not a size. Write it like'),
        ("plan --size 1.5", "not a whole number of bytes"),
        ("run --algorithm aes-128-cbc --size 17", "aes-128-cbc-pkcs5 takes any size"),
        ("run --algorithm rsa-2048-oaep-sha1 --size 1KiB", "takes at most 214 B"),
        ("plan --algorithm md5 --operation decrypt", "no case has that"),
        ("run --target hots", 'Did you mean "host"?'),
        ("run --rounds 0", "--rounds"),
        ("run --suite suite.yaml --out suite.yaml", "suite.yaml: cannot be made a folder"),
        ("analyze nowhere.csv --out out", "nowhere.csv: there is no such file"),
    ],
)
def test_a_bad_option(plain, arguments, message):
    assert message in plain.run(*CIPHERCLOCK, *arguments.split(), status=2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD.replace("[host]", "[host"), "params.yaml:4: not valid YAML"),
        (GOOD.replace("  suite", "\tsuite"), "params.yaml:3: not valid YAML"),
        (
            GOOD.replace("suite:", "suit:"),
            'params.yaml:3: unknown setting "campaign.suit". Did you mean "suite"?',
        ),
        (GOOD.replace("  suite", "suite"), "params.yaml:4: not valid YAML"),
        (GOOD.replace("  targets", "targets"), 'params.yaml:4: "targets" does not belong here'),
        (
            GOOD.replace("quick", "quik"),
            'params.yaml:3: unknown suite "quik". Did you mean "quick"?',
        ),
        (GOOD.replace("first", "../up"), 'params.yaml:2: "../up" cannot name a campaign'),
        (GOOD.replace("  name: first\n", ""), 'params.yaml:1: "campaign.name" is missing'),
        (GOOD + "  name: again\n", 'params.yaml:5: "name" is set twice'),
        (GOOD + "  rounds: many\n", "params.yaml:5: \"campaign.rounds\" cannot be 'many'"),
        (GOOD + "payload:\n  path: gone\n", 'params.yaml:6: there is no folder "gone"'),
        ("campaign: first\n", 'params.yaml:1: "campaign" is not a section'),
        ("campaign: &a [*a]\n", "too large or too deeply nested"),
        ("- campaign\n", "params.yaml:1: there are no settings"),
    ],
)
def test_a_broken_params_file(tmp_path, monkeypatch, content, message):
    monkeypatch.chdir(tmp_path)
    params.FILE.write_text(content)
    with pytest.raises(InputError) as raised:
        params.load()
    assert message in str(raised.value)
    assert raised.value.remedy


def test_the_shipped_params_survive_windows(tmp_path):
    saved = tmp_path / "params.yaml"
    saved.write_text((ROOT / "params.yaml").read_text(), encoding="utf-8-sig", newline="\r\n")
    assert params.load(saved) == params.load(ROOT / "params.yaml")


def test_a_mistake_in_a_suite_names_its_line(plain):
    (plain.folder / "suite.yaml").write_text(
        "cases:\n  - algorithms:\n      - md5\n      - aes-128-gmc\n"
    )
    assert 'suite.yaml:4: unknown algorithm "aes-128-gmc"' in plain.run(status=2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"status":"measured"', b'"status":"meas', ": damaged raw run"),
        (b'"samples":[[', b'"samples":[[-', ": damaged raw run"),
        (
            b'"status":"measured"',
            b'"status":"failed"',
            ": damaged raw run (a case that is failed has",
        ),
        (b'"size_bytes":', b'"size_bytes":9', ": damaged raw run: its launch has no case of"),
        (
            b',"step":',
            b',"step":99',
            ": damaged raw run: the line that opens its launch",
        ),
        (b'"format":3', b'"format":99', ": written in raw format 99"),
    ],
)
def test_a_damaged_raw_file(plain, old, new, message):
    plain.run()
    [raw] = plain.folder.glob("data/raw/*.jsonl")
    content = raw.read_bytes()
    # The first case's line depends on how many readings this machine's sensors gave before it.
    start = 0 if b"format" in old else content.index(b'{"record":"case"')
    raw.write_bytes(content[:start] + content[start:].replace(old, new, 1))
    place = f"{raw.name}:{len(content[:start].splitlines()) + 1}"
    for command in (["analyze", "data/raw", "--out", "out"], ["stage", "tidy"]):
        assert place + message in plain.run(*CIPHERCLOCK, *command, status=2)


def test_a_number_beyond_64_bits_is_named(tmp_path):
    first, rest = (FORMAT_1 / "host.jsonl").read_text().split("\n", 1)
    absurd = rest.replace('"unix_time_s":', '"unix_time_s":' + "9" * 20, 1)
    (tmp_path / "host.jsonl").write_text(f"{first}\n{absurd}")
    with pytest.raises(InputError, match=r"host.jsonl:\d+: damaged raw run"):
        tidy.load([tmp_path / "host.jsonl"])


def test_a_damaged_raw_file_that_the_store_cannot_replace_is_left_alone(plain):
    theirs = plain.folder / "data/raw/pixel-123456.jsonl"
    theirs.parent.mkdir(parents=True)
    theirs.write_text('{"record":"run","run":')
    assert "pixel-123456.jsonl:1: damaged raw run" in plain.run(status=2)
    assert theirs.read_text() == '{"record":"run","run":'


@pytest.mark.parametrize(
    "path", ["results/dataset/dataset.zip", "a/../data/tidy/samples.csv", "link", ".", "data/raw"]
)
def test_a_study_does_not_import_what_it_writes(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to("results/tables")
    params.FILE.write_text(f"{GOOD}imports: [{path}]\n")
    with pytest.raises(InputError, match=r"params.yaml:5: .*(name the copy|import a copy)"):
        params.load()
