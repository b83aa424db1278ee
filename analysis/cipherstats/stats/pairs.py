"""Which series may be set against each other, and the rounds that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cipherstats.core.keys import IMPLEMENTATION, Ids, group_ids


@dataclass(frozen=True)
class Pairs:
    """Row numbers in a table of units, which are cases or series."""

    a: Ids
    b: Ids

    def __len__(self) -> int:
        return len(self.a)

    def shared_rounds(self, unit: Ids, launch: pd.Series) -> tuple[Ids, Ids, Ids]:
        """For each round that both sides ran: the pair, and its two rows in the arguments."""
        rounds = pd.factorize(launch)[0]
        rows = pd.DataFrame({"unit": unit, "round": rounds, "row": np.arange(len(unit))})
        side_a = pd.DataFrame({"unit": self.a, "pair": np.arange(len(self))}).merge(rows, on="unit")
        pair = side_a["pair"].to_numpy()
        width = rounds.max(initial=0) + 1
        wanted = self.b[pair] * width + side_a["round"].to_numpy()
        row_b = pd.Index(unit * width + rounds).get_indexer(pd.Index(wanted))
        found = row_b >= 0
        return pair[found], side_a["row"].to_numpy()[found], row_b[found]


def of_libraries(units: pd.DataFrame, within: Sequence[str]) -> tuple[Pairs, pd.DataFrame]:
    """Every two rows that agree in the columns `within`, and a table of their names."""
    rows = pd.DataFrame({"group": group_ids(units, within), "unit": np.arange(len(units))})
    both = rows.merge(rows, on="group", suffixes=("_a", "_b"))
    both = both[both["unit_a"] < both["unit_b"]].sort_values(["group", "unit_a", "unit_b"])
    pairs = Pairs(both["unit_a"].to_numpy(), both["unit_b"].to_numpy())
    names = units[list(within)].take(pairs.a).reset_index(drop=True)
    for column in IMPLEMENTATION:
        names[f"{column}_a"] = units[column].array.take(pairs.a)
        names[f"{column}_b"] = units[column].array.take(pairs.b)
    return pairs, names
