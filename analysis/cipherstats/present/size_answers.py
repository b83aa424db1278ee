"""What a message and a byte cost, and where the lead changes, in words for each device."""

from collections.abc import Iterator

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import TASK
from cipherstats.core.thresholds import Thresholds
from cipherstats.present.wording import amount, in_turn, library, sentences, work

_MOST_TASKS, _MOST_LIBRARIES = 3, 6
_ROUGH_FACTOR = 1.5


def costs(fits: pd.DataFrame) -> list[str]:
    """From `size_model.fit`: the most used algorithm library by library, then the next two."""

    def of_library(row: labels.Row, a_byte: str = "") -> str:
        per_byte = cost(row, "per_byte_ns")
        if row["per_byte_cycles_low"] > 0:
            per_byte += f" ({labels.number(row['per_byte_cycles'])} cycles)"
        rough = ", by a rough fit" * (row["lack_of_fit"] == "found")
        return f"{cost(row, 'fixed_ns')} and {a_byte}{per_byte} in {library(row)}{rough}"

    def of_task(place: int, rows: pd.DataFrame) -> str:
        shown = rows.nsmallest(1 if place else _MOST_LIBRARIES, "per_byte_ns")
        first, *rest = shown.to_dict("records")
        each = "; ".join([of_library(first, "a byte "), *map(of_library, rest)])
        more = len(rows) - len(shown)
        others = f"; the table has {labels.count(more, 'other library', 'other libraries')}"
        return f"for {work(first)}, a message costs {each}{others * bool(more)}."

    def sentence(rows: pd.DataFrame) -> str:
        return in_turn(of_task(*each) for each in enumerate(_most_used(rows)))

    return sentences(fits[fits["sizes"] >= 2], sentence, "No series has two sizes to join.")


def cost(row: labels.Row, column: str) -> str:
    """A cost that the data cannot tell from nothing is given by its upper bound.

    One that is only roughly known has its interval.
    """
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    if low <= 0 < high:
        return f"under {labels.quantity({column: high}, column)}"
    if not row[column] > 0:
        return "no measurable time"
    return labels.quantity(row if high > _ROUGH_FACTOR * low else {column: row[column]}, column)


def _most_used(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The rows of one task for each of the algorithms in most use."""
    firsts: dict[str, labels.Row] = {}
    for task in sorted(table[TASK].drop_duplicates().to_dict("records"), key=labels.interest):
        firsts.setdefault(task["algorithm"], task)
    return (table.merge(pd.DataFrame([task])) for task in [*firsts.values()][:_MOST_TASKS])


def linearity(fits: pd.DataFrame, thresholds: Thresholds) -> list[str]:
    """From `size_model.fit`."""

    def sentence(rows: pd.DataFrame) -> str:
        tested = rows[rows["lack_of_fit"] != "untested"]
        if tested.empty:
            return "no series has the three sizes and two launches that a test of its line needs."
        is_close = tested["misfit"] <= thresholds.tolerated_misfit
        is_broken = tested["break_bytes"].notna()
        straight, broken = (is_close & ~is_broken).sum(), (is_close & is_broken).sum()
        worst = tested.nlargest(1, "misfit").to_dict("records")[0]
        return (
            f"of {len(tested):,} series that can be tested, a straight line comes within "
            f"{thresholds.tolerated_misfit:.0%} of every size in {amount(straight)}, and a broken "
            f"one in {amount(broken)} of the rest. The largest residual is "
            f"{worst['misfit']:.0%}, for {work(worst)} in {library(worst)}."
        )

    return sentences(fits, sentence, "There is no line to check.")


def crossings(pairs: pd.DataFrame) -> list[str]:
    """From `crossovers`."""

    def change(row: labels.Row) -> str:
        a, b = ({"library": row[f"library_{s}"], "route": row[f"route_{s}"]} for s in "ab")
        a_leads = row["faster_above"] in (a["library"], f"{a['library']} ({a['route']})")
        above, below = map(library, (a, b) if a_leads else (b, a))
        if row["outcome"] == "crosses":
            size = labels.quantity(row, "crossover_bytes")
            return f"for {work(row)}, {above} overtakes {below} at {size}."
        low, high = (labels.size(row[f"crossover_bytes_{end}"]) for end in ("low", "high"))
        return f"for {work(row)}, {below} is faster than {above} at {low}, and slower at {high}."

    def sentence(rows: pd.DataFrame) -> str:
        changing = rows[rows["outcome"].isin(["crosses", "reverses"])]
        firsts = (own.sort_values("outcome").iloc[0].to_dict() for own in _most_used(changing))
        apart = (rows["outcome"] == "none in range").sum()
        tally = (
            f"of {labels.count(len(rows), 'pair')} of libraries, one leads at every size in "
            f"{amount(apart)}, the lead changes in {amount(len(changing))}, and "
            f"the data cannot tell in {amount(len(rows) - apart - len(changing))}."
        )
        return in_turn([*map(change, firsts), tally])

    return sentences(pairs, sentence, "No two libraries were measured over the same sizes.")


def published_lines(fits: pd.DataFrame, thresholds: Thresholds) -> list[str]:
    """From `size_model.fit` on data with one value per case."""

    def sentence(rows: pd.DataFrame) -> str:
        close = (rows["sizes"] > 2) & (rows["misfit"] <= thresholds.tolerated_misfit)
        return (
            f"of {len(rows):,} series, {close.sum():,} lie within "
            f"{thresholds.tolerated_misfit:.0%} of a line at every size, and "
            f"{(rows['fixed_ns_low'] > 0).sum():,} show a fixed cost above zero."
        )

    return sentences(fits, sentence, "There are no published figures to fit.")
