"""The report stage: the pages that present the results and the executed notebooks."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from cipherclock.common.errors import CipherclockError
from cipherclock.report import settings
from cipherclock.report.pages import chapters, explorer, front, site
from cipherclock.report.pages.data import Campaign, Citation
from cipherclock.results import tables
from cipherstats import Results, read_csv
from cipherstats.io import parquet


def write(study: Path, sections: Sequence[str] = (), citation: Citation | None = None) -> Path:
    """Write `results/report`, and return its first page."""
    results = study / "results"
    folder = results / "report"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        read = [chapters.read(name, results) for name in settings.scripts(study, sections)]
        tidy = parquet.Folder(study / parquet.FOLDER)
        campaign = Campaign(tidy, Results.load(study), tables.Advised.load(study))
        names = [
            *sorted(path.name for path in (study / tables.STORED).iterdir()),
            chapters.INDEX.name,
        ]
        files = [chapters.copy(results, f"tables/{name}") for name in names]
        index = read_csv(study / chapters.INDEX)
        explorer.write(campaign, study, folder)
        first = front.page(campaign, folder)
    except FileNotFoundError as error:
        raise CipherclockError(error.filename, "no such file", chapters.REMEDY) from None
    return site.write(folder, campaign, first, read, index, files, citation or Citation())
