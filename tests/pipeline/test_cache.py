"""Nothing comes out of the cache but what was asked for, whole."""

import hashlib
import shutil
from dataclasses import replace

import pytest

from cipherclock.build import sources
from cipherclock.build.cache import cached
from cipherclock.common.errors import InputError
from cipherclock.tidy import inputs
from dataset.fixtures import FORMAT_1

PIN = f'version = "1"\ncrate = "acme@1"\nsha256 = "{hashlib.sha256(b"one").hexdigest()}"\n'


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CIPHERCLOCK_CACHE", str(tmp_path / "cache"))


def make_program(out, scratch):
    (out / "program").write_bytes(b"whole")
    (out / "program").chmod(0o755)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"who"),
        lambda path: path.write_bytes(bytes(5)),
        lambda path: path.chmod(0o644),
        lambda path: path.unlink(),
        lambda path: [each.write_bytes(b"") for each in path.parent.iterdir()],
    ],
)
def test_a_damaged_product_is_made_again(damage, capsys):
    program = cached("program", [1], make_program) / "program"
    damage(program)
    assert cached("program", [1], make_program) == program.parent
    assert (program.read_bytes(), program.stat().st_mode & 0o100) == (b"whole", 0o100)
    assert "the cached copy is damaged" in capsys.readouterr().err
    cached("program", [1], lambda *_: pytest.fail("a whole product was made again"))


def test_an_unpacked_dataset_that_was_cut_short_is_unpacked_again():
    [raw] = inputs.expand([FORMAT_1 / "dataset.zip"])
    whole = raw.read_bytes()
    raw.write_bytes(b"".join(whole.splitlines(keepends=True)[:-5]))
    assert [each.read_bytes() for each in inputs.expand([FORMAT_1 / "dataset.zip"])] == [whole]


@pytest.fixture
def pin(tmp_path, monkeypatch):
    (tmp_path / "download").write_bytes(b"one")
    monkeypatch.setattr(sources, "_fetch_crate", lambda *_: tmp_path / "download")
    monkeypatch.setattr(sources, "_PINS", tmp_path / "sources.toml")

    def write(text):
        sources._PINS.write_text(text)
        sources._pins.cache_clear()
        return sources.pinned("acme")

    yield write
    sources._pins.cache_clear()


@pytest.mark.parametrize(("old", "new"), [('"1"', '"2"'), ("acme@1", "acme@2")])
def test_a_new_version_with_the_old_hash_is_refused(pin, old, new):
    first = pin(f"[acme]\n{PIN}")
    assert first.fetch().read_bytes() == b"one"
    with pytest.raises(InputError, match=r"its sha256 is that of 1 \(acme@1\)"):
        pin(f"[acme]\n{PIN.replace(old, new)}")
    with pytest.raises(InputError, match="its sha256 is that of"):
        replace(first, version="2").fetch()
    assert pin(f"[acme]\n{PIN}").fetch().read_bytes() == b"one"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[other]\n{PIN}", "acme has no pin"),
        (f"[acme]\n{PIN.replace('sha256', 'hash')}", "missing required field `sha256`"),
        (f"[acme]\n{PIN.replace('crate', 'folder')}", "does not say where the source is"),
        ("[acme\n", "not valid TOML"),
    ],
)
def test_a_missing_or_broken_pin_is_explained(pin, text, message):
    with pytest.raises(InputError, match=message):
        pin(text)


def test_a_product_that_is_copied_from_another_is_made_once():
    part, made = cached("program", [1], make_program), []

    def join(out, _):
        made.append(shutil.copytree(part, out, dirs_exist_ok=True))

    assert cached("joined", [1], join) == cached("joined", [1], join)
    assert len(made) == 1
