"""A user's Rust crate, built by the real cargo."""

import pytest

import needs
from cipherclock.build.own.library import OwnLibrary
from cipherclock.common.errors import InputError
from cipherclock.plan import plan, suite_file
from own import acme
from own.test_algorithms import HERE, declared, measured, planned
from study import CIPHERCLOCK

MANIFEST = '[package]\nname = "{}"\nversion = "1.2.3"\nedition = "2021"\n{}'

NO_ALGORITHM = """
pub type Call = Box<dyn FnMut(&[u8], &[u8], &[u8], &mut [u8]) -> Option<usize>>;
pub fn setup(_: &str, _: &str, _: &[u8], _: &[u8]) -> Option<Call> { None }
"""


def crate(folder, source="", more=""):
    (folder / "src").mkdir(parents=True)
    (folder / "Cargo.toml").write_text(MANIFEST.format(folder.name, more))
    (folder / "src/lib.rs").write_text(source)
    return folder


@pytest.mark.slow
def test_the_skeleton_is_measured_and_its_record_names_its_compiler(study):
    needs.installed("cargo")
    study.run(*CIPHERCLOCK, "skeleton", "acme", "--rust")
    before = sorted(study.folder.glob("libs/**/*"))
    acme.suite(study.folder, {"acme": "cargo: libs/acme, licence: MIT"})
    study.run()
    cases = study.exported().cases
    assert set(cases["status"]) == {"measured"}
    [build] = set(cases["build"])
    assert build.startswith("rustc 1.")
    assert " opt-level=3 lto=false " in build
    assert " with sha2 0.10." in build
    assert "own library, licence MIT, content" in build
    assert sorted(study.folder.glob("libs/**/*")) == before


@pytest.mark.slow
def test_keys_and_outputs_of_every_kind_pass_through_the_adapter(tmp_path):
    needs.installed("cargo")
    (tmp_path / "toy.py").write_bytes((HERE / "toy.py").read_bytes())
    crate(tmp_path / "toy", (HERE / "toy.rs").read_text(), "[profile.release]\nopt-level = 1\n")
    algorithms = {f"toy-{each}": declared("reference", each) for each in ("aead", "signature")}
    own = {"rust": {"cargo": "toy"}}
    cases = measured(planned(tmp_path, algorithms, "rust", own, associated_bytes=5))
    assert [case["status"] for case in cases] == ["measured"] * 5
    assert cases[0]["library_version"] == "1.2.3"


def test_an_edit_of_anything_that_cargo_reads_changes_the_content(tmp_path):
    shared = '[workspace]\n[workspace.dependencies]\nfar = { path = "far" }\n'
    (tmp_path / "Cargo.toml").write_text(shared)
    (tmp_path / "Cargo.lock").write_text("")
    crate(tmp_path / "far")
    crate(tmp_path / "near", more="[dependencies]\nfar.workspace = true\n")
    own = crate(tmp_path / "own", more='[dependencies]\nnear = { path = "../near" }\n')
    seen = [OwnLibrary(cargo=own).content_sha256]
    for name in ("own/src/lib.rs", "near/src/lib.rs", "far/src/lib.rs", "Cargo.lock", "Cargo.toml"):
        with (tmp_path / name).open("a") as file:
            file.write("\n")
        seen.append(OwnLibrary(cargo=own).content_sha256)
    assert len(set(seen)) == len(seen)
    (own / "target").mkdir()
    (own / "target/CACHEDIR.TAG").touch()
    assert OwnLibrary(cargo=own).content_sha256 == seen[-1]


def test_a_crate_that_does_not_compile_is_blamed_with_its_line(tmp_path):
    needs.installed("cargo")
    crate(tmp_path / "own", "\nfn broken(")
    suite = suite_file.load(str(acme.suite(tmp_path, {"acme": "cargo: own"})))
    with pytest.raises(InputError, match=r"(?s)own: it does not compile.*src/lib.rs:2"):
        measured(plan.for_device(suite, None))


@pytest.mark.slow
def test_a_file_from_outside_the_crate_must_be_linked_into_it(tmp_path):
    needs.installed("cargo")
    (tmp_path / "README.md").write_text("Words.")
    (outside := tmp_path / "far away.rs").write_text(NO_ALGORITHM)
    source = '#![doc = include_str!("../../README.md")]\n#[path = "../../far away.rs"] mod far;'
    own = crate(tmp_path / "own", source + "pub use far::*;")

    def statuses():
        suite = suite_file.load(str(acme.suite(tmp_path, {"acme": "cargo: own"})))
        return [case["status"] for case in measured(plan.for_device(suite, None))]

    with pytest.raises(InputError, match=r"own: it is built from .*far away.rs, .* symbolic link"):
        statuses()
    (own / "link.rs").symlink_to(outside)
    # It builds and runs, and has no algorithm to measure.
    assert statuses() == []
