"""The mapping file: rules that say what other tools' benchmarks measured."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from cipherclock.catalogue import Spellings
from cipherclock.common import yaml_file
from cipherclock.common.errors import InputError
from cipherclock.importers import columns
from cipherstats.core.keys import KEY

MAX_BYTES = 256 << 10

_KEYS = Spellings("key", dict.fromkeys(["file", "benchmark", *KEY], ()) | {"size_bytes": ("size",)})
_SIZE = r"(?<![0-9])(?P<size>[0-9]++(?:,[0-9]{3})*(?: ?[kmg]i?b?)??)(?![0-9])"
_EXAMPLE = 'Write each rule like: - {benchmark: "*seal*", operation: encrypt}'


@dataclass(frozen=True)
class Rule:
    place: str
    file: re.Pattern[str]
    benchmark: re.Pattern[str]
    """Its group `size`, if it has one, is the size."""
    labels: dict[str, str]
    size_bytes: int | None


def load(path: Path) -> list[Rule]:
    root = yaml_file.compose(path, MAX_BYTES)
    if root is None or not root.value:
        raise InputError(path, "the mapping file has no rules", _EXAMPLE)
    entries = root.value if isinstance(root, yaml.SequenceNode) else [root]
    return [_rule(path, entry) for entry in entries]


def _rule(path: Path, node: yaml.Node) -> Rule:
    place = f"{path}:{node.start_mark.line + 1}"
    if not isinstance(node, yaml.MappingNode):
        raise InputError(place, "this is not a rule", _EXAMPLE)
    patterns = {"file": _pattern("*"), "benchmark": _pattern("*")}
    labels: dict[str, str] = {}
    size_bytes = None
    seen: set[str] = set()
    for key_node, value_node in node.value:
        at = f"{path}:{key_node.start_mark.line + 1}"
        try:
            key = _KEYS.require(columns.tidy(str(key_node.value)))
        except ValueError as error:
            raise InputError(at, *str(error).rsplit(". ", 1)) from None
        if key in seen:
            raise InputError(at, f"{key} is given twice", 'Start each rule with "- ".')
        seen.add(key)
        if not isinstance(value_node, yaml.ScalarNode):
            raise InputError(at, f"{key} must be one value", "Put quotes around a pattern.")
        try:
            if key in patterns:
                patterns[key] = _pattern(columns.tidy(value_node.value))
            elif key == "size_bytes":
                size_bytes = columns.size_bytes(value_node.value)
            else:
                labels[key] = columns.spell(key, value_node.value)
        except ValueError as error:
            raise InputError(at, str(error), "Correct the value.") from None
    if not labels and size_bytes is None and not patterns["benchmark"].groups:
        raise InputError(place, "the rule sets nothing", _EXAMPLE)
    return Rule(place, patterns["file"], patterns["benchmark"], labels, size_bytes)


def _pattern(wildcards: str) -> re.Pattern[str]:
    """`*` is any text and `{size}` a size. All else is literal, as names are full of brackets."""
    wildcards = wildcards.lower()
    if not wildcards or wildcards.count("{size}") > 1:
        raise ValueError("a pattern cannot be empty or hold {size} twice")
    first, *later = (
        _SIZE.join(map(re.escape, piece.split("{size}"))) for piece in wildcards.split("*")
    )
    # Each star but the last commits to its first fit, so that no pattern takes long.
    middle = "".join(f"(?>.*?{piece})" for piece in later[:-1])
    return re.compile(first + middle + (f".*{later[-1]}" if later else ""), re.IGNORECASE)
