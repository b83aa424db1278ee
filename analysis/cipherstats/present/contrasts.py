"""Sentences on tables of ratios: of algorithms, of hardware, and of before and after."""

from collections.abc import Iterator

import pandas as pd
from scipy.special import bdtrc

from cipherstats.core import labels, occasions
from cipherstats.core.keys import ORDINARY, TASK, as_text
from cipherstats.core.labels import count
from cipherstats.core.names import prominence, written
from cipherstats.core.thresholds import Thresholds
from cipherstats.present import views
from cipherstats.present.wording import doing, in_turn, joined, library, sentences, under
from cipherstats.stats.intervals import ALPHA

_MOST_LIBRARIES = _MOST_PAIRS = 3


def algorithms(table: pd.DataFrame) -> list[str]:
    """From the factor `algorithm`: the pairs that most people choose between."""
    lacking = "No library was measured with two algorithms of one purpose."
    return sentences(table, _of_algorithms, lacking)


def post_quantum(table: pd.DataFrame) -> list[str]:
    """From `exchanges.against_classical`: a whole where there is one, and else an operation."""

    def sentence(rows: pd.DataFrame) -> str:
        wholes = rows[rows["operation"].str.startswith("whole ")]
        return _of_algorithms(wholes if len(wholes) else rows)

    lacking = (
        "No library was measured with both a post-quantum algorithm and a classical one. "
        "The suite post-quantum does that."
    )
    return sentences(table, sentence, lacking)


def hardware(table: pd.DataFrame) -> list[str]:
    """From the factors `key storage` and `hardware`."""
    contrasts = {
        "key storage": "with its key in StrongBox as in the default place",
        "hardware": "with the CPU's AES instructions off as with them allowed",
    }

    def sentence(rows: pd.DataFrame) -> str:
        return in_turn(
            _sentence(own, _less(row, factor), contrast)
            for factor, contrast in contrasts.items()
            for row, own in _leading(rows[rows["factor"] == factor], 1)
        )

    lacking = "No case was measured both ways. A suite's strongbox and hardware ask for that."
    return sentences(table, sentence, lacking)


def before_and_after(
    table: pd.DataFrame, factor: str, thresholds: Thresholds, if_empty: str
) -> list[str]:
    """From the factor `condition` or `campaign`: one case that people know, and a tally of all."""

    def sentence(rows: pd.DataFrame) -> str:
        pairs = [own for _, own in rows.groupby(["a", "b"], sort=False)]
        more = f" The table has {count(len(pairs) - _MOST_PAIRS, 'more pair')}."
        said = (_change(own, factor, thresholds) for own in pairs[:_MOST_PAIRS])
        return in_turn(said) + more * (len(pairs) > _MOST_PAIRS)

    return sentences(table, sentence, if_empty)


def repeats(summary: pd.DataFrame) -> list[str]:
    """From the rows of `Results.summary` that have a `campaign_sd_measured`."""

    def sentence(rows: pd.DataFrame) -> str:
        measured = rows["campaign_sd_measured"]
        used = ((measured >= rows["campaign_sd"]) & (measured > 0)).sum()
        return (
            "beyond what their launches explain, repeats differ by a standard deviation of "
            f"{measured.median():.1%} in the median case, and of {measured.max():.1%} at most. "
            f"In {used:,} of {count(len(rows), 'case')} that is more than intervals otherwise "
            "allow for" + (", and so it widens them." if used else ".")
        )

    return sentences(summary, sentence, "No case was repeated in a second campaign.")


def conditions(campaigns: pd.DataFrame) -> list[str]:
    """From the tidy table `campaigns`: which condition results are of, if any is stated."""
    lead, *others = [*as_text(campaigns)["condition"].unique()] or [ORDINARY]
    if not others:
        return [f"Results were measured {under(lead)}."] * (lead != ORDINARY)
    return [
        f"Results were measured {under(lead)}, unless their variant names another condition. "
        f"Further campaigns ran {joined([*map(under, others)])}."
    ]


def campaigns(table: pd.DataFrame) -> list[str]:
    """From the tidy table `campaigns`."""

    def sentence(rows: pd.DataFrame) -> str:
        groups = as_text(rows).groupby("condition", sort=False)["campaign"].unique()
        said = [
            f"{joined([*map('“{}”'.format, own)])} {under(str(at))}" for at, own in groups.items()
        ]
        systems = len(rows[["system", "fingerprint"]].drop_duplicates())
        changed = f" It had {systems} different systems." * (systems > 1)
        return f"it took part in {', and in '.join(said)}.{changed}"

    return sentences(table, sentence, "cipherclock measured none of these results.")


def _of_algorithms(rows: pd.DataFrame) -> str:
    return in_turn(
        _sentence(own, row, f"as {written(row['b'])}") for row, own in _leading(rows, _MOST_PAIRS)
    )


def _change(rows: pd.DataFrame, factor: str, thresholds: Thresholds) -> str:
    row, own = next(_leading(rows, 1))
    a, b = (under(row[side]) if factor == "condition" else f"in “{row[side]}”" for side in "ab")
    verdicts = rows["verdict"].value_counts()
    outcomes = {
        "slower": "slower",
        "faster": "faster",
        "equivalent": f"the same to within {thresholds.equivalent_ratio - 1:.0%}",
        "undecided": "undecided",
    }
    tally = [
        f"{verdicts[name]:,} {'is' if verdicts[name] == 1 else 'are'} {words}"
        for name, words in outcomes.items()
        if name in verdicts
    ]
    whole = f"Of {count(len(rows), 'case')}, {joined(tally)}."
    if len(tally) == 1:
        whole = f"All {len(rows):,} cases are {outcomes[verdicts.index[0]]}." * (len(rows) > 1)
    differing = sum(verdicts.get(name, 0) for name in ("slower", "faster"))
    # The chance of at least so many where nothing changed, if the tests were independent.
    if differing and bdtrc(differing - 1, len(rows), ALPHA) > ALPHA and len(rows) > 1:
        whole += " So few may differ by chance alone."
    return f"{_sentence(own, _less(row, factor), f'{a} as {b}')} {whole}".strip()


def _less(row: labels.Row, factor: str) -> labels.Row:
    """The row without the setting that its sentence spells out."""
    if factor == "hardware":
        return {**row, "hardware": ""}
    if factor in occasions.NAMES:
        return {**row, "variant": occasions.split(row["variant"])[1]}
    rest = (part for part in row["variant"].split(", ") if part != row["a"])
    return {**row, "variant": ", ".join(rest)}


def _leading(rows: pd.DataFrame, most: int) -> Iterator[tuple[labels.Row, pd.DataFrame]]:
    """The comparisons that most people want, one for each side a: its first row, and all rows."""
    by = [*TASK, "a", "b"]
    rows = as_text(rows)
    ranked = sorted(
        rows[by].drop_duplicates().to_dict("records"),
        key=lambda row: (*labels.interest(row), prominence(row["b"])),
    )
    firsts: dict[str, labels.Row] = {}
    for row in ranked:
        firsts.setdefault(row["a"], row)
    for first in [*firsts.values()][:most]:
        own = views.at_usual_size(rows.merge(pd.DataFrame([first]))).sort_values("ratio")
        yield own.iloc[0].to_dict(), own


def _sentence(rows: pd.DataFrame, task: labels.Row, contrast: str) -> str:
    """Of one comparison, with a row for each library. `contrast` follows `times as long`."""
    # The most precise are named, and so is a rest of one.
    widths = (rows["ratio_high"] / rows["ratio_low"]).rank(method="first", na_option="bottom")
    is_named = widths <= _MOST_LIBRARIES + (len(rows) == _MOST_LIBRARIES + 1)
    records, rest = rows[is_named].to_dict("records"), rows.loc[~is_named, "ratio"]
    first, *others = records
    text = (
        f"{doing(task)} in {library(first)}, {written(task['algorithm'])} takes "
        f"{labels.quantity(first, 'ratio')} times as long {contrast}"
    )
    if others:
        further = [f"{labels.quantity(row, 'ratio')} in {library(row)}" for row in others]
        text += f"; the ratio is {joined(further)}"
    if len(rest):
        span = " to ".join(dict.fromkeys(map(labels.number, (rest.min(), rest.max()))))
        text += f". In {len(rest)} other libraries its estimate is {span}"
    unsure = [library(row) for row in records if row["verdict"] == "undecided"]
    where = f" in {joined(unsure)}" * (len(unsure) < len(rows))
    return f"{text}." + f" The data cannot tell whether the two differ{where}." * bool(unsure)
