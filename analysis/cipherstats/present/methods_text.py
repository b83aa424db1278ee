"""A paragraph for a paper's methods, made from what a campaign recorded."""

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import NO_PHONES, ORDINARY, as_text
from cipherstats.core.names import written
from cipherstats.present import answers, builds
from cipherstats.present.wording import joined

COLUMNS = ["device", "library", "library_version", "build", "status"]
"""Those of `cases` that it reads."""
_MOST_NAMED = 6


def paragraph(
    devices: pd.DataFrame, cases: pd.DataFrame, summary: pd.DataFrame, version: str
) -> str:
    """Of the cases that cipherclock itself measured; empty if there are none."""
    measured = as_text(cases.loc[cases["status"] == "measured", COLUMNS].drop_duplicates())
    own = summary[summary["device"].isin(measured["device"])]
    if own.empty:
        return ""
    fewest, most = own["launches"].agg(["min", "max"])
    launches = fewest if fewest == most else f"{fewest} to {most}"
    places = _devices(devices[devices["device"].isin(own["device"])])
    sentences = [
        f"We measured {labels.count(len(own), 'case')} with cipherclock {version} on {places}.",
        f"The libraries were {_libraries(measured)}.",
        *builds.sentences(measured),
        f"A case is one library doing one operation at one size, and ran in {launches} fresh "
        "processes, in random order.",
        "Each process timed batches of calls after a warm-up, and then had the timed code answer a "
        "challenge whose output was checked; a case that ever failed has no time.",
        *_of_the_core(own),
        "A time is the mean cost of a call: the mean over processes of total time over total "
        "calls. Its 95% interval is a t interval over processes"
        + (", widened for the variance between campaigns." if _has_calibration(own) else "."),
        *_of_the_clock(own),
        "Libraries were compared within rounds, with Holm's correction for each task and size.",
    ]
    return " ".join(filter(None, [written(" ".join(sentences)), _of_conditions(own)]))


def _of_conditions(summary: pd.DataFrame) -> str:
    stated = [f"“{name}”" for name in summary["condition"].unique() if name != ORDINARY]
    said = [
        f"Campaigns ran under the {'conditions' if stated[1:] else 'condition'} {joined(stated)}"
        + ", and under none that was stated" * (len(stated) < summary["condition"].nunique())
        + ", and a case is of one condition."
    ] * bool(stated)
    if summary["campaign_sd_measured"].notna().any():
        said.append("Repeated campaigns were pooled.")
    return " ".join(said)


def _has_calibration(summary: pd.DataFrame) -> bool:
    return bool(summary["undisturbed"].notna().any())


def _of_the_core(summary: pd.DataFrame) -> list[str]:
    if not _has_calibration(summary):
        return []
    return [
        "A fixed loop was timed around each batch, and times come from the batches in which it "
        f"showed an unshared core: {summary['undisturbed'].median():.0%} of them in the "
        "median case. A case with too few of those used its calmest batches."
    ]


def _of_the_clock(summary: pd.DataFrame) -> list[str]:
    sources = {"counter": "the CPU's counter", "clock": "that clock"}
    used = [words for name, words in sources.items() if (summary["cycles_source"] == name).any()]
    return [
        "The clock was measured around each batch by a chain of dependent additions, and times are "
        f"converted to the core's top clock, {answers.clocks(summary)}.",
        f"Cycles are from {joined(used)}.",
    ] * bool(summary["clock_mhz"].notna().any())


def _devices(devices: pd.DataFrame) -> str:
    def described(row: labels.Row) -> str:
        facts = [row[name] for name in ("cpu", "system") if pd.notna(row[name]) and row[name]]
        warning = [f"{row['kind']}, not a phone"] * (row["kind"] in NO_PHONES)
        name = row["model"] if row["kind"] == "phone" else row["device"]
        return f"{name} ({'; '.join([*facts, *warning])})"

    named = [described(row) for row in devices.to_dict("records")]
    more = [labels.count(len(named) - _MOST_NAMED, "more device")] * (len(named) > _MOST_NAMED)
    return joined([*named[:_MOST_NAMED], *more])


def _libraries(cases: pd.DataFrame) -> str:
    versions = cases[cases["library"] != "jni"].groupby("library")["library_version"].unique()
    names = {"platform": "the platform's providers"}
    named = {name: f"{name} {'/'.join(sorted(each))}".strip() for name, each in versions.items()}
    return joined([names.get(str(name), each) for name, each in named.items()])
