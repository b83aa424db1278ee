"""What a phone can show of its energy, asked before it spends hours on a load."""

import math
import re
from dataclasses import dataclass

from cipherclock.device.job import surroundings
from cipherclock.device.station import Station
from cipherclock.raw import dumpsys
from cipherclock.raw.sensors import SENSORS

# One busy core of a phone, roughly, and a cell's usual voltage.
_LOAD_W, _CELL_V = 1.5, 3.85
# As in cipherstats.experiments.energy, which calls fewer steps "below resolution".
_LEAST_STEPS = 3
_COULOMBS_PER_MAH = 3.6
_MEDIATEK = re.compile(r"mediatek|\bmt[0-9]{4}", re.I)


@dataclass(frozen=True)
class Gauge:
    has_rails: bool
    has_battery: bool
    has_current: bool
    has_counter: bool
    step_mah: float
    """Of a counter that only restates the percentage; otherwise 0."""

    def methods(self, window_s: float) -> list[str]:
        offered = {
            "power rails": self.has_rails,
            "charge counter": self.has_counter and window_s > self._least_window_s,
            "current": self.has_current,
        }
        return [name for name, is_offered in offered.items() if is_offered]

    def trouble(self, window_s: float) -> str:
        """Cause and remedy, or nothing if windows of this length should do."""
        methods = self.methods(window_s)
        if self.has_counter and "charge counter" not in methods:
            cause = f"its charge counter moves in steps of {self.step_mah:.0f} mAh"
            longer = f"energy.window_s above {math.ceil(self._least_window_s)}"
            if methods:
                return (
                    f"{cause}, too coarse for windows of {window_s:g} s, so only its {methods[0]} "
                    f"will give a figure. The counter needs {longer}."
                )
            return (
                f"it cannot resolve the load: {cause}, and it shows no current. Set {longer} in "
                "the suite, or use another phone."
            )
        if methods:
            return ""
        if self.has_battery:
            return (
                "it cannot resolve the load: its battery shows neither charge nor current. Only "
                "`energy: {batterystats: true}` gives a figure, and that is an estimate."
            )
        return (
            "no battery can be read. Android hides it from Termux, so measure energy over adb; "
            "after `dumpsys battery unplug`, run `adb shell dumpsys battery reset`."
        )

    @property
    def _least_window_s(self) -> float:
        return _LEAST_STEPS * self.step_mah * _COULOMBS_PER_MAH * _CELL_V / _LOAD_W


def of(station: Station) -> Gauge:
    def printed(*command: str) -> str:
        output = station.target.run(command)
        return output.stdout.decode(errors="replace") if output.status == 0 else ""

    dumped, values = dumpsys.battery(printed("dumpsys", "battery")), {}
    for sensor in (each for each in SENSORS if each.battery_line):
        path = "/".join((surroundings.SYSFS, *sensor.files[0]))
        answers = [dumpsys.number(printed("cat", path)), dumped[sensor.battery_line]]
        if fresh := surroundings.FRESH.get(sensor.role):
            answers.append(dumpsys.number(printed(*fresh)))
        known = [each for each in answers if not math.isnan(each)]
        values[sensor.column] = next(filter(None, known), 0 if known else math.nan)
    has_voltage, counter, percent = (
        values["voltage_v"] > 0,
        values["charge_mah"],
        values["level_percent"],
    )
    # MediaTek's driver multiplies the percentage by the capacity in mAh, and gives that in µAh.
    is_coarse = _MEDIATEK.search(station.device.cpu) and percent and counter % (10 * percent) == 0
    return Gauge(
        has_rails=dumpsys.rails_energy_j(printed(*dumpsys.RAILS_COMMAND)) > 0,
        has_battery=not math.isnan(percent),
        # A full battery on its charger may well show a current of 0.
        has_current=has_voltage and not math.isnan(values["current_a"]),
        has_counter=has_voltage and counter > 0,
        step_mah=counter / percent / 1000 if is_coarse else 0,
    )
