// The host's description of one launch: a line of `name=value` words. Each `case=SIZE` word
// opens a section; the words before the first one apply to the whole launch.
#pragma once

#include "adapter.h"

typedef struct {
  char **words;
  size_t count;
} section;

// Splits the line in place and makes it the current launch.
void spec_parse(char *line);
section spec_launch(void);
size_t spec_case_count(void);
section spec_case(size_t index);

// An absent word reads as "", 0 or no bytes. A malformed one ends the launch.
const char *spec_text(section from, const char *name);
uint64_t spec_number(section from, const char *name);
bytes spec_bytes(section from, const char *name);

_Noreturn void die(const char *what, const char *detail);
