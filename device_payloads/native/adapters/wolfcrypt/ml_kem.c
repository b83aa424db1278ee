// ML-KEM, and its hybrid with X25519 as wolfSSL's TLS joins the two. A generated private key is
// shared in its expanded form.
#include "parts.h"

#if defined(WOLFSSL_HAVE_MLKEM) && defined(HAVE_CURVE25519) && \
    __has_include(<wolfssl/wolfcrypt/wc_mlkem.h>)
#include <wolfssl/wolfcrypt/curve25519.h>
#include <wolfssl/wolfcrypt/wc_mlkem.h>

enum { MAX_PART_BYTES = 4096 };

typedef struct {
  MlKemKey lattice;
  curve25519_key own, peer;
  // `curve_bytes` is 0 unless this is the hybrid.
  word32 capsule_bytes, private_bytes, point_bytes, curve_bytes;
} state;

static void release(void *opaque) {
  state *self = opaque;
  wc_MlKemKey_Free(&self->lattice);
  wc_curve25519_free(&self->own);
  wc_curve25519_free(&self->peer);
  free(self);
}

static int make_own(state *self) {
  return self->curve_bytes && wc_curve25519_make_key(&generator, CURVE25519_KEYSIZE, &self->own);
}

static int export_own(state *self, byte *point) {
  word32 size_bytes = self->curve_bytes;
  return size_bytes &&
         wc_curve25519_export_public_ex(&self->own, point, &size_bytes, EC25519_LITTLE_ENDIAN);
}

static int import_peer(state *self, const byte *point) {
  return self->curve_bytes && wc_curve25519_import_public_ex(point, self->curve_bytes, &self->peer,
                                                             EC25519_LITTLE_ENDIAN);
}

static int agree(state *self, byte *secret) {
  word32 size_bytes = self->curve_bytes;
  return size_bytes && wc_curve25519_shared_secret_ex(&self->own, &self->peer, secret, &size_bytes,
                                                      EC25519_LITTLE_ENDIAN);
}

static long encapsulate_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  byte *secret = output + self->capsule_bytes + self->curve_bytes;
  int error = input->size != self->point_bytes + self->curve_bytes ||
              wc_MlKemKey_DecodePublicKey(&self->lattice, input->data, self->point_bytes) ||
              import_peer(self, input->data + self->point_bytes) ||
              wc_MlKemKey_Encapsulate(&self->lattice, output, secret, &generator) ||
              make_own(self) || export_own(self, output + self->capsule_bytes) ||
              agree(self, secret + KEM_SECRET_BYTES);
  return error ? REFUSED : (long)(self->capsule_bytes + KEM_SECRET_BYTES + 2 * self->curve_bytes);
}

static long decapsulate_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int error = input->size != self->capsule_bytes + self->curve_bytes ||
              wc_MlKemKey_Decapsulate(&self->lattice, output, input->data, self->capsule_bytes) ||
              import_peer(self, input->data + self->capsule_bytes) ||
              agree(self, output + KEM_SECRET_BYTES);
  return error ? REFUSED : (long)(KEM_SECRET_BYTES + self->curve_bytes);
}

static long generate_once(void *opaque, const message *input, uint8_t *output) {
  (void)input, (void)output;
  state *self = opaque;
  return wc_MlKemKey_MakeKey(&self->lattice, &generator) || make_own(self) ? REFUSED : 0;
}

static bool share(void *opaque) {
  state *self = opaque;
  byte private[MAX_PART_BYTES], point[MAX_PART_BYTES];
  word32 curve_bytes = self->curve_bytes;
  if (wc_MlKemKey_EncodePrivateKey(&self->lattice, private, self->private_bytes) ||
      wc_MlKemKey_EncodePublicKey(&self->lattice, point, self->point_bytes) ||
      export_own(self, point + self->point_bytes) ||
      (curve_bytes && wc_curve25519_export_private_raw_ex(&self->own, private + self->private_bytes,
                                                          &curve_bytes, EC25519_LITTLE_ENDIAN))) {
    return false;
  }
  set_key_part("private", private, self->private_bytes + curve_bytes);
  set_key_part("point", point, self->point_bytes + curve_bytes);
  return true;
}

static int import_private(state *self) {
  const bytes seed = key_part("seed"), expanded = key_part("private");
  const bytes given = seed.size ? seed : expanded;
  const word32 size_bytes = (word32)given.size - self->curve_bytes;
  return (seed.size ? wc_MlKemKey_MakeKeyWithRandom(&self->lattice, seed.data, (int)size_bytes)
                    : wc_MlKemKey_DecodePrivateKey(&self->lattice, expanded.data, size_bytes)) ||
         (self->curve_bytes &&
          wc_curve25519_import_private_ex(given.data + size_bytes, self->curve_bytes, &self->own,
                                          EC25519_LITTLE_ENDIAN));
}

instance setup_ml_kem(const task *job) {
  state *self = allocate(sizeof *self);
  self->curve_bytes = (word32)job->secret_bytes - KEM_SECRET_BYTES;
  const int set = strstr(job->primitive, "-512")   ? WC_ML_KEM_512
                  : strstr(job->primitive, "-768") ? WC_ML_KEM_768
                                                   : WC_ML_KEM_1024;
  int error = wc_MlKemKey_Init(&self->lattice, set, NULL, INVALID_DEVID) ||
              wc_MlKemKey_CipherTextSize(&self->lattice, &self->capsule_bytes) ||
              wc_MlKemKey_PrivateKeySize(&self->lattice, &self->private_bytes) ||
              wc_MlKemKey_PublicKeySize(&self->lattice, &self->point_bytes) ||
              wc_curve25519_init(&self->own) || wc_curve25519_init(&self->peer);
#ifdef WOLFSSL_CURVE25519_BLINDING
  error = error || wc_curve25519_set_rng(&self->own, &generator);
#endif
  if (is(job->operation, "keygen"))
    return with_sharing(ready_unless(error, generate_once, self, release), share);
  if (is(job->operation, "decapsulate"))
    return ready_unless(error || import_private(self), decapsulate_once, self, release);
  return ready_unless(error, encapsulate_once, self, release);
}
#else
instance setup_ml_kem(const task *job) { return (void)job, not_built(); }
#endif
