"""What a dataset holds of its study, under study/: settings, suites, notebooks and pinned packages.

Settings and suites are written anew from their values, so no comment leaves. A notebook would not
run with a word taken out, so it leaves whole or not at all.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from cipherclock.build import payload
from cipherclock.common import git, resources, software, text, yaml_file
from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.dataset.about import STUDY_FILE, Origin
from cipherclock.dataset.private import PUBLIC, Private
from cipherclock.importers.csv.published import LAYOUTS
from cipherclock.plan import suite_file
from cipherclock.raw.shareable import WITHHELD
from cipherclock.report import settings
from cipherstats.io import parquet

PARAMS = "params.yaml"
SHARED_SETTINGS = {
    "campaign": ("name", "suite", "condition", "with", "rounds", "seed"),
    "payload": ("compiler", "abis"),
    "report": ("style", "sections"),
}
"""With `labels` and `dataset`, all of params.yaml that leaves. The rest names files and devices."""

_NOTHING = f"{WITHHELD})"
# All else in these sections of a suite is a path, or may hold one, unless it is a number.
_WITH_PATHS = ("own_libraries", "own_algorithms", "files", "storage")
_HARMLESS_THERE = ("from", "crate", "maven", "sha256", "licence", "family", "agrees_with")
_PRINTED = tuple({name.partition("_")[0] for name in LAYOUTS})
_IMPORT = re.compile(r"^\s*(?:from|import)\s+(\w+)", re.MULTILINE)
_QUOTED = re.compile(r"""["']([\w.][\w ./-]{0,200}\.\w+)["']""")
_REGENERATED = ("data/raw/", "data/tidy/", "data/results/", "results/", "build/", PARAMS)


class Held(NamedTuple):
    """The files by their paths in the study, and what dataset.json says beside their hashes."""

    files: Mapping[str, bytes] = {}
    origin: Origin = Origin()


def held(study: Path, chosen: Mapping[str, Any]) -> Held:
    """`chosen` has every setting of params.yaml."""
    private = Private(study, _private_words(chosen), _authors(chosen))
    shared = shared_settings(chosen)
    built_in, suites = _suites(chosen["campaign"]["suite"], private)
    shared["campaign"]["suite"] = next(iter(suites), built_in)
    shared["labels"] = _labels(study, chosen["labels"], private)
    sections = chosen["report"]["sections"]
    scripts, left_out = _notebooks(study, sections, private)
    shared["report"]["sections"] = [name for name in sections if name not in left_out]
    code = "\n".join(scripts.values())
    texts = {
        PARAMS: _as_yaml(shared),
        **suites,
        **scripts,
        software.FILE: software.requirements(software.installed(_IMPORT.findall(code))),
    }
    files = {name: each.encode() for name, each in texts.items()} | _shared_files(study)
    for name, source in scripts.items():
        _warn_of_missing_files(study, name, source, files)
    own_code = (each for name, each in scripts.items() if Path(name).stem not in settings.BUILT_IN)
    origin = Origin(
        software_commit=software.commit(),
        notebooks_left_out=len(left_out),
        uses_published=any(name.startswith(_PRINTED) for name in (built_in, *sections))
        or any(re.search(r"""\(["']published["'],? ?[\[)]""", each) for each in own_code),
        program_bytes=payload.program_bytes(study / payload.FOLDER),
    )
    return Held(files, origin)


def shared_settings(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Those that may leave a study, and that a study may take from a stranger's dataset."""
    kept = {
        section: {name: own[name] for name in names if name in own}
        for section, names in SHARED_SETTINGS.items()
        if isinstance(own := chosen.get(section), dict)
    }
    kept["campaign"] = kept.get("campaign", {}) | {"targets": []}
    return kept | {name: chosen.get(name, {}) for name in ("labels", "dataset")}


def _private_words(chosen: Mapping[str, Any]) -> Iterator[str]:
    for target in chosen["campaign"]["targets"]:
        yield from (
            each for each in re.split(r"[@:/]+", target) if not re.fullmatch(r"\d{,5}", each)
        )
    yield from chosen["campaign"]["retired"]
    yield from (Path(path).name for path in chosen["imports"] if Path(path).suffix)


def _authors(chosen: Mapping[str, Any]) -> list[str]:
    return [author["name"] for author in chosen["dataset"]["authors"]]


def _labels(study: Path, labels: Mapping[str, str], private: Private) -> dict[str, str]:
    """Figures show them. One of a device that is not in the campaign would tell of that device."""
    devices = set(pd.read_parquet(study / parquet.FOLDER / "devices.parquet")["device"])
    kept = {}
    for name in sorted(devices & set(labels)):
        if what := private.found_in(labels[name]):
            warn(
                f"{PARAMS}: labels: that of {name} holds {what}, so the dataset leaves it out, and "
                "regenerates figures with the device's name. Reword it to share it."
            )
        else:
            kept[name] = labels[name]
    return kept


def _suites(name: str, private: Private) -> tuple[str, dict[str, str]]:
    """The built-in suite at the root, if any, and the user's own under names that tell nothing."""
    chain: list[dict[str, Any]] = []
    path: Path | None = suite_file.locate(name)
    seen = set()
    while path and path.parent != resources.SUITES and path.resolve() not in seen:
        seen.add(path.resolve())
        chain.append(yaml_file.Document(path).values)
        path = suite_file.extended(chain[-1].get("extends", ""), path)
    built_in = path.stem if path and path.parent == resources.SUITES else ""
    names = ["suite.yaml", *(f"suite-{number}.yaml" for number in range(2, len(chain) + 1))]
    return built_in, {
        own: _as_yaml(_shareable(values, private) | ({"extends": parent} if parent else {}))
        for own, parent, values in zip(names, [*names[1:], built_in], chain, strict=False)
    }


def _shareable(value: Any, private: Private, may_be_path: bool = False) -> Any:
    if isinstance(value, list):
        return [_shareable(each, private, may_be_path) for each in value]
    if isinstance(value, dict):
        return {
            name: _shareable(
                each, private, name in _WITH_PATHS or (may_be_path and name not in _HARMLESS_THERE)
            )
            for name, each in value.items()
        }
    if re.fullmatch(r"0|[1-9]\d{,9}|true|false", value):
        return yaml.safe_load(value)
    is_private = may_be_path or any(map(private.found_in, value.splitlines()))
    return _NOTHING if is_private and value != "." else value


def _as_yaml(values: Mapping[str, Any]) -> str:
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)


def _notebooks(
    study: Path, sections: Sequence[str], private: Private
) -> tuple[dict[str, str], set[str]]:
    """The text of each of the study's that runs or is imported, and the names of those left out."""
    # In a checkout, the built-in ones are the study's too. Its commit names them unless edited.
    is_known = bool(software.commit()) and not software.commit().endswith(git.EDITED)
    paths = {
        path
        for script in settings.scripts(study, sections).values()
        if script.parent.resolve() == (study / settings.OWN_NOTEBOOKS).resolve()
        for path in settings.with_imported(script)
        if not (is_known and settings.is_built_in(path))
    }
    kept, left_out = {}, set()
    for path in sorted(paths):
        name, source = f"{settings.OWN_NOTEBOOKS}/{path.name}", text.read(path)
        _require_plain(name)
        lines = enumerate([path.name, *source.split("\n")])
        found = ((at, what) for at, line in lines if (what := private.found_in(line)))
        if first := next(found, None):
            left_out.add(path.stem)
            place, remedy = f"{name}:{first[0]}: it", f"Change that line, or end it in `{PUBLIC}`"
            if not first[0]:
                place, remedy = f"{name}: its name", "Rename it"
            warn(
                f"{place} seems to hold {first[1]}, so the dataset leaves this notebook out, and "
                f"cannot regenerate its figures. {remedy}."
            )
        else:
            kept[name] = source
    return kept, left_out


def _shared_files(study: Path) -> dict[str, bytes]:
    """A link may lead anywhere, so it does not count as having been put there."""
    files = {}
    for path in settings.shared_files(study):
        name = path.relative_to(study).as_posix()
        if not path.resolve().is_relative_to(study.resolve() / settings.SHARED):
            raise InputError(name, "it is a link, which is not followed", "Copy the file there.")
        _require_plain(name)
        files[name] = path.read_bytes()
    return files


def _require_plain(name: str) -> None:
    if not re.fullmatch(STUDY_FILE, name):
        cause = "a dataset cannot hold a name with a backslash or a control character"
        raise InputError(name, cause, "Rename it.")


def _warn_of_missing_files(study: Path, name: str, source: str, files: Mapping[str, bytes]) -> None:
    named = {*_QUOTED.findall(source), *(f"{each}.py" for each in _IMPORT.findall(source))}
    for each in sorted(named - set(files)):
        if not each.startswith(_REGENERATED) and (study / each).is_file():
            warn(
                f"{name} uses {each}, which the dataset lacks, so it will not run from there. "
                f"To publish that file, move it to {settings.SHARED}."
            )
