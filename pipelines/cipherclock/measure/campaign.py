"""A campaign: one suite on a set of devices, whose results lie in a store."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from cipherclock import targets
from cipherclock.build.payload import Payload
from cipherclock.common.yaml_file import Settings, Several
from cipherclock.device.job import steps
from cipherclock.device.station import Station
from cipherclock.plan import plan, rounds, suite_file
from cipherclock.plan.planned import Planned
from cipherclock.plan.suite import Rounds, Suite
from cipherclock.raw import results
from cipherclock.raw.store import Store, campaign_name

_MOST_CONDITION_CHARS = 100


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
        planned = plan.for_device(self.suite, station.device)
        return self.steps_of(rounds.of(planned, self.suite.rounds), station)

    def steps_of(self, due: Mapping[Planned, range], station: Station) -> list[steps.Step]:
        """The launches of each series in these rounds, on that device as it is now."""
        settings = results.Settings.on(station.device, self.seed)
        return steps.schedule(due, station.payload, station.device.abi, str(self.seed), settings)


def _suite(name: str) -> str:
    suite_file.locate(name)
    return name


def _condition(words: str) -> str:
    words = unicodedata.normalize("NFC", " ".join(words.split()))
    if not words.isprintable() or len(words) > _MOST_CONDITION_CHARS:
        raise ValueError(
            f"a condition labels figures. Use up to {_MOST_CONDITION_CHARS} printable characters."
        )
    # That is what the tables call a campaign without one.
    return "" if words == "default" else words


CampaignName = Annotated[str, AfterValidator(campaign_name)]
TargetName = Annotated[str, AfterValidator(targets.check)]


class CampaignParams(Settings):
    """The `campaign` section of params.yaml."""

    name: CampaignName
    condition: Annotated[str, AfterValidator(_condition)] = ""
    with_campaigns: Several[CampaignName] = Field(default=[], alias="with")
    rounds: Rounds | None = None
    suite: Annotated[str, AfterValidator(_suite)] = "quick"
    targets: Several[TargetName] = ["host"]
    seed: int = Field(default=0, ge=0, lt=2**63)
    patience_s: float = Field(default=30, ge=0, le=1e7)
    retired: Several[str] = []
    from_dataset: str = Field(default="", alias="from")

    def others(self) -> list[str]:
        """`with` may name this campaign too, so that one list serves for all."""
        return [name for name in dict.fromkeys(self.with_campaigns) if name != self.name]

    def load_suite(self) -> Suite:
        return suite_file.load(self.suite).with_rounds(self.rounds)

    def request(self) -> str:
        return suite_file.request(self.suite)
