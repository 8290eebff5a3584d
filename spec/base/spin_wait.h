#pragma once

#include <atomic>
#include <cstdint>

namespace mrcheck {

// Waits until `holds`, which depends on `watched`. Most waits are shorter than it takes to wake a thread.
template <class Holds>
void spin_wait(const std::atomic<std::uint32_t>& watched, Holds holds) {
  constexpr int kSpins = 4000;
  for (int spin = 0;; ++spin) {
    const std::uint32_t seen = watched;
    if (holds()) return;
    if (spin >= kSpins) watched.wait(seen);
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
}

}  // namespace mrcheck
