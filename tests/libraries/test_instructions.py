"""QEMU's log of the code that ran shows which of a CPU's extensions were used."""

import re

import pytest

import needs
from cipherclock.build import native, sources, toolchain
from cipherclock.common.abi import host_abi
from payloads import NATIVE, command, failures, measure, select

CHEAP_TO_BUILD = ("openssl", "mbedtls", "wolfcrypt")
LIBRARIES = [
    pytest.param(name, marks=[] if name in CHEAP_TO_BUILD else [pytest.mark.exhaustive])
    for name in NATIVE
    # It has one AES mode, no switch and no instructions for hashes, and so a test of its own.
    if name != "libsodium"
]
MODES = ["aes-128-gcm", "aes-256-cbc", "aes-128-ctr"]
# Mask and bits of each encoding. The mnemonic of PMULL is also that of plain NEON's 8-bit form.
ARM64 = {
    "aese": (0xFFFFFC00, 0x4E284800),
    "aesd": (0xFFFFFC00, 0x4E285800),
    "pmull": (0xBFE0FC00, 0x0EE0E000),
}
HASHING = {
    "sha256h": (0xFFE0FC00, 0x5E004000),
    "sha512h": (0xFFE0FC00, 0xCE608000),
    "rax1": (0xFFE0FC00, 0xCE608C00),
}
# Keccak by the SHA-3 instructions suits only Apple's cores, so no library may use `rax1`.
HASHES_WITH = {
    "openssl": {"sha256h", "sha512h"},
    "boringssl": {"sha256h", "sha512h"},
    "mbedtls": {"sha256h", "sha512h"},
    "wolfcrypt": {"sha256h", "sha512h"},
    "cryptopp": {"sha256h"},
}


def traced(library, plans, log, cpu="cortex-a53", abi="arm64-v8a"):
    emulator, *_, program = command(library, abi)
    cases = measure([emulator, "-cpu", cpu, "-d", "in_asm", "-D", log, program], plans)
    assert {case["status"] for case in cases} == {"measured"}
    return log.read_text()


def executed(library, hardware, log):
    plans = select(library, MODES, sizes=[1024], hardware=hardware)
    return among(ARM64, traced(library, plans, log))


def among(encodings, trace):
    words = {int(word, 16) for word in re.findall(r"(?m)^0x\w+:\s+(\w{8})\s", trace)}
    assert len(words) > 1000
    return {
        name for name, (mask, bits) in encodings.items() if any(w & mask == bits for w in words)
    }


@pytest.mark.parametrize("library", LIBRARIES)
def test_arm64_uses_the_instructions_where_it_may(library, tmp_path):
    assert executed(library, "auto", tmp_path / "log") == {"aese", "aesd", "pmull"}


@pytest.mark.parametrize("library", LIBRARIES)
def test_arm64_uses_none_when_they_are_off(library, tmp_path):
    kept = {"pmull"} if library == "cryptopp" else set()
    assert executed(library, "off", tmp_path / "log") == kept


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(("cpu", "offered"), [("max", set(HASHING)), ("cortex-a53", {"sha256h"})])
def test_arm64_hashes_with_the_extensions_that_the_core_has(library, cpu, offered, tmp_path):
    hashes = ["sha-256", "sha-512", *(["sha3-256"] if library != "boringssl" else [])]
    trace = traced(library, select(library, hashes, sizes=[1024]), tmp_path / "log", cpu)
    assert among(HASHING, trace) == HASHES_WITH[library] & offered


@pytest.mark.parametrize(("cpu", "expected"), [("max", {"sqrdmlsh"}), ("cortex-a53", set())])
def test_arm64_wolfcrypt_uses_rdm_in_ml_kem_but_no_sha_3_instruction(cpu, expected, tmp_path):
    later = {"rax1": HASHING["rax1"], "sqrdmlsh": (0xBF00F400, 0x2F00F000)}
    plans = select("wolfcrypt", "ml-kem-768")
    assert among(later, traced("wolfcrypt", plans, tmp_path / "log", cpu)) == expected


@pytest.mark.exhaustive
def test_arm64_libsodium_uses_the_instructions_for_gcm(tmp_path):
    trace = traced("libsodium", select("libsodium", "aes-256-gcm", sizes=[1024]), tmp_path / "log")
    assert among(ARM64, trace) == {"aese", "pmull"}


def test_arm64_openssl_reads_the_cores_model(tmp_path):
    trace = traced("openssl", select("openssl", "md5", sizes=[16]), tmp_path / "log")
    assert among({"mrs midr_el1": (0xFFFFFFE0, 0xD5380000)}, trace)


@pytest.mark.parametrize(
    ("cpu", "hardware", "expected"),
    [("max", "auto", {"aese"}), ("max", "off", set()), ("cortex-a9", "auto", set())],
)
def test_32_bit_wolfcrypt_chooses_aes_instructions_as_it_runs(cpu, hardware, expected, tmp_path):
    plans = select("wolfcrypt", MODES, sizes=[1024], hardware=hardware)
    if hardware == "auto":
        plans += select("wolfcrypt", "sha-256", sizes=[1024])
    trace = traced("wolfcrypt", plans, tmp_path / "log", cpu, "armeabi-v7a")
    assert among({"aese": (0xFFBF0FD0, 0xF3B00300)}, trace) == expected


@pytest.mark.skipif(host_abi() != "x86_64", reason="needs the x86-64 payloads")
@pytest.mark.parametrize("library", ["openssl", "boringssl", "wolfcrypt", "cryptopp"])
@pytest.mark.parametrize(("hardware", "expected"), [("auto", True), ("off", False)])
def test_x86_uses_them_unless_they_are_off(library, hardware, expected, tmp_path):
    log = tmp_path / "log"
    # QEMU offers VAES without VPCLMULQDQ, which wolfCrypt takes to come together.
    needs.installed("qemu-x86_64-static")
    emulator = ["qemu-x86_64-static", "-cpu", "max,-vaes", "-d", "in_asm", "-D", log]
    plans = select(library, MODES, sizes=[1024], hardware=hardware)
    cases = measure([*emulator, *command(library)], plans)
    assert {case["status"] for case in cases} == {"measured"}
    assert ("aesenc" in log.read_text()) == expected
    assert ("pclmul" in log.read_text()) == (expected or library == "cryptopp")


@pytest.mark.parametrize(
    ("library", "abi"),
    [("bouncycastle", None), ("mbedtls", "armeabi-v7a")],
)
def test_a_library_without_a_switch_says_so(library, abi):
    cases = measure(command(library, abi), select(library, MODES, sizes=[16], hardware="off"))
    assert {case["status"] for case in cases} == {"unsupported"}
    assert "no switch" in cases[0]["reason"]


@pytest.mark.parametrize("library", ["openssl", "platform", "conscrypt"])
def test_a_launch_that_lacks_the_switch_is_not_measured_as_off(library):
    plans = select(library, "aes-128-gcm", sizes=[16], hardware="off")
    unset = ["env", "-u", "OPENSSL_ia32cap", "-u", "JAVA_TOOL_OPTIONS"]
    assert {case["status"] for case in measure([*unset, *command(library)], plans)} == {
        "unsupported"
    }


# QEMU interrupts code only where a jump leads, and GCM's loop starts with another instruction.
@pytest.mark.parametrize(
    ("abi", "algorithm"), [*((None, each) for each in MODES), ("arm64-v8a", "aes-256-cbc")]
)
def test_a_switch_that_does_nothing_fails(abi, algorithm):
    plans = select("openssl", algorithm, sizes=[16384], hardware="off", operations="encrypt")
    assert "software" in measure(command("openssl", abi), plans)[0]["check"]
    hides_nothing = ["env", "OPENSSL_ia32cap=~0", "OPENSSL_armcap=63"]
    [case] = measure([*hides_nothing, *command("openssl", abi)], plans)
    assert case["reason"] == "AES instructions ran, though they were to be switched off"


@pytest.mark.exhaustive
def test_a_switch_in_java_that_does_nothing_fails():
    timing = {"samples": 200, "calls": 1000, "warmup_ms": 0}
    plans = select(
        "platform", "aes-128-ctr", timing, sizes=[4096], hardware="off", operations="encrypt"
    )
    hides_nothing = ["env", "JAVA_TOOL_OPTIONS=-Dunread=-XX:-UseAES"]
    [case] = measure([*hides_nothing, *command("platform")], plans)
    assert "too fast for software" in case["reason"]


def test_the_instructions_are_looked_for_in_every_scope(tmp_path):
    choices = {"scopes": ["message", "setup", "file"], "associated_bytes": 16, "hardware": "off"}
    cases = measure(command("openssl"), select("openssl", MODES, sizes=[64], **choices), tmp_path)
    assert all("software" in case["check"] for case in cases), failures(cases)


def test_desktop_java_passes_with_the_instructions_off():
    cases = measure(command("platform"), select("platform", MODES, sizes=[64], hardware="off"))
    assert failures(cases) == []
    assert {case["status"] for case in cases} == {"measured"}


def test_off_is_not_planned_for_a_cipher_that_never_uses_them():
    assert select("openssl", "chacha20-poly1305", hardware="off") == []


@pytest.mark.skipif(host_abi() != "x86_64", reason="needs the x86-64 payloads")
def test_x86_does_not_rotate_by_the_slow_double_shift(tmp_path):
    log = tmp_path / "log"
    needs.installed("qemu-x86_64-static")
    emulator = ["qemu-x86_64-static", "-cpu", "max", "-d", "in_asm", "-D", log]
    measure([*emulator, *command("mbedtls")], select("mbedtls", "sha-256", sizes=[64]))
    mnemonics = re.findall(r"\b(ro[lr]|sh[lr]d)[lq]?\b", log.read_text())
    assert sum(name.startswith("ro") for name in mnemonics) > 0.9 * len(mnemonics) > 50


@pytest.mark.skipif(host_abi() != "x86_64", reason="needs the x86-64 payloads")
def test_x86_openssl_has_its_avx_512_code_for_chacha20_poly1305():
    """QEMU cannot run it, so this looks for its names."""
    built = native.library("openssl", toolchain.zig("x86_64"), sources.pinned("openssl"))
    archive = (built / "library.a").read_bytes()
    assert b"ChaCha20_16x" in archive and b"poly1305_blocks_vpmadd52" in archive
