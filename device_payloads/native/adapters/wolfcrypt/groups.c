// Diffie-Hellman and DSA.
#include "parts.h"
//
#include <wolfssl/wolfcrypt/dh.h>
#include <wolfssl/wolfcrypt/dsa.h>
#include <wolfssl/wolfcrypt/ecc.h>

#ifndef NO_DH
typedef struct {
  DhKey group;
  bytes private;
} dh_state;

static void release_dh(void *self) {
  wc_FreeDhKey(&((dh_state *)self)->group);
  free(self);
}

static long dh_once(void *opaque, const message *input, uint8_t *output) {
  dh_state *self = opaque;
  word32 written = (word32)input->size;
  int error = wc_DhAgree(&self->group, output, &written, self->private.data,
                         (word32)self->private.size, input->data, (word32)input->size);
  return error ? REFUSED : pad_left(output, written, input->size);
}

instance setup_dh(void) {
  dh_state *self = allocate(sizeof *self);
  const bytes p = key_part("p"), g = key_part("g");
  self->private = key_part("x");
  int error = wc_InitDhKey(&self->group) ||
              wc_DhSetKey(&self->group, p.data, (word32)p.size, g.data, (word32)g.size);
  return ready_unless(error, dh_once, self, release_dh);
}
#else
instance setup_dh(void) { return not_built(); }
#endif

// Older versions sign only digests as long as SHA-1's. DER is read and written by ECC's helpers.
#if !defined(NO_DSA) && defined(HAVE_ECC) && LIBWOLFSSL_VERSION_HEX >= 0x05007000
enum { ORDER_BYTES = 32 };

static void release_dsa(void *key) {
  wc_FreeDsaKey(key);
  free(key);
}

static long dsa_sign_once(void *key, const message *input, uint8_t *output) {
  uint8_t room[WC_MAX_DIGEST_SIZE], r[2 * ORDER_BYTES];
  bytes text = {input->data, input->size};
  word32 written = OUTPUT_SLACK_BYTES;
  int error = digest_into(WC_HASH_TYPE_SHA256, &text, room) ||
              wc_DsaSign_ex(text.data, (word32)text.size, r, key, &generator) ||
              wc_ecc_rs_raw_to_sig(r, ORDER_BYTES, r + ORDER_BYTES, ORDER_BYTES, output, &written);
  return error ? REFUSED : (long)written;
}

static long dsa_verify_once(void *key, const message *input, uint8_t *output) {
  signed_message in = split_signed(input);
  uint8_t r[2 * ORDER_BYTES], *s = r + ORDER_BYTES;
  word32 r_bytes = ORDER_BYTES, s_bytes = ORDER_BYTES;
  int valid = 0;
  int error =
      digest_into(WC_HASH_TYPE_SHA256, &in.text, output) ||
      wc_ecc_sig_to_rs(in.signature.data, (word32)in.signature.size, r, &r_bytes, s, &s_bytes) ||
      pad_left(r, r_bytes, ORDER_BYTES) == REFUSED ||
      pad_left(s, s_bytes, ORDER_BYTES) == REFUSED ||
      wc_DsaVerify_ex(in.text.data, (word32)in.text.size, r, key, &valid);
  return error || !valid ? REFUSED : 0;
}

instance setup_dsa(const task *job) {
  const bool signs = is(job->operation, "sign");
  // It reads a private key only in OpenSSL's older format.
  const bytes der = key_part(signs ? "traditional" : "public");
  DsaKey *key = allocate(sizeof *key);
  word32 offset = 0;
  int error = wc_InitDsaKey(key) || (signs ? wc_DsaPrivateKeyDecode : wc_DsaPublicKeyDecode)(
                                        der.data, &offset, key, (word32)der.size);
  return ready_unless(error, signs ? dsa_sign_once : dsa_verify_once, key, release_dsa);
}
#else
instance setup_dsa(const task *job) { return (void)job, not_built(); }
#endif
