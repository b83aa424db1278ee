// secretstream: a header, and then segments of which the last is marked as final.
#include "parts.h"

#define STREAM(name) crypto_secretstream_xchacha20poly1305_##name

typedef struct {
  STREAM(state) stream;
  bytes secret, associated;
  size_t segment_bytes;
  bool encrypts, has_header;
  // What a piece left over. A whole segment waits too, until it is known not to be the last.
  size_t held_bytes;
  uint8_t held[];
} state;

// How much input the next step takes, unless it is the last.
static size_t step_bytes(const state *self) {
  if (self->encrypts) return self->segment_bytes;
  return self->has_header ? self->segment_bytes + STREAM(ABYTES) : STREAM(HEADERBYTES);
}

static long step(state *self, const uint8_t *data, size_t size_bytes, bool last, uint8_t *output) {
  if (!self->has_header) {
    self->has_header = true;
    return last || STREAM(init_pull)(&self->stream, data, self->secret.data) ? REFUSED : 0;
  }
  const uint8_t wanted = last ? STREAM(TAG_FINAL) : STREAM(TAG_MESSAGE);
  const bytes associated = self->associated;
  unsigned long long written;
  uint8_t tag = wanted;
  int error = self->encrypts ? STREAM(push)(&self->stream, output, &written, data, size_bytes,
                                            associated.data, associated.size, tag)
                             : STREAM(pull)(&self->stream, output, &written, &tag, data, size_bytes,
                                            associated.data, associated.size);
  return error || tag != wanted ? REFUSED : (long)written;
}

// These return the end of what they wrote, or NULL.
static uint8_t *begin(state *self, uint8_t *output) {
  self->held_bytes = 0;
  if (!(self->has_header = self->encrypts)) return output;
  STREAM(init_push)(&self->stream, output, self->secret.data);
  return output + STREAM(HEADERBYTES);
}

static uint8_t *after(long written, uint8_t *output) {
  return written < 0 ? NULL : output + written;
}

// Takes every step from `rest` that more input follows.
static uint8_t *advance(state *self, bytes *rest, uint8_t *output) {
  for (size_t size_bytes; output && rest->size > (size_bytes = step_bytes(self));) {
    output = after(step(self, rest->data, size_bytes, false, output), output);
    *rest = (bytes){rest->data + size_bytes, rest->size - size_bytes};
  }
  return output;
}

static long stream_once(void *self, const message *input, uint8_t *output) {
  bytes rest = {input->data, input->size};
  uint8_t *end = advance(self, &rest, begin(self, output));
  if (end) end = after(step(self, rest.data, rest.size, true, end), end);
  return end ? end - output : REFUSED;
}

static void hold(state *self, bytes *rest) {
  const size_t room_bytes = step_bytes(self) - self->held_bytes;
  const size_t size_bytes = rest->size < room_bytes ? rest->size : room_bytes;
  memcpy(self->held + self->held_bytes, rest->data, size_bytes);
  self->held_bytes += size_bytes;
  *rest = (bytes){rest->data + size_bytes, rest->size - size_bytes};
}

static long stream_piece(void *opaque, const message *input, bool first, uint8_t *output) {
  state *self = opaque;
  uint8_t *end = first ? begin(self, output) : output;
  bytes rest = {input->data, input->size};
  hold(self, &rest);
  if (rest.size || !input->size) {
    end = after(step(self, self->held, self->held_bytes, !input->size, end), end);
    self->held_bytes = 0;
    if ((end = advance(self, &rest, end))) hold(self, &rest);
  }
  return end ? end - output : REFUSED;
}

instance setup_stream(const task *job) {
  if (!is(job->primitive, "secretstream")) return lacking();
  state *self = allocate(sizeof *self + job->segment_bytes + STREAM(ABYTES));
  self->secret = key_part("secret");
  self->associated = job->associated;
  self->segment_bytes = job->segment_bytes;
  self->encrypts = is(job->operation, "encrypt");
  instance made = ready(stream_once, self, free);
  made.piece = stream_piece;
  return made;
}
