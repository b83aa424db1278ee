"""The report stage: the result tables, and the pages that present them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cipherclock.build import payload
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.report import pipeline_file
from cipherclock.report.pages import chapters, explorer, front, site
from cipherclock.report.pages.campaign import Campaign, Citation
from cipherclock.results import recommend
from cipherclock.results.advice import by_energy, for_all
from cipherclock.results.analyze import write_audited
from cipherstats import audit, launch_medians
from cipherstats.experiments import energy
from cipherstats.io.parquet import Folder, reduce_devices
from cipherstats.page.output import save_csv


def write(
    study: Path,
    notebooks: Sequence[str],
    sections: Sequence[str] = (),
    citation: Citation | None = None,
) -> Path:
    """Write the result tables and `results/report`, and return its first page.

    Its chapters are `sections`, or else `notebooks` and any more that dvc.yaml runs.
    """
    results = study / "results"
    folder = results / "report"
    names = list(dict.fromkeys([*notebooks, *pipeline_file.notebooks(study)]))
    if unknown := [name for name in sections if name not in names]:
        remedy = "Add it to the list of the stage `notebook` there."
        raise InputError(
            "params.yaml: report.sections", f"dvc.yaml does not run {unknown[0]}", remedy
        )
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        read = [chapters.read(name, results) for name in dict.fromkeys(sections or names)]
        campaign = _analyse(study)
        index = chapters.index(read)
        for name, table in {**campaign.advice, "index": index}.items():
            save_csv(table, results / "tables" / f"{name}.csv")
        files = [
            chapters.copy(results, f"tables/{name}.csv")
            for name in (*campaign.tables, *campaign.advice, "index")
        ]
        explorer.write(campaign, study, folder)
        first = front.page(campaign, folder)
    except FileNotFoundError as error:
        raise CipherclockError(error.filename, "no such file", chapters.REMEDY) from None
    return site.write(folder, campaign, first, read, index, files, citation or Citation())


def _analyse(study: Path) -> Campaign:
    """The files keep the devices' names, and the pages show their labels."""
    folder = study / "data" / "tidy"
    launches = reduce_devices(launch_medians, [folder / "samples.parquet"])
    findings = reduce_devices(audit.findings, [folder / "samples.parquet"])
    tables, segments = write_audited(launches, findings, study / "results" / "tables")
    tidy = Folder(folder)
    safe = tidy.labelled(recommend.candidates(launches, findings))
    each = recommend.table(safe, tidy.read("devices"), study / payload.FOLDER)
    joules = recommend.safe(energy.estimates(tidy.read("energy_windows")))
    advice: dict[str, pd.DataFrame] = {
        "recommendations_for_all": for_all.table(safe),
        "recommendations": recommend.with_code(each, tidy.read("app_costs")),
        "recommendations_by_energy": by_energy.table(joules),
    }
    shown = {name: tidy.labelled(table) for name, table in tables.items()}
    return Campaign(tidy, tidy.labelled(launches), shown, tidy.labelled(segments), advice)
