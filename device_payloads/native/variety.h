// Checks that outputs and keys change as they should. The challenge alone cannot show that.
#pragma once

#include "shortcuts.h"

// These return NULL, or what is wrong.

// Up to 16 calls on the ring's inputs. No output may be the one before it.
const char *variety_of_outputs(const timed_case *own, size_t calls);

// Nothing may come twice in these three, in a few calls or as a pool wraps round.
// Signatures of the ring's inputs must differ in r, which follows from the nonce alone.
const char *variety_of_nonces(const timed_case *own);
// The outputs for the challenge.
const char *variety_of_coins(const timed_case *own);
// The keys that the timed calls generate.
const char *variety_of_keys(const timed_case *own);

// In a run of generated keys, every byte must change, and no byte may follow another.
const char *variety_of_key_bytes(const instance *generator, const message *unused);
