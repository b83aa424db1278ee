"""Files that format 1 wrote on a host. Every later version must read them: never rewrite them."""

import pandas as pd

from cipherclock.tidy import runs
from cipherstats import summarize
from dataset.fixtures import FORMAT_1


def test_raw_runs_of_format_1_open_whole():
    content = (FORMAT_1 / "host.jsonl").read_text()
    read = runs.read([FORMAT_1 / "host.jsonl"])
    assert (read.cases["status"] == "measured").sum() == content.count('"status":"measured"')
    assert set(read.cases["route"]) == {"native", "jvm"}

    stored = pd.read_csv(FORMAT_1 / "summary.csv", keep_default_na=False)
    both = stored.merge(
        summarize(read.samples), on=list(stored.columns[:11]), suffixes=("", "_now")
    )
    assert len(both) == len(stored) > 0
    assert ((both["time_ns"] / both["time_ns_now"] - 1).abs() < 1e-8).all()
