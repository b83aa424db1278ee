// The native side of the JNI calls. Each of them does the same work, a copy or a cipher, and
// differs only in how the data crosses; `loop` does that work with no crossing at all.
#include <jni.h>

#include "crypto_aead_aes256gcm.h"
#include "freestanding.h"
#include "mbedtls/aes.h"

#define NATIVE(result, name, ...) \
  JNIEXPORT result JNICALL Java_cipherclock_JniCalls_##name(JNIEnv *env, jclass owner, __VA_ARGS__)

enum { BLOCK_BYTES = 16, FAILED = -1 };

// mbedTLS's AES-CTR runs on any CPU, and libsodium's AES-256-GCM stands for fast code.
typedef struct {
  bool is_gcm;
  mbedtls_aes_context ctr;
  crypto_aead_aes256gcm_state gcm;
} keyed;

// Memory is the Java side's, in direct buffers, since there is no allocator here.
static void *pointer(jlong address) { return (void *)(uintptr_t)address; }

// A direct buffer need not be aligned as the key schedule must be.
static keyed *key_at(jlong address) {
  return pointer((address + (jlong) _Alignof(keyed) - 1) & -(jlong) _Alignof(keyed));
}

static jsize nonce_bytes(jlong context) {
  return context && key_at(context)->is_gcm ? crypto_aead_aes256gcm_NPUBBYTES : BLOCK_BYTES;
}

static int encrypt(jlong context, const uint8_t *nonce, const void *input, void *output,
                   jint size_bytes) {
  keyed *key = key_at(context);
#ifdef HAS_GCM
  if (key->is_gcm) {
    return crypto_aead_aes256gcm_encrypt_afternm(output, NULL, input, (size_t)size_bytes, NULL, 0,
                                                 NULL, nonce, &key->gcm);
  }
#endif
  uint8_t counter[BLOCK_BYTES], stream[BLOCK_BYTES];
  size_t offset = 0;
  __builtin_memcpy(counter, nonce, BLOCK_BYTES);
  return mbedtls_aes_crypt_ctr(&key->ctr, (size_t)size_bytes, &offset, counter, stream, input,
                               output);
}

NATIVE(jlong, address, jobject buffer) {
  return (jlong)(uintptr_t)(*env)->GetDirectBufferAddress(env, buffer);
}

NATIVE(jint, setKey, jobject buffer, jbyteArray key, jboolean is_gcm,
       jboolean has_aes_instructions) {
  keyed *context = key_at((jlong)(uintptr_t)(*env)->GetDirectBufferAddress(env, buffer));
  uint8_t secret[32];
  jsize key_bytes = (*env)->GetArrayLength(env, key);
  if (key_bytes > (jsize)sizeof secret ||
      (*env)->GetDirectBufferCapacity(env, buffer) < (jlong)(sizeof(keyed) + _Alignof(keyed)))
    return FAILED;
  (*env)->GetByteArrayRegion(env, key, 0, key_bytes, (jbyte *)secret);
  context->is_gcm = is_gcm;
#ifdef HAS_GCM
  if (is_gcm && has_aes_instructions) return crypto_aead_aes256gcm_beforenm(&context->gcm, secret);
#endif
  if (is_gcm) return FAILED;
  cpu_has_aes = has_aes_instructions;
  mbedtls_aes_init(&context->ctr);
  return mbedtls_aes_setkey_enc(&context->ctr, secret, 8 * (unsigned)key_bytes);
}

// Each of the next four returns its token inverted, which shows that even an empty call was made.
NATIVE(jint, empty, jint token) { return ~token; }

NATIVE(jint, region, jint token, jbyteArray input, jbyteArray output, jlong from, jlong to,
       jint size_bytes) {
  (*env)->GetByteArrayRegion(env, input, 0, size_bytes, pointer(from));
  memcpy(pointer(to), pointer(from), (size_t)size_bytes);
  (*env)->SetByteArrayRegion(env, output, 0, size_bytes, pointer(to));
  return ~token;
}

NATIVE(jint, critical, jint token, jbyteArray input, jbyteArray output, jint size_bytes) {
  void *from = (*env)->GetPrimitiveArrayCritical(env, input, NULL);
  void *to = from ? (*env)->GetPrimitiveArrayCritical(env, output, NULL) : NULL;
  if (to) {
    memcpy(to, from, (size_t)size_bytes);
    (*env)->ReleasePrimitiveArrayCritical(env, output, to, 0);
  }
  if (from) (*env)->ReleasePrimitiveArrayCritical(env, input, from, JNI_ABORT);
  return to ? ~token : token;
}

NATIVE(jint, direct, jint token, jobject input, jobject output, jint size_bytes) {
  void *from = (*env)->GetDirectBufferAddress(env, input);
  void *to = (*env)->GetDirectBufferAddress(env, output);
  if (!from || !to) return token;
  memcpy(to, from, (size_t)size_bytes);
  return ~token;
}

// The round trip that the 2018 thesis timed: into C, a copy, and back as a new String.
NATIVE(jstring, string, jstring input, jlong to, jint size_bytes) {
  const char *from = (*env)->GetStringUTFChars(env, input, NULL);
  if (!from) return NULL;
  memcpy(pointer(to), from, (size_t)size_bytes + 1);
  (*env)->ReleaseStringUTFChars(env, input, from);
  return (*env)->NewStringUTF(env, pointer(to));
}

NATIVE(jint, cipher, jlong context, jbyteArray nonce, jbyteArray input, jbyteArray output,
       jint size_bytes) {
  uint8_t counter[BLOCK_BYTES];
  (*env)->GetByteArrayRegion(env, nonce, 0, nonce_bytes(context), (jbyte *)counter);
  void *from = (*env)->GetPrimitiveArrayCritical(env, input, NULL);
  void *to = from ? (*env)->GetPrimitiveArrayCritical(env, output, NULL) : NULL;
  int status = to ? encrypt(context, counter, from, to, size_bytes) : FAILED;
  if (to) (*env)->ReleasePrimitiveArrayCritical(env, output, to, 0);
  if (from) (*env)->ReleasePrimitiveArrayCritical(env, input, from, JNI_ABORT);
  return status;
}

// Encrypts, or without a context copies, `calls` times. Returns how many of them succeeded.
NATIVE(jlong, loop, jlong context, jbyteArray nonce, jlong from, jlong to, jint size_bytes,
       jlong calls) {
  uint8_t counter[BLOCK_BYTES];
  uint32_t number;
  (*env)->GetByteArrayRegion(env, nonce, 0, nonce_bytes(context), (jbyte *)counter);
  __builtin_memcpy(&number, counter, sizeof number);
  jlong done = 0;
  for (; done < calls; done++, number++) {
    __builtin_memcpy(counter, &number, sizeof number);
    if (!context)
      memcpy(pointer(to), pointer(from), (size_t)size_bytes);
    else if (encrypt(context, counter, pointer(from), pointer(to), size_bytes) != 0)
      break;
    // The compiler must not fold equal copies into one.
    __asm__ volatile("" ::: "memory");
  }
  return done;
}
