// All that a library's adapter sees of the harness. The harness owns the loop and the buffers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint8_t *data;
  size_t size;
} bytes;

// An algorithm's facts from the catalogue, and what to do with it. For `keygen` they are those of
// the algorithm that will try the key out.
typedef struct {
  const char *algorithm, *family, *primitive, *mode, *padding, *digest, *operation;
  size_t key_bits, nonce_bytes, tag_bytes;
  const char *mask_digest;
  size_t iterations;
  // It belongs to each message, so each call must process it. The output check changes it in place.
  bytes associated;
  // What a KEM, HKDF or Argon2 yields; Argon2's costs; and how much a stream seals at a time.
  size_t secret_bytes, passes, memory_kib, segment_bytes, lanes;
} task;

// The input of one call. A tag follows its ciphertext; a key derivation's nonce is its salt. To
// agree or to encapsulate, the data is the peer's public key as it was sent, so each call parses
// it. To verify, see split_signed.
typedef struct {
  uint8_t *nonce, *data;
  size_t size;
} message;

// Does one whole operation. Returns the number of bytes written, or REFUSED.
// `output` has room for the result and OUTPUT_SLACK_BYTES more. Verifying and generating a key
// write nothing; encapsulating writes the ciphertext and then the secret, which has
// KEM_SECRET_BYTES unless the KEM is a hybrid.
typedef long (*once_function)(void *state, const message *input, uint8_t *output);
enum { REFUSED = -1, OUTPUT_SLACK_BYTES = 1024, KEM_SECRET_BYTES = 32 };

// What setup gives: an operation under a key, or else the reason why there is none.
typedef struct {
  once_function once;
  void *state;
  void (*release)(void *state);
  const char *unsupported, *error;
  // For `keygen`: passes the latest key to set_key_part, in the parts that this adapter reads.
  // It only encodes: `once` must make the whole key, its public half too. A KEM passes "point".
  bool (*share_key)(void *state);
  // Optional, for buffered files: one piece of a message. The last piece is empty.
  long (*piece)(void *state, const message *input, bool first, uint8_t *output);
} instance;

// Each adapter defines these two. In the experiment `threads`, each thread sets up an instance of
// its own, one after another, and then all run at once.
const char *adapter_version(void);
instance adapter_setup(const task *job);

// Optional. Called before any setup, to stop the library from using AES instructions, and
// carry-less multiply if that goes with them. Returns NULL, or the reason why it cannot.
const char *adapter_switch_off_aes(void);

// A part of the key: "secret" for a cipher, "private" (PKCS #8) and "public" (SPKI) in DER for
// a pair, "seed" and "point" for a pair that is just bytes, and numbers such as "p", "g" and "x".
// It stays valid as long as the instance. RC4 has no nonce, so each call must schedule its key.
bytes key_part(const char *name);
void set_key_part(const char *name, const uint8_t *data, size_t size_bytes);

typedef struct {
  bytes text, signature;
} signed_message;

// The input of `verify` is the message, its signature, and the signature's length in two bytes.
signed_message split_signed(const message *input);

// Zeroed and aligned to a cache line; released with free(). Ends the launch if memory runs out.
void *allocate(size_t size_bytes);

// Bytes from the kernel, for libraries that have no generator of their own.
bool system_random(uint8_t *output, size_t size_bytes);

// Restores the leading zeros that some libraries strip from a number. Returns `wanted_bytes`.
long pad_left(uint8_t *number, size_t size_bytes, size_t wanted_bytes);

// Copies a message for raw RSA into `block`, as a number of `block_bytes`. Returns `block`.
uint8_t *as_block(const message *input, uint8_t *block, size_t block_bytes);
enum { MAX_MODULUS_BYTES = 512 };

// The `keygen` of a secret key, which is so many bytes from the library's generator.
instance secret_generator(const task *job, bool (*random)(uint8_t *output, size_t size_bytes));

// For the `piece` of an AEAD: the library's three steps. `update` returns the bytes written, or
// REFUSED. `finish` writes the tag when encrypting, and checks it when decrypting.
typedef struct {
  bool (*begin)(void *state, const uint8_t *nonce);
  long (*update)(void *state, const uint8_t *data, size_t size_bytes, uint8_t *output);
  bool (*finish)(void *state, uint8_t *tag);
} aead_steps;

// Kept in the adapter's state. Only the last piece shows which bytes were the tag.
enum { PIECES_TAG_BYTES = 16 };
typedef struct {
  bool encrypts;
  uint8_t held[PIECES_TAG_BYTES];
  size_t held_bytes;
} aead_pieces;

long aead_piece(const aead_steps *steps, void *state, aead_pieces *pieces, const message *input,
                bool first, uint8_t *output);

bool is(const char *fact, const char *value);

instance ready(once_function once, void *state, void (*release)(void *));
instance unsupported(const char *reason);
instance setup_failed(const char *cause);

#ifdef __cplusplus
}
#endif
