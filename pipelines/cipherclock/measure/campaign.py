"""A campaign: one suite on a set of devices, whose results lie in a store."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cipherclock.build.payload import Payload
from cipherclock.device.job import steps
from cipherclock.device.station import Station
from cipherclock.plan import plan, rounds
from cipherclock.plan.suite import Suite
from cipherclock.raw.schema import Series
from cipherclock.raw.store import Store


class Reach(NamedTuple):
    """The two parts of an interval's half-width, on logarithms. They add as squares."""

    of_launches: float
    of_drift: float
    """No number of launches narrows this part."""


Reaches = Callable[[Path], Mapping[Series, Reach]]


@dataclass(frozen=True)
class Campaign:
    name: str
    suite: Suite
    seed: int
    payload: Payload
    store: Store
    patience_s: float = 30
    """How long to wait for a device whose connection dropped."""
    request: str = ""
    """Names the suite as its user chose or wrote it, which no upgrade changes."""
    reaches: Reaches | None = None
    """For a suite with a `precision`. It comes from the tidy stage, which lies above this one."""
    afresh: str = "To measure afresh, change campaign.name in params.yaml."

    def schedule(self, station: Station) -> list[steps.Step]:
        programs, device = station.payload, station.device
        planned = plan.for_device(self.suite.for_line(programs.line_version), device)
        return steps.schedule(
            rounds.of(planned, self.suite.rounds), programs, device.abi, str(self.seed)
        )
