"""Figures. Each function takes result tables, and returns `Charts` for `Page.figures`.

There is at least one chart for each device, and none if there is nothing to show.
`limit` bounds a device's panels or rows, and many devices share it. A caption says what was
left out.
"""

from cipherstats.plots.anything import ratios, series
from cipherstats.plots.bars import bars, heat_map
from cipherstats.plots.charts import Chart, Charts
from cipherstats.plots.chosen import chosen
from cipherstats.plots.devices import fleet, rate_boxes, side_by_side
from cipherstats.plots.dots import costs, exchanges, time_per_operation
from cipherstats.plots.matrix import support, winners
from cipherstats.plots.panels import key_sizes, residuals, throughput, time_against_size, warm_up

__all__ = [
    "Chart",
    "Charts",
    "bars",
    "chosen",
    "costs",
    "exchanges",
    "fleet",
    "heat_map",
    "key_sizes",
    "rate_boxes",
    "ratios",
    "residuals",
    "series",
    "side_by_side",
    "support",
    "throughput",
    "time_against_size",
    "time_per_operation",
    "warm_up",
    "winners",
]
