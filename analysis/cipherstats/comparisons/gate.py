"""Whether a candidate's mean time is within a limit of a baseline's, judged as rounds are added.

Many short launches meet what makes a rare launch slow, and a few long ones meet a rare slow call.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from cipherstats.core.keys import CASE, TASK, Floats, as_text, group_ids, with_default_variant
from cipherstats.core.thresholds import USUAL
from cipherstats.stats.intervals import ALPHA
from cipherstats.timing import conditions, uncertainty

COMPARISON = [*TASK, "size_bytes"]
PASSED, SLOWER, LARGER, UNDECIDED = "passed", "slower", "larger", "undecided"
NEW, UNSUPPORTED = "new", "unsupported"
"""Only the candidate can do the case, or neither can. These do not count."""
RATIO = ["ratio", "ratio_low", "ratio_high"]
TIMES = ["baseline_ns", "candidate_ns"]
BYTES = ["baseline_bytes", "candidate_bytes"]
MEAN_TIME = "mean time"
HELD = {
    "first-call": ("first call", "first_ns"),
    "single-calls": ("99th percentile", "p99_ns"),
    "memory": ("memory", "memory_bytes"),
    "code-size": ("code size", "code_bytes"),
}
"""The experiments that it can judge too: the name of the measure, and its column of `app_costs`."""
COUNTS = ["rounds", "long_rounds", "rarest_launch", "rarest_call"]
SHORT, LONG = "short", "long"
# Below this share of the margin that must stay, endless rounds would narrow it by only a tenth.
_SETTLED = 0.5
# Of meeting no slow launch: that with which the first interim analysis errs upwards.
_CHANCE_OF_MISSING = ALPHA / 4
_LONG_LABEL = r"(?:^|, )long launch at \d+ B$"
_WORST_FIRST = {"failed": 0, "excluded": 1, "unsupported": 2, "measured": 3}
# Memory is taken in pages, so less than one cannot be told from none.
_PAGE_BYTES = 4096
_SIDES = ("baseline", "candidate")


class Terms(NamedTuple):
    baseline: str
    candidate: str
    within: float


class Rounds(NamedTuple):
    """The rounds of each kind at its first interim analysis. Each later one doubles them."""

    short: int
    long: int
    most: int


def long_label(size_bytes: int) -> str:
    """The end of a long launch's variant. It has the size, as each has a protocol of its own."""
    return f"long launch at {size_bytes} B"


def judge(
    samples: pd.DataFrame,
    cases: pd.DataFrame,
    excluded: pd.DataFrame,
    terms: Terms,
    first: Rounds,
    costs: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Judge each case that the baseline or the candidate was asked to do.

    Takes the tables `samples` and `cases`, the audit's findings that exclude a case, and any
    `app_costs`. Those have another `measure` than the mean time, and some have BYTES for TIMES.
    Returns one row for each: COMPARISON, verdict, reason, each side's version and program_sha256,
    baseline_ns, candidate_ns, their ratio with `_low` and `_high`, rounds, long_rounds,
    rarest_launch and rarest_call (a slow one in so many would have been met), and `needs`: the kind
    of rounds that would narrow the interval most, or none. No mean passes without long launches.
    """
    faults = excluded.assign(status="excluded", reason=excluded["message"])
    outcomes = _by_case(pd.concat([as_text(cases), as_text(faults)], ignore_index=True))
    before, after = (_outcomes(outcomes, library) for library in terms[:2])
    table = before.merge(after, how="outer", on=COMPARISON, suffixes=("_baseline", "_candidate"))
    rounds = _rounds(samples, terms)
    found = [_ratios(rounds, first).assign(measure=MEAN_TIME)] if len(rounds) else []
    found += _ratios_of_costs(costs, terms, first) if costs is not None else []
    if found:
        table = table.join(pd.concat(found), on=COMPARISON)
    columns = dict.fromkeys([*table, *TIMES, *BYTES, *RATIO, *COUNTS, "needs", "measure"])
    table = table.reindex(columns=list(columns))
    table["measure"] = table["measure"].astype("str").fillna("")
    has_met_all = (table["long_rounds"] > 1) | (table["measure"] != MEAN_TIME)
    baseline, candidate = table["status_baseline"], table["status_candidate"]
    verdicts = {
        "failed": candidate == "failed",
        "baseline failed": baseline == "failed",
        "excluded": candidate == "excluded",
        "baseline excluded": baseline == "excluded",
        "lost its support": (baseline == "measured") & (candidate != "measured"),
        NEW: (baseline != "measured") & (candidate == "measured"),
        UNSUPPORTED: baseline != "measured",
        PASSED: (table["ratio_high"] <= 1 + terms.within) & has_met_all,
        LARGER: (table["ratio_low"] > 1 + terms.within) & table["baseline_bytes"].notna(),
        SLOWER: table["ratio_low"] > 1 + terms.within,
    }
    verdict = np.select(list(verdicts.values()), list(verdicts), UNDECIDED)
    is_of_baseline = np.char.startswith(verdict, "baseline")
    reason = table["reason_baseline"].where(is_of_baseline, table["reason_candidate"])
    return table.assign(
        verdict=verdict,
        reason=reason.fillna(""),
        needs=table["needs"].where(verdict == UNDECIDED).fillna(""),
    ).drop(columns=[f"{name}_{side}" for name in ("status", "reason") for side in _SIDES])


def _by_case(table: pd.DataFrame) -> pd.DataFrame:
    """With long launches under the variant of their case, and told apart by `is_long`."""
    variant = table["variant"].str.replace(_LONG_LABEL, "", regex=True)
    return with_default_variant(table.assign(variant=variant, is_long=variant != table["variant"]))


def _outcomes(cases: pd.DataFrame, library: str) -> pd.DataFrame:
    """A case that failed in any launch has failed."""
    own = cases[cases["library"] == library]
    order = own["status"].map(_WORST_FIRST).sort_values(kind="stable").index
    facts = own.reindex(columns=["library_version", "program_sha256"])
    first = facts.groupby([own[name] for name in COMPARISON]).transform("first")
    named = own[[*COMPARISON, "status", "reason"]].join(first)
    return (
        named.loc[order].drop_duplicates(COMPARISON).rename(columns={"library_version": "version"})
    )


def _rounds(samples: pd.DataFrame, terms: Terms) -> pd.DataFrame:
    """For each round, each side's total time over its total calls, and the candidate's `calls`.

    `foretold` is the candidate's time if it kept to the median ratio of the round's opening, which
    is as many batches as a short launch has. Every batch counts: a rare slow call is in only one.
    """
    batches = _by_case(as_text(samples[[*CASE, "launch", "sample", "calls"]]))
    batches["cost_ns"] = conditions.cost_ns(samples)
    batches["total_ns"] = batches["cost_ns"] * batches["calls"]
    each_round = [*COMPARISON, "is_long", "launch"]
    sides = [batches[batches["library"] == library] for library in terms[:2]]
    before, after = (each.groupby(each_round)[["total_ns", "calls"]].sum() for each in sides)
    pairs = sides[0].merge(sides[1], on=[*each_round, "sample"])
    last = pairs["sample"].mask(pairs["is_long"]).groupby([pairs[name] for name in COMPARISON])
    opening = pairs[pairs["sample"] <= last.transform("max")]
    opening = opening.assign(ratio=opening["cost_ns_y"] / opening["cost_ns_x"])
    baseline = before["total_ns"] / before["calls"]
    columns = {
        "baseline": baseline,
        "candidate": after["total_ns"] / after["calls"],
        "foretold": baseline * opening.groupby(each_round)["ratio"].median(),
        "calls": after["calls"],
        "route": sides[1].groupby(each_round)["route"].first(),
    }
    return pd.concat(columns, axis=1, join="inner").dropna().reset_index()


def _ratios(rounds: pd.DataFrame, first: Rounds) -> pd.DataFrame:
    """The higher of two ratios of means, in short launches and in long ones.

    A launch's luck, such as where its stack lies, lasts as long as it does, and a few long launches
    cannot average that away. So they give only the step from their opening to their whole, and the
    short ones give the ratio of the openings. This is double sampling with a ratio estimator.
    """
    short, long = rounds[~rounds["is_long"]], rounds[rounds["is_long"]]
    in_short = _log_ratio(short, "candidate", "baseline", first.short)
    openings = _log_ratio(short, "foretold", "baseline", first.short)
    steps = _log_ratio(long, "candidate", "foretold", first.long).reindex(in_short.index)
    in_long = (openings**2 + steps**2).pow(0.5).assign(value=openings["value"] + steps["value"])
    work_sd = uncertainty.work_sd(short.assign(slowdown=1), group_ids(short, COMPARISON), USUAL)

    def of_campaigns(log_ratio: pd.Series) -> Floats:
        """It is the same in every interim analysis, so it has only one chance to mislead."""
        between = uncertainty.difference_sd(log_ratio.to_numpy(), work_sd)
        return np.asarray(special.ndtri(1 - ALPHA / 2) * between)

    def higher(sign: int, margin: str) -> pd.Series:
        bounds = [
            each["value"] + sign * np.hypot(each[margin], of_campaigns(each["value"]))
            for each in (in_short, in_long)
        ]
        return pd.Series(np.fmax(bounds[0], bounds[1]), in_short.index)

    value, low, high = higher(0, "above"), higher(-1, "below"), higher(1, "above")
    count, long_count = in_short["rounds"], steps["rounds"].fillna(0)
    margins = {
        SHORT: np.fmax(in_short["above"], openings["above"]),
        LONG: steps["above"].fillna(np.inf),
    }
    can_grow = pd.DataFrame({SHORT: count, LONG: long_count}) < first.most
    narrowable = pd.DataFrame(margins).where(can_grow, 0).fillna(0)
    staying = np.hypot(pd.DataFrame(margins).mask(can_grow, 0).max(axis=1), of_campaigns(value))
    is_settled = narrowable.max(axis=1) <= _SETTLED * staying
    calls = rounds.groupby([*COMPARISON, "is_long"])["calls"].median().groupby(COMPARISON).max()
    baseline_ns = short.groupby(COMPARISON)["baseline"].mean()
    return pd.DataFrame(
        {
            "baseline_ns": baseline_ns,
            "candidate_ns": baseline_ns * np.exp(value),
            "ratio": np.exp(value),
            "ratio_low": np.exp(low),
            "ratio_high": np.exp(high),
            "rounds": count,
            "long_rounds": long_count,
            "rarest_launch": 1 // (1 - _CHANCE_OF_MISSING ** (1 / count)),
            "rarest_call": calls // 1,
            "needs": narrowable.idxmax(axis=1).mask(is_settled, ""),
        }
    )


def _ratios_of_costs(costs: pd.DataFrame, terms: Terms, first: Rounds) -> Iterator[pd.DataFrame]:
    """For each experiment, the ratio of the two sides' means over their launches."""
    for experiment, (measure, column) in HELD.items():
        own = as_text(costs[costs["experiment"] == experiment]).set_index([*COMPARISON, "launch"])
        values = own[column].clip(lower=_PAGE_BYTES if experiment == "memory" else 1)
        sides = {side: values[own["library"] == getattr(terms, side)] for side in _SIDES}
        if (rounds := pd.concat(sides, axis=1, join="inner").dropna().reset_index()).empty:
            continue
        logs = _log_ratio(rounds, "candidate", "baseline", first.short)
        ends = [logs["value"], logs["value"] - logs["below"], logs["value"] + logs["above"]]
        means = rounds.groupby(COMPARISON)[list(_SIDES)].mean()
        yield means.set_axis(TIMES if column.endswith("_ns") else BYTES, axis=1).assign(
            **{name: np.exp(end) for name, end in zip(RATIO, ends, strict=True)},
            rounds=logs["rounds"],
            needs=np.where((logs["above"] > 0) & (logs["rounds"] < first.most), SHORT, ""),
            measure=measure,
        )


def _log_ratio(rounds: pd.DataFrame, above: str, below: str, first_rounds: int) -> pd.DataFrame:
    """The log of the ratio of two columns' means, with its margins of error `below` and `above`.

    Method: a t interval by the delta method. Interim analysis k errs upwards with a chance of
    2.5% / 2 ** k, and downwards with half that, as either of two ratios can stop a candidate. A few
    slow launches skew a mean, so the margin on their side grows by the first Cornish-Fisher term.
    """
    cases = rounds.groupby(COMPARISON)
    shares = rounds[[above, below]] / cases[[above, below]].transform("mean")
    residuals = shares[above] - shares[below]
    moments = rounds.assign(square=residuals**2, cube=residuals**3).groupby(COMPARISON)
    count, means = cases.size(), moments[[above, below, "square", "cube"]].mean()
    error = np.sqrt(means["square"] / (count - 1))
    skew = (means["cube"] / means["square"] ** 1.5).fillna(0) / np.sqrt(count)
    interim = 1 + np.maximum(np.ceil(np.log2(count / first_rounds)), 0)

    def margin(chance: pd.Series, towards: pd.Series) -> pd.Series:
        widening = towards.clip(lower=0) * (2 * special.ndtri(chance) ** 2 + 1) / 6
        return pd.Series(error * (special.stdtrit(count - 1, 1 - chance) + widening))

    chance = ALPHA / 2 / 2**interim
    return pd.DataFrame(
        {
            "value": np.log(means[above] / means[below]),
            "below": margin(chance / 2, -skew),
            "above": margin(chance, skew),
            "rounds": count,
        }
    )
