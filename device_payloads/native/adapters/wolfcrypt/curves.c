// ECDH and ECDSA on the NIST curves.
#include "parts.h"

#ifdef HAVE_ECC
#include <wolfssl/wolfcrypt/ecc.h>

enum { MAX_DER_BYTES = 512 };

// A system's older package leaves it to the caller to check that a peer's point is on the curve.
#if LIBWOLFSSL_VERSION_HEX >= 0x05009002 || defined(WOLFSSL_VALIDATE_ECC_IMPORT)
enum { IMPORT_CHECKS_THE_POINT = true };
#else
enum { IMPORT_CHECKS_THE_POINT = false };
#endif

typedef struct {
  ecc_key own, peer;
  enum wc_HashType digest;
  int key_bytes;
} state;

static void release(void *opaque) {
  state *self = opaque;
  wc_ecc_free(&self->own);
  wc_ecc_free(&self->peer);
  free(self);
}

static long agree_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  word32 written = OUTPUT_SLACK_BYTES;
  int error =
      wc_ecc_import_x963_ex(input->data, (word32)input->size, &self->peer, self->own.dp->id) ||
      (!IMPORT_CHECKS_THE_POINT && wc_ecc_check_key(&self->peer)) ||
      wc_ecc_shared_secret(&self->own, &self->peer, output, &written);
  return error ? REFUSED : (long)written;
}

static long sign_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t room[WC_MAX_DIGEST_SIZE];
  bytes text = {input->data, input->size};
  word32 written = OUTPUT_SLACK_BYTES;
  int error =
      digest_into(self->digest, &text, room) ||
      wc_ecc_sign_hash(text.data, (word32)text.size, output, &written, &generator, &self->own);
  return error ? REFUSED : (long)written;
}

static long verify_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  signed_message in = split_signed(input);
  int valid = 0;
  int error = digest_into(self->digest, &in.text, output) ||
              wc_ecc_verify_hash(in.signature.data, (word32)in.signature.size, in.text.data,
                                 (word32)in.text.size, &valid, &self->own);
  return error || !valid ? REFUSED : 0;
}

static long generate_once(void *opaque, const message *input, uint8_t *output) {
  (void)input, (void)output;
  state *self = opaque;
  int error = wc_ecc_free(&self->own) || wc_ecc_init(&self->own) ||
              wc_ecc_make_key(&generator, self->key_bytes, &self->own);
  return error ? REFUSED : 0;
}

static bool share_pair(void *opaque) {
  ecc_key *key = &((state *)opaque)->own;
  byte der[MAX_DER_BYTES];
  int size_bytes = wc_EccKeyToDer(key, der, sizeof der);
  if (size_bytes <= 0) return false;
  set_key_part("private", der, (size_t)size_bytes);
  if ((size_bytes = wc_EccPublicKeyToDer(key, der, sizeof der, true)) <= 0) return false;
  set_key_part("public", der, (size_t)size_bytes);
  return true;
}

instance setup_ec(const task *job) {
  state *self = allocate(sizeof *self);
  self->digest = digest_type(job->digest);
  self->key_bytes = (int)(job->key_bits + 7) / 8;
  int error = wc_ecc_init(&self->own) || wc_ecc_init(&self->peer);
  if (is(job->operation, "keygen")) {
    return with_sharing(ready_unless(error, generate_once, self, release), share_pair);
  }
  const bool verifies = is(job->operation, "verify");
  const bytes der = key_part(verifies ? "public" : "private");
  word32 offset = 0;
  error = error || (verifies ? wc_EccPublicKeyDecode : wc_EccPrivateKeyDecode)(
                       der.data, &offset, &self->own, (word32)der.size);
#ifdef ECC_TIMING_RESISTANT
  error = error || wc_ecc_set_rng(&self->own, &generator);
#endif
  const once_function once = verifies                     ? verify_once
                             : is(job->operation, "sign") ? sign_once
                                                          : agree_once;
  return ready_unless(error, once, self, release);
}
#else
instance setup_ec(const task *job) { return (void)job, not_built(); }
#endif
