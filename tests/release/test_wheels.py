"""A small release, and what a user who installs it can do with no build tool."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from types import SimpleNamespace

import pandas as pd
import pytest

import checkout
import needs
from cipherclock import catalogue
from cipherclock.build import licences, sources
from cipherclock.build.recipes import wolfcrypt
from cipherclock.common import files
from cipherclock.common.abi import ABIS, host_abi
from report.study import text_of
from study import ROOT, SUITE, Study

pytestmark = pytest.mark.slow
RELEASE = [sys.executable, ROOT / "scripts/release.py"]
LIBRARIES = ("mbedtls", "wolfcrypt", "platform")
SYSTEM_TOOLS = ("cat", "chmod", "env", "ls", "mkdir", "mv", "rm", "sh", "sha256sum", "uname")
BUILD_TOOLS = ("cargo", "cc", "javac", "make", "mvn", "perl")


def release(folder, *libraries, **env):
    chosen = [f"--abi={host_abi()}", *(f"--library={each}" for each in libraries)]
    subprocess.run([*RELEASE, folder, *chosen], check=True, env=os.environ | env)
    return folder


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    needs.installed(*needs.APK_TOOLS)
    return release(tmp_path_factory.mktemp("release"), *LIBRARIES)


def install(folder, study):
    """Gives the study an environment with these wheels, an empty cache and no build tool."""
    if not shutil.which("uv"):
        needs.missing("run the tests with ./check, which installs uv")
    made = study.folder.with_name("environment")
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, made], check=True)
    pip = ["uv", "pip", "install", "--quiet", "--no-deps", "--no-cache", "--python", made]
    subprocess.run([*pip, *folder.glob("*.whl")], check=True)
    # The other packages are borrowed, to save a minute.
    [packages] = made.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for name in (*SYSTEM_TOOLS, "java", "nsenter"):
        (made / "bin" / name).symlink_to(shutil.which(name))
    assert not any(shutil.which(name, path=made / "bin") for name in BUILD_TOOLS)
    cache = str(study.folder.with_name("cache"))
    study.env |= {"PATH": str(made / "bin"), "PYTHONPATH": "", "CIPHERCLOCK_CACHE": cache}
    return packages


def test_the_wheels_reach_the_report_on_the_host_and_a_phone_with_no_build_tool(small, lab):
    phone, study = lab.add_phone(), lab.study()
    install(small, study)
    study.run("cipherclock", "init", "new")
    study.folder /= "new"
    suite = SUITE.replace("openssl", f"[{', '.join(LIBRARIES)}]")
    java = "protocol:\n  java: {warmup_ms: 0, samples: 3, batch_ms: 1}"
    (study.folder / "suite.yaml").write_text(suite.replace("protocol:", java))
    study.configure(targets=["host", "adb"], rounds=2)
    checkout.keep_notebooks(study.folder, "overview")
    study.run("python", "-m", "dvc", "repro")

    assert "MD5" in text_of(study.folder / "results/report/index.html")
    samples = pd.read_parquet(study.folder / "data/tidy/samples.parquet")
    # This test phone has no runtime for Java.
    assert set(zip(samples["kind"], samples["library"], strict=True)) == {
        *(("host", each) for each in LIBRARIES),
        *(("emulated", each) for each in ("mbedtls", "wolfcrypt")),
    }
    assert f"test-phone-{phone.id[:6]}" in set(samples["device"])
    assert (study.folder / "build/payload/licences/wolfcrypt-COPYING.txt").is_file()


def test_a_wheel_gives_way_to_a_named_payload_and_to_changed_sources(small, tmp_path):
    def built():
        study.run("cipherclock", "stage", "build")
        return json.loads((study.folder / "build/payload/manifest.json").read_text())

    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "mbedtls"))
    packages, key = install(small, study), f"{host_abi()}/mbedtls"
    manifest = built()
    named = shutil.copytree(study.folder / "build/payload", tmp_path / "named")
    manifest[key]["build"] = "another's"
    (named / "manifest.json").write_text(json.dumps(manifest))
    study.params["payload"] = {"path": str(named)}
    study.configure()
    assert built()[key]["build"] == "another's"

    code_size = "cases: [{experiment: code-size, libraries: mbedtls, algorithms: md5}]"
    (study.folder / "size.yaml").write_text(code_size)
    bundle = ("cipherclock", "bundle", "--suite=size.yaml", f"--abi={host_abi()}", "--out=b.sh")
    assert "that of its whole payload, as tracing it needs cargo" in study.run(*bundle)

    del study.params["payload"]
    study.configure()
    (packages / "cipherclock_payloads" / key).write_text("damaged")
    assert "Install its wheel again" in study.run("cipherclock", "stage", "build", status=2)

    # What is quickest to build, and needs a tool that is not there.
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "platform"))
    plan = ("cipherclock", "plan", "--suite=suite.yaml")
    study.run(*plan)
    with (packages / "cipherclock/files/device_payloads/java/harness/Main.java").open("a") as file:
        file.write("// edited\n")
    printed = study.run(*plan, status=1)
    assert "cipherclock-payloads was built from other sources" in printed
    assert "javac: the build needs this program" in printed


def test_wolfcrypt_is_in_a_wheel_of_its_own_with_its_source(small):
    def contents(pattern):
        [path] = small.glob(pattern)
        with zipfile.ZipFile(path) as wheel:
            return {name.partition("/")[2]: wheel.read(name) for name in wheel.namelist()}

    permissive, gpl = contents("cipherclock_payloads-*"), contents("cipherclock_payloads_gpl-*")
    assert not [name for name in permissive if "wolf" in name]
    assert b"GPL" not in permissive["METADATA"]
    assert b"GPL-3.0-only" in gpl["METADATA"]
    assert list(json.loads(gpl["manifest.json"])) == [f"{host_abi()}/wolfcrypt"]
    assert gpl["source/wolfcrypt.tar.gz"] == sources.pinned("wolfcrypt").fetch().read_bytes()
    for name in (
        "pipelines/cipherclock/build/recipes/wolfcrypt.py",
        "device_payloads/native/main.c",
    ):
        assert gpl[f"source/{name}"] == (ROOT / name).read_bytes()
    assert "android/platform.apk" in permissive


def test_the_sums_name_every_file_and_repeat(small, tmp_path):
    sums = (small / "SHA256SUMS").read_text()
    listed = {name: sha256 for sha256, name in map(str.split, sums.splitlines())}
    others = set(small.iterdir()) - {small / "SHA256SUMS"}
    assert listed == {path.name: files.sha256(path) for path in others}
    assert sorted(path.suffix for path in others) == [".sh", ".whl", ".whl", ".whl"]
    again = release(tmp_path / "again", *LIBRARIES[::-1], TZ="Asia/Tokyo", PYTHONHASHSEED="7")
    assert (again / "SHA256SUMS").read_text() == sums


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("--abi=mips", 'unknown ABI "mips"'),
        ("--library=opnssl", '"openssl"?'),
        ("--abi=arm64", "not empty"),
    ],
)
def test_bad_input_stops_it_before_it_builds(tmp_path, option, said):
    (tmp_path / "mine").touch()
    done = subprocess.run([*RELEASE, tmp_path, option], capture_output=True, text=True)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [tmp_path / "mine"])
    assert said in done.stderr


@pytest.mark.parametrize("name", list(filter(sources.is_pinned, catalogue.LIBRARIES)))
def test_each_library_s_program_has_that_library_s_licence(name):
    library = catalogue.LIBRARIES[name]
    found = licences.of(name, "jvm" if library.is_java else "native", "zig", None)
    texts = " ".join(path.read_text("utf-8") for at, path in found.items() if f"/{name}-" in at)
    words = {
        "Apache-2.0": "Apache License",
        "BSL-1.0": "Boost Software License",
        "GPL-3.0": "GNU GENERAL PUBLIC LICENSE",
        "ISC": "ISC License",
        "MIT": "MIT License",
    }
    assert words[library.licence] in texts
    assert ("licences/musl-COPYRIGHT.txt" in found) == (not library.is_java)
    assert ("licences/libcxx-LICENSE.txt" in found) == (library.language == "c++")


def test_the_notice_names_each_file_of_wolfcrypt_that_its_recipe_changes(tmp_path):
    tree = sources.pinned("wolfcrypt").unpack(tmp_path)
    code = [path for path in (tree / "wolfcrypt/src").rglob("*") if path.is_file()]
    before = {path: files.sha256(path) for path in code}
    for abi in ABIS:
        wolfcrypt.build(SimpleNamespace(abi=abi, archive=lambda *_: None), tree, tmp_path / abi)
    changed = {path.name for path in code if files.sha256(path) != before[path]}
    notice = licences.of("wolfcrypt", "native", "zig", None)["licences/wolfcrypt-NOTICE.txt"]
    assert changed
    assert [name for name in changed if name not in notice.read_text()] == []
