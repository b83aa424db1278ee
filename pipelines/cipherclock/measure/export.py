"""data/raw: the store's runs for the current plan, with a list of them for the tidy stage."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from cipherclock.common import files
from cipherclock.common.console import warn
from cipherclock.common.errors import CipherclockError
from cipherclock.measure import history
from cipherclock.measure.campaign import Campaign, CampaignParams
from cipherclock.raw import facts
from cipherclock.raw.facts import Device
from cipherclock.raw.listing import Listing
from cipherclock.raw.results import Key, Result, without_retried
from cipherclock.raw.schema import Launch, Status


def export(
    campaign: Campaign,
    wanted: CampaignParams,
    attached: Mapping[str, set[Key]],
    imports: Mapping[str, Path],
    folder: Path,
) -> None:
    """`attached` has what was asked of each device that answered. The store knows the others."""
    store, sha256, unfinished = campaign.store, {}, []
    logs = store.logs(campaign.name)
    if not logs:
        _require_results(campaign, has_imports=bool(imports))
    first_runs = (run for log in logs if (run := log.first_run()))
    for device_id, device in facts.told_apart(
        facts.describe(run.device) for run in first_runs
    ).items():
        log = store.log(campaign.name, device_id)
        stored, results = log.read()
        if not results or device.name in wanted.retired:
            continue
        plans = history.plans(log, stored, results)
        keys = attached.get(device_id) or history.of_absent(
            campaign, wanted.rounds, device, plans, results
        )
        current = [result for result in without_retried(results) if result.key in keys]
        if len({result.key for result in current}) < len(keys):
            unfinished.append(device.name)
            continue
        if device_id not in attached:
            _warn_of_other_code(campaign, device, current)
        failed_checks = history.failed_checks(results, keys)
        warn_of_failures(device, [*current, *failed_checks])
        content = history.content_behind(current, stored, failed_checks)
        files.write_atomically(folder / f"{device.name}.jsonl", content)
        sha256[f"{device.name}.jsonl"] = hashlib.sha256(content).hexdigest()
    if unfinished:
        raise CipherclockError(
            ", ".join(unfinished),
            f'not attached, and has not finished campaign "{campaign.name}"',
            "Attach it, undo any change to the suite, list it under campaign.retired in "
            "params.yaml, or change campaign.name.",
        )
    # All of these are in the store, since `adopt` came first.
    for path in folder.glob("*.jsonl"):
        if path.name not in sha256:
            path.unlink()
    sha256 |= _copy_imports(imports, folder)
    Listing(campaign.name, sha256).write(folder)


def _require_results(campaign: Campaign, has_imports: bool) -> None:
    """An empty campaign beside others is most likely a mistaken name, and would empty data/raw."""
    if not (others := ", ".join(f'"{name}"' for name in campaign.store.campaigns())):
        return
    cause = f'campaign "{campaign.name}" has no results, and no device is attached'
    remedy = f"Set campaign.name to one that has results ({others}), or add a target."
    if not has_imports:
        raise CipherclockError("params.yaml", cause, remedy)
    warn(f"{cause}, so it holds only the imports. {remedy}")


def _warn_of_other_code(campaign: Campaign, device: Device, results: Sequence[Result]) -> None:
    """A device that is away cannot measure an edit."""
    launches = (each.launch for each in results if isinstance(each.launch, Launch))
    for name, build in sorted({(each.series.library, each.build) for each in launches}):
        own = campaign.suite.own_libraries.get(name)
        if own and not build.endswith(own.description):
            warn(
                f"{device.name} is not attached, and its results are for {name} as it was before "
                "its files changed. Attach it, or list it under campaign.retired."
            )


def warn_of_failures(device: Device, results: Sequence[Result]) -> None:
    failures = Counter(
        (result.key.series, result.reason) for result in results if result.status == Status.FAILED
    )
    for (series, reason), count in failures.most_common(10):
        warn(
            f"{device.name}: {series.library} {series.algorithm} {series.operation} failed "
            f"({count} ×): {reason}"
        )


def _copy_imports(imports: Mapping[str, Path], folder: Path) -> dict[str, str]:
    """DVC then notices when an imported file changes, and `dvc push` carries it along."""
    sha256 = {}
    for name, source in imports.items():
        copy, sha256[name] = folder / name, files.sha256(source)
        if not copy.exists() or files.sha256(copy) != sha256[name]:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    return sha256
