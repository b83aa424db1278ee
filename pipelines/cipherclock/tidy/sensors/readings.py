"""One device's readings in plain units, and for each quantity its source or why there is none."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherclock.raw import changes, dumpsys
from cipherclock.raw.results import Context
from cipherclock.raw.sensors import SENSORS, Sensor
from cipherclock.tidy.sensors import channels, units, zones
from cipherclock.tidy.sensors.channels import Channel
from cipherstats.core.keys import Floats

# Some phones never allow their top step, so a cap just below it is no sign of heat.
_CAPPED_SHARE = 0.85


class Availability(NamedTuple):
    quantity: str
    status: str
    source: str = ""
    unit: str = ""
    readings: int = 0
    missing: int = 0
    reason: str = ""


class Readings:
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
        self._channels = channels.read(contexts)
        loads = [
            self.between(wait.run, wait.start_ns, wait.start_ns + wait.elapsed_ns)
            for context in contexts
            for wait in context.waits
            if wait.purpose in ("probe", "preheat")
        ]
        self._zone, self.verdicts = zones.choose(self._of(*zones.ROLES), loads)
        self._fixed_runs = {
            each.run.run for each in contexts if changes.has_fixed_performance(each.waits)
        }
        asks = [each.run.traits.android_tells_charging for each in contexts for _ in each.readings]
        self.plugged = self._plugged(np.array(asks, np.bool_))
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
        for android in (each for each in statuses if each.name == channels.CACHED):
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
        unit = units.of(sensor, channel.values, self.plugged)
        if unit is None:
            reason = "the device never ran on its battery, so the sign and unit are unknown"
            return Availability(quantity, "unavailable", channel.name, reason=reason)
        values = channel.values * unit.factor
        if column == "cpu_c":
            values = zones.celsius(values)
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
        listed = [each for each in self.verdicts if "No such file" not in each.reason]
        if role == "zone" and listed:
            reasons = Counter(each.reason for each in listed).most_common()
            return f"no zone qualifies ({'; '.join(f'{n} × {why}' for why, n in reasons)})"
        if errors <= {"", "No such file or directory"} and "No such file or directory" in errors:
            return "the system shows no such sensor"
        return "the sensor gives no value"
