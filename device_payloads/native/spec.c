#include "spec.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static section whole;

_Noreturn void die(const char *what, const char *detail) {
  fprintf(stderr, "%s: %s\n", what, detail);
  exit(2);
}

void spec_parse(char *line) {
  free(whole.words);
  whole = (section){allocate((strlen(line) / 2 + 1) * sizeof(char *)), 0};
  for (char *word = strtok(line, " \r\n"); word; word = strtok(NULL, " \r\n")) {
    if (!strchr(word, '=')) die("a word of the plan has no value", word);
    whole.words[whole.count++] = word;
  }
}

// The index of the word that opens a case, or the end of the line if there are too few.
static size_t case_start(size_t index) {
  for (size_t at = 0; at < whole.count; at++) {
    if (strncmp(whole.words[at], "case=", 5) == 0 && index-- == 0) return at;
  }
  return whole.count;
}

section spec_launch(void) { return (section){whole.words, case_start(0)}; }

size_t spec_case_count(void) {
  size_t count = 0;
  while (case_start(count) < whole.count) count++;
  return count;
}

section spec_case(size_t index) {
  size_t start = case_start(index);
  return (section){whole.words + start, case_start(index + 1) - start};
}

const char *spec_text(section from, const char *name) {
  size_t length = strlen(name);
  for (size_t at = 0; at < from.count; at++) {
    const char *word = from.words[at];
    if (strncmp(word, name, length) == 0 && word[length] == '=') return word + length + 1;
  }
  return "";
}

uint64_t spec_number(section from, const char *name) {
  const char *text = spec_text(from, name);
  errno = 0;
  uint64_t value = strtoull(text, NULL, 10);
  if (errno || text[strspn(text, "0123456789")]) die("not a number in the plan", name);
  return value;
}

static uint8_t nibble(char digit) {
  return (uint8_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

bytes spec_bytes(section from, const char *name) {
  const char *text = spec_text(from, name);
  size_t digits = strspn(text, "0123456789abcdef");
  if (text[digits] || digits % 2) die("not hexadecimal in the plan", name);
  bytes decoded = {allocate(digits / 2), digits / 2};
  for (size_t at = 0; at < decoded.size; at++) {
    decoded.data[at] = (uint8_t)(nibble(text[2 * at]) << 4 | nibble(text[2 * at + 1]));
  }
  return decoded;
}
