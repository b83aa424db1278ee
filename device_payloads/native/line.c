#include "line.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char VERSION[] = "3";
// Each name is followed by a space.
static const char HEADER_WORDS[] =
    "line library route scope hardware algorithm operation round_trip family primitive "
    "key_bits mode padding digest mask_digest nonce_bytes tag_bytes jca iterations rc4_mode "
    "secret_bytes passes memory_kib lanes segment_bytes new_key strongbox key_move "
    "folder content buffer_bytes samples calls batch_ns warmup_ns pause_ns rest_ns "
    "probe probe_count probe_ns "
    "limit_ns arm inputs check trial associated key.secret key.private key.public "
    "key.certificate key.traditional key.seed key.point key.p key.g key.x "
    "other.secret other.private other.public other.certificate other.traditional other.seed "
    "other.point other.p other.g other.x vectors vectors_operation ";
static const char CASE_WORDS[] =
    "case primer seed file output_min_bytes output_bytes checked_bytes output_digest input0 "
    "input1 input2 input_bytes input_checked_bytes input_digest vector vector_bytes "
    "vector_seed known_bytes known_seed known_digest known_is_wrong trial_bytes "
    "spare altered_at rejected ";
// Whoever starts the payload may add these to the header.
static const char STARTER_WORDS[] = "skip seat compilation ";
static const char CHECKS[] =
    "digest forgery inverse known-answer padding round-trip trial "
    "fresh nonce random rekey scrambled varied "
    "invalid per-message rejection software unpooled unseen finished "
    "reference vectors agrees-with whole ";

// The header, and then the cases. Together they hold every word, in order.
static section *sections;
static size_t case_count;

_Noreturn void die(const char *what, const char *detail) {
  fprintf(stderr, "%s: %s\n", what, detail);
  exit(2);
}

section line_header(void) { return sections[0]; }

size_t line_case_count(void) { return case_count; }

section line_case(size_t index) { return sections[1 + index]; }

static const char *find(section from, const char *name, size_t length) {
  for (size_t at = 0; at < from.count; at++) {
    const char *word = from.words[at];
    if (strncmp(word, name, length) == 0 && word[length] == '=') return word + length + 1;
  }
  return NULL;
}

// Whether `name` is in a list whose entries end with `separator`, or with the list.
static bool is_listed(const char *list, const char *separator, const char *name, size_t length) {
  while (*list) {
    const size_t own_length = strcspn(list, separator);
    if (own_length == length && strncmp(list, name, length) == 0) return true;
    list += own_length + (list[own_length] != '\0');
  }
  return false;
}

static _Noreturn void refuse(const char *what, const char *name, size_t length) {
  fprintf(stderr, "%s: %.*s\n", what, (int)length, name);
  exit(2);
}

static void require_words(section from, const char *required, const char *optional) {
  for (size_t at = 0; at < from.count; at++) {
    const char *word = from.words[at];
    const size_t length = strcspn(word, "=");
    if (!is_listed(required, " ", word, length) && !is_listed(optional, " ", word, length))
      refuse("unknown in the launch line", word, length);
    if (find(from, word, length) != word + length + 1)
      refuse("repeated in the launch line", word, length);
  }
  for (size_t length; (length = strcspn(required, " ")); required += length + 1) {
    if (!find(from, required, length)) refuse("missing from the launch line", required, length);
  }
}

// The host must not believe that a check is made which this payload does not know.
static void require_known_checks(void) {
  for (const char *check = line_text(line_header(), "check");; check++) {
    const size_t length = strcspn(check, "+");
    if (!is_listed(CHECKS, " ", check, length))
      refuse("unknown check in the launch line", check, length);
    if (!*(check += length)) return;
  }
}

// Not by strtok: in zig's C library, each call of it measures all that is left of the line.
static void split(char *line) {
  size_t most_words = 1;
  char *end = line;
  for (; *end; end++) {
    if (*end == ' ' || *end == '\r' || *end == '\n') *end = '\0', most_words++;
  }
  if (sections) free(sections->words);
  free(sections);
  sections = allocate((1 + most_words) * sizeof *sections);
  char **next = sections->words = allocate(most_words * sizeof *next);
  case_count = 0;
  for (char *word = line; word < end; word += strlen(word) + 1) {
    if (!*word) continue;
    if (!strchr(word, '=')) die("a word of the launch line has no value", word);
    if (strncmp(word, "case=", strlen("case=")) == 0) sections[++case_count].words = next;
    *next++ = word;
    sections[case_count].count++;
  }
}

void line_parse(char *line) {
  split(line);
  const char *version = find(line_header(), "line", strlen("line"));
  if (!version || !is(version, VERSION))
    die("the launch line is of another version; this payload reads version", VERSION);
  require_words(line_header(), HEADER_WORDS, STARTER_WORDS);
  for (size_t at = 0; at < line_case_count(); at++) require_words(line_case(at), CASE_WORDS, "");
  require_known_checks();
}

const char *line_text(section from, const char *name) {
  const char *value = find(from, name, strlen(name));
  if (!value) die("missing from the launch line", name);
  return value;
}

bool line_has(const char *name) { return find(line_header(), name, strlen(name)); }

size_t line_skip(void) {
  if (!line_has("skip")) return 0;
  const uint64_t skip = line_number(line_header(), "skip");
  return skip < line_case_count() ? (size_t)skip : line_case_count();
}

bool line_checks(const char *name) {
  return is_listed(line_text(line_header(), "check"), "+", name, strlen(name));
}

uint64_t line_number(section from, const char *name) {
  const char *text = line_text(from, name);
  errno = 0;
  uint64_t value = strtoull(text, NULL, 10);
  if (errno || !*text || text[strspn(text, "0123456789")])
    die("not a number in the launch line", name);
  return value;
}

static uint8_t nibble(char digit) {
  return (uint8_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

bytes line_bytes(section from, const char *name) {
  const char *text = line_text(from, name);
  size_t digits = strspn(text, "0123456789abcdef");
  if (text[digits] || digits % 2) die("not hexadecimal in the launch line", name);
  bytes decoded = {allocate(digits / 2), digits / 2};
  for (size_t at = 0; at < decoded.size; at++) {
    decoded.data[at] = (uint8_t)(nibble(text[2 * at]) << 4 | nibble(text[2 * at + 1]));
  }
  return decoded;
}
