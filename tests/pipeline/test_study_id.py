"""A study keeps its store wherever its folder goes, and shares it with no other."""

import hashlib
import shutil
import subprocess

import pytest

from cipherclock.commands import init as new_study
from cipherclock.common import resources
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.raw.study_id import store_of
from study import CASES, CIPHERCLOCK, Study


@pytest.fixture(params=["usual", "chosen"])
def first_store(request, tmp_path, monkeypatch):
    """Where cipherclock 0.1.0 kept the store of the folder `study`."""
    (tmp_path / "study").mkdir()
    if request.param == "chosen":
        monkeypatch.setenv("CIPHERCLOCK_STORE", str(tmp_path / "store"))
        return tmp_path / "store"
    suffix = hashlib.sha256(bytes(tmp_path / "study")).hexdigest()[:8]
    return resources.data() / "stores" / f"study-{suffix}"


def fill(store):
    (store / "first").mkdir(parents=True)
    (store / "first/0123456789abcdef.jsonl").touch()


def test_a_released_store_is_adopted_and_follows_a_rename_or_a_copy(first_store, tmp_path):
    fill(first_store)
    assert store_of(tmp_path / "study").root == first_store
    assert store_of((tmp_path / "study").rename(tmp_path / "renamed")).root == first_store
    assert store_of(shutil.copytree(tmp_path / "renamed", tmp_path / "copy")).root == first_store
    (tmp_path / "study").mkdir()
    assert store_of(tmp_path / "study").root != first_store


def test_a_new_study_adopts_no_store_and_shares_none(first_store, tmp_path):
    fill(first_store)
    for name in ("study", "other"):
        new_study.create(tmp_path / name)
    roots = {store_of(tmp_path / name).root for name in ("study", "other")}
    assert len(roots - {first_store}) == 2


def test_a_lost_id_is_found_again_from_the_path(first_store, tmp_path):
    path = tmp_path / "study/study.id"
    store_of(path.parent)
    shutil.rmtree(path.parent)
    new_study.create(path.parent)
    root, own_id = store_of(path.parent).root, path.read_text()
    path.unlink()
    assert (store_of(path.parent).root, path.read_text()) == (root, own_id)


def test_an_id_survives_an_editor_and_a_conflict_is_named(tmp_path):
    root, path = store_of(tmp_path).root, tmp_path / "study.id"
    path.write_text(path.read_text(), encoding="utf-16", newline="\r\n")
    assert store_of(tmp_path).root == root
    path.write_text("<<<<<<< HEAD\nabc\n=======\ndef\n>>>>>>> theirs\n")
    with pytest.raises(InputError, match=r"study\.id: it must hold one id"):
        store_of(tmp_path)


def test_a_store_that_cannot_be_written_is_not_called_full(tmp_path, monkeypatch):
    monkeypatch.setenv("CIPHERCLOCK_STORE", "/proc/store")
    with pytest.raises(CipherclockError, match="Make it a folder that you can write"):
        store_of(tmp_path)


def test_two_studies_under_one_chosen_store_keep_their_own_results(study, faults, tmp_path):
    other = Study(tmp_path / "other").use_faulty_payload()
    other.env = study.env
    (other.folder / "suite.yaml").write_text("cases: {libraries: openssl, algorithms: md5}")
    study.run()
    other.configure(targets=[])
    assert "is another study's store" in other.run()
    assert other.exported().cases.empty
    study.folder = study.folder.rename(tmp_path / "renamed")
    shutil.rmtree(study.folder / "data")
    assert f"reusing {CASES} of {CASES}" in study.run()


@pytest.mark.slow
def test_a_read_only_store_can_be_listed_and_compared(study):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this machine does not let a test mount a folder read-only")
    study.run()
    script = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    study.prefix = ["unshare", "-rm", "sh", "-c", script, study.store]
    assert "test" in study.run(*CIPHERCLOCK, "list", "campaigns")
    assert "Versions" in study.run(*CIPHERCLOCK, "compare", "test", "test")
