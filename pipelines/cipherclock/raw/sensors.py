"""The sensors, one row each.

A row decides what the runner reads, how its raw values become a column of the table `readings`,
and how a dataset describes that column.
"""

from dataclasses import dataclass
from typing import NamedTuple

CPUS = "devices/system/cpu"
SUPPLIES = "class/power_supply"
# A bare `soc` is left out: on Qualcomm's phones it is the battery's state of charge.
CPU_ZONE_NAMES = (
    "cpu|^(big|mid|little)|^cluster|^apc[0-9]|^tsens_tz_sensor|^exynos-therm|"
    "^soc[-_](thermal|max)|^x86_pkg_temp"
)


class Files(NamedTuple):
    """The file `name` in each subfolder of /sys/`folder` that fits `pattern`."""

    folder: str
    pattern: str
    name: str


class RawUnit(NamedTuple):
    """Vendors choose their units, so the size of the values shows which one a device uses."""

    name: str
    factor: float
    above: float = 0


@dataclass(frozen=True)
class Sensor:
    column: str
    quantity: str
    """Its name for people."""
    meaning: str
    unit: str
    role: str
    """Its name in raw runs."""
    files: tuple[Files, ...] = ()
    battery_line: str = ""
    """The line of `dumpsys battery` that serves where no file does."""
    raw_units: tuple[RawUnit, ...] = (RawUnit("", 1),)
    """The first applies whose `above` the typical value exceeds, or else the last."""
    typical_quantile: float = 0.5
    is_positive: bool = False
    """Whether a value of 0 or less means that there is none."""
    zero_is_usual: bool = False
    """Otherwise a feed that gives only 0 is taken not to measure anything."""
    flows_both_ways: bool = False
    """Only readings on battery then show which sign means discharging."""


def _battery(name: str, on_laptops: str = "") -> tuple[Files, ...]:
    return Files(SUPPLIES, "battery", name), Files(SUPPLIES, "BAT0", on_laptops or name)


SENSORS = (
    # Its zone is chosen, and its unit found, in tidy/sensors.py.
    Sensor(
        "cpu_c",
        "CPU temperature",
        "The CPU's temperature; empty if no sensor gave it.",
        "°C",
        "zone",
    ),
    Sensor(
        "thermal_status",
        "thermal status",
        "Android's thermal status, from 0 (none) to 6 (shutdown).",
        "1",
        "thermal_status",
        zero_is_usual=True,
    ),
    Sensor(
        "cpu_mhz",
        "CPU frequency",
        "The CPU's frequency; empty if no sensor gave it.",
        "MHz",
        "frequency",
        files=(Files(CPUS, "cpu[0-9]*", "cpufreq/scaling_cur_freq"),),
        raw_units=(RawUnit("kHz", 1e-3),),
        is_positive=True,
    ),
    Sensor(
        "battery_c",
        "battery temperature",
        "The battery's temperature.",
        "°C",
        "battery_temp",
        files=_battery("temp"),
        battery_line="temperature",
        raw_units=(RawUnit("0.1 °C", 0.1),),
    ),
    Sensor(
        "level_percent",
        "battery level",
        "The battery's level.",
        "%",
        "battery_level",
        files=_battery("capacity"),
        battery_line="level",
    ),
    Sensor(
        "voltage_v",
        "battery voltage",
        "The battery's voltage.",
        "V",
        "battery_voltage",
        files=_battery("voltage_now"),
        battery_line="voltage",
        raw_units=(RawUnit("µV", 1e-6, 100_000), RawUnit("mV", 1e-3, 100), RawUnit("V", 1)),
        is_positive=True,
    ),
    Sensor(
        "current_a",
        "battery current",
        "The current drawn from the battery.",
        "A",
        "battery_current",
        files=_battery("current_now"),
        battery_line="current now",
        # A working device draws between 10 mA and 10 A, so the two units cannot be confused.
        raw_units=(RawUnit("µA", 1e-6, 10_000), RawUnit("mA", 1e-3)),
        typical_quantile=0.9,
        flows_both_ways=True,
    ),
    Sensor(
        "charge_mah",
        "battery charge",
        "The battery's charge counter.",
        "mAh",
        "battery_charge",
        files=_battery("charge_counter", on_laptops="charge_now"),
        battery_line="charge counter",
        # No battery here holds 30 Ah, and none works with 30 mAh left.
        raw_units=(RawUnit("µAh", 1e-3, 30_000), RawUnit("mAh", 1)),
        typical_quantile=1,
        is_positive=True,
    ),
)

# By role, the files that only tell whether a device is throttled or plugged in.
SIGNS = {
    "frequency_cap": (Files(CPUS, "cpu[0-9]*", "cpufreq/scaling_max_freq"),),
    "battery_status": _battery("status"),
    "charger": (Files(SUPPLIES, "usb", "online"),),
}
