// libmrcheck includes this too, so it must stay a header that needs nothing else of mrcheck.
#pragma once

#include <sched.h>

#include <algorithm>
#include <chrono>

namespace mrcheck {

// Waits a short while for another process without going to sleep. To wake a sleeping core takes tens of microseconds,
// which is longer than most turns of a simulator in lock-step.
//
// This pays only on a core that nobody else wants. So it offers the core to others between two looks, and if one takes
// it, it does not wait in this way for a pause that doubles each time.
class BusyWait {
 public:
  // False if the caller has to sleep after all.
  template <class IsReady>
  bool until(IsReady is_ready) {
    const Instant start = Steady::now();
    if (start < paused_until_) return false;
    for (Instant looked = start; looked - start < kLongest;) {
      if (is_ready()) {
        pause_ -= pause_ / 16;
        return true;
      }
      sched_yield();
      const Instant now = Steady::now();
      if (now - looked > kLongestLook) {
        pause_ = std::clamp(2 * pause_, kShortestPause, kLongestPause);
        paused_until_ = now + pause_;
        return false;
      }
      looked = now;
    }
    return false;
  }

 private:
  using Steady = std::chrono::steady_clock;
  using Instant = Steady::time_point;

  static constexpr Steady::duration kLongest = std::chrono::milliseconds(2);
  static constexpr Steady::duration kLongestLook = std::chrono::microseconds(50);
  static constexpr Steady::duration kShortestPause = std::chrono::microseconds(200);
  static constexpr Steady::duration kLongestPause = std::chrono::milliseconds(200);

  Steady::duration pause_{};
  Instant paused_until_;
};

}  // namespace mrcheck
