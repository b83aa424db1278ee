"""The experiments. docs/experiments.md describes their settings."""

from typing import Literal

from cipherclock.common.yaml_file import Settings
from cipherclock.plan.experiments.app_costs import CodeSize, FirstCall, Memory, SingleCalls, Threads
from cipherclock.plan.experiments.jni import Jni
from cipherclock.plan.experiments.load import Energy, Preheat, Soak
from cipherclock.plan.experiments.time_of_day import TimeOfDay
from cipherclock.plan.planned import Experiment


class Experiments(Settings):
    """A group is ordinary unless it names an experiment, whose section then applies."""

    experiment: Literal[
        "",
        "jni",
        "soak",
        "preheat",
        "time-of-day",
        "energy",
        "first-call",
        "memory",
        "single-calls",
        "threads",
        "code-size",
    ] = ""
    jni: Jni = Jni()
    soak: Soak = Soak()
    preheat: Preheat = Preheat()
    time_of_day: TimeOfDay = TimeOfDay()
    energy: Energy = Energy()
    first_call: FirstCall = FirstCall()
    memory: Memory = Memory()
    single_calls: SingleCalls = SingleCalls()
    threads: Threads = Threads()
    code_size: CodeSize = CodeSize()

    @property
    def sections(self) -> list[str]:
        """Those that are set."""
        return sorted(self.model_fields_set & set(Experiments.model_fields) - {"experiment"})

    @property
    def chosen_experiment(self) -> Experiment | None:
        return getattr(self, self.experiment.replace("-", "_")) if self.experiment else None
