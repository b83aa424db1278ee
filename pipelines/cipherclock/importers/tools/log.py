"""What the readers of logs share: bare lines, warnings, results and the numbers of launches.

A log's command lines are read too, as they say things that a tool's output does not.
"""

import hashlib
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.importers import columns
from cipherclock.importers.benchmark import Benchmark, Sample, check_count
from cipherclock.importers.columns import quoted, tidy
from cipherclock.importers.tools.labels import Meaning

_BETWEEN_COMMANDS = re.compile(r";|&&|\|\|")
_VARIABLE = re.compile(r"(?<!\S)([A-Za-z_]\w*)=(\S*)")
_EXPORT = re.compile(r"(?:^|[$#%>] )(export|unset) ")
_LOOP = re.compile(r"\b(for|while) .*; ?do ")
_HOST = re.compile(r"[\[(]?[\w.-]+@([\w.-]+)")
_PINNED = re.compile(r"\btaskset (?:-\S+ )*(\S+)")
_MASKS_CPU = re.compile(r"openssl_\w+cap")
_CHOOSES_CODE = re.compile(r"(openssl|ld|dyld)_\w+")

MAX_LINES = 200_000
# Only a compiler's flags make a longer line.
_MAX_LINE_CHARS = 1000
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_PREFIXES = (
    rf"\d\d-\d\d {_TIME} \d+ \d+ [VDIWEF] [^:]{{1,40}}:",  # logcat
    rf"(?:\d\d-\d\d {_TIME} )?[VDIWEF]/[^(]{{1,40}}\( ?\d+\):",  # logcat -v brief or time
    rf"\w{{3}} \d\d? {_TIME} \S+ [^ :]+:",  # syslog
    rf"\[?(?:\d{{4}}-\d\d-\d\d[T ])?{_TIME}(?:Z|[+-]\d\d:?\d\d)?\]?:?",  # a CI service, or `ts`
    r"\[ ?\d+\.\d+\]",  # dmesg
    r"#\d+ \d+\.\d+",  # docker build
    r"[>*-]",  # a quotation or a list
)
_PREFIX = re.compile(rf"(?:(?:{'|'.join(_PREFIXES)})(?: |$)){{1,4}}")
_RULE_OR_FENCE = re.compile(r"[-=#*_+~:|,; ]*|```\w*")

_MOST_SHOWN = 20

BENCHMARK_PROGRAM = re.compile(r"(?:(?<=/)|(?<=\$ ))(benchmark)(?:\.exe)?(?= |$)")
# A loop's counter, the date, or what `time` prints: none says that the next run is different.
_NO_HEADING = re.compile(
    r"(?i)\W*(run|round|iteration|launch|trial)\W*\d+( ?(of|/) ?\d+)?\W*"
    r"|\w{3} \w+ \w+ (\d{4} )?\d\d:\d\d:\d\d.*|(real|user|sys) \d[\dm.,]*s?"
)

# A judgement: repeats on a busy device stay within this, and big and little cores seldom do.
_MOST_SPREAD = 1.5


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...] = ()
    masked_cpu: str = ""
    """As OpenSSL 3 prints it, such as `env:0`."""
    settings: tuple[str, ...] = ()

    def has(self, option: str) -> bool:
        return option in self.arguments

    def values(self, option: str) -> list[str]:
        following = zip(self.arguments, self.arguments[1:], strict=False)
        return [value for name, value in following if name == option]

    def count(self, option: str, name: str) -> str:
        """The condition for a number of workers or threads, which is empty for one."""
        given = "".join(self.values(option)[-1:]) or "1"
        return "" if given == "1" else f"{name}={given if given.isdecimal() else 'unknown'}"


@dataclass
class Shell:
    program: re.Pattern[str]
    """Fits the tool's name and subcommand. Its group 1 is the name."""
    _exported: dict[str, str] = field(default_factory=dict)
    _waiting: deque[Command] = field(default_factory=deque)
    _is_loop: bool = False

    def take(self, text: str) -> bool:
        """Whether the line starts the tool."""
        lower = text.lower()
        if not (self.program.search(lower) or _EXPORT.search(lower)):
            return False
        host = _HOST.match(lower)
        found = []
        for piece in map(str.strip, _BETWEEN_COMMANDS.split(lower)):
            if started := self.program.search(piece):
                found.append(self._command(started, host[1] if host else ""))
            elif change := _EXPORT.search(piece):
                for name in piece[change.end() :].split() if change[1] == "unset" else []:
                    self._exported.pop(name, None)
                self._exported |= _variables(piece)
        if found:
            self._waiting, self._is_loop = deque(found), bool(_LOOP.search(lower))
        return bool(found)

    def next(self) -> Command:
        """The command behind the next run. One line can start several runs."""
        if not self._waiting:
            return Command()
        if self._is_loop:
            self._waiting.append(self._waiting[0])
        return self._waiting.popleft()

    def _command(self, started: re.Match[str], host: str) -> Command:
        before = started.string[: started.start()]
        variables = self._exported | _variables(before)
        masks = [variables.pop(name) for name in sorted(variables) if _MASKS_CPU.fullmatch(name)]
        folder = before.rpartition(" ")[2].lstrip("$#>\"'").removeprefix("./")
        pinned = _PINNED.search(before)
        is_usual = not folder and started[1].isalpha()
        settings = {
            "host": fingerprint(host),
            "program": "" if is_usual else fingerprint(folder + started[1]),
            "environment": fingerprint(" ".join(map("=".join, sorted(variables.items())))),
            "cpus": pinned[1] if pinned else "",
        }
        after = re.split(r"[|>]", started.string[started.end() :])[0]
        words = (word.strip("\"'") for word in after.split())
        # An option may have two hyphens, and = before its value.
        arguments = " ".join(re.sub(r"^--?(\w+)=?", r"-\1 ", word) for word in words).split()
        return Command(tuple(arguments), "".join(f"env:{m}" for m in masks[:1]), named(settings))


def fingerprint(text: str) -> str:
    """Stands for a long or private text, such as a path, in a variant."""
    return hashlib.sha256(text.encode()).hexdigest()[:6] if text else ""


def named(settings: dict[str, str]) -> tuple[str, ...]:
    return tuple(f"{name}={value}" for name, value in settings.items() if value)


def _variables(text: str) -> dict[str, str]:
    pairs = _VARIABLE.findall(text)
    return {name: value.strip("\"'") for name, value in pairs if _CHOOSES_CODE.fullmatch(name)}


def bare_lines(content: str) -> list[str]:
    """The lines, without what a logger or Markdown put around each. Decoration becomes empty."""
    return [_bare(text) for text in content.split("\n")]


def _bare(text: str) -> str:
    text = tidy(text[:_MAX_LINE_CHARS])
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    if _RULE_OR_FENCE.fullmatch(text):
        return ""
    if text.startswith("|"):
        return " ".join(text.replace("|", " ").replace("`", " ").split())
    return " ".join(text.replace("`", " ").split()) if "`" in text else text


class Log:
    """The line being read and its warnings. `add` serves tools that print one result to a line."""

    def __init__(self, path: Path, library: str, program: re.Pattern[str]) -> None:
        self.path = path
        self.library = library
        self.line = self._last_line = 0
        self.command = Command()
        self.shell = Shell(program)
        self._run = 0
        self._cases_of_run: set[tuple[object, ...]] = set()
        self._section = 0
        self._heading: set[str] = set()
        self._text_above: set[str] = set()
        self._found: list[tuple[Benchmark, int]] = []
        self._warned: set[str] = set()
        self._rows_warned_of = 0

    def lines(self, lines: Sequence[str]) -> Iterator[str]:
        """Those that are neither empty nor the tool's command line."""
        for self.line, text in enumerate(lines, start=1):
            if self.shell.take(text):
                self._next_run()
            elif text:
                yield text
                self._last_line = self.line

    def start_run(self) -> None:
        """For a tool that prints a banner. For others, a case that repeats starts a run."""
        if self._cases_of_run:
            self._next_run()

    def other(self, text: str) -> None:
        """Text that the tool did not print, which may say that what follows is another build."""
        if not _NO_HEADING.fullmatch(text):
            self._text_above.add(text)

    def add(
        self,
        name: str,
        meaning: Meaning,
        size_bytes: int,
        time_ns: float,
        settings: Sequence[str] = (),
        *,
        may_repeat: bool = False,
    ) -> None:
        if not columns.is_time(time_ns) or size_bytes > columns.MAX_SIZE_BYTES:
            self.leave_out(name, "has no usable time or size")
            return
        if (meaning, size_bytes) in self._cases_of_run and not may_repeat:
            self.start_run()
        self._cases_of_run.add((meaning, size_bytes))
        if not self._text_above <= self._heading:
            self._section += bool(self._found)
            self._heading = self._text_above
        self._text_above = set()
        command = self.command
        conditions = [meaning.variant, command.count("-threads", "threads"), command.masked_cpu]
        benchmark = Benchmark(
            name=name,
            stem="",
            samples=[Sample(self._run, time_ns, self.line)],
            conditions=[each for each in conditions if each],
            stated={"algorithm": meaning.algorithm, "operation": meaning.operation},
            assumed={"library": self.library},
            size_bytes=size_bytes,
            settings=(*settings, *command.settings),
        )
        self._found.append((benchmark, self._section))
        check_count(self.path, len(self._found))

    def leave_out(self, what: str, why: str) -> None:
        self.warn_of_row(f"{quoted(what)} {why} and is left out.")

    def retract(self, what: str) -> None:
        """For a failure that is reported on the line below its meaningless rate."""
        if self._found and self._last_line == self._found[-1][0].samples[0].line:
            self._found.pop()
        self.leave_out(what, "failed")

    def warn_once(self, message: str, kind: str = "") -> None:
        if (kind or message) not in self._warned:
            self._warned.add(kind or message)
            warn(f"{self.path}:{self.line}: {message}")

    def warn_of_row(self, message: str) -> None:
        """Only the first few, so that they are read."""
        self._rows_warned_of += 1
        if self._rows_warned_of <= _MOST_SHOWN:
            warn(f"{self.path}:{self.line}: {message}")
        else:
            self.warn_once("more rows from here on are left out or doubtful, and are not listed.")

    def error(self, cause: str, remedy: str) -> InputError:
        return InputError(f"{self.path}:{self.line}", cause, remedy)

    def finish(self) -> list[Benchmark]:
        sections = defaultdict(set)
        for each, section in self._found:
            sections[series(each), each.size_bytes, each.settings].add(section)
        split = {case[0] for case, found in sections.items() if len(found) > 1}
        for each, section in self._found:
            if series(each) in split:
                each.conditions.append(f"section={section + 1}")
                if section:
                    self.line = each.samples[0].line
                    self.warn_once(
                        "results repeat below other text, which may mean another build or device, "
                        "so each section of the file is a variant. If they are repeats of one "
                        "run, delete the text between them."
                    )
        return number_launches(self.path, [each for each, _ in self._found])

    def _next_run(self) -> None:
        self._cases_of_run.clear()
        self._run += 1
        self.command = self.shell.next()


def number_launches(path: Path, found: list[Benchmark]) -> list[Benchmark]:
    """Number each case's runs from 1. A result's one sample comes with any number for its run."""
    versions = {tuple(_version(each)) for each in found}
    cases: dict[tuple[object, ...], list[Benchmark]] = defaultdict(list)
    for each in found:
        if len(versions) > 1:
            each.conditions += _version(each)
        cases[(each.size_bytes, *series(each), each.settings)].append(each)
    for repeats in cases.values():
        runs: dict[int, int] = {}
        for each in repeats:
            (sample,) = each.samples
            each.samples = [sample._replace(launch=runs.setdefault(sample.launch, len(runs) + 1))]
    _doubt_pooling(path, list(cases.values()))
    return found


def series(benchmark: Benchmark) -> tuple[str, ...]:
    return (*benchmark.stated.values(), *benchmark.conditions)


def _version(benchmark: Benchmark) -> list[str]:
    return [each for each in benchmark.settings or () if each.startswith("version=")]


def _doubt_pooling(path: Path, cases: list[list[Benchmark]]) -> None:
    def spread(repeats: list[Benchmark]) -> float:
        times_ns = [each.samples[0].time_ns for each in repeats]
        return max(times_ns) / min(times_ns)

    worst = max(cases, key=spread, default=[])
    if worst and spread(worst) > _MOST_SPREAD:
        fastest, *_, slowest = sorted((each.samples[0] for each in worst), key=lambda s: s.time_ns)
        warn(
            f"{path}:{slowest.line}: {quoted(worst[0].name)} takes {spread(worst):.1f} times as "
            f"long as on line {fastest.line}, but the file shows no setting that differs, so "
            "they are pooled. If they ran on other cores or builds, put them in separate files."
        )
