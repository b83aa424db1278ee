"""Makes sense of the raw values that the runner sampled: their channels, zones and units."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherclock.raw import dumpsys, schema
from cipherclock.raw.results import Context
from cipherclock.raw.schema import Feed
from cipherclock.raw.sensors import CPU_ZONE_NAMES, SENSORS, RawUnit, Sensor
from cipherstats.core.keys import Floats

CACHED = "dumpsys battery"
"""The source that repeats what Android last heard from the battery."""
_STATUSES = {"Charging": 1.0, "Discharging": 0.0}
_BATTERY_ROLES = {
    **{each.battery_line: each.role for each in SENSORS if each.battery_line},
    "plugged": "battery_status",
}
# android.os.Temperature's types; 6 to 8 are a battery's voltage, current and percentage.
_HAL_ROLES = {0: "hal_cpu_zone", 6: "hal_other", 7: "hal_other", 8: "hal_other"}

_ZONE_ROLES = ("zone", "hal_cpu_zone", "hal_zone", "hal_other")
# Qualcomm lists its battery limiters as zones, in millivolts, milliamperes or per cent.
_NOT_TEMPERATURE = re.compile(r"vbat|ibat|vph|bcl|-lvl\d|^socd?$", re.I)
# Some vendors give the thermal service no type for a zone, so only its name says what it is.
_CPU_NAME = re.compile(CPU_ZONE_NAMES, re.I)
_NEAR_THE_CPU = re.compile("skin|gpu|batt", re.I)
# Zones of parts that are not fitted read a degree or two.
_PLAUSIBLE_C = (5, 150)
# More than the step of common sensors, so that a flicker is no response.
_LEAST_RISE_C = 0.5

# Some phones never allow their top step, so a cap just below it is no sign of heat.
_CAPPED_SHARE = 0.85


@dataclass
class Channel:
    """One file, or one value that a command prints, as numbers."""

    role: str
    name: str
    values: Floats
    """One for each of the device's readings; NaN where it was not asked or did not answer."""
    period_ns: int
    is_file: bool
    first: float = math.nan
    sampled: bool = False
    asked: int = 0
    error: str = ""

    @property
    def answers(self) -> Floats:
        return self.values[~np.isnan(self.values)]


def _channels(contexts: Sequence[Context]) -> list[Channel]:
    """Channels are matched across runs by name, since a reboot can renumber the zones."""
    rows = sum(len(each.readings) for each in contexts)
    found: dict[tuple[str, str], Channel] = {}
    start = 0
    for context in contexts:
        if not (listing := context.sensors):
            continue
        column = 0
        for name, feed in _named(listing.sources):
            is_file = feed.path.startswith("/")
            period_ns = listing.period_ns if is_file else listing.command_period_ns
            texts = [each.values[column] for each in context.readings] if feed.sampled else []
            column += feed.sampled
            asked = sum(text is not None for text in texts)
            seen: set[tuple[str, str]] = set()
            for row, text in enumerate([feed.value, *texts], -1):
                for role, label, value in _values(feed.role, name, text):
                    if (role, label) not in found:
                        empty = np.full(rows, np.nan)
                        found[role, label] = Channel(role, label, empty, period_ns, is_file, value)
                    channel = found[role, label]
                    if (role, label) not in seen:
                        seen.add((role, label))
                        channel.asked = rows if is_file else channel.asked + asked
                        channel.sampled |= feed.sampled
                        channel.error = channel.error or feed.error
                    if row >= 0:
                        channel.values[start + row] = value
        start += len(context.readings)
    return list(found.values())


def _named(feeds: Sequence[Feed]) -> Iterator[tuple[str, Feed]]:
    taken: set[tuple[str, str]] = set()
    for feed in feeds:
        cpu = re.search(r"/(cpu\d+)/", feed.path)
        name = stem = feed.label or (cpu[1] if cpu else feed.path)
        twin = 1
        while (feed.role, name) in taken:
            twin += 1
            name = f"{stem} ({twin})"
        taken.add((feed.role, name))
        yield name, feed


@lru_cache(maxsize=4096)
def _values(role: str, name: str, text: str | None) -> list[tuple[str, str, float]]:
    if text is None:
        return []
    if role == "battery":
        found = dumpsys.battery(text)
        return [(_BATTERY_ROLES[line], CACHED, value) for line, value in found.items()]
    if role == "thermalservice":
        status, zones = dumpsys.thermal(text)
        return [
            ("thermal_status", "dumpsys thermalservice", status),
            *(
                (_HAL_ROLES.get(each.type, "hal_zone"), f"thermalservice {each.name}", each.value)
                for each in zones
            ),
        ]
    if role == "battery_status":
        # As 1 for plugged in. `Full` and `Not charging` suggest a charger, but occur without one.
        said = _STATUSES.get(text, math.nan)
        rests = math.isnan(said) and text not in ("", "Unknown")
        return [(role, name, said), ("battery_rests", name, 1 if rests else math.nan)]
    if role == dumpsys.RAILS_ROLE:
        return [(role, name, dumpsys.rails_energy_j(text))]
    return [(role, "cmd battery get -f" if name == "cmd" else name, dumpsys.number(text))]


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


def choose_zone(
    zones: Sequence[Channel], loads: Sequence[slice]
) -> tuple[Channel | None, list[Verdict]]:
    """The zone that stands for the CPU, by its name and its response to load.

    It serves all of a device's runs: where it is silent, no other stands in for it.
    """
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
            float(celsius(np.array([zone.first]))[0]) if _is_temperature(zone) else math.nan,
            rises_c[at],
            at == best,
            "" if at == best else faults[at] or "another CPU zone serves better",
        )
        for at, zone in enumerate(zones)
    ]
    return None if best is None else zones[best], verdicts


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


def _unit(sensor: Sensor, values: Floats, plugged: Floats) -> RawUnit | None:
    """The unit and sign that the vendor chose. None for a current never read on battery."""
    known = ~np.isnan(values)
    if not sensor.flows_both_ways:
        return _by_size(sensor, values[known])
    drawn = values[known & (plugged == 0) & (values != 0)]
    if not len(drawn):
        return None
    unit, sign = _by_size(sensor, np.abs(drawn)), 1 if np.median(drawn) > 0 else -1
    direction = "positive" if sign > 0 else "negative"
    return RawUnit(f"{unit.name}, {direction} when discharging", sign * unit.factor)


def _by_size(sensor: Sensor, values: Floats) -> RawUnit:
    typical = np.quantile(values, sensor.typical_quantile)
    return next((each for each in sensor.raw_units if typical > each.above), sensor.raw_units[-1])


class Availability(NamedTuple):
    quantity: str
    status: str
    source: str = ""
    unit: str = ""
    readings: int = 0
    missing: int = 0
    reason: str = ""


class Readings:
    """One device's readings in plain units, and each quantity's source or why there is none."""

    def __init__(self, contexts: Sequence[Context]) -> None:
        taken = [each for context in contexts for each in context.readings]
        self.at_ns = np.array([each.at_ns for each in taken], dtype=np.int64)
        self.asleep_ns = np.array([each.boot_ns - each.at_ns for each in taken], dtype=np.int64)
        self.rows: dict[str, slice] = {}
        start = 0
        for context in contexts:
            self.rows[context.run.run] = slice(start, start := start + len(context.readings))
        self._max_khz = contexts[0].run.device.max_khz
        self._capacity = contexts[0].run.device.capacity
        self._channels = _channels(contexts)
        loads = [
            self.between(wait.run, wait.start_ns, wait.start_ns + wait.elapsed_ns)
            for context in contexts
            for wait in context.waits
            if wait.purpose in ("probe", "preheat")
        ]
        self._zone, verdicts = choose_zone(self._of(*_ZONE_ROLES), loads)
        self.verdicts = [each for each in verdicts if "No such file" not in each.reason]
        self._fixed_runs = {
            each.run.run for each in contexts if schema.has_fixed_performance(each.waits)
        }
        asks = [each.run.traits.android_tells_charging for each in contexts for _ in each.readings]
        self.plugged = self._plugged(np.array(asks, dtype=np.bool_))
        meters = (each.values for each in self._of(dumpsys.RAILS_ROLE))
        self.rails_j = next(meters, np.full(len(taken), np.nan))
        self.sources: dict[str, Channel] = {}
        self.values: dict[str, Floats] = {}
        self.period_ns: dict[str, int] = {}
        self.availability = [self._convert(sensor) for sensor in SENSORS]

    def between(self, run: str, start_ns: int, end_ns: int) -> slice:
        rows = self.rows[run]
        first, last = np.searchsorted(self.at_ns[rows], [start_ns, end_ns]) + rows.start
        return slice(int(first), int(last))

    def nearest(self, column: str, run: str, at_ns: Floats, cpu: int = -1) -> Floats:
        """NaN where no reading lies within one period."""
        values = self.values[column]
        if column == "cpu_mhz" and (own := self._of_cpu("frequency", cpu)):
            values = np.where(own.values > 0, own.values / 1000, np.nan)
        times_ns, known = self._known(values, run)
        if not len(known):
            return np.full(len(at_ns), np.nan)
        closest = np.searchsorted((times_ns[1:] + times_ns[:-1]) / 2, at_ns)
        near = np.abs(times_ns[closest] - at_ns) <= self.period_ns.get(column, 0)
        return np.where(near, known[closest], np.nan)

    def throttled(self, run: str, start_ns: Floats, end_ns: Floats, cpu: int) -> Floats:
        """1 if a reading in or next to a span shows a thermal status or a cap; NaN if none can."""
        signs = [(each, np.sign(each.values)) for each in self._of("thermal_status")]
        if (cap := self._of_cpu("frequency_cap", cpu)) and len(cap.answers):
            index = int(cap.name.removeprefix("cpu"))
            top_khz = self._max_khz[index] if index < len(self._max_khz) else 0
            free_khz = max(cap.answers.max(), _CAPPED_SHARE * top_khz)
            if run in self._fixed_runs:
                # The mode sets a cap of its own, so only a fall from that one counts.
                free_khz = np.fmax.reduce(cap.values[self.rows[run]], initial=0)
            signs.append((cap, np.where(np.isnan(cap.values), np.nan, cap.values < free_khz)))
        marks = np.full(len(start_ns), np.nan)
        for channel, flags in signs:
            times_ns, known = self._known(flags, run)
            first = np.searchsorted(times_ns, start_ns - channel.period_ns)
            last = np.searchsorted(times_ns, end_ns + channel.period_ns)
            raised = np.concatenate([[0], np.cumsum(known)])
            marks = np.fmax(marks, np.where(last > first, raised[last] > raised[first], np.nan))
        return marks

    def _plugged(self, asks_android: NDArray[np.bool_]) -> Floats:
        """1, 0 or NaN. Any sign of a charger counts, as a weak one leaves a phone `Discharging`."""
        statuses = self._of("battery_status")
        # Of a battery that rests, Android's latest word on its chargers decides, if there is one.
        presumed = np.ones(len(self.at_ns))
        for android in (each for each in statuses if each.name == CACHED):
            said = pd.Series(android.values).ffill().bfill().fillna(1).to_numpy()
            presumed[asks_android] = said[asks_android]
        signs = [
            *(each.values for each in statuses),
            *(each.values * presumed for each in self._of("battery_rests")),
            *(np.where(each.values > 0, 1, np.nan) for each in self._of("charger")),
        ]
        return np.asarray(np.fmax.reduce([np.full(len(self.at_ns), np.nan), *signs]))

    def _known(self, values: Floats, run: str) -> tuple[Floats, Floats]:
        rows = self.rows[run]
        known = ~np.isnan(values[rows])
        return self.at_ns[rows][known].astype(np.float64), values[rows][known]

    def _of(self, *roles: str) -> list[Channel]:
        return [each for each in self._channels if each.role in roles]

    def _of_cpu(self, role: str, cpu: int) -> Channel | None:
        """Where the payload could not name its CPU, the fastest, which is the default core."""
        if cpu < 0 and self._max_khz:
            cpu = int(np.argmax(self._capacity if any(self._capacity) else self._max_khz))
        return next((each for each in self._of(role) if each.name == f"cpu{cpu}"), None)

    def _convert(self, sensor: Sensor) -> Availability:
        column, role, quantity = sensor.column, sensor.role, sensor.quantity
        self.values[column] = np.full(len(self.at_ns), np.nan)
        # Drivers answer 0 for what they do not measure.
        working = [
            each
            for each in self._of(role)
            if (len(each.answers) if sensor.zero_is_usual else each.answers.any())
        ]
        if role == "frequency":
            working.sort(key=lambda each: -each.answers.max())
        channel = self._zone if role == "zone" else next(iter(working), None)
        if channel is None:
            return Availability(quantity, "unavailable", reason=self._why_not(role))
        unit = _unit(sensor, channel.values, self.plugged)
        if unit is None:
            reason = "the device never ran on its battery, so the sign and unit are unknown"
            return Availability(quantity, "unavailable", channel.name, reason=reason)
        values = channel.values * unit.factor
        if column == "cpu_c":
            values = celsius(values)
        elif sensor.is_positive:
            values[values <= 0] = np.nan
        self.values[column], self.period_ns[column] = values, channel.period_ns
        self.sources[column] = channel
        answered = int((~np.isnan(values)).sum())
        missing = max(channel.asked - answered, 0)
        reason = "it stopped answering at times, and nothing stands in for it" if missing else ""
        source = "scaling_cur_freq" if role == "frequency" else channel.name
        return Availability(quantity, "available", source, unit.name, answered, missing, reason)

    def _why_not(self, role: str) -> str:
        if not self._channels:
            return "these runs sampled no sensors"
        if role == "thermal_status":
            return "`dumpsys thermalservice` reports no sensors; it needs Android 10 and adb"
        errors = {each.error for each in self._of(role)}
        if "Permission denied" in errors and not any(len(e.answers) for e in self._of(role)):
            return "the system does not let this user read it"
        if role == "zone" and self.verdicts:
            reasons = Counter(each.reason for each in self.verdicts).most_common()
            return f"no zone qualifies ({'; '.join(f'{n} × {why}' for why, n in reasons)})"
        if errors <= {"", "No such file or directory"} and "No such file or directory" in errors:
            return "the system shows no such sensor"
        return "the sensor gives no value"
