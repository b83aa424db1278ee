"""Recorded answers stand in for the host's reference code, so they need evidence of their own."""

import subprocess
import zlib
from pathlib import Path

import pytest

from cipherclock.build import native, toolchain
from cipherclock.catalogue import ALGORITHMS, known_answers
from cipherclock.common.abi import host_abi
from cipherclock.device.job import launch_line
from cipherclock.reference import ciphers, data
from launches import planned

# Key, plaintext and ciphertext, from each cipher's designers, as Crypto++'s test data has them.
ZERO = "00" * 16
COUNTING = bytes(range(32)).hex()
RC6_KEY = "0123456789abcdef0112233445566778899aabbccddeeff01032547698badcfe"
RC6_TEXT = "02132435465768798a9bacbdcedfe0f1"
BLOCKS = [
    ("rc6", RC6_KEY[:32], RC6_TEXT, "524e192f4715c6231f51f6367ea43f18"),
    ("rc6", RC6_KEY[:48], RC6_TEXT, "688329d019e505041e52e92af95291d4"),
    ("rc6", RC6_KEY, RC6_TEXT, "c8241816f0d7e48920ad16a1674e5d48"),
    ("twofish", ZERO, ZERO, "9f589f5cf6122c32b6bfec2f2ae8c35a"),
    ("twofish", "00" * 24, ZERO, "efa71f788965bd4453f860178fc19101"),
    ("twofish", "00" * 32, ZERO, "57ff739d4dc92c1bd7fc01700cc8216f"),
    ("speck128", COUNTING[:32], b" made it equival".hex(), "180d575cdffe60786532787951985da6"),
    ("speck128", COUNTING[:48], b"ent to Chief Har".hex(), "86183ce05d18bcf9665513133acfe41b"),
    ("speck128", COUNTING, b"pooner. In those".hex(), "438f189c8db4ee4e3ef5c00504010941"),
    (
        "lea",
        "07ab6305b025d83f79addaa63ac8ad00",
        "f28ae3256aad23b415e028063b610c60",
        "64d908fcb7ebfef90fd670106de7c7c5",
    ),
    (
        "lea",
        "1437af533069bd7525c1560c78bad2a1e534671c007ef27c",
        "1cb4f4cb6c4bdb5168ea8409727bfd51",
        "69725c6df912f8b70eb511e6663c5870",
    ),
    (
        "lea",
        "4f6779e2bd1e9319c63015acffefd7a791f0ed59df1b700769fe82e2f0668c35",
        "dc31cae3da5e0a11c966b020d7cffede",
        "eda2042098f667e857a02db8caa7dff2",
    ),
]
PKCS12 = [each for each in ALGORITHMS.values() if each.derivation == "pkcs12"]


@pytest.mark.parametrize(("primitive", "key", "plaintext", "ciphertext"), BLOCKS)
def test_the_block_ciphers_give_their_designers_vectors(primitive, key, plaintext, ciphertext):
    adapter = Path(__file__).with_name("adapters") / "blocks.cpp"
    program = native.harness("cryptopp", toolchain.zig(host_abi()), [adapter])
    usual = launch_line.line(planned("cryptopp", "aes-128-ecb", "encrypt", [16]), [16], "test")
    words = dict(word.split("=") for word in usual.split()) | {
        "primitive": primitive,
        "key.secret": key,
        "inputs": "given",
        "input0": ZERO,
        "input1": "ff" * 16,
        "input2": plaintext,
        "output_digest": zlib.crc32(bytes.fromhex(ciphertext)),
    }
    line = " ".join(f"{name}={value}" for name, value in words.items()) + "\n"
    done = subprocess.run([program], input=line, capture_output=True, text=True, check=True)
    assert '"status":"measured"' in done.stdout


def derived_by_openssl(algorithm, salt, iterations, purpose, size_bytes):
    password = (data.password(algorithm.name).decode() + "\0").encode("utf-16-be")
    options = {
        "digest": algorithm.digest,
        "hexpass": password.hex(),
        "hexsalt": salt.hex(),
        "iter": iterations,
        "id": purpose,
    }
    words = [word for name, value in options.items() for word in ("-kdfopt", f"{name}:{value}")]
    command = ["openssl", "kdf", "-binary", "-keylen", str(size_bytes), *words, "PKCS12KDF"]
    return subprocess.run(command, capture_output=True, check=True).stdout


@pytest.mark.parametrize("iterations", [1000, 10000])
@pytest.mark.parametrize(
    "algorithm",
    [each for each in PKCS12 if each.primitive != "twofish"],
    ids=lambda each: each.name,
)
def test_the_pkcs12_answers_follow_from_openssls_derivation(algorithm, iterations):
    salt = data.nonce(algorithm.nonce_bytes, known_answers.SEED)
    key = derived_by_openssl(algorithm, salt, iterations, 1, algorithm.key_bits // 8)
    nonce = derived_by_openssl(algorithm, salt, iterations, 2, ciphers.block_bytes(algorithm))
    message = data.message(known_answers.MESSAGE_BYTES, known_answers.SEED)
    sealed = ciphers.encrypt(algorithm, key, nonce, message)
    assert data.digest(sealed) == known_answers.digest(algorithm, iterations)
