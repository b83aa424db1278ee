"""Statistics for timings of cryptography: DataFrames in, DataFrames and figures out.

Functions that take `samples` need the columns of `KEY`, `size_bytes`, `launch` and `time_ns`.
The launch is the unit of all statistics, so the smaller table from `launch_medians` serves too.
Figures are in `cipherstats.plots`, which is imported apart because matplotlib is slow to load.
"""

from cipherstats import audit, size_model
from cipherstats.comparisons.changes import changes
from cipherstats.comparisons.comparison import compare, fastest
from cipherstats.comparisons.factors import ratios
from cipherstats.comparisons.fleet import fleet
from cipherstats.comparisons.selections import ratio
from cipherstats.core.keys import KEY
from cipherstats.core.thresholds import Thresholds
from cipherstats.io.csv_file import read_csv
from cipherstats.io.dataset_file import load_dataset
from cipherstats.results import Results
from cipherstats.size_model.crossover import crossovers
from cipherstats.timing.summary import launch_medians, summarize
from cipherstats.timing.warmup import warmup_labels

__all__ = [
    "KEY",
    "Results",
    "Thresholds",
    "audit",
    "changes",
    "compare",
    "crossovers",
    "fastest",
    "fleet",
    "launch_medians",
    "load_dataset",
    "ratio",
    "ratios",
    "read_csv",
    "size_model",
    "summarize",
    "warmup_labels",
]
