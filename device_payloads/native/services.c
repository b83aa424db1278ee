// What adapter.h offers to adapters.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "line.h"

enum { CACHE_LINE_BYTES = 64 };

bool is(const char *fact, const char *value) { return strcmp(fact, value) == 0; }

void *allocate(size_t size_bytes) {
  void *memory;
  if (posix_memalign(&memory, CACHE_LINE_BYTES, size_bytes + 1) != 0) {
    die("out of memory", "choose a smaller size");
  }
  // Writing also maps the pages, which must not happen on the clock.
  return memset(memory, 0, size_bytes + 1);
}

instance ready(once_function once, void *state, void (*release)(void *)) {
  return (instance){.once = once, .state = state, .release = release};
}

instance unsupported(const char *reason) { return (instance){.unsupported = reason}; }

instance setup_failed(const char *cause) { return (instance){.error = cause}; }

__attribute__((weak)) const char *adapter_switch_off_aes(void) {
  return "the adapter cannot switch AES instructions off";
}

signed_message split_signed(const message *input) {
  const uint8_t *length = input->data + input->size - 2;
  const size_t signature_bytes = (size_t)(length[0] << 8 | length[1]);
  const size_t text_bytes = input->size - 2 - signature_bytes;
  return (signed_message){{input->data, text_bytes}, {input->data + text_bytes, signature_bytes}};
}

uint8_t *as_block(const message *input, uint8_t *block, size_t block_bytes) {
  memset(block, 0, block_bytes - input->size);
  memcpy(block + block_bytes - input->size, input->data, input->size);
  return block;
}

bool system_random(uint8_t *output, size_t size_bytes) {
  // Kernels before 3.17, which old phones run, have no getrandom().
  static int source = -1;
  if (source < 0) source = open("/dev/urandom", O_RDONLY);
  return read(source, output, size_bytes) == (ssize_t)size_bytes;
}

long pad_left(uint8_t *number, size_t size_bytes, size_t wanted_bytes) {
  if (size_bytes > wanted_bytes) return REFUSED;
  memmove(number + wanted_bytes - size_bytes, number, size_bytes);
  memset(number, 0, wanted_bytes - size_bytes);
  return (long)wanted_bytes;
}

// Decrypts all but the last PIECES_TAG_BYTES that have come so far.
static long open_piece(const aead_steps *steps, void *state, aead_pieces *pieces,
                       const message *input, uint8_t *output) {
  const size_t all_bytes = pieces->held_bytes + input->size;
  const size_t due_bytes = all_bytes > PIECES_TAG_BYTES ? all_bytes - PIECES_TAG_BYTES : 0;
  const size_t old_bytes = due_bytes < pieces->held_bytes ? due_bytes : pieces->held_bytes;
  const size_t new_bytes = due_bytes - old_bytes;
  const long of_old = old_bytes ? steps->update(state, pieces->held, old_bytes, output) : 0;
  if (of_old < 0) return REFUSED;
  const long of_new = new_bytes ? steps->update(state, input->data, new_bytes, output + of_old) : 0;
  const size_t kept_bytes = pieces->held_bytes - old_bytes;
  memmove(pieces->held, pieces->held + old_bytes, kept_bytes);
  memcpy(pieces->held + kept_bytes, input->data + new_bytes, input->size - new_bytes);
  pieces->held_bytes = all_bytes - due_bytes;
  return of_new < 0 ? REFUSED : of_old + of_new;
}

long aead_piece(const aead_steps *steps, void *state, aead_pieces *pieces, const message *input,
                bool first, uint8_t *output) {
  if (first) pieces->held_bytes = 0;
  if (first && !steps->begin(state, input->nonce)) return REFUSED;
  if (pieces->encrypts) {
    if (input->size) return steps->update(state, input->data, input->size, output);
    return steps->finish(state, output) ? PIECES_TAG_BYTES : REFUSED;
  }
  if (input->size) return open_piece(steps, state, pieces, input, output);
  return pieces->held_bytes == PIECES_TAG_BYTES && steps->finish(state, pieces->held) ? 0 : REFUSED;
}
