"""Simulations with a known truth, which try each method beside the naive one.

Nothing here is a measurement. Each trial says whether the two methods reported an effect.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from cipherstats.core.keys import ENDS, Floats
from cipherstats.core.labels import number
from cipherstats.core.thresholds import USUAL
from cipherstats.experiments import energy, simulated
from cipherstats.experiments.simulated import autoregressive
from cipherstats.plots import grid, sheets, theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.present.styles import Style
from cipherstats.present.wording import with_unit
from cipherstats.stats.anova import blocked
from cipherstats.stats.intervals import ALPHA
from cipherstats.timing import groups, heat

MOST_FALSE_PERCENT = 7.5


class Question(NamedTuple):
    name: str
    naive: str
    ours: str
    planted: str
    trial: Callable[[Generator, bool], tuple[bool, bool]]


def _correlated(x: Floats, y: Floats) -> bool:
    return bool(stats.pearsonr(x, y).pvalue < ALPHA)


def _anova(values: Floats) -> bool:
    """One row per group."""
    return bool(stats.f_oneway(*values).pvalue < ALPHA)


def _differs(differences: Floats) -> bool:
    return bool(groups.mean(differences).p_value()[0] < ALPHA)


def _warming_c(random: Generator, seconds: int) -> Floats:
    return np.asarray(
        45 - 15 * np.exp(-np.arange(seconds) / 100) + autoregressive(random, seconds, 0.9, 1)
    )


def _soak(random: Generator, planted: bool) -> tuple[bool, bool]:
    traces = []
    for _ in range(3):
        cpu_c, ones = _warming_c(random, 600), np.ones(600)
        noise = autoregressive(random, 600, 0.9, 0.02) + random.normal(0, 0.01, 600)
        rate = np.exp(noise - 0.01 * planted * cpu_c)
        traces.append(heat.Trace(np.arange(600.0), ones, rate, np.nan * ones, cpu_c))
    correlations = [each["correlation_z"] for each in heat.measures(traces, 20, USUAL)]
    return _correlated(cpu_c, rate), _differs(np.array(correlations))


def _preheat(drift: float) -> Callable[[Generator, bool], tuple[bool, bool]]:
    def trial(random: Generator, planted: bool) -> tuple[bool, bool]:
        # Ten pairs in a row, each in random order, on a device that also warms by itself.
        heated = random.permuted(np.tile([1, -1], (10, 1)), axis=1).ravel()
        elapsed = np.linspace(0, 1, len(heated))
        cpu_c = 35 + 15 * elapsed + 2 * heated + random.normal(0, 1, len(heated))
        log_time = (
            autoregressive(random, 20, 0.8, 0.03) + drift * elapsed + 0.05 * planted * (heated > 0)
        )
        return _correlated(cpu_c, log_time), _differs(
            (heated * log_time).reshape(-1, 2).sum(axis=1)
        )

    return trial


def _time_of_day(random: Generator, planted: bool) -> tuple[bool, bool]:
    day, slot = np.divmod(np.arange(3 * USUAL.least_days), 3)
    log_time = autoregressive(random, len(day), 0.6, 0.03) + 0.1 * planted * (slot == 0)
    first_day = log_time[:3, None] + random.normal(0, 0.05, (3, 30))
    cells = log_time + random.normal(0, 0.01, len(day))
    return _anova(first_day), blocked(cells, day, slot).p_value < ALPHA


def _jni(random: Generator, planted: bool) -> tuple[bool, bool]:
    # Five launches of ten turns. Each side has its own luck in a launch, and both share the drift.
    drift = autoregressive(random, 100, 0.9, 5).reshape(5, 10, 2)
    time_ns = 100 + drift + random.normal(0, 3, (5, 1, 2)) + random.normal(0, 3, (5, 10, 2))
    time_ns[..., 0] += 10 * planted
    overheads_ns = np.mean(time_ns[..., 0] - time_ns[..., 1], axis=1)
    return _anova(time_ns.reshape(-1, 2).T), _differs(overheads_ns)


def _energy(random: Generator, planted: bool) -> tuple[bool, bool]:
    # Five pairs of five minutes, on a counter that steps by 1 mAh at 3.85 V.
    step_w = 3.6 * 3.85 / 300
    loaded = random.permuted(np.tile([1, -1], (5, 1)), axis=1).ravel()
    power_w = 0.8 + autoregressive(random, 10, 0.6, 0.2) + 1.5 * planted * (loaded > 0)
    read_w = step_w * np.diff(np.floor(np.cumsum([random.random(), *power_w / step_w])))
    extra_w = (loaded * read_w).reshape(-1, 2).sum(axis=1)
    resolved = energy.per_operation(extra_w, np.ones(5), step_w, USUAL).outcome == "resolved"
    return bool(extra_w[0] > step_w / 2), resolved


_RANDOMISED = ("slope of time on temperature", "randomised pairs", "5% slower when preheated")
QUESTIONS = [
    Question("temperature in a soak", "Pearson on one trace", "t across soaks", "1% per °C", _soak),
    Question("preheating", *_RANDOMISED, _preheat(0)),
    Question("preheating, with drift", *_RANDOMISED, _preheat(0.2)),
    Question(
        "time of day", "ANOVA on one day", "five days, blocked", "one slot 10% slower", _time_of_day
    ),
    Question("JNI overhead", "t test on pooled samples", "t across launches", "10 ns in 100", _jni),
    Question("energy", "one pair of readings", "five randomised pairs", "1.5 W", _energy),
]


def rates(question: Question, nulls: int = 1000, planted: int = 200, seed: int = 1) -> pd.DataFrame:
    """How often each method reports an effect that is not there, and finds one that is."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "device": "simulation",
            "kind": "simulated",
            "question": question.name,
            "method": [question.naive, question.ours],
            "used": [False, True],
            "planted": question.planted,
        }
    )
    for name, trials in (("false_percent", nulls), ("found_percent", planted)):
        hits = np.sum(
            [question.trial(random, name != "false_percent") for _ in range(trials)], axis=0
        )
        table = table.assign(**_percent(name, hits, trials))
    return table


def _percent(name: str, hits: Any, trials: int) -> dict[str, Any]:
    """With Clopper and Pearson's interval."""
    values = (hits / trials, *proportion_confint(hits, trials, ALPHA, method="beta"))
    return {name + end: 100 * value for end, value in zip(ENDS, values, strict=True)}


def throttles(seeds: Sequence[int] = range(5000, 5100)) -> pd.DataFrame:
    """How often a simulated phone is said to slow, and how often its loss is right to 3 points."""
    rows = []
    for shape, slow_start in itertools.product(simulated.SHAPES, (False, True)):
        soaks = pd.DataFrame(
            simulated.SERIES | {"device": str(seed), "variant": "soak"} | each
            for seed in seeds
            for traces in [simulated.throttling(seed, shape, slow_start)]
            for each in heat.measures(traces, simulated.WINDOW_S, USUAL)
        )
        found = heat.summary(soaks.assign(watched=False, throttled_after_s=np.nan))
        is_said, throttles = found["verdict"] == "slowed", shape != "none"
        is_near = (found["sustained"] - (1 - simulated.LOSS * throttles)).abs() <= 0.03
        rows.append(
            {"device": "simulation", "kind": "simulated", "shape": shape, "slow_start": slow_start}
            | _percent("said_to_slow_percent", is_said.sum(), len(found))
            | _percent("right_percent", (is_near & (is_said == throttles)).sum(), len(found))
        )
    return pd.DataFrame(rows)


def throttles_answer(table: pd.DataFrame) -> str:
    steady, slowing = table[table["shape"] == "none"], table[table["shape"] != "none"]
    most = steady["said_to_slow_percent"].max()
    accused = f"at most {number(most)}% are" if most else "none is"
    return (
        f"In simulation, a loss of {simulated.LOSS:.0%} is found and sized within 3 points on at "
        f"least {number(slowing['right_percent'].min())}% of phones, whatever its shape. Of the "
        f"phones that do not throttle, {accused} said to slow."
    )


def all_rates() -> pd.DataFrame:
    return pd.concat(map(rates, QUESTIONS), ignore_index=True)


def answer(rates: pd.DataFrame) -> str:
    ours, naive = rates[rates["used"]], rates[~rates["used"]]
    worst = ours.iloc[ours["false_percent"].argmax()].to_dict()
    return (
        f"In simulation, the methods used here report an effect that is not there in at most "
        f"{with_unit(worst, 'false_percent', '%')} of trials, and find a planted one in at least "
        f"{number(ours['found_percent'].min())}%. The naive ones report a false effect in "
        f"{number(naive['false_percent'].min())}% to {number(naive['false_percent'].max())}%."
    )


@plot
def plot_rates(style: Style, rates: pd.DataFrame) -> Iterator[Chart]:
    titles = {
        "false_percent": "reports an effect that is not there",
        "found_percent": "finds a planted effect",
    }
    names, row_inches = grid.row_names(style, list(rates["question"] + ": " + rates["method"]))
    sheet = sheets.Sheet(style, "simulated", "simulation (simulated)", "", [])
    for part, columns in enumerate(grid.abreast(style, list(titles))):
        figure = grid.new_figure(style, 1.6 + row_inches * len(names))
        panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
        for axes, column in zip(panels, columns, strict=True):
            for used, label in ((False, "naive"), (True, "used here")):
                rows = rates[rates["used"] == used]
                marker, colour = ("o", theme.COLOURS[0]) if used else ("s", theme.COLOURS[3])
                bars = ticks.margins(rows, column)
                axes.errorbar(
                    rows[column], rows.index, xerr=bars, fmt=marker, c=colour, label=label
                )
            axes.set(title=titles[column], xlabel="share of trials (%)", xlim=(-3, 103))
            if column == "false_percent":
                axes.axvline(MOST_FALSE_PERCENT, color="grey", ls="--", label="most allowed")
        panels[0].set_yticks(rates.index, names)
        panels[0].invert_yaxis()
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
        yield sheet.chart(figure, f"Simulated data with a known truth. {theme.BARS}", part)
