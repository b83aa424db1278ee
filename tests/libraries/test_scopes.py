"""What the clock includes beyond one message: setting up, files, round trips, new keys."""

import itertools
import os
import random
import shutil

import pytest

import launches
from cipherclock.plan.timing import Timing
from payloads import JAVA, NATIVE, command, failures, measure, measured, select

CIPHERS = [
    *("aes-128-gcm", "aes-256-ecb-pkcs5", "aes-128-cbc-iso10126", "3des-192-cbc-pkcs5", "rc4-128"),
    *("aes-128-ctr", "chacha20-poly1305", "twofish-128-gcm", "pbe-sha-aes-128", "ecies-secp160r1"),
    *("aes-256-gcm-siv", "xchacha20-poly1305", "*-stream"),
]
DIRECTIONS = ["encrypt", "decrypt", "round-trip"]
HARNESSES = ["openssl", "platform"]


@pytest.mark.parametrize("library", NATIVE + JAVA)
def test_every_scope_passes_the_output_check(library, tmp_path):
    sizes = {"sizes": [5, 5000], "operations": DIRECTIONS}
    others = ["sha-256", "hmac-sha256", "rsa-2048-oaep-sha1", "ecdsa-p256-sha256", "x25519"]
    others += [
        "dh-2048",
        "ecdh-p256",
        "ecies",
        "ed25519",
        "ml-kem-768",
        "ml-dsa-65",
        "pbkdf2-sha256",
        "hkdf-sha256",
        "x25519-ml-kem-768",
    ]
    plans = [
        *select(library, CIPHERS, scopes=["message", "setup"], **sizes),
        *select(library, CIPHERS, scopes="file", buffers=["whole", 1000], **sizes),
        *select(library, CIPHERS, scopes="file", content=["text", "zeros"], **sizes),
        *select(library, CIPHERS, scopes=["setup", "file"], new_key=True, **sizes),
        *select(
            library,
            ["aes-128-gcm", "aes-128-gcm-siv", "chacha20-poly1305"],
            associated_bytes=16,
            **sizes,
        ),
        *select(library, others, scopes="setup", sizes=[32]),
    ]
    cases = measure(command(library), plans, tmp_path)
    assert failures(cases) == []
    assert {("aes-128-gcm", "round-trip"), ("xchacha20-poly1305", "round-trip")} & measured(cases)
    variants = {case["variant"] for case in cases if case["status"] == "measured"}
    assert {"", "text", "zeros", "new key", "16 B associated", "1 kB buffer"} <= variants
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("library", "algorithm"),
    [
        ("openssl", "aes-256-gcm"),
        ("wolfcrypt", "chacha20-poly1305"),
        ("libsodium", "xchacha20-poly1305-stream"),
        ("tink", "aes-256-gcm-hkdf-stream"),
    ],
)
def test_an_aead_takes_pieces_that_split_its_tags_and_segments(library, algorithm, tmp_path):
    # These end on a segment of each stream, and a byte beyond.
    choices = {"sizes": [9, 4040, 4041, 8192, 8193], "buffers": [7, 4096, 5000]}
    plans = select(library, algorithm, scopes="file", associated_bytes=5, **choices)
    cases = measure(command(library), plans, tmp_path)
    assert [case["reason"] for case in cases] == [""] * 30


@pytest.mark.parametrize("library", HARNESSES)
def test_files_go_to_the_chosen_folder_or_the_case_is_unsupported(library, tmp_path):
    card = tmp_path / "my card"
    card.mkdir()
    untouched_ns = 10**18
    os.utime(card, ns=(untouched_ns, untouched_ns))
    storage = {"sd-card": str(card), "absent": str(tmp_path / "absent")}
    plans = select(
        library, "aes-128-ctr", operations="encrypt", sizes=[100], scopes="file", storage=storage
    )
    on_card, absent = measure(command(library), plans, tmp_path)
    assert (on_card["variant"], on_card["status"]) == ("sd-card", "measured")
    assert card.stat().st_mtime_ns != untouched_ns
    assert absent["status"] == "unsupported"
    assert str(tmp_path) not in absent["reason"]


@pytest.mark.parametrize("library", HARNESSES)
def test_a_users_file_is_what_gets_encrypted(library, tmp_path):
    photo = tmp_path / "Holiday 1.JPG"
    photo.write_bytes(random.Random(1).randbytes(3001))
    plans = select(library, "aes-128-gcm", scopes="file", files=[photo])
    copy = tmp_path / plans[0].variant.own_file(3001).on_device
    copy.parent.mkdir()
    shutil.copyfile(photo, copy)
    cases = measure(command(library), plans, tmp_path)
    assert {(case["variant"], case["size_bytes"], case["status"]) for case in cases} == {
        ("jpg file", 3001, "measured")
    }
    copy.write_bytes(bytes(3001))
    assert {case["status"] for case in measure(command(library), plans, tmp_path)} == {"failed"}


@pytest.mark.parametrize("library", HARNESSES)
def test_a_fixed_count_is_kept_and_pauses_come_between_samples(library):
    protocol = {"samples": 4, "calls": 3, "pause_ms": 20, "warmup_ms": 0}
    [case] = measure(command(library), select(library, "md5", sizes=[16], timing=protocol))
    calls, starts_ns, *_ = zip(*case["samples"], strict=True)
    assert calls == (3, 3, 3, 3)
    # A sleep is never shorter than asked, however busy the machine.
    assert starts_ns[-1] - starts_ns[0] >= 3 * 20e6


@pytest.mark.parametrize("library", ["mbedtls", "platform"])
def test_an_output_file_is_made_anew_since_a_truncated_one_is_flushed(library, tmp_path):
    plans = select(library, "aes-128-ctr", sizes=[64], scopes="file", operations="encrypt")
    kept = tmp_path / "kept"
    kept.write_text("old")
    # Every name that the payload may write to is a second name of this file.
    for numbers in itertools.product(range(4), repeat=3):
        for count in (2, 3):
            link = tmp_path / "-".join(["cipherclock-scratch", *map(str, numbers[:count])])
            if not link.exists():
                link.hardlink_to(kept)
    links = kept.stat().st_nlink
    assert failures(measure(command(library), plans, tmp_path)) == []
    assert kept.stat().st_nlink < links
    assert kept.read_bytes() == b"old"


def test_a_provider_that_refuses_a_repeated_nonce_passes_after_any_number_of_calls():
    plans = [
        launches.planned("platform", "chacha20-poly1305", "decrypt", [64], "jvm", timing)
        for samples in range(2, 10)
        for timing in [Timing(samples=samples, batch_ms=1e-6, warmup_ms=0)]
    ]
    assert [case["reason"] for case in launches.launch(command("platform"), *plans)] == [""] * 8
