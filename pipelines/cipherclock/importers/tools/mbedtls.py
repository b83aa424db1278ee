"""The output of mbedTLS's programs/test/benchmark."""

import re
from collections.abc import Sequence
from pathlib import Path

from cipherclock.importers.benchmark import Benchmark
from cipherclock.importers.columns import quoted
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.tools import labels
from cipherclock.importers.tools.labels import Meaning
from cipherclock.importers.tools.log import BENCHMARK_PROGRAM, Log

TOOL = "mbedTLS's benchmark"
_CALLS = r"public|private|sign|verify|(?:full |static |ephemeral )?handshake"
SIGN = re.compile(rf"(?im)^[^:\n]{{1,40}}: ?\S+ (ki?b/s|({_CALLS})/s)")

# BUFSIZE in its source, so a rate in KiB is one of calls. The program does not print it.
_SIZE_BYTES = 1024
# It rounds a rate down to a whole number, so one below this may be 5% out.
_COARSE_RATE = 20
_ROW = re.compile(r"([^:]{1,40}?) ?: ?(.*)")
# PolarSSL wrote Kb for the same unit, and ports write KB and decimals.
_RATE = r"[0-9]{1,15}(?:\.[0-9]{1,9})?"
_BULK = re.compile(rf"({_RATE}) ki?b/s(?:,.*)?")
_PUBLIC_KEY = re.compile(rf"({_RATE}) ({_CALLS})/s\b.*")
_NAMES = {"3des": "3des-192-cbc", "des": "des-cbc"}


def read(path: Path, lines: Sequence[str], left_out: LeftOut) -> list[Benchmark]:
    def take(text: str) -> None:
        row = _ROW.fullmatch(text)
        label, result = (row[1], row[2].lower()) if row else ("", "")
        if not (labels.is_algorithm(label) or result.endswith("cycles/byte")):
            log.other(text)
        elif bulk := _BULK.fullmatch(result):
            _add(log, label, _bulk(label), _SIZE_BYTES, bulk[1])
        elif calls := _PUBLIC_KEY.fullmatch(result):
            _add(log, f"{label} {calls[2]}", _public_key(label, calls[2]), 0, calls[1])
        elif result.startswith(("failed", "feature not supported")):
            raise log.error(f"{quoted(label)} did not run")
        elif not result or SIGN.match(text) or re.fullmatch(r"\d+( k\S*)?|.*cycles/byte", result):
            raise log.error(f"{quoted(text)} is a damaged row")
        else:
            log.other(text)

    log = Log(path, "mbedtls", BENCHMARK_PROGRAM, left_out)
    log.read(lines, take)
    found = log.finish()
    for each in found:
        each.is_rate = bool(each.size_bytes)
    return found


def _add(log: Log, name: str, meaning: Meaning, size_bytes: int, rate: str) -> None:
    if 0 < (calls_per_s := float(rate)) < _COARSE_RATE and rate.isdecimal():
        log.warn_once(
            f"the program rounds rates down to whole numbers, so those under {_COARSE_RATE} a "
            "second, as here, give times that may be more than 5% too long."
        )
    log.add(name, meaning, size_bytes, 1e9 / calls_per_s if calls_per_s else 0)


def _bulk(label: str) -> Meaning:
    name = labels.algorithm(label).replace("cfb128", "cfb")
    # It puts the key size last: AES-CBC-128.
    name = re.sub(r"^(aes|aria|camellia|blowfish)-(.+)-(\d+)$", r"\1-\3-\2", name)
    name = _NAMES.get(name, name)
    return Meaning(name, labels.cipher_operation(name))


def _public_key(label: str, call: str) -> Meaning:
    name = labels.algorithm(label)
    if call in ("public", "private"):
        return Meaning(f"{name}-raw", "encrypt" if call == "public" else "decrypt")
    if call in ("sign", "verify"):
        return Meaning(name, call)
    name, ephemeral = re.subn(r"^((?:ec)?dh)e-", r"\1-", name)
    name = re.sub(r"^ecdh-(?:x|curve)(25519|448)$", r"x\1", name)
    variant = "both sides" if call == "full handshake" else "new key" if ephemeral else ""
    return Meaning(name, "agree", variant)
