#pragma once

#include <array>
#include <vector>

#include "spec/base/time.h"
#include "spec/result/result_parts.h"

namespace mrcheck {

// The writes of all connections over the whole length of a capture. Its intervals double as the capture goes on, so its
// size is fixed.
class TrafficTimeline {
 public:
  struct Interval {
    std::uint64_t writes = 0;
    std::uint64_t bytes = 0;  // of payload, each PSN once
    std::uint64_t resent = 0;
    std::uint64_t trimmed = 0;
    std::uint64_t marked = 0;

    void add(const Interval& other) {
      writes += other.writes;
      bytes += other.bytes;
      resent += other.resent;
      trimmed += other.trimmed;
      marked += other.marked;
    }
  };

  // Timelines that share `start` can be added up. The first write of any of them sets it.
  explicit TrafficTimeline(Time& start) : shared_start_(start) {}

  void add(TrafficTimeline other);

  Interval& at(Time time) {
    if (time >= end_ || time < start_) [[unlikely]]
      return widen_to(time);
    last_ = std::max(last_, time);
    return intervals_[(time - start_).count() >> shift_];
  }

  Time start() const { return shared_start_; }
  // None for a few writes.
  std::vector<Chart> charts() const;

 private:
  static constexpr std::int64_t kIntervals = 128;

  Interval& widen_to(Time time);

  Time& shared_start_;
  Time start_ = kNever;
  Time end_ = Time::min();
  Time last_;
  int shift_ = 0;
  std::array<Interval, kIntervals> intervals_{};
};

}  // namespace mrcheck
