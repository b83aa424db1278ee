"""The host's answers against published vectors, most of them from `cryptography_vectors`."""

import random
import re
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import cryptography_vectors
import pytest
from Crypto.Protocol.DH import import_x25519_private_key, import_x25519_public_key
from Crypto.PublicKey import ECC, MLDSA, MLKEM, RSA, SLHDSA
from Crypto.Signature import mldsa
from cryptography.hazmat.primitives import hashes as pyca_hashes
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from cipherclock import catalogue
from cipherclock.catalogue import ALGORITHMS
from cipherclock.reference import (
    ciphers,
    hashes,
    keys,
    public_key,
)

ROOT = Path(cryptography_vectors.__file__).parent
unhex = bytes.fromhex


def records(name, last, limit=20):
    """Each record is every `name = value` so far, taken when the name `last` comes."""
    found, fields = [], {}
    for key, value in re.findall(
        r"(?m)^(\w+) *= *(\S*)", (ROOT / name).read_text().split("[DECRYPT]")[0]
    ):
        fields[key.lower()] = value
        if key.lower() == last:
            found.append(dict(fields))
    assert found
    return found[:: max(1, len(found) // limit)]


@pytest.mark.parametrize(
    ("algorithm", "name"),
    [
        ("aes-128-cbc", "AES/CBC/CBCMMT128.rsp"),
        ("aes-192-cfb", "AES/CFB/CFB128MMT192.rsp"),
        ("aes-256-ctr", "AES/CTR/aes-256-ctr.txt"),
        ("aes-256-ecb", "AES/ECB/ECBMMT256.rsp"),
        ("aes-128-ofb", "AES/OFB/OFBMMT128.rsp"),
        ("des-cbc", "3DES/CBC/TCBCvarkey.rsp"),
        ("3des-128-cfb", "3DES/CFB/TCFB64MMT2.rsp"),
        ("3des-192-ecb", "3DES/ECB/TECBMMT3.rsp"),
        ("3des-192-ofb", "3DES/OFB/TOFBMMT3.rsp"),
        ("blowfish-128-cbc", "Blowfish/bf-cbc.txt"),
        ("blowfish-128-cfb", "Blowfish/bf-cfb.txt"),
        ("blowfish-64-ecb", "Blowfish/bf-ecb.txt"),
        ("rc4-40", "ARC4/rfc-6229-40.txt"),
        ("rc4-256", "ARC4/rfc-6229-256.txt"),
        ("chacha20", "ChaCha20/rfc7539.txt"),
        ("pbe-sha-rc2-128", "RC2/rc2-cbc.txt"),
    ],
)
def test_ciphers(algorithm, name):
    facts = replace(ALGORITHMS[algorithm], padding="none")
    for each in records(f"ciphers/{name}", "ciphertext"):
        key = (
            each.get("key")
            or each.get("keys")
            or (each["key1"] + each["key2"] + each["key3"])[: facts.key_bits // 4]
        )
        skipped = bytes(int(each.get("offset", 0)) + 64 * int(each.get("initial_block_counter", 0)))
        nonce = unhex(each.get("iv") or each.get("nonce", ""))
        sealed = ciphers.encrypt(facts, unhex(key), nonce, skipped + unhex(each["plaintext"]))
        assert sealed[len(skipped) :] == unhex(each["ciphertext"])


def test_aeads():
    for each in records("ciphers/AES/GCM/gcmEncryptExtIV256.rsp", "tag", 100):
        sealed = ciphers.encrypt(
            ALGORITHMS["aes-256-gcm"], *(unhex(each[n]) for n in ("key", "iv", "pt", "aad"))
        )
        assert sealed.startswith(unhex(each["ct"] + each["tag"]))
    each = records("ciphers/ChaCha20Poly1305/openssl.txt", "ciphertext")[0]
    parts = (unhex(each[name]) for name in ("key", "iv", "plaintext", "aad"))
    assert ciphers.encrypt(ALGORITHMS["chacha20-poly1305"], *parts) == unhex(
        each["ciphertext"] + each["tag"]
    )
    # The first known answer of Ascon-AEAD128's reference implementation.
    sealed = ciphers.encrypt(
        ALGORITHMS["ascon-aead128"], bytes(range(16)), bytes(range(16, 32)), b""
    )
    assert sealed == unhex("4f9c278211bec9316bf68f46ee8b2ec6")


@pytest.mark.parametrize(
    ("digest", "name"),
    [
        ("md5", "MD5/rfc-1321.txt"),
        ("sha-1", "SHA1/SHA1ShortMsg.rsp"),
        *((f"sha-{bits}", f"SHA2/SHA{bits}ShortMsg.rsp") for bits in (224, 256, 384, 512)),
        *((f"sha3-{bits}", f"SHA3/SHA3_{bits}ShortMsg.rsp") for bits in (224, 256, 384, 512)),
    ],
)
def test_hashes(digest, name):
    for each in records(f"hashes/{name}", "md"):
        message = unhex(each["msg"]) if int(each["len"]) else b""
        assert hashes.new(digest, message).digest() == unhex(each["md"])


def test_hmac_and_pbkdf2():
    for each in records("HMAC/rfc-4231-sha256.txt", "md"):
        assert hashes.mac("sha-256", unhex(each["key"]), unhex(each["msg"])) == unhex(each["md"])
    for each in records("KDF/rfc-6070-PBKDF2-SHA1.txt", "derived_key")[:3]:
        derived = hashes.derive(
            "sha-1", each["password"].encode(), each["salt"].encode(), int(each["iterations"])
        )
        assert derived == unhex(each["derived_key"])


@pytest.mark.parametrize(("padding", "name"), [("pkcs1", "SigGen15"), ("pss", "SigGenPSS")])
def test_rsa_signatures(padding, name):
    checked = 0
    for each in records(f"asymmetric/RSA/FIPS_186-2/{name}_186-2.txt", "s", 25):
        algorithm = ALGORITHMS[f"rsa-2048-{padding}-{each['shaalg'].lower()}"]
        salt = unhex(each.get("saltval", ""))
        if padding == "pss" and len(salt) != algorithm.digest_bytes:
            continue
        key = RSA.construct([int(each[part], 16) for part in "ned"], consistency_check=False)
        assert public_key.sign(algorithm, key, unhex(each["msg"]), BytesIO(salt).read) == unhex(
            each["s"]
        )
        checked += 1
    assert checked >= 5


def test_rsa_oaep():
    text = (ROOT / "asymmetric/RSA/pkcs-1v2-1d2-vec/oaep-vect.txt").read_text()

    def first(heading):
        return unhex(re.search(rf"# {heading}:\s*([0-9a-f\s]+)", text)[1])

    key = RSA.construct((int.from_bytes(first("Modulus")), int.from_bytes(first("Exponent"))))
    algorithm, noise = ALGORITHMS["rsa-1024-oaep-sha1"], BytesIO(first("Seed")).read
    assert public_key.encrypt(algorithm, key, first("Message"), noise) == first("Encryption")


@pytest.mark.parametrize("bits", [224, 256, 384, 521])
def test_ecdsa_signatures_convince_another_library(bits):
    algorithm = ALGORITHMS[f"ecdsa-p{bits}-sha256"]
    signature = public_key.sign(
        algorithm, keys.pair(algorithm), b"text", random.Random(1).randbytes
    )
    public = serialization.load_der_public_key(keys.parts(algorithm)["key.public"])
    assert public.verify(signature, b"text", ec.ECDSA(pyca_hashes.SHA256())) is None


def test_the_group_is_rfc_5114s():
    each = records("asymmetric/DH/RFC5114.txt", "z")[-1]
    assert [int(each[name], 16) for name in "pgq"] == [keys.P, keys.G, keys.Q]


def test_curve_25519():
    for each in records("asymmetric/X25519/rfc7748.txt", "output_u"):
        own = import_x25519_private_key(unhex(each["input_scalar"]))
        assert public_key.shared(own, import_x25519_public_key(unhex(each["input_u"]))) == unhex(
            each["output_u"]
        )
    for line in (ROOT / "asymmetric/Ed25519/sign.input").read_text().splitlines()[:20]:
        secret, _, message, signed = map(unhex, line.split(":")[:4])
        key = ECC.construct(curve="ed25519", seed=secret[:32])
        assert public_key.sign(ALGORITHMS["ed25519"], key, message, None) == signed[:64]


def test_nist_curves_agree():
    name = "asymmetric/ECDH/KASValidityTest_ECCStaticUnified_NOKC_ZZOnly_init.fax"
    sound = [
        each
        for each in records(name, "result", 1000)
        if each["result"] == "P" and len(each["z"]) in (64, 96)
    ]
    assert len(sound) >= 10
    for each in sound:
        curve = f"p{4 * len(each['z'])}"
        own = ECC.construct(curve=curve, d=int(each["dsiut"], 16))
        peer = ECC.construct(
            curve=curve, point_x=int(each["qscavsx"], 16), point_y=int(each["qscavsy"], 16)
        )
        assert public_key.shared(own, peer) == unhex(each["z"])


@pytest.mark.parametrize("size", [512, 768, 1024])
def test_ml_kem(size):
    for each in records(f"asymmetric/MLKEM/kat_MLKEM_{size}.rsp", "ss", 5):
        chosen = keys.pair(ALGORITHMS[f"ml-kem-{size}"]).param_set
        key = MLKEM.construct(param_set=chosen, seed=unhex(each["d"] + each["z"]))
        assert public_key.encapsulate(key, unhex(each["msg"])) == (
            unhex(each["ct"]),
            unhex(each["ss"]),
        )


@pytest.mark.parametrize("size", [44, 65, 87])
def test_ml_dsa(size):
    # Their signatures have a context, which ours lack, so they vouch for the scheme that signs.
    for each in records(f"asymmetric/MLDSA/kat_MLDSA_{size}_det_pure.rsp", "ctx", 5):
        chosen = keys.pair(ALGORITHMS[f"ml-dsa-{size}"]).param_set
        key = MLDSA.construct(param_set=chosen, seed=unhex(each["xi"]))
        assert key.pk == unhex(each["pk"])
        signer = mldsa.new(key, context=unhex(each["ctx"]), deterministic=True)
        assert unhex(each["sm"]).startswith(signer.sign(unhex(each["msg"])))


@pytest.mark.parametrize(
    ("name", "seeds", "root"),
    [
        # The self-tests of BoringSSL's and OpenSSL's FIPS modules.
        ("slh-dsa-sha2-128s", "00" * 48, "be6bd7e8e198eaf62d572f13fc79f26f"),
        (
            "slh-dsa-sha2-128f",
            "aed6f6f5c5408bbffa1136bc9049a7014d4ce0711e176a0c8a023508a692c207"
            "74d98d5000af53b98f36389a1292bed3",
            "f4a650c56c426fcfdb88e3355459440c",
        ),
    ],
)
def test_slh_dsa_keys(name, seeds, root):
    chosen = keys.pair(ALGORITHMS[name]).param_set
    key = SLHDSA.generate(param_set=chosen, randfunc=BytesIO(unhex(seeds)).read)
    assert key.sk == unhex(seeds + root)


def test_gcm_siv_and_xchacha():
    for each in records("ciphers/AES/GCM-SIV/openssl.txt", "ciphertext", 100)[:5]:
        parts = (unhex(each[name]) for name in ("key", "iv", "plaintext"))
        sealed = ciphers.encrypt(ALGORITHMS["aes-128-gcm-siv"], *parts)
        assert sealed == unhex(each["ciphertext"] + each["tag"])
    # draft-irtf-cfrg-xchacha-03, A.3.1.
    text = b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the "
    sealed = ciphers.encrypt(
        ALGORITHMS["xchacha20-poly1305"],
        bytes(range(0x80, 0xA0)),
        bytes(range(0x40, 0x58)),
        text + b"future, sunscreen would be it.",
        unhex("50515253c0c1c2c3c4c5c6c7"),
    )
    assert sealed[-16:] == unhex("c0875924c1c7987947deafd8780acf49")


def test_hkdf_and_argon2id():
    # RFC 5869's third case has no info, as ours has none.
    each = records("KDF/rfc-5869-HKDF-SHA256.txt", "okm")[2]
    derived = hashes.derive_secret(ALGORITHMS["hkdf-sha256"], unhex(each["ikm"]), b"")
    assert derived == unhex(each["okm"])[:32]
    text = (ROOT / "KDF/argon2id.txt").read_text()
    cases = [dict(re.findall(r"(\w+) = ?(\w*)", each)) for each in text.split("COUNT")[1:]]
    plain = [each for each in cases if each["lanes"] == "1" and not {"ad", "secret"} & set(each)]
    assert plain
    for each in plain[:2]:
        costs = {"passes": "iter", "memory_kib": "memcost", "secret_bytes": "length"}
        facts = replace(ALGORITHMS["argon2id"], **{n: int(each[word]) for n, word in costs.items()})
        assert hashes.derive_secret(facts, unhex(each["pass"]), unhex(each["salt"])) == unhex(
            each["output"]
        )


@pytest.mark.parametrize("name", ["xchacha20-poly1305-stream", "aes-256-gcm-hkdf-stream"])
@pytest.mark.parametrize("size_bytes", [1, 4040, 4041, 4096, 4097, 8120, 8121])
def test_a_streams_length_is_foreseen(name, size_bytes):
    facts = ALGORITHMS[name]
    sealed = ciphers.seal(
        facts, bytes(32), bytes(ciphers.random_bytes(facts)), bytes(size_bytes), b""
    )
    assert len(sealed) == ciphers.sealed_bytes(facts, size_bytes)


@pytest.mark.parametrize(
    "facts",
    [each for each in ALGORITHMS.values() if each.public_key_bytes],
    ids=lambda each: each.name,
)
def test_the_catalogues_sizes_are_those_of_real_keys_and_outputs(facts):
    key, sizes = keys.pair(facts), catalogue.wire_sizes(facts)
    assert len(keys.parts(facts)["key.point"]) == sizes.public_key_bytes
    if facts.family == "kem":
        made = public_key.encapsulate(key, bytes(32))
        assert [*map(len, made)] == [sizes.ciphertext_bytes, facts.secret_bytes]
    if facts.family == "signature":
        assert len(public_key.sign(facts, key, b"text", None)) == sizes.signature_bytes
