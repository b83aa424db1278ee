"""The tidy stage: a study's tidy tables, and what only its notebooks and report read."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

import cipherclock
import cipherstats
from cipherclock import catalogue
from cipherclock.build.cache import cached
from cipherclock.catalogue import Algorithm, purposes
from cipherclock.common import resources
from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.tidy import published, tidy
from cipherstats.core.labels import IMPORTED, of_imported
from cipherstats.io.parquet import LABELS

_PLACE = "params.yaml: labels"


def write(study: Path) -> None:
    """Write data/tidy from data/raw, with the printed figures and the table `algorithms`."""
    tidy.write(study, _printed())
    algorithms().to_parquet(study / tidy.FOLDER / "algorithms.parquet", index=False)


def _printed() -> pd.DataFrame:
    """No campaign changes the audit of the printed figures, so it is kept until the code does."""

    def make(out: Path, _: Path) -> None:
        published.read().to_parquet(out / "published.parquet", index=False)

    folders = (Path(cipherclock.__file__).parent, Path(cipherstats.__file__).parent)
    code = (path for folder in folders for path in sorted(folder.rglob("*")))
    sources = [path for path in code if path.suffix in (".py", ".toml")]
    figures = sorted(resources.PUBLISHED.glob("*.csv"))
    kept = cached("published", [pd.__version__, *sources, *figures], make)
    return pd.read_parquet(kept / "published.parquet")


def algorithms() -> pd.DataFrame:
    """What the catalogue says of each algorithm, for the notebooks."""
    return pd.DataFrame(
        {
            "algorithm": each.name,
            "family": each.family,
            "safe": each.safe,
            "post_quantum": each.safe and purposes.is_post_quantum(each),
            "keygen_algorithm": _keygen_algorithm(each),
            **catalogue.wire_sizes(each)._asdict(),
        }
        for each in catalogue.ALGORITHMS.values()
    )


def _keygen_algorithm(algorithm: Algorithm) -> str:
    """The name under which the generation of its keys is measured."""
    of_pair = {"ec": f"ec-p{algorithm.key_bits}", "rsa": f"rsa-{algorithm.key_bits}"}
    return algorithm.name if algorithm.tried_with else of_pair.get(algorithm.primitive, "")


def write_labels(folder: Path, labels: Mapping[str, str]) -> None:
    """Add the devices' labels. They are for reading; results keep the devices' names."""
    devices = pd.read_parquet(folder / "devices.parquet")
    own = set(devices["device"])
    printed = set(pd.read_parquet(folder / "published.parquet", columns=["device"])["device"])
    for name in sorted(set(labels) - own):
        there = ", ".join(sorted(own)) or "none"
        warn(f'{_PLACE}: there is no device "{name}" in this campaign. It has: {there}.')
    known = {name: label for name, label in labels.items() if name in own}
    known |= {name: known.get(name, name) + IMPORTED for name in of_imported(devices)}
    for shown, times in Counter(known.get(name, name) for name in own | printed).items():
        if times > 1:
            cause = f'"{shown}" would name {times} devices, whose results would be mixed'
            raise InputError(_PLACE, cause, "Give each a label of its own.")
    (folder / LABELS).unlink(missing_ok=True)
    if known:
        pd.DataFrame(known.items(), columns=["device", "label"]).to_parquet(folder / LABELS)
