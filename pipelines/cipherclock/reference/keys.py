"""The fixed key pairs of the public-key algorithms, and their parts as adapters read them."""

import itertools
import math
import random
from datetime import UTC, datetime
from functools import cache
from io import BytesIO
from typing import Any, NamedTuple

from Crypto.IO import PKCS8
from Crypto.Math.Primality import test_probable_prime
from Crypto.Protocol.DH import import_x25519_private_key
from Crypto.PublicKey import DSA, ECC, MLDSA, MLKEM, RSA, SLHDSA
from Crypto.Util.asn1 import DerInteger, DerSequence
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from cipherclock.catalogue import Algorithm, known_answers
from cipherclock.reference import data
from cipherclock.reference.data import Words

# RFC 5114, section 2.3: the prime, the generator and the generator's order.
P = int(
    "87A8E61DB4B6663CFFBBD19C651959998CEEF608660DD0F25D2CEED4435E3B00"
    "E00DF8F1D61957D4FAF7DF4561B2AA3016C3D91134096FAA3BF4296D830E9A7C"
    "209E0C6497517ABD5A8A9D306BCF67ED91F9E6725B4758C022E0B1EF4275BF7B"
    "6C5BFC11D45F9088B941F54EB1E59BB8BC39A0BF12307F5C4FDB70C581B23F76"
    "B63ACAE1CAA6B7902D52526735488A0EF13C6D9A51BFA4AB3AD8347796524D8E"
    "F6A167B5A41825D967E144E5140564251CCACB83E6B486F6B3CA3F7971506026"
    "C0B857F689962856DED4010ABD0BE621C3A3960A54E710C375F26375D7014103"
    "A4B54330C198AF126116D2276E11715F693877FAD7EF09CADB094AE91E1A1597",
    16,
)
G = int(
    "3FB32C9B73134D0B2E77506660EDBD484CA7B18F21EF205407F4793A1A0BA125"
    "10DBC15077BE463FFF4FED4AAC0BB555BE3A6C1B0C6B47B1BC3773BF7E8C6F62"
    "901228F8C28CBB18A55AE31341000A650196F931C77A57F2DDF463E5E9EC144B"
    "777DE62AAAB8A8628AC376D282D6ED3864E67982428EBC831D14348F6F2F9193"
    "B5045AF2767164E1DFC967C1FB3F2E55A4BD1BFFE83B9C80D052B985D182EA0A"
    "DB2A3B7313D3FE14C8484B1E052588B9B7D2BBD2DF016199ECD06E1557CD0915"
    "B3353BBB64E0EC377FD028370DF92B52C7891428CDC67EB6184B523D1DB246C3"
    "2F63078490F00EF8D647D148D47954515E2327CFEF98C582664B4C0F6CC41659",
    16,
)
Q = 0x8CF83642A709A097B447997640129DA299B1A47D1EB3750BA308B0FE64F5FBD3
_DH_OID = "1.2.840.113549.1.3.1"
_RSA_EXPONENT = 65537
# Ruling these out first spares six in seven of the slow tests for a prime.
_SMALL_FACTORS = math.lcm(*range(1, 3000))


class Hybrid(NamedTuple):
    lattice: Any
    curve: ECC.EccKey


def pair(algorithm: Algorithm, is_other: bool = False) -> Any:
    return _pair(algorithm.primitive, algorithm.key_bits, is_other)


def parts(algorithm: Algorithm) -> Words:
    return _parts(algorithm.primitive, algorithm.key_bits, False)


def other_parts(algorithm: Algorithm, own: Words) -> Words:
    """A second key in the same parts as `own`, under the launch line's names for it."""
    if isinstance(secret := own.get("key.secret"), bytes):
        # Backwards, a password is still made of letters.
        return {"other.secret": secret[::-1]}
    if algorithm.primitive == "ecies":
        known = known_answers.table()[algorithm.name]
        return {
            f"other.{part}": bytes.fromhex(known[f"other_{part}"]) for part in ("private", "public")
        }
    found = _parts(algorithm.primitive, algorithm.key_bits, True)
    return {name.replace("key.", "other."): part for name, part in found.items()}


def on_curve(key_bits: int, scalar: int) -> ECC.EccKey:
    # Of full length, yet below the order of every NIST curve.
    return ECC.construct(curve=f"p{key_bits}", d=2 ** (key_bits - 1) + scalar % 2 ** (key_bits - 2))


def of_kem(primitive: str, seed: bytes) -> Any:
    """The pair that 64 bytes give."""
    if primitive == "x25519-ml-kem-768":
        return Hybrid(of_kem("ml-kem-768", seed), import_x25519_private_key(seed[:32]))
    return MLKEM.construct(param_set=getattr(MLKEM, primitive.upper().replace("-", "_")), seed=seed)


def point(key: Any) -> bytes:
    """A KEM's public key, as a peer sends it."""
    if isinstance(key, Hybrid):
        return point(key.lattice) + key.curve.public_key().export_key(format="raw")
    return bytes(key.ek)


def group_exponent(is_other: bool = False) -> int:
    # With its top bit set, as some libraries take a time that follows the exponent's length.
    noise = data.secret(256, "dh-2048" + " other" * is_other)
    return 2**255 + int.from_bytes(noise) % (Q - 2**255)


@cache
def _pair(primitive: str, key_bits: int, is_other: bool) -> Any:
    seed = data.secret(66, primitive + " other" * is_other)
    named = primitive.upper().replace("-", "_")
    match primitive:
        case "rsa":
            return _rsa(key_bits, key_bits + is_other)
        case "ec":
            return on_curve(key_bits, int.from_bytes(seed))
        case "dsa":
            x = group_exponent(is_other)
            return DSA.construct((pow(G, x, P), G, P, Q, x), consistency_check=False)
        case "ed25519":
            return ECC.construct(curve="ed25519", seed=seed[:32])
        case "x25519":
            return import_x25519_private_key(_clamped(seed[:32]))
        case "ml-dsa-44" | "ml-dsa-65" | "ml-dsa-87":
            return MLDSA.construct(param_set=getattr(MLDSA, named), seed=seed[:32])
        case "ml-kem-512" | "ml-kem-768" | "ml-kem-1024":
            return of_kem(primitive, seed[:64])
        case "slh-dsa-sha2-128s" | "slh-dsa-sha2-128f":
            chosen = getattr(SLHDSA, named[:-1] + primitive[-1])
            return SLHDSA.generate(param_set=chosen, randfunc=BytesIO(seed).read)
        case "x25519-ml-kem-768":
            return Hybrid(_pair("ml-kem-768", 0, is_other), _pair("x25519", 0, is_other))
    raise NotImplementedError(f"{primitive} is in the catalogue but has no reference key")


def _clamped(scalar: bytes) -> bytes:
    """With the bits that X25519 ignores as RFC 7748 sets them; some libraries insist."""
    return bytes([scalar[0] & 248, *scalar[1:31], scalar[31] & 127 | 64])


def _rsa(key_bits: int, seed: int) -> RSA.RsaKey:
    # RSA.generate refuses the studies' shortest keys, and takes seconds for the longest.
    noise, prime_bits = random.Random(seed), key_bits // 2
    candidates = (noise.getrandbits(prime_bits) | 3 << prime_bits - 2 for _ in itertools.count())
    primes = (
        each
        for each in candidates
        if math.gcd(each, _SMALL_FACTORS) == 1
        and each % _RSA_EXPONENT != 1
        and test_probable_prime(each, noise.randbytes)
    )
    p, q = next(primes), next(primes)
    d = pow(_RSA_EXPONENT, -1, math.lcm(p - 1, q - 1))
    return RSA.construct((p * q, _RSA_EXPONENT, d, p, q), consistency_check=False)


@cache
def _parts(primitive: str, key_bits: int, is_other: bool) -> Words:
    if primitive == "dh":
        return _group_parts(key_bits // 8, group_exponent(is_other))
    key = _pair(primitive, key_bits, is_other)
    if isinstance(key, Hybrid):
        return _hybrid_parts(key)
    public = key.public_key().export_key(format="DER")
    private = key.export_key(format="DER", **({"pkcs": 8} if primitive == "rsa" else {}))
    more: dict[str, bytes] = {}
    match primitive:
        case "rsa" | "ec":
            more = {"key.certificate": _certificate(public)}
        case "dsa":
            more = {"key.traditional": key.export_key(format="DER", pkcs8=False)}
        case "ed25519" | "x25519":
            more = {"key.seed": key.seed, "key.point": key.public_key().export_key(format="raw")}
            more["key.certificate"] = _certificate(public)
        case _ if primitive.startswith("ml-dsa"):
            more = {"key.seed": key.seed, "key.point": key.pk}
        case _ if primitive.startswith("ml-kem"):
            more = {"key.seed": key.seed, "key.point": key.ek}
        case _:
            more = {"key.seed": key.sk, "key.point": key.pk}
    return {"key.private": private, "key.public": public, **more}


def _hybrid_parts(key: Hybrid) -> Words:
    """It has no DER, so `private` and `public` are its bare bytes too."""
    return {
        "key.seed": key.lattice.seed + key.curve.seed,
        "key.private": key.lattice.expanded_dk + key.curve.seed,
        **dict.fromkeys(("key.point", "key.public"), point(key)),
    }


def _group_parts(size_bytes: int, x: int) -> Words:
    return {
        "key.p": P.to_bytes(size_bytes),
        "key.g": G.to_bytes(size_bytes),
        "key.x": x.to_bytes(32),
        "key.private": PKCS8.wrap(DerInteger(x).encode(), _DH_OID, key_params=DerSequence([P, G])),
    }


def _certificate(public: bytes) -> bytes:
    """A Java key store takes a private key only with a certificate. Nothing verifies it."""
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "cipherclock")])
    start, end = (datetime(year, 1, 1, tzinfo=UTC) for year in (2000, 2049))
    subject: Any = serialization.load_der_public_key(public)
    signer = serialization.load_der_private_key(_pair("rsa", 1024, False).export_key("DER"), None)
    assert isinstance(signer, RSAPrivateKey)
    unsigned = x509.CertificateBuilder(name, name, subject, 1, start, end)
    return unsigned.sign(signer, hashes.SHA256()).public_bytes(serialization.Encoding.DER)
