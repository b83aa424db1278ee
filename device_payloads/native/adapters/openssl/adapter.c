#include <openssl/crypto.h>

#include "parts.h"

state *new_state(const task *job) {
  state *self = allocate(sizeof *self);
  *self = (state){.associated = job->associated,
                  .tag_bytes = job->tag_bytes,
                  .nonce_bytes = job->nonce_bytes,
                  .iterations = job->iterations,
                  .secret_bytes = job->secret_bytes};
  return self;
}

static void release(void *opaque) {
  state *self = opaque;
  EVP_CIPHER_CTX_free(self->cipher);
  EVP_MD_free(self->digest);
  EVP_MD_CTX_free(self->hash);
  EVP_MAC_CTX_free(self->mac);
  EVP_KDF_CTX_free(self->kdf);
  EVP_PKEY_CTX_free(self->pair);
  EVP_PKEY_free(self->key);
  free(self);
}

instance ready_if(bool ok, once_function once, state *self) {
  if (ok) return ready(once, self, release);
  release(self);
  return setup_failed("OpenSSL refused the key or its parameters");
}

instance lacking(const char *reason, state *self) {
  release(self);
  return unsupported(reason);
}

const char *adapter_version(void) { return OpenSSL_version(OPENSSL_VERSION_STRING); }

// OpenSSL reads these before main starts, so whoever starts the launch must set them.
const char *adapter_switch_off_aes(void) {
  bool set = getenv("OPENSSL_ia32cap") && getenv("OPENSSL_armcap");
  return set ? NULL : "the process was started without OPENSSL_ia32cap and OPENSSL_armcap";
}

instance adapter_setup(const task *job) {
  if (is(job->family, "password-cipher")) return unsupported("the adapter has no PBE schemes");
  if (is(job->operation, "keygen")) return setup_keygen(job);
  if (is(job->family, "cipher") || is(job->family, "aead")) return setup_cipher(job);
  if (!*job->primitive) return setup_hash(job);
  if (is(job->family, "kdf")) return setup_kdf(job);
  if (!has_key_type(job)) return unsupported("OpenSSL has no such algorithm");
  if (is(job->family, "public-encryption")) return setup_rsa(job);
  if (is(job->family, "signature")) return setup_signature(job);
  return is(job->family, "kem") ? setup_kem(job) : setup_agreement(job);
}
