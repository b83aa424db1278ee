"""The copy of record: an append-only file of raw runs per campaign and device, and its plans.

It lies outside the work tree, because DVC and git both delete generated files.
"""

import errno
import hashlib
import os
import re
import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock

from cipherclock.common import files, text
from cipherclock.common.console import warn
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.raw import facts, lines
from cipherclock.raw.facts import Device
from cipherclock.raw.lines import Line
from cipherclock.raw.results import Joiner, Key, Result, Setting
from cipherclock.raw.schema import Run, Series

_PLANS_VERSION = 2
_CONDITION = "condition.txt"


class Entry(msgspec.Struct, frozen=True, order=True):
    series: Series
    program_sha256: str
    protocol_id: str
    rounds: tuple[int, ...]
    sizes_bytes: tuple[int, ...]
    setting: Setting = Setting()


class KeptPlan(msgspec.Struct, frozen=True):
    """A plan that a device was given in a campaign.

    Suites and payloads change with upgrades, so only these can say what a campaign consisted of.
    """

    request: str
    """What the user had asked for. Empty for a plan that was worked out from its results."""
    entries: tuple[Entry, ...]

    @classmethod
    def of(cls, keys: Iterable[Key], request: str = "") -> "KeptPlan":
        rounds: defaultdict[Key, set[int]] = defaultdict(set)
        for key in keys:
            rounds[key._replace(round=0)].add(key.round)
        sizes: defaultdict[Entry, list[int]] = defaultdict(list)
        for key, own in rounds.items():
            named = key.series, key.program_sha256, key.protocol_id
            sizes[Entry(*named, tuple(sorted(own)), (), key.setting)].append(key.size_bytes)
        entries = (
            msgspec.structs.replace(each, sizes_bytes=tuple(sorted(own)))
            for each, own in sizes.items()
        )
        return cls(request, tuple(sorted(entries)))

    @property
    def id(self) -> str:
        """The same for the same measurements, whoever asked for them."""
        return hashlib.sha256(msgspec.json.encode(self.entries)).hexdigest()[:16]

    @property
    def keys(self) -> set[Key]:
        return {
            Key(
                each.series, each.program_sha256, each.protocol_id, each.setting, number, size_bytes
            )
            for each in self.entries
            for number in each.rounds
            for size_bytes in each.sizes_bytes
        }


class _PlansFile(msgspec.Struct):
    version: int
    plans: list[KeptPlan]


def campaign_name(name: str) -> str:
    # It names a folder in the store, which must be the same however an editor spells accents.
    name = unicodedata.normalize("NFC", name)
    if (
        not re.fullmatch(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]*", name)
        or len(name.encode(errors="replace")) > 200
    ):
        raise ValueError(
            f'"{name}" cannot name a campaign. Use a short name without slashes or a leading dot.'
        )
    return name


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Makes a folder of the store, and says what to do if it cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Make room" if is_full else "Make it a folder that you can write,"
        raise CipherclockError(
            folder,
            f"cannot store results: {error.strerror}",
            f"{remedy} or set CIPHERCLOCK_STORE, and run again; nothing measured is lost.",
        ) from None


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def owner(self) -> str:
        """Marks this store's jobs on a device that others also use."""
        path = self.root / ".owner"
        with writing(self.root), FileLock(self.root / ".lock"):
            if not path.exists():
                files.write_atomically(path, secrets.token_hex(6).encode())
        return path.read_text("utf-8").strip()

    @contextmanager
    def exchanging(self) -> Iterator[None]:
        """Held while data/raw is read or written, since an export sweeps away unfinished files."""
        lock = FileLock(self.root / ".raw.lock")
        with writing(self.root):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def campaigns(self) -> list[str]:
        return sorted({path.parent.name for path in self.root.glob("*/*.jsonl")})

    def require_same_device(self, device: Device, place: str, remedy: str) -> None:
        """Refuses a device that has the id of another, in any campaign."""
        for campaign in self.campaigns():
            first = self.log(campaign, device.id).first_run()
            if first and (found := facts.difference(facts.describe(first.device), device)):
                cause = f'it has the id of another device, from campaign "{campaign}": {found}'
                raise CipherclockError(place, cause, remedy)

    def condition(self, campaign: str) -> str:
        """Kept beside the runs, since its user may correct it."""
        path = self.root / campaign / _CONDITION
        return text.read(path).strip() if path.exists() else ""

    def keep_condition(self, campaign: str, condition: str) -> None:
        if condition != self.condition(campaign):
            with writing(self.root / campaign):
                files.write_atomically(self.root / campaign / _CONDITION, f"{condition}\n".encode())

    def device_ids(self, campaign: str) -> list[str]:
        return sorted(path.stem for path in (self.root / campaign).glob("*.jsonl"))

    def remember(self, campaign: str, address: str) -> None:
        """Notes that a device answered at this serial or address, which no raw run may hold."""
        with writing(self.root / campaign):
            files.write_atomically(self._mark(campaign, address), b"")

    def remembers(self, campaign: str, address: str) -> bool:
        return self._mark(campaign, address).exists()

    def _mark(self, campaign: str, address: str) -> Path:
        return self.root / campaign / f".seen-{hashlib.sha256(address.encode()).hexdigest()[:16]}"

    def logs(self, campaign: str) -> list["Log"]:
        return [self.log(campaign, device_id) for device_id in self.device_ids(campaign)]

    def log(self, campaign: str, device_id: str) -> "Log":
        return Log(self.root / campaign / f"{device_id}.jsonl")


class Log:
    """One device's runs in one campaign."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._plans_path = path.with_suffix(".plans.json")
        self._held: set[tuple[str, int]] = set()
        self._indexed_bytes = 0

    @property
    def plans(self) -> list[KeptPlan]:
        """The plans that it was given, with the newest last."""
        if not (path := self._plans_path).exists():
            return []
        try:
            content = msgspec.json.decode(path.read_bytes(), type=_PlansFile)
        except msgspec.DecodeError as error:
            remedy = "Delete it: the plan is then worked out from data/raw or from the stored runs."
            raise InputError(path, f"damaged ({error})", remedy) from None
        if content.version > _PLANS_VERSION:
            raise InputError(path, "a newer cipherclock wrote it", "Upgrade cipherclock.")
        return content.plans

    def keep(self, plan: KeptPlan) -> None:
        with self._locked():
            plans = [*(each for each in self.plans if each != plan), plan]
            kept = _PlansFile(_PLANS_VERSION, plans)
            files.write_atomically(self._plans_path, msgspec.json.encode(kept))

    def first_run(self) -> Run | None:
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            records = (line.record for line in lines.decode(file, str(self.path), lambda _: None))
            return next((each for each in records if isinstance(each, Run)), None)

    def read(self) -> tuple[list[Line], list[Result]]:
        """The intact lines and their results. A case that damage hit counts as not measured."""
        damage: list[InputError] = []
        found = list(lines.decode(self._whole_lines(0), str(self.path), damage.append))
        # A line that was lost and came back from a copy lies out of order.
        first_seen = {
            run: at for at, run in enumerate(dict.fromkeys(each.record.run for each in found))
        }
        found.sort(key=lambda line: (first_seen[line.record.run], line.record.seq))
        broken: list[InputError] = []
        results: list[Result] = []
        intact, joiner = [], Joiner(broken.append)
        for line in found:
            known_faults = len(broken)
            results += joiner.add([line])
            if len(broken) == known_faults:
                intact.append(line)
        for each in (damage + broken)[:1]:
            warn(
                f"{each.place}: {each.cause}. It is left out; delete the line to end this warning."
            )
        return intact, results

    def append(self, new: Iterable[Line]) -> int:
        """Stores and counts the lines that are not yet here. Returns once they are on disk."""
        with self._locked():
            self._index()
            lacking = {
                line.identity: line.content for line in new if line.identity not in self._held
            }
            if lacking:
                self._write(b"".join(content + b"\n" for content in lacking.values()))
        return len(lacking)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with writing(self.path.parent), FileLock(self.path.with_name(f".{self.path.stem}.lock")):
            yield

    def _whole_lines(self, offset_bytes: int) -> list[bytes]:
        """A last line without its end is a write that was cut short, and never counted."""
        if not self.path.exists():
            return []
        with self.path.open("rb") as file:
            file.seek(offset_bytes)
            return [content for content in file if content.endswith(b"\n")]

    def _index(self) -> None:
        added = self._whole_lines(self._indexed_bytes)
        self._held.update(
            line.identity for line in lines.decode(added, str(self.path), lambda _: None)
        )
        self._indexed_bytes += sum(map(len, added))

    def _write(self, content: bytes) -> None:
        with self.path.open("ab") as file:
            file.truncate(self._indexed_bytes)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not self._indexed_bytes:
            files.sync_folder(self.path.parent)
