"""Finds and reads a suite's file, and those that it extends."""

import difflib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import ConfigDict

from cipherclock import catalogue
from cipherclock.common import files, resources
from cipherclock.common.errors import InputError
from cipherclock.common.yaml_file import Document, Settings
from cipherclock.plan import own_algorithms as declarations
from cipherclock.plan.own_libraries import Section
from cipherclock.plan.suite import Choices, Group, Suite
from cipherclock.raw.schema import Scope

_MOST_PARENTS = 20
_Choices = TypeVar("_Choices", bound=Choices)

_OF_SOME_ALGORITHMS: dict[str, tuple[str, Callable[[catalogue.Algorithm], bool]]] = {
    "iterations": ("pbe-* and pbkdf2-*", lambda each: each.iterations > 0),
    "argon2": ("argon2id", lambda each: each.passes > 0),
    "associated_bytes": ("AEADs", lambda each: each.family == "aead"),
    "rc4_modes": ("RC4", lambda each: each.primitive == "rc4"),
}


class _Head(Settings):
    """What must be known before the rest of a suite can be checked."""

    model_config = ConfigDict(extra="ignore")

    extends: str = ""
    own_libraries: Section = {}
    own_algorithms: declarations.Section = {}


def locate(name: str) -> Path:
    """A built-in suite by name, or a user's by its path."""
    built_in = {path.stem: path for path in resources.SUITES.glob("*.yaml")}
    if name.strip().lower() in built_in:
        return built_in[name.strip().lower()]
    if Path(name).is_file():
        return Path(name)
    near = difflib.get_close_matches(name.lower(), built_in, n=1)
    choose = f"Choose from {', '.join(sorted(built_in))}, or give the path of a YAML file."
    hint = f'Did you mean "{near[0]}"?' if near else choose
    raise ValueError(f'unknown suite "{name}". {hint}')


def load(name: str) -> Suite:
    return _load(locate(name), ())


def _load(path: Path, children: tuple[Path, ...]) -> Suite:
    if path.resolve() in children:
        raise InputError(path, "it extends itself", "Remove `extends` from one of the suites.")
    if len(children) > _MOST_PARENTS:
        cause = f"it extends a chain of more than the limit of {_MOST_PARENTS} suites"
        raise InputError(children[0], cause, "Join some of them.")
    document = Document(path)
    head = document.to(_Head, folder=path.parent)
    parent = _parent(head, path)
    inherited = _load(parent, (*children, path.resolve())) if parent else Suite()
    libraries = inherited.own_libraries | head.own_libraries
    algorithms = inherited.own_algorithms | head.own_algorithms
    names = {"own_libraries": libraries, "own_algorithms": declarations.traits(algorithms)}
    suite = _anchor_files(document.to(Suite, folder=path.parent, **names), path)
    if suite.cases:
        suite = suite.model_copy(update={"cases": [_anchor_files(g, path) for g in suite.cases]})
    own = {name: getattr(suite, name) for name in suite.model_fields_set}
    merged = {"own_libraries": libraries, "own_algorithms": algorithms}
    protocol = suite.protocol.over(inherited.protocol)
    suite = inherited.model_copy(update={**own, **merged, "protocol": protocol})
    if not suite.cases:
        raise InputError(f"{path}:1", '"cases" is missing', "Add it.")
    if "budget_s" in suite.model_fields_set and not suite.precision:
        raise InputError(
            path, '"budget_s" limits only what `precision` adds', "Add `precision: 2%`."
        )
    for group in suite.groups():
        _refuse_idle_settings(group, path)
    known = suite.known_algorithms
    chosen = [{name: known[name] for name in group.algorithms} for group in suite.cases]
    for group, of_group in zip(suite.cases, chosen, strict=True):
        _refuse_foreign_settings(group.model_fields_set, of_group, path)
    _refuse_foreign_settings(own, {name: known[name] for each in chosen for name in each}, path)
    return suite


def request(name: str) -> str:
    """A built-in suite's name, or the hashes of the user's own files."""
    path = locate(name)
    if path.parent == resources.SUITES:
        return path.stem
    parent = _parent(Document(path).to(_Head, folder=path.parent), path)
    return files.sha256(path)[:16] + (f" {request(str(parent))}" if parent else "")


def _parent(suite: _Head, path: Path) -> Path | None:
    return extended(suite.extends, path)


def extended(extends: str, path: Path) -> Path | None:
    """The suite that the one at `path` extends."""
    if not extends:
        return None
    beside = path.parent / extends
    try:
        return locate(str(beside) if beside.is_file() else extends)
    except ValueError as error:
        raise InputError(path, *str(error).split(". ", 1)) from None


def _anchor_files(choices: _Choices, suite_path: Path) -> _Choices:
    """A user's files are named from the suite's folder."""
    if not choices.files:
        return choices
    paths = [suite_path.parent / each.expanduser() for each in choices.files]
    return choices.model_copy(update={"files": paths})


def _refuse_idle_settings(group: Group, path: Path) -> None:
    if not group.experiment and (idle := group.sections):
        cause = f'"{idle[0]}" is set for no experiment'
        remedy = f"Add `experiment: {idle[0].replace('_', '-')}`."
        raise InputError(path, cause, remedy)
    for name in ("storage", "content", "files", "buffers"):
        if name in group.model_fields_set and Scope.FILE not in group.scopes:
            raise InputError(path, f'"{name}" applies only to files', "Add `scopes: file`.")
    if group.new_key and group.scopes == [Scope.MESSAGE]:
        raise InputError(
            path, '"new_key" is part of setting up', "Add `scopes: setup` or `scopes: file`."
        )


def _refuse_foreign_settings(
    stated: Collection[str], names: Mapping[str, catalogue.Algorithm], path: Path
) -> None:
    for setting, (owners, has_it) in _OF_SOME_ALGORITHMS.items():
        if setting in stated and not any(map(has_it, names.values())):
            cause = f'"{setting}" is a setting of {owners}, and not of {", ".join(names):.200}'
            remedy = "Write `argon2: {passes: 3}`." if "argon2id" in names else "Remove it."
            raise InputError(path, cause, remedy)
