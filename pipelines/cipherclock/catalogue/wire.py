"""How many bytes an algorithm's public key, ciphertext and signature take when they are sent."""

from typing import NamedTuple

from cipherclock.catalogue import Algorithm

_DSA_ORDER_BYTES = 32


class Sizes(NamedTuple):
    """Of the bare values, without DER or a certificate around them; 0 where there is none."""

    public_key_bytes: int = 0
    ciphertext_bytes: int = 0
    signature_bytes: int = 0


def sizes(algorithm: Algorithm) -> Sizes:
    number_bytes, signs = -(-algorithm.key_bits // 8), algorithm.family == "signature"
    match algorithm.primitive:
        case "rsa":
            encrypts = algorithm.family == "public-encryption"
            return Sizes(number_bytes, number_bytes * encrypts, number_bytes * signs)
        case "ec":
            # An uncompressed point, and the pair r and s.
            return Sizes(1 + 2 * number_bytes, 0, 2 * number_bytes * signs)
        case "dh" | "dsa":
            return Sizes(number_bytes, 0, 2 * _DSA_ORDER_BYTES * signs)
    return Sizes(algorithm.public_key_bytes, algorithm.ciphertext_bytes, algorithm.signature_bytes)
