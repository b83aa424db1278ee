"""A device's raw readings as numbers: one channel per file, and per value that a command prints."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cipherclock.raw import dumpsys
from cipherclock.raw.results import Context
from cipherclock.raw.schema import Feed
from cipherclock.raw.sensors import SENSORS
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


@dataclass
class Channel:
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


def read(contexts: Sequence[Context]) -> list[Channel]:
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
    if name == "cmd":
        return [(role, "cmd battery get -f", dumpsys.number(text))]
    return [(role, name, dumpsys.number(text))]
