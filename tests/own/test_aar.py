"""A library as an app ships it: an aar with its own native libraries."""

import io
import tarfile
import zipfile

import pytest

import needs
from art import bionic
from cipherclock.build.payload import Payload
from cipherclock.build.sources import Source
from cipherclock.plan import plan, suite_file
from own import acme

pytestmark = pytest.mark.slow

CONSCRYPT = Source(
    "shipped",
    "2.7.0",
    "86072ce711795e188e1e82214d023789d2983fafe342bcae83f046125cf64e7f",
    maven="org.conscrypt:conscrypt-android:2.7.0:aar",
)
SHIPPED = (
    f'maven: "{CONSCRYPT.maven}", sha256: {CONSCRYPT.sha256}, '
    "provider: org.conscrypt.OpenSSLProvider"
)
CORP = "jar: corp.aar, provider: com.acme.Corp"


def with_natives(folder, *abis):
    acme.provider(folder)
    with zipfile.ZipFile(folder / "corp.aar", "a") as aar:
        for abi in abis:
            aar.writestr(f"jni/{abi}/libc++_shared.so", abi)
            aar.writestr(f"jni/{abi}/../../outside.so", abi)


def test_conscrypts_aar_passes_the_output_check_beside_the_systems(lab):
    needs.installed(*needs.APK_TOOLS)
    phone, study = lab.add_phone(art=True), lab.study()
    with zipfile.ZipFile(CONSCRYPT.fetch()) as aar:
        native = io.BytesIO(aar.read("jni/x86_64/libconscrypt_jni.so"))
    bionic.write_stand_ins(native, phone.folder / "system/lib64")
    with_natives(study.folder, "arm64-v8a")
    group = "algorithms: aes-256-gcm, operations: decrypt, sizes: 64"
    more = "libraries: [shipped, conscrypt, far]\nandroid_routes: [app_process, apk]"
    suite = acme.suite(study.folder, {"shipped": SHIPPED, "far": CORP}, group, more)
    suite.write_text(suite.read_text().replace("rounds: 2", "rounds: 1"))
    study.run()

    cases = study.exported().cases
    columns = ["library", "route", "status", "reason", "provider", "library_version"]
    assert set(cases[columns].fillna("").itertuples(index=False, name=None)) == {
        (library, route, *outcome)
        for route in ("app_process", "apk")
        for library, outcome in {
            "shipped": ("measured", "", "Conscrypt", "2.7.0"),
            "conscrypt": ("measured", "", "AndroidOpenSSL", "module 1100"),
            "far": ("unsupported", "its aar has no native libraries for this device's ABI", "", ""),
        }.items()
    }
    shipped = cases[cases["library"] == "shipped"]
    assert shipped["check"].str.contains("digest+forgery", regex=False).all()
    assert shipped["build"].str.contains(CONSCRYPT.maven).all()


def test_the_systems_provider_is_not_timed_under_the_users_name(lab):
    lab.add_phone(art=True)
    study = lab.study()
    acme.provider(study.folder, "sys.conscrypt", "OpenSSLProvider")
    acme.suite(study.folder, {"corp": "jar: corp.jar, provider: sys.conscrypt.OpenSSLProvider"})
    study.run()
    assert set(study.exported().cases["reason"]) == {
        "the system has a class of its provider's name, which hides its own"
    }


def test_a_desktop_does_not_measure_it(study):
    with_natives(study.folder, "x86_64", "arm64-v8a")
    acme.suite(study.folder, {"corp": CORP})
    study.run()
    assert set(study.exported().cases["reason"]) == {
        "its aar has native libraries, which load only on Android"
    }


def test_a_payload_gives_each_abi_its_own_libraries(tmp_path):
    abis = ("arm64-v8a", "armeabi-v7a")
    with_natives(tmp_path, *abis)
    [planned] = plan.for_device(suite_file.load(str(acme.suite(tmp_path, {"corp": CORP}))), None)
    built = Payload()
    for abi in abis:
        built.program(abi, "corp", "app_process", planned.own)
    built.write(tmp_path / "payload")
    prebuilt = Payload(tmp_path / "payload", builder=None)
    for abi in abis:
        packed = prebuilt.program(abi, "corp", "app_process", planned.own).files[-1]
        with tarfile.open(packed.path) as archive:
            held = {each.name: archive.extractfile(each).read() for each in archive}
        assert held == {"libc++_shared.so": abi.encode()}
