"""What the user is told when a device waits or refuses, so that no silence looks like a hang."""

from collections.abc import Callable
from typing import NamedTuple

from cipherclock.common.console import duration, say, warn
from cipherclock.raw import schema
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
            return Notice(say, f"it waits to cool between rounds, for at most {limit} at a time")
        case "cool", "limit" if isinstance(wait, Waited) and wait.elapsed_ns < wait.limit_s * 1e9:
            return Notice(
                say,
                "it stays warmer than it began, and is measured so; throttled cases are marked. "
                "Dim its screen, take off its case, or raise cool_down.share in the suite.",
            )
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
        case schema.AWAKE, _ if isinstance(wait, Waited):
            text = about_sleep(wait.output, device)
            return Notice(warn, text) if text else None
        case "slot", "began":
            return Notice(
                say, f"{place} waits for the next time slot. You may stop now and continue then."
            )
    return None


def about_sleep(printed: str, device: Device) -> str:
    """Cause and remedy if the phone would not be held awake; otherwise nothing."""
    refused, held = schema.named("refused", printed), schema.named("held", printed)
    if "termux-lock" in refused:
        return "Termux refused its wake lock, so it may sleep. Open Termux, and keep it in front."
    if "wake-lock" in held or not set(refused) - {"wake-lock"}:
        return ""
    return (
        "it refused the settings that keep it awake, so it may sleep; such batches are marked "
        f"`slept`. {to_allow_settings(device)}"
    )


class _Switches(NamedTuple):
    """What lifts a refusal, which each maker of phones names and hides in its own way."""

    settings: str = "Look in Developer options for a switch that lets USB debugging change them."
    install: str = "Unlock the phone, and accept any prompt about installing over USB."


_XIAOMI = _Switches(
    'In Developer options, switch on "USB debugging (Security settings)", and restart the phone.',
    'In Developer options, switch on "Install via USB", and accept the prompt on the phone.',
)
_COLOROS = _Switches('In Developer options, switch on "Disable permission monitoring".')
_AUTO_BLOCKER = 'In Settings, Security and privacy, switch off "Auto Blocker".'
_BY_MAKER = {
    **dict.fromkeys(["xiaomi", "redmi", "poco"], _XIAOMI),
    **dict.fromkeys(["oneplus", "oppo", "realme"], _COLOROS),
    "samsung": _Switches(_AUTO_BLOCKER, _AUTO_BLOCKER),
}
# Whoever made the phone, these of Android's codes name the cause.
_BY_CODE = {
    "INSTALL_FAILED_VERIFICATION_FAILURE": (
        'Play Protect blocked it. In Developer options, switch off "Verify apps over USB".'
    ),
    "INSTALL_FAILED_INSUFFICIENT_STORAGE": "Free some space on it.",
}


def to_allow_settings(device: Device) -> str:
    return _switches(device).settings


def to_allow_install(device: Device, code: str) -> str:
    return _BY_CODE.get(code) or _switches(device).install


def _switches(device: Device) -> _Switches:
    return _BY_MAKER.get(device.maker.lower(), _Switches())
