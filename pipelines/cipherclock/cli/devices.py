from pathlib import Path
from typing import Annotated

import typer

from cipherclock import targets
from cipherclock.cli import payloads, selection
from cipherclock.commands.devices import Checkup, State, examine, write_bug_report
from cipherclock.common.console import say, show_table
from cipherclock.common.errors import InputError


def devices(
    target: Annotated[
        list[str] | None, typer.Option(metavar="T", help="Repeatable. Default: host and adb.")
    ] = None,
    compiler: payloads.CompilerName = "zig",
    prebuilt: payloads.Prebuilt = None,
    installs_app: Annotated[
        bool,
        typer.Option("--install-app", help="Also try the route apk and Keystore, then uninstall."),
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Write the findings, without personal data."),
    ] = None,
) -> None:
    """Show what is attached, try each route on it, and say how to fix what does not work."""
    if report and report.is_dir():
        raise InputError(report, "this is a folder", "Name a file, like devices.json.")
    found, problems = targets.find(
        selection.parsed("--target", targets.check, target or ["host", "adb"])
    )
    programs = payloads.choose(compiler, prebuilt)
    checkups = []
    for each in found:
        say(f"Trying {each.label}")
        checkups.append(examine(each, programs, installs_app))
    checkups += [
        Checkup(each.place, findings={"connection": f"{each.cause}. {each.remedy}"})
        for each in problems
    ]
    headings = ["target", "device", "kind", "system", "ABI", "CPU", "clusters", "crypto", "RAM"]
    show_table("Devices", headings, (_row(each) for each in checkups if each.device))
    states = [
        [each.label, name, *_state(state)]
        for each in checkups
        for name, state in each.states.items()
    ]
    show_table("Where each case ran", ["target", "check", *State._fields], states)
    findings = [[each.label, *finding] for each in checkups for finding in each.findings.items()]
    show_table("Checks", ["target", "check", "result"], findings)
    if report:
        write_bug_report(checkups, report)
        say(f"Wrote {report}, without serials, addresses or paths. Attach it to a bug report.")


def _state(state: State) -> list[str]:
    return [state.core, "yes" if state.pinned else "no", state.clock, state.cycles, state.code]


def _row(examined: Checkup) -> list[str]:
    device = examined.device
    assert device
    return [
        *(examined.label, device.name, device.kind, device.system, device.abi, device.cpu),
        "; ".join(f"{each.core}: {each}" for each in device.clusters),
        *(" ".join(device.crypto_features) or "none", f"{device.ram_mib / 1024:.1f} GiB"),
    ]
