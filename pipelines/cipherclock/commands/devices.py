"""`cipherclock devices`: tries each route on a device, and says what is wrong with it."""

import json
import platform
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from cipherclock.build.payload import Payload
from cipherclock.common import files
from cipherclock.common.console import show_table
from cipherclock.common.errors import CipherclockError
from cipherclock.device import gauge, notices
from cipherclock.device.station import Station
from cipherclock.measure import measure
from cipherclock.measure.campaign import Campaign
from cipherclock.plan.experiments.load import Energy
from cipherclock.plan.suite import Suite
from cipherclock.raw import dumpsys, schema
from cipherclock.raw.facts import Device
from cipherclock.raw.results import Context, Joiner, Result
from cipherclock.raw.schema import Launch, Route, Status
from cipherclock.raw.store import Store
from cipherclock.targets.base import Target

WORKS = "works"
# Room for every library's payload, and for a long campaign's journal.
_ENOUGH_SPACE_BYTES = 200 << 20
# Below about this, phones switch on their battery saver, which caps the clock.
_LOW_BATTERY_PERCENT = 20
_OFF_CORE = (
    "the system kept {checks} off the fastest core, so such cases are marked unpinned. Unlock the "
    "phone, switch off its battery saver, and keep Termux in front if you use it."
)
_BRIEF = {"samples": 1, "batch_ms": 1, "warmup_ms": 0}
_CIPHER = {"algorithms": "aes-128-gcm", "operations": "encrypt", "sizes": 64}
_JNI = {"algorithms": "aes-128-ctr", "experiment": "jni", "jni": {"warmup_ms": 0}}
# Listed, so that nothing which `Device` gains later is passed on unawares.
_FACTS = ("kind", "maker", "model", "cpu", "abi", "system", "crypto_features", "ram_mib")
# Paths and addresses, which another program's complaint may hold.
_PLACES = r"(?<![\w.])[/~][^\s,;]*/[^\s,;]*|\S+@\S+|\b\d+(\.\d+){3}\b|\b(\w*:){3,}\w+"


class State(NamedTuple):
    """Where and how a check's case ran, as its payload and the sensors saw it."""

    core: str
    pinned: bool
    clock: str
    cycles: str
    code: str


class Trial(NamedTuple):
    result: Result
    context: Context


@dataclass
class Checkup:
    label: str
    device: Device | None = None
    findings: dict[str, str] = field(default_factory=dict)
    """For each route or resource: "works", or what is wrong and the fix."""
    states: dict[str, State] = field(default_factory=dict)


def examine(target: Target, programs: Payload, installs_app: bool = False) -> Checkup:
    """Checks a device's resources, and measures one case over each route."""
    checkup = Checkup(target.label)
    try:
        with closing(target):
            station = Station(target, programs)
            checkup.device = station.device
            checkup.findings |= _resources(station)
            _try_routes(checkup, station, installs_app)
            if unpinned := [name for name, each in checkup.states.items() if not each.pinned]:
                checkup.findings["core"] = _OFF_CORE.format(checks=", ".join(unpinned))
    except CipherclockError as problem:
        checkup.findings["connection"] = f"{problem.cause}. {problem.remedy}"
    return checkup


def _resources(station: Station) -> Iterator[tuple[str, str]]:
    free_bytes = station.poll("none", 0).free_bytes
    if free_bytes < _ENOUGH_SPACE_BYTES:
        yield (
            "space",
            f"only {free_bytes >> 20} MiB are free. Free at least {_ENOUGH_SPACE_BYTES >> 20}.",
        )
    percent = station.device.battery_percent
    if percent is None and station.device.android_sdk:
        level = re.search(
            rb"^\s*level: (\d+)", station.target.run(["dumpsys", "battery"]).stdout, re.M
        )
        percent = int(level[1]) if level else None
    if percent is not None and percent < _LOW_BATTERY_PERCENT:
        yield "battery", f"at {percent}%, a battery saver may slow it. Charge it first."
    if not station.device.android_sdk:
        return
    if station.target.run(["settings", "get", "global", "low_power"]).stdout.strip() == b"1":
        yield "saver", "the battery saver is on, and may cap the clock. Switch it off."
    found, window_s = gauge.of(station), Energy().window_s
    yield (
        "energy",
        found.trouble(window_s) or f"can be read by {', '.join(found.methods(window_s))}",
    )


def _try_routes(checkup: Checkup, station: Station, installs_app: bool) -> None:
    def attempt(name: str, library: str, route: Route, after: str = "") -> None:
        if after and checkup.findings[after] != WORKS:
            checkup.findings[name] = f"not tried, since it needs {after}"
            return
        try:
            _note(checkup, name, _trial(station, library, route), station.device)
        except CipherclockError as problem:
            checkup.findings[name] = f"{problem.cause}. {problem.remedy}"

    java = Route.APP_PROCESS if station.device.android_sdk else Route.JVM
    attempt(Route.NATIVE, "mbedtls", Route.NATIVE)
    attempt(java, "platform", java)
    for library in ("bouncycastle", "jni"):
        attempt(library, library, java, after=java)
    if installs_app and station.device.android_sdk:
        attempt(Route.APK, "platform", Route.APK)
        attempt("keystore", "keystore", Route.APK, after=Route.APK)
    elif station.device.android_sdk:
        for name in (Route.APK, "keystore"):
            checkup.findings[name] = "not tried, since it needs an app: add --install-app"


def _note(checkup: Checkup, name: str, tried: Trial, device: Device) -> None:
    for wait in (each for each in tried.context.waits if each.purpose == schema.AWAKE):
        held = ", ".join(schema.named("held", wait.output))
        checkup.findings["awake"] = notices.about_sleep(wait.output, device) or f"held by {held}"
    result = tried.result
    if result.status != Status.MEASURED:
        checkup.findings[name] = f"{result.status}: {result.reason}"
        return
    checkup.findings[name] = WORKS
    case, launch = result.case, result.launch
    assert case and isinstance(launch, Launch)
    own = (each for each in device.clusters if each.core == device.cluster_of(case.cpu))
    design = "".join(f" ({each.design})" for each in own if each.design)
    confined = f" in {launch.cpuset}" if launch.cpuset.strip("/") else ""
    checkup.states[name] = State(
        core=f"cpu{case.cpu}{design}{confined}" if case.cpu >= 0 else "unknown",
        pinned=launch.pinned and (case.cpu < 0 or not launch.cpus or case.cpu in launch.cpus),
        clock=", ".join(_clock(tried, case.cpu)) or "unknown",
        cycles="counted" if case.counter == "cycles" else "unavailable",
        code=", ".join(filter(None, [case.runtime, case.compilation, case.provider])) or "native",
    )


def _clock(tried: Trial, cpu: int) -> Iterator[str]:
    top_khz = dict(enumerate(tried.result.run.device.max_khz)).get(cpu, 0)
    for feed in tried.context.sensors.sources if tried.context.sensors else ():
        if feed.role == "frequency_cap" and f"/cpu{cpu}/" in feed.path and feed.value.isdecimal():
            of_top = f" of {top_khz / 1e6:.2f}" if top_khz else ""
            yield f"up to {int(feed.value) / 1e6:.2f}{of_top} GHz"
        if feed.role == "thermalservice" and (status := dumpsys.thermal(feed.value).status) >= 0:
            yield f"thermal status {status:.0f}"


def _trial(station: Station, library: str, route: Route) -> Trial:
    """Measures one case for real, with its output check, and keeps only how that went."""
    case: dict[str, object] = {**_CIPHER, "libraries": library}
    if library == "jni":
        case |= {**_JNI, "libraries": "platform"}
    if route == Route.APK:
        case["android_routes"] = route
    suite = Suite.model_validate(
        {
            **{"rounds": 1, "cases": case, "protocol": {"native": _BRIEF, "java": _BRIEF}},
            **{"sensors": {"probe_s": 0.01}, "cool_down": {"limit_s": 0}},
        }
    )
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(Path(scratch))
        measure.measure_one(Campaign("checkup", suite, 0, station.payload, store), station)
        joiner = Joiner()
        results = list(joiner.add(store.log("checkup", station.device.id).read()[0]))
    # JNI has several ways of passing data, and the worst speaks for all.
    worst = min(
        results,
        key=lambda each: (each.status == Status.MEASURED, each.key.series.library != library),
    )
    return Trial(worst, joiner.contexts[worst.run.run])


def write_bug_report(checkups: Sequence[Checkup], path: Path) -> None:
    """Writes the findings as one file that names no person, place or particular phone."""
    report = {
        "cipherclock": metadata.version("cipherclock"),
        "computer": f"{platform.system()} on {platform.machine()}",
        "python": platform.python_version(),
        "targets": [_of_target(each) for each in checkups],
    }
    files.write_atomically(path, (json.dumps(report, indent=2, ensure_ascii=False) + "\n").encode())


def _of_target(checkup: Checkup) -> dict[str, object]:
    device = checkup.device
    # A label is a serial or an address, perhaps with a user's name.
    words = [checkup.label, *re.split("[:/@]", checkup.label)]
    words += [device.name, device.id] if device else []
    own = [rf"\b{re.escape(each)}\b" for each in words if each not in ("", "adb", "host", "termux")]
    private = re.compile("|".join([re.escape(str(Path.home())) + r"/\S*", _PLACES, *own]))
    facts = {name: getattr(device, name) for name in _FACTS if device}
    return {
        **facts,
        "clusters": [f"{each.core}: {each}" for each in (device.clusters if device else ())],
        "checks": {name: private.sub("[removed]", text) for name, text in checkup.findings.items()},
        "states": {name: state._asdict() for name, state in checkup.states.items()},
    }


def show(checkups: list[Checkup]) -> None:
    """Print the devices, where each case ran, and what the checks found."""
    headings = ["target", "device", "kind", "system", "ABI", "CPU", "clusters", "crypto", "RAM"]
    show_table("Devices", headings, (_row(each) for each in checkups if each.device))
    states = [
        [each.label, name, *_state_row(state)]
        for each in checkups
        for name, state in each.states.items()
    ]
    show_table("Where each case ran", ["target", "check", *State._fields], states)
    findings = [[each.label, *finding] for each in checkups for finding in each.findings.items()]
    show_table("Checks", ["target", "check", "result"], findings)


def _state_row(state: State) -> list[str]:
    return [state.core, "yes" if state.pinned else "no", state.clock, state.cycles, state.code]


def _row(examined: Checkup) -> list[str]:
    device = examined.device
    assert device
    return [
        *(examined.label, device.name, device.kind, device.system, device.abi, device.cpu),
        "; ".join(f"{each.core}: {each}" for each in device.clusters),
        *(" ".join(device.crypto_features) or "none", f"{device.ram_mib / 1024:.1f} GiB"),
    ]
