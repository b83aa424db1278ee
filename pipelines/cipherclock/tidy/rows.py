"""Tables from rows with named fields, and the rows of the tables `cases` and `devices`.

dataset/columns.toml describes their fields.
"""

import typing
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pandas as pd

from cipherclock.raw.facts import Device
from cipherclock.raw.results import Result
from cipherclock.raw.schema import Case, Launch
from cipherstats.core.keys import ORDINARY

_TYPES = {
    str: "str",
    int: "int64",
    float: "float64",
    bool: "bool",
    int | None: "Int64",
    bool | None: "boolean",
}

# The columns of `devices` after its name, each with its type and its value for a device.
_DEVICE_COLUMNS: dict[str, tuple[str, Callable[[Device], object]]] = {
    "kind": ("str", lambda device: device.kind),
    "model": ("str", lambda device: device.model),
    "cpu": ("str", lambda device: device.cpu),
    "abi": ("str", lambda device: device.abi),
    "cores": ("Int64", lambda device: sum(each.count for each in device.clusters)),
    "clusters": ("str", lambda device: ", ".join(map(str, device.clusters))),
    "crypto_features": ("str", lambda device: " ".join(device.crypto_features)),
    "ram_mib": ("Int64", lambda device: device.ram_mib),
    "system": ("str", lambda device: device.system),
    "android_version": ("str", lambda device: device.android_version),
    "fingerprint": ("str", lambda device: device.fingerprint),
    "battery_design_mah": ("Int64", lambda device: device.battery_design_mah),
    "android_sdk": ("Int64", lambda device: device.android_sdk or None),
    "imported": ("bool", lambda _: False),
}

_OUTSIDE = "outside Keystore"


def table(rows: Iterable[tuple[tuple[Any, ...], ...]], *parts: type) -> pd.DataFrame:
    """Each row is one NamedTuple for each of `parts`, whose fields are the table's columns."""
    hints = {name: hint for part in parts for name, hint in typing.get_type_hints(part).items()}
    return typed(
        (sum(row, ()) for row in rows), {name: _TYPES[hint] for name, hint in hints.items()}
    )


def typed(rows: Iterable[tuple[Any, ...]], types: Mapping[str, str]) -> pd.DataFrame:
    """The columns keep their types even without rows."""
    return pd.DataFrame(list(rows), columns=list(types)).astype(dict(types))


class CaseRow(NamedTuple):
    device: str
    kind: str
    library: str
    algorithm: str
    operation: str
    scope: str
    hardware: str
    core: str
    route: str
    variant: str
    status: str
    reason: str
    check: str
    provider: str
    library_version: str
    runtime: str
    compilation: str
    build: str
    program_sha256: str
    protocol: str
    campaign: str
    condition: str
    file: str
    experiment: str
    size_bytes: int
    launch: int
    line: int
    unix_time_s: int
    cpu: int | None
    pinned: bool | None
    seat: int
    cpuset: str
    counter: str


class Place(NamedTuple):
    """Where a case lies in its run. This serves the joins with sensors, and is then dropped."""

    run: str
    step: int
    is_transient: bool
    arm: str = ""
    window_s: float = 0
    cluster: str = ""
    added: bool = False
    counts_cycles: bool = False
    origin_ns: int = 0
    from_ns: int = 0
    to_ns: int = 0
    calls: int = 0


def of_case(result: Result, device: Device, path: Path) -> CaseRow:
    case, key = result.case, result.key
    launch = result.launch if isinstance(result.launch, Launch) else None
    series = {name: str(value) for name, value in msgspec.structs.asdict(key.series).items()}
    pinned = _is_pinned(launch, case) if launch else None
    if case and case.samples and not pinned and result.run.traits.unpinned_is_own_series:
        # What ran elsewhere is never pooled with what ran where it should, nor called `fastest`.
        series["core"] = f"{device.cluster_of(case.cpu)} unpinned".strip()
    if case and case.provider.endswith(f"({_OUTSIDE})"):
        # Android did this work in the app's own process, so it is not a time of Keystore's.
        series["variant"] = ", ".join(filter(None, [series["variant"], _OUTSIDE]))
    return CaseRow(
        device=device.name,
        kind=device.kind,
        **series,
        status=result.status.value,
        reason=result.reason,
        check=case.check if case else "",
        provider=case.provider if case else "",
        library_version=case.library_version if case else "",
        runtime=case.runtime if case else "",
        compilation=case.compilation if case else "",
        build=launch.build if launch else "",
        program_sha256=key.program_sha256,
        protocol=key.protocol_id,
        campaign=result.run.campaign,
        condition=result.run.condition or ORDINARY,
        file=path.name,
        experiment=launch.experiment if launch else "",
        size_bytes=key.size_bytes,
        launch=key.round,
        line=result.line.number,
        unix_time_s=(launch or result.run).unix_time_s,
        cpu=case.cpu if case and case.cpu >= 0 else None,
        pinned=pinned,
        seat=launch.seat if launch else 0,
        cpuset=launch.cpuset if launch else "",
        counter=_counter(case) if case else "",
    )


def _is_pinned(launch: Launch, case: Case | None) -> bool:
    """By where the batches really ran, as far as the payload could tell."""
    seen = {batch.cpu for batch in case.samples} - {-1} if case else set()
    return launch.pinned and seen <= set(launch.cpus)


def _counter(case: Case) -> str:
    if case.counter == "cycles" or not (case.counter or case.counter_reason):
        return case.counter
    return f"unavailable: {case.counter_reason or f'the software event {case.counter} stood in'}"


def is_rested_load(result: Result) -> bool:
    """An ordinary case that rests and then works without a break is a soak as well."""
    launch = result.launch
    if not isinstance(launch, Launch) or launch.experiment:
        return False
    breaks = any(launch.timing.get(name) for name in ("pause_ms", "calls"))
    rests = bool(launch.timing.get("rest_ms") and launch.timing.get("batch_ms"))
    return rests and not breaks and result.run.traits.rested_load_is_soak


def place(result: Result, device: Device) -> Place:
    launch, case = result.launch, result.case
    bare = Place(launch.run, launch.step, result.is_transient)
    if not isinstance(launch, Launch) or not case or not case.samples:
        return bare
    is_soak = is_rested_load(result)
    first, last = case.samples[0], case.samples[-1]
    return bare._replace(
        arm="soak" if is_soak else launch.arm,
        window_s=launch.timing["batch_ms"] / 1000 if is_soak else launch.window_s,
        cluster=device.cluster_of(case.cpu),
        added=launch.added,
        counts_cycles=case.counter == "cycles",
        origin_ns=launch.start_ns,
        from_ns=first.start_ns,
        to_ns=last.start_ns + last.wall_ns,
        calls=sum(each.calls for each in case.samples),
    )


def devices(by_name: Mapping[str, Device]) -> pd.DataFrame:
    """The table `devices`."""
    columns = {
        column: pd.Series([value(each) for each in by_name.values()], dtype=dtype)
        for column, (dtype, value) in _DEVICE_COLUMNS.items()
    }
    return pd.DataFrame({"device": pd.Series(list(by_name), dtype="str"), **columns})
