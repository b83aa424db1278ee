"""What a job needs on a device besides its own files, and how that is undone."""

import contextlib
import json
import re
from collections.abc import Collection, Iterator

from cipherclock.common.console import warn
from cipherclock.common.files import File
from cipherclock.device import notices
from cipherclock.device.job.surroundings import CHANGES_SCRIPT
from cipherclock.device.station import Station
from cipherclock.raw import schema
from cipherclock.targets.base import Unreachable

_UNDO = "undo.json"
_INSTALL_DEADLINE_S = 900


@contextlib.contextmanager
def prepared(station: Station, needed: Collection[File]) -> Iterator[dict[File, str]]:
    """Installs the APKs, and gives the reason for each that the phone refused.

    How to undo that is written on the device first, so that a later run can do it after a crash.
    """
    _uninstall(station)
    try:
        if station.device.android_sdk:
            station.write(CHANGES_SCRIPT.name, CHANGES_SCRIPT.read_bytes())
        yield dict(_install(station, needed))
    finally:
        with contextlib.suppress(Unreachable):
            restore(station)


def restore(station: Station) -> None:
    """A job puts the settings back itself, unless it is stopped or dies."""
    _uninstall(station)
    if not station.device.android_sdk or station.is_busy():
        return
    printed = station.target.run(["sh", f"{station.root}/{CHANGES_SCRIPT.name}", schema.RESTORE])
    if stuck := schema.named("stuck", printed.stdout.decode(errors="replace")):
        warn(
            f"{station.label}: it refused to put back {' and '.join(stuck)}. "
            f"{notices.to_allow_settings(station.device)} The next run tries again."
        )


def _install(station: Station, needed: Collection[File]) -> Iterator[tuple[File, str]]:
    apks = sorted((each for each in needed if each.name.endswith(".apk")), key=lambda f: f.name)
    if not apks:
        return
    [script] = (
        f"{station.root}/{each.on_device}" for each in needed if each.name.endswith("android.sh")
    )
    station.write(_UNDO, json.dumps([["sh", script, "uninstall"]]).encode())
    for apk in apks:
        answer = station.target.run(["sh", script, "install", apk.on_device], _INSTALL_DEADLINE_S)
        if answer.status == 0:
            continue
        # Only the code, since the reason is published.
        found = re.search(r"INSTALL_[A-Z_]+", answer.complaint)
        code = found[0] if found else ""
        remedy = notices.to_allow_install(station.device, code)
        warn(
            f"{station.label}: {answer.complaint.rstrip('.')}. {remedy} Its series are left out "
            "as unsupported, and the next run tries them again."
        )
        yield apk, f"the phone refused to install the app ({code or 'no reason given'}). {remedy}"


def _uninstall(station: Station) -> None:
    noted = station.target.run(["cat", f"{station.root}/{_UNDO}"])
    if noted.status != 0:
        return
    # A reboot can leave the note empty.
    with contextlib.suppress(json.JSONDecodeError):
        for command in json.loads(noted.stdout):
            station.target.run(command)
    station.ask("rm", "-f", f"{station.root}/{_UNDO}")
