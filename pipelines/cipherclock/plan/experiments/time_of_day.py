"""Time of day: each round waits for the next of some named spans of the day."""

import hashlib
import itertools
import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BeforeValidator

from cipherclock.plan.planned import Experiment, Occasion, Planned, Waits, WaitStep, ordinary_waits

_DAY_S = 86_400
# The runner takes only so many fields in a step.
_MOST_SLOTS = 12


class Slot(NamedTuple):
    name: str
    start_s: int
    length_s: int


def _slots(hours: object) -> tuple[Slot, ...]:
    if not isinstance(hours, dict) or not 2 <= len(hours) <= _MOST_SLOTS:
        raise ValueError(
            f"slots needs 2 to {_MOST_SLOTS} named spans. Write lines like `morning: 07:00-11:00`."
        )
    return tuple(_slot(str(name), str(span)) for name, span in hours.items())


def _slot(name: str, span: str) -> Slot:
    if not re.fullmatch(r"[a-z0-9][a-z0-9 -]{0,31}", name):
        raise ValueError(f'"{name}" cannot name a slot. Use letters, digits and hyphens.')
    time = r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)"
    found = re.fullmatch(rf"{time} *[-–] *{time}", span)
    start_s, end_s = (3600 * int(found[n]) + 60 * int(found[n + 1]) if found else 0 for n in (1, 3))
    if not (length_s := (end_s - start_s) % _DAY_S):
        raise ValueError(f'"{span}" is no part of a day. Write it like 22:00-02:00.')
    return Slot(name, start_s % _DAY_S, length_s)


def _apart(slots: tuple[Slot, ...]) -> tuple[Slot, ...]:
    for one, other in itertools.permutations(slots, 2):
        if (other.start_s - one.start_s) % _DAY_S < one.length_s:
            raise ValueError(f"the slots {one.name} and {other.name} overlap. Shorten one.")
    return slots


class TimeOfDay(Experiment):
    name = "time-of-day"
    keyed = ("slots",)

    slots: Annotated[tuple[Slot, ...], BeforeValidator(_slots), AfterValidator(_apart)] = _slots(
        {"morning": "07:00-11:00", "afternoon": "13:00-17:00", "night": "21:00-01:00"}
    )

    def arms(self, planned: Planned) -> Iterator[Planned]:
        yield planned.as_arm("time of day")

    def waits(self, occasion: Occasion) -> Waits:
        memory = f"slot-{hashlib.sha256(occasion.seed.encode()).hexdigest()[:12]}"
        spans = [str(part) for slot in self.slots for part in slot]
        slot = WaitStep("slot", "slot", 0, [memory, str(occasion.round), *spans])
        return Waits([slot, *ordinary_waits(occasion).before], [])
