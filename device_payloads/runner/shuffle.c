// Gives a bundle's steps an order of their own, so that all phones that run one published bundle do
// not share its accidents of order. The challenges stay, as only a computer can work out answers.
//
// In a bundle's steps, the line `movable KIND ORDER COUNT` comes before the COUNT lines of a
// launch, or of a group that is interleaved. Those of one KIND change places. All else stays where
// it is.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

typedef struct {
  char *text;
  long kind, order, count;
  // For a movable: the one of its kind before it, how many there are up to it, and the one whose
  // launches come here.
  size_t previous, rank, from;
} line;

static _Noreturn void refuse(void) {
  errno = 0;
  die("the bundle's list of steps is damaged; unpack it again");
}

// SplitMix64 (Steele, Lea and Flood, 2014), so that a seed means the same with every C library.
static uint64_t next_random(uint64_t *state) {
  uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
  mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
  return mixed ^ mixed >> 31;
}

// Prints the text up to `key`, and `number` in place of the one that follows. Returns the rest.
static const char *print_with(const char *text, const char *key, uint64_t number) {
  const char *found = strstr(text, key);
  if (!found) refuse();
  found += strlen(key);
  printf("%.*s%" PRIu64, (int)(found - text), text, number);
  return found + strspn(found, "0123456789");
}

static line *read_lines(size_t *count) {
  line *lines = NULL;
  char *text = NULL;
  size_t capacity = 0, room = 0;
  for (*count = 0; getline(&text, &capacity, stdin) > 0; ++*count) {
    if (*count == room && !(lines = realloc(lines, (room += 4096) * sizeof *lines)))
      die("out of memory");
    line *read = &lines[*count];
    *read = (line){.text = copy(text), .from = *count};
    sscanf(text, "movable\t%ld\t%ld\t%ld", &read->kind, &read->order, &read->count);
  }
  free(text);
  if (!*count || ferror(stdin)) refuse();
  return lines;
}

// The movables of one kind are a list, from the last to the first.
static void link_kinds(line *lines, size_t count) {
  size_t *last = calloc(count, sizeof *last);
  if (!last) die("out of memory");
  for (size_t at = 1; at < count; at++) {
    line *each = &lines[at];
    if (!each->count) continue;
    if ((size_t)each->kind >= count || (size_t)each->count >= count - at) refuse();
    each->previous = last[each->kind];
    each->rank = lines[each->previous].rank + 1;
    last[each->kind] = at;
  }
  free(last);
}

// Fisher and Yates's shuffle.
static void permute(line *lines, size_t count, uint64_t state) {
  for (size_t at = 1; at < count; at++) {
    if (!lines[at].count) continue;
    size_t drawn = at;
    for (uint64_t back = next_random(&state) % lines[at].rank; back; back--)
      drawn = lines[drawn].previous;
    lines[at].from = lines[drawn].from;
    lines[drawn].from = at;
  }
}

void shuffle_steps(uint64_t seed) {
  size_t count;
  line *lines = read_lines(&count);
  link_kinds(lines, count);
  permute(lines, count, seed);
  const char *rest = print_with(lines[0].text, "\"campaign\":\"bundle-", seed);
  fputs(print_with(rest, "\"seed\":", seed), stdout);
  for (size_t at = 1; at < count; at += 1 + (size_t)lines[at].count) {
    if (!lines[at].count) {
      fputs(lines[at].text, stdout);
      continue;
    }
    const line *moved = &lines[lines[at].from];
    for (long each = 1; each <= moved->count; each++) {
      rest = moved[each].text;
      if (strncmp(rest, "launch", 6) == 0)
        rest = print_with(rest, "\"order\":", (uint64_t)lines[at].order);
      fputs(rest, stdout);
    }
  }
  if (fflush(stdout) != 0 || ferror(stdout)) die("cannot write the list of steps");
}
