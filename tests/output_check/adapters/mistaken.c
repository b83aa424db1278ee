// Wraps OpenSSL's adapter, and makes the mistake that the variable MISTAKE names.
#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/obj_mac.h>
#include <openssl/sha.h>
#include <openssl/x509.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

instance real_setup(const task *job);
instance reusing_setup(const task *job);

enum { PART_BYTES = 8192 };

typedef struct {
  instance real;
  const char *operation;
  long calls, length;
  const uint8_t *address;
  struct {
    const uint8_t *address;
    long length;
  } verdicts[2];
  uint8_t seen[PART_BYTES], answer[PART_BYTES];
} state;

static bool makes(const char *mistake) { return is(getenv("MISTAKE"), mistake); }

// ECDSA on P-256 with SHA-256, by the book.
static long sign_with(unsigned long nonce, const message *input, uint8_t *output) {
  const bytes der = key_part("private");
  const uint8_t *from = der.data;
  EVP_PKEY *key = d2i_AutoPrivateKey(NULL, &from, (long)der.size);
  EC_GROUP *curve = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
  const BIGNUM *order = EC_GROUP_get0_order(curve);
  EC_POINT *point = EC_POINT_new(curve);
  BN_CTX *scratch = BN_CTX_new();
  uint8_t digest[SHA256_DIGEST_LENGTH];
  BIGNUM *z = BN_bin2bn(SHA256(input->data, input->size, digest), sizeof digest, NULL);
  BIGNUM *d = NULL, *k = BN_new(), *r = BN_new(), *s = BN_new();
  EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_PRIV_KEY, &d);
  BN_set_word(k, nonce);
  EC_POINT_mul(curve, point, k, NULL, NULL, scratch);
  EC_POINT_get_affine_coordinates(curve, point, r, NULL, scratch);
  BN_mod_mul(s, r, d, order, scratch);
  BN_mod_add(s, s, z, order, scratch);
  BN_mod_mul(s, s, BN_mod_inverse(NULL, k, order, scratch), order, scratch);
  ECDSA_SIG *signature = ECDSA_SIG_new();
  ECDSA_SIG_set0(signature, r, s);
  return i2d_ECDSA_SIG(signature, &output);
}

static long once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const instance *real = &self->real;
  const long call = self->calls++;
  static bool has_called;
  static pthread_t first_thread;
  const bool is_first = !has_called;
  if (is_first) has_called = true, first_thread = pthread_self();
  if ((makes("skips-the-first") && is_first) ||
      (makes("one-thread") && !pthread_equal(first_thread, pthread_self()))) {
    return (long)input->size;
  }
  if (makes("one-nonce") && is(self->operation, "sign")) return sign_with(7, input, output);
  if (makes("four-nonces") && is(self->operation, "sign"))
    return sign_with(7 + (unsigned long)call % 4, input, output);
  const bool is_partial = makes("first-8-kib") || makes("copies-the-rest") || makes("pads-zeros");
  if ((is_partial || (makes("decrypts-8-kib") && is(self->operation, "decrypt"))) &&
      input->size > PART_BYTES && !(makes("pads-zeros") && is(self->operation, "encrypt"))) {
    if (makes("copies-the-rest")) memcpy(output, input->data, input->size);
    if (makes("pads-zeros")) memset(output, 0, input->size);
    real->once(real->state, &(message){input->nonce, input->data, PART_BYTES}, output);
    return (long)input->size;
  }
  if (makes("remembers-verdicts")) {
    for (int at = 0; at < 2; at++) {
      if (self->verdicts[at].address == input->data) return self->verdicts[at].length;
    }
    self->verdicts[call % 2].address = input->data;
    return self->verdicts[call % 2].length = real->once(real->state, input, output);
  }
  if (call > 0) {
    if (makes("same-address") && input->data == self->address) return self->length;
    if (makes("every-other-call") && call % 2) return self->length;
    if (makes("wears-out") && call > 3) return self->length;
    if (makes("no-way-back") && is(self->operation, "decrypt")) return self->length;
    if (makes("cached") || (makes("same-data") && !memcmp(self->seen, input->data, input->size))) {
      memcpy(output, self->answer, (size_t)self->length);
      return self->length;
    }
  }
  self->address = input->data;
  self->length = real->once(real->state, input, output);
  if (makes("cached") || makes("same-data")) {
    memcpy(self->seen, input->data, input->size);
    memcpy(self->answer, output, (size_t)self->length);
  }
  return self->length;
}

static bool four_bytes(uint8_t *output, size_t size_bytes) {
  memset(output, 0, size_bytes);
  system_random(output, 4);
  for (size_t at = 4; makes("four-bytes-repeated") && at < size_bytes; at++)
    output[at] = output[at - 4];
  return true;
}

static void keep(void *unused) { (void)unused; }

instance adapter_setup(const task *job) {
  const instance reusing = reusing_setup(job);
  if (reusing.once) return reusing;
  if (is(job->operation, "keygen")) {
    const bool is_weak = makes("four-bytes") || makes("four-bytes-repeated");
    return is_weak ? secret_generator(job, four_bytes) : real_setup(job);
  }
  static instance kept[2];
  instance *own = &kept[is(job->operation, "decrypt") || is(job->operation, "verify")];
  if (makes("keeps-context") && own->once) return *own;
  state *self = allocate(sizeof *self);
  self->operation = job->operation;
  self->real = real_setup(job);
  return *own = self->real.once ? ready(once, self, keep) : self->real;
}
