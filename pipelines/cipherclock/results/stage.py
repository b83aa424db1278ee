"""The results stage: the campaign is analysed once, into data/results."""

import shutil
from pathlib import Path

from cipherclock.build import payload
from cipherclock.results import metrics, needs, passwords, recommend, tables
from cipherclock.results.failures import Failures
from cipherstats import Results
from cipherstats.experiments import energy
from cipherstats.io import parquet
from cipherstats.results import FOLDER


def write(study: Path) -> None:
    shutil.rmtree(study / FOLDER, ignore_errors=True)
    _analyse(study)
    tidy = parquet.Folder(study / parquet.FOLDER)
    failures = Failures(tidy.read("cases", Failures.COLUMNS))
    licences = needs.licences(tidy.read("cases", ["library", "build"]))
    results = Results.load(study)
    safe = failures.removed_from(recommend.safe(results.not_excluded, licences))
    safe = passwords.at_strongest_costs(recommend.from_java(safe, results.jni))
    each = recommend.table(safe, tidy.read("devices"), study / payload.FOLDER)
    estimates = energy.estimates(tidy.read("energy_windows"))
    joules = failures.removed_from(recommend.safe(estimates, licences))
    advice = tables.Advised(
        recommend.with_code(failures.noted_in(each), tidy.read("app_costs")),
        recommend.for_all(safe),
        recommend.by_energy(joules),
    )
    advice.save(study)
    tables.publish(study)


def _analyse(study: Path) -> None:
    """The files keep the devices' names, and only readers see their labels."""
    results = Results.of_tidy(study / parquet.FOLDER)
    results.save(study)
    tables.write(results, study / tables.STORED)
    metrics.write(study, results)
