"""params.yaml: the choices that select a study's work."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, StringConstraints, model_validator

from cipherclock.build.payload import PayloadParams
from cipherclock.common import yaml_file
from cipherclock.common.errors import InputError
from cipherclock.common.yaml_file import Settings, Several
from cipherclock.dataset.about import About
from cipherclock.measure.campaign import CampaignParams
from cipherclock.raw import listing
from cipherclock.report.settings import ReportParams

FILE = Path("params.yaml")
_Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]


# Their stages empty these.
_WRITTEN = (
    *("build/payload", "data/tidy", "data/results", "results/dataset", "results/report"),
    *("results/notebooks", "results/figures", "results/tables"),
)


def _not_written(path: str) -> None:
    for folder in _WRITTEN:
        if Path(path).expanduser().resolve().is_relative_to(Path(folder).resolve()):
            raise ValueError(
                f'"{path}" lies in {folder}, which `dvc repro` deletes and writes again. '
                "Copy it to another folder, and name the copy."
            )


def _not_our_own(path: str) -> str:
    _not_written(path)
    if Path(path).expanduser().resolve() in (Path.cwd().resolve(), listing.FOLDER.resolve()):
        raise ValueError(
            f'"{path}" holds this study\'s own runs, which would be imported into themselves. '
            "To keep them beside a new campaign, import a copy of their dataset."
        )
    return path


def _kept_campaign(section: CampaignParams) -> CampaignParams:
    _not_written(section.suite)
    if dataset := section.from_dataset:
        _not_written(dataset)
        if not Path(dataset).expanduser().is_file():
            raise ValueError(f'there is no file "{dataset}". Name a dataset\'s zip in `from`.')
    return section


def _kept_payload(section: PayloadParams) -> PayloadParams:
    _not_written(section.path)
    return section


def _exists(path: str) -> str:
    if not Path(path).expanduser().exists() and not listing.has_samples_of(path, listing.FOLDER):
        raise ValueError(f'there is no "{path}". Give its path from the study\'s folder.')
    return path


class Params(Settings):
    campaign: Annotated[CampaignParams, AfterValidator(_kept_campaign)]
    payload: Annotated[PayloadParams, AfterValidator(_kept_payload)] = PayloadParams()
    dataset: About = About()
    report: ReportParams = ReportParams()
    labels: dict[str, _Label] = {}
    mapping: Annotated[str, AfterValidator(lambda path: path and _exists(_not_our_own(path)))] = ""
    imports: Several[Annotated[str, AfterValidator(_not_our_own), AfterValidator(_exists)]] = []

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (dataset := self.campaign.from_dataset) and (self.campaign.targets or self.imports):
            raise ValueError(
                f'campaign.from takes all runs from "{dataset}", so there can be no targets or '
                "imports. To add to it, empty campaign.from, list the zip under imports, and "
                "change campaign.name."
            )
        return self


def require_study() -> None:
    """Stop unless the current folder is a study."""
    if not FILE.is_file():
        remedy = "Go to a study's folder, or make one with `cipherclock init DIR`."
        raise InputError(Path.cwd(), f"it has no {FILE}, so it is no study", remedy)


def load(path: Path = FILE) -> Params:
    document = yaml_file.Document(path)
    for place, date in document.dates:
        raise InputError(place, f"DVC cannot read the date {date}", f'Quote the date: "{date}".')
    return document.to(Params)
