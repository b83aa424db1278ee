import re
import shutil
from pathlib import Path

from benchmarks.upstream.comparison import MAKE, Comparison, built
from cipherclock import catalogue
from cipherclock.build import tools
from cipherclock.reference import keys

_SECONDS_PER_CASE = "0.05"
# It has no option to choose a case, so a function of each file is made to skip all but one.
_ONLY = {
    "bench1.cpp": ("BenchMarkByNameKeyLess", "factoryName", "SHA-256"),
    "bench2.cpp": ("BenchMarkByName2", 'displayName ? displayName : ""', "AES/GCM"),
    "bench3.cpp": ("BenchMarkCrypto", "name", "RSA 2048"),
}
# It has no messages, but feeds one endless stream 2 KiB at a time. Ours adds a nonce and a tag.
_SIZE_BYTES = 16384
_RSA, _RSA_MESSAGE_BYTES = "rsa-2048-oaep-sha1", 16


def _build(tree: Path, out: Path) -> None:
    for file, (function, name, wanted) in _ONLY.items():
        skip = f'if (std::string({name}) != "{wanted}") return;'
        start = rf"(?m)^void {function}\(.*\n\{{"
        code, found = re.subn(start, rf"\g<0>{skip}", (tree / file).read_text())
        assert found == 1, f"{file} no longer has {function}"
        # A case that is skipped would throw, for leaving its parameters unused.
        (tree / file).write_text(re.sub(r"BenchMarkByName.*MakeParameters.*", ";", code))
    tools.run([*MAKE, "cryptest.exe"], tree, {"CXXFLAGS": "-DNDEBUG -O3 -g0"})
    shutil.copy(tree / "cryptest.exe", out)
    shutil.copytree(tree / "TestData", out / "TestData")
    # Its own key has the exponent 17, which makes blinding and checking a result cheaper.
    key = keys.pair(catalogue.ALGORITHMS[_RSA]).export_key("DER", pkcs=8)
    (out / "TestData/rsa2048.dat").write_text(key.hex())


def comparisons() -> list[Comparison]:
    program = built("cryptopp", _build) / "cryptest.exe"

    def bulk(algorithm: str, operation: str, group: str, label: str) -> Comparison:
        return Comparison(
            algorithm,
            operation,
            _SIZE_BYTES,
            [program, group, _SECONDS_PER_CASE],
            rf"<TD>{label}<TD>[^<]*<TD>(\d+)\D",
            lambda mebibytes_per_s: 1e9 * _SIZE_BYTES / 2**20 / mebibytes_per_s,
            "cryptest, a stream",
        )

    return [
        bulk("aes-128-gcm", "encrypt", "b2", "AES/GCM"),
        bulk("sha-256", "hash", "b1", "SHA-256"),
        Comparison(
            _RSA,
            "decrypt",
            _RSA_MESSAGE_BYTES,
            [program, "b3", _SECONDS_PER_CASE],
            r"<TD>RSA 2048 Decryption<TD>([\d.]+)\n",
            lambda time_ms: 1e6 * time_ms,
            "cryptest",
        ),
    ]
