"""Stores runs that arrived in data/raw from elsewhere, as by `dvc pull`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cipherclock.common import files
from cipherclock.common.console import say, warn
from cipherclock.common.errors import InputError
from cipherclock.raw import facts, lines, listing
from cipherclock.raw.lines import Line
from cipherclock.raw.results import Joiner
from cipherclock.raw.schema import Run
from cipherclock.raw.store import KeptPlan, Log, Store, campaign_name

_REMOVE = (
    "Move the file out of data/raw. Delete the file `id` in cipherclock's folder on one of the "
    "two devices, and measure that one again."
)


def adopt(folder: Path, store: Store) -> None:
    for path in sorted(folder.glob("*.jsonl")):
        damage: list[InputError] = []
        homes: dict[str, tuple[str, str]] = {}
        by_home: defaultdict[tuple[str, str], list[Line]] = defaultdict(list)
        # As bytes, so that damage costs only the line that it hit.
        for line in lines.decode(path.read_bytes().splitlines(), str(path), damage.append):
            if isinstance(line.record, Run):
                homes[line.record.run] = _home(line, line.record)
                store.require_same_device(facts.describe(line.record.device), str(path), _REMOVE)
            if line.record.run in homes:
                by_home[homes[line.record.run]].append(line)
            else:
                damage.append(
                    InputError(
                        f"{path}:{line.number}", "its run's first line is missing", lines.RESTORE
                    )
                )
        if damage:
            _set_aside(path, store, damage[0])
        for home, found in by_home.items():
            log = store.log(*home)
            if adopted := log.append(found):
                say(f"{path}: adopted {adopted} lines that the store lacked")
            if (adopted or not log.plans) and _is_whole(path):
                _keep_plan(found, log)


def _is_whole(path: Path) -> bool:
    try:
        return listing.read(path.parent).sha256.get(path.name) == files.sha256(path)
    except InputError:
        return False


def _keep_plan(exported: Sequence[Line], log: Log) -> None:
    """Only a finished plan is ever exported, so an export shows what its plan was."""
    keys = {result.key for result in Joiner(lambda _: None).add(exported)}
    if keys and not any(keys <= each.keys for each in log.plans):
        log.keep(KeptPlan.of(keys))


def _home(line: Line, run: Run) -> tuple[str, str]:
    try:
        return campaign_name(run.campaign), run.device.id
    except ValueError:
        raise InputError(
            f"{line.place}:{line.number}", "the campaign's name is damaged", lines.RESTORE
        ) from None


def _set_aside(path: Path, store: Store, damage: InputError) -> None:
    """Only a file that the store can write again is taken away."""
    short_id = path.stem.rpartition("-")[2]
    if not any(
        len(short_id) >= 6 and stored.stem.startswith(short_id)
        for stored in store.root.glob("*/*.jsonl")
    ):
        raise damage
    kept = store.root / ".damaged" / f"{files.sha256(path)[:12]}-{path.name}.txt"
    files.write_atomically(kept, path.read_bytes())
    warn(f"{damage.place}: {damage.cause}. Rewriting it from the store; the old file is now {kept}")
