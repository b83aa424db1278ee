"""results/paper/numbers.tex: the campaign's facts and the notebooks' numbers, as LaTeX macros."""

import json
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path

from cipherclock.common import files
from cipherclock.common.errors import InputError
from cipherclock.results import tables
from cipherclock.tidy import dates
from cipherstats import Results, page
from cipherstats.core import labels
from cipherstats.core.keys import as_text
from cipherstats.io import parquet
from cipherstats.present import macros, methods_text
from cipherstats.present.wording import joined

FILE = Path("results/paper/numbers.tex")


def write(study: Path, scripts: Mapping[str, Path], dataset_key: str) -> None:
    """`scripts` are the notebooks that ran, and `dataset_key` is the key in citation.bib."""
    sources = {"the campaign": _facts(study) | {"campaignDataset": dataset_key}}
    owners = dict.fromkeys(sources["the campaign"], "the campaign")
    for name, script in scripts.items():
        if (path := study / tables.PUBLISHED / name / page.NUMBERS).exists():
            sources[f"the notebook {name}"] = own = json.loads(path.read_bytes())
            for macro in own.keys() & owners.keys():
                cause = f"\\{macro} is already a number of {owners[macro]}"
                raise InputError(script, cause, "Give `page.number` another name.")
            owners |= dict.fromkeys(own, f"the notebook {name}")
    lines = ["% Written by `dvc repro`."]
    for source, texts in sources.items():
        lines += ["", f"% Of {labels.printable(source)}", *macros.definitions(texts)]
    files.write_atomically(study / FILE, "\n".join([*lines, ""]).encode())


def _facts(study: Path) -> dict[str, str]:
    tidy, summary = parquet.Folder(study / parquet.FOLDER), as_text(Results.load(study).summary)
    devices, version = as_text(tidy.read("devices")), metadata.version("cipherclock")
    cases = tidy.read("cases", [*methods_text.COLUMNS, "campaign", "unix_time_s"])
    phones = devices.loc[devices["kind"] == "phone", "device"]
    margin = (summary["time_ns_high"] / summary["time_ns"] - 1).dropna()

    def count(values: Iterable[object]) -> str:
        return f"{len(set(values)):,}"

    return {
        "campaignDevices": count(devices["device"]),
        "campaignPhones": count(name for name in phones if not name.endswith(labels.IMPORTED)),
        "campaignDeviceNames": joined([*map(labels.device, devices.to_dict("records"))]),
        "campaignLibraries": count(summary["library"]),
        "campaignAlgorithms": count(summary["algorithm"]),
        "campaignCases": count(summary.index),
        "campaignMargin": f"{margin.median():.1%}" if len(margin) else "unknown",
        "campaignDates": " to ".join(dict.fromkeys(dates.span(cases))) or "not recorded",
        "campaignVersion": version,
        "campaignMethods": methods_text.paragraph(devices, cases, summary, version),
    }
