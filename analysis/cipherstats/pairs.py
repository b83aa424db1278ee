"""Which series may be set against each other, and the rounds that they share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cipherstats.keys import CONTENDER, Ids, group_ids


class Pairs:
    """Every two rows of `units` (cases or series) that agree in the columns `within`."""

    def __init__(self, units: pd.DataFrame, within: Sequence[str]) -> None:
        rows = pd.DataFrame({"group": group_ids(units, within), "unit": np.arange(len(units))})
        both = rows.merge(rows, on="group", suffixes=("_a", "_b"))
        both = both[both["unit_a"] < both["unit_b"]].sort_values(["group", "unit_a", "unit_b"])
        self.a: Ids = both["unit_a"].to_numpy()
        self.b: Ids = both["unit_b"].to_numpy()
        self.names = units[list(within)].take(self.a).reset_index(drop=True)
        for column in CONTENDER:
            self.names[f"{column}_a"] = units[column].array.take(self.a)
            self.names[f"{column}_b"] = units[column].array.take(self.b)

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
