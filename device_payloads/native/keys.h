// Which key the adapters see: the host's, or one that the library generated.
#pragma once

#include "adapter.h"

// Makes the generator's latest key the current one. Returns whether it could.
bool keys_use_generated(const instance *generator);
// Makes a secret key, or a pair of plain bytes, the current one.
void keys_use_given(bytes secret_key, bytes point);
// Makes the host's key for that slot of the ring the current one. Where the check `rekey` is asked
// for, slot 0 has a key of its own.
void keys_use_host(int slot);

// Whether the generated key has a public or secret part, and each is as long as the host's.
bool keys_have_full_size(void);

uint64_t keys_generated_fingerprint(void);

// The part of the generated key that is plain random bytes. It is empty if there is none.
bytes keys_generated_secret(void);

// For a new launch.
void keys_forget(void);
// Ahead of a first call, which would otherwise be timed with the decoding.
void keys_decode_host(void);
