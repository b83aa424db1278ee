"""What the rows of `openssl speed` mean, after apps/speed.c."""

import re

from cipherclock import catalogue

_PRIME = [("secp160r1", 160), *((f"nistp{bits}", bits) for bits in (192, 224, 256, 384, 521))]
_BINARY = [(f"nist{kind}{bits}", bits) for kind in "kb" for bits in (163, 233, 283, 409, 571)]
_BRAINPOOL = [(f"brainpoolP{bits}{kind}1", bits) for bits in (256, 384, 512) for kind in "rt"]
_MONTGOMERY = [("X25519", 253), ("X448", 448)]
# `-mr` gives a curve as an index into a list that differs with the version and the build.
_CURVE_LISTS = (
    _PRIME + _BINARY + _BRAINPOOL + _MONTGOMERY,
    _PRIME + _BRAINPOOL + _MONTGOMERY,
    _PRIME + _BINARY + _MONTGOMERY,
)

OPERATION_OF_RATE = {
    "op/s": "agree",
    "sign/s": "sign",
    "verify/s": "verify",
    "encr./s": "encrypt",
    "decr./s": "decrypt",
    "keygens/s": "keygen",
    "encaps/s": "encapsulate",
    "decaps/s": "decapsulate",
}
_BULK_NAMES = {"des-ede3-cbc": "3des-192-cbc"}


def public_key_algorithm(label: str) -> str:
    """`ecdh-p256` for `256 bits ecdh (nistp256)`, and `rsa-2048` for `rsa 2048 bits`."""
    label = label.lower()
    if match := re.fullmatch(r"\d+ bits? (\w+) \((\S+)\)", label):
        scheme, curve = match.groups()
        if scheme == "eddsa" or curve in ("x25519", "x448"):
            return curve
        return "sm2" if scheme == "sm2" else f"{scheme}-{curve.removeprefix('nist')}"
    if match := re.fullmatch(r"([a-z]+) ?(\d+) bits?", label):
        return f"{match[1]}-{match[2]}"
    if match := re.fullmatch(r"(\d+) bits? (\w+)", label):
        return f"{match[2]}-{match[1]}"
    return label


def bulk_algorithm(label: str) -> str:
    """`hmac-sha256` for `hmac(sha256)`, and `aes-128-cbc` for `aes-128 cbc`."""
    name = label.lower().replace(" ", "-")
    if mac := re.fullmatch(r"(\w+)\((.+)\)", name):
        return f"{mac[1]}-{catalogue.algorithms.find(mac[2]) or mac[2]}"
    return _BULK_NAMES.get(name, name)


def machine_row(
    tag: str, cells: list[str], announced: dict[str, list[str]]
) -> tuple[str, list[str], list[str]] | None:
    """A line of `-mr` as the label, operations and rates of the same row in a table."""
    if len(cells) < 4 or not re.fullmatch(r"[0-9]{1,4}", cells[0]):
        return None
    index, bits, rates = int(cells[0]), cells[1], cells[2:]
    signing = ["sign", "verify"]
    match tag, len(rates):
        case "+F2", 2 | 4:
            return f"rsa {bits} bits", [*signing, "encrypt", "decrypt"][: len(rates)], rates
        case "+F3", 2:
            return f"dsa {bits} bits", signing, rates
        case "+F4", 2:
            return f"{bits} bits ecdsa ({_curve(index, bits)})", signing, rates
        case "+F5", 2:
            return f"{bits} bits ecdh ({_curve(index, bits)})", ["agree"], rates[:1]
        case "+F6" | "+F7", 3:
            scheme = "EdDSA" if tag == "+F6" else "SM2"
            return f"{bits} bits {scheme} ({rates[0]})", signing, rates[1:]
        case "+F8", 2:
            return f"{bits} bits ffdh", ["agree"], rates[:1]
        case "+F9", 2:
            name = announced["encaps"].pop(0) if announced["encaps"] else f"kem-{index}"
            return name, ["keygen", "encapsulate", "decapsulate"], cells[1:]
        case "+F10", 2:
            name = announced["signs"].pop(0) if announced["signs"] else f"signature-{index}"
            return name, ["keygen", *signing], cells[1:]
    return None


def _curve(index: int, bits: str) -> str:
    listed = [curves[index] for curves in _CURVE_LISTS if index < len(curves)]
    fitting = {name for name, size in listed if str(size) == bits}
    return fitting.pop() if len(fitting) == 1 else f"curve{index}-{bits}"
