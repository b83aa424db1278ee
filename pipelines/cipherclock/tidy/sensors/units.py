"""The unit and the sign of a sensor's raw values, which vendors choose and each device shows."""

import numpy as np

from cipherclock.raw.sensors import RawUnit, Sensor
from cipherstats.core.keys import Floats


def of(sensor: Sensor, values: Floats, plugged: Floats) -> RawUnit | None:
    """None for a current that was never read on battery."""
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
