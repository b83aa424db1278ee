"""The command lines in a log, which say things that a tool's output does not."""

import hashlib
import re
from collections import deque
from dataclasses import dataclass, field

_BETWEEN_COMMANDS = re.compile(r";|&&|\|\|")
_VARIABLE = re.compile(r"(?<!\S)([A-Za-z_]\w*)=(\S*)")
_EXPORT = re.compile(r"(?:^|[$#%>] )(export|unset) ")
_LOOP = re.compile(r"\b(for|while) .*; ?do ")
_HOST = re.compile(r"[\[(]?[\w.-]+@([\w.-]+)")
_PINNED = re.compile(r"\btaskset (?:-\S+ )*(\S+)")
_MASKS_CPU = re.compile(r"openssl_\w+cap")
_CHOOSES_CODE = re.compile(r"(openssl|ld|dyld)_\w+")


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
