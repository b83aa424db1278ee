// RSA and ECDSA.
#include "parts.h"
//
#include <mbedtls/pk.h>

enum { RSA_EXPONENT = 65537, MAX_DER_BYTES = 4096 };

typedef struct {
  mbedtls_pk_context pair;
  const mbedtls_md_info_t *digest;
  mbedtls_md_type_t signed_as;
  unsigned key_bits;
} state;

static void release(void *self) {
  mbedtls_pk_free(&((state *)self)->pair);
  free(self);
}

static long rsa_encrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_pk_encrypt(&self->pair, input->data, input->size, output, &written,
                                 OUTPUT_SLACK_BYTES, random_bytes, NULL);
  return error ? REFUSED : (long)written;
}

static long rsa_decrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_pk_decrypt(&self->pair, input->data, input->size, output, &written,
                                 OUTPUT_SLACK_BYTES, random_bytes, NULL);
  return error ? REFUSED : (long)written;
}

static long raw_encrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t block[MAX_MODULUS_BYTES];
  int error = mbedtls_rsa_public(mbedtls_pk_rsa(self->pair),
                                 as_block(input, block, self->key_bits / 8), output);
  return error ? REFUSED : (long)self->key_bits / 8;
}

static long raw_decrypt_once(void *opaque, const message *input, uint8_t *output) {
  int error = mbedtls_rsa_private(mbedtls_pk_rsa(((state *)opaque)->pair), random_bytes, NULL,
                                  input->data, output);
  return error ? REFUSED : (long)input->size;
}

// Replaces the text by its digest in `room`, unless the algorithm has no digest.
static int digest(const state *self, bytes *text, uint8_t *room) {
  if (!self->digest) return 0;
  int error = mbedtls_md(self->digest, text->data, text->size, room);
  *text = (bytes){room, mbedtls_md_get_size(self->digest)};
  return error;
}

static long sign_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t room[MBEDTLS_MD_MAX_SIZE];
  bytes text = {input->data, input->size};
  size_t written;
  int error = digest(self, &text, room) ||
              mbedtls_pk_sign(&self->pair, self->signed_as, text.data, text.size, output,
                              OUTPUT_SLACK_BYTES, &written, random_bytes, NULL);
  return error ? REFUSED : (long)written;
}

static long verify_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  signed_message in = split_signed(input);
  int error = digest(self, &in.text, output) ||
              mbedtls_pk_verify(&self->pair, self->signed_as, in.text.data, in.text.size,
                                in.signature.data, in.signature.size);
  return error ? REFUSED : 0;
}

static long generate_once(void *opaque, const message *input, uint8_t *output) {
  (void)input, (void)output;
  state *self = opaque;
  const unsigned bits = self->key_bits;
  if (mbedtls_pk_get_type(&self->pair) == MBEDTLS_PK_RSA) {
    // A used context keeps values derived from its old key.
    mbedtls_rsa_context *rsa = mbedtls_pk_rsa(self->pair);
    mbedtls_rsa_free(rsa);
    mbedtls_rsa_init(rsa);
    return mbedtls_rsa_gen_key(rsa, random_bytes, NULL, bits, RSA_EXPONENT) ? REFUSED : 0;
  }
  const mbedtls_ecp_group_id curve = bits == 224   ? MBEDTLS_ECP_DP_SECP224R1
                                     : bits == 256 ? MBEDTLS_ECP_DP_SECP256R1
                                     : bits == 384 ? MBEDTLS_ECP_DP_SECP384R1
                                                   : MBEDTLS_ECP_DP_SECP521R1;
  return mbedtls_ecp_gen_key(curve, mbedtls_pk_ec(self->pair), random_bytes, NULL) ? REFUSED : 0;
}

// mbedTLS writes DER at the end of the buffer.
static bool share_pair(void *opaque) {
  const mbedtls_pk_context *pair = &((state *)opaque)->pair;
  uint8_t der[MAX_DER_BYTES];
  int size_bytes = mbedtls_pk_write_key_der(pair, der, sizeof der);
  if (size_bytes <= 0) return false;
  set_key_part("private", der + sizeof der - size_bytes, (size_t)size_bytes);
  if ((size_bytes = mbedtls_pk_write_pubkey_der(pair, der, sizeof der)) <= 0) return false;
  set_key_part("public", der + sizeof der - size_bytes, (size_t)size_bytes);
  return true;
}

static int load(state *self, bool private) {
  bytes der = key_part(private ? "private" : "public");
  return private
             ? mbedtls_pk_parse_key(&self->pair, der.data, der.size, NULL, 0, random_bytes, NULL)
             : mbedtls_pk_parse_public_key(&self->pair, der.data, der.size);
}

instance setup_pair(const task *job) {
  const bool rsa = is(job->primitive, "rsa"), generates = is(job->operation, "keygen");
  if (*job->mask_digest && !is(job->mask_digest, job->digest)) {
    return unsupported("mbedTLS masks OAEP only with its own digest");
  }
  if (rsa && generates && job->key_bits < MBEDTLS_RSA_GEN_KEY_MIN_BITS) {
    return unsupported("mbedTLS generates no RSA key this short");
  }
  state *self = allocate(sizeof *self);
  mbedtls_pk_init(&self->pair);
  self->key_bits = (unsigned)job->key_bits;
  self->signed_as = digest_type(job->digest);
  self->digest = mbedtls_md_info_from_type(self->signed_as);
  // Its ECDSA is deterministic, and needs some digest to derive the nonce with.
  if (!rsa && !self->digest) self->signed_as = MBEDTLS_MD_SHA256;
  if (generates) {
    const mbedtls_pk_info_t *type =
        mbedtls_pk_info_from_type(rsa ? MBEDTLS_PK_RSA : MBEDTLS_PK_ECKEY);
    instance made = ready_unless(mbedtls_pk_setup(&self->pair, type), generate_once, self, release);
    made.share_key = share_pair;
    return made;
  }
  const bool private = is(job->operation, "sign") || is(job->operation, "decrypt");
  int error = load(self, private);
  if (!error && (is(job->padding, "oaep") || is(job->padding, "pss"))) {
    error =
        mbedtls_rsa_set_padding(mbedtls_pk_rsa(self->pair), MBEDTLS_RSA_PKCS_V21, self->signed_as);
  }
  once_function once = private ? rsa_decrypt_once : rsa_encrypt_once;
  if (is(job->padding, "none")) once = private ? raw_decrypt_once : raw_encrypt_once;
  if (is(job->family, "signature")) once = private ? sign_once : verify_once;
  return ready_unless(error, once, self, release);
}
