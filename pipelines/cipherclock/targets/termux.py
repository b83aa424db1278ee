"""Termux, through its sshd: directly, or through a port that adb forwards."""

import contextlib
import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cipherclock.common import resources
from cipherclock.common.errors import CipherclockError
from cipherclock.targets.adb import Adb
from cipherclock.targets.base import DEADLINE_S, NotAttached, Output, Unreachable

SSHD_PORT = 8022
_SSH_FAILED = 255
_SET_UP = (
    "In Termux, run `pkg install openssh`, add your public key to ~/.ssh/authorized_keys, "
    "and start `sshd`."
)
_OPTIONS = (
    *("BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=10", "LogLevel=ERROR"),
    # One connection serves all calls; a handshake per poll would load the phone.
    *("ControlMaster=auto", "ControlPersist=60", "StrictHostKeyChecking=accept-new"),
)


def _known_hosts() -> Path:
    return resources.data() / "known_hosts"


class Termux:
    def __init__(
        self,
        label: str,
        host: str = "127.0.0.1",
        port: int = SSHD_PORT,
        user: str = "",
        through: Adb | None = None,
    ) -> None:
        self.label = label
        self._host = host
        self._port = port
        self._user = user
        self._through = through
        self._sockets = ""

    def open(self) -> str:
        if not shutil.which("ssh"):
            raise CipherclockError(
                self.label, "there is no `ssh` on this computer", "Install OpenSSH's client."
            )
        if self._through:
            self._through.open()
            self._forward()
        resources.data().mkdir(parents=True, exist_ok=True)
        self._sockets = tempfile.mkdtemp(prefix="cipherclock-")
        try:
            home = self.run(["pwd"]).stdout.decode(errors="replace").rstrip("\n")
        except Unreachable as silent:
            raise NotAttached(silent.place, silent.cause, silent.remedy) from None
        return f"{home}/.cipherclock"

    def run(self, command: Sequence[str], deadline_s: float = DEADLINE_S) -> Output:
        return self._ssh(shlex.join(command), b"", deadline_s)

    def put(self, local: Path, remote: str) -> None:
        written = self._ssh(f"cat > {shlex.quote(remote)}", local.read_bytes(), 10 * DEADLINE_S)
        if written.status != 0:
            raise CipherclockError(
                self.label, written.complaint, "Free some space on it, and run again."
            )

    def get(self, remote: str) -> bytes:
        return self.run(["cat", remote], 10 * DEADLINE_S).stdout

    def close(self) -> None:
        if self._sockets:
            with contextlib.suppress(subprocess.TimeoutExpired):
                subprocess.run(self._command("-O", "exit"), capture_output=True, timeout=DEADLINE_S)
            shutil.rmtree(self._sockets, ignore_errors=True)
        if self._through and self._sockets:
            with contextlib.suppress(Unreachable), self._through.device() as device:
                device.forward_remove(f"tcp:{self._port}", raise_non_found=False)

    def _forward(self) -> None:
        assert self._through
        with self._through.device() as device:
            self._port = device.forward_port(SSHD_PORT)

    def _command(self, *more: str) -> list[str]:
        known_hosts = str(_known_hosts()).replace("%", "%%")
        options = [
            *_OPTIONS,
            f'ControlPath="{self._sockets}/ssh"',
            f'UserKnownHostsFile="{known_hosts}"',
        ]
        if self._through:
            # The forwarded port changes, so the key is remembered for the phone instead.
            options.append(
                f"HostKeyAlias=adb-{hashlib.sha256(self._through.label.encode()).hexdigest()[:16]}"
            )
        config = os.environ.get("CIPHERCLOCK_SSH_CONFIG")
        return [
            *("ssh", "-T", "-p", str(self._port), *(("-F", config) if config else ())),
            *(("-l", self._user) if self._user else ()),
            *(word for option in options for word in ("-o", option)),
            *(*more, "--", self._host),
        ]

    def _ssh(self, script: str, stdin: bytes, deadline_s: float) -> Output:
        try:
            done = subprocess.run(
                [*self._command(), script],
                input=stdin,
                capture_output=True,
                timeout=deadline_s,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise Unreachable(self.label, f"no answer within {deadline_s:.0f} s", _SET_UP) from None
        output = Output(done.returncode, done.stdout, done.stderr)
        if output.status != _SSH_FAILED:
            return output
        if "Host key verification failed" in output.complaint:
            remedy = f"If Termux was installed again, delete its line in {_known_hosts()}."
            raise CipherclockError(
                self.label, "its ssh key is not the one that it had before", remedy
            )
        if self._through:
            # A forward ends with the adb connection that carried it.
            with contextlib.suppress(Unreachable):
                self._forward()
        raise Unreachable(self.label, output.complaint or "the connection was lost", _SET_UP)
