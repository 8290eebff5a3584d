// Hints to the processor's caches. Unless a hint is inlined, g++ takes its function for one without effect.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mrcheck {

inline constexpr std::size_t kCacheLine = 64;

// The place may lie outside any object, so it is computed as a number.
inline const char* bytes_beyond(const void* base, std::ptrdiff_t distance) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(base) + distance);
}

// Stores would wait for their lines one after another.
[[gnu::always_inline]] inline void prefetch_for_writing(const char* line) {
#ifdef __x86_64__
  // The builtin gives a hint for reading, unless the whole program is built for newer processors.
  asm volatile("prefetchw (%0)" : : "r"(line));
#else
  __builtin_prefetch(line, 1);
#endif
}

// For an array that is filled in order.
template <class Element>
[[gnu::always_inline]] inline void prefetch_later_element(const Element& current, std::size_t ahead) {
#pragma GCC unroll 4
  for (std::size_t offset = 0; offset < sizeof current; offset += kCacheLine)
    prefetch_for_writing(bytes_beyond(&current, ahead * sizeof current + offset));
}

}  // namespace mrcheck
