// Which key the adapters see: the host's, or one that the library generated.
#pragma once

#include "adapter.h"

// Makes the generator's latest key the current one. Returns whether it could.
bool keys_use_generated(const instance *generator);
void keys_use_host(void);

// Whether the generated key has a public or secret part, and each is as long as the host's.
bool keys_have_full_size(void);

// For a new launch.
void keys_forget(void);
