"""What of a raw run may leave the store, in data/raw and so in a dataset.

A library or a system can put a user, a host or a path into any text that it writes, and no pattern
finds them all. So each such field has a rule that says what may leave, and the rest is withheld.
A rule leaves its own result as it is, and a line with nothing to withhold keeps its bytes.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import msgspec

from cipherclock.common import resources
from cipherclock.raw.lines import Line
from cipherclock.raw.schema import Case, Exit, Facts, Launch, Run

WITHHELD = "(withheld"
"""Opens what stands in for a text."""

_STAND_IN = r"\(withheld(?: [0-9a-f]{6})?\)"
_SOURCE_SUFFIXES = (".c", ".cpp", ".h", ".java", ".sh")
_LITERAL = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
_PUNCTUATION = "(),.:;"
# A count, or the class of one of the platform's own exceptions.
_HARMLESS_WORD = re.compile(r"\d*|(?:javax?|android)(?:\.[a-z]+)+\.\w*(?:Exception|Error)")
# What kernels, JDKs and Android put into their versions. A device's id in stored plans depends on
# what is withheld, so a change here has devices with the changed words measured again.
_VERSION_WORDS = frozenset(
    """
    openjdk java hotspot graalvm jvmci eclipse temurin corretto zulu bit server client zero lts
    build mixed interpreted compiled mode sharing emulated dalvik art com android conscrypt module
    aot jit speed unknown the system debian deb bpo ubuntu generic amd arm aarch arch fedora cloud
    aws azure gcp microsoft standard wsl lowlatency default rpi rpt perf qgki gki dirty alpha beta
    dev pre fips stable snapshot
    """.split()  # noqa: SIM905
)
_COMMIT = re.compile(r"\bg?(?=[a-f]*\d)[0-9a-f]{5,}\b")
_NUMBERED_VERSION = re.compile(r"(?<![\d.])\d+\.\d+(?:\.\d+)?(?!\.?\d)")
_RELEASED_BUILD = re.compile(r"[\w.+-]+/[\w.+-]+/[\w.+-]+:([\w.()/-]+):user/release-keys", re.A)
_TEST_PHONE = "cipherclock/test-phone"
_FINGERPRINT = re.compile(r"(?<=^\[ro\.build\.fingerprint\]: \[)(.*?)(?=\]?$)", re.S)
_ANDROIDS_CPUSETS = re.compile(
    "(/(top-app|foreground|foreground-window|background|system-background|restricted)?)?"
)


def content(lines: Iterable[Line]) -> bytes:
    """These lines as a file that may be shared."""
    return b"".join(_of_line(line) + b"\n" for line in lines)


def is_shareable(line: Line) -> bool:
    return not _changes(line.record)


def facts(said: Facts) -> Facts:
    """What may be shared of the facts that a device gave."""
    return msgspec.structs.replace(said, **_changes(said))


def _of_line(line: Line) -> bytes:
    changes = _changes(line.record)
    if not changes:
        return line.content
    written = msgspec.json.decode(line.content, type=dict[str, msgspec.Raw])
    return msgspec.json.encode(written | changes)


def _changes(record: msgspec.Struct) -> dict[str, Any]:
    rules = RULES.get(type(record), {})
    return {
        name: shared
        for name, rule in rules.items()
        if (said := getattr(record, name)) and (shared := rule(said)) != said
    }


def digested(text: str) -> str:
    """What stands in for a text. Texts that differ still do, so their runs are still kept apart."""
    return f"{WITHHELD} {hashlib.sha256(ascii(text).encode()).hexdigest()[:6]})"


def _nothing(_: str) -> str:
    return f"{WITHHELD})"


@cache
def _own_words() -> frozenset[str]:
    """Those of the texts in our payloads' sources, which are public."""
    paths = (p for p in resources.PAYLOAD_SOURCES.rglob("*") if p.suffix in _SOURCE_SUFFIXES)
    texts = (text for path in paths for text in _LITERAL.findall(path.read_text("utf-8")))
    words = (word.strip(_PUNCTUATION) for text in texts for word in text.split())
    return frozenset(word for word in words if "/" not in word) | {"withheld"}


@cache
def _sentence(text: str) -> str:
    """The text up to its first word that our payloads do not use."""
    words = text.split(" ")
    for at, word in enumerate(words):
        bare = word.strip(_PUNCTUATION)
        if bare not in _own_words() and not _HARMLESS_WORD.fullmatch(bare):
            return " ".join([*words[:at], _nothing(text)])
    return text


def _provider(text: str) -> str:
    """The name that it registers under, and what the harness says of its key."""
    name, space, rest = text.partition(" ")
    if re.fullmatch(r"[\w-]*", name):
        return name + space + _sentence(rest)
    return text if re.fullmatch(_STAND_IN, text) else digested(text)


@cache
def _version(text: str) -> str:
    """The whole text if it has only numbers and usual words, and else just its version number."""
    bare = _COMMIT.sub("", re.sub(_STAND_IN, "", text))
    are_usual = set(re.findall(r"[a-z]{3,}", bare.lower())) <= _VERSION_WORDS
    if are_usual and re.fullmatch(r"(?:[\w ().,+~'-]|@\d*$)*", bare, re.A):
        return text
    return " ".join([*_NUMBERED_VERSION.findall(text)[:1], digested(text)])


def _versions(text: str) -> str:
    return "\n".join(map(_version, text.split("\n")))


def _fingerprint(text: str) -> str:
    """A maker's release. Android's build system puts the builder's name into any other."""
    released = _RELEASED_BUILD.fullmatch(text)
    is_numbered = released and not re.search("[a-z]{3}", _COMMIT.sub("", released[1]))
    return (
        text if is_numbered or re.fullmatch(f"{_STAND_IN}|{_TEST_PHONE}|", text) else digested(text)
    )


def _properties(lines: list[str]) -> list[str]:
    return [_FINGERPRINT.sub(lambda found: _fingerprint(found[0]), each) for each in lines]


def _cpuset(text: str) -> str:
    """A computer's may be named after its user or its container."""
    return text if _ANDROIDS_CPUSETS.fullmatch(text) else _nothing(text)


RULES: Mapping[type, Mapping[str, Callable[[Any], Any]]] = {
    Run: {"device": facts},
    Facts: {"kernel": _versions, "runtime": _versions, "properties": _properties},
    Launch: {"cpuset": _cpuset},
    Case: {
        **dict.fromkeys(["reason", "counter_reason"], _sentence),
        **dict.fromkeys(["library_version", "runtime", "compilation"], _versions),
        "provider": _provider,
    },
    Exit: {"last_words": _nothing},
}
"""By record and field. Other texts are ours, or the runner has cut them down to listed names."""
