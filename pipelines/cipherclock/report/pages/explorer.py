"""The explorer's data: every case, and behind each its launches and raw lines."""

from pathlib import Path

import pandas as pd
from plotly.offline import get_plotlyjs

from cipherclock.raw import listing
from cipherclock.report.pages.data import Campaign, pack
from cipherstats.core import labels
from cipherstats.core.keys import CASE, ENDS, KEY, TASK, as_text
from cipherstats.io import raw_lines
from cipherstats.present import views

# So that tracing one number loads little.
_CASES_PER_FILE = 100
_QUANTITIES = ("time_ns", "rate_mb_per_s", "cycles", "cycles_per_byte")
_NUMBERS = [f"{name}{end}" for name in _QUANTITIES for end in ENDS]
_OF_A_LINE = ["launch", "check", "file", "line"]


def write(campaign: Campaign, study: Path, folder: Path) -> None:
    summary = campaign.results.summary
    cases = _in_order(as_text(views.rates(summary).assign(**views.cycles(summary))))
    cases = cases.assign(id=range(len(cases)))
    position = cases.groupby("device").cumcount() // _CASES_PER_FILE
    cases["part"] = cases.groupby(["device", position]).ngroup()
    shown = [
        *CASE,
        *_NUMBERS,
        "clock_mhz",
        "cycles_source",
        "launches",
        "marks",
        "audit",
        "id",
        "part",
    ]
    pack(cases[shown], folder / "explorer" / "cases.js")
    (folder / "explorer" / "plotly.min.js").write_text(get_plotlyjs(), encoding="utf-8")

    lines = campaign.tidy.read("cases", [*CASE, *_OF_A_LINE])
    for device, own in cases.groupby("device"):
        timed, written = (
            as_text(table[table["device"] == device])
            .astype({"launch": "str"})
            .merge(own[[*CASE, "id", "part"]])
            .drop(columns=CASE)
            for table in (campaign.results.launches[[*CASE, "launch", "time_ns"]], lines)
        )
        written["text"] = raw_lines.of(written, study / listing.FOLDER)
        for part, rows in timed.merge(written, how="outer").groupby("part"):
            pack(rows.drop(columns="part"), folder / "explorer" / f"launches-{part}.js")


def _in_order(summary: pd.DataFrame) -> pd.DataFrame:
    """Phones first, and on each what is in use today."""
    tasks = summary[TASK].drop_duplicates()
    records = tasks.to_dict("records")
    order = sorted(
        range(len(records)),
        key=lambda at: (labels.interest(records[at]), records[at]["kind"] != "phone"),
    )
    ranked = summary.merge(tasks.take(order).assign(rank=range(len(order))))
    return ranked.sort_values(["rank", *KEY, "size_bytes"], ignore_index=True)
