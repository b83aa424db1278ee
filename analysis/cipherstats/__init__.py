"""Statistics for timings of cryptography: DataFrames in, DataFrames and figures out.

Functions that take `samples` need the columns of `KEY`, `size_bytes`, `launch` and `time_ns`.
The launch is the unit of all statistics, so the smaller table from `launch_medians` serves too.
Figures are in `cipherstats.plots`, which is imported apart because matplotlib is slow to load.
"""

from cipherstats import size_model
from cipherstats.across_devices import fleet
from cipherstats.changes import changes
from cipherstats.comparison import compare, fastest
from cipherstats.crossover import crossovers
from cipherstats.csv_file import read_csv
from cipherstats.dataset_file import load_dataset
from cipherstats.factor_ratios import ratios
from cipherstats.keys import KEY
from cipherstats.summary import launch_medians, summarize
from cipherstats.thresholds import Thresholds
from cipherstats.warmup import warmup_labels

__all__ = [
    "KEY",
    "Thresholds",
    "changes",
    "compare",
    "crossovers",
    "fastest",
    "fleet",
    "launch_medians",
    "load_dataset",
    "ratios",
    "read_csv",
    "size_model",
    "summarize",
    "warmup_labels",
]
