"""What a whole key exchange or signature costs, in time and in bytes on the wire."""

import pandas as pd

from cipherstats.comparisons.choice import together
from cipherstats.comparisons.factors import COLUMNS, factor_ratios
from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, ENDS, IMPLEMENTATION, KEY, as_text
from cipherstats.core.names import written
from cipherstats.core.purposes import is_post_quantum, purpose
from cipherstats.core.thresholds import Thresholds
from cipherstats.present.wording import in_turn, library, sentences

__all__ = ["against_classical", "answer", "costs"]

# By family: what the whole is called, and how often each operation is done by both sides together.
_WHOLES = {
    "kem": ("key exchange", {"keygen": 1, "encapsulate": 1, "decapsulate": 1}),
    "agreement": ("key exchange", {"keygen": 2, "agree": 2}),
    "signature": ("signature", {"sign": 1, "verify": 1}),
}
_TIMES = [f"time_ns{end}" for end in ENDS]
_SETTING = [name for name in KEY if name not in ("algorithm", "operation")]
_WHOLE = [*_SETTING, "whole", "algorithm", "post_quantum"]
# A whole is compared as this one of its operations would be.
_STANDS_AS = {"key exchange": "agree", "signature": "sign"}


def costs(summary: pd.DataFrame, algorithms: pd.DataFrame) -> pd.DataFrame:
    """A row for each library that was measured in every part of a whole.

    An exchange has fresh keys, and sends each side's message. A signature has a lasting key, and is
    of the smallest message measured. The bounds are sums of the parts' bounds, which errs on the
    wide side.
    """
    parts = _parts(summary, algorithms)
    sent = parts["signature_bytes"] + parts["ciphertext_bytes"]
    sent += parts["public_key_bytes"] * parts["times"] * (parts["whole"] == "key exchange")
    parts = parts.assign(sent_bytes=sent, **parts[_TIMES].mul(parts["times"], axis=0))
    groups = parts.groupby(_WHOLE)
    table = groups[_TIMES].sum(skipna=False).join(groups[["sent_bytes", "public_key_bytes"]].max())
    return table.reset_index().sort_values([*DEVICE, "whole", "time_ns"], ignore_index=True)


def against_classical(
    launches: pd.DataFrame, algorithms: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame:
    """Each post-quantum algorithm over its classical counterpart in the same library.

    Returns the columns of `ratios`, for each operation and for the wholes of `costs`.
    """
    tasks = as_text(launches[["algorithm", "operation"]].drop_duplicates()).to_numpy()
    if not any(is_post_quantum(name) for name, _ in tasks):
        return pd.DataFrame(columns=COLUMNS).drop(columns="factor")
    parts = _parts(launches[CASE].drop_duplicates(), algorithms)
    named = parts[[*_WHOLE, "measured", "operation", "size_bytes", "times"]]
    wanted = {name for name, operation in tasks if purpose(name, operation) in _STANDS_AS}
    own = as_text(launches[launches["algorithm"].isin(wanted | set(parts["measured"]))])
    timed = named.merge(own.rename(columns={"algorithm": "measured"}))
    timed = timed.assign(time_ns=timed["time_ns"] * timed["times"], size_bytes=0)
    setting = [name for name in _SETTING if name not in IMPLEMENTATION]
    sums = [
        together(rows).assign(operation=_STANDS_AS[rows["whole"].iloc[0]])
        for _, rows in timed.groupby([*setting, "whole"])
    ]
    found = [factor_ratios(own, ["algorithm"], thresholds)]
    if sums:
        wholes = factor_ratios(pd.concat(sums, ignore_index=True), ["algorithm"], thresholds)
        names = {operation: f"whole {name}" for name, operation in _STANDS_AS.items()}
        found.insert(0, wholes.assign(operation=wholes["operation"].map(names)))
    table = pd.concat(found).drop(columns="factor")
    sides = [table[side].map(is_post_quantum).astype(bool) for side in "ab"]
    return table[sides[0] & ~sides[1]].reset_index(drop=True)


def _parts(cases: pd.DataFrame, algorithms: pd.DataFrame) -> pd.DataFrame:
    """The cases that make up a whole, each as `measured`, and how many `times` it is done."""
    steps = pd.DataFrame(
        [
            (family, whole, operation, times, len(parts))
            for family, (whole, parts) in _WHOLES.items()
            for operation, times in parts.items()
        ],
        columns=["family", "whole", "operation", "times", "parts"],
    )
    wanted = as_text(algorithms).merge(steps)
    made_by = wanted["keygen_algorithm"].where(wanted["operation"] == "keygen", wanted["algorithm"])
    smallest = as_text(cases).sort_values("size_bytes").drop_duplicates(KEY)
    parts = wanted.assign(measured=made_by).merge(
        smallest.rename(columns={"algorithm": "measured"})
    )
    return parts[parts.groupby(_WHOLE)["operation"].transform("size") == parts["parts"]]


def answer(table: pd.DataFrame) -> list[str]:
    """From `costs`: the least time with and without safety against a quantum computer."""

    def sentence(rows: pd.DataFrame) -> str:
        kinds = ["whole", "post_quantum"]
        # Those of the usual setting, where there are any.
        unusual = [labels.interest(row)[0] for row in rows.to_dict("records")]
        least = rows[pd.Index(unusual) == min(unusual)].drop_duplicates(kinds).sort_values(kinds)
        return in_turn(
            f"the least time for a {'post-quantum' if row['post_quantum'] else 'classical'} "
            f"{row['whole']} is {labels.quantity(row, 'time_ns')}, with "
            f"{written(row['algorithm'])} in {library(row)}, which sends "
            f"{row['sent_bytes']:,} bytes."
            for row in least.to_dict("records")
        )

    lacking = "No library was measured in every part of one. The suite post-quantum does that."
    return sentences(table, sentence, lacking)
