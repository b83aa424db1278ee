"""Keystore's adapter without Android: its plan, and all but its reflection over a desktop store."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import msgspec

from cipherclock.build import java
from cipherclock.plan import plan, suite_file
from cipherclock.plan.suite import Group, Suite
from payloads import command, failures, measure, select

STAND_IN = Path(__file__).with_name("adapters") / "KeystoreAdapter.java"
OFFERED = [
    *("aes-128", "aes-256-gcm", "aes-128-cbc-pkcs5", "aes-128-ctr", "hmac-sha256", "rsa-1024"),
    *("rsa-2048-raw", "rsa-2048-oaep-sha256-mgf1sha1", "rsa-2048-pss-sha512", "ec-p256"),
    "ecdsa-p256-none",
]


def as_keystore(algorithms):
    return [
        replace(each, series=msgspec.structs.replace(each.series, library="keystore"))
        for each in select("platform", algorithms, sizes=[20])
    ]


def over_desktop_store(algorithms):
    words = ["java", "-cp", java.harness("keystore", STAND_IN), "cipherclock.Main"]
    return measure(words, as_keystore(algorithms))


def test_stored_keys_pass_the_output_check_and_say_where_they_live():
    cases = over_desktop_store(OFFERED)
    assert failures(cases) == []
    assert {case["status"] for case in cases} == {"measured"}
    assert {"SunJCE (key in a test, AES)", "SunEC (key in a test, EC)"} <= {
        case["provider"] for case in cases
    }


def test_what_keystore_lacks_is_not_handed_to_another_provider():
    cases = over_desktop_store(["sha-256", "aes-128-ofb", "dsa-2048-sha256"])
    assert {case["status"] for case in cases} == {"unsupported"}


def test_the_real_adapter_is_unsupported_without_android():
    cases = measure(command("keystore"), as_keystore("aes-128-gcm"))
    assert {case["reason"] for case in cases} == {"Android Keystore serves only installed apps"}


def test_it_is_planned_in_the_apk_on_android_and_nowhere_else():
    chosen = Suite(cases=[Group(libraries=["keystore", "conscrypt"], algorithms=["hmac-sha256"])])
    phone = SimpleNamespace(android_sdk=33, clusters=[])
    on_phone = {
        (each.series.library, each.series.route, each.unsupported)
        for each in plan.for_device(chosen, phone)
    }
    assert on_phone == {("keystore", "apk", ""), ("conscrypt", "app_process", "")}
    on_host = plan.for_device(suite_file.load("ometov2021-original"), None)
    assert all("only in the APK" in each.unsupported for each in on_host)


def test_android_gets_no_conscrypt_jar_as_it_has_its_own():
    assert java.dependencies("conscrypt", for_android=True) == []
    assert len(java.dependencies("conscrypt", for_android=False)) == 1
    assert len(java.dependencies("bouncycastle", for_android=True)) == 1


def test_only_keystore_moves_keys_and_it_exports_only_public_ones():
    group = Group(
        libraries=["keystore", "openssl"],
        algorithms=["ed25519"],
        scopes=["setup", "message"],
        key_moves=["export"],
    )
    planned = plan.for_device(Suite(cases=[group]), SimpleNamespace(android_sdk=33, clusters=[]))
    [series] = [each.series for each in planned if not each.unsupported]
    assert (series.library, series.operation, series.scope) == ("keystore", "verify", "setup")
    assert series.variant == "key export"
