// libsodium, through the one-shot calls of its documentation. A packaged one may lack the newest.
#pragma once

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

// What a call needs to know. The parts of the key stay the harness's.
typedef struct {
  task job;
  bytes secret;
} keyed;

instance ready_keyed(once_function once, const task *job);
instance lacking(void);

instance setup_cipher(const task *job);
instance setup_stream(const task *job);
instance setup_hash(const task *job);
instance setup_pair(const task *job);
