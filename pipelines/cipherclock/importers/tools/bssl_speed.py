"""The output of BoringSSL's `bssl speed`, as text or with `-json`, after tool/speed.cc."""

import re
from collections.abc import Sequence
from pathlib import Path

from cipherclock.importers.benchmark import Benchmark, check_count
from cipherclock.importers.columns import quoted
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.naming.names import UNKNOWN, operation_named
from cipherclock.importers.tools import labels
from cipherclock.importers.tools.json_tree import Node
from cipherclock.importers.tools.labels import Meaning
from cipherclock.importers.tools.log import Log

TOOL = "bssl speed"
SIGN = re.compile(r"(?im)^did \S+ .{1,200} operations in ")

_PROGRAM = re.compile(r"\b(bssl[\w.-]{0,20}) speed\b")
_ROW = re.compile(r"(?i)did ([0-9]{1,20}) (.+) operations in ([0-9]{1,20}) ?us\b.*")
_KEYGEN_SPREAD = re.compile(r"(?i)min: \d+us, median: ")
_SIZE = re.compile(r"(?i) \(([0-9]{1,20}) bytes?\)")
_OPERATION = "seal|open|(?:en|de)crypt|signing|sign|verify|key generation|key-?gen|generate"
_WITH_OPERATION = re.compile(rf"([^+]+?) ({_OPERATION}|(?:en|de)caps?)(?: \(?([^+()]+)\)?)?")
_SPECIAL = {
    "curve25519 arbitrary point multiplication": Meaning("x25519", "agree"),
    "curve25519 base-point multiplication": Meaning("x25519", "keygen"),
}
# AWS-LC's fork of the tool, which can be built against any of three libraries, names the API.
_FORK = re.compile(r"(aead|evp)-")


def read(path: Path, lines: Sequence[str], left_out: LeftOut) -> list[Benchmark]:
    def take(text: str) -> None:
        if row := _ROW.fullmatch(text):
            _add(log, row[2], float(row[1]), float(row[3]), None)
        elif SIGN.match(text) or re.match(r"(?i)did \d+ \w", text):
            raise log.error(f"{quoted(text)} is a damaged row")
        elif not _KEYGEN_SPREAD.match(text):
            log.other(text)

    log = Log(path, "boringssl", _PROGRAM, left_out)
    log.read(lines, take)
    return _finish(log)


def read_json(entries: list[Node], left_out: LeftOut) -> list[Benchmark]:
    check_count(entries[0].path, len(entries))
    log = Log(entries[0].path, "boringssl", _PROGRAM, left_out)
    for entry in entries:
        log.line = entry.line
        with left_out.on_error():
            size_bytes = entry.count("bytesPerCall") if "bytesPerCall" in entry else None
            calls, took_us = entry.get("numCalls", float), entry.get("microseconds", float)
            _add(log, entry.text("description"), calls, took_us, size_bytes)
    return _finish(log)


def _add(log: Log, name: str, calls: float, took_us: float, size_bytes: int | None) -> None:
    if size_bytes is None:
        size_bytes = int(size[1]) if (size := _SIZE.search(name)) else 0
    meaning = _meaning(_SIZE.sub("", name).lower(), has_message=size_bytes > 0)
    log.add(name, meaning, size_bytes, 1000 * took_us / calls if calls > 0 else 0)


def _finish(log: Log) -> list[Benchmark]:
    found = log.finish()
    if any(_FORK.match(each.name.lower()) for each in found):
        for each in found:
            each.assumed = {"library": UNKNOWN}
    return found


def _meaning(label: str, has_message: bool) -> Meaning:
    if label in _SPECIAL:
        return _SPECIAL[label]
    if re.fullmatch(r"ecdh \S+", label):
        # Each call makes a key pair as well.
        return Meaning(labels.algorithm(label), "agree", "new key")
    api = _FORK.match(label)
    label = label[api.end() :] if api else label
    variant = ["evp"] if api and api[1] == "evp" else []
    if parts := _WITH_OPERATION.fullmatch(label):
        variant += [parts[3]] if parts[3] and parts[3] != "same key" else []
        operation = operation_named(parts[2]) or "keygen"
        return Meaning(labels.algorithm(parts[1]), operation, " ".join(variant))
    name = labels.algorithm(label)
    operation = labels.bulk_operation(name, UNKNOWN) if has_message else UNKNOWN
    return Meaning(name, operation, " ".join(variant))
