"""Made-up algorithms of every family, as a user's references. toy_in_c implements them."""


def mix(value, data):
    for byte in data:
        value = (value ^ byte) * 0x9E3779B97F4A7C15 % 2**64
        value ^= value >> 29
    return value


def word(value):
    return value.to_bytes(8, "little")


def hash(message):
    return word(mix(1, message))


def mac(key, message):
    return word(mix(mix(1, key), message))


def workload(message):
    return word(mix(2, message)) + word(len(message))


def cipher(key, nonce, message):
    seed = mix(mix(1, key), nonce)
    return bytes(byte ^ (seed := mix(seed, b"k")) & 255 for byte in message)


def aead(key, nonce, associated, message):
    sealed = cipher(key, nonce, message)
    return sealed + word(mix(mix(1, key), nonce + associated + sealed))


def kem(seed, coins):
    public = hash(seed[:8])
    return public, seed[:8], coins[:8], hash(public + coins[:8])


def signature(seed, message):
    public = hash(seed[:8])
    return public, seed[:8], hash(public + message)
