"""A phone behind an adb server: on USB, on Wi-Fi, or in a lab elsewhere."""

import contextlib
import os
import platform
import re
import secrets
import shlex
import socket
import subprocess
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import adbutils

from cipherclock.common.errors import CipherclockError
from cipherclock.targets.base import DEADLINE_S, NotAttached, Output, Unreachable

_LOCAL_HOSTS = ("127.0.0.1", "localhost")
# As long as adbutils itself waits.
_CONNECT_S = 3
# adbutils reports a cut connection in all of these ways.
_FAILURES = (
    adbutils.AdbError,
    OSError,
    EOFError,
    AssertionError,
    ValueError,
    subprocess.SubprocessError,
)

ROOT = "/data/local/tmp/cipherclock"
_RESUME = "Check the cable or the network, and run again; nothing measured is lost."
_SLOWEST_BYTES_PER_S = 100_000
_STATES = {
    "unauthorized": ("not authorised", "Unlock the phone and accept the USB debugging prompt."),
    "authorizing": ("not authorised yet", "Unlock the phone and accept the USB debugging prompt."),
    "offline": ("offline", "Plug it in again, or switch USB debugging off and on."),
    "no permissions": (
        "this user may not open it",
        "Install Android's udev rules (Debian: android-sdk-platform-tools-common) and join the "
        "group plugdev.",
    ),
}


class _Client(adbutils.AdbClient):  # type: ignore[misc]
    """Keeps its sockets, because adbutils' timeouts are per read, and file transfers have none."""

    def __init__(self, host: str, port: int) -> None:
        super().__init__(host, port)
        self.sockets: list[socket.socket] = []

    def make_connection(self, timeout: float | None = None) -> adbutils.AdbConnection:
        if self.host not in _LOCAL_HOSTS:
            # adbutils would start a server on this machine if the one asked for did not answer.
            with socket.socket() as probe:
                probe.settimeout(_CONNECT_S)
                probe.connect((self.host, self.port))
        connection = adbutils.AdbConnection(self.host, self.port)
        self.sockets.append(connection.conn)
        return connection

    def cut(self) -> None:
        for each in self.sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


class Server:
    def __init__(self, host: str | None = None, port: int | None = None) -> None:
        named = re.fullmatch(r"tcp:(?:(.+):)?(\d+)", os.environ.get("ADB_SERVER_SOCKET", ""))
        default = adbutils.AdbClient(named[1], int(named[2])) if named else adbutils.AdbClient()
        self.host: str = host or default.host
        self.port: int = port or (5037 if host else default.port)

    @property
    def is_local(self) -> bool:
        return self.host in _LOCAL_HOSTS

    @property
    def how_to_attach(self) -> str:
        if self.is_local and "microsoft" in platform.release().lower():
            return (
                "WSL sees no USB device by itself: attach the phone with `usbipd attach --wsl`, or "
                "use wireless debugging. docs/phones.md shows how."
            )
        return (
            "Plug in a phone with USB debugging on; on a Samsung, switch off Auto Blocker first. "
            "docs/phones.md shows how."
        )

    @contextlib.contextmanager
    def session(
        self, place: str, remedy: str, deadline_s: float = DEADLINE_S
    ) -> Iterator[adbutils.AdbClient]:
        client = _Client(self.host, self.port)
        watchdog = threading.Timer(deadline_s, client.cut)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield client
        except _FAILURES as error:
            late = watchdog.finished.is_set() or not watchdog.is_alive()
            cause = (
                f"no answer within {deadline_s:.0f} s"
                if late
                else f"adb: {error or 'the connection was lost'}"
            )
            raise Unreachable(place, cause, remedy) from None
        finally:
            watchdog.cancel()
            for each in client.sockets:
                each.close()

    def states(self) -> dict[str, str]:
        """By serial. Parsed here, since adbutils splits a serial at its spaces."""
        remedy = "Check that `adb devices` works there."
        with self.session(f"the adb server at {self.host}:{self.port}", remedy) as client:
            connection = client.make_connection()
            connection.send_command("host:devices")
            connection.check_okay()
            rows = (line.rpartition("\t") for line in connection.read_string_block().splitlines())
            return {serial: state for serial, _, state in rows if serial}


class Adb:
    def __init__(self, server: Server, serial: str) -> None:
        self.server = server
        self.label = serial

    def open(self) -> str:
        state = self.server.states().get(self.label)
        if state != "device" and self._reconnect():
            state = self.server.states().get(self.label)
        if state is None:
            remedy = f"{self.server.how_to_attach} `cipherclock devices` lists what is attached."
            raise NotAttached(self.label, "no such device is attached", remedy)
        if state != "device":
            unusual = (f'its state is "{state}"', "Start Android on it as usual.")
            raise Unreachable(self.label, *_STATES.get(state.split(" (")[0].split(";")[0], unusual))
        return ROOT

    def run(self, command: Sequence[str], deadline_s: float = DEADLINE_S) -> Output:
        # Phones before Android 7 lack shell v2, and so exit statuses. A marker brings the status
        # from any phone, and its absence shows that the output was cut short.
        marker = secrets.token_hex(8)
        # adbd can drop the last output of a shell that has exited, so this waits for us to hang up.
        script = f"{shlex.join(command)} </dev/null 2>&1; echo {marker}$?; read -r _"
        with self.device(deadline_s) as device:
            connection = device.open_transport()
            connection.send_command(f"shell:{script}")
            connection.check_okay()
            printed = []
            with connection.conn.makefile("rb") as stream:
                for line in stream:
                    text, found, status = line.partition(marker.encode())
                    printed.append(text)
                    if found and status.endswith(b"\n"):
                        return Output(int(status), b"".join(printed))
            raise EOFError("the connection was lost")

    def put(self, local: Path, remote: str) -> None:
        content = local.read_bytes()
        with self.device(DEADLINE_S + len(content) / _SLOWEST_BYTES_PER_S) as device:
            try:
                device.sync.push(content, remote, mode=0o600)
            except adbutils.AdbError as error:
                if str(error) != "FAIL":
                    raise
                raise CipherclockError(
                    self.label, f"it refused {local.name}", "Free some space on it, and run again."
                ) from None

    def get(self, remote: str) -> bytes:
        with self.device(5 * DEADLINE_S) as device:
            return bytes(device.sync.read_bytes(remote))

    def close(self) -> None:
        pass

    @contextlib.contextmanager
    def device(self, deadline_s: float = DEADLINE_S) -> Iterator[adbutils.AdbDevice]:
        try:
            with self.server.session(self.label, _RESUME, deadline_s) as client:
                yield client.device(self.label)
        except Unreachable:
            with contextlib.suppress(Unreachable):
                self._reconnect()
            raise

    def _reconnect(self) -> bool:
        """adb finds a USB device again by itself, but forgets a network one when it restarts."""
        if not re.fullmatch(r"[\w.\[\]:-]+:\d+", self.label):
            return False
        state = self.server.states().get(self.label)
        with self.server.session(self.label, _RESUME) as client:
            if state == "offline":
                client.disconnect(self.label)
            client.connect(self.label)
        return True
