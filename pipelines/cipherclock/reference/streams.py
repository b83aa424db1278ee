"""AEADs that pick their own nonce, put together from PyCryptodome's parts.

The two streams follow the formats that libsodium and Tink document.
"""

from Crypto.Cipher import AES, ChaCha20
from Crypto.Hash import SHA256
from Crypto.Hash.Poly1305 import Poly1305_MAC
from Crypto.Protocol.KDF import HKDF
from Crypto.Util.strxor import strxor

from cipherclock.catalogue import Algorithm
from cipherclock.reference import ciphers

_SODIUM_HEADER_BYTES, _SODIUM_FINAL = 24, 3
_TINK_PREFIX_BYTES = 7


def random_bytes(algorithm: Algorithm) -> int:
    """How many it draws for a message."""
    of_stream = {
        "secretstream": _SODIUM_HEADER_BYTES,
        "gcm-hkdf-stream": algorithm.key_bits // 8 + _TINK_PREFIX_BYTES,
    }
    return of_stream.get(algorithm.primitive, algorithm.nonce_bytes)


def sealed_bytes(algorithm: Algorithm, size_bytes: int) -> int:
    header_bytes, tag_bytes = random_bytes(algorithm), algorithm.tag_bytes
    if algorithm.primitive == "secretstream":
        segments = max(1, -(-size_bytes // algorithm.segment_bytes))
        return header_bytes + size_bytes + segments * (1 + tag_bytes)
    if algorithm.primitive == "gcm-hkdf-stream":
        # A byte gives the header's length, and the header shortens the first segment.
        all_bytes = 1 + header_bytes + size_bytes
        return all_bytes + -(-all_bytes // (algorithm.segment_bytes - tag_bytes)) * tag_bytes
    return header_bytes + size_bytes + tag_bytes


def encrypt(
    algorithm: Algorithm, key: bytes, noise: bytes, plaintext: bytes, associated: bytes
) -> bytes:
    if algorithm.primitive == "secretstream":
        return _secretstream(algorithm.segment_bytes, key, noise, plaintext, associated)
    if algorithm.primitive == "gcm-hkdf-stream":
        return _gcm_hkdf(algorithm, key, noise, plaintext, associated)
    return noise + ciphers.encrypt(algorithm, key, noise, plaintext, associated)


def _secretstream(
    segment_bytes: int, key: bytes, header: bytes, plaintext: bytes, associated: bytes
) -> bytes:
    subkey = bytes(ChaCha20._HChaCha20(key, header[:16]))
    sealed, chain = [header], header[16:]
    starts = range(0, max(len(plaintext), 1), segment_bytes)
    for count, start in enumerate(starts, 1):
        cipher = ChaCha20.new(key=subkey, nonce=count.to_bytes(4, "little") + chain)
        mac_key = cipher.encrypt(bytes(64))
        marked = cipher.encrypt(bytes([_SODIUM_FINAL * (start == starts[-1])]).ljust(64, b"\0"))
        body = cipher.encrypt(plaintext[start : start + segment_bytes])
        lengths = (size.to_bytes(8, "little") for size in (len(associated), 64 + len(body)))
        # The body's padding is as long as its last block, and not as what that block lacks.
        covered = [associated, bytes(-len(associated) % 16), marked, body, bytes(len(body) % 16)]
        mac = Poly1305_MAC(mac_key[:16], mac_key[16:32], b"".join([*covered, *lengths])).digest()
        sealed += [marked[:1], body, mac]
        chain = strxor(chain, mac[:8])
    return b"".join(sealed)


def _gcm_hkdf(
    algorithm: Algorithm, key: bytes, noise: bytes, plaintext: bytes, associated: bytes
) -> bytes:
    salt, prefix = noise[:-_TINK_PREFIX_BYTES], noise[-_TINK_PREFIX_BYTES:]
    derived = HKDF(key, len(key), salt, SHA256, context=associated)
    header = bytes([1 + len(noise)]) + noise
    step = algorithm.segment_bytes - algorithm.tag_bytes
    sealed, starts = [header], range(-len(header), len(plaintext), step)
    for number, start in enumerate(starts):
        nonce = prefix + number.to_bytes(4) + bytes([start == starts[-1]])
        cipher = AES.new(derived, AES.MODE_GCM, nonce=nonce)
        sealed += cipher.encrypt_and_digest(plaintext[max(start, 0) : start + step])
    return b"".join(sealed)
