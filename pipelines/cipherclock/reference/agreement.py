"""Key agreement: Diffie-Hellman in Python's integers, elliptic curves by PyCryptodome."""

from Crypto.IO import PKCS8
from Crypto.Protocol.DH import key_agreement
from Crypto.PublicKey import ECC
from Crypto.Util.asn1 import DerInteger, DerSequence

from cipherclock.catalogue import Algorithm
from cipherclock.reference import data
from cipherclock.reference.data import Proof, Words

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


def prove(algorithm: Algorithm, operation: str, size_bytes: int, seed: int) -> Proof:

    scalar_bytes = algorithm.key_bits // 8
    own = int.from_bytes(data.secret(scalar_bytes, algorithm.name))
    peers = [
        int.from_bytes(data.message(scalar_bytes, seed, at)) for at in range(data.CHALLENGE + 1)
    ]
    exchange = _finite_field if algorithm.primitive == "dh" else _curve
    keys, public_keys, shared = exchange(algorithm.key_bits, own, peers)
    inputs = {f"input{index}": public for index, public in enumerate(public_keys)}
    return Proof({**keys, "source": "given", "check": "digest"}, {**inputs, **data.expect(shared)})


def _finite_field(key_bits: int, own: int, peers: list[int]) -> tuple[Words, list[bytes], bytes]:
    size_bytes = key_bits // 8
    # With its top bit set, as some libraries take a time that follows the exponent's length.
    x = 2**255 + own % (Q - 2**255)
    keys = {
        "key.p": P.to_bytes(size_bytes),
        "key.g": G.to_bytes(size_bytes),
        "key.x": x.to_bytes(32),
        "key.private": PKCS8.wrap(DerInteger(x).encode(), _DH_OID, key_params=DerSequence([P, G])),
    }
    public = [pow(G, peer % (Q - 1) + 1, P) for peer in peers]
    shared = pow(public[data.CHALLENGE], x, P)
    return keys, [each.to_bytes(size_bytes) for each in public], shared.to_bytes(size_bytes)


def _curve(key_bits: int, own: int, peers: list[int]) -> tuple[Words, list[bytes], bytes]:
    def pair(scalar: int) -> ECC.EccKey:
        # Of full length, yet below the order of every NIST curve.
        return ECC.construct(
            curve=f"p{key_bits}", d=2 ** (key_bits - 1) + scalar % 2 ** (key_bits - 2)
        )

    mine, public = pair(own), [pair(peer).public_key() for peer in peers]
    shared = key_agreement(static_priv=mine, static_pub=public[data.CHALLENGE], kdf=bytes)
    keys = {"key.private": mine.export_key(format="DER")}
    return keys, [each.export_key(format="SEC1") for each in public], shared
