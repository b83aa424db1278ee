"""A device with our runner on it: describe, put, start detached, read and stop, on any target."""

import hashlib
import secrets
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import msgspec

from cipherclock.build.payload import Payload
from cipherclock.common.abi import ABIS, abi_of
from cipherclock.common.errors import CipherclockError
from cipherclock.common.files import File
from cipherclock.raw import facts
from cipherclock.raw.schema import Facts
from cipherclock.targets.base import DEADLINE_S, Target, Unreachable

LOW_SPACE_BYTES = 8 << 20
_MAKE_ROOM = "Check that it has free space, then run again; nothing measured is lost."

_CANNOT_RUN = (
    "Check that it has free space. Termux from Google Play, and 32-bit Termux before Android 12, "
    "cannot run static programs: use Termux from F-Droid, or set payload.compiler to termux."
)


class Poll(NamedTuple):
    state: str
    """running, queued behind another job, or idle."""
    free_bytes: int
    journal: bytes


def abi_on(target: Target) -> str:
    # Android's word comes first: many phones run a 32-bit system on a 64-bit kernel.
    android = target.run(["/system/bin/getprop", "ro.product.cpu.abi"])
    said = android.stdout.strip() if android.status == 0 else b""
    name = (said or target.run(["uname", "-m"]).stdout).decode(errors="replace").strip()
    if abi := abi_of(name):
        return abi
    cause = f'there is no payload for its CPU, "{name}"'
    remedy = f"Use a device that runs {', '.join(ABIS)}."
    raise CipherclockError(target.label, cause, remedy)


class Station:
    def __init__(self, target: Target, programs: Payload) -> None:
        self.target = target
        self.label = target.label
        self.root = target.open()
        self.ask("mkdir", "-p", f"{self.root}/payload", f"{self.root}/jobs")
        self.payload = programs.on(target, self.root)
        self._runner = self.payload.runner(abi_on(target))
        self.install([self._runner])
        try:
            self.device = facts.describe(
                msgspec.json.decode(self._tell("describe", remedy=_CANNOT_RUN), type=Facts)
            )
        except msgspec.DecodeError as error:
            raise Unreachable(
                self.label, f"its answer was cut short ({error})", "Run again."
            ) from None
        said = self._tell("boot").strip()
        self.boot = "boot-" + hashlib.sha256(said or self.device.id.encode()).hexdigest()[:16]
        """The same by every way of reaching the device, until it reboots."""
        self.label = self.device.name

    @property
    def to_get_own_id(self) -> str:
        return f"Delete {self.root}/id on it, and run again: it then joins under an id of its own."

    def ask(self, *command: str, remedy: str = _MAKE_ROOM, deadline_s: float = DEADLINE_S) -> bytes:
        output = self.target.run(command, deadline_s)
        if output.status != 0:
            cause = f"`{Path(command[0]).name}` failed: {output.complaint or output.status}"
            raise CipherclockError(self.label, cause, remedy)
        # Old versions of adb turn each line end into CRLF.
        return output.stdout.replace(b"\r", b"")

    def install(self, wanted: Collection[File]) -> None:
        """Copies only the files that the device lacks."""
        present = {f"payload/{name}" for name in self._list("payload")}
        for each in sorted(wanted, key=lambda each: each.name):
            if each.on_device not in present or self._sha256(each.on_device) != each.sha256:
                # Android 14 refuses to load a dex that can be written.
                self._put(
                    each.path, each.on_device, each.sha256, "444" if each.path.suffix else "555"
                )

    def write(self, name: str, content: bytes) -> None:
        with tempfile.NamedTemporaryFile() as local:
            local.write(content)
            local.flush()
            self._put(Path(local.name), name, hashlib.sha256(content).hexdigest(), "444")

    def jobs(self) -> list[str]:
        return self._list("jobs")

    def is_busy(self) -> bool:
        past_any_journal = 1 << 40
        return any(self.poll(job, past_any_journal).state != "idle" for job in self.jobs())

    def start(self, job: str, steps: bytes) -> None:
        self.ask("mkdir", "-p", f"{self.root}/jobs/{job}")
        self.write(f"jobs/{job}/steps", steps)
        self._tell("start", f"jobs/{job}")

    def poll(self, job: str, offset_bytes: int) -> Poll:
        header, _, journal = self._tell("poll", f"jobs/{job}", str(offset_bytes)).partition(b"\n")
        words = header.decode(errors="replace").split()
        if len(words) != 3 or not words[2].isdecimal():
            raise Unreachable(self.label, "its answer was cut short", "Run again.")
        if words[0] != self.device.id:
            cause = f"another device now answers as {self.target.label}"
            remedy = "Attach the first one again and run again; nothing measured is lost."
            raise CipherclockError(self.label, cause, remedy)
        return Poll(words[1], int(words[2]), journal[: journal.rfind(b"\n") + 1])

    def stop(self, job: str) -> None:
        self._tell("stop", f"jobs/{job}")

    def log(self, job: str) -> str:
        """What the runner and its payloads last wrote to standard error."""
        logged = self.target.run(["cat", f"{self.root}/jobs/{job}/log"])
        return (
            "\n".join(logged.stdout.decode(errors="replace").splitlines()[-5:])
            if logged.status == 0
            else ""
        )

    def remove(self, job: str) -> None:
        self.ask("rm", "-rf", f"{self.root}/jobs/{job}")

    def clean(self, keep: Collection[File]) -> None:
        """Removes other payloads, unless a job may need them. The device's id stays."""
        kept = {each.on_device for each in keep}
        # Another study may be about to use its runner, which is small.
        stale = [
            name
            for name in self._list("payload")
            if f"payload/{name}" not in kept and not name.endswith("-runner")
        ]
        if stale and not self.jobs():
            # One at a time, as old phones take only short commands.
            for name in stale:
                # Android 8 and 9 keep what they compile in a folder there, `oat`.
                self.ask("rm", "-rf", f"{self.root}/payload/{name}")

    def _tell(self, *command: str, remedy: str = _MAKE_ROOM) -> bytes:
        return self.ask(f"{self.root}/{self._runner.on_device}", self.root, *command, remedy=remedy)

    def _list(self, folder: str) -> list[str]:
        return self.ask("ls", f"{self.root}/{folder}").decode(errors="replace").split()

    def _put(self, local: Path, name: str, sha256: str, mode: str) -> None:
        partial = f"{name}.{secrets.token_hex(4)}.partial"
        try:
            self.target.put(local, f"{self.root}/{partial}")
            if self._sha256(partial) != sha256:
                raise CipherclockError(self.label, f"{Path(name).name} arrived damaged", _MAKE_ROOM)
        except CipherclockError:
            self.target.run(["rm", "-f", f"{self.root}/{partial}"])
            raise
        self.ask("chmod", mode, f"{self.root}/{partial}")
        self.ask("mv", f"{self.root}/{partial}", f"{self.root}/{name}")

    def _sha256(self, name: str) -> str:
        summed = self.target.run(["sha256sum", f"{self.root}/{name}"])
        if summed.status == 0:
            return summed.stdout.lstrip(b"\\")[:64].decode(errors="replace")
        # Old phones have no such command.
        return hashlib.sha256(self.target.get(f"{self.root}/{name}")).hexdigest()
