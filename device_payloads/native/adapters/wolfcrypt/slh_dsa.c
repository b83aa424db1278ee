#include "parts.h"

#if defined(WOLFSSL_HAVE_SLHDSA) && defined(WOLFSSL_SLHDSA_SHA2)
#include <wolfssl/wolfcrypt/wc_slhdsa.h>

static void release(void *key) {
  wc_SlhDsaKey_Free(key);
  free(key);
}

static long sign_once(void *key, const message *input, uint8_t *output) {
  word32 written = (word32)wc_SlhDsaKey_SigSize(key);
  int error = wc_SlhDsaKey_Sign(key, NULL, 0, input->data, (word32)input->size, output, &written,
                                &generator);
  return error ? REFUSED : (long)written;
}

static long verify_once(void *key, const message *input, uint8_t *output) {
  (void)output;
  const signed_message in = split_signed(input);
  int error = wc_SlhDsaKey_Verify(key, NULL, 0, in.text.data, (word32)in.text.size,
                                  in.signature.data, (word32)in.signature.size);
  return error ? REFUSED : 0;
}

static long generate_once(void *key, const message *input, uint8_t *output) {
  (void)input, (void)output;
  return wc_SlhDsaKey_MakeKey(key, &generator) ? REFUSED : 0;
}

static bool share(void *key) {
  byte seed[WC_SLHDSA_SHA2_128S_PRIV_LEN], point[WC_SLHDSA_SHA2_128S_PUB_LEN];
  word32 seed_bytes = sizeof seed, point_bytes = sizeof point;
  if (wc_SlhDsaKey_ExportPrivate(key, seed, &seed_bytes) ||
      wc_SlhDsaKey_ExportPublic(key, point, &point_bytes)) {
    return false;
  }
  set_key_part("seed", seed, seed_bytes);
  set_key_part("point", point, point_bytes);
  return true;
}

instance setup_slh_dsa(const task *job) {
  SlhDsaKey *key = allocate(sizeof *key);
  const bool is_small = is(job->primitive, "slh-dsa-sha2-128s");
  int error =
      wc_SlhDsaKey_Init(key, is_small ? SLHDSA_SHA2_128S : SLHDSA_SHA2_128F, NULL, INVALID_DEVID);
  if (is(job->operation, "keygen"))
    return with_sharing(ready_unless(error, generate_once, key, release), share);
  const bool signs = is(job->operation, "sign");
  const bytes part = key_part(signs ? "seed" : "point");
  error = error || (signs ? wc_SlhDsaKey_ImportPrivate : wc_SlhDsaKey_ImportPublic)(
                       key, part.data, (word32)part.size);
  return ready_unless(error, signs ? sign_once : verify_once, key, release);
}
#else
instance setup_slh_dsa(const task *job) { return (void)job, not_built(); }
#endif
