import json
import re

import pytest

from cipherclock.common.errors import InputError


def google(*names):
    return json.dumps({"benchmarks": [{"name": name, "real_time": 5} for name in names]})


def jetpack(*names):
    metrics = {"timeNs": {"runs": [5]}}
    pairs = (name.split("#") for name in names)
    entries = [{"className": owner, "name": name, "metrics": metrics} for owner, name in pairs]
    return json.dumps({"benchmarks": entries})


def named(table):
    columns = ["library", "algorithm", "operation", "size_bytes", "variant"]
    return [" ".join(map(str, row)).strip() for row in table[columns].itertuples(index=False)]


@pytest.mark.parametrize(
    ("content", "meaning"),
    [
        (google("BM_SpeedHash/sha256/InputSize:16"), "unknown sha-256 hash 16"),
        (google("BM_SpeedECDH/p256/threads:1"), "unknown ecdh-p256 agree 0"),
        (google("BM_mbedTLS_AES256GCM_Decrypt/4096"), "mbedtls aes-256-gcm decrypt 4096"),
        (google("wolfssl_md5_16KiB_unrolled"), "wolfcrypt md5 hash 16384 unrolled"),
        (google("aes_128_ctr/64"), "unknown aes-128-ctr unknown 64"),
        (google("AesFixture/aes128GcmSeal/64"), "unknown aes-128-gcm encrypt 64 fixture"),
        (google("sort/64"), "unknown sort unknown 0 64"),
        (google("file_open"), "unknown file_open unknown 0"),
        (jetpack("a.Md5Benchmark#testMd5_1024"), "unknown md5 hash 1024"),
        (jetpack("a.Bench#sha256[size=1,024, warm=yes]"), "unknown sha-256 hash 1024 warm=yes"),
        (
            jetpack("a.Bench#encrypt[algorithm=ChaCha20-Poly1305,keySize=256]"),
            "unknown chacha20-poly1305 encrypt 0",
        ),
        (
            jetpack("a.Bench#decrypt[cipher=AES/CBC/PKCS5Padding,keySize=128,provider=Tink]"),
            "tink aes-128-cbc-pkcs5 decrypt 0",
        ),
        (
            jetpack("a.Bench#aes128GcmEncryptDecrypt[size=16]"),
            "unknown aes-128-gcm unknown 16 encrypt decrypt",
        ),
    ],
)
def test_names_and_parameters_say_what_was_measured(load, content, meaning):
    assert named(load(content)) == [meaning]


@pytest.mark.parametrize(
    ("name", "not_this"),
    [
        ("BM_SpeedAEAD/seal_aes_128_gcm_siv", "aes-128-gcm"),
        ("BM_SpeedAEAD/seal_aes_128_cbc_sha256", "aes-128-cbc"),
        ("seal_xchacha20_poly1305", "chacha20-poly1305"),
        ("sealXChaCha20Poly1305", "chacha20-poly1305"),
        ("hmacSha256", "sha-256"),
        ("BM_SpeedECDH/p384", "ecdh-p256"),
        ("ecdh", "ecdh-p256"),
        ("rsa_2048_oaep_sha512", "rsa-2048-oaep-sha1"),
        ("rsaOaep/4096", "rsa-2048-oaep-sha1"),
    ],
)
def test_a_related_algorithm_is_not_taken_for_a_known_one(load, name, not_this):
    assert load(google(name)).algorithm[0] != not_this


def test_benchmarks_that_read_alike_stay_apart_at_every_size(load):
    table = load(jetpack("old.B#md5[size=1]", "old.B#md5[size=2]", "new.B#md5[size=1]"))
    assert table.variant[0] == table.variant[1] != table.variant[2]


def test_junit_indices_are_not_sizes(load):
    assert set(load(jetpack("a.B#md5[0]", "a.B#md5[1]")).size_bytes) == {0}


def test_a_mapping_overrides_only_what_it_matches(load, fixture):
    table = load(fixture("google.json"), fixture("mapping.yaml"))
    assert named(table)[1:] == [
        "boringssl aes-128-gcm decrypt 1350",
        "wolfcrypt chacha20-poly1305 encrypt 64",
        "wolfcrypt chacha20-poly1305 encrypt 512",
    ]
    assert set(table.device) == {"Pixel 7"}
    assert table.hardware.tolist() == ["auto", "auto", "off", "off"]


@pytest.mark.parametrize(
    ("names", "pattern", "meaning"),
    [
        (["f/32/7/32", "f/64/7/32"], "F/{size}/*", "unknown f unknown {} 7 32"),
        (["fib_32", "fib_64"], "*_{size}", "unknown fib unknown {}"),
    ],
)
def test_a_matched_size_leaves_one_series(load, names, pattern, meaning):
    table = load(google(*names), f"benchmark: '{pattern}'")
    assert named(table) == [meaning.format(32), meaning.format(64)]


def test_brackets_are_literal_and_the_later_rule_wins(load):
    mapping = "- size: 1KiB\n- {benchmark: '*[1]', size: 2KiB}\n- {file: other*, size: 3}"
    assert load(jetpack("a.B#f[0]", "a.B#f[1]"), mapping).size_bytes.tolist() == [1024, 2048]


def test_a_mapping_cannot_pool_two_benchmarks(load):
    assert load(google("md5", "g"), "{algorithm: md5, operation: hash}").variant.nunique() == 2


def test_a_rule_that_fits_nothing_is_reported(load, capsys):
    load(google("a" * 900), "\n- {benchmark: '*a*a*a*a*a*a*a*a*a*b', library: x}")
    assert "map:2: the rule fits nothing" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("# none", "has no rules"),
        ("- device: a\n  algoritm: b", 'map:2: unknown key "algoritm". Did you mean "algorithm"?'),
        ("device: a\ndevice: b", "map:2: device is given twice"),
        ("- benchmark: *seal", "map:1: not valid YAML"),
        ("- benchmark: f", "map:1: the rule sets nothing"),
        ("device: [a]", "map:1: device must be one value"),
        ("- a", "map:1: this is not a rule"),
        ("\nsize: big", 'map:2: the size "big"'),
        ("kind: tablet", 'map:1: kind "tablet"'),
        ('device: "\\UFFFFFFFF"', "map"),
        pytest.param("[" * 5000, "nested", id="deep"),
    ],
)
def test_a_bad_mapping_gets_the_place_and_the_cause(load, mapping, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(google("f"), mapping)


def jmh(name, **parameters):
    metric = {"score": 5, "scoreUnit": "ns/op"}
    return json.dumps([{"benchmark": name, "params": parameters, "primaryMetric": metric}])


@pytest.mark.parametrize(
    ("content", "meaning"),
    [
        (jetpack("a.Ciphers#test[ChaCha20_ENCRYPT_k256_i512]"), "unknown chacha20 encrypt 512"),
        (
            jetpack("a.Ciphers#test[ChaCha20-Poly1305_ENCRYPT_k256_i32]"),
            "unknown chacha20-poly1305 encrypt 32",
        ),
        (
            jetpack("a.B#encrypt[mCipher(AES), mDataSize(512), mProvider(BC)]"),
            "bouncycastle B.encrypt encrypt 512 mCipher=AES",
        ),
        (
            jmh("a.Digests.digest", digesterName="SHA-256", length="64", provider=""),
            "unknown sha-256 hash 64",
        ),
        (
            jmh("a.AesGcmOneShot.encrypt", keyBits="256", provider="BC"),
            "bouncycastle aes-256-gcm encrypt 0 one shot",
        ),
        (
            jmh("a.B.seal", transform="AES/GCM128/NoPadding", keySize="256"),
            "unknown aes-256-gcm encrypt 0 b 128",
        ),
        (jmh("a.Bench.seal", cipher="AES_128/CFB8"), "unknown aes-128-cfb encrypt 0 8"),
        (google("hmac_sha256_sign/64"), "unknown hmac-sha256 mac 64"),
        (google("hkdf_sha256_derive"), "unknown hkdf-sha256 derive-key 0"),
        (google("Hash/aes_128_gcm_seal/64"), "unknown aes-128-gcm encrypt 64 hash"),
        (google("x25519_encrypt"), "unknown x25519 unknown 0 encrypt"),
        (google("rsa_2048_sign"), "unknown rsa-2048 sign 0"),
        (jmh("a.Bench.test", which="HmacSHA256", size="8"), "unknown hmac-sha256 mac 8"),
    ],
)
def test_each_style_of_parameter_is_read(load, content, meaning):
    assert named(load(content)) == [meaning]


@pytest.mark.parametrize(
    ("name", "size_bytes"),
    [
        ("sha256_1k", 1024),
        ("sha256Hash4KiB", 4096),
        ("aes128GcmEncrypt1024", 1024),
        ("md5_1.5KiB", 1536),
        ("blake2b_4KiB", 4096),
        ("blake2b", 0),
        ("secp256k1_sign", 0),
        ("rsa_4k_sign", 0),
        ("aes_128b_gcm", 0),
        ("sha256_m", 0),
        ("chacha20_b", 0),
        ("sha256_avx2", 0),
        ("sha256_x4", 0),
        ("sha256_4_threads", 0),
        ("chacha20_rounds_12", 0),
        ("md5_1MiB_in_4KiB", 0),
        ("aes_128_cfb8_encrypt", 0),
        ("aes_128_cfb_8", 0),
        ("aes_256_cfb128/64", 64),
        ("AES-128-GCM-96", 0),
        ("hmac_sha1_96", 0),
        ("hmac_sha1/96", 96),
        ("rounds/sha256/64", 64),
    ],
)
def test_only_a_size_is_read_as_a_size(load, name, size_bytes):
    assert load(google(name)).size_bytes[0] == size_bytes


@pytest.mark.parametrize(
    ("counted_bytes", "sizes"),
    [
        ({"sha3_256/128": 160, "sha3_256/512": 544, "sha3_256/2048": 2080}, [128, 512, 2048]),
        ({"f/64": 80}, [64]),
        ({"f/64": 108, "f/1024": 1068}, [64, 1024]),
        ({"f/32/64": 112, "f/32/512": 560}, [64, 512]),
        ({"md5_1KiB": 1040}, [1024]),
        ({"f/8": 256, "f/10": 1024}, [256, 1024]),
        ({"f/128": 512, "f/256": 512}, [512, 512]),
        ({"md5/128": 256, "md5/512": 1024}, [0, 0]),
    ],
)
def test_a_byte_counter_confirms_a_size_and_does_not_inflate_it(load, counted_bytes, sizes):
    clocks = {"real_time": 1e9, "cpu_time": 1e9}
    rows = [{"name": name, "bytes_per_second": n} | clocks for name, n in counted_bytes.items()]
    assert load(json.dumps({"benchmarks": rows})).size_bytes.tolist() == sizes
