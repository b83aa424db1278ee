"""params.yaml: the choices that select a study's work."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from cipherclock import payload, suite, targets, yaml_file
from cipherclock.build.compilers import Compiler
from cipherclock.dataset.about import About
from cipherclock.suite import Rounds
from cipherclock.yaml_file import Settings, Several

FILE = Path("params.yaml")


def campaign_name(name: str) -> str:
    # It names a folder in the store, which must be the same however an editor spells accents.
    name = unicodedata.normalize("NFC", name)
    if (
        not re.fullmatch(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]*", name)
        or len(name.encode(errors="replace")) > 200
    ):
        raise ValueError(
            f'"{name}" cannot name a campaign. Use a short name without slashes or a leading dot.'
        )
    return name


def _suite(name: str) -> str:
    suite.locate(name)
    return name


def _prebuilt(path: str) -> str:
    if path and not Path(path).expanduser().is_dir():
        raise ValueError(f'there is no folder "{path}". Name a copy of a build/payload folder.')
    return path


def _exists(path: str) -> str:
    if not Path(path).expanduser().exists():
        raise ValueError(f'there is no "{path}". Give its path from the study\'s folder.')
    return path


TargetName = Annotated[str, AfterValidator(targets.check)]


class CampaignParams(Settings):
    name: Annotated[str, AfterValidator(campaign_name)]
    rounds: Rounds | None = None
    suite: Annotated[str, AfterValidator(_suite)] = "quick"
    targets: Several[TargetName] = ["host"]
    seed: int = Field(default=0, ge=0, lt=2**63)
    patience_s: float = Field(default=30, ge=0, le=1e7)
    retired: Several[str] = []


class PayloadParams(Settings):
    path: Annotated[str, AfterValidator(_prebuilt)] = ""
    compiler: Annotated[Compiler, BeforeValidator(lambda name: str(name).lower())] = "zig"
    abis: Several[Annotated[str, AfterValidator(payload.require_abi)]] = []


class Params(Settings):
    campaign: CampaignParams
    payload: PayloadParams = PayloadParams()
    dataset: About = About()
    mapping: Annotated[str, AfterValidator(_exists)] = ""
    imports: Several[Annotated[str, AfterValidator(_exists)]] = []

    def load_suite(self) -> suite.Suite:
        loaded = suite.load(self.campaign.suite)
        return loaded.model_copy(update={"rounds": self.campaign.rounds or loaded.rounds})


def load(path: Path = FILE) -> Params:
    return yaml_file.load(path, Params)
