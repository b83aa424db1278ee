"""A user's own code goes through the same pipeline and output check as ours."""

import shutil
import subprocess
import tarfile

import pandas as pd
import pytest

import needs
import payloads
from cipherclock.build import sources
from cipherclock.build.payload import Payload
from cipherclock.common.abi import host_abi
from cipherclock.plan import plan, suite_file
from cipherclock.raw.shareable import digested
from own import acme
from study import CIPHERCLOCK

pytestmark = pytest.mark.slow

OLD_BC_SHA256 = "e8ad209f8c58d291a37ca9750e9e9fac60596956c983e49dd8282381dd8b3249"
IN_RUST = """#![no_std]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
#[no_mangle]
pub extern "C" fn rust_eh_personality() {}
#[no_mangle]
pub extern "C" fn digest_bytes() -> i64 { 32 }
"""


def outcomes(study, *columns):
    cases = study.exported().cases
    return dict(cases[["library", *columns]].drop_duplicates().itertuples(index=False, name=None))


@pytest.mark.parametrize(("options", "built_in"), [([], "openssl"), (["--java"], "platform")])
def test_the_skeleton_is_measured_beside_a_built_in_library(study, options, built_in):
    study.run(*CIPHERCLOCK, "skeleton", "acme", *options)
    assert "in the way" in study.run(*CIPHERCLOCK, "skeleton", "acme", *options, status=2)
    study.run(*CIPHERCLOCK, "run", "--suite=acme.yaml", "--rounds=1", "--size=55", "--out=out")
    cases = pd.read_csv(study.folder / "out/tables/cases.csv", dtype="str").set_index("library")
    assert cases["status"].to_dict() == {"acme": "measured", built_in: "measured"}
    assert cases.loc["acme", "library_version"] == "0.1"
    assert cases.loc["acme", "check"] == cases.loc[built_in, "check"]
    assert "own library, content " in cases.loc["acme", "build"]


def test_flags_and_exclusions_reach_their_files_and_their_abi_alone(study):
    folder = acme.in_c(study.folder, "acme", "return 32;", "return digest_bytes();").parent
    (folder / "deep").mkdir()
    (folder / "deep/size.h").write_text("int digest_bytes(void);\n")
    (folder / "adapter.c").write_text(
        "#include <size.h>\n#if defined BYTES || defined FOREIGN || !defined HERE\n#error\n#endif\n"
        + (folder / "adapter.c").read_text()
    )
    (folder / "deep/size_fast.c").write_text("int digest_bytes(void) { return BYTES; }\n")
    for name in ("size_windows.c", "size_other.c"):
        (folder / name).write_text("#error\n")
    here, other = host_abi(), "armeabi-v7a"
    of_files = "'*': [-O3, -Ideep], '*_fast.c': [-DBYTES=32, -fno-inline]"
    flags = f"{{{of_files}, {here}: -DHERE, {other}: -DFOREIGN}}"
    excluded = f"{{'*': '*_windows.c', {here}: size_other.c, {other}: adapter.c}}"
    acme.suite(study.folder, {"acme": f"sources: libs/acme, cflags: {flags}, exclude: {excluded}"})
    study.run()
    assert outcomes(study, "status") == {"acme": "measured"}
    build = outcomes(study, "build")["acme"]
    assert "-O2 -O3 (some files: -fno-inline) (and other flags)" in build
    assert "BYTES" not in build

    suite = study.folder / "suite.yaml"
    suite.write_text(suite.read_text().replace("BYTES=32", "BYTES=31"))
    study.run()
    assert outcomes(study, "status") == {"acme": "failed"}


def test_an_edit_is_measured_again_though_dvc_does_not_build_again(study):
    adapter = acme.in_c(study.folder, "acme")
    acme.suite(study.folder, {"acme": "sources: libs/acme"}, more="libraries: [ACME, openssl]")
    study.run(*CIPHERCLOCK, "stage", "build")
    study.run()
    assert "reusing 4 of 4" in study.run()

    first, edited = adapter.read_text(), adapter.read_text().replace('"0.1"', '"0.2"')
    adapter.write_text(edited)
    study.configure(targets=[])
    assert "undo any change to the suite, its own libraries" in study.run(status=1)
    study.configure(targets=["host"])
    assert "measuring 2 again, because their program changed" in study.run()
    assert outcomes(study, "library_version")["acme"] == "0.2"
    assert "my study" not in next(study.folder.glob("data/raw/*.jsonl")).read_text()

    # With the device away, each version of the source gives its own results.
    study.configure(targets=[])
    for source, version in ((first, "0.1"), (edited, "0.2")):
        adapter.write_text(source)
        assert "warning" not in study.run()
        assert outcomes(study, "library_version")["acme"] == version
    study.configure(targets=["host"])

    shutil.copytree(study.folder / "build/payload", study.folder / "stale")
    study.params["payload"] = {"path": "stale"}
    study.configure()
    assert "acme from these files" in study.run(status=2)


def test_own_code_that_skips_its_work_gets_no_time(study):
    once = f"static int done; if (!done++) {acme.CALL}"
    acme.in_c(study.folder, "lazy", acme.CALL, once)
    acme.suite(study.folder, {"lazy": "sources: libs/lazy"})
    study.run()
    assert outcomes(study, "status") == {"lazy": "failed"}
    assert study.exported().samples.empty


def test_sources_may_lie_in_folders_share_our_names_and_be_cpp(study):
    adapter = acme.in_c(study.folder, "acme", "return 32;", "return digest_bytes();")
    adapter.write_text(f'#include "acme/size.h"\n{adapter.read_text()}')
    for name, text in {
        "include/acme/size.h": "long digest_bytes(void);",
        "src/timing.cc": '#include <string>\nextern "C" long digest_bytes() '
        "{ int unused; return std::string(32, 'x').size(); }",
        ".git/broken.c": "not C",
    }.items():
        (adapter.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (adapter.parent / name).write_text(text)
    acme.suite(study.folder, {"acme": "sources: libs/acme"})
    study.run()
    assert outcomes(study, "status") == {"acme": "measured"}


@pytest.mark.exhaustive
def test_rust_comes_in_as_an_archive_and_other_abis_are_unsupported(study):
    needs.installed("rustc")
    acme.in_c(study.folder, "glue", "return 32;", "long digest_bytes(void); return digest_bytes();")
    (study.folder / "acme.rs").write_text(IN_RUST)
    rustc = ["rustc", "-O", "--crate-type=staticlib", "-Cpanic=abort", "acme.rs"]
    subprocess.run(rustc, cwd=study.folder, check=True)
    entry = "sources: libs/glue, archives: {%s: libacme.a}"
    acme.suite(study.folder, {"acme-rs": entry % host_abi(), "far": entry % "armeabi-v7a"})
    study.run()
    assert outcomes(study, "reason") == {
        "acme-rs": "",
        "far": f"the suite gives it no archive for {host_abi()}",
    }
    assert "no archive" in study.run(*CIPHERCLOCK, "plan", "--suite=suite.yaml")


@pytest.mark.parametrize("abi", ["arm64-v8a", "armeabi-v7a"])
@pytest.mark.exhaustive
def test_the_skeleton_passes_the_output_check_on_arm(tmp_path, abi):
    acme.in_c(tmp_path, "acme")
    path = acme.suite(
        tmp_path, {"acme": "sources: libs/acme"}, "algorithms: sha-256, sizes: [55, 56, 64, 1000]"
    )
    [planned] = plan.for_device(suite_file.load(str(path)), None)
    [program] = Payload().program(abi, "acme", "native", planned.own).files
    cases = payloads.measure([*payloads.emulator(abi), program.path], [planned])
    assert [case["status"] for case in cases] == ["measured"] * 4


def test_a_provider_in_a_jar_or_an_aar_serves_its_cases(study):
    acme.provider(study.folder)
    own = {kind: f"jar: corp.{kind}, provider: com.acme.Corp" for kind in ("jar", "aar")}
    acme.suite(study.folder, own, "algorithms: [sha-256, md5], sizes: 64")
    study.run()
    cases = study.exported().cases.set_index("algorithm")
    assert set(cases.loc["md5", "status"]) == {"unsupported"}
    served = cases.loc["sha-256", ["library", "status", "provider", "library_version"]]
    assert set(served.itertuples(index=False)) == {(n, "measured", "Corp", "4.50") for n in own}


def test_a_provider_runs_on_art_over_both_routes(lab):
    needs.installed(*needs.APK_TOOLS)
    lab.add_phone(art=True)
    study = lab.study()
    acme.provider(study.folder)
    group = "algorithms: sha-256, sizes: 64, android_routes: [app_process, apk]"
    acme.suite(study.folder, {"corp-2": "jar: corp.aar, provider: com.acme.Corp"}, group)
    study.run()
    served = study.exported().cases[["route", "status", "provider"]]
    assert set(served.itertuples(index=False)) == {
        (route, "measured", "Corp") for route in ("app_process", "apk")
    }


@pytest.mark.exhaustive
def test_another_version_of_a_java_library_is_fetched_and_named(study):
    pin = f'maven: "org.bouncycastle:bcprov-jdk18on:1.80", sha256: {OLD_BC_SHA256}'
    acme.suite(study.folder, {"old-bc": f"from: bc, {pin}"}, more="libraries: [old-bc, bc]")
    study.run()
    assert outcomes(study, "library_version") == {"old-bc": "1.80", "bouncycastle": "1.87"}


@pytest.mark.exhaustive
@pytest.mark.parametrize("kind", ["folder", "archive"])
def test_a_patched_copy_of_a_native_library_is_built_by_its_recipe(study, tmp_path, kind):
    tree = sources.pinned("mbedtls").unpack(tmp_path)
    header = tree / "include/mbedtls/build_info.h"
    header.write_text(header.read_text().replace('"3.6.5"', '"3.6.5-ours"'))
    if kind == "archive":
        with tarfile.open(tmp_path / "ours.tar", "w") as archive:
            archive.add(tree, "mbedtls-ours")
        tree = tmp_path / "ours.tar"
    acme.suite(study.folder, {"ours": f"from: mbedtls, {kind}: {tree}"})
    study.run()
    assert outcomes(study, "library_version") == {"ours": f"3.6.5 {digested('3.6.5-ours')}"}
