"""METHODS.md: how the dataset was made, from its own raw runs."""

import re
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd

from cipherclock.dataset.about import Description
from cipherclock.raw import lines
from cipherclock.raw.schema import Launch, Status
from cipherclock.tidy import dates
from cipherstats.core import labels
from cipherstats.core.keys import CASE, ORDINARY
from cipherstats.core.names import written
from cipherstats.present import builds, views
from cipherstats.timing import conditions

_TEMPLATE = Path(__file__).with_name("METHODS.md.jinja")


class Campaign(NamedTuple):
    """The tables and raw runs that the texts describe."""

    devices: pd.DataFrame
    campaigns: pd.DataFrame
    cases: pd.DataFrame
    summary: pd.DataFrame
    raw: list[Path]


def abstract(campaign: Campaign) -> str:
    """Sentences that say what the dataset holds, and who measured it."""
    cases = campaign.cases
    measured = cases[(cases["status"] == Status.MEASURED) & (cases["experiment"] != "")]
    in_experiments = len(measured.drop_duplicates(CASE))
    is_imported, sentences = campaign.devices["imported"], []
    own, imported = campaign.devices[~is_imported], campaign.devices[is_imported]
    if len(own) or imported.empty:
        others = f", and {in_experiments:,} more in experiments," if in_experiments else ""
        extent = _extent(campaign.summary, own, others)
        no_phone = "" if "phone" in set(own["kind"]) else " It measured no phone."
        sentences.append(
            f"Timings of cryptography, collected with cipherclock: {extent}.{no_phone}"
        )
    if len(imported):
        what = "Further timings" if sentences else "Timings of cryptography"
        source = "imported from files that cipherclock neither measured nor checked"
        sentences.append(f"{what}, {source}: {_extent(campaign.summary, imported)}.")
    return " ".join(sentences)


def _extent(summary: pd.DataFrame, devices: pd.DataFrame, others: str = "") -> str:
    cases = labels.count(summary["device"].isin(devices["device"]).sum(), "case")
    kinds = devices["kind"].value_counts().sort_index()
    listed = ", ".join(f"{labels.count(n, 'device')} of kind {kind}" for kind, n in kinds.items())
    return f"{cases}{others} on {listed or 'no device'}"


def render(description: Description, campaign: Campaign) -> str:
    """The text of METHODS.md."""
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    environment.filters |= {"text": _text, "table": _table}
    cases = campaign.cases
    measured = cases[cases["status"] == Status.MEASURED]
    built = measured[
        ["library", "route", "library_version", "provider", "runtime", "compilation", "build"]
    ]
    failed = cases[cases["status"] == Status.FAILED][
        ["device", "library", "algorithm", "operation", "reason"]
    ]
    values = {
        "about": description.about,
        "software_version": description.software_version,
        "abstract": abstract(campaign),
        "dates": dates.span(cases),
        "doubted_readings": dates.count_doubted(cases),
        "devices": campaign.devices.drop(columns="battery_design_mah"),
        "campaigns": campaign.campaigns.drop(columns="fingerprint"),
        "has_runs": not cases.empty,
        "has_imports": campaign.devices["imported"].any(),
        "builds": built.drop_duplicates().sort_values(list(built.columns)),
        "how_built": written(" ".join(builds.sentences(measured))),
        "uses_published": description.uses_published,
        "study": description.study,
        "code": description.code,
        "notebooks_left_out": description.notebooks_left_out,
        "protocols": _protocols(campaign.raw),
        "counts": _counts(cases, campaign.summary),
        "checks": measured.drop_duplicates(CASE).groupby("check").size().reset_index(name="cases"),
        "calm": _calm(campaign.summary),
        "marks": _marks(campaign.summary),
        "counters": views.counters(cases),
        "failed": failed.drop_duplicates(),
    }
    return environment.from_string(_TEMPLATE.read_text("utf-8")).render(values)


def _protocols(raw: list[Path]) -> pd.DataFrame:
    rounds: dict[tuple[str, str, str], set[int]] = {}
    for path in raw:
        for line in lines.read(path):
            if isinstance(launch := line.record, Launch):
                timing = ", ".join(f"{name} {value:g}" for name, value in launch.timing.items())
                setting = (launch.series.route, launch.series.variant or ORDINARY, timing)
                rounds.setdefault(setting, set()).add(launch.round)
    rows = [(*setting, len(own)) for setting, own in sorted(rounds.items())]
    return pd.DataFrame(rows, columns=["route", "variant", "timing", "rounds"])


def _calm(summary: pd.DataFrame) -> pd.DataFrame:
    known = summary.dropna(subset="undisturbed").groupby(["device", "kind", "route"])
    shares = known["undisturbed"].median().map("{:.0%}".format)
    return shares.reset_index(name="undisturbed, in the median case")


def _marks(summary: pd.DataFrame) -> pd.DataFrame:
    marked = summary[summary["marks"] != ""]
    each = marked.assign(mark=marked["marks"].str.split(", ")).explode("mark")
    counts = each.groupby(["device", "kind", "mark"]).size().reset_index(name="cases")
    return counts.assign(meaning=counts["mark"].map(conditions.MEANINGS))


def _counts(cases: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """A case counts as measured if any launch gave it a timing."""
    outcomes = [each.value for each in Status]
    best_first = cases.sort_values(
        "status", key=lambda status: status.map(outcomes.index), kind="stable"
    )
    once = best_first.drop_duplicates(CASE)
    rows = []
    for (device, kind), own in once.groupby(["device", "kind"]):
        excluded = summary[(summary["device"] == device) & (summary["audit"] == "excluded")]
        statuses = ((own["status"] == each).sum() for each in outcomes)
        rows.append((device, kind, len(own), *statuses, len(excluded)))
    return pd.DataFrame(rows, columns=["device", "kind", "planned", *outcomes, "excluded"])


def _text(value: object) -> str:
    shown = "" if pd.isna([value]).all() else labels.printable(str(value))
    return re.sub(r"[\\`*\[\]<>|&$~]|\b_|_\b", r"\\\g<0>", shown)


def _table(table: pd.DataFrame) -> str:
    if table.empty:
        return "None."
    rows = [
        list(table.columns),
        ["---"] * table.shape[1],
        *table.astype(object).to_numpy().tolist(),
    ]
    return "\n".join(f"| {' | '.join(map(_text, row))} |" for row in rows)
