"""The fastest safe choice for a device, a purpose and a message size."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherclock.build.payload import program_bytes
from cipherclock.catalogue.purposes import JOBS, PURPOSE_OF
from cipherclock.raw.schema import Route
from cipherclock.results.advice import contests, needs
from cipherstats import audit
from cipherstats.comparisons import choice
from cipherstats.comparisons.choice import CHOICE
from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, ENDS, KEY
from cipherstats.experiments import app_costs

COLUMNS = [
    *[*DEVICE, "purpose", "size_bytes", "library", "algorithm", "route", "hardware"],
    *["scope", "core", "variant", *(f"time_ns{end}" for end in ENDS)],
    *["default_algorithm", *(f"margin{end}" for end in ENDS)],
    *["ties", "licence", "payload_bytes", "launches", "candidates", "evidence", "why"],
    "code_bytes",
]
PURPOSES = [purpose for job in JOBS for purpose in job]


def candidates(launches: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    """The launches that may be recommended, each with its `purpose`.

    The catalogue calls their algorithm safe, and the audit does not exclude them.
    """
    return safe(audit.trusted(launches, findings))


def safe(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["algorithm"].isin({name for name, _ in PURPOSE_OF})]
    rows = rows.astype(dict.fromkeys(KEY, "str"))
    tasks = zip(rows["algorithm"], rows["operation"], strict=True)
    rows = rows.assign(purpose=[PURPOSE_OF.get(task, "") for task in tasks])
    rows = rows[rows["purpose"] != ""]
    # Instructions that were switched off for an experiment are on in an app.
    same = [name for name in KEY if name != "hardware"]
    is_auto = rows["hardware"] == "auto"
    return rows[is_auto | ~is_auto.groupby([rows[name] for name in same]).transform("any")]


def table(
    launches: pd.DataFrame,
    devices: pd.DataFrame,
    payload: Path,
    sizes_bytes: Sequence[int] = (),
) -> pd.DataFrame:
    """A row per device, purpose and size, from `candidates`. Without sizes, up to three of each.

    A size outside the measured range has no row. `payload` is the folder that `build` wrote.
    """
    abis = devices.reindex(columns=["device", "abi"]).dropna().astype("str")
    abi_of, built = dict(abis.to_numpy()), program_bytes(payload)
    rows = []
    for _, own in launches.groupby(DEVICE):
        for contest in contests.each(own, sizes_bytes):
            for row in _answers(contest):
                home = abi_of.get(row["device"]) if row["route"] == Route.NATIVE else row["route"]
                size = built.get(f"{home}/{row['library']}", math.nan)
                if row["kind"] in ("imported", "published"):
                    size = math.nan
                rows.append(row | {"payload_bytes": 0 if needs.is_built_in(row) else size})
    return pd.DataFrame(rows, columns=COLUMNS)


def with_code(advice: pd.DataFrame, costs: pd.DataFrame) -> pd.DataFrame:
    """`table`, with the code that each choice adds to an app, where `app_costs` has that."""
    traced = app_costs.code_sizes(costs).query("code_basis != 'whole payload'")
    names = [*DEVICE, "library", "algorithm"]
    sizes = traced.groupby(names)["code_bytes"].max()
    return advice.assign(
        code_bytes=sizes.reindex(pd.MultiIndex.from_frame(advice[names])).to_numpy()
    )


def _answers(contest: pd.DataFrame) -> Iterator[dict[Any, Any]]:
    """The same choice for each direction, made by the time of all directions together."""
    complete = contests.complete(contest)
    ranked = choice.rank(choice.together(complete))
    chosen = needs.choose(ranked[ranked["tied"] | (ranked.index == 0)], "time_ns")
    directions = {
        purpose: choice.rank(contest[contest["purpose"] == purpose], chosen)
        for purpose in contests.purposes(contest)
    }
    evidence = _evidence(contest[choice.is_choice(contest, chosen)], chosen, len(ranked))
    evidence += "".join(
        f"; {needs.name(row)} may do as well, but only its {purpose} was measured"
        for purpose, own in directions.items()
        for row in own[own["tied"] & ~_is_among(own, ranked)].to_dict("records")
    )
    for purpose, own in directions.items():
        [row] = own[choice.is_choice(own, chosen)].to_dict("records")
        default = next(iter(own[own["library"] == "platform"].to_dict("records")), {})
        yield row | {
            **{name: chosen[name] for name in ("ties", "why", "licence")},
            **{f"margin{end}": default.get(f"ratio{end}", math.nan) for end in ENDS},
            "default_algorithm": default.get("algorithm", ""),
            "purpose": purpose,
            "candidates": len(ranked),
            "evidence": evidence,
        }


def _is_among(rows: pd.DataFrame, others: pd.DataFrame) -> NDArray[np.bool_]:
    return pd.MultiIndex.from_frame(rows[CHOICE]).isin(pd.MultiIndex.from_frame(others[CHOICE]))


def _evidence(own: pd.DataFrame, chosen: labels.Row, choices: int) -> str:
    text = f"{labels.count(choices, 'safe choice')} measured, "
    if chosen["launches"] > 1:
        text += f"this one over {chosen['launches']} rounds"
    else:
        text += "this one once, so the order is untested"
    if own["purpose"].nunique() > 1:
        text += "; ranked by both directions together"
    below, above = own["below_bytes"].min(), own["above_bytes"].max()
    if below != above:
        text += f"; interpolated between {labels.size(below)} and {labels.size(above)}"
    marks = own.reindex(columns=["marks"])["marks"].dropna().astype("str").str.split(", ").explode()
    if found := ", ".join(sorted(set(marks) - {""})):
        text += f"; marked {found}"
    return text
