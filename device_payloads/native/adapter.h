// All that a library's adapter sees of the harness. The harness owns the loop and the buffers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint8_t *data;
  size_t size;
} bytes;

// An algorithm's facts from the catalogue, and what to do with it.
typedef struct {
  const char *algorithm, *family, *primitive, *mode, *padding, *digest, *operation;
  size_t key_bits, nonce_bytes, tag_bytes;
} task;

// The input of one call. A tag follows its ciphertext; a key agreement's data is the peer's key.
typedef struct {
  uint8_t *nonce, *data;
  size_t size;
} message;

// Does one whole operation. Returns the number of bytes written, or REFUSED.
// `output` has room for the result and OUTPUT_SLACK_BYTES more.
typedef long (*once_function)(void *state, const message *input, uint8_t *output);
enum { REFUSED = -1, OUTPUT_SLACK_BYTES = 1024 };

// What setup gives: an operation under a key, or else the reason why there is none.
typedef struct {
  once_function once;
  void *state;
  void (*release)(void *state);
  const char *unsupported, *error;
} instance;

// Each adapter defines these two.
const char *adapter_version(void);
instance adapter_setup(const task *job);

// A part of the key: "secret" for a cipher, "private" (PKCS #8) and "public" (SPKI) in DER for
// a pair, and numbers such as "p", "q", "g" and "x" for libraries that take them bare.
bytes key_part(const char *name);

// Zeroed and aligned to a cache line; released with free(). Ends the launch if memory runs out.
void *allocate(size_t size_bytes);

// Bytes from the kernel, for libraries that have no generator of their own.
bool system_random(uint8_t *output, size_t size_bytes);

// Restores the leading zeros that some libraries strip from a number. Returns `wanted_bytes`.
long pad_left(uint8_t *number, size_t size_bytes, size_t wanted_bytes);

bool is(const char *fact, const char *value);

static inline instance ready(once_function once, void *state, void (*release)(void *)) {
  return (instance){.once = once, .state = state, .release = release};
}

static inline instance unsupported(const char *reason) { return (instance){.unsupported = reason}; }

static inline instance setup_failed(const char *cause) { return (instance){.error = cause}; }
