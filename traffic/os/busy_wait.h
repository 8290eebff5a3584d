// libmrcheck includes this too, so it must stay a header that needs nothing else of mrcheck.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace mrcheck {

// Waits a short while for another process without going to sleep. To wake a sleeping core takes tens of microseconds,
// which is longer than most turns of a simulator in lock-step.
//
// This pays only if each of the two has a core to itself, and the answer comes soon. If it loses its core or waits in
// vain, it does not wait in this way for a while. That pause grows if the same happens again soon after it.
class BusyWait {
 public:
  // False if the caller has to sleep after all.
  template <class IsReady>
  bool until(IsReady is_ready) {
    const Instant start = Steady::now();
    if (start < paused_until_) return false;
    for (Instant looked = start; looked - start < kLongest;) {
      if (is_ready()) return true;
      const Instant before = std::exchange(looked, Steady::now());
      if (looked - before > kLongestLook) break;
    }
    pause_ = start - paused_until_ < kSoon ? std::min(2 * pause_, kLongestPause) : kShortestPause;
    paused_until_ = Steady::now() + pause_;
    return false;
  }

 private:
  using Steady = std::chrono::steady_clock;
  using Instant = Steady::time_point;

  static constexpr Steady::duration kLongest = std::chrono::milliseconds(2);
  static constexpr Steady::duration kLongestLook = std::chrono::microseconds(200);
  static constexpr Steady::duration kShortestPause = std::chrono::microseconds(250);
  static constexpr Steady::duration kLongestPause = std::chrono::milliseconds(256);
  static constexpr Steady::duration kSoon = std::chrono::milliseconds(5);

  Steady::duration pause_ = kShortestPause;
  Instant paused_until_;
};

}  // namespace mrcheck
