"""What the readers of logs share: bare lines, warnings, results and the numbers of launches."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.importers import columns
from cipherclock.importers.benchmark import Benchmark, Sample, check_count
from cipherclock.importers.columns import quoted, tidy
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.tools.labels import Meaning
from cipherclock.importers.tools.shell import Command, Shell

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
# Emphasis, and a remark with an arrow.
_MARKUP = re.compile(r"`|\*\*|^[*_]+(?=\w)|(?<=\w)[*_]+$|</?[a-z]{1,6}>| (<[-=]|\u2190).*")

BENCHMARK_PROGRAM = re.compile(r"(?:(?<=/)|(?<=\$ ))(benchmark)(?:\.exe)?(?= |$)")
# A loop's counter, the date, or what `time` prints: none says that the next run is different.
_NO_HEADING = re.compile(
    r"(?i)\W*(run|round|iteration|launch|trial)\W*\d+( ?(of|/) ?\d+)?\W*"
    r"|\w{3} \w+ \w+ (\d{4} )?\d\d:\d\d:\d\d.*|(real|user|sys) \d[\dm.,]*s?"
)

# A judgement: repeats on a busy device stay within this, and big and little cores seldom do.
_MOST_SPREAD = 1.5
_PARTED = {
    "section": "results repeat below other text, which may mean another build or device, so each "
    "section of the file is a variant. If they are repeats, delete the text between them.",
    "row": "an algorithm's rows under one header differ too much for repeats, and may be from "
    "different cores, so each is a variant. To pool them, put the header above each.",
    "run": "runs differ too much for repeats, and the file does not say why, so each is a variant. "
    "To pool them, put the same command line above each.",
}


def bare_lines(content: str) -> list[str]:
    """The lines, without what a logger or Markdown put around each. Decoration becomes empty."""
    lines = [_bare(text) for text in content.split("\n")]
    for at, text in enumerate(lines[:-1]):
        if text.endswith(" \\"):
            lines[at : at + 2] = "", (text[:-1] + lines[at + 1])[:_MAX_LINE_CHARS]
    return lines


def _bare(text: str) -> str:
    text = tidy(text[:_MAX_LINE_CHARS])
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    if _RULE_OR_FENCE.fullmatch(text):
        return ""
    return " ".join(_MARKUP.sub("", text.replace("|", " ") if text[0] == "|" else text).split())


class Log:
    """The line being read, and the results so far. `add` serves tools with one result to a line."""

    def __init__(
        self, path: Path, library: str, program: re.Pattern[str], left_out: LeftOut
    ) -> None:
        self.path, self.library, self.left_out = path, library, left_out
        self.line = self._last_line = self._run = self._section = 0
        self.command, self.shell = Command(), Shell(program)
        self.on_command: Callable[[], None] = self._next_run
        self.found: list[Benchmark] = []
        self._section_of_line: dict[int, int] = {}
        self._cases_of_run: set[tuple[object, ...]] = set()
        self._heading: set[str] = set()
        self._text_above: set[str] = set()
        self._warned: set[str] = set()

    def read(self, lines: Sequence[str], take: Callable[[str], None]) -> None:
        """Pass on each line that is neither empty nor the tool's command line."""
        for self.line, text in enumerate(lines, start=1):
            if text and self.shell.take(text):
                self.on_command()
            elif text:
                with self.left_out.on_error():
                    take(text)
                self._last_line = self.line
                check_count(self.path, len(self.found) + self.left_out.count)

    def start_run(self) -> None:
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
        size_bytes: int | None,
        time_ns: float,
        settings: dict[str, str] | None = None,
    ) -> None:
        """`settings` are those of a banner. Without one, a case that repeats starts a run."""
        if not columns.is_time(time_ns) or (size_bytes or 0) > columns.MAX_SIZE_BYTES:
            raise self.error(f"{quoted(name)} has no usable time or size")
        if (meaning, size_bytes) in self._cases_of_run and settings is None:
            self.start_run()
        self._cases_of_run.add((meaning, size_bytes))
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
            is_rate=size_bytes is None,
            settings=(settings or {}) | command.settings,
        )
        self.keep(benchmark)

    def keep(self, benchmark: Benchmark) -> None:
        """Its one sample comes with any number for its run."""
        if not self._text_above <= self._heading:
            self._section += bool(self.found)
            self._heading = self._text_above
        self._text_above, self.shell.unfinished = set(), ""
        self._section_of_line[self.line] = self._section
        benchmark.settings["host"] = self.shell.host
        self.found.append(benchmark)

    def retract(self, what: str) -> InputError:
        """For a failure that is reported on the line below its meaningless rate."""
        if self.found and self._last_line == self.found[-1].samples[0].line:
            self.found.pop()
        return self.error(f"{quoted(what)} failed")

    def warn_once(self, message: str, kind: str = "") -> None:
        if (kind or message) not in self._warned:
            self._warned.add(kind or message)
            warn(f"{self.path}:{self.line}: {message}")

    def error(self, cause: str, remedy: str = "") -> InputError:
        return InputError(f"{self.path}:{self.line}", cause, remedy)

    def finish(self, most_spread_of_rows: float = math.inf) -> list[Benchmark]:
        """The results, with each case's runs numbered from 1, and apart if they may differ."""
        self._part("section", lambda each: self._section_of_line[each.line], self.found, 0)
        for rows in _grouped(self.found, lambda each: each.samples[0].launch):
            self._part("row", lambda each: each.line, rows, most_spread_of_rows)
        # Only a command line shows that runs were started alike. Finding a key takes any time.
        unsure = [e for e in self.found if "cpus" not in e.settings and "keygen" not in _series(e)]
        self._part("run", lambda each: each.launch, unsure, _MOST_SPREAD)
        for case in _grouped(self.found, lambda each: (each.size_bytes, _series(each))):
            runs: dict[int, int] = {}
            for each in case:
                launch = runs.setdefault(each.samples[0].launch, len(runs) + 1)
                each.samples = [each.samples[0]._replace(launch=launch)]
        return self.found

    def _part(
        self, name: str, unit: Callable[[Sample], int], among: list[Benchmark], most_spread: float
    ) -> None:
        """Number a series' units, if they differ by that factor at the last size that repeats."""
        for series in _grouped(among, _series):
            sizes = _grouped(series, lambda each: each.size_bytes)
            times = [{unit(e.samples[0]): e.samples[0].time_ns for e in size} for size in sizes]
            repeated = [each.values() for each in times if len(each) > 1]
            if repeated and max(repeated[-1]) > most_spread * min(repeated[-1]):
                self.line, numbers = series[-1].samples[0].line, dict[int, int]()
                self.warn_once(_PARTED[name])
                for each in series:
                    number = numbers.setdefault(own := unit(each.samples[0]), len(numbers) + 1)
                    each.conditions.append(f"{name}={number if most_spread else own + 1}")

    def _next_run(self) -> None:
        self._cases_of_run.clear()
        self._run += 1
        self.command = self.shell.next()


def _series(each: Benchmark) -> tuple[object, ...]:
    return (*each.stated.values(), *each.conditions, *filter(all, each.settings.items()))


def _grouped(found: list[Benchmark], key: Callable[[Benchmark], object]) -> list[list[Benchmark]]:
    groups = defaultdict(list)
    for each in found:
        groups[key(each)].append(each)
    return list(groups.values())
