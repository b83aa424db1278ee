"""Oulehla and Malaník: 3DES, AES and ECIES on files of several types and sizes."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cipherstats import audit
from cipherstats.core import labels
from cipherstats.core.keys import CASE, KEY, ORDINARY, TASK, as_text, by_device, first_true
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.plots import theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.plots.panels import panels
from cipherstats.present.size_answers import cost
from cipherstats.present.styles import Style
from cipherstats.present.wording import listed, sentences
from cipherstats.size_model import model
from cipherstats.stats.anova import blocked
from cipherstats.stats.intervals import ALPHA
from cipherstats.studies import shared
from cipherstats.studies.claims import Claim, Hearing, Ranking, Verdict, judge
from cipherstats.timing import groups
from cipherstats.timing.summary import case_times, first_reports, launch_medians

# Columns that say nothing in this study's tables.
SAME = ["algorithm", "operation", "scope"]
_OF_THE_TEST = ["misfit", "lack_of_fit_p", "sizes", "launches"]
FIT_DETAILS = [*SAME, "route", *_OF_THE_TEST, "part", "intercept_ns"]
CROSSING_DETAILS = [*SAME, "route_a", "route_b", "size_min_bytes", "size_max_bytes"]

_ALGORITHMS = r"3des-192-ecb|aes-256-ecb|ecies"
# In a variant: generated text, or a user's files by extension. Otherwise the bytes are random.
_FILE_TYPE = r"(?:^|, )(text|\w+ file)(?=$|, )"
# A fixed cost is notable if it is over this share of the time of a megabyte.
_NOTABLE = 0.1
_MOST_ITERATIONS = 200
_SECTION = "its lines of time against size"
LINEAR = Claim("Time is linear in size", _SECTION, "oulehla", ("3DES", "AES", "ECIES"))
FASTEST = Claim("AES is fastest everywhere", _SECTION, "oulehla", ("AES",), ("3DES", "ECIES"))
FIXED_COST = Claim(
    "Only ECIES has a notable fixed cost", _SECTION, "oulehla", ("ECIES",), ("3DES", "AES")
)

# What the study's text gives for ECIES: fixed cost in s, s per MB, and where it overtakes 3DES.
_PRINTED = [
    ("Acer Iconia Tab A511", "internal", 0.81, 0.6, 2.2),
    ("Acer Iconia Tab A511", "SD card", 0.78, math.nan, math.nan),
    ("LG P500", "", 2.7, math.nan, 0.8),
    ("Samsung Galaxy S4", "", math.nan, 1.13, math.nan),
]


def printed() -> pd.DataFrame:
    columns = ["device", "storage", "fixed_s", "s_per_mb", "overtakes_mb"]
    table = pd.DataFrame(_PRINTED, columns=columns)
    return table[["device"]].assign(
        kind="published",
        storage=table["storage"],
        fixed_ns=table["fixed_s"] * 1e9,
        per_byte_ns=table["s_per_mb"] * 1e3,
        overtakes_3des_at_MB=table["overtakes_mb"],
    )


def printed_bars(values: pd.DataFrame) -> pd.DataFrame:
    panels = {
        "fixed cost (s)": values["fixed_ns"] / 1e9,
        "cost per MB (s)": values["per_byte_ns"] / 1e3,
        "overtakes 3DES at (MB)": values["overtakes_3des_at_MB"],
    }
    row = (values["device"] + ", " + values["storage"]).str.removesuffix(", ")
    table = pd.concat(values.assign(panel=name, row=row, value=v) for name, v in panels.items())
    return table.dropna(subset="value").assign(group="").reset_index(drop=True)


def printed_answer(values: pd.DataFrame) -> list[str]:
    least, most = values["fixed_ns"].agg(["min", "max"]) / 1e9
    return [
        f"ECIES (published) has a fixed cost of {least:g} to {most:g} s. The study's text gives "
        "no line for AES or 3DES, so its claims can be tested only on a campaign."
    ]


def line_answer(fits: pd.DataFrame) -> list[str]:
    """For files that were taken in one call."""
    lines = _in_one_call(fits).dropna(subset="fixed_ns")
    return [
        f"{title}: "
        + "; ".join(
            f"{row['library']} ({row['variant']}) takes {cost(row, 'fixed_ns')} plus "
            f"{cost(row, 'per_byte_ns')} a byte "
            f"from {labels.size(row['size_min_bytes'])} to {labels.size(row['size_max_bytes'])}"
            for row in rows.sort_values("per_byte_ns").drop_duplicates("library").to_dict("records")
        )
        + "."
        for title, rows in by_device(lines)
    ] or ["No line holds from the smallest size up." if len(fits) else shared.lacking("oulehla")]


def select(samples: pd.DataFrame) -> pd.DataFrame:
    files = samples[(samples["scope"] == "file") & (samples["operation"] == "encrypt")]
    return files[files["algorithm"].astype("str").str.match(_ALGORITHMS)]


def not_excluded(samples: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    """The study's batches, of the cases that the audit does not exclude."""
    return as_text(audit.trusted(first_reports(select(samples)), findings))


def as_libraries(samples: pd.DataFrame) -> pd.DataFrame:
    """With `library` naming the algorithm, so that algorithms meet as libraries usually do."""
    rest = samples["variant"].str.replace(_FILE_TYPE, "", regex=True).str.strip(", ")
    return samples.assign(
        library=samples["algorithm"] + ", " + samples["library"],
        algorithm="",
        file_type=samples["variant"].str.extract(_FILE_TYPE)[0].fillna("random"),
        variant=rest.replace("", ORDINARY),
    )


def iterations(batches: pd.DataFrame, warmup: pd.DataFrame | None = None) -> pd.DataFrame:
    """The first launch of one file type, batch by batch, with the `warmup` before it if given."""
    rows = _with_warmup(batches, warmup)
    rows = rows[rows["file_type"] == rows.groupby(KEY)["file_type"].transform("max")]
    rows = rows[rows["launch"] == rows.groupby(KEY)["launch"].transform("min")]
    rows = rows.assign(iteration=rows.groupby(KEY).cumcount() + 1)
    # Far into a long warm-up, a few points show as much as all.
    stride = rows.groupby(KEY)["iteration"].transform("max") // _MOST_ITERATIONS + 1
    return rows[(rows["iteration"] <= _MOST_ITERATIONS // 4) | (rows["iteration"] % stride == 0)]


def first_iterations(batches: pd.DataFrame, warmup: pd.DataFrame) -> pd.DataFrame:
    """Per series, a launch's first timed batch over its later median at the same size."""
    firsts = _with_warmup(batches, warmup).drop_duplicates([*KEY, "file_type", "launch"])
    table = groups.intervals(firsts, KEY, logs=["relative"])
    return table.rename(columns=lambda name: name.replace("relative", "first_over_later"))


def first_answer(firsts: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        return "the first iteration over a later one: " + listed(
            [
                f"{row['library']} ({row['variant']}) {labels.quantity(row, 'first_over_later')}"
                for row in rows.sort_values("first_over_later", ascending=False).to_dict("records")
            ]
        )

    return sentences(firsts, sentence, shared.lacking("oulehla"))


def _with_warmup(batches: pd.DataFrame, warmup: pd.DataFrame | None) -> pd.DataFrame:
    """In order of time. `relative` is a batch's time over the median measured at its size."""
    case = [*CASE, "file_type", "launch"]
    medians = batches.groupby(case)["time_ns"].median().rename("median_ns").reset_index()
    before = (
        [] if warmup is None else [as_libraries(as_text(select(warmup))).assign(measured=False)]
    )
    rows = pd.concat([*before, batches.assign(measured=True)]).merge(medians, on=case)
    if "start_ns" in rows:
        rows = rows.sort_values("start_ns", kind="stable")
    return rows.assign(relative=rows["time_ns"] / rows["median_ns"])


def by_launch(batches: pd.DataFrame) -> pd.DataFrame:
    """One time per round and size: the mean over the file types' launches."""
    return as_text(launch_medians(_of_types(batches).assign(calls=1)))


def file_type_tests(batches: pd.DataFrame) -> pd.DataFrame:
    """Analysis of variance on each launch's mean log time, blocked by round."""
    found = []
    launches = _of_types(batches)
    for key, rows in launches.assign(log_time=np.log(launches["time_ns"])).groupby(KEY):
        # Real files of different types have different sizes, so the trend is taken out first.
        log_size = np.log(rows["size_bytes"].to_numpy())
        trend = np.vander(log_size - log_size.mean(), 3)
        expected = trend @ np.linalg.lstsq(trend, rows["log_time"].to_numpy())[0]
        beyond = (rows["log_time"] - expected).groupby([rows["launch"], rows["file_type"]])
        launches = beyond.mean().reset_index(name="log_time")
        types, p_value = launches["file_type"].nunique(), math.nan
        if types > 1:
            blocks, arms = (pd.factorize(launches[name])[0] for name in ("launch", "file_type"))
            p_value = blocked(launches["log_time"].to_numpy(), blocks, arms).p_value
        means = launches.groupby("file_type")["log_time"].mean()
        found.append((*key, types, math.exp(means.max() - means.min()), p_value))
    table = pd.DataFrame(found, columns=[*KEY, "file_types", "slowest_over_fastest", "p"])
    outcomes = {"untested": table["p"].isna(), "matters": table["p"] < ALPHA}
    return table.assign(file_type=first_true(outcomes, "no effect shown"))


def file_type_answer(tests: pd.DataFrame) -> list[str]:
    return [
        f"{title}: the file's type matters in {(rows['file_type'] == 'matters').sum()} of "
        f"{len(rows)} tests, of which chance alone would give {ALPHA:.0%}."
        for title, rows in by_device(tests[tests["file_type"] != "untested"])
    ] or ["A test takes two file types and two rounds; the suite oulehla has them."]


def claims(
    launches: pd.DataFrame, fits: pd.DataFrame, *, thresholds: Thresholds = USUAL
) -> pd.DataFrame:
    """On files that were taken in one call, as the study took them."""
    summary, lines = (
        _in_one_call(table).assign(
            candidate=lambda rows: rows["library"].str.extract(r"^(\w*)")[0].str.upper(), audit=""
        )
        for table in (case_times(launches, thresholds), fits)
    )
    fastest = Ranking(FASTEST, [*TASK, "size_bytes"]).hearing(
        summary.assign(name=summary["library"]), thresholds
    )
    linear = Hearing(LINEAR, lines, partial(_linear, thresholds=thresholds))
    return judge([linear, fastest, Hearing(FIXED_COST, lines, _fixed_costs)])


def _in_one_call(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table["variant"].str.contains("buffer")]


def _of_types(batches: pd.DataFrame) -> pd.DataFrame:
    """The launches, of which a round has one for each file type."""
    kinds = list(batches.groupby("file_type")) or [("", batches)]
    launches = (as_text(launch_medians(rows)).assign(file_type=name) for name, rows in kinds)
    return pd.concat(launches, ignore_index=True)


def _linear(fits: pd.DataFrame, thresholds: Thresholds) -> Verdict:
    is_bent = fits["break_bytes"].notna() | (fits["lack_of_fit"] == "found")
    bent, straight = is_bent.sum(), (~is_bent & (fits["lack_of_fit"] == "none found")).sum()
    evidence = (
        f"Of {len(fits)} series, one line comes within "
        f"{thresholds.tolerated_misfit:.0%} at every size in "
        f"{straight} and is rejected in {bent}."
    )
    return Verdict.of(evidence, contradicts=bent, supports=straight > len(fits) / 2)


def _fixed_costs(fits: pd.DataFrame) -> Verdict:
    limit_ns = _NOTABLE * (fits["intercept_ns"] + 1e6 * fits["per_byte_ns"])
    notable, slight = fits["fixed_ns_low"] > limit_ns, fits["fixed_ns_high"] < limit_ns
    ecies = fits["library"].str.startswith("ecies")

    def tally(among: pd.Series, name: str) -> str:
        if not among.any():
            return f"No {name} was measured."
        return (
            f"Of {among.sum()} series of {name}, the fixed cost is over {_NOTABLE:.0%} of a "
            f"megabyte's time in {notable[among].sum()} and under it in {slight[among].sum()}."
        )

    evidence = f"{tally(ecies, 'ECIES')} {tally(~ecies, 'AES or 3DES')}"
    is_refuted = (notable & ~ecies).any() or (slight & ecies).any()
    shown = ecies.any() and not ecies.all() and notable.where(ecies, slight).all()
    return Verdict.of(evidence, contradicts=is_refuted, supports=shown)


@plot
def plot_iterations(style: Style, samples: pd.DataFrame, *, limit: int = 12) -> Iterator[Chart]:
    """From `iterations`."""

    def draw(axes: Axes, rows: pd.DataFrame, looks: theme.Looks) -> None:
        for look, series in theme.by_library(rows, looks):
            axes.plot(series["iteration"], series["relative"], color=look.colour, linewidth=0.5)
            for measured, face in ((False, "white"), (True, look.colour)):
                own = series[series["measured"] == measured]
                x, y = own["iteration"], own["relative"]
                axes.plot(x, y, look.marker, color=look.colour, mfc=face, ms=3, mew=0.5)
        axes.set(ylim=ticks.log_limits(rows["relative"]), yscale="log", xscale="log")
        ticks.log_ticks(style, axes.xaxis, lambda number: f"{number:,.10g}")
        ticks.log_ticks(style, axes.yaxis, lambda factor: f"{factor:,.10g}×")

    caption = (
        "The batches of a first launch in order, each over the median measured at its size. Hollow "
        "points are the warm-up, which no result uses."
    )
    return panels(
        style, samples, TASK, draw, ("iteration", "time over measured median"), caption, limit
    )


@plot
def plot_lines(
    style: Style,
    points: pd.DataFrame,
    fits: pd.DataFrame,
    crossings: pd.DataFrame,
    *,
    limit: int = 12,
) -> Iterator[Chart]:
    """Points, the lines of `size_model.fit` and the meetings of `crossovers`, on linear axes."""

    def draw(axes: Axes, rows: pd.DataFrame, looks: theme.Looks) -> None:
        task = rows[TASK].iloc[:1]
        lines = task.merge(fits).dropna(subset="intercept_ns")
        for look, series in theme.by_library(rows, looks):
            size_mb, time_ms = series["size_bytes"] / 1e6, series["time_ns"] / 1e6
            axes.plot(size_mb, time_ms, look.marker, color=look.colour, markersize=3.5, alpha=0.7)
        for _, line in lines.iterrows():
            sizes = np.geomspace(max(line["size_min_bytes"], 1), line["size_max_bytes"], 40)
            colour = looks[labels.implementation(line.to_dict())].colour
            axes.plot(sizes / 1e6, model.time_ns(line, sizes) / 1e6, color=colour)
        met = task.merge(crossings).merge(lines, left_on="library_a", right_on="library")
        size = met["crossover_bytes"].where(
            met["crossover_bytes"].between(*rows["size_bytes"].agg(["min", "max"]))
        )
        times_ns = model.time_ns(met, size)
        axes.plot(size / 1e6, times_ns / 1e6, "D", color="#111111", markerfacecolor="none", ms=7)
        axes.set(xlim=(0, None), ylim=(0, None))

    caption = (
        "Time against file size, with a point per launch and the fitted lines. A hollow diamond "
        "marks where two lines meet."
    )
    return panels(
        style, points, TASK, draw, ("file size (MB)", "time per file (ms)"), caption, limit
    )
