"""What can be checked of the Android payloads without Android."""

import re
import subprocess
import zipfile
from dataclasses import replace

import pytest
from elftools.elf.elffile import ELFFile

import needs
from cipherclock import catalogue
from cipherclock.build import android, native, sources, toolchain
from cipherclock.build.payload import Payload
from cipherclock.build.recipes import cryptopp
from cipherclock.common import files, resources
from cipherclock.common.abi import ABIS
from cipherclock.common.errors import CipherclockError
from study import CIPHERCLOCK, SUITE, Study

JAVA = [name for name, library in catalogue.LIBRARIES.items() if library.is_java]
MACHINES = {"arm64-v8a": "EM_AARCH64", "armeabi-v7a": "EM_ARM", "x86_64": "EM_X86_64"}
SNIFFER = """<project><modelVersion>4.0.0</modelVersion>
<groupId>test</groupId><artifactId>test</artifactId><version>1</version>
<build><plugins><plugin>
<groupId>org.codehaus.mojo</groupId><artifactId>animal-sniffer-maven-plugin</artifactId>
<version>1.23</version>
<configuration><ignores>
<ignore>org.bouncycastle.*</ignore><ignore>com.google.crypto.tink.*</ignore>
</ignores><signature>
<groupId>net.sf.androidscents.signature</groupId><artifactId>android-api-level-26</artifactId>
<version>8.0.0_r2</version>
</signature></configuration>
</plugin></plugins></build></project>"""


def output_of(*command):
    needs.installed(command[0])
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


@pytest.mark.parametrize("abi", ABIS)
@pytest.mark.parametrize(
    "name",
    ["runner", "mbedtls", pytest.param("openssl", marks=pytest.mark.exhaustive), "wolfcrypt"],
)
def test_an_executable_is_static_position_independent_and_16_kib_aligned(abi, name):
    program = Payload().program(abi, name, "native")
    assert ("cipherclock's allocator" in program.build) == (name != "runner")
    path = program.files[0].path
    with path.open("rb") as file:
        elf = ELFFile(file)
        segments = [segment.header for segment in elf.iter_segments()]
        assert (elf.header.e_machine, elf.header.e_type) == (MACHINES[abi], "ET_DYN")
    assert "PT_INTERP" not in {each.p_type for each in segments}
    assert {each.p_align % 16384 for each in segments if each.p_type == "PT_LOAD"} == {0}
    assert str(resources.cache()).encode() not in path.read_bytes()


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["mbedtls", "openssl", "wolfcrypt"])
def test_a_build_in_another_folder_gives_the_same_bytes(name, tmp_path, monkeypatch):
    def hashes():
        compiler = toolchain.zig("arm64-v8a")
        built = [native.runner(compiler), native.harness(name, compiler)]
        if android.can_build_apk():
            built.append(android.apk("platform"))
        return [files.sha256(path) for path in built]

    first = hashes()
    # Downloads and zig's own C library are shared, to save minutes.
    for shared in (*resources.cache().glob("source-*"), resources.cache() / "zig"):
        (tmp_path / shared.name).symlink_to(shared)
    monkeypatch.setenv("CIPHERCLOCK_CACHE", str(tmp_path))
    assert hashes() == first
    assert list(tmp_path.glob(f"lib{name}-*"))


@pytest.mark.exhaustive
def test_the_ndk_switch_builds_and_runs_with_a_host_clang(tmp_path):
    """A host clang in the NDK's layout, told to ignore the Android target."""
    output_of("clang", "--version")
    tools = tmp_path / "ndk/toolchains/llvm/prebuilt/linux-x86_64/bin"
    tools.mkdir(parents=True)
    drop_target = """for word; do
        shift; case $word in --target=*-android24) ;; *) set -- "$@" "$word";; esac
    done"""
    for name, real in {"clang": "clang", "clang++": "clang++", "llvm-ar": "ar"}.items():
        (tools / name).write_text(f'#!/bin/sh\n{drop_target}\nexec {real} "$@"\n')
        (tools / name).chmod(0o755)
    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "mbedtls"))
    study.params["payload"] = {"compiler": "ndk"}
    study.configure()
    study.env |= {"ANDROID_NDK_HOME": "", "ANDROID_NDK_ROOT": ""}
    assert "ANDROID_NDK_HOME is not set" in study.run(*CIPHERCLOCK, "stage", "build", status=2)
    study.env["ANDROID_NDK_HOME"] = str(tmp_path / "ndk")
    study.run(*CIPHERCLOCK, "stage", "build")
    study.run()
    study.assert_complete()
    assert study.exported().cases["build"].str.match("NDK clang .* --target=.*android24").all()
    assert not study.exported().cases["build"].str.contains("allocator").any()


def test_cryptopp_needs_no_source_from_the_ndk(tmp_path):
    def compiles():
        zig = toolchain.zig("arm64-v8a")
        command = [*zig.cxx, *zig.flags, *cryptopp.flags(zig.abi), "-D__ANDROID__", "-E", source]
        return subprocess.run(command, env=zig.environment(tmp_path), capture_output=True)

    source = sources.pinned("cryptopp").unpack(tmp_path) / "cpu.cpp"
    assert b"cpu-features.h" in compiles().stderr
    cryptopp.ask_as_on_linux(source)
    assert compiles().returncode == 0


@pytest.mark.parametrize("library", JAVA)
def test_the_dex_has_nothing_that_crashes_art(library):
    for jar in android.dex_jars(library):
        code = output_of("dexdump", "-d", jar)
        assert "invoke-virtual" in code
        assert not re.search("invoke-custom|invoke-polymorphic", code)


def test_d8_arrives_although_maven_lacks_it(tmp_path, monkeypatch):
    real = android.D8.fetch()
    (tmp_path / ".m2").mkdir()
    (tmp_path / ".m2/settings.xml").write_text("<settings><offline>true</offline></settings>")
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={tmp_path}")
    monkeypatch.setenv("CIPHERCLOCK_CACHE", str(tmp_path / "cache"))
    with pytest.raises(CipherclockError, match=r"Neither Maven nor file:.* gave d8"):
        replace(android.D8, url=(tmp_path / "absent").as_uri()).fetch()
    with pytest.raises(CipherclockError, match="its SHA-256 is"):
        replace(android.D8, url=(tmp_path / ".m2/settings.xml").as_uri()).fetch()
    assert replace(android.D8, url=real.as_uri()).fetch().read_bytes() == real.read_bytes()


def test_the_harness_calls_nothing_newer_than_android_8(tmp_path):
    def check():
        command = ["mvn", "-B", "-q", "animal-sniffer:check"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "pom.xml").write_text(SNIFFER)
    for library in JAVA:
        with zipfile.ZipFile(android.classes(library)) as jar:
            jar.extractall(tmp_path / "target/classes")
    passed = check()
    assert passed.returncode == 0, passed.stdout

    (tmp_path / "Newer.java").write_text("class Newer { Object list = java.util.List.of(); }")
    output_of("javac", "-d", tmp_path / "target/classes", tmp_path / "Newer.java")
    assert "java.util.List.of()" in check().stdout


@pytest.mark.parametrize("library", JAVA)
def test_the_apk_verifies_and_is_not_debuggable(library):
    needs.installed(*needs.APK_TOOLS)
    apk = android.apk(library)
    assert "v2 scheme (APK Signature Scheme v2): true" in output_of(
        "apksigner", "verify", "-v", apk
    )
    output_of("zipalign", "-c", "4", apk)
    manifest = output_of("aapt", "dump", "xmltree", apk, "AndroidManifest.xml")
    assert re.search(r"debuggable\S*=\(type 0x12\)0x0\n", manifest)
    assert re.search(rf"minSdkVersion\S*=\(type 0x10\){android.MIN_SDK:#x}", manifest)
    # Play Protect blocks what is more than two versions behind the phone.
    assert int(re.search(r"targetSdkVersion\S*=\(type 0x10\)(\w+)", manifest)[1], 16) >= 35
    assert '="android.app.Activity"' in manifest
    for over_the_lock_screen in ("showWhenLocked", "turnScreenOn"):
        assert re.search(rf"{over_the_lock_screen}\S*=\(type 0x12\)0xffffffff", manifest)
    assert "android.permission.WAKE_LOCK" in manifest
    assert f'targetPackage(0x01010021)="cipherclock.{library}"' in manifest
    assert "Lcipherclock/Instrumented;" in output_of("dexdump", apk)
