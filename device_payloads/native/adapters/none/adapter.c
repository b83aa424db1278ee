// No library. What an executable with a user's library has beyond this one is that library's code.
#include "adapter.h"

const char *adapter_version(void) { return ""; }

instance adapter_setup(const task *job) { return unsupported(job->algorithm); }
