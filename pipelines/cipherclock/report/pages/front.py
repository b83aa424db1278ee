"""What the first page says and shows. It must stay short whatever the campaign's size."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import pandas as pd
from matplotlib.text import Text

from cipherclock.catalogue.purposes import PURPOSE_OF
from cipherclock.common.files import write_atomically
from cipherclock.report.pages.data import Campaign
from cipherclock.results import wording
from cipherclock.tidy import dates
from cipherstats import plots
from cipherstats.comparisons import crossing
from cipherstats.core import labels
from cipherstats.core.keys import CASE
from cipherstats.core.names import prominence, written
from cipherstats.experiments import jni, soak
from cipherstats.page import saving
from cipherstats.present import answers, contrasts
from cipherstats.present.styles import COLUMN, SCREEN, Style

_MOST_DEVICES, _MOST_NAMES, _MOST_FIGURES, _PANELS = 3, 8, 4, 3
_TOLERATED_SHARE_DISTURBED = 0.1
# Those that most people ask about come first.
_JOBS = ("encrypt", "hash", "sign", "agree", "encapsulate", "mac")
_LEAST_POINTS = 8
# A phone shows it at its own size, with one panel under the other.
_NARROW = COLUMN._replace(
    name=SCREEN.name,
    width_inches=3.7,
    panel_columns=1,
    panel_inches=1.7,
    label_characters=22,
    legend_characters_per_inch=SCREEN.legend_characters_per_inch,
    most_size_ticks=SCREEN.most_size_ticks,
    size_tick_characters=SCREEN.size_tick_characters,
)


class Picture(NamedTuple):
    caption: str
    svg: str


class Figure(NamedTuple):
    heading: str
    chapter: str
    pictures: dict[str, Picture]
    """For a `wide` and for a `narrow` screen."""


class Answer(NamedTuple):
    openings: list[str]
    advice: wording.Advice
    explored: str
    """The explorer's address for the libraries behind the last opening."""


class Front(NamedTuple):
    campaigns: str
    facts: dict[str, str]
    has_phone: bool
    answer: Answer | None
    figures: list[Figure]


def page(campaign: Campaign, folder: Path) -> Front:
    """Its figures are saved in `folder`."""
    cases = campaign.tidy.read("cases", [*CASE, "status", "experiment", "campaign", "unix_time_s"])
    summary = campaign.results.summary
    devices = pd.concat([campaign.tidy.read("devices"), summary]).drop_duplicates("device")
    # A phone before any other device, and then the one with the most results.
    counts = devices["device"].astype("str").map(summary["device"].astype("str").value_counts())
    devices = devices.assign(other=devices["kind"] != "phone", fewer=-counts.fillna(0))
    devices = devices.sort_values(["other", "fewer"], kind="stable")
    lead = next(iter(devices.to_dict("records")), {"device": "", "kind": ""})
    facts = {
        "What": _work(summary, cases),
        "On": _some([*map(_device, devices.to_dict("records"))], _MOST_DEVICES) or "no device",
        "When": " to ".join(dict.fromkeys(dates.span(cases))) or "not recorded",
        "Precision": _precision(summary, campaign.results.comparison),
    }
    if len(heat := campaign.results.heat):
        is_lead = heat["device"] == lead["device"]
        facts["Heat"] = labels.printable(soak.answer(heat[is_lead] if is_lead.any() else heat)[0])
    for sentence in contrasts.conditions(campaign.tidy.read("campaigns")):
        facts["Condition"] = labels.printable(sentence)
    figures = list(itertools.islice(_figures(campaign, lead, folder), _MOST_FIGURES))
    names = _some(sorted(map(str, cases["campaign"].unique())), _MOST_DEVICES)
    has_phone = lead["kind"] == "phone" and not lead["device"].endswith(labels.IMPORTED)
    return Front(names, facts, has_phone, _answer(campaign, lead), figures)


def _some(names: Sequence[str], most: int) -> str:
    more = f", and {len(names) - most:,} more" if len(names) > most else ""
    return labels.printable(", ".join(names[:most]) + more)


def _device(row: labels.Row) -> str:
    cpu = row["cpu"] if isinstance(row.get("cpu"), str) else ""
    return f"{row['device']} ({'; '.join(filter(None, [row['kind'], cpu]))})"


def _work(summary: pd.DataFrame, cases: pd.DataFrame) -> str:
    failed = len(cases.loc[cases["status"] == "failed", CASE].drop_duplicates())
    lost = f" {labels.count(failed, 'case')} failed, and so got no time." * bool(failed)
    measured = cases.loc[cases["status"] == "measured", [*CASE, "experiment"]].drop_duplicates()
    if more := (measured["experiment"] != "").sum():
        lost = f" Experiments have {labels.count(more, 'further case')}.{lost}"
    if summary.empty:
        return f"No ordinary case was measured.{lost}"
    algorithms = sorted(
        map(str, summary["algorithm"].unique()), key=lambda name: (prominence(name), name)
    )
    libraries = sorted(map(str, summary["library"].unique()))
    what, whose = (_some([*map(written, each)], _MOST_NAMES) for each in (algorithms, libraries))
    return f"{labels.count(len(summary), 'case')} of {what}. Libraries: {whose}.{lost}"


def _precision(summary: pd.DataFrame, comparison: pd.DataFrame) -> str:
    times = (summary["time_ns_high"] / summary["time_ns"] - 1).dropna()
    ratios = (comparison["ratio_high"] / comparison["ratio"] - 1).dropna()
    if times.empty:
        return "Unknown: an interval takes two or more launches of a case."
    text = f"A time's margin of error at 95% is {times.median():.1%} in the median case"
    text += (
        f", and that of a ratio between libraries {ratios.median():.1%}." if len(ratios) else "."
    )
    if clock := answers.clocks(summary):
        text += f" Times are means, at the measured top clock of {clock}."
    disturbed = summary["marks"].str.contains("disturbed", na=False)
    if disturbed.mean() > _TOLERATED_SHARE_DISTURBED:
        text += (
            f" In {labels.count(int(disturbed.sum()), 'case')} the core was seldom unshared, "
            "which widens the intervals. Stop other work on the device, or add rounds."
        )
    if excluded := int((summary["audit"] == "excluded").sum()):
        text += f" The audit excludes {labels.count(excluded, 'case')} from rankings."
    return text


def _answer(campaign: Campaign, lead: labels.Row) -> Answer | None:
    """One choice for all devices of the leading kind, if there is one; and that for its first."""
    common, each = campaign.advice.recommendations_for_all, campaign.advice.recommendations
    common = wording.usual(common[common["kind"] == lead["kind"]])
    each = wording.usual(each[each["device"] == lead["device"]])
    for_all, alone = list(wording.for_all(common)), list(wording.by_time(each))
    if not (found := [*for_all, *alone]):
        return None
    jobs = [{name: job[name] for name in job if name != "evidence"} for job in found[0].jobs]
    order = {name: at for at, name in enumerate(_JOBS)}
    jobs.sort(key=lambda job: order.get(job["job"].split()[0], len(order)))
    openings = [one.as_written().opening for one in for_all]
    openings += [f"{one.title}: {one.as_written().opening}" for one in alone]
    explored = "".join(map(_address, each.head(1).to_dict("records")))
    return Answer(openings, found[0]._replace(jobs=jobs[: len(_JOBS)]).as_written(), explored)


def _address(row: labels.Row) -> str:
    chosen = {"device": labels.device(row), "algorithm": row["algorithm"]}
    for (algorithm, operation), purpose in PURPOSE_OF.items():
        if (algorithm, purpose) == (row["algorithm"], row["purpose"]):
            chosen["operation"] = operation
    if row["size_bytes"]:
        chosen["size"] = labels.size(row["size_bytes"])
    return urlencode({**chosen, "sort": "time_ns"})


def _figures(campaign: Campaign, lead: labels.Row, folder: Path) -> Iterator[Figure]:
    def own(table: pd.DataFrame) -> pd.DataFrame:
        """The leading device's rows, or else those of the first that has any."""
        is_lead = table["device"] == lead["device"]
        return table[is_lead if is_lead.any() else table["device"].isin(table["device"].head(1))]

    summary, experiments = campaign.results.summary, campaign.tidy.read("experiment_samples")
    of_kind = summary[summary["kind"] == lead["kind"]]
    lines = plots.time_against_size(own(summary), campaign.results.segments, limit=_PANELS)
    overheads = jni.plot_overhead(own(crossing.overheads(crossing.launches(experiments))))
    heat = campaign.results.heat
    soaks = soak.plot_rates(own(soak.telling(soak.steps(experiments), heat)), heat)
    keys = plots.time_per_operation(own(summary), limit=2 * _PANELS)
    wanted = [
        ("Time against size", "time_against_size", lines),
        ("Devices side by side", "throughput", plots.side_by_side(of_kind, limit=_PANELS)),
        ("What a call through JNI adds", "jni", overheads),
        ("Speed and heat under load", "heat", soaks),
        ("Throughput", "throughput", plots.throughput(own(summary), limit=_PANELS)),
        ("Keys and signatures", "throughput", keys),
    ]
    for number, (heading, chapter, charts) in enumerate(wanted, 1):
        pictures = {
            screen: _saved(chart, style, folder, f"first/{number}-{screen}.svg")
            for screen, style in {"wide": SCREEN, "narrow": _NARROW}.items()
            for chart in itertools.islice(charts.in_style(style), 1)
        }
        if pictures:
            yield Figure(heading, chapter, pictures)


def _saved(chart: plots.Chart, style: Style, folder: Path, svg: str) -> Picture:
    # A device's long name must not push its kind out of the picture.
    for title in chart.figure.texts:
        title.set_wrap(True)
    for text in chart.figure.findobj(Text) if style.is_narrow else ():
        text.set_fontsize(max(float(text.get_fontsize()), _LEAST_POINTS))
    write_atomically(folder / svg, saving.as_svg(chart.figure, style))
    return Picture(chart.caption, svg)
