"""The explorer's data: every case, and behind each its launches and raw lines."""

from pathlib import Path

import pandas as pd
from plotly.offline import get_plotlyjs

from cipherclock.raw import listing
from cipherclock.report.pages.cases import every
from cipherclock.report.pages.data import Campaign, pack
from cipherstats.core.keys import CASE, ENDS, as_text
from cipherstats.core.names import written
from cipherstats.io import raw_lines
from cipherstats.plots import theme

# So that tracing one number loads little.
_CASES_PER_FILE = 100
_QUANTITIES = ("time_ns", "rate_mb_per_s", "cycles", "cycles_per_byte")
_SHOWN = [
    *[*CASE, *(f"{name}{end}" for name in _QUANTITIES for end in ENDS)],
    *["clock_mhz", "cycles_source", "launches", "marks", "audit", "experiment", "note"],
    *["id", "part"],
]
_OF_A_LINE = ["launch", "check", "file", "line"]


def write(campaign: Campaign, study: Path, folder: Path) -> None:
    cases, launches = every(campaign)
    cases = cases.assign(id=range(len(cases)))
    position = cases.groupby("device").cumcount() // _CASES_PER_FILE
    cases["part"] = cases.groupby(["device", position]).ngroup()
    pack(cases[_SHOWN], folder / "explorer" / "cases.js")
    looks = [(name, *look) for name, look in theme.looks(cases).items()]
    pack(pd.DataFrame(looks, columns=["name", *theme.Look._fields]), folder / "explorer/looks.js")
    names = [(name, written(name)) for name in sorted({*cases["library"], *cases["algorithm"]})]
    pack(pd.DataFrame(names, columns=["name", "written"]), folder / "explorer/names.js")
    (folder / "explorer" / "plotly.min.js").write_text(get_plotlyjs(), encoding="utf-8")

    lines = campaign.tidy.read("cases", [*CASE, *_OF_A_LINE])
    for device, own in cases.groupby("device"):
        timed, raw = (
            as_text(table[table["device"] == device])
            .astype({"launch": "str"})
            .merge(own[[*CASE, "id", "part"]])
            .drop(columns=CASE)
            for table in (launches, lines)
        )
        raw["text"] = raw_lines.of(raw, study / listing.FOLDER)
        for part, rows in timed.merge(raw, how="outer").groupby("part"):
            pack(rows.drop(columns="part"), folder / "explorer" / f"launches-{part}.js")
