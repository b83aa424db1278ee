#include "scope.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "files.h"
#include "interleaving.h"
#include "keys.h"

static void release(instance *held) {
  if (held->once && held->release) held->release(held->state);
}

static long pass(scope *self, bool back, const message *input, int from, uint8_t *output) {
  instance used = back ? self->back : self->there;
  if (self->sets_up) used = adapter_setup(back ? &self->way_back : &self->job);
  if (!used.once) return REFUSED;
  long written;
  if (self->uses_files) {
    const char *to = self->paths[back ? REOPENED_FILE : RESULT_FILE];
    written = file_transform(
        &used, &(file_pass){self->paths[from], to, input->nonce, self->read_buffer,
                            self->write_buffer, self->work->room_bytes, self->piece_bytes});
  } else {
    written = used.once(used.state, input, output);
  }
  if (self->sets_up) release(&used);
  return written;
}

static long scoped_once(void *opaque, const message *input, uint8_t *output) {
  scope *self = opaque;
  const instance *generator = &self->generator;
  const int slot = (int)(input - self->work->ring);
  keys_use_host(slot);
  if (self->new_key &&
      (generator->once(generator->state, input, output) != 0 || !keys_use_generated(generator))) {
    return REFUSED;
  }
  const long written = pass(self, false, input, slot, output);
  if (written < 0 || !self->round_trip) return written;
  const message sealed = {input->nonce, output, (size_t)written};
  const long reopened_bytes = pass(self, true, &sealed, RESULT_FILE, self->reopened);
  return reopened_bytes == (long)input->size ? written : REFUSED;
}

// The names never change, so that a killed launch leaves no more than one set of files for
// each seat behind.
static bool name_files(scope *self) {
  bytes folder = line_bytes(line_header(), "folder");
  for (int at = 0; at < FILE_COUNT; at++) {
    if (asprintf(&self->paths[at], "%s/cipherclock-scratch-%d-%d", (char *)folder.data,
                 (int)interleaving_place(), at) < 0) {
      die("out of memory", "naming files");
    }
  }
  free(folder.data);
  return file_write(self->paths[RESULT_FILE], NULL, 0);
}

instance scope_open(scope *self, const task *job) {
  const section header = line_header();
  self->uses_files = is(line_text(header, "scope"), "file");
  self->sets_up = self->uses_files || is(line_text(header, "scope"), "setup");
  self->round_trip = line_number(header, "round_trip");
  self->new_key = line_number(header, "new_key");
  self->piece_bytes = (size_t)line_number(header, "buffer_bytes");
  self->job = self->way_back = *job;
  self->way_back.operation = "decrypt";

  // A context that outlives its setup then holds another key than the challenge's.
  keys_use_host(0);
  self->there = adapter_setup(job);
  if (!self->there.once || !(self->sets_up || self->round_trip)) return self->there;
  if (self->round_trip && !(self->back = adapter_setup(&self->way_back)).once) return self->back;
  if (self->new_key) {
    task generation = *job;
    generation.operation = "keygen";
    if (!(self->generator = adapter_setup(&generation)).once) return self->generator;
  }
  if (self->piece_bytes && !self->there.piece) {
    return unsupported("the adapter takes this algorithm's messages only whole");
  }
  if (self->uses_files && !name_files(self)) {
    return unsupported("the storage's folder is missing or cannot be written");
  }
  return ready(scoped_once, self, NULL);
}

const char *scope_stage(scope *self, const workload *work) {
  if (!self->work) {
    self->work = work;
    const size_t file_room_bytes = self->uses_files ? work->room_bytes + self->piece_bytes : 0;
    self->read_buffer = allocate(file_room_bytes);
    self->write_buffer = allocate(file_room_bytes);
    self->reopened = allocate(self->round_trip ? work->room_bytes : 0);
  }
  for (int at = 0; self->uses_files && at < RESULT_FILE; at++) {
    const message *input = &work->ring[at];
    if (!file_write(self->paths[at], input->data, input->size)) return "cannot write an input file";
  }
  return NULL;
}

const char *scope_collect(scope *self) {
  const workload *work = self->work;
  bool whole =
      !self->uses_files ||
      (file_read(self->paths[RESULT_FILE], work->output, work->room_bytes) == work->written &&
       (!self->round_trip || file_read(self->paths[REOPENED_FILE], self->reopened,
                                       work->room_bytes) == (long)work->challenge.size));
  return whole ? NULL : "the output file is missing or of the wrong length";
}

void scope_spoil(scope *self) {
  const workload *work = self->work;
  spoil(work->output, work->room_bytes);
  if (self->uses_files) spoil(self->write_buffer, work->room_bytes + self->piece_bytes);
  if (self->round_trip) spoil(self->reopened, work->room_bytes);
}

void scope_close(scope *self) {
  release(&self->there);
  release(&self->back);
  release(&self->generator);
  for (int at = 0; at < FILE_COUNT && self->paths[at]; at++) {
    unlink(self->paths[at]);
    free(self->paths[at]);
  }
  free(self->read_buffer);
  free(self->write_buffer);
  free(self->reopened);
}
