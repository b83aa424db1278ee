import json
from pathlib import Path

from cipherclock.common import files
from cipherclock.dataset import contents
from cipherclock.dataset.about import About, Origin
from cipherclock.dataset.study import Held
from cipherclock.measure import imports
from cipherclock.raw import listing
from cipherclock.raw.store import Store
from cipherclock.results import stage as results
from cipherclock.tidy import stage as tidy

FORMAT_1 = Path(__file__).with_name("format-1")
ABOUT = {
    "title": "AES & <SHA>: 100% {of} $(it) | é",
    "authors": ["Family, Given", {"name": "Tests and Trials Lab", "orcid": "0000-0000-0000-000X"}],
    "licence": "cc by 4.0",
    "doi": "https://doi.org/10.0000/test",
    "description": "What 100% of <it> costs.",
    "keywords": ["AES, hashes", "R&D"],
    "paper": "doi:10.0000/pa_per",
    "code": "https://example.org/~lab/a--b%20c#d",
}
HELD = Held({"params.yaml": b"campaign: {name: stored}\n"}, Origin(uses_published=True))
GOOGLE_BENCHMARK = json.dumps(
    {
        "context": {
            "host_name": "private-laptop",
            "executable": "/home/private/bench",
            "num_cpus": 1,
        },
        "benchmarks": [
            {
                "name": "BM_SHA256/1024",
                "iterations": 9,
                "real_time": 700,
                "cpu_time": 700,
                "time_unit": "ns",
            }
        ],
    }
)


def pack(study, raw, about=None, labels=None, held=None):
    """Runs the stages up to dataset on raw runs and on files named imports/*. Returns the zip."""
    folder = study / listing.FOLDER
    theirs = [name for name in raw if name.startswith("imports/")]
    for name, content in raw.items():
        path = (study if name in theirs else folder) / name
        files.write_atomically(path, content if type(content) is bytes else content.encode())
    shared = imports.share([str(study / name) for name in theirs], "", Store(study), folder)
    own = {name: files.sha256(folder / name) for name in raw if name not in theirs}
    listing.Listing("stored", own | shared.sha256).write(folder)
    tidy.write(study)
    tidy.write_labels(study / "data/tidy", labels or {})
    results.write(study)
    return contents.write(study, about or About(), held)
