"""The switch that lifts a refusal, which each maker of phones names and hides in its own way."""

from typing import NamedTuple

from cipherclock.raw.facts import Device


class _Switches(NamedTuple):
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
