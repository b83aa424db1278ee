"""The output of `openssl speed`, as tables or with `-mr`. Each run of the command is a launch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cipherclock import catalogue
from cipherclock.common.errors import InputError
from cipherclock.importers import columns
from cipherclock.importers.benchmark import Benchmark, Sample, check_count
from cipherclock.importers.columns import quoted
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.identity import fingerprint
from cipherclock.importers.tools import labels
from cipherclock.importers.tools.log import Log
from cipherclock.importers.tools.shell import Command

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
_HEADER_WORD = re.compile(r"op|signs?|verify|encrypt|decrypt|keygen|encaps|decaps")
# At the largest size, the repeats that sbc-bench makes on one core agree within about 1%.
_MOST_SPREAD_OF_ROWS = 1.1
_AS_WRITTEN = "Use the output as openssl wrote it, or delete the line."

_PROGRAM = re.compile(r"\b((?:open|libre)ssl[\w.-]{0,20}) speed\b")
_PREAMBLE = re.compile(
    r"version: \d|(open|libre)ssl (\(version )?\d|forked child|doing .* for \d+ ?s|\+dt"
    r'|you have chosen|engine "|built on|options: ?bn'
)
_OTHER_OWN = re.compile(r"speed:|the 'numbers' are|\+r\d*:|got: ")
_ERROR = re.compile(r"\w+:error:|\S+ error!$")
# These are about an algorithm that the build lacks, which has no rate anyway.
_NOT_RUN = re.compile(r"unsupported|not supported|disabled|unknown|:dso |engine routines")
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

_OPERATION_OF_RATE = {"op/s": "agree", "sign/s": "sign", "verify/s": "verify"}
_OPERATION_OF_RATE |= {"encr./s": "encrypt", "decr./s": "decrypt", "keygens/s": "keygen"}
_OPERATION_OF_RATE |= {"encaps/s": "encapsulate", "decaps/s": "decapsulate"}
_BULK_NAMES = {"des-ede3-cbc": "3des-192-cbc"}


def read(path: Path, lines: Sequence[str], left_out: LeftOut) -> list[Benchmark]:
    check_count(path, sum(row[2].count("k") for row in map(_BULK_ROW.fullmatch, lines) if row))
    reader = _Reader(Log(path, "openssl", _PROGRAM, left_out))
    reader.log.read(lines, reader.take)
    return reader.finish()


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log, log.on_command = log, self._start_run
        self._run = _Run()
        self._table_line = 0
        self._sizes: list[int] = []
        self._operations: list[str] = []
        # Whether only openssl's own lines have come since the header.
        self._in_table = False
        self._rows: set[str] = set()
        self._errors: list[tuple[_Run, int, str]] = []

    def take(self, text: str) -> None:
        lower = text.lower()
        if _PREAMBLE.match(lower) and self._run.results:
            self._start_run(self._in_table)
        words = lower.split()
        rates = [word for word in words if word in _OPERATION_OF_RATE]
        if _ERROR.match(lower):
            self._errors += [] if _NOT_RUN.search(lower) else [(self._run, self.log.line, lower)]
        elif re.match(r"\+[hf]\d*:", lower):
            self._machine_line(text)
        elif relayed := re.fullmatch(r"got: (\+h:\S+) from \d+", lower):
            # With -multi, only the workers print the sizes.
            self._machine_line(relayed[1])
        elif re.match(r"type \d+ bytes", lower):
            self._start_table(re.findall(r"(?<= )(\d+) bytes", lower), [])
        elif rates and all(word in rates or _HEADER_WORD.fullmatch(word) for word in words):
            self._start_table([], [_OPERATION_OF_RATE[rate] for rate in rates])
        elif self._run.note(lower):
            if seconds := self._run.clock.take(lower):
                self._doubt_clock(*seconds)
        elif self._row(text):
            self._rows.add(text)
        else:
            self._in_table = False
            if text not in self._rows:
                self.log.other(text)

    def finish(self) -> list[Benchmark]:
        log, failed = self.log, set[int]()
        for run, log.line, text in self._errors:
            # It goes on timing calls that fail. An error names the code, and not the row.
            words = set(re.findall(r"[a-z]+", text))
            named = [e for e in run.results if words & set(re.findall("[a-z]{3,}", e.lower()))]
            for label in named or list(run.results):
                if not failed >= run.results[label]:
                    cause = f"openssl reports an error that can falsify {quoted(label)}"
                    log.left_out.add(self._error(cause, "If it is harmless, delete this line."))
                failed |= run.results[label]
        log.found = [each for each in log.found if each.samples[0].line not in failed]
        return log.finish(_MOST_SPREAD_OF_ROWS)

    def _start_run(self, in_table: bool = False) -> None:
        self._in_table = in_table
        last, command = self._run, self.log.shell.next()
        if not (last.results or last.command.arguments):
            # What came before the first command, such as the version, still holds.
            last.command = command
            return
        self._run = _Run(command)
        if last.unprinted_options and not command.arguments:
            self.log.warn_once(
                "a run starts here with no command line, so it is read as having none of the "
                "options of the command above. If it had them, repeat that command here.",
            )

    def _start_table(self, sizes: list[str], operations: list[str]) -> None:
        self._sizes, self._operations = [], []
        try:
            self._sizes = [columns.size_bytes(size) for size in sizes]
        except ValueError as error:
            raise self._error(str(error)) from None
        if sizes and self._run.has_bulk_results:
            # A run has one table of ciphers and hashes.
            self._run = self._run.repeated(self.log.shell.next())
        self._operations, self._table_line, self._in_table = operations, self.log.line, True

    def _row(self, text: str) -> bool:
        """Whether the line is a row of the last table. Below other text, it must clearly be one."""
        # A summary may repeat rows of a table.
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
                # Rates over 10,000 are always printed in thousands.
                if any(re.fullmatch(r"(?!10000.00)\d{5,}[.,]\d\d", cell) for cell in cells):
                    raise self._error("a rate has lost its k, so its unit is unknown")
                self._bulk(label, cells, bulk[3])
                return True
        is_cut_short = self._in_table and re.fullmatch(r"\S+ [0-9.]+", text)
        if (has_k or first_time or is_cut_short) if is_known else self._in_table and bulk and has_k:
            raise self._error(f"{quoted(text)} is a damaged row, or has no header above it")
        return False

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
        self._public_key(label, self._operations, rates)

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
            self._public_key(label, operations, list(map(self._number, rates)), self.log.line)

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
        wall_rates = run.clock.wall_calls_per_s if run.hides_work else {}
        for size, cell in zip(self._sizes, cells, strict=True):
            thousands = cell.lower().endswith("k")
            rate = self._number(cell[:-1]) * 1000 if thousands else self._number(cell)
            per_second = wall_rates.get((label.lower(), size), rate / max(size, 1))
            self._add(Benchmark(label, "", [], [], conditions, stated), size, per_second)

    def _public_key(
        self, label: str, operations: list[str], rates: list[float], at: int = 0
    ) -> None:
        algorithm = _public_key_algorithm(label)
        # X25519 and RSA are timed again in these tables, by other code.
        table = ["kem" if "encapsulate" in operations else "signature"] * ("keygen" in operations)
        conditions = table if re.match(r"rsa|dsa|x(25519|448)$|ecp-", algorithm) else []
        for operation, rate in zip(operations, rates, strict=True):
            stated = {"algorithm": algorithm, "operation": operation}
            self._add(Benchmark(label, "", [], [], conditions, stated), 0, rate, at)

    def _add(self, row: Benchmark, size_bytes: int, per_second: float, at: int = 0) -> None:
        """The line that starts its table, or else `at`, stands for its launch."""
        run = self._run
        run.results.setdefault(row.name, set()).add(self.log.line)
        if any(_is_loop_of(*loop, row, size_bytes) for loop in run.clock.jumped):
            return
        # A rate of zero is how openssl reports an algorithm that it could not run.
        if not (per_second > 0 and columns.is_time(1e9 / per_second)):
            case = f"at {size_bytes} bytes" if size_bytes else row.stated["operation"]
            cause = f"{quoted(row.name)} {case} has a rate of {per_second:g}"
            self.log.left_out.add(self._error(cause, "Run it with -elapsed." if per_second else ""))
            return
        if not run.clock.has_progress and run.hides_work:
            self.log.warn_once(
                f"the rates leave out any time that the engine {quoted(run.engine)} spent in the "
                "kernel or in hardware. Run it again with -elapsed.",
                kind="engine",
            )
        row.samples = [Sample(at or self._table_line, 1e9 / per_second, self.log.line)]
        row.stated, row.settings = row.stated | {"library": run.library}, run.settings(size_bytes)
        row.conditions, row.size_bytes = row.conditions + run.conditions, size_bytes
        self.log.keep(row)

    def _doubt_clock(self, loop: tuple[str, int], planned_s: float, counted_s: float) -> None:
        seen = f"a {planned_s:g} s run took {counted_s:g} s"
        if counted_s > planned_s or counted_s < 0 or self._run.is_elapsed:
            self._run.clock.jumped.add(loop)
            cause = f"{seen}, as when the clock jumps or the device sleeps"
            self.log.left_out.add(self._error(cause, "Run it again."))
        elif self._run.hides_work:
            self.log.warn_once(
                f"{seen} of CPU time, which leaves out the engine's work. Such ciphers and hashes "
                "are timed by the wall clock here. For other rates, run it again with -elapsed.",
                kind="wall",
            )
        else:
            self.log.warn_once(
                f"{seen} of CPU time, and openssl divides by that. If the kernel or an accelerator "
                "did the work, such rates are too high. Run it with -elapsed on an idle device.",
                kind="cpu",
            )

    def _number(self, text: str) -> float:
        if not re.fullmatch(_NUMBER, text, re.IGNORECASE | re.ASCII):
            raise self._error(f"{quoted(text)} is not a number")
        return float(text.replace(",", "."))

    def _error(self, cause: str, remedy: str = _AS_WRITTEN) -> InputError:
        return self.log.error(cause, remedy)


def _is_loop_of(label: str, loop_bytes: int, row: Benchmark, size_bytes: int) -> bool:
    """A loop over a key has another label than its row, but the same numbers and family."""
    named, done = (set(re.findall(r"[a-z]+|\d+", each.lower())) for each in (row.name, label))
    is_same = label == row.name.lower() if size_bytes else len(named & done - {"bits"}) >= 2
    return is_same and loop_bytes == size_bytes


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
    jumped: set[tuple[str, int]] = field(default_factory=set)
    has_progress: bool = False
    _planned: tuple[str, str, str] = ("", "0", "0")

    def take(self, lower: str) -> tuple[tuple[str, int], float, float] | None:
        """The label and size of a loop, and its planned and counted seconds, if they disagree."""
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
        self.has_progress, loop = True, (label, int(size))
        planned_s, counted_s = int(planned_text), float(sign + counted.replace(",", "."))
        if not planned_s or not int(calls):
            return None
        if counted_s * _MOST_FACTOR < planned_s:
            self.wall_calls_per_s[loop] = int(calls) / planned_s
            return loop, planned_s, counted_s
        # The last call runs on past the alarm, and making a large key takes many seconds.
        before_last_s = counted_s * (1 - 2 / int(calls))
        return (loop, planned_s, counted_s) if before_last_s > _MOST_FACTOR * planned_s else None


@dataclass
class _Run:
    """What the lines around its tables tell about one run."""

    command: Command = field(default_factory=Command)
    library: str = "openssl"
    clock: _Clock = field(default_factory=_Clock)
    # `-mr` names post-quantum algorithms only in its progress lines.
    announced: dict[str, list[str]] = field(default_factory=lambda: {"encaps": [], "signs": []})
    results: dict[str, set[int]] = field(default_factory=dict)
    """The lines of each label."""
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
        elif match := re.match(r"compiler(?=:)|built(?= on)", lower):
            self._printed[match[0]] = fingerprint(lower)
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
        fresh = replace(self, command=kept, clock=_Clock(), results={}, has_bulk_results=False)
        return replace(fresh, _printed=dict(self._printed))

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
        given = ((name, value) for name in _VALUED for value in command.values(f"-{name}"))
        valued = [f"{n}={_file_name(value)}" for n, value in given if value not in ("default", "0")]
        flags = [name for name in _FLAGS if command.has(f"-{name}")]
        found = [self._workers_condition, self._masked_cpu or command.masked_cpu]
        return [*filter(None, [*found, self.engine and f"engine={self.engine}", *valued, *flags])]

    def settings(self, size_bytes: int) -> dict[str, str]:
        chooses = any(map(self.command.has, ("-evp", "-hmac", "-cmac")))
        more = {
            "clock": "elapsed" if self.is_elapsed else "",
            "evp": "no" if size_bytes and self.command.arguments and not chooses else "",
        }
        return self._printed | more | self.command.settings

    @property
    def _workers_condition(self) -> str:
        given = self.command.count("-multi", "workers")
        # A log may have lost some of the workers' lines, so a number in the command comes first.
        if len(self._workers) > 1 and not given[-1:].isdecimal():
            return f"workers={len(self._workers)}"
        return given


def _file_name(path: str) -> str:
    """An engine or a provider may be given by its path, which is private."""
    return path.replace("\\", "/").rpartition("/")[2]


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
