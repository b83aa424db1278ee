"""Figures. Each function gives one or more charts per device, and none if it has nothing to show.

`limit` bounds the panels or rows drawn over all devices; a caption says what was left out.
"""

from cipherstats.plots.bars import bars, heat_map
from cipherstats.plots.devices import fleet, side_by_side
from cipherstats.plots.dots import costs, exchanges, time_per_operation
from cipherstats.plots.layout import Chart
from cipherstats.plots.matrix import support, winners
from cipherstats.plots.panels import key_sizes, residuals, throughput, time_against_size, warm_up
from cipherstats.plots.rivals import iterations, regression_lines
from cipherstats.plots.spreads import rate_boxes

__all__ = [
    "Chart",
    "bars",
    "costs",
    "exchanges",
    "fleet",
    "heat_map",
    "iterations",
    "key_sizes",
    "rate_boxes",
    "regression_lines",
    "residuals",
    "side_by_side",
    "support",
    "throughput",
    "time_against_size",
    "time_per_operation",
    "warm_up",
    "winners",
]
