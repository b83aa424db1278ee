"""The output of wolfCrypt's benchmark, as text or with `-csv`."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from cipherclock.importers.benchmark import Benchmark
from cipherclock.importers.columns import quoted
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.identity import fingerprint
from cipherclock.importers.naming.names import UNKNOWN, operation_named
from cipherclock.importers.tools import labels
from cipherclock.importers.tools.labels import Meaning
from cipherclock.importers.tools.log import BENCHMARK_PROGRAM, Log

TOOL = "wolfCrypt's benchmark"
_CSV_HEADER = (
    r'(?:"?a?sym"?[,; ])?"?algorithm"?(?: (?=[,;]))?([,; ]) ?"?'
    r'(?:hw/sw|key size[",; ]+operation[",; ]+(?:avg|ops|hw)'
    r"|(?:[kmg]b|bytes)/s)"
)
SIGN = re.compile(
    rf"(?im)wolfcrypt benchmark \(block|^{_CSV_HEADER}| took \S+ sec(onds, \S+ \w+/s|, avg )"
)

_NUMBER = r"[0-9]{1,20}(?:[.,][0-9]{1,20})?"
_BANNER = re.compile(r"(?i)wolfcrypt benchmark \(block bytes ([0-9]{1,12})\b")
_VERSION = re.compile(r"(?i)wolfssl version (\d{1,4}(?:\.\d{1,4})+)")
_BUILD = re.compile(r"(?i)math:|single precision:|assembly speedups:|cpu:")
_OWN = re.compile(r"(?i)benchmark complete|this format allows|a?symmetric ciphers:")
_BULK = re.compile(
    rf"(?i)(.+) {_NUMBER} \w+ took {_NUMBER} seconds, ({_NUMBER}) (bytes|[kmg]i?b)/s\b.*"
)
_PUBLIC_KEY = re.compile(
    rf"(?i)(.+) \d+ ops took {_NUMBER} sec, avg ({_NUMBER}) ms, ({_NUMBER}) ops/sec\b.*"
)
_FAILED = re.compile(r"(?i)benchmark (.+) failed: -\d+")
# Its PBKDF2 row counts the bytes of derived keys, and not blocks.
_DERIVED_KEY_BYTES = 32
# By 5.5.3 it wrote MiB, and MB only under -base10. Before 5.5 it wrote MB for 2^20 bytes.
_LAST_BINARY_MB, _FIRST_DECIMAL_MB = (5, 4, 0), (5, 5, 3)
# Faster than any processor's clock, but not 1,024 times as fast as a microcontroller's.
_IMPOSSIBLE_HZ = 15e9

# What the rows mean, after wolfcrypt/benchmark/benchmark.c.
_BULK_NAMES = {
    "sha": "sha-1",
    "hmac-sha": "hmac-sha1",
    "chacha": "chacha20",
    "cha-poly": "chacha20-poly1305",
    "3des": "3des-192-cbc",
    # It counts both halves of the key, and others one.
    **{f"aes-{2 * bits}-siv": f"aes-{bits}-siv" for bits in (128, 192, 256)},
}
_DIRECTIONS = {"enc": "encrypt", "dec": "decrypt"}
# Ways to call an algorithm, which come before or after the direction.
_MANNER = re.compile(r"-(no-aad|custom|stream|ex|iv16|hw|sw)(?=-|$)")
_OPERATION = "public|private|key gen|key generation|agree|sign|verify|(?:en|de)c(?:rypt|ap)"
_PUBLIC_KEY_LABEL = re.compile(rf"(.+) (\d+) ({_OPERATION})(?:[ -](.+))?")
_CURVE_SCHEMES = {"ecc": "ec", "ecdhe": "ecdh", "ecdsa": "ecdsa"}


def read(path: Path, lines: Sequence[str], left_out: LeftOut) -> list[Benchmark]:
    reader = _Reader(Log(path, "wolfcrypt", BENCHMARK_PROGRAM, left_out))
    reader.log.read(lines, reader.take)
    return reader.log.finish()


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log = log
        self._block_bytes = 0
        self._version = self._build = self._threads = ""
        self._banner_is_whole = False
        self._separator = ","
        self._columns: list[str] = []

    def take(self, text: str) -> None:
        if self._banner(text) or _OWN.match(text):
            return
        if header := re.match(_CSV_HEADER, text.lower()):
            self._separator = header[1]
            self._columns = self._cells(text.lower())
        elif row := _BULK.fullmatch(text):
            self._bulk(row[1], _number(row[2]) * self._unit_bytes(row[3]))
        elif row := _PUBLIC_KEY.fullmatch(text):
            self._public_key(row[1], _number(row[2]), _number(row[3]))
        elif failed := _FAILED.search(text):
            raise self.log.retract(failed[1])
        elif re.search(r"(?i)\d (\w+b|bytes|ops) took\b", text):
            raise self.log.error(f"{quoted(text)} is a damaged row")
        elif not self._csv_row(text):
            self.log.other(text)

    def _banner(self, text: str) -> bool:
        version, block = _VERSION.search(text), _BANNER.search(text)
        if threads := re.fullmatch(r"(?i)cpus: (\d+)", text):
            self._threads = "" if threads[1] == "1" else f"threads={threads[1]}"
        if not (version or block or _BUILD.match(text)):
            return bool(threads)
        if self._banner_is_whole and (version or block):
            self._version = self._build = self._threads = ""
            self._banner_is_whole, self._columns = False, []
        self.log.start_run()
        if version:
            self._version = version[1]
        elif block:
            self._block_bytes, self._banner_is_whole = int(block[1]), True
        else:
            self._build = fingerprint(self._build + text.lower())
        return True

    def _cells(self, text: str) -> list[str]:
        if self._separator == " ":
            cause = "wolfCrypt's CSV has been saved with tabs or spaces between its cells"
            raise self.log.error(cause, "Save it with commas.")
        rows = csv.reader([text], delimiter=self._separator, skipinitialspace=True)
        return [cell.strip() for cell in next(rows)]

    def _csv_row(self, text: str) -> bool:
        if not self._columns or not re.search(rf'{self._separator} ?"?\d', text):
            return False
        cells = self._cells(text)
        row = dict(zip(self._columns, cells, strict=False))
        parts = (row.get(name, "") for name in ("algorithm", "key size", "operation", "hw/sw"))
        label = " ".join(" ".join(parts).split())
        numbers = {key: _number(cell) for key, cell in row.items() if re.fullmatch(_NUMBER, cell)}
        unit = next((key for key in numbers if re.fullmatch(r"([kmg]b|bytes)/s", key)), "")
        is_aligned = len(cells) >= len(self._columns) - 1 and not any(cells[len(row) :])
        is_plain = row.get("key size", "0").isdecimal() and ("avg ms" in row) == (
            "avg ms" in numbers
        )
        fits = label and is_aligned and is_plain and not row.get("")
        if fits and "ops/sec" in numbers:
            self._public_key(label, numbers.get("avg ms", 0), numbers["ops/sec"])
        elif fits and numbers.get("seconds_total") and "bytes_total" in numbers:
            self._bulk(label, numbers["bytes_total"] / numbers["seconds_total"])
        elif fits and unit:
            self._csv_bulk(label, numbers[unit], unit, numbers.get("cycles per byte", 0))
        else:
            raise self.log.error(f"{quoted(text)} does not fit the header above it")
        return True

    def _csv_bulk(self, label: str, rate: float, unit: str, cycles_per_byte: float) -> None:
        """The header says MB/s, but a row that did under a MiB in all is in KiB/s."""
        base = 1000 if self.log.command.has("-base10") else 1024
        bytes_per_s = rate * base ** "bkmg".index(unit[0])
        if cycles_per_byte:
            while bytes_per_s * cycles_per_byte > _IMPOSSIBLE_HZ:
                bytes_per_s /= base
        elif unit == "mb/s" and label.lower().startswith("pbkdf2"):
            raise self.log.error(f"{quoted(label)} has no certain unit in the CSV")
        elif unit == "mb/s" and 0 < self._block_bytes < 1 << 20:
            self.log.warn_once(
                "the rates are read as MiB/s, but this CSV gives a row slower than 1 MiB/s in "
                "KiB/s without saying so. On a device that slow, run the benchmark without -csv."
            )
        self._bulk(label, bytes_per_s)

    def _unit_bytes(self, unit: str) -> int:
        version = tuple(map(int, self._version.split("."))) if self._version else ()
        if "i" in unit.lower() or unit.lower() == "bytes":
            base = 1024
        elif unit in ("kB", "mB") or self.log.command.has("-base10"):
            base = 1000
        else:
            base = 1000 if version >= _FIRST_DECIMAL_MB else 1024
            if not version or _LAST_BINARY_MB < version < _FIRST_DECIMAL_MB:
                self.log.warn_once(
                    "MB is read as 1,048,576 bytes, as old versions meant it. If the benchmark "
                    "ran with -base10, put its command line above the results."
                )
        return int(base ** "bkmg".index(unit[0].lower()))

    def _bulk(self, label: str, bytes_per_s: float) -> None:
        meaning = _bulk_meaning(label)
        if "wrap" in meaning.algorithm:
            raise self.log.error(f"{quoted(label)} ran at a size that the benchmark does not print")
        # Only the banner has the size. Without it, this is the time of a byte.
        size_bytes = 0 if meaning.operation == "derive-key" else self._block_bytes or None
        timed_bytes = 1 if size_bytes is None else size_bytes or _DERIVED_KEY_BYTES
        time_ns = 1e9 * timed_bytes / bytes_per_s if bytes_per_s else 0
        self._add(label, meaning, size_bytes, time_ns)

    def _public_key(self, label: str, mean_ms: float, calls_per_s: float) -> None:
        # Both have three decimals, so the larger is the more exact.
        time_ns = 1e9 / calls_per_s if calls_per_s > mean_ms else 1e6 * mean_ms
        self._add(label, _public_key_meaning(label), 0, time_ns)

    def _add(self, label: str, meaning: Meaning, size_bytes: int | None, time_ns: float) -> None:
        command = self.log.command
        is_whole = command.has("-dgst_full") and meaning.operation in ("hash", "mac")
        settings = {
            "version": self._version,
            "build": self._build,
            "digest": "full" if is_whole else "",
            "associated": "".join(command.values("-aad_size")),
        }
        if self._threads and not command.has("-threads"):
            meaning = meaning._replace(variant=f"{meaning.variant} {self._threads}".strip())
        # Each thread prints a row, so only a banner starts a run.
        self.log.add(label, meaning, size_bytes, time_ns, settings)


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _bulk_meaning(label: str) -> Meaning:
    name = labels.algorithm(label)
    variant = " ".join(_MANNER.findall(name))
    name = _MANNER.sub("", name)
    stem, _, direction = name.rpartition("-")
    if stem and direction in _DIRECTIONS:
        return Meaning(_BULK_NAMES.get(stem, stem), _DIRECTIONS[direction], variant)
    name = _BULK_NAMES.get(name, name)
    operation = "derive-key" if name == "pbkdf2" else labels.cipher_operation(name)
    return Meaning(name, operation, variant)


def _public_key_meaning(label: str) -> Meaning:
    """For a label of algorithm, strength and operation, such as `RSA 2048 public`."""
    if not (parts := _PUBLIC_KEY_LABEL.fullmatch(label.lower())):
        return Meaning(labels.algorithm(label), UNKNOWN)
    operation = operation_named(parts[3]) or ("encrypt" if parts[3] == "public" else "decrypt")
    return Meaning(_algorithm(parts[1], parts[2]), operation, parts[4] or "")


def _algorithm(name: str, strength: str) -> str:
    scheme, _, curve = (part.strip(" ]") for part in name.partition("["))
    if scheme in _CURVE_SCHEMES:
        # Old versions print only the bits, which several curves share.
        return labels.algorithm(f"{_CURVE_SCHEMES[scheme]} {curve or strength}")
    if name in ("curve", "ed"):
        return f"{'x' if name == 'curve' else 'ed'}{strength}"
    # After a parameter set, as in ML-KEM 768, the number is the level of security.
    return labels.algorithm(name if re.search(r"\d", name) else f"{name} {strength}")
