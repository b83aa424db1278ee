// Reading and generating keys.
#include <openssl/ec.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include "parts.h"

// It is a group of TLS, whose keys have no DER.
static const char HYBRID[] = "X25519MLKEM768";
enum { RAW_ROOM_BYTES = 4096 };

const char *key_type(const task *job) {
  return is(job->primitive, "x25519-ml-kem-768") ? HYBRID : job->primitive;
}

bool has_key_type(const task *job) {
  EVP_KEYMGMT *found = EVP_KEYMGMT_fetch(NULL, key_type(job), NULL);
  EVP_KEYMGMT_free(found);
  return found != NULL;
}

state *state_for_pair(const task *job, bool private) {
  bytes der = key_part(private ? "private" : "public");
  const uint8_t *cursor = der.data;
  state *self = new_state(job);
  if (key_type(job) == HYBRID) {
    self->key = (private ? EVP_PKEY_new_raw_private_key_ex : EVP_PKEY_new_raw_public_key_ex)(
        NULL, HYBRID, NULL, der.data, der.size);
  } else {
    self->key = private ? d2i_AutoPrivateKey(NULL, &cursor, (long)der.size)
                        : d2i_PUBKEY(NULL, &cursor, (long)der.size);
  }
  self->pair = self->key ? EVP_PKEY_CTX_new_from_pkey(NULL, self->key, NULL) : NULL;
  self->result_bytes = (size_t)EVP_PKEY_get_size(self->key);
  return self;
}

static long generate_once(void *opaque, const message *input, uint8_t *output) {
  (void)input, (void)output;
  state *self = opaque;
  EVP_PKEY_free(self->key);
  self->key = NULL;
  return EVP_PKEY_keygen(self->pair, &self->key) == 1 ? 0 : REFUSED;
}

static bool share_part(const char *name, const EVP_PKEY *key,
                       int (*encode)(const EVP_PKEY *, uint8_t **)) {
  uint8_t *der = NULL;
  int size_bytes = encode(key, &der);
  if (size_bytes > 0) set_key_part(name, der, (size_t)size_bytes);
  OPENSSL_free(der);
  return size_bytes > 0;
}

static bool share_raw(const char *name, const EVP_PKEY *key, const char *parameter) {
  uint8_t part[RAW_ROOM_BYTES];
  size_t size_bytes;
  if (EVP_PKEY_get_octet_string_param(key, parameter, part, sizeof part, &size_bytes) != 1)
    return false;
  set_key_part(name, part, size_bytes);
  return true;
}

static bool share_pair(void *opaque) {
  const EVP_PKEY *key = ((state *)opaque)->key;
  // What a peer is sent: by X25519, and by a KEM, which alone has a secret's length.
  if ((EVP_PKEY_is_a(key, "X25519") || ((state *)opaque)->secret_bytes) &&
      !share_raw("point", key, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY)) {
    return false;
  }
  if (EVP_PKEY_is_a(key, HYBRID)) {
    return share_raw("private", key, OSSL_PKEY_PARAM_PRIV_KEY) &&
           share_raw("public", key, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY);
  }
  return share_part("private", key, i2d_PrivateKey) && share_part("public", key, i2d_PUBKEY);
}

static bool random_bytes(uint8_t *output, size_t size_bytes) {
  return RAND_priv_bytes(output, (int)size_bytes) == 1;
}

instance setup_keygen(const task *job) {
  if (is(job->family, "cipher") || is(job->family, "aead")) {
    return secret_generator(job, random_bytes);
  }
  state *self = new_state(job);
  self->pair = EVP_PKEY_CTX_new_from_name(NULL, key_type(job), NULL);
  if (!self->pair) return lacking("OpenSSL has no such algorithm", self);
  char curve[16];
  snprintf(curve, sizeof curve, "P-%zu", job->key_bits);
  bool ok = EVP_PKEY_keygen_init(self->pair) == 1;
  if (ok && is(job->primitive, "ec")) ok = EVP_PKEY_CTX_set_group_name(self->pair, curve) == 1;
  if (ok && is(job->primitive, "rsa")) {
    ok = EVP_PKEY_CTX_set_rsa_keygen_bits(self->pair, (int)job->key_bits) == 1;
  }
  instance made = ready_if(ok, generate_once, self);
  made.share_key = share_pair;
  return made;
}
