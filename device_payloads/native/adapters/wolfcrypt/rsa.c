#include "parts.h"
//
#include <wolfssl/wolfcrypt/rsa.h>

enum { MAX_DER_BYTES = 4096 };

typedef struct {
  RsaKey key;
  enum wc_HashType digest;
  int padding, mask;
  word32 modulus_bytes;
} state;

static void release(void *self) {
  wc_FreeRsaKey(&((state *)self)->key);
  free(self);
}

static long length_or_refusal(int result) { return result < 0 ? REFUSED : result; }

static long encrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  return length_or_refusal(wc_RsaPublicEncrypt_ex(
      input->data, (word32)input->size, output, self->modulus_bytes, &self->key, &generator,
      self->padding, self->digest, self->mask, NULL, 0));
}

static long decrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  return length_or_refusal(wc_RsaPrivateDecrypt_ex(input->data, (word32)input->size, output,
                                                   self->modulus_bytes, &self->key, self->padding,
                                                   self->digest, self->mask, NULL, 0));
}

static long raw(state *self, const byte *block, uint8_t *output, int direction) {
  word32 written = self->modulus_bytes;
  int error = wc_RsaFunction(block, self->modulus_bytes, output, &written, direction, &self->key,
                             &generator);
  return error < 0 ? REFUSED : (long)written;
}

static long raw_encrypt_once(void *self, const message *input, uint8_t *output) {
  uint8_t block[MAX_MODULUS_BYTES];
  return raw(self, as_block(input, block, ((state *)self)->modulus_bytes), output,
             RSA_PUBLIC_ENCRYPT);
}

static long raw_decrypt_once(void *self, const message *input, uint8_t *output) {
  return raw(self, input->data, output, RSA_PRIVATE_DECRYPT);
}

// What PKCS #1 signs: the digest with its name, or else the text itself.
static int encode(const state *self, bytes *text, uint8_t *room) {
  if (self->digest == WC_HASH_TYPE_NONE) return 0;
  uint8_t digest[WC_MAX_DIGEST_SIZE];
  int error = digest_into(self->digest, text, digest);
  *text = (bytes){
      room, wc_EncodeSignature(room, digest, (word32)text->size, wc_HashGetOID(self->digest))};
  return error;
}

static long sign_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t room[MAX_MODULUS_BYTES];
  bytes text = {input->data, input->size};
  if (encode(self, &text, room)) return REFUSED;
  return length_or_refusal(wc_RsaSSL_Sign(text.data, (word32)text.size, output, self->modulus_bytes,
                                          &self->key, &generator));
}

static long verify_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t room[MAX_MODULUS_BYTES];
  signed_message in = split_signed(input);
  bool ok = !encode(self, &in.text, room) &&
            wc_RsaSSL_Verify(in.signature.data, (word32)in.signature.size, output,
                             self->modulus_bytes, &self->key) == (int)in.text.size &&
            memcmp(output, in.text.data, in.text.size) == 0;
  return ok ? 0 : REFUSED;
}

#ifdef WC_RSA_PSS
static long pss_sign_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t room[WC_MAX_DIGEST_SIZE];
  bytes text = {input->data, input->size};
  if (digest_into(self->digest, &text, room)) return REFUSED;
  return length_or_refusal(wc_RsaPSS_Sign(text.data, (word32)text.size, output, self->modulus_bytes,
                                          self->digest, self->mask, &self->key, &generator));
}

static long pss_verify_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t room[WC_MAX_DIGEST_SIZE];
  signed_message in = split_signed(input);
  bool ok = !digest_into(self->digest, &in.text, room) &&
            wc_RsaPSS_VerifyCheck(in.signature.data, (word32)in.signature.size, output,
                                  self->modulus_bytes, in.text.data, (word32)in.text.size,
                                  self->digest, self->mask, &self->key) > 0;
  return ok ? 0 : REFUSED;
}
#endif

#ifdef WOLFSSL_KEY_GEN
static long generate_once(void *opaque, const message *input, uint8_t *output) {
  (void)input, (void)output;
  state *self = opaque;
  int error = wc_FreeRsaKey(&self->key) || wc_InitRsaKey(&self->key, NULL) ||
              wc_MakeRsaKey(&self->key, 8 * (int)self->modulus_bytes, WC_RSA_EXPONENT, &generator);
  return error ? REFUSED : 0;
}

static bool share_pair(void *opaque) {
  RsaKey *key = &((state *)opaque)->key;
  byte der[MAX_DER_BYTES];
  int size_bytes = wc_RsaKeyToDer(key, der, sizeof der);
  if (size_bytes <= 0) return false;
  set_key_part("private", der, (size_t)size_bytes);
  if ((size_bytes = wc_RsaKeyToPublicDer(key, der, sizeof der)) <= 0) return false;
  set_key_part("public", der, (size_t)size_bytes);
  return true;
}
#endif

static int mask_function(const char *digest) {
  if (is(digest, "sha-1")) return WC_MGF1SHA1;
  if (is(digest, "sha-224")) return WC_MGF1SHA224;
  if (is(digest, "sha-256")) return WC_MGF1SHA256;
  if (is(digest, "sha-384")) return WC_MGF1SHA384;
  return is(digest, "sha-512") ? WC_MGF1SHA512 : WC_MGF1NONE;
}

static once_function operation(const task *job, bool private) {
#ifdef WOLFSSL_KEY_GEN
  if (is(job->operation, "keygen")) return generate_once;
#endif
#ifdef WC_RSA_PSS
  if (is(job->padding, "pss")) return private ? pss_sign_once : pss_verify_once;
#endif
  if (is(job->operation, "keygen") || is(job->padding, "pss")) return NULL;
  if (is(job->family, "signature")) return private ? sign_once : verify_once;
  if (is(job->padding, "none")) return private ? raw_decrypt_once : raw_encrypt_once;
  return private ? decrypt_once : encrypt_once;
}

instance setup_rsa(const task *job) {
  const bool private = is(job->operation, "sign") || is(job->operation, "decrypt");
  const bool oaep = is(job->padding, "oaep"), masks = oaep || is(job->padding, "pss");
  const int mask = masks ? mask_function(oaep ? job->mask_digest : job->digest) : WC_MGF1NONE;
  const once_function once = operation(job, private);
  if (!once || job->key_bits > RSA_MAX_SIZE) return not_built();
  if (job->key_bits < RSA_MIN_SIZE) return unsupported("wolfCrypt takes no RSA key this short");
  if (masks && mask == WC_MGF1NONE) return unsupported("wolfCrypt does not mask with this digest");
  state *self = allocate(sizeof *self);
  self->digest = digest_type(job->digest);
  self->padding = oaep ? WC_RSA_OAEP_PAD : WC_RSA_PKCSV15_PAD;
  self->mask = mask;
  self->modulus_bytes = (word32)job->key_bits / 8;
  int error = wc_InitRsaKey(&self->key, NULL);
#ifdef WOLFSSL_KEY_GEN
  if (once == generate_once)
    return with_sharing(ready_unless(error, once, self, release), share_pair);
#endif
  const bytes der = key_part(private ? "private" : "public");
  word32 offset = 0;
  error = error || (private ? wc_RsaPrivateKeyDecode : wc_RsaPublicKeyDecode)(
                       der.data, &offset, &self->key, (word32)der.size);
#ifdef WC_RSA_BLINDING
  error = error || wc_RsaSetRNG(&self->key, &generator);
#endif
  return ready_unless(error, once, self, release);
}
