// ML-DSA. A generated private key is shared in its expanded form.
#include "parts.h"

enum { MAX_PART_BYTES = 8192 };

#if defined(WOLFSSL_HAVE_MLDSA) && __has_include(<wolfssl/wolfcrypt/wc_mldsa.h>)
#include <wolfssl/wolfcrypt/wc_mldsa.h>

static void release_signer(void *key) {
  wc_MlDsaKey_Free(key);
  free(key);
}

static long sign_once(void *key, const message *input, uint8_t *output) {
  word32 written = WC_MLDSA_87_SIG_SIZE;
  int error = wc_MlDsaKey_SignCtx(key, NULL, 0, output, &written, input->data, (word32)input->size,
                                  &generator);
  return error ? REFUSED : (long)written;
}

static long verify_once(void *key, const message *input, uint8_t *output) {
  (void)output;
  const signed_message in = split_signed(input);
  int valid = 0;
  int error = wc_MlDsaKey_VerifyCtx(key, in.signature.data, (word32)in.signature.size, NULL, 0,
                                    in.text.data, (word32)in.text.size, &valid);
  return error || !valid ? REFUSED : 0;
}

static long generate_signer_once(void *key, const message *input, uint8_t *output) {
  (void)input, (void)output;
  return wc_MlDsaKey_MakeKey(key, &generator) ? REFUSED : 0;
}

static bool share_signer(void *key) {
  byte part[MAX_PART_BYTES];
  word32 size_bytes = sizeof part;
  if (wc_MlDsaKey_ExportPrivRaw(key, part, &size_bytes)) return false;
  set_key_part("private", part, size_bytes);
  size_bytes = sizeof part;
  if (wc_MlDsaKey_ExportPubRaw(key, part, &size_bytes)) return false;
  set_key_part("point", part, size_bytes);
  return true;
}

instance setup_ml_dsa(const task *job) {
  wc_MlDsaKey *key = allocate(sizeof *key);
  const byte level = is(job->primitive, "ml-dsa-44")   ? WC_ML_DSA_44
                     : is(job->primitive, "ml-dsa-65") ? WC_ML_DSA_65
                                                       : WC_ML_DSA_87;
  int error = wc_MlDsaKey_Init(key, NULL, INVALID_DEVID) || wc_MlDsaKey_SetParams(key, level);
  if (is(job->operation, "keygen")) {
    return with_sharing(ready_unless(error, generate_signer_once, key, release_signer),
                        share_signer);
  }
  const bytes seed = key_part("seed"), point = key_part("point"), expanded = key_part("private");
  if (is(job->operation, "verify")) {
    error = error || wc_MlDsaKey_ImportPubRaw(key, point.data, (word32)point.size);
    return ready_unless(error, verify_once, key, release_signer);
  }
  error =
      error || (seed.size ? wc_MlDsaKey_MakeKeyFromSeed(key, seed.data)
                          : wc_MlDsaKey_ImportPrivRaw(key, expanded.data, (word32)expanded.size));
  return ready_unless(error, sign_once, key, release_signer);
}
#else
instance setup_ml_dsa(const task *job) { return (void)job, not_built(); }
#endif
