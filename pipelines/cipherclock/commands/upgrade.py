"""Brings a study of an earlier release up to date, and stops the stages of one that is not.

released.toml lists what earlier releases wrote into a study. Everything else there is the user's.
Every stage imports this module, so what only an upgrade needs is imported where it is used.
"""

import ast
import functools
import graphlib
import hashlib
import inspect
import io
import itertools
import os
import pkgutil
import posixpath
import re
import shutil
import textwrap
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from cipherclock.commands import init
from cipherclock.commands.init import Stages
from cipherclock.common import files, resources, text
from cipherclock.common.console import say
from cipherclock.common.errors import InputError

_RELEASED = tomllib.loads(Path(__file__).with_name("released.toml").read_text(encoding="utf-8"))
_COMMAND = re.compile(r"cipherclock +stage +(\w+)((?: +(?!\d>)[\w${}./=-]+)*)")
_COMMENT = re.compile(r"(?:^|[ \t])(#.*)", re.MULTILINE)
_OUTPUTS = ("outs", "metrics", "plots")
_LISTS = ("deps", "params", *_OUTPUTS)
_ITEM = "${item}"
_GONE = object()
_today = functools.cache(init.stages)


def require_up_to_date() -> None:
    """Stop unless the study in the current folder has the stages of the installed version."""
    path = Path("dvc.yaml")
    if path.exists() and not _is_checkout(Path()) and _is_outdated(path):
        raise InputError(
            path,
            "its stages are those of an earlier cipherclock",
            "Run `cipherclock upgrade`, which keeps your data, notebooks and stages, "
            "and then `dvc repro` again.",
        )


def bring_up_to_date(study: Path) -> None:
    """Upgrade the study, and say what moved and what is left for the user to do."""
    path = study / "dvc.yaml"
    if _is_checkout(study):
        say(f"{study} is a checkout of cipherclock, which git updates. There is nothing to do.")
    elif not path.exists() or not any(map(_successor, _read_stages(path).values())):
        raise InputError(
            study.absolute(),
            "this is not a study: it has no dvc.yaml that runs cipherclock's stages",
            "Name a study's folder, or make one with `cipherclock init`.",
        )
    elif _is_outdated(path):
        _Upgrade(study).apply()
    else:
        say(f"{path} is up to date. There is nothing to do.")


def _is_checkout(folder: Path) -> bool:
    return (folder / "pipelines/cipherclock").is_dir()


def _is_outdated(path: Path) -> bool:
    today, content = _today()["build"]["meta"], text.read(path)
    is_marked = today["pipeline"] in content
    if is_marked and not any(each[1] in _RELEASED["gone"] for each in _COMMAND.finditer(content)):
        return False
    stages = _read_stages(path)
    version = _written_by(stages)
    if not is_marked and _numbers(version) > _numbers(today["cipherclock"]):
        cause = f"cipherclock {version} wrote its stages, and {today['cipherclock']} is installed"
        raise InputError(path, cause, f"Install {version} or later.")
    ours = [each for each in stages.values() if _successor(each)]
    return any(not is_marked or _command(each)[0] in _RELEASED["gone"] for each in ours)


def _written_by(stages: Stages) -> str:
    """The version in the stages' `meta`. The releases that copied their notebooks wrote none."""
    notes = (_body(each).get("meta") for each in stages.values())
    return max(
        (str(each.get("cipherclock", "")) for each in notes if type(each) is dict), default=""
    )


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)[:3]]


class _Upgrade:
    """Decides everything before it changes anything.

    dvc.yaml is replaced last, so an upgrade that was interrupted is simply made again.
    """

    def __init__(self, study: Path) -> None:
        self.study, self.path = study, study / "dvc.yaml"
        self.notes: list[str] = []
        self.old, self.new = _read_stages(self.path), init.stages()
        self.ours = {name: each for name, each in self.old.items() if _successor(each)}
        self.own = {name: each for name, each in self.old.items() if name not in self.ours}
        self.aside = self._folder_aside()
        self.moved = self._stray_results()
        self.texts: dict[str, str] = {}

        for name, stage in self.ours.items():
            self._carry_over(name, stage)
        self._require_valid_pipeline()
        if not _written_by(self.old):
            self._retire_copies()
        for script in sorted(study.glob("notebooks/[!.]*.py")):
            if f"notebooks/{script.name}" not in self.moved:
                self.notes += _advice_on(script)
        self._ignore(".gitignore", list(init.IGNORED_BY_GIT))
        self._ignore(".dvcignore", text.read(resources.ROOT / ".dvcignore").splitlines())
        self._prune_lock()
        self.texts["dvc.yaml"] = self._pipeline_text()

    def apply(self) -> None:
        # Under its own name, DVC would take the copy for a second pipeline.
        kept = self.aside / "dvc.yaml.old"
        files.write_atomically(kept, self.path.read_bytes())
        for name in self.moved:
            if (self.study / name).exists():
                (self.aside / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(self.study / name, self.aside / name)
            if not name.startswith("notebooks/"):
                with suppress(OSError):
                    os.removedirs((self.study / name).parent)
        own = f" It keeps your stages {', '.join(self.own)}." * bool(self.own)
        first = f"{self.path} has the stages {', '.join(self.new)}.{own} The old file is {kept}."
        report = "".join(f"- {each}\n" for each in dict.fromkeys([first, *self.notes]))
        if not (notes := self.aside / "NOTES.txt").exists():
            files.write_atomically(notes, report.encode(errors="replace"))
        for name, content in self.texts.items():
            path = self.study / name
            is_crlf = path.exists() and b"\r\n" in path.read_bytes()
            files.write_atomically(
                path, content.replace("\n", "\r\n" if is_crlf else "\n").encode()
            )
        say(f"{text.read(notes)}Upgraded. These notes are in {notes}. Now run `dvc repro`.")

    def _folder_aside(self) -> Path:
        """That of an interrupted upgrade, or else a new one. Nothing in it is ever replaced."""

        def is_usable(folder: Path) -> bool:
            held = (each.relative_to(folder) for each in folder.glob("*/**/*") if each.is_file())
            kept = folder / "dvc.yaml.old"
            return not any((self.study / each).exists() for each in held) and (
                not kept.exists() or kept.read_bytes() == self.path.read_bytes()
            )

        name = f"before-{self.new['build']['meta']['cipherclock']}"
        names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
        return next(filter(is_usable, (self.study / each for each in names)))

    def _found(self, pattern: str) -> dict[str, Path]:
        """Files by their names in the study, with those that an interrupted upgrade moved."""
        return {
            path.relative_to(root).as_posix(): path
            for root in (self.aside, self.study)
            for path in sorted(root.glob(pattern))
            if path.is_file()
        }

    def _stray_results(self) -> list[str]:
        """Files that no stage wrote, in folders that a stage now owns."""
        written = [path for each in self.old.values() for path in _paths(each, *_OUTPUTS)]
        folders = [path for each in self.new.values() for path in _paths(each, *_OUTPUTS)]
        stray = [
            name
            for folder in folders
            for name in self._found(f"{folder}/**/*")
            if not _is_within(name, *written, "data/raw")
        ]
        if stray:
            self.notes.append(
                f"Moved to {self.aside}, as a stage now owns their folder: {_some(stray)}."
            )
        return stray

    def _carry_over(self, name: str, stage: dict[str, Any]) -> None:
        """Gives what the user added to one of our stages to the stage that now does its work."""
        heir, (command, arguments) = _successor(stage), _command(stage)
        new, today = self.new[heir], _today()[heir]
        released = [
            each.replace(_ITEM, arguments.strip()) for each in _RELEASED["paths"].get(command, [])
        ]

        def note(key: str, value: object, fits: bool) -> None:
            self.notes.append(
                f"The stage {heir} keeps this of yours, under {key}: {value}"
                if fits
                else f"To do: the stage {heir} now does the work of {name}, and has no place for "
                f"this of yours, under {key}: {value}"
            )

        for key, value in _body(stage).items():
            if key in _LISTS:
                added = (each for each in value if not _is_released(each, key, released))
                for entry in (each for listed in added for each in _for_each(listed, stage)):
                    others = [each for each in new.get(key, []) if _name(each) != _name(entry)]
                    is_covered = _is_within(_name(entry), *map(_name, others))
                    if entry not in new.get(key, []) and (key in _OUTPUTS or not is_covered):
                        fits = not is_covered and "${item" not in str(entry)
                        note(key, _name(entry), fits)
                        new |= {key: [*others, entry]} if fits else {}
                continue
            if key == "cmd":
                value = _renewed(value, command, today["cmd"])
            elif key == "meta" and key in today:
                value = (value if isinstance(value, dict) else {"own": value}) | today[key]
            if value not in (today.get(key), new.get(key)):
                # What was set for one notebook, such as `frozen`, must not hold for them all.
                is_part = command in _RELEASED["gone"] and "foreach" not in stage
                fits = new.get(key) == today.get(key) and not (is_part or "${item" in str(value))
                note(key, value, fits)
                new |= {key: value} if fits else {}

    def _require_valid_pipeline(self) -> None:
        """DVC refuses two stages with one name or one output, and stages that wait in a circle."""
        again = "and run `cipherclock upgrade` again. Nothing was changed."
        if name := min(self.own.keys() & self.new.keys(), default=""):
            cause = f'the stage "{name}" must run `{self.new[name]["cmd"]}`, and does not'
            remedy = f"Put that in its cmd or, if it is your own, rename it, {again}"
            raise InputError(self.path, cause, remedy)
        stages = self.new | self.own
        outs = {name: _paths(each, *_OUTPUTS) for name, each in stages.items()}
        for name, ours in itertools.product(stages, self.new):
            owned = _paths(_today()[ours], *_OUTPUTS)
            if name != ours and (taken := [path for path in outs[name] if _overlap([path], owned)]):
                cause = f'the stage "{name}" writes {taken[0]}, where "{ours}" now writes'
                remedy = f"Let it write elsewhere, such as in results/own, {again}"
                raise InputError(self.path, cause, remedy)
        waits_for = {
            name: [other for other in stages if _overlap(_paths(stage, "deps"), outs[other])]
            for name, stage in stages.items()
        }
        # The items of a `foreach` may wait for each other.
        waits_for |= {name: [each for each in waits_for[name] if each != name] for name in self.own}
        try:
            graphlib.TopologicalSorter(waits_for).prepare()
        except graphlib.CycleError as error:
            cause = f"with your deps, stages would wait in a circle: {' -> '.join(error.args[1])}"
            remedy = "One stage now runs all notebooks, so none can wait for another's results."
            raise InputError(self.path, cause, f"{remedy} Remove that dep, {again}") from None

    def _retire_copies(self) -> None:
        """0.1.0 and 0.2.0 copied the notebooks and the published figures into each study."""
        is_second = any("--dataset" in _command(each)[1] for each in self.ours.values())
        built_in = _RELEASED["chapters"]["0.2.0" if is_second else "0.1.0"]
        unchanged, edited = [], []
        for name, path in self._found("notebooks/*").items():
            known = _RELEASED["fingerprints"].get(f"notebooks/{path.stem}")
            if not known or path.suffix not in (".py", ".ipynb"):
                continue
            if _fingerprint(path) in known:
                unchanged.append(name)
            elif path.stem in built_in:
                edited.append(name)
            else:
                self.notes.append(f"Your {name} replaces the built-in notebook of that name.")
        self.moved += [*unchanged, *edited]
        if unchanged:
            self.notes.append(
                f"Moved {len(unchanged)} unchanged copies of built-in notebooks to "
                f"{self.aside / 'notebooks'}. Those notebooks now run from the package."
            )
        for name in edited:
            self.notes.append(
                f"To do: you had edited {name}, which is now {self.aside / name}, because it uses "
                "names that are gone. To carry your edit over, copy "
                f"{resources.ROOT / Path(name).with_suffix('.py')} into {self.study / 'notebooks'} "
                "and make it again there. That copy then replaces the built-in notebook."
            )
        for name, stage in (self.new | self.own).items():
            self.notes += [
                f"To do: the stage {name} depends on {path}, which has moved. Remove that dep."
                for path in _paths(stage, "deps")
                if path in self.moved
            ]
        self._keep_chapters(built_in)
        if published := self._found("data/published/**/*"):
            known = _RELEASED["fingerprints"]
            own = [
                name
                for name, at in published.items()
                if _fingerprint(at) not in known.get(name, [])
            ]
            self.notes.append(
                f"{self.study / 'data/published'} stays, but the pipeline now reads the package's. "
                + (
                    f"You changed or added {_some(own)}. To analyse such a file, list it under "
                    "imports in params.yaml."
                    if own
                    else "You changed nothing in it, and may delete it."
                )
            )

    def _keep_chapters(self, built_in: list[str]) -> None:
        """dvc.yaml chose the notebooks and their order. Now report.sections does."""
        scripts = {Path(name).stem: name for name in self._found("notebooks/[!.]*.py")}
        own = sorted(stem for stem, name in scripts.items() if name not in self.moved)
        listed = [
            name
            for stage in self.ours.values()
            if _command(stage)[0] == "notebook"
            for name in _for_each(_command(stage)[1].strip(), stage)
        ]
        if any("${" in name for name in listed):
            self.notes.append(
                "To do: dvc.yaml took its list of notebooks from a variable. Now all of them run, "
                "unless you name those that you want under report.sections in params.yaml."
            )
            return
        ran = [name for name in dict.fromkeys(listed) if name in (*built_in, *own)]
        # The validation had a stage of its own, and so came after the user's notebooks.
        is_default = ran == [*built_in[:-1], *own, built_in[-1]]
        content = text.read(path := self.study / "params.yaml")
        settings = _load(content, path) or {}
        report = (settings.get("report") if isinstance(settings, dict) else None) or {}
        if isinstance(report, dict) and report.get("sections"):
            self.notes.append(
                "Only the notebooks under report.sections in params.yaml now run. "
                "Add any other whose figures or tables you use."
            )
            return
        if not ran:
            self.notes.append("dvc.yaml ran no notebook. Now all run, or those in report.sections.")
        if is_default or not ran:
            return
        line = (
            f"sections: [{', '.join(name if name.isidentifier() else repr(name) for name in ran)}]"
        )
        left_out = [name for name in (*built_in, *own) if name not in ran]
        why = f"leave out {_some(left_out)}" if left_out else "keep the order of the chapters"
        for changed in (
            re.sub(r"(?m)^( +)sections: *(\[ *\])?(?= *(#|$))", lambda at: at[1] + line, content),
            re.sub(r"(?m)^(report:.*\n)(?=( +))", lambda at: f"{at[1]}{at[2]}{line}\n", content),
            f"{content.rstrip()}\n\nreport:\n  {line}\n",
        ):
            if isinstance(report, dict) and _means(
                changed, {**settings, "report": {**report, "sections": ran}}
            ):
                self.texts["params.yaml"] = changed
                self.notes.append(
                    f"Set report.sections in params.yaml, to {why} as dvc.yaml did. "
                    "Add a new notebook to that list, or empty it to run all."
                )
                return
        self.notes.append(
            f"To do: all notebooks now run. To {why} as dvc.yaml did, write this under `report:` "
            f"in params.yaml: {line}"
        )

    def _ignore(self, name: str, patterns: list[str]) -> None:
        path = self.study / name
        lines = text.read(path).splitlines() if path.exists() else []
        if new := [each for each in patterns if each not in lines and each[:1] not in "#"]:
            self.texts[name] = "\n".join([*lines, *new, ""])
            self.notes.append(f"Added to {path}: {', '.join(new)}")

    def _prune_lock(self) -> None:
        """DVC never forgets a stage. The other entries stay, as `dvc pull` needs them."""
        if (path := self.study / "dvc.lock").exists():
            lock, gone = _load(text.read(path), path), self.ours.keys() - self.new.keys()
            if isinstance(lock, dict) and isinstance(stages := lock.get("stages"), dict):
                kept = {name: stages[name] for name in stages if name.split("@")[0] not in gone}
                self.texts["dvc.lock"] = _dump(lock | {"stages": kept})

    def _pipeline_text(self) -> str:
        """Our stages, then the user's as they were written. Every comment stays."""
        content = text.read(self.path)
        wanted = _load(content, self.path) | {"stages": self.new | self.own}
        head, blocks, indent, tail = _split(content)
        parts = [head]
        for heir, stage in self.new.items():
            earlier = (
                blocks.get(name, "") for name in self.ours if _successor(self.old[name]) == heir
            )
            comments = "".join(f"{each}\n" for each in _COMMENT.findall("".join(earlier)))
            parts.append(textwrap.indent(comments + _dump({heir: stage}), " " * indent))
        changed = "".join([*parts, *(blocks.get(name, "") for name in self.own), tail])
        if _means(changed, wanted):
            return changed
        self.notes.append(
            f"{self.path} was written afresh, with the same meaning, because of its braces or "
            "aliases. Your comments are only in the old file."
        )
        return _dump(wanted)


# Stages


def _read_stages(path: Path) -> Stages:
    pipeline = _load(text.read(path), path)
    stages = pipeline.get("stages", {}) if isinstance(pipeline, dict) else None
    remedy = "`dvc status` says what is wrong with it. Correct that, and run this again."
    if not isinstance(stages, dict):
        raise InputError(path, "it has no section `stages`", remedy)
    for name, stage in stages.items():
        if not (
            isinstance(name, str)
            and isinstance(stage, dict)
            and isinstance(body := _body(stage), dict)
            and all(isinstance(body.get(key, []), list) for key in _LISTS)
        ):
            raise InputError(path, f'the stage "{name}" cannot be read', remedy)
    return stages


def _body(stage: dict[str, Any]) -> Any:
    return stage.get("do", stage)


def _command(stage: dict[str, Any]) -> tuple[str, str]:
    """The NAME of the `cipherclock stage NAME` that it runs in this study, and its arguments."""
    found = _COMMAND.search(str(_body(stage).get("cmd")))
    is_here = posixpath.normpath(str(_body(stage).get("wdir", "."))) == "."
    return (found[1], found[2]) if found and is_here else ("", "")


def _successor(stage: dict[str, Any]) -> str:
    """The stage that does its work today, or nothing if it is the user's own."""
    name = _command(stage)[0]
    return str(_RELEASED["gone"].get(name, name if name in _today() else ""))


def _renewed(cmd: Any, name: str, command: str) -> Any:
    """Keeps what the user wrote around our command, such as a variable that names the store."""
    if isinstance(cmd, list):
        return [_renewed(each, name, command) for each in cmd]
    return _COMMAND.sub(lambda found: command if found[1] == name else found[0], str(cmd))


def _is_released(entry: Any, key: str, paths: list[str]) -> bool:
    options = next(iter(entry.values()), None) if isinstance(entry, dict) else None
    return _name(entry) in paths and (options in _RELEASED["options"] if key in _OUTPUTS else True)


def _for_each(entry: Any, stage: dict[str, Any]) -> list[Any]:
    """The entry, for each item of the stage's `foreach`."""
    if _ITEM not in _name(entry) or not isinstance(stage.get("foreach"), list):
        return [entry]
    names = [_name(entry).replace(_ITEM, str(item)) for item in stage["foreach"]]
    return [{name: entry[_name(entry)]} for name in names] if isinstance(entry, dict) else names


def _name(entry: Any) -> str:
    """An entry is a path, or a path with its options."""
    return str(next(iter(entry), "") if isinstance(entry, dict) else entry)


def _paths(stage: dict[str, Any], *keys: str) -> list[str]:
    body = _body(stage)
    return [
        posixpath.normpath(posixpath.join(str(body.get("wdir", "")), path))
        for key in keys
        for entry in body.get(key, [])
        for path in _for_each(_name(entry), stage)
    ]


def _is_within(path: str, *folders: str) -> bool:
    """A variable in a folder's name may stand for any name."""
    patterns = ("[^/]*".join(map(re.escape, re.split(r"\$\{.*?\}", each))) for each in folders)
    return any(re.match(f"{each}(/|$)", path) for each in patterns)


def _overlap(paths: list[str], others: list[str]) -> bool:
    pairs = itertools.product(map(PurePosixPath, paths), map(PurePosixPath, others))
    return any(one.is_relative_to(other) or other.is_relative_to(one) for one, other in pairs)


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + f" and {len(names) - 8} more" * (len(names) > 8)


# YAML, with the library that DVC reads it with


def _yaml() -> Any:
    from ruamel.yaml import YAML

    made = YAML(typ="safe", pure=True)
    made.default_flow_style = made.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    made.width = 1000
    return made


def _load(content: str, path: Path) -> Any:
    from ruamel.yaml.error import YAMLError

    try:
        return _yaml().load(content)
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{path}:{mark.line + 1}" if mark else path,
            f"not valid YAML: {str(getattr(error, 'problem', error))[:100]}",
            "Check the indentation (spaces, not tabs), colons, brackets and quotes.",
        ) from None


def _dump(values: Any) -> str:
    _yaml().dump(values, stream := io.StringIO())
    return stream.getvalue()


def _means(content: str, values: Any) -> bool:
    """Whether an edit of a file's text did what it should."""
    try:
        return bool(_load(content, Path()) == values)
    except InputError:
        return False


def _split(content: str) -> tuple[str, dict[str, str], int, str]:
    """The text before the stages, each stage's with the comments above it, its indent, the rest."""
    lines = f"{content.rstrip(chr(10))}\n".splitlines(keepends=True)

    def start(line: int, indent: int) -> int:
        while line and re.match(rf"\s*$| {{0,{indent}}}#", lines[line - 1]):
            line -= 1
        return line

    root = _yaml().compose(content)
    section = next((value for key, value in root.value if key.value == "stages"), root)
    keys = [key for key, _ in section.value]
    indent = keys[0].start_mark.column
    starts = [start(key.start_mark.line, indent) for key in keys]
    starts.append(start(min(section.end_mark.line + bool(section.end_mark.column), len(lines)), 0))
    blocks = {
        key.value: "".join(lines[first:last])
        for key, (first, last) in zip(keys, itertools.pairwise(starts), strict=True)
    }
    return "".join(lines[: starts[0]]), blocks, indent, "".join(lines[starts[-1] :])


# Notebooks


def _fingerprint(path: Path) -> str:
    """A hash of what a person could have edited: not of line ends, or a notebook's outputs."""
    import jupytext

    try:
        content = text.read(path)
        if form := {".py": "py:percent", ".ipynb": "ipynb"}.get(path.suffix):
            content = "\n".join(cell.source for cell in jupytext.reads(content, form).cells)
    # Whatever keeps a copy from being read, it is not as it was released.
    except Exception:
        return ""
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:12]


def _advice_on(script: Path) -> Iterator[str]:
    """What a notebook of the user's must change. It is read, and never run."""
    try:
        nodes = list(ast.walk(ast.parse(script.read_bytes())))
    except (SyntaxError, ValueError):
        yield f"To do: {script} is not plain Python, so its names were not checked. Try it."
        return
    bound: dict[str, str] = {}
    used: list[tuple[int, str]] = []
    for node in (each for each in nodes if isinstance(each, ast.Import | ast.ImportFrom)):
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                whole = bound[alias.asname or alias.name] = f"{node.module}.{alias.name}"
            else:
                whole, top = alias.name, alias.name.partition(".")[0]
                bound[alias.asname or top] = whole if alias.asname else top
            used.append((node.lineno, whole.removesuffix(".*")))

    def dotted(node: ast.AST) -> str:
        first, dot, rest = ast.unparse(node).partition(".")
        name = bound.get(first, "") + dot + rest
        return name if re.fullmatch(r"\w[\w.]*", name) else ""

    used += [(each.lineno, dotted(each)) for each in nodes if isinstance(each, ast.Attribute)]
    gone: list[str] = []
    for line, name in sorted(used):
        is_ours = name.partition(".")[0] in ("cipherstats", "cipherclock")
        if is_ours and _named(name) is _GONE and not f"{name}.".startswith(tuple(gone)):
            gone.append(f"{name}.")
            yield (
                f"To do: {script}:{line} uses {name}, which no longer exists. Use the names under "
                '"The library" in docs/statistics.md, as the built-in notebooks in '
                f"{resources.ROOT / 'notebooks'} do."
            )

    calls = [each for each in nodes if isinstance(each, ast.Call)]
    if not any(
        dotted(each.func).endswith(".Page") and (each.args[2:] or _gives_thresholds(each))
        for each in calls
    ):
        return
    for call in calls:
        name = dotted(call.func)
        function = _named(name) if name.startswith("cipherstats.") else None
        if (
            inspect.isfunction(function)
            and "thresholds" in inspect.signature(function).parameters
            and not _gives_thresholds(call)
        ):
            yield (
                f"To do: {script}:{call.lineno} calls {ast.unparse(call.func)}, which no longer "
                "sees the thresholds that you give to Page. Give them to it too, as `thresholds=`."
            )


def _gives_thresholds(call: ast.Call) -> bool:
    return any(each.arg == "thresholds" for each in call.keywords)


def _named(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return _GONE
