"""Tells apart campaigns that have the same name, as those of two studies on one machine may."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cipherclock.raw import lines
from cipherclock.raw.schema import Run


class Campaigns:
    """A device's runs are of one campaign if one file holds them, or files that share a run."""

    def __init__(self) -> None:
        self._runs: dict[tuple[str, str], list[set[str]]] = defaultdict(list)

    def read(self, path: Path) -> Iterator[lines.Line]:
        """The lines of a raw file, whose runs are noted."""
        own: dict[tuple[str, str], set[str]] = defaultdict(set)
        for line in lines.read(path):
            if isinstance(run := line.record, Run):
                own[run.campaign, run.device.id].add(run.run)
            yield line
        for name, runs in own.items():
            same = [each for each in self._runs[name] if each & runs]
            for each in same[1:]:
                self._runs[name].remove(each)
            if same:
                same[0].update(runs, *same[1:])
            else:
                self._runs[name].append(runs)

    def names(self) -> dict[str, str]:
        """The campaign of each run. A second one called `first` becomes `first (2)`."""
        return {
            run: f"{name} ({number})" if number > 1 else name
            for (name, _), campaigns in self._runs.items()
            for number, runs in enumerate(campaigns, start=1)
            for run in runs
        }
