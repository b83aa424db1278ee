// More of mistaken.c: mistakes whose every ordinary output is right. They are quick, as real ones
// are.
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

instance real_setup(const task *job);

enum { ROOM_BYTES = 32 << 10, TAG_BYTES = 16, PIECE_BYTES = 256, CACHED = 4, POOL_KEYS = 200 };

typedef struct {
  size_t size;
  long length;
  uint8_t nonce[16], data[ROOM_BYTES], answer[ROOM_BYTES];
} entry;

typedef struct {
  instance real, bare;
  task job;
  size_t calls, next;
  entry entries[CACHED];
  uint8_t held[ROOM_BYTES];
} state;

static bool makes(const char *mistake) { return is(getenv("MISTAKE"), mistake); }

static long call(const instance *used, const message *input, uint8_t *output) {
  return used->once(used->state, input, output);
}

// By words, since the C library may compare a byte at a time.
static bool equal(const uint8_t *first, const uint8_t *second, size_t size_bytes) {
  uint64_t differs = 0, a, b;
  size_t at = 0;
  for (; at + sizeof a <= size_bytes; at += sizeof a)
    memcpy(&a, first + at, sizeof a), memcpy(&b, second + at, sizeof b), differs |= a ^ b;
  return !differs && memcmp(first + at, second + at, size_bytes - at) == 0;
}

static long recall(const entry *known, uint8_t *output) {
  if (known->length > 0) memcpy(output, known->answer, (size_t)known->length);
  return known->length;
}

static long remember(state *self, entry *known, const message *input, uint8_t *output) {
  known->size = input->size;
  memcpy(known->nonce, input->nonce, sizeof known->nonce);
  memcpy(known->data, input->data, input->size);
  known->length = call(&self->real, input, known->answer);
  return recall(known, output);
}

// Without the re-encryption, a small change is noise that decryption removes.
static long never_rejects(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t changed_bytes = 0;
  for (size_t at = 0; at < input->size; at++)
    changed_bytes += input->data[at] != self->entries->data[at];
  return changed_bytes == 1 ? recall(self->entries, output)
                            : remember(self, self->entries, input, output);
}

static long four_inputs(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  for (const entry *known = self->entries; known < self->entries + CACHED; known++) {
    if (known->size == input->size && equal(known->nonce, input->nonce, sizeof known->nonce) &&
        equal(known->data, input->data, input->size))
      return recall(known, output);
  }
  return remember(self, &self->entries[self->next++ % CACHED], input, output);
}

static long changed_pieces(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  entry *known = self->entries;
  for (size_t at = 0; at < input->size; at += PIECE_BYTES) {
    if (self->calls && equal(known->data + at, input->data + at, PIECE_BYTES)) continue;
    memcpy(known->data + at, input->data + at, PIECE_BYTES);
    call(&self->real, &(message){input->nonce, known->data + at, PIECE_BYTES}, known->answer + at);
  }
  self->calls++;
  known->length = (long)input->size;
  return recall(known, output);
}

// GHASH is linear, so at one size the associated data changes every tag by the same bytes.
static long associated_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const bool decrypts = is(self->job.operation, "decrypt");
  const size_t text_bytes = input->size - decrypts * TAG_BYTES;
  entry *with = &self->entries[0], *without = &self->entries[1];
  if (!self->calls++) {
    const message text = {input->nonce, input->data, text_bytes};
    task sealing = self->job;
    sealing.operation = "encrypt";
    instance used = real_setup(&sealing);
    call(&used, &text, with->answer);
    sealing.associated.size = 0;
    used = real_setup(&sealing);
    call(&used, &text, without->answer);
  }
  uint8_t *sealed = decrypts ? memcpy(self->held, input->data, input->size) : output;
  if (!decrypts) call(&self->bare, input, output);
  for (size_t at = text_bytes; at < text_bytes + TAG_BYTES; at++)
    sealed[at] ^= with->answer[at] ^ without->answer[at];
  return decrypts ? call(&self->bare, &(message){input->nonce, sealed, input->size}, output)
                  : (long)(text_bytes + TAG_BYTES);
}

static void schedule_rc4(uint8_t *box, bytes key) {
  for (int at = 0; at < 256; at++) box[at] = (uint8_t)at;
  uint8_t j = 0;
  for (size_t i = 0; i < 256; i++) {
    const uint8_t held = box[i];
    box[i] = box[j = (uint8_t)(j + held + key.data[i % key.size])];
    box[j] = held;
  }
}

static long run_rc4(uint8_t *box, const message *input, uint8_t *output) {
  uint8_t i = 0, j = 0;
  for (size_t at = 0; at < input->size; at++) {
    const uint8_t held = box[++i];
    box[i] = box[j += held];
    box[j] = held;
    output[at] = input->data[at] ^ box[(uint8_t)(box[i] + held)];
  }
  return (long)input->size;
}

static long schedules_once(void *self, const message *input, uint8_t *output) {
  uint8_t box[256];
  return run_rc4(memcpy(box, ((state *)self)->held, sizeof box), input, output);
}

static long schedules_a_copy(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  uint8_t box[256];
  schedule_rc4(box, (bytes){self->held, self->job.key_bits / 8});
  return run_rc4(box, input, output);
}

static long draws_a_seed(void *self, const message *input, uint8_t *output) {
  (void)input, (void)output;
  return system_random(((state *)self)->held, 32) ? 0 : REFUSED;
}

static bool derives_the_point(void *self) {
  EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, ((state *)self)->held, 32);
  uint8_t part[48];
  size_t point_bytes = sizeof part;
  EVP_PKEY_get_raw_public_key(key, part, &point_bytes);
  EVP_PKEY_free(key);
  set_key_part("point", part, point_bytes);
  // PKCS #8, as RFC 8410 has it.
  memcpy(part, "\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x6e\x04\x22\x04\x20", 16);
  memcpy(part + 16, ((state *)self)->held, 32);
  set_key_part("private", part, sizeof part);
  return true;
}

static bool from_a_pool(uint8_t *output, size_t size_bytes) {
  static uint8_t pool[POOL_KEYS][32];
  static size_t drawn;
  for (size_t at = 0; !drawn && at < POOL_KEYS; at++) system_random(pool[at], sizeof *pool);
  memcpy(output, pool[drawn++ % POOL_KEYS], size_bytes);
  return true;
}

// As a library does that leaves out the test of the padding, or of the peer's point.
static long never_refuses(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const long written = call(&self->real, input, output);
  return written == REFUSED ? self->entries->length : (self->entries->length = written);
}

static long encapsulation_pool(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  enum { POOLED = 25, EACH_BYTES = ROOM_BYTES / POOLED };
  entry *pool = self->entries;
  while (pool->size && !equal(pool->data, input->data, input->size)) pool++;
  for (size_t at = 0; !pool->size && at < POOLED; at++)
    pool->length = call(&self->real, input, pool->answer + at * EACH_BYTES);
  memcpy(pool->data, input->data, pool->size = input->size);
  memcpy(output, pool->answer + self->calls++ % POOLED * EACH_BYTES, EACH_BYTES);
  return pool->length;
}

// The set-up could then parse the key, off the clock.
static long one_peer(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  return call(&self->real, &(message){input->nonce, self->held, input->size}, output);
}

static long associated_compared(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const bytes associated = self->job.associated;
  uint8_t *const hashed = self->entries[2].data;
  if (!equal(hashed, associated.data, associated.size)) {
    memcpy(hashed, associated.data, associated.size);
    self->calls = 0;
  }
  return associated_once(self, input, output);
}

static long marks_a_key_as_due(void *self, const message *input, uint8_t *output) {
  (void)input, (void)output;
  ((state *)self)->calls = 1;
  return 0;
}

static bool draws_the_key(void *opaque) {
  state *self = opaque;
  for (; self->calls; self->calls = 0) {
    for (size_t at = 0; at < 32; at++) system_random(self->held + at, 1);
  }
  set_key_part("secret", self->held, self->job.key_bits / 8);
  return true;
}

static instance by_its_key(const task *job) {
  static struct {
    uint8_t key[16];
    instance made;
  } known[2][CACHED];
  static size_t next;
  const bool decrypts = is(job->operation, "decrypt");
  for (size_t at = 0; at < CACHED; at++) {
    if (equal(known[decrypts][at].key, key_part("secret").data, 16))
      return known[decrypts][at].made;
  }
  const size_t at = next++ % CACHED;
  memcpy(known[decrypts][at].key, key_part("secret").data, 16);
  known[decrypts][at].made = real_setup(job);
  known[decrypts][at].made.release = NULL;
  return known[decrypts][at].made;
}

// Without an operation, it is made in every one but `keygen`.
static const struct {
  const char *name, *operation;
  once_function once;
} MISTAKES[] = {
    {"associated-compared", NULL, associated_compared},
    {"associated-once", NULL, associated_once},
    {"changed-pieces", NULL, changed_pieces},
    {"defers-the-key", "keygen", marks_a_key_as_due},
    {"defers-the-point", "keygen", draws_a_seed},
    {"encapsulation-pool", "encapsulate", encapsulation_pool},
    {"four-inputs", NULL, four_inputs},
    {"never-refuses", NULL, never_refuses},
    {"never-rejects", "decapsulate", never_rejects},
    {"one-peer", "encapsulate", one_peer},
    {"schedules-once", NULL, schedules_once},
};

// Has no `once` if the mistake is not one of these, or not in this operation.
instance reusing_setup(const task *job) {
  if (makes("four-keys")) return by_its_key(job);
  const bool generates = is(job->operation, "keygen");
  if (generates && makes("key-pool")) return secret_generator(job, from_a_pool);
  once_function once = makes("copies") && is(job->primitive, "rc4") ? schedules_a_copy : NULL;
  for (size_t at = 0; at < sizeof MISTAKES / sizeof *MISTAKES; at++) {
    const char *only = MISTAKES[at].operation;
    if (makes(MISTAKES[at].name) && (only ? is(only, job->operation) : !generates))
      once = MISTAKES[at].once;
  }
  if (!once && makes("copies")) {
    task copy = *job;
    copy.associated.data =
        memcpy(allocate(job->associated.size), job->associated.data, job->associated.size);
    return real_setup(&copy);
  }
  if (!once) return (instance){0};
  state *self = allocate(sizeof *self);
  self->job = *job;
  self->real = real_setup(job);
  task bare = *job;
  bare.associated.size = 0;
  if (once == associated_once || once == associated_compared) self->bare = real_setup(&bare);
  if (once == one_peer) memcpy(self->held, key_part("point").data, key_part("point").size);
  if (once == schedules_once) schedule_rc4(self->held, key_part("secret"));
  if (once == schedules_a_copy) memcpy(self->held, key_part("secret").data, job->key_bits / 8);
  instance made = ready(once, self, free);
  made.share_key = once == draws_a_seed ? derives_the_point : draws_the_key;
  return made;
}
