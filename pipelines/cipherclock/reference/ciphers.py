"""Ciphers with and without authentication, by PyCryptodome.

The two streaming AEADs are put together from its parts, as libsodium and Tink document them.
"""

import struct
from typing import Any

from Crypto.Cipher import AES, ARC2, ARC4, DES, DES3, Ascon, Blowfish, ChaCha20, ChaCha20_Poly1305
from Crypto.Hash import SHA256, Poly1305
from Crypto.Protocol.KDF import HKDF, PBKDF1
from Crypto.Util.Padding import pad
from Crypto.Util.strxor import strxor

from cipherclock.catalogue import Algorithm
from cipherclock.reference import hashes

_BLOCK_CIPHERS: dict[str, Any] = {
    "3des": DES3,
    "aes": AES,
    "blowfish": Blowfish,
    "des": DES,
    "rc2": ARC2,
}

_SODIUM_HEADER_BYTES, _SODIUM_FINAL = 24, 3
_TINK_PREFIX_BYTES = 7


def block_bytes(algorithm: Algorithm) -> int:
    return 16 if algorithm.primitive in ("aes", "twofish") else 8


def encrypt(
    algorithm: Algorithm, key: bytes, nonce: bytes, plaintext: bytes, associated: bytes = b""
) -> bytes:
    """The ciphertext, followed by its tag if it has one."""
    cipher = _cipher(algorithm, key, nonce)
    if algorithm.padding != "none":
        # ISO 10126 allows any filler, and so the zeros of ANSI X9.23, which PKCS #5 forbids.
        style = "pkcs7" if algorithm.padding == "pkcs5" else "x923"
        plaintext = pad(plaintext, block_bytes(algorithm), style)
    if not algorithm.tag_bytes:
        return bytes(cipher.encrypt(plaintext))
    cipher.update(associated)
    return b"".join(cipher.encrypt_and_digest(plaintext))


def derive(
    algorithm: Algorithm, password: bytes, salt: bytes, iterations: int
) -> tuple[bytes, bytes]:
    """The key and the IV of a password-based scheme."""
    key_bytes, hashed = algorithm.key_bits // 8, hashes.new(algorithm.digest)
    wanted_bytes = key_bytes + block_bytes(algorithm)
    if algorithm.derivation == "pkcs5":
        both = PBKDF1(password, salt, wanted_bytes, iterations, hashed)
    else:
        # OpenSSL's EVP_BytesToKey, as Bouncy Castle and so Android run it: with one iteration.
        both = block = b""
        while len(both) < wanted_bytes:
            block = hashes.new("md5", block + password + salt).digest()
            both += block
    return both[:key_bytes], both[key_bytes:wanted_bytes]


def _cipher(algorithm: Algorithm, key: bytes, nonce: bytes) -> Any:
    match algorithm.primitive, algorithm.mode:
        case "ascon", _:
            return Ascon.new(key, nonce=nonce)
        case "chacha20" | "xchacha20", "poly1305":
            return ChaCha20_Poly1305.new(key=key, nonce=nonce)
        case "chacha20", _:
            return ChaCha20.new(key=key, nonce=nonce)
        case "rc4", _:
            return ARC4.new(key)
        case "rc2", "cbc":
            return ARC2.new(key, ARC2.MODE_CBC, iv=nonce, effective_keylen=algorithm.key_bits)
    module: Any = _BLOCK_CIPHERS.get(algorithm.primitive)
    match algorithm.mode if module else None:
        case "cbc" | "cts":
            return module.new(key, module.MODE_CBC, iv=nonce)
        case "cfb":
            return module.new(key, module.MODE_CFB, iv=nonce, segment_size=8 * module.block_size)
        case "ctr":
            return module.new(key, module.MODE_CTR, nonce=b"", initial_value=nonce)
        case "ecb":
            return module.new(key, module.MODE_ECB)
        case "gcm":
            return module.new(key, module.MODE_GCM, nonce=nonce, mac_len=algorithm.tag_bytes)
        case "gcm-siv":
            return module.new(key, module.MODE_GCM_SIV, nonce=nonce)
        case "ofb":
            return module.new(key, module.MODE_OFB, iv=nonce)
    raise NotImplementedError(f"{algorithm.name} is in the catalogue but has no reference")


def random_bytes(algorithm: Algorithm) -> int:
    """How many random bytes an AEAD that picks its own nonce draws for a message."""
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


def seal(
    algorithm: Algorithm, key: bytes, noise: bytes, plaintext: bytes, associated: bytes
) -> bytes:
    """The whole output of an AEAD that picks its own nonce, here from `noise`."""
    if algorithm.primitive == "secretstream":
        return _secretstream(algorithm.segment_bytes, key, noise, plaintext, associated)
    if algorithm.primitive == "gcm-hkdf-stream":
        return _gcm_hkdf(algorithm, key, noise, plaintext, associated)
    return noise + encrypt(algorithm, key, noise, plaintext, associated)


def _secretstream(
    segment_bytes: int, key: bytes, header: bytes, plaintext: bytes, associated: bytes
) -> bytes:
    subkey = _hchacha20(key, header[:16])
    sealed, chain = [header], header[16:]
    starts = range(0, max(len(plaintext), 1), segment_bytes)
    for count, start in enumerate(starts, 1):
        nonce = count.to_bytes(4, "little") + chain
        cipher = ChaCha20.new(key=subkey, nonce=nonce)
        # The first block makes Poly1305's key.
        cipher.seek(64)
        marked = cipher.encrypt(bytes([_SODIUM_FINAL * (start == starts[-1])]).ljust(64, b"\0"))
        body = cipher.encrypt(plaintext[start : start + segment_bytes])
        lengths = (size.to_bytes(8, "little") for size in (len(associated), 64 + len(body)))
        # The body's padding is as long as its last block, and not as what that block lacks.
        covered = [associated, bytes(-len(associated) % 16), marked, body, bytes(len(body) % 16)]
        poly1305 = Poly1305.new(key=subkey, cipher=ChaCha20, nonce=nonce)
        mac = poly1305.update(b"".join([*covered, *lengths])).digest()
        sealed += [marked[:1], body, mac]
        chain = strxor(chain, mac[:8])
    return b"".join(sealed)


def _hchacha20(key: bytes, nonce: bytes) -> bytes:
    """The first and last rows of a ChaCha20 block, less the state that was added to them."""
    cipher = ChaCha20.new(key=key, nonce=nonce[4:])
    cipher.seek(64 * int.from_bytes(nonce[:4], "little"))
    block = cipher.encrypt(bytes(64))
    rows = struct.unpack("<8I", block[:16] + block[48:])
    state = struct.unpack("<8I", b"expand 32-byte k" + nonce)
    return struct.pack("<8I", *((a - b) % 2**32 for a, b in zip(rows, state, strict=True)))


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
