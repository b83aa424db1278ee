"""A mistake in a user's library or its entry gets its place, cause and remedy."""

import zipfile

import pytest

from cipherclock.build.payload import Payload
from cipherclock.commands import skeleton
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import InputError
from cipherclock.plan import plan, suite_file
from own import acme

HASH = "0" * 64


def refusal(folder, entry, name="acme"):
    with pytest.raises(InputError) as raised:
        for planned in plan.for_device(
            suite_file.load(str(acme.suite(folder, {name: entry}))), None
        ):
            Payload().program(host_abi(), name, planned.series.route, planned.own)
    return str(raised.value).replace(f"{folder}/", "")


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("", "cannot be built from nothing"),
        ("sources: libs/gone", 'there is no folder "libs/gone"'),
        ("sources: ., cflags: -march=native", "is no flag for any device"),
        ("sources: ., exclude: {arm: a.c}", 'unknown ABI "arm"'),
        ("sources: ., cflags: {arm: -O3}", '"arm" in cflags or exclude is no ABI, and matches no'),
        ("source: .", 'Did you mean "sources"?'),
        ("form: openssl", 'Did you mean "from"?'),
        ("jar: suite.yaml", "Give sources; or sources and archives; or cargo; or jar and provider"),
        ("jar: suite.yaml, provider: 'a.B(); //'", "is not a class's full name"),
        ("adapter: suite.yaml", "Name it like CorpAdapter.java"),
        ("sources: ., archives: {arm: suite.yaml}", '"arm"'),
        ("from: platform, jar: suite.yaml", "has no other version"),
        ("from: openssl, crate: openssl-src@1", "Give crate and sha256; or folder"),
        (f"from: openssl, maven: 'a:b:1', sha256: {HASH}", "another version of openssl cannot"),
        (f"from: openssl, crate: '--help', sha256: {HASH}", "Write NAME@VERSION"),
        ("maven: 'a:b:1:aar', provider: a.B", "maven and sha256 and provider"),
        (f"maven: 'a:b:1:zip', sha256: {HASH}, provider: a.B", "and then :aar for an aar"),
        ("from: bc, maven: 'a:b:1', sha256: abc", "its 64 hex digits"),
    ],
)
def test_a_wrong_entry_is_named_by_its_line(tmp_path, entry, said):
    message = refusal(tmp_path, entry)
    assert message.startswith("suite.yaml:2: ")
    assert said in message


@pytest.mark.parametrize("name", ["wolfssl", "open-ssl", "jni", "runner", "../x", "a b", "1st"])
def test_a_name_is_new_and_fit_for_a_file(tmp_path, name):
    assert refusal(tmp_path, "sources: .", name).startswith(f'suite.yaml:2: "{name}" ')


def test_libraries_are_inherited_with_paths_from_their_own_suite(tmp_path):
    acme.in_c(tmp_path / "base", "acme")
    child = tmp_path / "child.yaml"
    child.write_text("extends: base/acme.yaml\nlibraries: acme\n")
    [planned] = plan.for_device(suite_file.load(str(child)), None)
    assert planned.own.sources == tmp_path / "base/libs/acme"
    child.write_text("extends: base/acme.yaml\nlibraries: acmee\n")
    with pytest.raises(InputError, match=r'child\.yaml:2: .* Did you mean "acme"'):
        suite_file.load(str(child))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (acme.CALL, "oops;", "libs/acme/adapter.c:12:3: error: use of undeclared identifier"),
        (acme.CALL, "absent(output);", "libs/acme/adapter.c:12:3: error: call to undeclared"),
        ("adapter_version", "version", "undefined symbol: adapter_version"),
        ("<string.h>", '"../../acme.yaml"', "'../../acme.yaml' file not found"),
    ],
)
def test_the_compiler_speaks_of_the_users_own_file(tmp_path, old, new, said):
    acme.in_c(tmp_path, "acme", old, new)
    message = refusal(tmp_path, "sources: libs/acme")
    assert message.startswith("libs/acme: it does not ")
    assert said in message


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('return "0.1";', "return 1;", "libs/acme/OwnAdapter.java:12: error: incompatible types"),
        ("class OwnAdapter", "class Other", "does not define the class cipherclock.OwnAdapter"),
    ],
)
def test_so_does_javac(tmp_path, old, new, said):
    adapter, _ = skeleton.write("acme", "java", tmp_path)
    adapter.write_text(adapter.read_text().replace(old, new), "utf-8-sig", newline="\r\n")
    assert said in refusal(tmp_path, "adapter: libs/acme/OwnAdapter.java")


def test_files_that_are_not_what_their_entry_says(tmp_path):
    (tmp_path / "empty").mkdir()
    with zipfile.ZipFile(tmp_path / "native.aar", "w") as aar:
        aar.writestr("classes.jar", "")
        aar.writestr("jni/arm64-v8a/libcorp.so", "native code")
    whole = (tmp_path / "native.aar").read_bytes()
    (tmp_path / "damaged.aar").write_bytes(whole.replace(b"native code", b"native c0de"))
    with zipfile.ZipFile(tmp_path / "other.aar", "w") as aar:
        aar.writestr("classes.jar", "")
        aar.writestr("jni/arm64-v8a/libcorp.so", "other code")
    zipfile.ZipFile(tmp_path / "empty.jar", "w").close()
    for entry, said in {
        "sources: empty": "empty: it holds no C or C++ file",
        "jar: suite.yaml, provider: a.B": "suite.yaml: not a whole jar or aar",
        "jar: empty.jar, provider: a.B": "empty.jar: it has no public provider a.B",
        "jar: damaged.aar, provider: a.B": "damaged.aar: not a whole jar or aar",
        "jar: [native.aar, other.aar], provider: a.B": "other.aar: an aar before it has another",
        "from: mbedtls, archive: empty.jar": "empty.jar: not a whole tar archive",
        f"from: mbedtls, archive: empty.jar, sha256: {HASH}": "empty.jar: its SHA-256 is",
        "from: openssl, folder: empty": "own_libraries.acme: it does not build as openssl",
    }.items():
        assert refusal(tmp_path, entry).startswith(said)


def test_a_header_from_outside_the_folder_must_be_linked_into_it(tmp_path):
    header = tmp_path / "my headers/rounds.h"
    header.parent.mkdir()
    header.write_text("#define ROUNDS 1\n")
    adapter = acme.in_c(tmp_path, "acme")
    source = adapter.read_text()
    adapter.write_text(f'#include "{header}"\n{source}')
    said = refusal(tmp_path, "sources: libs/acme")
    assert "adapter.c: it includes my headers/rounds.h, from outside" in said

    adapter.write_text(f'#include "rounds.h"\n{source}')
    adapter.with_name("rounds.h").symlink_to(header)
    adapter.with_name("in assembly.S").write_text('#include "rounds.h"\n')

    def build():
        own = suite_file.load(str(tmp_path / "suite.yaml")).own_libraries["acme"]
        return Payload().program(host_abi(), "acme", "native", own).build

    first = build()
    header.write_text("#define ROUNDS 2\n")
    assert build() != first
