// Lets an adapter in C++ give its operation as a lambda, which owns what it captures.
#pragma once

#include <exception>
#include <memory>
#include <utility>

#include "adapter.h"

// `once` is called as once(input, output).
template <typename Once>
instance ready(Once once) {
  once_function call = [](void *state, const message *input, uint8_t *output) -> long {
    try {
      return (*static_cast<Once *>(state))(*input, output);
    } catch (const std::exception &) {
      return REFUSED;
    }
  };
  return ready(call, new Once(std::move(once)),
               [](void *state) { delete static_cast<Once *>(state); });
}

// For `keygen`: generate() makes a key and share() passes it on. Both return whether they could.
template <typename Generate, typename Share>
instance key_generator(Generate generate, Share share) {
  struct Both {
    Generate generate;
    Share share;
    long operator()(const message &, uint8_t *) { return generate() ? 0 : REFUSED; }
  };
  instance made = ready(Both{std::move(generate), std::move(share)});
  made.share_key = [](void *state) -> bool { return static_cast<Both *>(state)->share(); };
  return made;
}
