import pandas as pd
import pytest

from cipherclock.commands.analyze import write_results
from cipherstats import KEY
from stats.simulation import join, simulate

CONTRACT = {
    "summary": [*KEY, "size_bytes", "launches", "time_ns", "time_ns_low", "time_ns_high"],
    "size_model": [
        *KEY,
        *[name + end for name in ("fixed_ns", "per_byte_ns") for end in ("", "_low", "_high")],
    ],
    "findings": [*KEY, "size_bytes", "rule", "message"],
    "comparison": [
        *["device", "algorithm", "operation", "size_bytes", "library_a", "library_b"],
        *["ratio", "ratio_low", "ratio_high", "verdict"],
    ],
}


@pytest.mark.parametrize(
    "options", [{}, {"launches": 1, "samples": 1}, {"sizes": [0]}, {"launches": 0}]
)
def test_the_tables_have_their_promised_columns_whatever_the_data(tmp_path, options):
    samples = join(simulate(1, **options), simulate(2, library="mbedtls", **options))
    samples = samples.drop(columns="sample").assign(launch="run " + samples["launch"].astype(str))
    summary = write_results(samples, tmp_path)
    for name, columns in CONTRACT.items():
        assert set(columns) <= set(pd.read_csv(tmp_path / "tables" / f"{name}.csv"))
    written = pd.read_csv(tmp_path / "tables" / "summary.csv")
    assert written["time_ns"].tolist() == pytest.approx(summary["time_ns"].tolist())
    assert any((tmp_path / "figures").iterdir()) == bool(len(samples))
