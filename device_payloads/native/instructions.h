// Looks at which instructions the timed code runs.
#pragma once

#include "inputs.h"

// Interrupts further calls at many moments. Returns NULL unless one was at an AES
// instruction, or a call failed.
const char *instructions_without_aes(const instance *timed, workload *work);
