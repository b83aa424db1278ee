"""Ways to reach a device. All run the same runner and payload.

adbutils is imported only where a name needs it, since it is slow to load.
"""

import difflib
import re
from collections.abc import Sequence

from cipherclock.common.errors import CipherclockError
from cipherclock.targets.base import NotAttached, Target
from cipherclock.targets.host import Host

_WORDS = ("host", "adb", "termux")
_ADDRESS = r"(?P<host>\w[\w.-]*)(?::(?P<port>\d{1,5}))?"
_URLS = {
    "adb": re.compile(rf"adb://{_ADDRESS}(?:/(?P<serial>.*))?"),
    "termux": re.compile(rf"termux://(?:(?P<user>\w[\w.-]*)@)?{_ADDRESS}/?"),
}
_FORMS = (
    "Write host, adb, a serial, adb://SERVER:PORT, termux, termux:SERIAL or termux://HOST:PORT."
)


def check(name: str) -> str:
    """A target's name in its usual spelling. Text of no known form is taken as an adb serial."""
    if name.lower() in _WORDS:
        return name.lower()
    near = difflib.get_close_matches(name.lower(), _WORDS, n=1, cutoff=0.65)
    if near and ":" not in name:
        raise ValueError(f'unknown target "{name}". Did you mean "{near[0]}"?')
    scheme, is_url, _ = name.partition("://")
    url = _URLS[scheme].fullmatch(name) if scheme in _URLS else None
    bad_url = is_url and (not url or int(url["port"] or 1) not in range(1, 65536))
    if bad_url or not name.isprintable() or name in ("", "adb:", "termux:"):
        raise ValueError(f'unknown target "{name}". {_FORMS}')
    return name


def find(names: Sequence[str]) -> tuple[list[Target], list[CipherclockError]]:
    """The targets that the names stand for, and why some stand for none."""
    found: dict[tuple[type, str], Target] = {}
    problems = []
    for name in names:
        try:
            found |= {(type(target), target.label): target for target in _expand(name)}
        except CipherclockError as problem:
            problems.append(problem)
    return list(found.values()), problems


def _expand(name: str) -> Sequence[Target]:
    if name == "host":
        return [Host()]
    from cipherclock.targets.adb import Adb, Server
    from cipherclock.targets.termux import SSHD_PORT, Termux

    if url := _URLS["termux"].fullmatch(name):
        return [Termux(name, url["host"], int(url["port"] or SSHD_PORT), url["user"] or "")]
    word, _, serial = name.partition(":")
    server = Server()
    if url := _URLS["adb"].fullmatch(name):
        server, serial = Server(url["host"], int(url["port"] or 0)), url["serial"]
    elif word not in ("adb", "termux"):
        serial = name
    serials = [serial] if serial else list(server.states())
    if not serials:
        raise NotAttached(name, "no device is attached", server.how_to_attach)
    phones = [Adb(server, each) for each in serials]
    if word != "termux":
        return phones
    if not server.is_local:
        cause = "a port forwarded by a remote adb server cannot be reached"
        remedy = "Write termux://HOST:PORT instead."
        raise CipherclockError(name, cause, remedy)
    return [Termux(f"termux:{phone.label}", through=phone) for phone in phones]
