"""Reads a user's YAML file into a model, and says on which line it is wrong.

It walks PyYAML's nodes. ruamel.yaml's loader with line numbers reads the serial 0123 as 123.
"""

import difflib
import typing
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
import yaml
from pydantic_core import ErrorDetails

from cipherclock.common import text
from cipherclock.common.errors import InputError

_MAX_BYTES = 1 << 20
_MAX_VALUES = 100_000
_MAX_CHARS = 4 * _MAX_BYTES
_MAX_DEPTH = 20
_TOO_LARGE = (
    f"too large or too deeply nested: the limits are {_MAX_VALUES:,} values, "
    f"{_MAX_CHARS // text.MIB} MiB of text with every alias written out, and {_MAX_DEPTH} levels",
    "Simplify it.",
)
_MERGE = "tag:yaml.org,2002:merge"
# Ten times as fast. PyYAML lacks it where it was built without libyaml.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_Item = TypeVar("_Item")
_Model = TypeVar("_Model", bound="Settings")

Several = Annotated[
    list[_Item],
    # Only one mistake is shown, and looking for a suggestion takes time.
    pydantic.FailFast(),
    pydantic.BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
]
"""A list, or one value written without brackets."""


def _existing(noun: str, exists: Callable[[Path], bool]) -> pydantic.AfterValidator:
    def check(path: Path, info: pydantic.ValidationInfo) -> Path:
        folder: Path = (info.context or {}).get("folder", Path())
        if not exists(path := folder / path.expanduser()):
            raise ValueError(
                f'there is no {noun} "{path}". Give its path from the suite\'s folder.'
            )
        return path

    return pydantic.AfterValidator(check)


NamedFile = Annotated[Path, _existing("file", Path.is_file)]
NamedFolder = Annotated[Path, _existing("folder", Path.is_dir)]
"""Their paths start at the `folder` that `Document.to` is given."""


class Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Document:
    """A file that is read once, and may then be checked against several models."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not isinstance(root := compose(path), yaml.MappingNode):
            raise InputError(f"{path}:1", "there are no settings", "Write lines of `name: value`.")
        self._root = root
        plain = _Plain(path)
        self.values: dict[str, Any] = plain.convert(self._root, 0)
        """Every scalar in them is text."""
        self.dates = plain.dates
        """The place and text of each value that other programs take for a date."""

    def to(self, model: type[_Model], **context: object) -> _Model:
        try:
            return model.model_validate(self.values, context=context)
        except pydantic.ValidationError as error:
            # A misspelt name is also a missing one; the spelling is the more useful message.
            first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            place = f"{self._path}:{_line(self._root, first)}"
            raise InputError(place, *_explain(first, model)) from None


def load(path: Path, model: type[_Model]) -> _Model:
    return Document(path).to(model)


def compose(path: Path, max_bytes: int = _MAX_BYTES) -> yaml.Node | None:
    """The file as nodes, not values: they know their lines, and `hardware: off` stays a word."""
    content = text.read(path, max_bytes)
    try:
        _check_size(path, content)
        root: yaml.Node | None = yaml.compose(content, _LOADER)
    except yaml.MarkedYAMLError as error:
        # An unclosed bracket or quote is noticed later than the line that needs mending.
        unclosed = any(each in (error.context or "") for each in ("flow", "quoted", "simple key"))
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        place = f"{path}:{mark.line + 1}" if mark else path
        if "nesting depth" in (error.problem or ""):
            raise InputError(place, *_TOO_LARGE) from None
        raise InputError(
            place,
            f"not valid YAML: {_problem(error, content)}",
            "Check the indentation (spaces, not tabs), colons, brackets and quotes. "
            "Put quotes around a pattern.",
        ) from None
    except yaml.reader.ReaderError as error:
        line = content.partition(chr(error.character))[0].count("\n") + 1
        cause = "not valid YAML: there is a control character"
        raise InputError(f"{path}:{line}", cause, "Delete it.") from None
    return root


def _problem(error: yaml.MarkedYAMLError, content: str) -> str:
    """libyaml does not show the character, which may well be invisible."""
    mark = error.problem_mark
    found = repr(content[mark.index : mark.index + 1]) if mark else ""
    return str(error.problem).replace("found character that", f"found character {found} that")


def _check_size(path: Path, content: str) -> None:
    """Before the tree is built, which takes time and stack."""
    depth = 0
    for count, event in enumerate(yaml.parse(content, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        # A value has at most three events: its name, its start and its end.
        if depth > _MAX_DEPTH + 1 or count > 3 * _MAX_VALUES:
            mark = event.start_mark
            raise InputError(f"{path}:{mark.line + 1}" if mark else path, *_TOO_LARGE)


class _Plain:
    """Every scalar stays text, so `off` and a serial like 0123 mean what they say."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values = self._chars = 0
        self.dates: list[tuple[str, str]] = []

    def convert(self, node: yaml.Node, depth: int) -> Any:
        self._count(node, depth)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, depth + 1) for item in node.value]
        if not isinstance(node, yaml.MappingNode):
            if node.tag.endswith(":timestamp"):
                self.dates.append((self._place(node), node.value))
            return node.value.strip()
        return {
            name: value for name, value in self._settings(node, depth).items() if value is not None
        }

    def _settings(self, node: yaml.Node, depth: int) -> dict[str, Any]:
        """Its own, and those that it takes from other sections with `<<`."""
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                cause = "a list or a section stands where a setting's name should"
                raise InputError(self._place(key), cause, "Write lines of `name: value`.")
            self._chars += len(key.value)
            if key.tag == _MERGE:
                for section in _merged_by(value):
                    self._count(section, depth + 1)
                    if not isinstance(section, yaml.MappingNode):
                        remedy = "Write `<<: *name`, where `&name` marks a section."
                        raise InputError(self._place(key), '"<<" merges only sections', remedy)
                    merged = self._settings(section, depth + 1) | merged
            elif (name := key.value.strip().lower()) in own:
                raise InputError(self._place(key), f'"{name:.80}" is set twice', "Keep one.")
            else:
                converted = self.convert(value, depth + 1)
                own[name] = None if value.tag.endswith(":null") else converted
        return merged | own

    def _count(self, node: yaml.Node, depth: int) -> None:
        """An alias counts each time that it is used."""
        self._values += 1
        self._chars += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if self._values > _MAX_VALUES or self._chars > _MAX_CHARS or depth > _MAX_DEPTH:
            raise InputError(self._place(node), *_TOO_LARGE)

    def _place(self, node: yaml.Node) -> str:
        return f"{self._path}:{node.start_mark.line + 1}"


def _merged_by(value: yaml.Node) -> list[yaml.Node]:
    return list(value.value) if isinstance(value, yaml.SequenceNode) else [value]


def _line(node: yaml.Node, error: ErrorDetails) -> int:
    mark = node.start_mark
    for part in error["loc"]:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            # A pattern may have become many names, which moves those after it.
            same = (each for each in node.value if each.value == error["input"])
            node = next(same, node.value[part] if part < len(node.value) else node)
            mark = node.start_mark
        elif isinstance(node, yaml.MappingNode):
            for key, value in _pairs(node):
                if key.value.strip().lower() == part:
                    node, mark = value, key.start_mark
                    break
    return int(mark.line) + 1


def _pairs(node: yaml.Node) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """Those that take precedence come first."""
    yield from node.value
    for key, value in node.value:
        for section in _merged_by(value) if key.tag == _MERGE else ():
            yield from _pairs(section)


def _sections(annotation: Any) -> list[type[Settings]]:
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return [annotation]
    return [each for part in typing.get_args(annotation) for each in _sections(part)]


def _names(model: type[Settings]) -> list[str]:
    return sorted(field.alias or name for name, field in model.model_fields.items())


def _all_names(model: type[Settings]) -> set[str]:
    fields = model.model_fields
    inner = (each for field in fields.values() for each in _sections(field.annotation))
    return set(_names(model)).union(*map(_all_names, inner))


def _names_at(model: type[Settings], location: Sequence[int | str]) -> list[str]:
    for part in location:
        if isinstance(part, str) and part in model.model_fields:
            model = next(iter(_sections(model.model_fields[part].annotation)), model)
    return _names(model)


def _explain(error: ErrorDetails, model: type[Settings]) -> tuple[str, str]:
    name = ".".join(part for part in error["loc"] if isinstance(part, str))
    match error["type"]:
        case "value_error":
            cause, _, remedy = str(error["ctx"]["error"]).rpartition(". ")
            return cause, remedy
        case "extra_forbidden":
            word = str(error["loc"][-1])
            if word in _all_names(model):
                return f'"{word}" does not belong here', "Check its indentation."
            known = _names_at(model, error["loc"][:-1])
            near = difflib.get_close_matches(word, known, n=1, cutoff=0.7)
            choose = f"Remove it, or choose from {', '.join(known)}."
            return f'unknown setting "{name:.80}"', f'Did you mean "{near[0]}"?' if near else choose
        case "missing":
            return f'"{name}" is missing', "Add it."
        case "model_type":
            return f'"{name}" is not a section', "Put indented `name: value` lines under it."
    wanted = error["msg"].split(", unable")[0].replace("Input should", "It should")
    return f'"{name}" cannot be {str(error["input"])[:80]!r}', f"{wanted}."
