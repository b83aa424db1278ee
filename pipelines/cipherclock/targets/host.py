"""This machine, driven like any other device."""

import hashlib
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from cipherclock.common import resources
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import CipherclockError
from cipherclock.targets.base import DEADLINE_S, Output, Unreachable


class Host:
    label = "host"

    def open(self) -> str:
        host_abi()
        # Machines that share a home folder are still different devices.
        machine = Path("/etc/machine-id")
        suffix = hashlib.sha256(machine.read_bytes() if machine.exists() else b"").hexdigest()[:8]
        return str(resources.data() / f"host-{suffix}")

    def run(self, command: Sequence[str], deadline_s: float = DEADLINE_S) -> Output:
        try:
            # In a session of its own, so that Ctrl-C reaches only us and we can stop in order.
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=deadline_s,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise Unreachable(self.label, f"`{command[0]}` did not answer", "Run again.") from None
        except OSError as error:
            return Output(127, b"", str(error).encode())
        return Output(done.returncode, done.stdout, done.stderr)

    def put(self, local: Path, remote: str) -> None:
        try:
            shutil.copyfile(local, remote)
        except OSError as error:
            raise CipherclockError(
                remote, f"cannot be written: {error.strerror}", "Make room, and run again."
            ) from None

    def get(self, remote: str) -> bytes:
        return Path(remote).read_bytes()

    def close(self) -> None:
        pass
