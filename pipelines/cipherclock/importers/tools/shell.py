"""The command lines in a log, which say things that a tool's output does not."""

import itertools
import re
from collections import deque
from dataclasses import dataclass, field

from cipherclock.importers.identity import fingerprint

# A quick first test, which most lines of a log fail.
_TELLING = ("speed", "benchmark", "@", "export", "unset", "for", "while", "until")
_BETWEEN_COMMANDS = re.compile(r";|&&|\|\|")
_VARIABLE = re.compile(r"(?<!\S)([A-Za-z_]\w*)=(\S*)")
_EXPORT = re.compile(r"(?:^|[$#%>] )(export|unset) ")
_HOST = re.compile(r"[\[(]?[\w.-]+@([\w.-]+).*[$#%>]")
_PINNED = re.compile(r"\btaskset (?:-\S+ )*(\S+)")
_NO_WRAPPER = re.compile(rf"^.*[$#%>] |\b(sudo|time|env) |{_VARIABLE.pattern}|{_PINNED.pattern}")
_MASKS_CPU = re.compile(r"openssl_\w+cap")
_CHOOSES_CODE = re.compile(r"(openssl|ld|dyld)_\w+")
_HEAD = r"\b(?:for (\w+) in ([^;]*)|for ?\(\( ?(\w+)[^)]*\)\)|(?:while|until) [^;]*)"
_INNERMOST_LOOP = re.compile(rf"{_HEAD}; ?do\b((?:(?!; ?do\b).)*?)(?:; ?done\b[^;]*|$)")
_RANGE = re.compile(r"[$(]*seq (?:(\d{1,4}) )?(\d{1,4})\)?|\{(\d{1,4})\.\.(\d{1,4})\}")
# The turns of a loop whose values the log does not show; any loop's text, typed and unrolled.
_TURNS, _MOST_TYPED, _MOST_CHARS = 200, 2000, 100_000


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...] = ()
    masked_cpu: str = ""
    """As OpenSSL 3 prints it, such as `env:0`."""
    settings: dict[str, str] = field(default_factory=dict)

    def has(self, option: str) -> bool:
        return option in self.arguments

    def values(self, option: str) -> list[str]:
        if option not in self.arguments:
            return []
        return [value for name, value in itertools.pairwise(self.arguments) if name == option]

    def count(self, option: str, name: str) -> str:
        """The condition for a number of workers or threads, which is empty for one."""
        given = "".join(self.values(option)[-1:]) or "1"
        return "" if given == "1" else f"{name}={given if given.isdecimal() else 'unknown'}"


@dataclass
class Shell:
    program: re.Pattern[str]
    """Fits the tool's name and subcommand. Its group 1 is the name."""
    host: str = ""
    unfinished: str = ""
    """The lines so far of a loop that is typed on several."""
    _exported: dict[str, str] = field(default_factory=dict)
    _waiting: deque[tuple[re.Match[str], dict[str, str]]] = field(default_factory=deque)

    def take(self, text: str) -> bool:
        """Whether the line starts the tool, or ends a loop that does."""
        lower = text.lower()
        if not (self.unfinished or any(map(lower.__contains__, _TELLING))):
            return False
        self.host = fingerprint(host[1]) if (host := _HOST.match(lower)) else self.host
        typed = f"{self.unfinished}; {lower}" if self.unfinished else lower
        depth = len(re.findall(r"; ?do\b", typed)) - len(re.findall(r"; ?done\b", typed))
        # A loop's first line may leave `do` to the next.
        is_open = re.search(_HEAD, typed) if depth > 0 else re.search(rf"{_HEAD}$", lower)
        self.unfinished = typed if is_open and len(typed) < _MOST_TYPED else ""
        if not (self.program.search(lower) or _EXPORT.search(lower) or lower.startswith("done")):
            return False
        while (unrolled := _INNERMOST_LOOP.sub(_unrolled, typed)[:_MOST_CHARS]) != typed:
            typed = unrolled
        found = []
        for piece in map(str.strip, _BETWEEN_COMMANDS.split(typed)):
            if started := self.program.search(piece):
                found.append((started, dict(self._exported)))
            elif change := _EXPORT.search(piece):
                for name in piece[change.end() :].split() if change[1] == "unset" else []:
                    self._exported.pop(name, None)
                self._exported |= _variables(piece)
        self._waiting = deque(found) or self._waiting
        return bool(found)

    def next(self) -> Command:
        """The command behind the next run. One line can start several runs."""
        if not self._waiting:
            return Command()
        started, exported = self._waiting.popleft()
        before = started.string[: started.start()]
        variables = exported | _variables(before)
        masks = [variables.pop(name) for name in sorted(variables) if _MASKS_CPU.fullmatch(name)]
        wrapper, _, folder = before.rpartition(" ")
        folder = folder.lstrip("$#>\"'").removeprefix("./")
        is_usual = not folder and started[1].isalpha()
        settings = {
            "program": "" if is_usual else fingerprint(folder + started[1]),
            "wrapper": fingerprint("".join(_NO_WRAPPER.sub("", f"{wrapper} ").split())),
            "environment": fingerprint(" ".join(map("=".join, sorted(variables.items())))),
            "cpus": pinned[1].strip("\"'") if (pinned := _PINNED.search(before)) else "",
        }
        after = re.split(r"[|>]", started.string[started.end() :])[0]
        words = (word.strip("\"'") for word in after.split())
        # An option may have two hyphens, and = before its value.
        arguments = " ".join(re.sub(r"^--?(\w+)=?", r"-\1 ", word) for word in words).split()
        return Command(tuple(arguments), "".join(f"env:{m}" for m in masks[:1]), settings)


def _unrolled(loop: re.Match[str]) -> str:
    """The commands that a loop runs. A value that the log does not show differs in every turn."""
    name, listed, body = loop[1] or loop[3] or r"\w+", loop[2] or "$", loop[4]
    values = listed.split()
    if ends := _RANGE.fullmatch(listed.strip()):
        values = list(map(str, range(int(ends[1] or ends[3] or 1), int(ends[2] or ends[4]) + 1)))
    elif re.search(r"[$*{]", listed):
        values = [f"turn{number}" for number in range(1, _TURNS + 1)]
    turns = [(value, body) for value in values[: 1 + _MOST_CHARS // (len(body) + 1)]]
    if body.count(";") >= _TURNS:
        # Nothing shows where the loop within it ended.
        turns = [(f"turn{number}", piece) for number, piece in enumerate(body.split(";"), 1)]
    variable = re.compile(rf"\$(?:{name}\b|\{{{name}\}})")
    return ";" + ";".join(value.join(variable.split(text)) for value, text in turns)


def _variables(text: str) -> dict[str, str]:
    pairs = _VARIABLE.findall(text)
    return {name: value.strip("\"'") for name, value in pairs if _CHOOSES_CODE.fullmatch(name)}
