"""What a call through JNI costs, from ways of passing data, each interleaved with its baseline.

The column `rung` names the way.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cipherstats.comparisons.comparison import library_ratios
from cipherstats.core import labels
from cipherstats.core.keys import (
    CASE,
    DEVICE,
    ORDINARY,
    as_text,
    first_true,
    group_ids,
    group_names,
)
from cipherstats.core.labels import count, number, quantity
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.experiments import groups
from cipherstats.plots import grid, sheets, theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.present.styles import Style
from cipherstats.present.wording import absent, listed, sentences, with_unit
from cipherstats.size_model import crossover
from cipherstats.size_model.lines import across_launches
from cipherstats.stats.intervals import means
from cipherstats.stats.pairs import Pairs
from cipherstats.timing import uncertainty
from cipherstats.timing.summary import case_times, launch_medians

WAYS = ["empty", "direct", "critical", "region", "string", "cipher"]
CLAIMED_PERCENT = 0.01

_PLACE = [*DEVICE, "core", "route"]
_WAY = [*_PLACE, "rung"]
_MARKERS = "osD^PX"
_BOUNDED = "A hollow triangle is the most that a value can be, where noise hides it."


def paired_batches(samples: pd.DataFrame) -> pd.DataFrame:
    """The batches of JNI calls and their baselines. Neighbours are kept or left out together."""
    rows = groups.of(samples, "jni")
    pair = rows.groupby([*CASE, "arm", "launch", "sample"])
    if "yardstick" in rows:
        rows["undisturbed"] = pair["undisturbed"].transform("min")
        rows["yardstick"] = pair["yardstick"].transform("max")
    return rows[pair["part"].transform("size") == 2].assign(variant=lambda own: own["arm"])


def launches(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Per way, size and launch: the mean times, and the overhead, which may be negative."""
    rows = paired_batches(samples)
    calls, baselines = (
        as_text(launch_medians(rows[rows["part"] == part])) for part in ("sample", "baseline")
    )
    case = group_ids(calls, CASE)
    table = calls[[*CASE, "launch", "time_ns"]].assign(
        rung=calls["variant"],
        campaign_sd=uncertainty.campaign_sd(calls, case, thresholds)[case],
        work_sd=uncertainty.work_sd(calls, case, thresholds)[case],
    )
    table = table.merge(baselines[[*CASE, "launch"]].assign(baseline_ns=baselines["time_ns"]))
    return table.assign(overhead_ns=table["time_ns"] - table["baseline_ns"])


def overheads(paired: pd.DataFrame) -> pd.DataFrame:
    by = [*_WAY, "size_bytes"]
    table, case = _differences(paired, by, overhead_ns="time_ns"), group_ids(paired, by)
    sd = paired["campaign_sd"].groupby(case).max().to_numpy()
    for name in ("time_ns", "baseline_ns"):
        logs = uncertainty.plain_log_means(paired, case, name).widened(sd)
        table = table.assign(**logs.exp_columns(name))
    return _in_order(table)


def _differences(rows: pd.DataFrame, by: list[str], **wholes: str) -> pd.DataFrame:
    """The mean of each column of differences, which is part of the column that `wholes` names."""
    group = group_ids(rows, by)
    table, centre = groups.intervals(rows, by), rows.groupby(group).mean(numeric_only=True)
    for name, whole in wholes.items():
        found = means(rows[name].to_numpy(dtype=np.float64), group, len(table))
        of_sides = (centre["work_sd"] * centre[whole].abs()).to_numpy()
        sd = np.hypot(
            centre["campaign_sd"].to_numpy() * found.point_estimate,
            uncertainty.difference_sd(found.point_estimate, of_sides),
        )
        table = table.assign(**found.widened(sd).columns(name))
    return table


def costs(paired: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """A call's line less its baseline's, each fitted as in the size model.

    The cipher has no cost per byte of its own: it crosses as `critical` does, and the noise in
    its work is larger than that. So it, like the empty call, gives its overhead at its least size.
    """
    small = paired.assign(
        fixed_ns=paired["overhead_ns"],
        fixed_whole=paired["time_ns"],
        per_byte_ns=np.nan,
        per_byte_whole=np.nan,
    )
    small = small[small["size_bytes"] <= thresholds.jni_line_up_to_bytes]
    sizes = small.groupby([*_WAY, "launch"])["size_bytes"].transform("size")
    is_fitted = (sizes > 1) & (small["rung"] != "cipher")
    by_way = small.assign(is_fitted=is_fitted).groupby(_WAY)
    is_least = small["size_bytes"] == by_way["size_bytes"].transform("min")
    lone = small[is_least & ~by_way["is_fitted"].transform("any")]

    points = small[is_fitted].assign(segment=group_ids(small[is_fitted], _WAY))
    crossing, without = (
        across_launches(points.assign(time_ns=points[name]))[1].set_index(["segment", "launch"])
        for name in ("time_ns", "baseline_ns")
    )
    names = points.groupby([*_WAY, "segment"], as_index=False)[["campaign_sd", "work_sd"]].max()
    wholes = crossing.rename(columns=lambda name: name.replace("_ns", "_whole"))
    lines = pd.concat([lone, (crossing - without).join(wholes).reset_index().merge(names)])
    return _in_order(
        _differences(lines, _WAY, fixed_ns="fixed_whole", per_byte_ns="per_byte_whole")
    )


def cipher_shares(paired: pd.DataFrame) -> pd.DataFrame:
    """The crossing's share of the time of our own cipher, called from Java."""
    cipher = paired[paired["rung"] == "cipher"]
    return _shares(cipher, [*_PLACE, "size_bytes"], cipher["time_ns"])


def _shares(rows: pd.DataFrame, by: list[str], total_ns: pd.Series) -> pd.DataFrame:
    """An interval far below zero shows a bias in the baseline, not a crossing that is free."""
    group = group_ids(rows, by)
    overhead_ns, mean_ns = (
        each.groupby(group).transform("mean") for each in (rows["overhead_ns"], total_ns)
    )
    # Each launch's part in the ratio of the two means (the delta method).
    share = (rows["overhead_ns"] - overhead_ns * (total_ns / mean_ns - 1)) / mean_ns
    parts = rows.assign(share_percent=100 * share, whole=100 * rows["time_ns"] / mean_ns)
    shares = _differences(parts, by, share_percent="whole")
    low, high = shares["share_percent_low"], shares["share_percent_high"]
    holds = np.fmax(low.abs(), high.abs()) <= CLAIMED_PERCENT
    return shares.assign(
        claim=first_true({"refuted": low > CLAIMED_PERCENT, "holds": holds}, "undecided")
    )


def real_shares(paired: pd.DataFrame, ordinary: pd.DataFrame) -> pd.DataFrame:
    """The share that passing critical arrays would have in the campaign's native operations."""
    crossing = paired[paired["rung"] == "critical"].astype({"launch": "str"})
    same = [*DEVICE, "core", "size_bytes", "launch"]
    native = as_text(ordinary[(ordinary["route"] == "native") & (ordinary["scope"] == "message")])
    rounds = (
        native[[name for name in [*CASE, "launch"] if name != "route"]]
        .assign(native_ns=native["time_ns"])
        .astype({"launch": "str"})
        .merge(crossing[[*same, "route", "time_ns", "overhead_ns", "campaign_sd", "work_sd"]])
    )
    return _shares(rounds, CASE, rounds["native_ns"] + rounds["overhead_ns"].clip(lower=0))


def beside_providers(samples: pd.DataFrame) -> pd.DataFrame:
    """The launches of the native cipher called from Java, and of the Java providers."""
    rows = groups.of(samples, "jni")
    rows = rows[rows["arm"].isin(["cipher", "provider"]) & (rows["part"] == "sample")]
    return as_text(launch_medians(rows.assign(variant=ORDINARY)))


def break_even(measured: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Where the lines of the native cipher and of each provider cross."""
    table = crossover.of_lines(measured, library_ratios(measured, thresholds), thresholds)
    ours = (table["library_a"] == "jni") != (table["library_b"] == "jni")
    return table[ours & (table["route_a"] == table["route_b"])].reset_index(drop=True)


def against_providers(measured: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """At each size, the native cipher's time over a provider's."""
    case = group_ids(measured, CASE)
    cases = group_names(measured, CASE, case).assign(launches=np.bincount(case)).reset_index()
    native = cases.loc[cases["library"] == "jni", [*(n for n in CASE if n != "library"), "index"]]
    table = cases[cases["library"] != "jni"].merge(native.rename(columns={"index": "native"}))
    pairs = Pairs(table.pop("native").to_numpy(), table.pop("index").to_numpy())
    logs = uncertainty.log_ratios(measured, case, pairs, thresholds)[0]
    table = table.assign(**logs.exp_columns("ratio"))
    wins = {"native": table["ratio_high"] < 1, "provider": table["ratio_low"] > 1}
    return table.assign(faster=first_true(wins, "undecided"))


def faster_native(ordinary: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Per device, how far the fastest native AES-CTR leads mbedTLS's, at the largest size."""
    is_ctr = (ordinary["algorithm"] == "aes-128-ctr") & (ordinary["operation"] == "encrypt")
    is_usual = (ordinary["route"] == "native") & (ordinary["hardware"] == "auto")
    times = case_times(ordinary[is_ctr & is_usual], thresholds)
    same = [name for name in CASE if name != "library"]
    both = times.merge(times[times["library"] == "mbedtls"], on=same, suffixes=("", "_jni"))
    both["lead"] = both["time_ns_jni"] / both["time_ns"]
    best = both.sort_values(["size_bytes", "lead"]).drop_duplicates(DEVICE, keep="last")
    return best.loc[best["time_ns_high"] < best["time_ns_low_jni"], [*CASE, "lead"]]


def thesis(published: pd.DataFrame) -> pd.DataFrame:
    """The thesis's round trip (table 7.1) beside its encryption of as many bytes (table 7.4)."""
    rows = as_text(published[(published["study"] == "perez2018") & published["sound"]])
    same = [*DEVICE, "size_bytes"]
    trips = rows.loc[rows["table"] == "7.1", [*same, "time_ns"]]
    work = rows.loc[rows["table"] == "7.4", [*same, "library", "algorithm", "time_ns"]]
    table = work.rename(columns={"time_ns": "encrypt_ns"}).merge(
        trips.rename(columns={"time_ns": "round_trip_ns"}), on=same
    )
    table["round_trip_percent"] = 100 * table["round_trip_ns"] / table["encrypt_ns"]
    return table.sort_values(same, ignore_index=True)


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    def rank(column: pd.Series) -> pd.Series:
        return column.map(WAYS.index) if column.name == "rung" else column

    by = [name for name in [*_WAY, "size_bytes"] if name in table]
    return table.sort_values(by, key=rank, ignore_index=True)


def _place(row: labels.Row, rows: pd.DataFrame) -> str:
    differing = [row[name] for name in ("core", "route") if rows[name].nunique() > 1]
    return f" on {', '.join(differing)}" if differing else ""


def costs_answer(costs: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        parts = []
        for row in rows.to_dict("records"):
            fixed, per_byte = quantity(row, "fixed_ns"), quantity(row, "per_byte_ns")
            per_byte = per_byte and f" and {per_byte} a byte"
            parts.append(f"{row['rung']}{_place(row, rows)} {fixed}{per_byte}")
        return f"a call adds: {'; '.join(parts)}."

    return sentences(costs, sentence, absent("JNI calls", "jni"))


def claim_answer(shares: pd.DataFrame, real: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        least = rows.sort_values("size_bytes").iloc[0].to_dict()
        verbs = {"refuted": "is refuted", "holds": "holds", "undecided": "is undecided"}
        verdicts = [
            f"{verb} at {', '.join(map(labels.size, sizes))}"
            for claim, verb in verbs.items()
            if (sizes := sorted(set(rows.loc[rows["claim"] == claim, "size_bytes"])))
        ]
        return (
            f"crossing takes {with_unit(least, 'share_percent', '%')} of the time to encrypt "
            f"{labels.size(least['size_bytes'])}{_place(least, rows)}. The claim of at most "
            f"{CLAIMED_PERCENT}% {'; it '.join(verdicts)}."
        ) + elsewhere(real[(real["device"] == least["device"]) & (real["kind"] == least["kind"])])

    def elsewhere(rows: pd.DataFrame) -> str:
        claims = rows["claim"].value_counts()
        return (
            f" Of the campaign's {count(len(rows), 'native case')} at these sizes, it is refuted "
            f"for {claims.get('refuted', 0)} and holds for {claims.get('holds', 0)}."
        ) * (len(rows) > 0)

    return sentences(shares, sentence, absent("JNI calls", "jni"))


def thesis_answer(table: pd.DataFrame) -> str:
    if table.empty:
        return "data/published lacks the thesis's tables 7.1 and 7.4."
    shares = table["round_trip_percent"]
    return (
        f"By the thesis's own tables (published), a round trip takes {number(shares.min())}% to "
        f"{number(shares.max())}% of the time to encrypt as many bytes, against the "
        f"{CLAIMED_PERCENT}% that it claims. It printed one value per case, so there is "
        "no interval. Values that the audit excludes are left out."
    )


def break_even_answer(
    ratios: pd.DataFrame, crossings: pd.DataFrame, faster: pd.DataFrame
) -> list[str]:
    """`faster` is from `faster_native`."""

    def against(rows: pd.DataFrame) -> str:
        first = rows.iloc[0].to_dict()
        wins = [
            f"{side} is faster at {', '.join(map(labels.size, sizes))}"
            for name, side in (("native", "mbedTLS through JNI"), ("provider", "the provider"))
            if (sizes := list(rows.loc[rows["faster"] == name, "size_bytes"]))
        ]
        outcome = " and ".join(wins) or "no size has a winner"
        text = f"against {labels.implementation(first)}, {outcome}"
        if wins and not (rows["faster"] == "native").any():
            text += ", and mbedTLS is not shown to be faster at any size"
        place = crossings[["device", "kind", "core", "route_a"]]
        is_here = (place == [first[name] for name in ("device", "kind", "core", "route")]).all(
            axis=1
        )
        sides = crossings[["library_a", "library_b"]]
        own = crossings[is_here & (sides == first["library"]).any(axis=1)]
        for row in own[own["outcome"] == "crosses"].to_dict("records"):
            side = "mbedTLS through JNI" if row["faster_above"] == "jni" else "the provider"
            text += (
                f", and by the fitted lines {side} leads above {quantity(row, 'crossover_bytes')}"
            )
        return text

    def sentence(rows: pd.DataFrame) -> str:
        text = listed([against(own) for _, own in rows.groupby(["library", "core", "route"])])
        ahead = faster[faster["device"] == rows["device"].iloc[0]]
        for row in ahead.to_dict("records"):
            text += (
                f" That is no verdict on native code: {row['library']} is {number(row['lead'])} "
                f"times as fast as mbedTLS at {labels.size(row['size_bytes'])}."
            )
        return text

    return sentences(ratios, sentence, absent("Java provider beside JNI calls", "jni"))


@plot
def plot_overhead(style: Style, overheads: pd.DataFrame) -> Iterator[Chart]:
    caption = f"What a call adds to the same work without JNI. {_BOUNDED} {theme.BARS}"
    for sheet in sheets.one_each(style, overheads.assign(library="jni"), ["core", "route"]):
        rows = sheet.groups[0].query("rung != 'cipher'")
        values = _drawn(rows, "overhead_ns").dropna()
        if values.empty:
            continue
        figure, axes = _against_size(style, rows, "overhead per call", ticks.log_limits(values))
        looks = {}
        for way, own in rows.groupby("rung", sort=False):
            at = WAYS.index(str(way))
            looks[str(way)] = theme.Look(theme.COLOURS[at], _MARKERS[at])
            _curve(axes, own, "overhead_ns", looks[str(way)])
        ticks.log_ticks(style, axes.yaxis, labels.duration, 8)
        grid.legend(style, figure, looks)
        yield sheet.chart(figure, caption)


@plot
def plot_share(style: Style, shares: pd.DataFrame) -> Iterator[Chart]:
    caption = (
        "The crossing's share of AES-CTR called from Java. The dashed line is the thesis's claim. "
        f"{_BOUNDED} {theme.BARS}"
    )
    for sheet in sheets.one_each(style, shares.assign(library="jni"), ["core", "route"]):
        rows = sheet.groups[0]
        limits = (CLAIMED_PERCENT / 3, 150)
        figure, axes = _against_size(style, rows, "share of the time (%)", limits)
        _curve(axes, rows, "share_percent", theme.Look(theme.COLOURS[0], "o"))
        axes.axhline(CLAIMED_PERCENT, color=theme.COLOURS[3], ls="--")
        ticks.log_ticks(style, axes.yaxis, lambda share: f"{share:g}")
        yield sheet.chart(figure, caption)


def _is_lost(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows[f"{column}_low"].fillna(rows[column]) <= 0


def _drawn(rows: pd.DataFrame, column: str) -> pd.Series:
    """The value; or if that is not shown to be above zero, the most that it can be."""
    values = rows[column].mask(_is_lost(rows, column), rows[f"{column}_high"])
    return values.where(values > 0)


def _curve(axes: Axes, rows: pd.DataFrame, column: str, look: theme.Look) -> None:
    sizes, values, lost = rows["size_bytes"], _drawn(rows, column), _is_lost(rows, column)
    found = rows[~lost]
    bars = ticks.uprights(sizes[~lost], found[f"{column}_low"], found[f"{column}_high"])
    axes.plot(*bars, color=look.colour, lw=0.7)
    axes.plot(sizes, values.mask(lost), color=look.colour, marker=look.marker)
    axes.plot(sizes[lost], values[lost], "v", color=look.colour, markerfacecolor="white")


def _against_size(
    style: Style, rows: pd.DataFrame, quantity: str, limits: tuple[float, float]
) -> tuple[Figure, Axes]:
    figure = grid.new_figure(style, 2.8 if style.is_narrow else 3.4, 6.5)
    axes = figure.add_subplot(title=_title(style, rows), ylabel=quantity, ylim=limits, yscale="log")
    # A call can pass no bytes at all.
    axes.set_xscale("symlog", linthresh=16, base=16)
    least, most = rows["size_bytes"].min(), rows["size_bytes"].max()
    sizes = [size for size in (0, *(16**n for n in range(1, 7))) if least <= size <= most]
    axes.set_xticks(sizes or [least], [*map(labels.size, sizes or [least])])
    axes.set(xlabel="message size", xlim=(least / 2 if least else -4, 2 * most + 4))
    return figure, axes


def _title(style: Style, rows: pd.DataFrame) -> str:
    route, core = rows[["route", "core"]].iloc[0]
    place = "the fastest core" if core == "fastest" else f"the core {core}"
    return "" if style.is_paper else style.plain(f"Java by {route}, on {place}")
