"""What a whole key exchange or signature costs, in time and in bytes on the wire."""

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, ENDS, KEY, as_text
from cipherstats.present.wording import sentences

__all__ = ["answer", "costs"]

# By family: what the whole is called, and how often each operation is done by both sides together.
_WHOLES = {
    "kem": ("key exchange", {"keygen": 1, "encapsulate": 1, "decapsulate": 1}),
    "agreement": ("key exchange", {"keygen": 2, "agree": 2}),
    "signature": ("signature", {"sign": 1, "verify": 1}),
}
_TIMES = [f"time_ns{end}" for end in ENDS]
_SETTING = [name for name in KEY if name not in ("algorithm", "operation")]


def costs(summary: pd.DataFrame, algorithms: pd.DataFrame) -> pd.DataFrame:
    """A row for each library that was measured in every part of a whole.

    An exchange has fresh keys, and sends each side's message. A signature has a lasting key, and is
    of the smallest message measured. The bounds are sums of the parts' bounds, which errs on the
    wide side.
    """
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
    smallest = as_text(summary).sort_values("size_bytes").drop_duplicates(KEY)
    parts = wanted.assign(measured=made_by).merge(
        smallest.rename(columns={"algorithm": "measured"})
    )
    by = [*_SETTING, "whole", "algorithm", "post_quantum"]
    parts = parts[parts.groupby(by)["operation"].transform("size") == parts["parts"]]
    sent = parts["signature_bytes"] + parts["ciphertext_bytes"]
    sent += parts["public_key_bytes"] * parts["times"] * (parts["whole"] == "key exchange")
    parts = parts.assign(sent_bytes=sent, **parts[_TIMES].mul(parts["times"], axis=0))
    groups = parts.groupby(by)
    table = groups[_TIMES].sum(skipna=False).join(groups[["sent_bytes", "public_key_bytes"]].max())
    return table.reset_index().sort_values([*DEVICE, "whole", "time_ns"], ignore_index=True)


def answer(table: pd.DataFrame) -> list[str]:
    """From `costs`: the least time with and without safety against a quantum computer."""

    def sentence(rows: pd.DataFrame) -> str:
        least = rows.drop_duplicates(["whole", "post_quantum"]).sort_values(
            ["whole", "post_quantum"]
        )
        return " ".join(
            f"{'A' if at else 'a'} {'post-quantum' if row['post_quantum'] else 'classical'} "
            f"{row['whole']} is quickest at {labels.quantity(row, 'time_ns')}, with "
            f"{row['algorithm']} in {labels.implementation(row)}, which sends "
            f"{row['sent_bytes']:,} bytes."
            for at, row in enumerate(least.to_dict("records"))
        )

    lacking = "No library was measured in every part of one. The suite post-quantum does that."
    return sentences(table, sentence, lacking)
