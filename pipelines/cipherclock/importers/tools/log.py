"""Collects the results of a tool that prints one to a line, and little about how it ran."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from cipherclock.importers import quantities
from cipherclock.importers.benchmark import Benchmark, Sample, check_count
from cipherclock.importers.columns import quoted
from cipherclock.importers.tools import launches
from cipherclock.importers.tools.doubts import Doubts
from cipherclock.importers.tools.labels import Meaning
from cipherclock.importers.tools.shell import Command, Shell

BENCHMARK_PROGRAM = re.compile(r"(?:(?<=/)|(?<=\$ ))(benchmark)(?:\.exe)?(?= |$)")
# A loop's counter, the date, or what `time` prints: none says that the next run is different.
_NO_HEADING = re.compile(
    r"(?i)\W*(run|round|iteration|launch|trial)\W*\d+( ?(of|/) ?\d+)?\W*"
    r"|\w{3} \w+ \w+ (\d{4} )?\d\d:\d\d:\d\d.*|(real|user|sys) \d[\dm.,]*s?"
)


class Log:
    def __init__(self, path: Path, library: str, program: re.Pattern[str]) -> None:
        self.path = path
        self.library = library
        self.line = self._last_line = 0
        self.command = Command()
        self._shell = Shell(program)
        self._run = 0
        self._cases_of_run: set[tuple[object, ...]] = set()
        self._section = 0
        self._heading: set[str] = set()
        self._text_above: set[str] = set()
        self._found: list[tuple[Benchmark, int]] = []
        self._doubts = Doubts(path)

    def lines(self, lines: Sequence[str]) -> Iterator[str]:
        """Those that are neither empty nor the tool's command line."""
        for self.line, text in enumerate(lines, start=1):
            if self._shell.take(text):
                self._cases_of_run.clear()
                self._next_run()
            elif text:
                yield text
                self._last_line = self.line

    def start_run(self) -> None:
        """For a tool that prints a banner. For others, a case that repeats starts a run."""
        if self._cases_of_run:
            self._cases_of_run.clear()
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
        if not quantities.is_time(time_ns) or size_bytes > quantities.MAX_SIZE_BYTES:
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
        self._doubts.about_row(self.line, f"{quoted(what)} {why} and is left out.")

    def retract(self, what: str) -> None:
        """For a failure that is reported on the line below its meaningless rate."""
        if self._found and self._last_line == self._found[-1][0].samples[0].line:
            self._found.pop()
        self.leave_out(what, "failed")

    def warn_once(self, message: str) -> None:
        self._doubts.once(self.line, message)

    def finish(self) -> list[Benchmark]:
        sections = defaultdict(set)
        for each, section in self._found:
            sections[launches.series(each), each.size_bytes, each.settings].add(section)
        split = {case[0] for case, found in sections.items() if len(found) > 1}
        for each, section in self._found:
            if launches.series(each) in split:
                each.conditions.append(f"section={section + 1}")
                if section:
                    self.line = each.samples[0].line
                    self.warn_once(
                        "results repeat below other text, which may mean another build or device, "
                        "so each section of the file is a variant. If they are repeats of one "
                        "run, delete the text between them."
                    )
        return launches.number(self.path, [each for each, _ in self._found])

    def _next_run(self) -> None:
        self._run += 1
        self.command = self._shell.next()
