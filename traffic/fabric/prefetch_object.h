#pragma once

#include <cstddef>

#include "spec/base/prefetch.h"

namespace mrcheck {

// A large fabric has more ports and frames than the processor's cache holds. Asking for all of an object at once costs
// one wait for memory, instead of one for each part that is used. The pointer may be null, or may dangle.
template <class Object, std::size_t kSize = sizeof(Object)>
[[gnu::always_inline]] inline void prefetch_object(const Object* object) {
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < kSize; offset += kCacheLine)
    __builtin_prefetch(bytes_beyond(object, static_cast<std::ptrdiff_t>(offset)));
  __builtin_prefetch(bytes_beyond(object, kSize - 1));
}

}  // namespace mrcheck
