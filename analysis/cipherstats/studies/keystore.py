"""What Android Keystore offers on each version, and what moving a key in or out costs."""

import pandas as pd

from cipherstats import ratios
from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, as_text
from cipherstats.present import views
from cipherstats.present.answers import sentences

_SUITE = "The suite ometov2021 measures it on a phone."


def support(cases: pd.DataFrame, devices: pd.DataFrame) -> pd.DataFrame:
    """Per version of Android and task, the number of devices with each outcome."""
    versions = as_text(devices).reindex(columns=[*DEVICE, "android_version", "android_sdk"])
    own = cases[(cases["library"] == "keystore") & (cases["scope"] == "message")]
    # An experiment repeats a task under a variant of its own.
    own = own[own["experiment"] == ""] if "experiment" in own else own
    known = versions["android_version"].notna() & (versions["android_version"] != "")
    rows = views.support(own).merge(versions[known])
    outcomes = {
        each: rows["status"] == each for each in ("measured", "partly", "unsupported", "failed")
    }
    by = ["kind", "android_version", "android_sdk", "algorithm", "operation", "variant"]
    return rows.assign(**outcomes).groupby(by, as_index=False, dropna=False)[list(outcomes)].sum()


def support_answer(table: pd.DataFrame) -> list[str]:
    return [
        f"Android {version} ({kind}): of {labels.count(len(rows), 'task')}, "
        f"{(rows['measured'] > 0).sum():,} were measured on some device, and "
        f"{(rows['unsupported'] > 0).sum():,} were unsupported on some."
        for (kind, version), rows in table.groupby(["kind", "android_version"])
    ] or [f"No device here has a Keystore. {_SUITE}"]


def moves(launches: pd.DataFrame) -> pd.DataFrame:
    """The time with an import or export in each call, over that with the key only looked up."""
    found = ratios(launches[launches["library"] == "keystore"], ["key move"]).query("b == 'none'")
    return found[[*CASE, "a", "ratio", "ratio_low", "ratio_high", "verdict"]].rename(
        columns={"a": "move"}
    )


def moves_answer(table: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        most = rows.sort_values("ratio").drop_duplicates("move", keep="last").to_dict("records")
        parts = [
            f"the highest ratio for an {row['move']} is {labels.quantity(row, 'ratio')}, in "
            f"{row['algorithm']} {row['operation']} ({row['verdict']})"
            for row in most
        ]
        return "; ".join(parts) + "."

    return sentences(table, sentence, f"No key was moved into or out of a Keystore. {_SUITE}")
