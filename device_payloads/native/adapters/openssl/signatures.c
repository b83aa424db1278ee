#include <openssl/rsa.h>

#include "parts.h"

// Replaces the text by its digest in `room`, unless the algorithm has no digest.
static bool digest(const state *self, bytes *text, uint8_t *room) {
  if (!self->digest) return true;
  unsigned size_bytes;
  if (EVP_Digest(text->data, text->size, room, &size_bytes, self->digest, NULL) != 1) return false;
  *text = (bytes){room, size_bytes};
  return true;
}

static long sign_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t room[EVP_MAX_MD_SIZE];
  bytes text = {input->data, input->size};
  size_t written = self->result_bytes;
  bool ok = digest(self, &text, room) &&
            EVP_PKEY_sign(self->pair, output, &written, text.data, text.size) == 1;
  return ok ? (long)written : REFUSED;
}

static long verify_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  signed_message in = split_signed(input);
  bool ok = digest(self, &in.text, output) &&
            EVP_PKEY_verify(self->pair, in.signature.data, in.signature.size, in.text.data,
                            in.text.size) == 1;
  return ok ? 0 : REFUSED;
}

// Ed25519 and ML-DSA hash the message themselves.
static long sign_whole_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written = self->result_bytes;
  bool ok = EVP_DigestSignInit(self->hash, NULL, NULL, NULL, self->key) == 1 &&
            EVP_DigestSign(self->hash, output, &written, input->data, input->size) == 1;
  return ok ? (long)written : REFUSED;
}

static long verify_whole_once(void *opaque, const message *input, uint8_t *output) {
  (void)output;
  state *self = opaque;
  const signed_message in = split_signed(input);
  bool ok = EVP_DigestVerifyInit(self->hash, NULL, NULL, NULL, self->key) == 1 &&
            EVP_DigestVerify(self->hash, in.signature.data, in.signature.size, in.text.data,
                             in.text.size) == 1;
  return ok ? 0 : REFUSED;
}

instance setup_signature(const task *job) {
  const bool signs = is(job->operation, "sign");
  state *self = state_for_pair(job, signs);
  if (!job->key_bits) {
    self->hash = EVP_MD_CTX_new();
    return ready_if(self->key, signs ? sign_whole_once : verify_whole_once, self);
  }
  bool ok = (signs ? EVP_PKEY_sign_init : EVP_PKEY_verify_init)(self->pair) == 1;
  if (ok && is(job->padding, "pss")) {
    ok = EVP_PKEY_CTX_set_rsa_padding(self->pair, RSA_PKCS1_PSS_PADDING) == 1 &&
         EVP_PKEY_CTX_set_rsa_pss_saltlen(self->pair, RSA_PSS_SALTLEN_DIGEST) == 1;
  }
  if (ok && *job->digest) {
    self->digest = EVP_MD_fetch(NULL, job->digest, NULL);
    if (!self->digest || EVP_PKEY_CTX_set_signature_md(self->pair, self->digest) != 1) {
      return lacking("OpenSSL does not sign with this digest", self);
    }
  }
  return ready_if(ok, signs ? sign_once : verify_once, self);
}
