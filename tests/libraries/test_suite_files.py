"""A user's own suite."""

import random

import pytest

from cipherclock import catalogue
from cipherclock.build.payload import Payload
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import InputError
from cipherclock.device.job import steps
from cipherclock.plan import plan, protocol, rounds, suite_file


@pytest.fixture
def planned(tmp_path):
    def load(text):
        path = tmp_path / "mine.yaml"
        path.write_text(text)
        return plan.for_device(suite_file.load(str(path)), None)

    return load


def test_a_few_lines_in_peoples_spellings_are_a_suite(planned):
    found = planned(
        "cases:\n  libraries: Crypto++\n  algorithms: AES128-GCM\n  hardware: [Auto, OFF]\n"
    )
    assert {
        (each.series.library, each.series.algorithm, each.series.hardware) for each in found
    } == {
        ("cryptopp", "aes-128-gcm", "auto"),
        ("cryptopp", "aes-128-gcm", "off"),
    }


def test_a_suite_extends_another_and_changes_only_what_it_names(planned):
    found = planned("extends: oulehla\nstorage: {internal: ., sd-card: /storage/0000-0000}\n")
    usual = plan.for_device(suite_file.load("oulehla"), None)
    assert len(found) == 2 * len(usual)
    assert "new key, sd-card, text" in {each.series.variant for each in found}
    assert not any("/storage" in each.series.variant for each in found)


def test_own_files_are_found_beside_the_suite_and_sent_to_the_device(planned, tmp_path):
    for name, size_bytes in {"a.mp3": 100, "b.mp3": 200, "c.txt": 100}.items():
        (tmp_path / name).write_bytes(name.encode().ljust(size_bytes))
    group = "libraries: openssl, algorithms: aes-128-ctr, operations: encrypt, scopes: file"
    found = planned(f"cases: {{{group}, files: [a.mp3, b.mp3, c.txt]}}")
    assert {each.series.variant: each.sizes_bytes for each in found} == {
        "mp3 file": (100, 200),
        "txt file": (100,),
    }
    needed = steps.needed_files(steps.schedule(rounds.of(found, 1), Payload(), host_abi(), ""))
    assert {"a.mp3", "b.mp3", "c.txt"} <= {each.path.name for each in needed}


def test_another_folder_is_another_measurement(planned):
    text = "cases: {algorithms: aes-128-ctr, scopes: file, storage: {card: %s}}"
    assert protocol.id_of(planned(text % "/a")[0]) != protocol.id_of(planned(text % "/b")[0])


@pytest.mark.parametrize(
    ("group", "reason"),
    [
        ("algorithms: sha-256, scopes: file", "for ciphers"),
        ("algorithms: pbe-sha-aes-128, iterations: 5", "no known answer"),
        ("algorithms: rc6-128-gcm, associated_bytes: 16", "no known answer"),
        ("algorithms: rsa-512-oaep-sha1, sizes: 23", "at most 22 B"),
        ("algorithms: des-ecb, sizes: 9", "multiples of 8"),
        ("algorithms: rc4-128, rc4_modes: ecb", "only Java"),
        ("algorithms: aes-128-ctr, operations: decrypt, scopes: setup, new_key: true", "new key"),
    ],
)
def test_what_cannot_be_measured_is_unsupported_with_a_reason(planned, group, reason):
    found = planned(f"cases: {{libraries: openssl, {group}}}")
    assert found
    assert all(reason in each.unsupported for each in found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rounds: 2", '"cases" is missing'),
        ("extends: mine.yaml", "extends itself"),
        ("extends: oulela", 'Did you mean "oulehla"'),
        ("cases:\n  algorithms: zzz*", "mine.yaml:2: no algorithm matches"),
        ("cases:\n  algorithms: md5\n  scopes: disk", "mine.yaml:3"),
        ("cases: {algorithms: md5, buffers: 1KiB}", "Add `scopes: file`"),
        ("cases: {algorithms: aes-128-ctr, new_key: true}", "Add `scopes: setup`"),
        (
            "cases: {algorithms: aes-128-ctr, scopes: file, files: absent.jpg}",
            "absent.jpg: not a file",
        ),
    ],
)
def test_a_mistake_is_named_with_its_remedy(planned, text, message):
    with pytest.raises(InputError) as raised:
        planned(text)
    assert message in str(raised.value)


def test_no_spelling_names_two_algorithms():
    for name, each in catalogue.ALGORITHMS.items():
        assert {catalogue.algorithms.find(spelling) for spelling in (name, *each.aliases)} == {name}


def test_nothing_weak_or_unauthenticated_is_safe_to_recommend():
    safe = {name for name, each in catalogue.ALGORITHMS.items() if each.safe}
    assert {"aes-256-gcm", "rsa-3072-oaep-sha512", "rsa-2048-pss-sha512", "ml-kem-768"} <= safe
    weak = {"md5", "aes-128-cbc", "rsa-1024-pss-sha256", "rsa-2048-pkcs1", "ecdsa-p256-sha1"}
    assert not weak & safe


def test_a_merge_key_takes_another_groups_settings(planned):
    found = planned(
        "cases:\n  - &a {algorithms: md5, libraries: openssl, sizes: 16}\n"
        "  - &b {algorithms: sha-1, libraries: mbedtls, sizes: 64}\n"
        "  - {sizes: 32, <<: [*a, *b]}\n"
    )
    assert [(each.series.algorithm, each.sizes_bytes) for each in found] == [
        ("md5", (16, 32)),
        ("sha-1", (64,)),
    ]


@pytest.mark.parametrize("more", ["", ", experiment: single-calls"])
@pytest.mark.parametrize("setting", [{"samples": 200}, {"batch_ms": 50}, {"deadline_s": 9}])
def test_a_setting_of_the_protocol_changes_nothing_else(planned, setting, more):
    cases = f"cases: {{libraries: [openssl, platform], algorithms: [md5, rsa-1024]{more}}}\n"
    usual = rounds.of(planned(cases), None)
    stated = rounds.of(planned(f"{cases}protocol: {{native: {setting}, java: {setting}}}"), None)
    assert [(dict(each.timing), own) for each, own in stated.items()] == [
        (dict(each.timing) | setting, own) for each, own in usual.items()
    ]


def test_a_protocol_keeps_what_the_top_and_the_extended_suite_state(planned):
    [found] = planned(
        "extends: saraiva2019-original\nsizes: 16\nprotocol: {native: {samples: 7, pause_ms: 1}}\n"
        "cases: {algorithms: md5, protocol: {native: {samples: 4}}}"
    )
    assert (found.timing.samples, found.timing.pause_ms, found.timing.calls) == (4, 1, 1)


def test_a_slow_group_can_have_few_rounds(planned):
    found = planned(
        "libraries: openssl\ncases: [{algorithms: md5}, {algorithms: sha-256, few_rounds: true}]"
    )
    assert [len(own) for own in rounds.of(found, None).values()] == [60, 5]


def test_two_protocols_for_one_series_are_both_measured_and_kept_apart(planned):
    found = planned(
        "libraries: openssl\ncases:\n"
        "  - {algorithms: md5, sizes: 64, protocol: {native: {samples: 3}}}\n"
        "  - {algorithms: md5, sizes: 1MiB, protocol: {native: {samples: 30}}}\n"
        "  - {algorithms: md5, sizes: 128, protocol: {native: {samples: 3, deadline_s: 99}}}\n"
    )
    assert [(each.series.variant, each.sizes_bytes, each.timing.samples) for each in found] == [
        ("", (64, 128), 3),
        ("samples 30", (1 << 20,), 30),
    ]
    assert found[0].timing.deadline_s == 99


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cases: {algorithms: ecdsa-p256}", 'Did you mean "ecdsa-p256-sha256" or'),
        ("cases: {algorithms: aes-129-gcm}", 'Did you mean "aes-128-gcm"?'),
        ("cases: {algorithms: sha3}", 'Did you mean "sha3-224" or "sha3-256"'),
        ("cases: {algorithms: md5, colour: 4}", "Remove it, or choose from algorithms, android"),
        ("cases: {algorithms: md5, library: openssl}", 'Did you mean "libraries"?'),
        ("cases:\n  algorithms:\n    - aes-*\n    - md6\n", 'mine.yaml:4: unknown algorithm "md6"'),
        ("cases:\n  - <<:\n      sizes: big\n    algorithms: md5", 'mine.yaml:3: "big" is not'),
        ("# é\ncases:\n\talgorithms: md5", r"mine.yaml:3: not valid YAML: found character '\t'"),
        ("cases: {algorithms: md5, <<: 3}", '"<<" merges only sections'),
    ],
)
def test_a_mistake_gets_its_line_and_no_misleading_advice(planned, content, message):
    with pytest.raises(InputError) as raised:
        planned(content)
    assert message in str(raised.value)


def test_a_damaged_suite_is_planned_or_refused(planned):
    sound = (
        "rounds: 2\ncases:\n  - &g {algorithms: [md5, 'sha3-*'], libraries: openssl}\n"
        "  - <<: *g\n    sizes: [32, 1KiB]\n    protocol: {native: {samples: 3}}\n"
    )
    refused = 0
    for seed in range(500):
        noise = random.Random(seed)
        at = noise.randrange(len(sound))
        piece = noise.choice([*"[]{}:,-?&*!|>#'\"\n\t%0 ", "", "<<", "*g", "!!null ", "---\n"])
        try:
            assert planned(sound[:at] + piece + sound[at + noise.randrange(3) :])
        except InputError as error:
            assert error.remedy
            refused += 1
    assert 0 < refused < 500
