"""The output of `openssl speed`, as tables or with `-mr`. Each run of the command is a launch."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cipherclock import catalogue
from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.importers import columns
from cipherclock.importers.benchmark import Benchmark, Sample, check_count
from cipherclock.importers.columns import quoted
from cipherclock.importers.tools import labels
from cipherclock.importers.tools.log import (
    Command,
    Log,
    fingerprint,
    named,
    number_launches,
    series,
)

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
# At the largest size, the repeats that sbc-bench makes on one core agree within about 1%.
_MOST_SPREAD_OF_ROWS = 1.1
_AS_WRITTEN = "Use the output as openssl wrote it, or delete the line."

_PROGRAM = re.compile(r"\b((?:open|libre)ssl[\w.-]{0,20}) speed\b")
_PREAMBLE = re.compile(
    r"version: \d|(open|libre)ssl (\(version )?\d|forked child|doing .* for \d+ ?s|\+dt"
    r'|you have chosen|engine "|built on|options: ?bn'
)
_OTHER_OWN = re.compile(r"speed:|the 'numbers' are|\w+:error:|\+r\d*:|got: ")
# Options that change the work, with and without a value.
_VALUED = ("provider", "propquery", "async_jobs", "misalign", "primes")
_FLAGS = ("aead", "mb", "mlock")

_SECONDS = r"([0-9]{1,9}(?:[.,][0-9]+)?)"
_DOING = re.compile(
    rf"doing (.+?)(?: ops)? for ([0-9]{{1,6}}) ?s(?: on ([0-9]{{1,12}}) size blocks)?: "
    rf"([0-9]{{1,15}}) .* in (-?){_SECONDS}s"
)
_PLANNED = re.compile(r"\+dt:([^:]+):([0-9]{1,6}):([0-9]{1,12})")
_DONE = re.compile(rf"\+r:([0-9]{{1,15}}):([^:]+):(-?){_SECONDS}")
# A loop that is out by this factor is far beyond any delay of the alarm.
_MOST_FACTOR = 2

# What the rows mean, after apps/speed.c.
_PRIME = [("secp160r1", 160), *((f"nistp{bits}", bits) for bits in (192, 224, 256, 384, 521))]
_BINARY = [(f"nist{kind}{bits}", bits) for kind in "kb" for bits in (163, 233, 283, 409, 571)]
_BRAINPOOL = [(f"brainpoolP{bits}{kind}1", bits) for bits in (256, 384, 512) for kind in "rt"]
_MONTGOMERY = [("X25519", 253), ("X448", 448)]
# `-mr` gives a curve as an index into a list that differs with the version and the build.
_CURVE_LISTS = (
    _PRIME + _BINARY + _BRAINPOOL + _MONTGOMERY,
    _PRIME + _BRAINPOOL + _MONTGOMERY,
    _PRIME + _BINARY + _MONTGOMERY,
)

_OPERATION_OF_RATE = {
    "op/s": "agree",
    "sign/s": "sign",
    "verify/s": "verify",
    "encr./s": "encrypt",
    "decr./s": "decrypt",
    "keygens/s": "keygen",
    "encaps/s": "encapsulate",
    "decaps/s": "decapsulate",
}
_BULK_NAMES = {"des-ede3-cbc": "3des-192-cbc"}


def read(path: Path, lines: Sequence[str]) -> list[Benchmark]:
    log = Log(path, "openssl", _PROGRAM)
    reader = _Reader(log)
    for log.line, text in enumerate(lines, start=1):
        if text:
            reader.take(text, is_last=log.line == len(lines))
    return reader.finish()


class _Reader:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._run = _Run()
        self._table_line = 0
        self._sizes: list[int] = []
        self._operations: list[str] = []
        # Whether only openssl's own lines have come since the header.
        self._in_table = False
        self._rows: set[str] = set()
        self._loose_rows: dict[str, int] = {}
        self._rates = 0
        self._found: list[Benchmark] = []

    def take(self, text: str, is_last: bool) -> None:
        lower = text.lower()
        is_command = self._log.shell.take(text)
        if is_command or (_PREAMBLE.match(lower) and self._run.has_results):
            self._start_run()
        words = lower.split()
        rates = [word for word in words if word in _OPERATION_OF_RATE]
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
            self._start_table([], [_OPERATION_OF_RATE[rate] for rate in rates])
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
        for text, line in self._loose_rows.items():
            self._log.line = line
            cause = f"{quoted(text)} is a damaged row, or has no header above it"
            if not self._found:
                raise self._error(cause)
            if text not in self._rows:
                self._log.warn_of_row(f"{cause}, and is left out.")
        _separate_differing_rows(self._log.path, self._found)
        return number_launches(self._log.path, self._found)

    def _start_run(self) -> None:
        last, command = self._run, self._log.shell.next()
        if not (last.has_results or last.command.arguments):
            # What came before the first command, such as the version, still holds.
            last.command = command
            return
        self._run = _Run(command)
        if last.unprinted_options and not command.arguments:
            self._log.warn_once(
                "a run starts here with no command line, so it is read as having none of the "
                "options of the command above. If it had them, repeat that command here.",
            )

    def _start_table(self, sizes: list[str], operations: list[str]) -> None:
        try:
            self._sizes = [columns.size_bytes(size) for size in sizes]
        except ValueError as error:
            raise self._error(str(error)) from None
        if sizes and self._run.has_bulk_results:
            # A run has one table of ciphers and hashes.
            self._run = self._run.repeated(self._log.shell.next())
        self._operations, self._table_line, self._in_table = operations, self._log.line, True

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
            self._loose_rows.setdefault(text, self._log.line)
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
            row = _machine_row(tag.upper(), cells, self._run.announced)
            if not row:
                raise self._error(f"{quoted(text)} is damaged, or from an unknown version")
            label, operations, rates = row
            self._public_key(label, operations, list(map(self._number, rates)), self._log.line)

    def _bulk(self, label: str, cells: list[str], core: str | None) -> None:
        if len(cells) != len(self._sizes):
            raise self._error(f"the row has {len(cells)} rates for {len(self._sizes)} sizes")
        run = self._run
        run.has_bulk_results = True
        algorithm = _bulk_algorithm(label)
        direction = "decrypt" if run.command.has("-decrypt") else "encrypt"
        operation = labels.bulk_operation(algorithm, direction)
        stated = {"algorithm": algorithm, "operation": operation, "core": core or ""}
        # Before 3.0, "aes-128 cbc" is the code that never uses the CPU's AES instructions.
        conditions = ["low-level"] if re.search(r"(?i) (cbc|ige|ede3)$", label) else []
        row = self._template(label, stated, conditions, is_bulk=True)
        wall_rates = run.clock.wall_calls_per_s if run.hides_work else {}
        for size, cell in zip(self._sizes, cells, strict=True):
            thousands = cell.lower().endswith("k")
            rate = self._number(cell[:-1]) * 1000 if thousands else self._number(cell)
            per_second = wall_rates.get((label.lower(), size), rate / max(size, 1))
            self._add(row, size, per_second, self._table_line)

    def _public_key(self, label: str, operations: list[str], rates: list[float], at: int) -> None:
        algorithm = _public_key_algorithm(label)
        # X25519 and RSA are timed again in these tables, by other code.
        table = ["kem" if "encapsulate" in operations else "signature"] * ("keygen" in operations)
        conditions = table if re.match(r"rsa|dsa|x(25519|448)$|ecp-", algorithm) else []
        for operation, rate in zip(operations, rates, strict=True):
            stated = {"algorithm": algorithm, "operation": operation}
            self._add(self._template(label, stated, conditions, is_bulk=False), 0, rate, at)

    def _template(
        self, label: str, stated: dict[str, str], conditions: list[str], *, is_bulk: bool
    ) -> Benchmark:
        """What the rates of one operation in a row have in common."""
        run = self._run
        stated, conditions = stated | {"library": run.library}, conditions + run.conditions
        return Benchmark(label, "", [], [], conditions, stated, settings=run.settings(is_bulk))

    def _add(self, row: Benchmark, size_bytes: int, per_second: float, table_line: int) -> None:
        run = self._run
        run.has_results = True
        self._rates += 1
        check_count(self._log.path, self._rates)
        case = f"at {size_bytes} bytes" if size_bytes else row.stated["operation"]
        what = f"{quoted(row.name)} {case}"
        if per_second == 0:
            # This is how openssl reports an algorithm that it could not run.
            self._log.warn_of_row(f"{what} has a rate of zero and is left out.")
            return
        if per_second < 0:
            cause = f"the rate is negative for {what}, as when a count overflows or a clock is set"
            raise self._error(cause, "Run it again, or delete the line.")
        if not columns.is_time(1e9 / per_second):
            remedy = "Run it again with -elapsed, or delete the line."
            raise self._error(f"the rate of {what} is not a positive, finite number", remedy)
        if not run.clock.has_progress and run.hides_work:
            self._log.warn_once(
                f"the rates leave out any time that the engine {quoted(run.engine)} spent in the "
                "kernel or in hardware. Run it again with -elapsed.",
                kind="engine",
            )
        sample = Sample(table_line, 1e9 / per_second, self._log.line)
        self._found.append(
            replace(row, samples=[sample], conditions=[*row.conditions], size_bytes=size_bytes)
        )

    def _doubt_clock(self, planned_s: float, counted_s: float) -> None:
        seen = f"a {planned_s:g} s run took {counted_s:g} s"
        if counted_s > planned_s or counted_s < 0 or self._run.is_elapsed:
            cause = "so the clock jumped or the device slept, and its rate is wrong. Run it again."
            self._log.warn_of_row(f"{seen}, {cause}")
        elif self._run.hides_work:
            self._log.warn_once(
                f"{seen} of CPU time, which leaves out the engine's work. Such ciphers and hashes "
                "are timed by the wall clock here. For other rates, run it again with -elapsed.",
                kind="wall",
            )
        else:
            self._log.warn_once(
                f"{seen} of CPU time, and openssl divides by that. If the kernel or an accelerator "
                "did the work, such rates are too high. Run it with -elapsed on an idle device.",
                kind="cpu",
            )

    def _number(self, text: str) -> float:
        if not re.fullmatch(_NUMBER, text, re.IGNORECASE | re.ASCII):
            raise self._error(f"{quoted(text)} is not a number")
        return float(text.replace(",", "."))

    def _error(self, cause: str, remedy: str = _AS_WRITTEN) -> InputError:
        return self._log.error(cause, remedy)


def _separate_differing_rows(path: Path, found: list[Benchmark]) -> None:
    """For rows under one header, which a script may have gathered from runs on different cores."""
    tables: dict[tuple[object, ...], dict[int, list[Benchmark]]] = defaultdict(dict)
    for each in found:
        run, _, line = each.samples[0]
        tables[(run, *series(each))].setdefault(line, []).append(each)
    parted = []
    for rows in tables.values():
        times_ns = [row[-1].samples[0].time_ns for row in rows.values()]
        if max(times_ns) > _MOST_SPREAD_OF_ROWS * min(times_ns):
            parted.append(list(rows))
            for position, row in enumerate(rows.values(), start=1):
                for each in row:
                    each.conditions.append(f"row={position}")
    if parted:
        warn(
            f"{path}:{parted[0][0]}: this algorithm has several rows under one header, at rates "
            "too different for repeats, so each is a variant: row=1, row=2 and so on. They may be "
            "from different cores. To pool them, put the header above each."
        )


def _is_cut_short(text: str) -> bool:
    return bool(re.fullmatch(r"\S+ [0-9]+\.?[0-9]?", text)) and labels.is_algorithm(text)


def _digits(number: str) -> int:
    return int(re.sub(r"[^0-9]", "", number) or 0)


@dataclass
class _Clock:
    """Checks the times that the tool divides by against the times that it meant to run for.

    An alarm on the wall clock ends each loop, but without `-elapsed` the rate is per second of user
    CPU time, which leaves out what the kernel or an accelerator did.
    """

    wall_calls_per_s: dict[tuple[str, int], float] = field(default_factory=dict)
    """By label and size, for loops that counted much less time than they ran for."""
    has_progress: bool = False
    _planned: tuple[str, str, str] = ("", "0", "0")

    def take(self, lower: str) -> tuple[float, float] | None:
        """The planned and the counted seconds, if the line reports a loop where they disagree."""
        if planned := _PLANNED.fullmatch(lower):
            self._planned = (planned[1], planned[2], planned[3])
            return None
        if done := _DOING.fullmatch(lower):
            label, planned_text, size, calls, sign, counted = done.groups("0")
        elif (done := _DONE.fullmatch(lower)) and done[2] == self._planned[0]:
            label, planned_text, size = self._planned
            calls, _, sign, counted = done.groups()
        else:
            return None
        self.has_progress = True
        planned_s, counted_s = int(planned_text), float(sign + counted.replace(",", "."))
        if not planned_s or not int(calls):
            return None
        if counted_s * _MOST_FACTOR < planned_s:
            self.wall_calls_per_s[label, int(size)] = int(calls) / planned_s
            return planned_s, counted_s
        # The last call runs on past the alarm, and making a large key takes many seconds.
        before_last_s = counted_s * (1 - 2 / int(calls))
        return (planned_s, counted_s) if before_last_s > _MOST_FACTOR * planned_s else None


@dataclass
class _Run:
    """What the lines around its tables tell about one run."""

    command: Command = field(default_factory=Command)
    library: str = "openssl"
    clock: _Clock = field(default_factory=_Clock)
    # `-mr` names post-quantum algorithms only in its progress lines.
    announced: dict[str, list[str]] = field(default_factory=lambda: {"encaps": [], "signs": []})
    has_results: bool = False
    has_bulk_results: bool = False
    _printed: dict[str, str] = field(default_factory=dict)
    _workers: set[str] = field(default_factory=set)
    _masked_cpu: str = ""
    _engine: str = ""
    _elapsed: bool = False

    def note(self, lower: str) -> bool:
        """Whether openssl printed the line."""
        if match := re.match(r"(version:|openssl|libressl) (?:\(version )?(\d[\w.-]*)", lower):
            self.library = "libressl" if match[1] == "libressl" else "openssl"
            self._printed["version"] = match[2]
        elif match := re.fullmatch(r"(?:forked child|got: \S+ from) (\d+)", lower):
            self._workers.add(match[1])
        elif match := re.match(r"cpuinfo: (\S+)(?:.* (env:\S+))?", lower):
            self._printed["cpu"], self._masked_cpu = fingerprint(match[1]), match[2] or ""
        elif match := re.match(r"options: ?bn\(\d+,(\d+)\)", lower):
            self._printed["bits"] = match[1]
        elif lower.startswith("compiler:"):
            self._printed["compiler"] = fingerprint(lower)
        elif lower.startswith("built on"):
            self._printed["built"] = fingerprint(lower)
        elif match := re.match(r'engine "([^"]+)" set', lower):
            self._engine = match[1]
        elif lower.startswith("you have chosen to measure elapsed"):
            self._elapsed = True
        elif match := re.fullmatch(r"\+dtp:([^:]+):(encaps|signs):\d+", lower):
            self.announced[match[2]].append(match[1])
        else:
            return bool(_PREAMBLE.match(lower) or _OTHER_OWN.match(lower))
        return True

    @property
    def unprinted_options(self) -> bool:
        """Whether its command changed the work in a way that the output may not show."""
        changing = ("decrypt", *_VALUED, *_FLAGS)
        return bool(self.command.masked_cpu) or any(self.command.has(f"-{o}") for o in changing)

    def repeated(self, command: Command) -> "_Run":
        """The next run in a log that was cut down to its tables, and names the build only once."""
        kept = command if command.arguments else self.command
        return replace(
            self, command=kept, clock=_Clock(), _printed=dict(self._printed), has_bulk_results=False
        )

    @property
    def hides_work(self) -> bool:
        """Whether an engine may have worked while the clock that openssl reads stood still."""
        return bool(self.engine) and not self.is_elapsed

    @property
    def engine(self) -> str:
        return _file_name(self._engine or "".join(self.command.values("-engine")[-1:]))

    @property
    def is_elapsed(self) -> bool:
        return self._elapsed or self.command.has("-elapsed") or bool(self._workers_condition)

    @property
    def conditions(self) -> list[str]:
        command = self.command
        valued = [
            f"{name}={_file_name(value)}"
            for name in _VALUED
            for value in command.values(f"-{name}")
            if value not in ("default", "0")
        ]
        found = (
            self._workers_condition,
            self._masked_cpu or command.masked_cpu,
            self.engine and f"engine={self.engine}",
            *valued,
            *(name for name in _FLAGS if command.has(f"-{name}")),
        )
        return [each for each in found if each]

    def settings(self, is_bulk: bool) -> tuple[str, ...]:
        chooses = any(map(self.command.has, ("-evp", "-hmac", "-cmac")))
        more = {
            "clock": "elapsed" if self.is_elapsed else "",
            "evp": "no" if is_bulk and self.command.arguments and not chooses else "",
        }
        return (*named(self._printed | more), *self.command.settings)

    @property
    def _workers_condition(self) -> str:
        given = self.command.count("-multi", "workers")
        # A log may have lost some of the workers' lines, so a number in the command comes first.
        if len(self._workers) > 1 and not given[-1:].isdecimal():
            return f"workers={len(self._workers)}"
        return given


def _file_name(path: str) -> str:
    """An engine or a provider may be given by its path, which is private."""
    return re.split(r"[/\\]", path)[-1]


def _public_key_algorithm(label: str) -> str:
    """`ecdh-p256` for `256 bits ecdh (nistp256)`, and `rsa-2048` for `rsa 2048 bits`."""
    label = label.lower()
    if match := re.fullmatch(r"\d+ bits? (\w+) \((\S+)\)", label):
        scheme, curve = match.groups()
        if scheme == "eddsa" or curve in ("x25519", "x448"):
            return curve
        return "sm2" if scheme == "sm2" else f"{scheme}-{curve.removeprefix('nist')}"
    if match := re.fullmatch(r"([a-z]+) ?(\d+) bits?", label):
        return f"{match[1]}-{match[2]}"
    if match := re.fullmatch(r"(\d+) bits? (\w+)", label):
        return f"{match[2]}-{match[1]}"
    return label


def _bulk_algorithm(label: str) -> str:
    """`hmac-sha256` for `hmac(sha256)`, and `aes-128-cbc` for `aes-128 cbc`."""
    name = label.lower().replace(" ", "-")
    if mac := re.fullmatch(r"(\w+)\((.+)\)", name):
        return f"{mac[1]}-{catalogue.algorithms.find(mac[2]) or mac[2]}"
    return _BULK_NAMES.get(name, name)


def _machine_row(
    tag: str, cells: list[str], announced: dict[str, list[str]]
) -> tuple[str, list[str], list[str]] | None:
    """A line of `-mr` as the label, operations and rates of the same row in a table."""
    if len(cells) < 4 or not re.fullmatch(r"[0-9]{1,4}", cells[0]):
        return None
    index, bits, rates = int(cells[0]), cells[1], cells[2:]
    signing = ["sign", "verify"]
    match tag, len(rates):
        case "+F2", 2 | 4:
            return f"rsa {bits} bits", [*signing, "encrypt", "decrypt"][: len(rates)], rates
        case "+F3", 2:
            return f"dsa {bits} bits", signing, rates
        case "+F4", 2:
            return f"{bits} bits ecdsa ({_curve(index, bits)})", signing, rates
        case "+F5", 2:
            return f"{bits} bits ecdh ({_curve(index, bits)})", ["agree"], rates[:1]
        case "+F6" | "+F7", 3:
            scheme = "EdDSA" if tag == "+F6" else "SM2"
            return f"{bits} bits {scheme} ({rates[0]})", signing, rates[1:]
        case "+F8", 2:
            return f"{bits} bits ffdh", ["agree"], rates[:1]
        case "+F9", 2:
            name = announced["encaps"].pop(0) if announced["encaps"] else f"kem-{index}"
            return name, ["keygen", "encapsulate", "decapsulate"], cells[1:]
        case "+F10", 2:
            name = announced["signs"].pop(0) if announced["signs"] else f"signature-{index}"
            return name, ["keygen", *signing], cells[1:]
    return None


def _curve(index: int, bits: str) -> str:
    listed = [curves[index] for curves in _CURVE_LISTS if index < len(curves)]
    fitting = {name for name, size in listed if str(size) == bits}
    return fitting.pop() if len(fitting) == 1 else f"curve{index}-{bits}"
