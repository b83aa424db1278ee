"""The stages `build` and `measure`, on the study in the current folder.

Both follow the plan, which is why the first lies here and not below the plan in `build`.
"""

import hashlib
import json
import shutil
from contextlib import closing, suppress
from importlib import metadata
from pathlib import Path

from cipherclock import params, targets
from cipherclock.build import payload
from cipherclock.build.payload import PayloadParams
from cipherclock.common import files, software
from cipherclock.common.abi import host_abi
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError
from cipherclock.device.job import steps
from cipherclock.device.station import abi_on
from cipherclock.measure import alongside, export, imports, measure, members
from cipherclock.measure.campaign import Campaign, CampaignParams
from cipherclock.plan import plan
from cipherclock.raw import facts, listing, study_id
from cipherclock.raw.facts import Device
from cipherclock.report.settings import OWN_NOTEBOOKS
from cipherclock.targets.base import NotAttached


def build() -> None:
    chosen = params.load()
    software.warn_of_other_versions(Path())
    if chosen.campaign.from_dataset:
        _take_sizes(Path(chosen.campaign.from_dataset).expanduser())
    else:
        _build_programs(chosen.campaign, chosen.payload)
    # A study's other stages depend on this file, and so run again with other software.
    packages = hashlib.sha256(ascii(software.installed()).encode()).hexdigest()[:12]
    lines = [metadata.version("cipherclock"), f"commit {software.commit()}", f"packages {packages}"]
    payload.VERSION_FILE.write_text("\n".join([*lines, ""]), encoding="utf-8")
    # The stage `notebooks` depends on it, and DVC warns of an empty folder.
    if not any(OWN_NOTEBOOKS.glob("*")):
        files.write_atomically(OWN_NOTEBOOKS / ".gitkeep", b"")


def _build_programs(wanted: CampaignParams, made_by: PayloadParams) -> None:
    suite, programs = wanted.load_suite(), made_by.programs()
    for device in [] if programs.is_built_on_devices else _expected_devices(wanted, made_by):
        programs.runner(device.abi)
        for planned in plan.for_device(suite, device):
            steps.program_of(planned, programs, device.abi)
    shutil.rmtree(payload.FOLDER, ignore_errors=True)
    programs.write(payload.FOLDER)


def _take_sizes(dataset: Path) -> None:
    # Imported late, as pandas is slow to load.
    from cipherclock.dataset import source

    description = source.description(dataset)
    source.warn_of_other_software(dataset, description)
    shutil.rmtree(payload.FOLDER, ignore_errors=True)
    sizes = json.dumps(description.program_bytes)
    files.write_atomically(payload.FOLDER / payload.SIZES, sizes.encode())


def _take_runs(dataset: Path) -> None:
    from cipherclock.dataset import source

    source.restore_raw(dataset, listing.FOLDER, study_id.store_of(Path.cwd()))
    if not members.FILE.exists():
        files.write_atomically(members.FILE, b"{}\n")
    say(f"The runs are those of {dataset}, as campaign.from says. Nothing is measured.")


def _expected_devices(wanted: CampaignParams, made_by: PayloadParams) -> list[Device]:
    """A phone that comes later gets its payload built when it is first measured."""
    names = set(wanted.targets)
    abis = made_by.abis or ([] if made_by.path else _attached_abis(sorted(names - {"host"})))
    phones = [facts.expected(abi, plan.FIXED_PERFORMANCE_SDK) for abi in abis]
    return [facts.expected(host_abi(), 0), *phones] if "host" in names else phones


def _attached_abis(names: list[str]) -> list[str]:
    abis = set()
    for target in targets.find(names)[0]:
        # The stage `measure` reports what is wrong with a phone.
        with suppress(CipherclockError), closing(target):
            target.open()
            abis.add(abi_on(target))
    if names and not abis:
        say("No phone answers, so nothing is built for one. payload.abis names ABIs in advance.")
    return sorted(abis)


def measure_missing() -> None:
    chosen = params.load()
    wanted = chosen.campaign
    if wanted.from_dataset:
        _take_runs(Path(wanted.from_dataset).expanduser())
        return
    campaign = Campaign(
        name=wanted.name,
        suite=wanted.load_suite(),
        seed=wanted.seed,
        payload=chosen.payload.programs(payload.FOLDER),
        store=study_id.store_of(Path.cwd()),
        patience_s=wanted.patience_s,
        request=wanted.request(),
    )
    with campaign.store.exchanging():
        imported = imports.share(chosen.imports, chosen.mapping, campaign.store, listing.FOLDER)
    before, outcome = members.in_store(campaign.store, campaign.name), measure.Outcome()
    try:
        with campaign.store.exchanging():
            export.adopt(listing.FOLDER, campaign.store)
        alongside.prepare(wanted, campaign.store)
        found, problems = targets.find(wanted.targets)
        outcome = measure.measure(campaign, found)
    except KeyboardInterrupt:
        say("Interrupted. What was finished is stored; run again to resume.")
        raise
    finally:
        locked = members.update(campaign.store, campaign.name, before, outcome.attached)
    outcome.errors = [each for each in (*problems, *outcome.errors) if not _excused(each, campaign)]
    outcome.raise_errors()
    with campaign.store.exchanging():
        export.export(campaign, wanted, outcome.attached, locked, imported, listing.FOLDER)


def _excused(error: Exception, campaign: Campaign) -> bool:
    """A device that the campaign knows may be away. The export checks that it had finished."""
    if not isinstance(error, NotAttached) or not campaign.store.device_ids(campaign.name):
        return False
    if error.place in ("adb", "termux") or campaign.store.remembers(campaign.name, error.place):
        say(f"{error.place}: {error.cause}; using the stored results.")
        return True
    return False
