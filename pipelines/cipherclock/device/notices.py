"""What the user is told when a device waits, so that no silence looks like a hang."""

from collections.abc import Callable
from typing import NamedTuple

from cipherclock.common.console import duration, say, warn
from cipherclock.device import vendors
from cipherclock.raw import changes
from cipherclock.raw.facts import Device
from cipherclock.raw.schema import Wait, Waited

KEEP_ADBD = (
    'Set "Default USB configuration" in Developer options to "No data transfer", or else pulling '
    "the cable restarts adbd, which ends the job."
)


class Notice(NamedTuple):
    tell: Callable[[str], None]
    text: str


def of(wait: Wait, device: Device) -> Notice | None:
    limit, place = duration(wait.limit_s), f"round {wait.round}"
    match wait.purpose, wait.outcome if isinstance(wait, Waited) else "began":
        case "cool", "began":
            return Notice(say, f"{place}: waiting up to {limit} for it to cool")
        case "cool", "limit" if isinstance(wait, Waited):
            return Notice(
                warn,
                f"{place}: still {wait.excess_c:.1f} °C too warm after {limit}; measuring anyway. "
                "Move it somewhere cooler, or raise cool_down.limit_s in the suite.",
            )
        case "cool", "unavailable":
            return Notice(warn, "its temperature can no longer be read, so rounds do not wait")
        case "unplugged", "began":
            return Notice(
                say,
                f"unplug it within {limit}: on a charger, the battery does not show what the work "
                f"uses. It measures on by itself. {KEEP_ADBD}",
            )
        case "unplugged", "unavailable":
            return Notice(warn, "it shows no battery, so energy is not measured")
        case changes.AWAKE, _ if isinstance(wait, Waited):
            text = about_sleep(wait.output, device)
            return Notice(warn, text) if text else None
        case "slot", "began":
            return Notice(
                say, f"{place} waits for the next time slot. You may stop now and continue then."
            )
    return None


def about_sleep(printed: str, device: Device) -> str:
    """Cause and remedy if the phone would not be held awake; otherwise nothing."""
    refused, held = changes.named("refused", printed), changes.named("held", printed)
    if "termux-lock" in refused:
        return "Termux refused its wake lock, so it may sleep. Open Termux, and keep it in front."
    if "wake-lock" in held or not set(refused) - {"wake-lock"}:
        return ""
    return (
        "it refused the settings that keep it awake, so it may sleep; such batches are marked "
        f"`slept`. {vendors.to_allow_settings(device)}"
    )
