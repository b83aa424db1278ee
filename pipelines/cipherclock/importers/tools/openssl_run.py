"""What the lines around its tables tell about one run of `openssl speed`."""

import re
from dataclasses import dataclass, field, replace

from cipherclock.importers.tools import shell
from cipherclock.importers.tools.openssl_clock import Clock
from cipherclock.importers.tools.shell import Command

PROGRAM = re.compile(r"\b((?:open|libre)ssl[\w.-]{0,20}) speed\b")
PREAMBLE = re.compile(
    r"version: \d|(open|libre)ssl (\(version )?\d|forked child|doing .* for \d+ ?s|\+dt"
    r'|you have chosen|engine "|built on|options: ?bn'
)
_OTHER_OWN = re.compile(r"speed:|the 'numbers' are|\w+:error:|\+r\d*:|got: ")
# Options that change the work, with and without a value.
_VALUED = ("provider", "propquery", "async_jobs", "misalign", "primes")
_FLAGS = ("aead", "mb", "mlock")


@dataclass
class Run:
    command: Command = field(default_factory=Command)
    library: str = "openssl"
    clock: Clock = field(default_factory=Clock)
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
            self._printed["cpu"], self._masked_cpu = shell.fingerprint(match[1]), match[2] or ""
        elif match := re.match(r"options: ?bn\(\d+,(\d+)\)", lower):
            self._printed["bits"] = match[1]
        elif lower.startswith("compiler:"):
            self._printed["compiler"] = shell.fingerprint(lower)
        elif lower.startswith("built on"):
            self._printed["built"] = shell.fingerprint(lower)
        elif match := re.match(r'engine "([^"]+)" set', lower):
            self._engine = match[1]
        elif lower.startswith("you have chosen to measure elapsed"):
            self._elapsed = True
        elif match := re.fullmatch(r"\+dtp:([^:]+):(encaps|signs):\d+", lower):
            self.announced[match[2]].append(match[1])
        else:
            return bool(PREAMBLE.match(lower) or _OTHER_OWN.match(lower))
        return True

    @property
    def unprinted_options(self) -> bool:
        """Whether its command changed the work in a way that the output may not show."""
        changing = ("decrypt", *_VALUED, *_FLAGS)
        return bool(self.command.masked_cpu) or any(self.command.has(f"-{o}") for o in changing)

    def repeated(self, command: Command) -> "Run":
        """The next run in a log that was cut down to its tables, and names the build only once."""
        kept = command if command.arguments else self.command
        return replace(
            self, command=kept, clock=Clock(), _printed=dict(self._printed), has_bulk_results=False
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
        return (*shell.named(self._printed | more), *self.command.settings)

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
