"""Remembers each `cipherclock run` until it ends, since its devices go on without it."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from cipherclock.common import files, outputs, resources
from cipherclock.common.console import say
from cipherclock.common.errors import InputError
from cipherclock.raw.store import Store

_PREFIX = "run-"


class Run(msgspec.Struct, frozen=True):
    name: str
    seed: int
    out: str
    request_sha256: str

    @property
    def store(self) -> Store:
        return Store(Path(self.out, "raw"))

    @property
    def _note(self) -> Path:
        return _folder() / f"{self.name}.json"

    def abandon(self) -> None:
        """No command resumes it, but what it left on a device is still collected."""
        kept = msgspec.structs.replace(self, request_sha256="")
        files.write_atomically(self._note, msgspec.json.encode(kept))

    def set_earlier_aside(self) -> None:
        """Move earlier runs out of its folder with their results, which would be replaced."""
        out = Path(self.out)
        earlier = [name for name in self.store.campaigns() if name.startswith(_PREFIX)]
        if not (earlier := [name for name in earlier if name != self.name]):
            return
        # Named after this run, since the device may hand in more of an earlier one.
        aside = out / "earlier" / f"before-{self.name}"
        for kind in ("analysis", "gate"):
            outputs.folder(out, kind).move_to(outputs.folder(aside, kind))
        (aside / "raw").mkdir(exist_ok=True)
        for name in earlier:
            (self.store.root / name).rename(aside / "raw" / name)
        say(f"What was measured into this folder before is now in {aside}")

    def forget(self) -> None:
        for suffix in (".json", ".lock"):
            self._note.with_suffix(suffix).unlink(missing_ok=True)


def runs() -> Iterator[Run]:
    """Those whose folders are still there."""
    for path in sorted(_folder().glob("*.json")):
        # Another run may be ending just now.
        with suppress(FileNotFoundError, msgspec.DecodeError):
            run = msgspec.json.decode(path.read_bytes(), type=Run)
            if run.store.root.exists():
                yield run


@contextmanager
def begin_or_resume(request: str, out: Path | None) -> Iterator[Run]:
    """The unfinished run that this same command began, or else a new one."""
    asked = ascii((request, Path.cwd(), out))
    request_sha256 = hashlib.sha256(asked.encode()).hexdigest()
    for run in (each for each in runs() if each.request_sha256 == request_sha256):
        try:
            held = _lock(run).acquire(blocking=False)
        except Timeout:
            continue
        with held:
            say(f"Resuming the unfinished run in {run.out}")
            yield run
            return
    name = f"{_PREFIX}{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    folder = (out or Path("runs", name)).resolve()
    for other in (each for each in runs() if each.out == str(folder)):
        try:
            _lock(other).acquire(blocking=False).lock.release()
        except Timeout:
            cause = "another cipherclock is measuring into it"
            raise InputError(out, cause, "Wait for that, or choose another --out.") from None
    run = Run(name, secrets.randbits(31), str(folder), request_sha256)
    with _lock(run):
        files.write_atomically(run._note, msgspec.json.encode(run))
        yield run


def _lock(run: Run) -> FileLock:
    return FileLock(run._note.with_suffix(".lock"))


def _folder() -> Path:
    return resources.data() / "unfinished-runs"
