"""A campaign: one suite on a set of devices, whose results lie in a store."""

from dataclasses import dataclass

from cipherclock.build.payload import Payload
from cipherclock.device.job import steps
from cipherclock.device.station import Station
from cipherclock.plan import plan, rounds
from cipherclock.plan.suite import Suite
from cipherclock.raw.store import Store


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
    afresh: str = "To measure afresh, change campaign.name in params.yaml."

    def schedule(self, station: Station) -> list[steps.Step]:
        programs, device = station.payload, station.device
        planned = plan.for_device(self.suite, device)
        return steps.schedule(
            rounds.of(planned, self.suite.rounds), programs, device.abi, str(self.seed)
        )
