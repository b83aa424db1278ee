"""Adds the gate's rounds, short and long, until it can decide or time is up."""

import dataclasses
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field

import pandas as pd

from cipherclock.device.job import steps
from cipherclock.device.station import Station
from cipherclock.measure import measure
from cipherclock.measure.campaign import Campaign
from cipherclock.plan import plan, rounds
from cipherclock.plan.planned import Planned
from cipherclock.raw.schema import Launch, Series
from cipherclock.raw.store import Log
from cipherclock.targets.base import Target
from cipherclock.tidy import tidy
from cipherstats import audit
from cipherstats.audit.evidence import EXCLUDED
from cipherstats.comparisons import gate
from cipherstats.core.keys import ORDINARY, as_text
from cipherstats.timing import conditions

ACCEPTED = (gate.PASSED, gate.NEW, gate.UNSUPPORTED)
# Of the first interim analysis. The fewest that cover one slow launch in 12 are always made.
_LEAST_FIRST_ROUNDS, _USUAL_FIRST_ROUNDS, _LONG_ROUNDS = 52, 125, 5
# Where one launch in 100 takes twice as long on either side, ±1% needs about 2,000.
_MOST_ROUNDS = 4000
_BATCH_MS = 1
# A long launch times this many calls, within these times. Reseeding, rekeying and refilling a pool
# tend to come every few thousand calls, or every few MiB.
_LONG_CALLS, _LONG_LEAST_NS, _LONG_MOST_NS = 8000, 0.5e9, 2e9
# What the first rounds of each kind may take, so that some is left for the cases that stay open.
_SHARE_OF_BUDGET = 1 / 3
# A long launch ends by its count of batches, unless the device gives it almost no time.
_LONG_LIMIT_FACTOR = 10
# Not the core, which has another name in the tables if it could not be pinned.
_CASE = ["algorithm", "operation", "scope", "hardware", "variant", "size_bytes"]
_Case = Hashable


@dataclass(frozen=True)
class _Interim(Campaign):
    """The rounds that one interim analysis adds."""

    due: Mapping[Planned, range] = field(default_factory=dict)

    def schedule(self, station: Station) -> list[steps.Step]:
        return self.steps_of(self.due, station)


def until_decided(campaign: Campaign, terms: gate.Terms, target: Target) -> pd.DataFrame:
    """Measure the campaign's suite on one device, and return the last table of `gate.judge`."""
    with closing(target):
        device = Station(target, campaign.payload).device
    short = list(map(_with_longer_batches, plan.for_device(campaign.suite, device)))
    log = campaign.store.log(campaign.name, device.id)
    budget_s = campaign.suite.budget_s
    share_s = _SHARE_OF_BUDGET * budget_s
    affordable = int(share_s / (rounds.estimate_s(dict.fromkeys(short, range(1))) or math.inf))
    count = min(max(affordable, _LEAST_FIRST_ROUNDS), _USUAL_FIRST_ROUNDS)
    first = gate.Rounds(count, _LONG_ROUNDS, _MOST_ROUNDS)
    due = dict.fromkeys(short, range(1, count + 1))
    done: dict[Planned, range] = {}
    long: dict[Planned, _Case] = {}
    while True:
        measure.measure(_Interim(**vars(campaign), due=due), [target]).raise_errors()
        done |= due
        loaded = tidy.load([log.path])
        found = audit.findings(loaded.samples)
        excluded = found[found["effect"] == EXCLUDED]
        costs = loaded.experiments["app_costs"]
        table = gate.judge(loaded.samples, loaded.cases, excluded, terms, first, costs)
        if not table["verdict"].isin([*ACCEPTED, gate.UNDECIDED]).all():
            return table
        needs = table.set_index(_CASE)["needs"]
        need_short, need_long = (
            set(needs.index[needs == each]) for each in (gate.SHORT, gate.LONG)
        )
        if need_long and not long:
            paces = _paces(loaded.samples, terms.baseline, need_long)
            long = dict(_long_launches(short, paces, share_s))
            due = dict.fromkeys(long, range(1, _LONG_ROUNDS + 1))
        else:
            still_open = [
                *(each for each in short if need_short & set(_cases(each))),
                *(each for each, case in long.items() if case in need_long),
            ]
            due = {each: _doubled(done[each]) for each in still_open if _doubled(done[each])}
            spent_s = _spent_s(log)
            if sum(spent_s.values()) + sum(spent_s[each.series] for each in due) > budget_s:
                return table
        if not due:
            return table


def _with_longer_batches(planned: Planned) -> Planned:
    """Each batch follows two untimed calls, in which a rare slow one would go unseen."""
    timing = planned.timing
    if "batch_ms" in timing.model_fields_set:
        return planned
    return dataclasses.replace(planned, timing=timing.model_copy(update={"batch_ms": _BATCH_MS}))


def _cases(planned: Planned) -> list[_Case]:
    series = planned.series
    task = (series.algorithm, series.operation, series.scope, series.hardware)
    return [(*task, series.variant or ORDINARY, size_bytes) for size_bytes in planned.sizes_bytes]


def _doubled(last: range) -> range:
    return range(last.stop, min(2 * last[-1], _MOST_ROUNDS) + 1)


def _paces(samples: pd.DataFrame, library: str, cases: set[_Case]) -> pd.DataFrame:
    """For each of these cases, the library's usual `call_ns` and `batch_ns`, and its `batches`."""
    own = samples[samples["library"] == library]
    own = as_text(own[[*_CASE, "calls", "sample"]]).assign(call_ns=conditions.cost_ns(own))
    paces = own.assign(batch_ns=own["call_ns"] * own["calls"], batches=own["sample"] + 1)
    usual = paces.groupby(_CASE).agg({"call_ns": "median", "batch_ns": "median", "batches": "max"})
    return usual[usual.index.isin(cases)]


def _long_launches(
    short: list[Planned], paces: pd.DataFrame, share_s: float
) -> Iterator[tuple[Planned, _Case]]:
    """A short launch at one size, with more batches. All are cut alike to fit `share_s`."""
    lengths_ns = (_LONG_CALLS * paces["call_ns"]).clip(_LONG_LEAST_NS, _LONG_MOST_NS).to_dict()
    usual = paces.to_dict("index")
    wanted = [
        (each, size_bytes, case)
        for each in short
        for size_bytes, case in zip(each.sizes_bytes, _cases(each), strict=True)
        if case in usual and not each.unsupported
    ]
    total_ns = _LONG_ROUNDS * sum(lengths_ns[case] for _, _, case in wanted)
    for planned, size_bytes, case in wanted:
        length_ns, pace = lengths_ns[case] * min(1, share_s * 1e9 / total_ns), usual[case]
        filling = length_ns / (pace["batch_ns"] + planned.timing.pause_ms * 1e6)
        longer = {
            "samples": math.ceil(max(filling, pace["batches"])),
            "limit_ms": max(planned.timing.limit_ms, _LONG_LIMIT_FACTOR * length_ns / 1e6),
        }
        timing = planned.timing.model_copy(update=longer)
        alone = dataclasses.replace(planned, sizes_bytes=(size_bytes,), timing=timing)
        yield alone.as_arm("", gate.long_label(size_bytes)), case


def _spent_s(log: Log) -> defaultdict[Series, float]:
    """From each launch to the next, by the device's clock, so that building is left out."""
    records = (line.record for line in log.read()[0])
    launches = sorted(
        (each for each in records if isinstance(each, Launch)), key=lambda each: each.start_ns
    )
    spent_s: defaultdict[Series, float] = defaultdict(float)
    for launch, later in itertools.pairwise(launches):
        spent_s[launch.series] += (later.start_ns - launch.start_ns) / 1e9
    return spent_s
