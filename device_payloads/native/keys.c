#include "keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inputs.h"

enum { MAX_PARTS = 12, MAX_NAME_BYTES = 24, MAX_SECRET_BYTES = 256, SEED_BYTES = 32 };

typedef struct {
  char names[MAX_PARTS][MAX_NAME_BYTES];
  bytes parts[MAX_PARTS];
  size_t count;
} key;

static key host, other, generated, *current = &host;
static bool rekeys;

static void clear(key *whole) {
  while (whole->count) free(whole->parts[--whole->count].data);
}

static bytes *find(key *whole, const char *name) {
  for (size_t at = 0; at < whole->count; at++) {
    if (is(whole->names[at], name)) return &whole->parts[at];
  }
  return NULL;
}

static bytes add(key *whole, const char *name, bytes part) {
  if (whole->count == MAX_PARTS) die("a key has too many parts", name);
  snprintf(whole->names[whole->count], MAX_NAME_BYTES, "%s", name);
  return whole->parts[whole->count++] = part;
}

// Decoded once, since the setup scope asks on the clock.
static bytes host_part(key *whole, const char *name) {
  bytes *known = find(whole, name);
  if (known) return *known;
  char word[MAX_NAME_BYTES + sizeof "other."];
  snprintf(word, sizeof word, "%s.%s", whole == &other ? "other" : "key", name);
  return add(whole, name, line_bytes(line_header(), word));
}

bytes key_part(const char *name) {
  if (current != &generated) return host_part(current, name);
  bytes *known = find(&generated, name);
  return known ? *known : add(&generated, name, (bytes){allocate(0), 0});
}

void keys_decode_host(void) {
  const char *names[] = {"secret", "private", "public", "traditional", "seed", "point",
                         "p",      "g",       "x"};
  for (size_t at = 0; at < sizeof names / sizeof *names; at++) host_part(&host, names[at]);
}

void set_key_part(const char *name, const uint8_t *data, size_t size_bytes) {
  add(&generated, name, (bytes){memcpy(allocate(size_bytes), data, size_bytes), size_bytes});
}

bool keys_use_generated(const instance *generator) {
  clear(&generated);
  current = &generated;
  return generator->share_key && generator->share_key(generator->state);
}

void keys_use_given(bytes secret_key, bytes point) {
  clear(&generated);
  current = &generated;
  set_key_part(point.size ? "private" : "secret", secret_key.data, secret_key.size);
  set_key_part("point", point.data, point.size);
}

void keys_use_host(int slot) { current = rekeys && slot == 0 ? &other : &host; }

bool keys_have_full_size(void) {
  bool any = false;
  for (size_t at = 0; at < generated.count; at++) {
    // A private key's encoding varies in length.
    if (is(generated.names[at], "private")) continue;
    if (generated.parts[at].size != host_part(&host, generated.names[at]).size) return false;
    any = true;
  }
  return any;
}

uint64_t keys_generated_fingerprint(void) {
  uint64_t all = 0;
  for (const bytes *part = generated.parts; part < generated.parts + generated.count; part++) {
    // Asking for a part that is missing adds an empty one.
    if (part->size) all += fingerprint(part->data, part->size);
  }
  return all;
}

bytes keys_generated_secret(void) {
  const bytes *plain = find(&generated, "secret"), *der = find(&generated, "private");
  if (plain || (plain = find(&generated, "seed"))) return *plain;
  // The PKCS #8 of a key on Curve25519 ends with its seed.
  if (!der || der->size < SEED_BYTES) return (bytes){0};
  return (bytes){der->data + der->size - SEED_BYTES, SEED_BYTES};
}

void keys_forget(void) {
  clear(&host);
  clear(&other);
  clear(&generated);
  current = &host;
  rekeys = line_checks("rekey");
}

typedef struct {
  bool (*random)(uint8_t *output, size_t size_bytes);
  size_t size_bytes;
  uint8_t value[MAX_SECRET_BYTES];
} secret;

static long generate_secret(void *opaque, const message *input, uint8_t *output) {
  (void)input, (void)output;
  secret *self = opaque;
  return self->random(self->value, self->size_bytes) ? 0 : REFUSED;
}

static bool share_secret(void *opaque) {
  secret *self = opaque;
  set_key_part("secret", self->value, self->size_bytes);
  return true;
}

instance secret_generator(const task *job, bool (*random)(uint8_t *, size_t)) {
  if (job->key_bits / 8 > MAX_SECRET_BYTES) die("too large in the launch line", "key_bits");
  secret *self = allocate(sizeof *self);
  self->random = random;
  self->size_bytes = job->key_bits / 8;
  instance made = ready(generate_secret, self, free);
  made.share_key = share_secret;
  return made;
}
