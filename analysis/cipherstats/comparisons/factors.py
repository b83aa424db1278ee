"""The ways in which two cases may differ, as read from their names.

A factor takes one column apart into its own level and the rest. Two cases differ in that factor
alone if they agree in the rest and in every other column.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

Split = Callable[[str], tuple[str, str]]


class Factor(NamedTuple):
    column: str
    split: Split
    """Gives the level, which is empty where the factor does not apply, and the rest."""
    usual: tuple[str, ...] = ()
    """The first of these levels that is there is the one that others are set against."""


def _whole(text: str) -> tuple[str, str]:
    return text, ""


def _in_name(pattern: str, otherwise: str = "") -> Split:
    word = re.compile(rf"(?:^|-){pattern}(?=-|$)")

    def split(name: str) -> tuple[str, str]:
        found = word.search(name)
        if not found:
            return otherwise, name
        return found[1], name[: found.start()] + name[found.end() :]

    return split


def _in_variant(pattern: str, otherwise: str = "") -> Split:
    def split(variant: str) -> tuple[str, str]:
        parts = variant.split(", ")
        for at, part in enumerate(parts):
            if found := re.fullmatch(pattern, part):
                return found[1], ", ".join(parts[:at] + parts[at + 1 :])
        return otherwise, variant

    return split


def _direction(operation: str) -> tuple[str, str]:
    pair = next((each for each in DIRECTIONS if operation in each), None)
    return (operation, pair[0]) if pair else ("", operation)


DIRECTIONS = [("encrypt", "decrypt"), ("sign", "verify"), ("encapsulate", "decapsulate")]
_MODES = "gcm-siv|ecb|cbc|cts|cfb|ofb|ctr|gcm|ccm|ocb|eax|xts|poly1305"
_PADDINGS = r"pkcs5|iso10126|raw|pkcs1|pss|oaep-[a-z0-9-]+"
_CIPHERS = "aes|rc6|twofish|speck128|lea|ascon|camellia|aria|sm4|serpent|blowfish|3des"
_CONTENT = r"text|zeros|\w+ file"
# A storage has whatever name the user gave it, so it is the part that is nothing else.
_NOT_STORAGE = (
    rf"{_CONTENT}|ecb|new key|key (?:import|export)|\d+ iterations|.+ (?:associated|buffer)"
    r"|(?:samples|calls|turns) \d+"
)

FACTORS = {
    "key size": Factor("algorithm", _in_name(r"(?<!sha-)(?<!sha3-)p?(\d{2,5})")),
    "mode": Factor("algorithm", _in_name(f"({_MODES})", "none"), ("cbc", "gcm", "none")),
    "digest": Factor(
        "algorithm", _in_name(r"(md5|sha(?:3?-)?\d+|none)"), ("sha256", "sha-256", "sha1")
    ),
    "padding": Factor("algorithm", _in_name(f"({_PADDINGS})", "none"), ("none", "pkcs5", "pkcs1")),
    "cipher": Factor("algorithm", _in_name(f"({_CIPHERS})"), ("aes",)),
    "direction": Factor("operation", _direction, tuple(first for first, _ in DIRECTIONS)),
    "scope": Factor("scope", _whole, ("message",)),
    "hardware": Factor("hardware", _whole, ("auto",)),
    "buffering": Factor("variant", _in_variant("(.+) buffer", "whole"), ("whole",)),
    "storage": Factor(
        "variant", _in_variant(f"(?!(?:{_NOT_STORAGE})$)([a-z0-9 -]+)", "internal"), ("internal",)
    ),
    "content": Factor("variant", _in_variant(f"({_CONTENT})", "random"), ("random",)),
    "iterations": Factor("variant", _in_variant(r"(\d+) iterations")),
    "key move": Factor("variant", _in_variant("key (import|export)", "none"), ("none",)),
    "core": Factor("core", _whole, ("fastest",)),
    "route": Factor("route", _whole, ("app_process",)),
    "device": Factor("device", _whole),
}
