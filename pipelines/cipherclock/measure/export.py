"""data/raw: exporting the store's runs to it, and adopting those that arrive from elsewhere."""

import difflib
import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from cipherclock.common import files
from cipherclock.common.console import say, warn
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.measure import alongside, history, members
from cipherclock.measure.campaign import Campaign, CampaignParams
from cipherclock.measure.members import Members
from cipherclock.raw import facts, lines, listing, shareable
from cipherclock.raw.facts import Device
from cipherclock.raw.lines import Line
from cipherclock.raw.listing import Listing
from cipherclock.raw.results import Joiner, Key, Result, without_retried
from cipherclock.raw.schema import Run, Status
from cipherclock.raw.store import KeptPlan, Log, Store, campaign_name

_REMOVE = (
    "Move the file out of data/raw. Delete the file `id` in cipherclock's folder on one of the "
    "two devices, and measure that one again."
)


def export(
    campaign: Campaign,
    wanted: CampaignParams,
    attached: Mapping[str, set[Key]],
    locked: Members,
    imports: Listing,
    folder: Path,
) -> None:
    """`attached` has what was asked of each device that answered. The store knows the others."""
    store, sha256, unfinished = campaign.store, {}, []
    retired = _known_retired(wanted.retired, store, folder)
    logs = store.logs(campaign.name)
    if not logs:
        _require_results(campaign, has_imports=bool(imports.sha256))
    first_runs = (run for log in logs if (run := log.first_run()))
    for device_id, device in facts.told_apart(
        facts.describe(run.device) for run in first_runs
    ).items():
        log = store.log(campaign.name, device_id)
        stored, results = log.read()
        if not results or device.name in wanted.retired:
            continue
        if device_id not in locked:
            say(
                f"{device.name} is left out: it joined in another commit or copy of this study. "
                f"To include it, attach it or delete {members.FILE}."
            )
            continue
        plans = history.plans(log, stored, results)
        keys = attached.get(device_id) or history.of_absent(
            campaign, wanted.rounds, device, plans, locked[device_id], results
        )
        current = [result for result in without_retried(results) if result.key in keys]
        if len({result.key for result in current}) < len(keys):
            unfinished.append(device.name)
            continue
        failed_checks = history.failed_checks(results, keys)
        warn_of_failures(device, [*current, *failed_checks])
        behind = history.content_behind(current, stored, failed_checks)
        sha256[f"{device.name}.jsonl"] = _share(
            behind, wanted.condition, folder / f"{device.name}.jsonl"
        )
    if unfinished:
        raise CipherclockError(
            ", ".join(unfinished),
            f'not attached, and has not finished campaign "{campaign.name}"',
            "Attach it, undo any change to the suite, its own libraries or the seed, list it under "
            "campaign.retired in params.yaml, or change campaign.name.",
        )
    for name, file_name, behind in alongside.parts(wanted, store):
        sha256[file_name] = _share(behind, store.condition(name), folder / file_name)
    # All of these are in the store, since `adopt` came first.
    for path in folder.glob("*.jsonl"):
        if path.name not in sha256:
            path.unlink()
    # What a killed export left would be pushed for good.
    for path in folder.rglob(".*.partial"):
        path.unlink()
    Listing(campaign.name, sha256 | imports.sha256, imports.origins, retired).write(folder)


def _share(stored: bytes, condition: str, path: Path) -> str:
    """Write lines of the store as a file that may be shared. Returns its SHA-256."""
    found = lines.decode(stored.splitlines(), str(path))
    content = shareable.content(lines.under(condition, line) for line in found)
    files.write_atomically(path, content)
    return hashlib.sha256(content).hexdigest()


def _known_retired(names: Sequence[str], store: Store, folder: Path) -> list[str]:
    """The names' digests. A mistyped one would publish the device that was to be left out."""
    if not names:
        return []
    known, earlier = set[str](), listing.earlier(folder).retired
    for name in store.campaigns():
        runs = (run for log in store.logs(name) if (run := log.first_run()))
        known |= {
            each.name for each in facts.told_apart(facts.describe(r.device) for r in runs).values()
        }
    for name in names:
        if name not in known and listing.digest(name) not in earlier:
            near = difflib.get_close_matches(name, known, 1)
            remedy = f"Take it out, or choose from: {', '.join(sorted(known)) or 'none'}."
            raise InputError(
                "params.yaml: campaign.retired",
                f'this study has measured no device "{name}"',
                f'Did you mean "{near[0]}"?' if near else remedy,
            )
    return [*map(listing.digest, names)]


def _require_results(campaign: Campaign, has_imports: bool) -> None:
    """An empty campaign beside others is most likely a mistaken name, and would empty data/raw."""
    if not (others := ", ".join(f'"{name}"' for name in campaign.store.campaigns())):
        return
    cause = f'campaign "{campaign.name}" has no results, and no device is attached'
    remedy = f"Set campaign.name to one that has results ({others}), or add a target."
    if not has_imports:
        raise CipherclockError("params.yaml", cause, remedy)
    warn(f"{cause}, so it holds only the imports. {remedy}")


def warn_of_failures(device: Device, results: Sequence[Result]) -> None:
    failures = Counter(
        (result.key.series, result.reason) for result in results if result.status == Status.FAILED
    )
    for (series, reason), count in failures.most_common(10):
        warn(
            f"{device.name}: {series.library} {series.algorithm} {series.operation} failed "
            f"({count} ×): {reason}"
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
            if adopted := log.append(lines.under("", line) for line in found):
                say(f"{path}: adopted {adopted} lines that the store lacked")
            if (adopted or not log.plans) and _is_whole(path):
                _keep_plan(found, log)
            condition = next(
                each.record.condition for each in found if isinstance(each.record, Run)
            )
            if condition != store.condition(home[0]) and _is_whole(path):
                store.keep_condition(home[0], condition)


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
