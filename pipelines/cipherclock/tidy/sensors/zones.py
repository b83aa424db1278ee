"""Chooses the thermal zone that stands for the CPU: by its name, and by its response to load."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cipherclock.raw.sensors import CPU_ZONE_NAMES
from cipherclock.tidy.sensors.channels import Channel
from cipherstats.core.keys import Floats

ROLES = ("zone", "hal_cpu_zone", "hal_zone", "hal_other")
# Qualcomm lists its battery limiters as zones, in millivolts, milliamperes or per cent.
_NOT_TEMPERATURE = re.compile(r"vbat|ibat|vph|bcl|-lvl\d|^socd?$", re.I)
# Some vendors give the thermal service no type for a zone, so only its name says what it is.
_CPU_NAME = re.compile(CPU_ZONE_NAMES, re.I)
_NEAR_THE_CPU = re.compile("skin|gpu|batt", re.I)
# Zones of parts that are not fitted read a degree or two.
_PLAUSIBLE_C = (5, 150)
# More than the step of common sensors, so that a flicker is no response.
_LEAST_RISE_C = 0.5


class Verdict(NamedTuple):
    zone: str
    first_c: float
    rise_c: float
    chosen: bool
    reason: str


def celsius(values: Floats) -> Floats:
    """Zones count in thousandths, tenths or whole degrees. Disabled ones read zero or -274."""
    size = np.abs(values)
    scaled = values / np.select([size >= 1500, size >= 150], [1000, 10], 1)
    return np.where((scaled > 0) & (scaled < _PLAUSIBLE_C[1]), scaled, np.nan)


def choose(
    zones: Sequence[Channel], loads: Sequence[slice]
) -> tuple[Channel | None, list[Verdict]]:
    """One zone for all of a device's runs: where it is silent, no other stands in for it."""
    rises_c = [_rise_c(zone, loads) for zone in zones]
    faults = [_fault(zone, rise_c) for zone, rise_c in zip(zones, rises_c, strict=True)]
    # Files come first, because they are read more often than commands. A type beats a name.
    best = max(
        (at for at, fault in enumerate(faults) if not fault),
        key=lambda at: (zones[at].is_file, zones[at].role != "hal_zone", rises_c[at]),
        default=None,
    )
    verdicts = [
        Verdict(
            zone.name,
            _first_c(zone) if _is_temperature(zone) else math.nan,
            rises_c[at],
            at == best,
            "" if at == best else faults[at] or "another CPU zone serves better",
        )
        for at, zone in enumerate(zones)
    ]
    return None if best is None else zones[best], verdicts


def _first_c(zone: Channel) -> float:
    return float(celsius(np.array([zone.first]))[0])


def _is_temperature(zone: Channel) -> bool:
    return zone.role != "hal_other" and not _NOT_TEMPERATURE.search(zone.name)


def _is_named_as_cpu(zone: Channel) -> bool:
    name = zone.name.removeprefix("thermalservice ")
    return bool(_CPU_NAME.search(name)) and not _NEAR_THE_CPU.search(name)


def _rise_c(zone: Channel, loads: Sequence[slice]) -> float:
    spans = [span[~np.isnan(span)] for span in (celsius(zone.values[rows]) for rows in loads)]
    return max((float(span[-1] - span[0]) for span in spans if len(span) > 1), default=math.nan)


def _fault(zone: Channel, rise_c: float) -> str:
    values = np.append(zone.answers, [] if math.isnan(zone.first) else zone.first)
    if not len(values):
        return f"unreadable: {zone.error}" if zone.error else "unreadable: it gave no value"
    if not _is_temperature(zone):
        return "not a temperature"
    if values.max() <= 0:
        return "disabled"
    if not (celsius(values) >= _PLAUSIBLE_C[0]).any():
        return "not a plausible temperature"
    if not zone.sampled or (zone.role == "hal_zone" and not _is_named_as_cpu(zone)):
        return "not named as a CPU's"
    if np.ptp(values) == 0:
        return "stuck at one value"
    return "" if rise_c >= _LEAST_RISE_C else "it did not warm under load"
