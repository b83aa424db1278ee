#include "files.h"

#include <fcntl.h>
#include <unistd.h>

static bool has_failed;

static bool noted(bool succeeded) {
  has_failed |= !succeeded;
  return succeeded;
}

const char *file_take_fault(void) {
  const char *fault = has_failed ? "a file cannot be read or written" : NULL;
  has_failed = false;
  return fault;
}

static long read_fully(int file, uint8_t *data, size_t room_bytes) {
  size_t held_bytes = 0;
  for (ssize_t got_bytes; held_bytes < room_bytes; held_bytes += (size_t)got_bytes) {
    got_bytes = read(file, data + held_bytes, room_bytes - held_bytes);
    if (!noted(got_bytes >= 0)) return REFUSED;
    if (got_bytes == 0) break;
  }
  return (long)held_bytes;
}

static bool write_fully(int file, const uint8_t *data, size_t size_bytes) {
  for (ssize_t put_bytes; size_bytes > 0; data += put_bytes, size_bytes -= (size_t)put_bytes) {
    if (!noted((put_bytes = write(file, data, size_bytes)) > 0)) return false;
  }
  return true;
}

// ext4 takes a file that is truncated and written again for a replacement, and sends it to the
// disk on closing. A new file stays in the page cache.
static int create(const char *path) {
  unlinkat(AT_FDCWD, path, 0);
  return openat(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
}

long file_read(const char *path, uint8_t *data, size_t room_bytes) {
  int file = openat(AT_FDCWD, path, O_RDONLY);
  if (!noted(file >= 0)) return REFUSED;
  long size_bytes = read_fully(file, data, room_bytes);
  close(file);
  return size_bytes;
}

bool file_write(const char *path, const uint8_t *data, size_t size_bytes) {
  int file = create(path);
  if (!noted(file >= 0)) return false;
  bool whole = write_fully(file, data, size_bytes);
  return noted(close(file) == 0) && whole;
}

static long copy_in_pieces(const instance *operation, const file_pass *pass, int from, int to) {
  long total_bytes = 0;
  for (bool first = true, last = false; !last; first = false) {
    long got_bytes = read_fully(from, pass->read_buffer, pass->piece_bytes);
    if (got_bytes < 0) return REFUSED;
    last = got_bytes == 0;
    message piece = {pass->nonce, pass->read_buffer, (size_t)got_bytes};
    long written = operation->piece(operation->state, &piece, first, pass->write_buffer);
    if (written < 0 || !write_fully(to, pass->write_buffer, (size_t)written)) return REFUSED;
    total_bytes += written;
  }
  return total_bytes;
}

long file_transform(const instance *operation, const file_pass *pass) {
  if (pass->piece_bytes) {
    int from = openat(AT_FDCWD, pass->from, O_RDONLY), to = create(pass->to);
    long written =
        noted(from >= 0 && to >= 0) ? copy_in_pieces(operation, pass, from, to) : REFUSED;
    close(from);
    return noted(close(to) == 0) ? written : REFUSED;
  }
  long size_bytes = file_read(pass->from, pass->read_buffer, pass->room_bytes);
  if (size_bytes < 0) return REFUSED;
  message whole = {pass->nonce, pass->read_buffer, (size_t)size_bytes};
  long written = operation->once(operation->state, &whole, pass->write_buffer);
  return written >= 0 && file_write(pass->to, pass->write_buffer, (size_t)written) ? written
                                                                                   : REFUSED;
}
