"""The output of `openssl speed`, as tables or with `-mr`. Each run of the command is a launch."""

import re
from collections.abc import Sequence
from pathlib import Path

from cipherclock.common.errors import InputError
from cipherclock.importers import quantities
from cipherclock.importers.benchmark import Benchmark, Sample, check_count
from cipherclock.importers.columns import quoted
from cipherclock.importers.tools import labels, launches, openssl_names
from cipherclock.importers.tools.doubts import Doubts
from cipherclock.importers.tools.openssl_run import PREAMBLE, PROGRAM, Run
from cipherclock.importers.tools.shell import Shell

TOOL = "openssl speed"
SIGN = re.compile(
    r"(?im)^(type \d+ bytes|(got: )?\+(H|F\d*|DTP?):|Doing .{1,80}? for \d+ ?s"
    r"|(op|sign|keygen) [a-z ./]{0,80}(op|verify|decaps)/s|\S+( \w+)?( \d+[.,]\d\dk){2})"
)

_NUMBER = r"(?:-?(?:\d+(?:[.,]\d+)?|inf|nan))"
_RATE = r"-?(?:\d+[.,]\d\d|inf|nan)k?"
_BULK_ROW = re.compile(
    rf"(?i)(\S+(?: (?:cbc|ige|gcm|ede3|poly1305))?)((?: {_RATE})+)(?: \((.+)\))?"
)
_THOUSANDS = re.compile(r"(?i)(\d[.,]\d\d|inf|nan)k\b")
_TIME = re.compile(r"(?i)-?(\d+[.,]\d{4,}|inf|nan)s")
_HEADER_WORDS = {
    "op",
    "sign",
    "signs",
    "verify",
    "encrypt",
    "decrypt",
    "keygen",
    "encaps",
    "decaps",
}
_AS_WRITTEN = "Use the output as openssl wrote it, or delete the line."


def read(path: Path, lines: Sequence[str]) -> list[Benchmark]:
    reader = _Reader(path)
    for reader.line, text in enumerate(lines, start=1):
        if text:
            reader.take(text, is_last=reader.line == len(lines))
    return reader.finish()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.line = 0
        self._path = path
        self._shell = Shell(PROGRAM)
        self._run = Run()
        self._table_line = 0
        self._sizes: list[int] = []
        self._operations: list[str] = []
        # Whether only openssl's own lines have come since the header.
        self._in_table = False
        self._rows: set[str] = set()
        self._strays: dict[str, int] = {}
        self._doubts = Doubts(path)
        self._rates = 0
        self._found: list[Benchmark] = []

    def take(self, text: str, is_last: bool) -> None:
        lower = text.lower()
        is_command = self._shell.take(text)
        if is_command or (PREAMBLE.match(lower) and self._run.has_results):
            self._start_run()
        words = lower.split()
        rates = [word for word in words if word in openssl_names.OPERATION_OF_RATE]
        if is_command:
            self._in_table = False
        elif re.match(r"\+[hf]\d*:", lower):
            self._machine_line(text)
        elif relayed := re.fullmatch(r"got: (\+h:\S+) from \d+", lower):
            # With -multi, only the workers print the sizes.
            self._machine_line(relayed[1])
        elif re.match(r"type \d+ bytes", lower):
            self._start_table(re.findall(r"(?<= )(\d+) bytes", lower), [])
        elif rates and set(words) <= {*rates, *_HEADER_WORDS}:
            self._start_table([], [openssl_names.OPERATION_OF_RATE[rate] for rate in rates])
        elif self._run.note(lower):
            if seconds := self._run.clock.take(lower):
                self._doubt_clock(*seconds)
        elif is_last and self._in_table and _is_cut_short(text):
            raise self._error("the last row is cut short")
        elif self._row(text):
            self._rows.add(text)
        else:
            self._in_table = False

    def finish(self) -> list[Benchmark]:
        # A summary that repeats rows of a table loses nothing.
        for text, line in self._strays.items():
            self.line = line
            cause = f"{quoted(text)} is a damaged row, or has no header above it"
            if not self._found:
                raise self._error(cause)
            if text not in self._rows:
                self._doubts.about_row(self.line, f"{cause}, and is left out.")
        launches.part_unlike_rows(self._path, self._found)
        return launches.number(self._path, self._found)

    def _start_run(self) -> None:
        last, command = self._run, self._shell.next()
        if not (last.has_results or last.command.arguments):
            # What came before the first command, such as the version, still holds.
            last.command = command
            return
        self._run = Run(command)
        if last.unprinted_options and not command.arguments:
            self._doubts.once(
                self.line,
                "a run starts here with no command line, so it is read as having none of the "
                "options of the command above. If it had them, repeat that command here.",
            )

    def _start_table(self, sizes: list[str], operations: list[str]) -> None:
        try:
            self._sizes = [quantities.size_bytes(size) for size in sizes]
        except ValueError as error:
            raise self._error(str(error)) from None
        if sizes and self._run.has_bulk_results:
            # A run has one table of ciphers and hashes.
            self._run = self._run.repeated(self._shell.next())
        self._operations, self._table_line, self._in_table = operations, self.line, True

    def _row(self, text: str) -> bool:
        """Whether the line is a row of the last table. Below other text, it must clearly be one."""
        if not self._in_table and text in self._rows:
            return False
        words = text.split()
        first_time = next((i for i, word in enumerate(words) if i and _TIME.fullmatch(word)), 0)
        bulk = _BULK_ROW.fullmatch(text)
        label = bulk[1] if bulk else " ".join(words[: first_time or 1])
        has_k, is_known = bool(_THOUSANDS.search(text)), labels.is_algorithm(label)
        if self._operations and first_time:
            fits = len(words) - first_time == 2 * len(self._operations)
            if is_known + fits + self._in_table >= 2:
                self._public_key_row(label, words[first_time:])
                return True
        elif self._sizes and bulk and re.search("[A-Za-z]{2}", label):
            fits = len(cells := bulk[2].split()) == len(self._sizes)
            if (is_known or (has_k and fits)) if self._in_table else (is_known and has_k and fits):
                self._bulk_row(label, cells, bulk[3])
                return True
        if (has_k or first_time) and (is_known or (self._in_table and bulk)):
            if self._in_table and is_known:
                raise self._error(f"{quoted(text)} is a damaged row")
            self._strays.setdefault(text, self.line)
        return False

    def _bulk_row(self, label: str, cells: list[str], core: str | None) -> None:
        # Rates over 10,000 are always printed in thousands.
        if any(re.fullmatch(r"\d{5,}[.,]\d\d", cell) for cell in cells if cell != "10000.00"):
            raise self._error("a rate has lost its k, so its unit is unknown")
        self._bulk(label, cells, core)

    def _public_key_row(self, label: str, cells: list[str]) -> None:
        count = len(self._operations)
        if len(cells) != 2 * count:
            raise self._error(f"the row has {len(cells)} numbers where {2 * count} are due")
        rates = []
        for time, rate in zip(cells[:count], cells[count:], strict=True):
            # Both are rounded to fixed decimals, so slow operations are more exact as times.
            seconds, per_second = self._number(time[:-1]), self._number(rate)
            use_time = seconds > 0 and per_second >= 0 and _digits(rate) < _digits(time)
            rates.append(1 / seconds if use_time else per_second)
        self._public_key(label, self._operations, rates, self._table_line)

    def _machine_line(self, text: str) -> None:
        tag, *cells = (cell.strip() for cell in text.split(":"))
        if tag.upper() == "+H":
            self._start_table(cells, [])
        elif tag.upper() == "+F" and len(cells) > 2:
            self._bulk(cells[1], cells[2:], None)
        else:
            row = openssl_names.machine_row(tag.upper(), cells, self._run.announced)
            if not row:
                raise self._error(f"{quoted(text)} is damaged, or from an unknown version")
            label, operations, rates = row
            self._public_key(label, operations, list(map(self._number, rates)), self.line)

    def _bulk(self, label: str, cells: list[str], core: str | None) -> None:
        if len(cells) != len(self._sizes):
            raise self._error(f"the row has {len(cells)} rates for {len(self._sizes)} sizes")
        run = self._run
        run.has_bulk_results = True
        algorithm = openssl_names.bulk_algorithm(label)
        direction = "decrypt" if run.command.has("-decrypt") else "encrypt"
        operation = labels.bulk_operation(algorithm, direction)
        stated = {"algorithm": algorithm, "operation": operation, "core": core or ""}
        # Before 3.0, "aes-128 cbc" is the code that never uses the CPU's AES instructions.
        conditions = ["low-level"] if re.search(r"(?i) (cbc|ige|ede3)$", label) else []
        conditions, settings = [*conditions, *run.conditions], run.settings(is_bulk=True)
        wall_rates = run.clock.wall_calls_per_s if run.hides_work else {}
        for size, cell in zip(self._sizes, cells, strict=True):
            thousands = cell.lower().endswith("k")
            rate = self._number(cell[:-1]) * 1000 if thousands else self._number(cell)
            per_second = wall_rates.get((label.lower(), size), rate / max(size, 1))
            self._add(label, stated, conditions, settings, size, per_second, self._table_line)

    def _public_key(self, label: str, operations: list[str], rates: list[float], at: int) -> None:
        algorithm = openssl_names.public_key_algorithm(label)
        # X25519 and RSA are timed again in these tables, by other code.
        table = ["kem" if "encapsulate" in operations else "signature"] * ("keygen" in operations)
        conditions = table if re.match(r"rsa|dsa|x(25519|448)$|ecp-", algorithm) else []
        conditions, settings = (
            [*conditions, *self._run.conditions],
            self._run.settings(is_bulk=False),
        )
        for operation, rate in zip(operations, rates, strict=True):
            stated = {"algorithm": algorithm, "operation": operation}
            self._add(label, stated, conditions, settings, 0, rate, at)

    def _add(
        self,
        label: str,
        stated: dict[str, str],
        conditions: list[str],
        settings: tuple[str, ...],
        size_bytes: int,
        per_second: float,
        table_line: int,
    ) -> None:
        run = self._run
        run.has_results = True
        self._rates += 1
        check_count(self._path, self._rates)
        what = f"{quoted(label)} " + (
            f"at {size_bytes} bytes" if size_bytes else stated["operation"]
        )
        if per_second == 0:
            # This is how openssl reports an algorithm that it could not run.
            self._doubts.about_row(self.line, f"{what} has a rate of zero and is left out.")
            return
        if per_second < 0:
            cause = f"the rate is negative for {what}, as when a count overflows or a clock is set"
            raise self._error(cause, "Run it again, or delete the line.")
        if not quantities.is_time(1e9 / per_second):
            remedy = "Run it again with -elapsed, or delete the line."
            raise self._error(f"the rate of {what} is not a positive, finite number", remedy)
        if not run.clock.has_progress and run.hides_work:
            self._doubts.once(
                self.line,
                f"the rates leave out any time that the engine {quoted(run.engine)} spent in the "
                "kernel or in hardware. Run it again with -elapsed.",
                kind="engine",
            )
        benchmark = Benchmark(
            name=label,
            stem="",
            samples=[Sample(table_line, 1e9 / per_second, self.line)],
            conditions=[*conditions],
            stated=stated | {"library": run.library},
            size_bytes=size_bytes,
            settings=settings,
        )
        self._found.append(benchmark)

    def _doubt_clock(self, planned_s: float, counted_s: float) -> None:
        seen = f"a {planned_s:g} s run took {counted_s:g} s"
        if counted_s > planned_s or counted_s < 0 or self._run.is_elapsed:
            cause = "so the clock jumped or the device slept, and its rate is wrong. Run it again."
            self._doubts.about_row(self.line, f"{seen}, {cause}")
        elif self._run.hides_work:
            self._doubts.once(
                self.line,
                f"{seen} of CPU time, which leaves out the engine's work. Such ciphers and hashes "
                "are timed by the wall clock here. For other rates, run it again with -elapsed.",
                kind="wall",
            )
        else:
            self._doubts.once(
                self.line,
                f"{seen} of CPU time, and openssl divides by that. If the kernel or an accelerator "
                "did the work, such rates are too high. Run it with -elapsed on an idle device.",
                kind="cpu",
            )

    def _number(self, text: str) -> float:
        if not re.fullmatch(_NUMBER, text, re.IGNORECASE | re.ASCII):
            raise self._error(f"{quoted(text)} is not a number")
        return float(text.replace(",", "."))

    def _error(self, cause: str, remedy: str = _AS_WRITTEN) -> InputError:
        return InputError(f"{self._path}:{self.line}", cause, remedy)


def _is_cut_short(text: str) -> bool:
    return bool(re.fullmatch(r"\S+ [0-9]+\.?[0-9]?", text)) and labels.is_algorithm(text)


def _digits(number: str) -> int:
    return int(re.sub(r"[^0-9]", "", number) or 0)
