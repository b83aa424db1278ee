"""What `cipherclock analyze` costs on simulated samples."""

from collections.abc import Iterator

from benchmarks import commands, simulated
from benchmarks.rows import Row, Target, median_row

# Name, series, samples, devices and most CPU seconds. The large files have launches of one length.
_FILES = (
    ("a small file", 2, 600, 1, 3),
    ("a million samples", 22, 1_000_000, 17, 12),
    ("ten million samples", 216, 10_000_000, 17, 30),
)


def rows(runs: int) -> Iterator[Row]:
    with commands.scratch() as parent:
        folder = parent / "study"
        folder.mkdir()
        for name, series_count, count, devices, most_s in _FILES:
            simulated.write(folder / "samples.csv", series_count, count, devices)
            command = ["cipherclock", "analyze", "samples.csv", "--out"]
            costs = [commands.run([*command, f"{count}-{run}"], folder) for run in range(runs)]
            times_s = [each.cpu_s for each in costs]
            yield median_row("analyze, CPU s", name, times_s, Target(most=most_s))
            peaks_mb = [each.peak_bytes / 1e6 for each in costs]
            yield median_row("analyze, peak MB", name, peaks_mb, Target(most=1000))
