"""The table `algorithms`: what the catalogue says of each, for the notebooks."""

from pathlib import Path

import pandas as pd

from cipherclock import catalogue
from cipherclock.catalogue import Algorithm, purposes, wire


def table() -> pd.DataFrame:
    return pd.DataFrame(
        {
            "algorithm": each.name,
            "family": each.family,
            "safe": each.safe,
            "post_quantum": each.safe and purposes.is_post_quantum(each),
            "keygen_algorithm": _keygen_algorithm(each),
            **wire.sizes(each)._asdict(),
        }
        for each in catalogue.ALGORITHMS.values()
    )


def write(folder: Path) -> None:
    table().to_parquet(folder / "algorithms.parquet", index=False)


def _keygen_algorithm(algorithm: Algorithm) -> str:
    """The name under which the generation of its keys is measured."""
    of_pair = {"ec": f"ec-p{algorithm.key_bits}", "rsa": f"rsa-{algorithm.key_bits}"}
    return algorithm.name if algorithm.tried_with else of_pair.get(algorithm.primitive, "")
