"""The steps that make the runner find its feeds: the files and commands behind the sensors."""

import re
from collections.abc import Iterator

from cipherclock.plan.sampling import Sampling
from cipherclock.raw import dumpsys
from cipherclock.raw.sensors import CPU_ZONE_NAMES, SENSORS, SIGNS

SYSFS = "/sys"
# `dumpsys battery` repeats what Android last heard, perhaps minutes ago. These make it ask anew.
FRESH = {
    "battery_current": ("cmd", "battery", "get", "-f", "current_now"),
    "battery_charge": ("cmd", "battery", "get", "-f", "counter"),
}


def lines(sampling: Sampling, for_energy: bool = False) -> Iterator[list[str]]:
    named = re.sub(r"[.+]", r"[\g<0>]", sampling.cpu_zone)
    zones = [f"{SYSFS}/class/thermal", "thermal_zone*"]
    yield ["files", "zone", *zones, "temp", "type", f"^{named}$" if named else CPU_ZONE_NAMES]
    for role, places in ({each.role: each.files for each in SENSORS} | SIGNS).items():
        for folder, pattern, name in places:
            yield ["files", role, f"{SYSFS}/{folder}", pattern, name]
    if for_energy:
        yield from (["command", role, "^-?[0-9]+$", *words] for role, words in FRESH.items())
        yield ["command", dumpsys.RAILS_ROLE, dumpsys.RAILS_LINES, *dumpsys.RAILS_COMMAND]
    yield ["command", "battery", dumpsys.BATTERY_LINES, "dumpsys", "battery"]
    yield ["command", "thermalservice", dumpsys.THERMAL_LINES, "dumpsys", "thermalservice"]
    yield [
        "sample",
        *(str(round(1000 * s)) for s in (sampling.period_s, sampling.command_period_s)),
    ]
