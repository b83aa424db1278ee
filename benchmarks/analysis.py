"""`cipherclock analyze` on 10 million simulated samples, against 1 million."""

from collections.abc import Iterator
from functools import partial

from benchmarks import commands, simulated
from benchmarks.rows import Row, Target, alternate, median_row


def rows(pairs: int) -> Iterator[Row]:
    with commands.scratch() as parent:
        folder = parent / "study"
        folder.mkdir()

        def analyze(name: str) -> commands.Cost:
            return commands.run(["cipherclock", "analyze", name, "--out", f"{name}-out"], folder)

        # Launches have one length in both, so the smaller has fewer series.
        simulated.write(folder / "large.csv", 216, 10_000_000)
        simulated.write(folder / "small.csv", 22, 1_000_000)
        costs = alternate(partial(analyze, "large.csv"), partial(analyze, "small.csv"), pairs)
    case = "analyze, 10 million samples"
    yield median_row(f"{case}, s", "", [large.wall_s for large, _ in costs], Target(most=60))
    peaks_mb = [large.peak_bytes / 1e6 for large, _ in costs]
    yield median_row(f"{case}, peak MB", "", peaks_mb, Target(most=1000))
    growths = [large.wall_s / small.wall_s for large, small in costs]
    yield median_row(f"{case}, time", "1 million", growths, Target(most=11))
