"""Brings a study of an earlier release up to date, and stops the stages of one that is not.

released.toml lists what earlier releases wrote into a study. Everything else there is the user's.
Every stage imports this module, so what only an upgrade needs is imported where it is used.
"""

import hashlib
import itertools
import os
import pkgutil
import posixpath
import re
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from cipherclock.commands import init
from cipherclock.commands.init import Stages
from cipherclock.common import files, resources, software, text, yaml_edit
from cipherclock.common.console import say
from cipherclock.common.errors import InputError

_RELEASED = tomllib.loads(Path(__file__).with_name("released.toml").read_text(encoding="utf-8"))
_COMMAND = re.compile(r"cipherclock +stage +(\w+)((?: +(?!\d>)[\w${}./=-]+)*)")
_IMPORT = re.compile(r"from (cipher(?:stats|clock)[\w.]*) import (\([^)]*\)|.*)")
_LAST_COMMENTS = re.compile(r"(^ *(#.*)?\n)+\Z", re.MULTILINE)
_OUTPUTS = ("outs", "metrics", "plots")
_LISTS = ("deps", "params", *_OUTPUTS)
_ITEM = "${item}"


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
    elif not path.exists() or not any(map(_successor, _read(path)["stages"].values())):
        cause = "this is not a study: it has no dvc.yaml that runs cipherclock's stages"
        remedy = "Name a study's folder, or make one with `cipherclock init`."
        raise InputError(study.absolute(), cause, remedy)
    elif _is_outdated(path):
        _Upgrade(study).apply()
    elif pins := _new_pins(study):
        files.write_atomically(study / software.FILE, pins.encode())
        say(f"{study / software.FILE} now pins the installed packages. Run `dvc repro`.")
    else:
        say(f"{path} is up to date. There is nothing to do.")


def _new_pins(study: Path) -> str:
    """Empty if the study's are those installed, or are in a file of the user's making."""
    path = study / software.FILE
    anew = software.pinned_anew(path) or ""
    return "" if path.exists() and anew == text.read(path) else anew


def _is_checkout(folder: Path) -> bool:
    return (folder / "pipelines/cipherclock").is_dir()


def _is_outdated(path: Path) -> bool:
    today, content = init.stages()["build"]["meta"], text.read(path)
    is_marked = today["pipeline"] in content
    if is_marked and not any(each[1] in _RELEASED["gone"] for each in _COMMAND.finditer(content)):
        return False
    stages = _read(path)["stages"]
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
        (str(each.get("cipherclock", "")) for each in notes if isinstance(each, dict)), default=""
    )


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)[:3]]


class _Upgrade:
    """Decides everything before it changes anything.

    The notes are written first and dvc.yaml last, so an interrupted upgrade is simply made again.
    """

    def __init__(self, study: Path) -> None:
        self.study, self.path, self.new = study, study / "dvc.yaml", init.stages()
        pipeline = _read(self.path)
        old = dict(pipeline["stages"])
        self.ours = {name: each for name, each in old.items() if _successor(each)}
        self.own = {name: each for name, each in old.items() if name not in self.ours}
        self._require_no_clash()
        self.texts: dict[str, str] = {}
        self.notes = [
            f"To do: the stage {_successor(stage)} lacks what you gave {name} under {key}: "
            f"{value}. Add it again if you need it."
            for name, stage in self.ours.items()
            for key, value in _additions(stage)
        ]
        self.moved: list[str] = []
        self._rescue_results(old)
        if not _written_by(old):
            self._retire_copies()
        for script in sorted(study.glob("notebooks/[!.]*.py")):
            if f"notebooks/{script.name}" not in self.moved:
                self.notes += _advice_on(script)
        self._ignore(".gitignore", list(init.IGNORED_BY_GIT))
        self._ignore(".dvcignore", text.read(resources.ROOT / ".dvcignore").splitlines())
        if pins := _new_pins(study):
            self.texts[software.FILE] = pins
            self.notes.append(f"{software.FILE} pins the installed packages. Commit it.")
        self._prune_lock()
        self._replace_stages(pipeline["stages"])
        self.texts["dvc.yaml"] = yaml_edit.dump(pipeline)

    def apply(self) -> None:
        name = f"before-{self.new['build']['meta']['cipherclock']}"
        names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
        aside = next(filter(self._has_room, (self.study / each for each in names)))
        # Under its own name, DVC would take the copy for a second pipeline.
        files.write_atomically(aside / "dvc.yaml.old", self.path.read_bytes())
        own = f" It keeps your stages {', '.join(self.own)}." * bool(self.own)
        first = (
            f"{self.path} has the stages {', '.join(self.new)}.{own} "
            f"The old file, with every comment, and all that was moved aside are in {aside}."
        )
        report = "".join(f"- {each}\n" for each in [first, *self.notes])
        if not (notes := aside / "NOTES.txt").exists():
            files.write_atomically(notes, report.encode(errors="replace"))
        for name in self.moved:
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.study / name, aside / name)
            if not name.startswith("notebooks/"):
                with suppress(OSError):
                    os.removedirs((self.study / name).parent)
        for name, content in self.texts.items():
            path = self.study / name
            line_end = "\r\n" if path.exists() and b"\r\n" in path.read_bytes() else "\n"
            files.write_atomically(path, re.sub(r"\r?\n", line_end, content).encode())
        say(f"{text.read(notes)}Upgraded. These notes are in {notes}.")
        say("Do what they leave to you, and then run `dvc repro`.")

    def _has_room(self, aside: Path) -> bool:
        """Whether nothing in it would be replaced: it is new, or an interrupted upgrade's."""
        kept = aside / "dvc.yaml.old"
        is_another = kept.exists() and kept.read_bytes() != self.path.read_bytes()
        return not is_another and not any((aside / name).exists() for name in self.moved)

    def _found(self, pattern: str) -> list[str]:
        found = filter(Path.is_file, sorted(self.study.glob(pattern)))
        return [path.relative_to(self.study).as_posix() for path in found]

    def _require_no_clash(self) -> None:
        """DVC refuses two stages with one name or one output."""
        again = "and run `cipherclock upgrade` again. Nothing was changed."
        for (name, stage), (ours, new) in itertools.product(self.own.items(), self.new.items()):
            if name == ours:
                cause = f'the stage "{name}" must run `{new["cmd"]}`, and does not'
                remedy = f"Put that in its cmd or, if it is your own, rename it, {again}"
                raise InputError(self.path, cause, remedy)
            for path, owned in itertools.product(_paths(stage, *_OUTPUTS), _paths(new, *_OUTPUTS)):
                if _is_within(path, owned) or Path(owned).is_relative_to(path):
                    cause = f'the stage "{name}" writes {path}, where "{ours}" now writes'
                    remedy = f"Let it write elsewhere, such as in results/own, {again}"
                    raise InputError(self.path, cause, remedy)

    def _rescue_results(self, old: Stages) -> None:
        """Files that no stage wrote would be deleted from folders that a stage now owns."""
        written = [path for each in old.values() for path in _paths(each, *_OUTPUTS)]
        folders = [path for each in self.new.values() for path in _paths(each, *_OUTPUTS)]
        found = (name for folder in folders for name in self._found(f"{folder}/**/*"))
        if stray := [name for name in found if not _is_within(name, *written, "data/raw")]:
            self.moved += stray
            self.notes.append(f"Moved aside, as a stage now owns their folder: {_some(stray)}.")

    def _retire_copies(self) -> None:
        """0.1.0 and 0.2.0 copied the notebooks and the published figures into each study."""
        is_second = any("--dataset" in _command(each)[1] for each in self.ours.values())
        built_in = _RELEASED["chapters"]["0.2.0" if is_second else "0.1.0"]
        known = _RELEASED["fingerprints"]
        self.notes.append("The built-in notebooks now run from the package. Copies move aside.")
        for name in self._found("notebooks/*.py") + self._found("notebooks/*.ipynb"):
            stem = Path(name).stem
            if f"notebooks/{stem}" not in known:
                continue
            if _fingerprint(self.study / name) in known[f"notebooks/{stem}"]:
                self.moved.append(name)
            elif stem in built_in:
                self.moved.append(name)
                self.notes.append(
                    f"To do: you had edited {name}, which was moved aside because it uses names "
                    f"that are gone. Copy {resources.ROOT / 'notebooks' / stem}.py into notebooks/ "
                    "and make your edit again there. That copy then replaces the built-in notebook."
                )
            else:
                self.notes.append(f"Your {name} replaces the built-in notebook of that name.")
        self.notes += [
            f"To do: the stage {name} depends on {path}, which has moved. Remove that dep."
            for name, stage in self.own.items()
            for path in _paths(stage, "deps")
            if path in self.moved
        ]
        self._keep_chapters(built_in)
        if found := self._found("data/published/**/*"):
            self.notes.append("data/published stays, but the pipeline now reads the package's.")
        if own := [
            each for each in found if _fingerprint(self.study / each) not in known.get(each, [])
        ]:
            self.notes.append(
                f"You changed or added {_some(own)}. To analyse such a file, list it under "
                "imports in params.yaml."
            )

    def _keep_chapters(self, built_in: list[str]) -> None:
        """dvc.yaml chose the notebooks and their order. Now report.sections does."""
        scripts = self._found("notebooks/[!.]*.py")
        own = sorted(Path(name).stem for name in scripts if name not in self.moved)
        listed = [
            name
            for stage in self.ours.values()
            if _command(stage)[0] == "notebook"
            for name in _for_each(_command(stage)[1].strip(), stage)
        ]
        ran = [name for name in dict.fromkeys(listed) if name in (*built_in, *own)]
        settings = yaml_edit.load(self.study / "params.yaml")
        report = settings.get("report") or {} if isinstance(settings, dict) else None
        if not ran or any("${" in name for name in listed) or not isinstance(report, dict):
            self.notes.append(
                "To do: the choice of notebooks in dvc.yaml was not carried over. All of them run, "
                "unless you name those that you want under report.sections in params.yaml."
            )
        elif report.get("sections"):
            self.notes.append(
                "Only the notebooks under report.sections in params.yaml now run. "
                "Add any other whose figures or tables you use."
            )
        # The validation had a stage of its own, and so came after the user's notebooks.
        elif ran != [*built_in[:-1], *own, built_in[-1]]:
            report["sections"] = yaml_edit.inline(ran)
            settings["report"] = report
            self.texts["params.yaml"] = yaml_edit.dump(settings)
            left_out = [name for name in (*built_in, *own) if name not in ran]
            why = f"leave out {_some(left_out)}" if left_out else "keep the order of the chapters"
            self.notes.append(
                f"Set report.sections in params.yaml, to {why} as dvc.yaml did. "
                "Add a new notebook to that list, or empty it to run all."
            )

    def _ignore(self, name: str, patterns: list[str]) -> None:
        path = self.study / name
        lines = text.read(path).splitlines() if path.exists() else []
        if new := [each for each in patterns if each not in lines and each[:1] not in "#"]:
            self.texts[name] = "\n".join([*lines, *new, ""])
            self.notes.append(f"Added to {path}: {', '.join(new)}")

    def _prune_lock(self) -> None:
        """DVC never forgets a stage. The other entries stay, as `dvc pull` needs them."""
        lock = yaml_edit.load(path) if (path := self.study / "dvc.lock").exists() else None
        if isinstance(lock, dict) and isinstance(stages := lock.get("stages"), dict):
            gone = self.ours.keys() - self.new.keys()
            lock["stages"] = {
                name: stages[name] for name in stages if name.split("@")[0] not in gone
            }
            self.texts["dvc.lock"] = yaml_edit.dump(lock)

    def _replace_stages(self, stages: Any) -> None:
        """Today's stages, then the user's.

        ruamel.yaml keeps a comment with what precedes it, so those that follow the last value of
        one of our stages are about the next stage.
        """
        for name, following in itertools.pairwise(stages):
            if name in self.ours and following in self.own:
                above = _LAST_COMMENTS.search(yaml_edit.dump({name: stages[name]}))
                comments = re.findall(r"# ?(.*)", above[0]) if above else []
                stages.yaml_set_comment_before_after_key(following, "\n".join(comments) or None, 2)
        for name in self.ours:
            del stages[name]
        for position, (name, stage) in enumerate(self.new.items()):
            stages.insert(position, name, stage)


# Stages


def _read(path: Path) -> Any:
    """A dvc.yaml whose stages have the right form."""
    pipeline = yaml_edit.load(path)
    stages = pipeline.setdefault("stages", {}) if isinstance(pipeline, dict) else None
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
    return pipeline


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
    return str(_RELEASED["gone"].get(name, name if name in init.stages() else ""))


def _additions(stage: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """What the user added to one of our stages, or changed in it, with the key that holds it."""
    (command, arguments), today = _command(stage), init.stages()[_successor(stage)]
    paths = [each.replace(_ITEM, arguments.strip()) for each in _RELEASED["paths"].get(command, [])]
    for key, value in _body(stage).items():
        if key in _LISTS:
            for entry in value:
                options = entry.get(_name(entry)) if isinstance(entry, dict) else None
                has_our_options = key not in _OUTPUTS or options in _RELEASED["options"]
                if entry not in today.get(key, []) and not (
                    _name(entry) in paths and has_our_options
                ):
                    yield key, _name(entry)
        elif key == "meta" and isinstance(value, dict):
            yield from ((key, each) for each in value if each not in today.get(key, {}))
        elif value != today.get(key) and not (key == "cmd" and _COMMAND.fullmatch(str(value))):
            yield key, value


def _for_each(name: str, stage: dict[str, Any]) -> list[str]:
    """The name, for each item of the stage's `foreach`."""
    if _ITEM not in name or not isinstance(stage.get("foreach"), list):
        return [name]
    return [name.replace(_ITEM, str(item)) for item in stage["foreach"]]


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


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + f" and {len(names) - 8} more" * (len(names) > 8)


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
    source = script.read_text(encoding="utf-8", errors="replace")
    for found in _IMPORT.finditer(source):
        line = source.count("\n", 0, found.start()) + 1
        for name in re.findall(r"\w+", re.sub(r"#.*|\bas +\w+", "", found[2])):
            try:
                pkgutil.resolve_name(f"{found[1]}.{name}")
            except (ImportError, AttributeError):
                yield (
                    f"To do: {script}:{line} uses {found[1]}.{name}, which no longer exists. "
                    'Use the names under "The library" in docs/statistics.md.'
                )
    if re.search(r"\bThresholds\(", source):
        yield (
            f"To do: {script} sets Thresholds, which a direct call such as compare(samples) no "
            "longer takes from the Page. Give them to each such call too, as `thresholds=`."
        )
