// One record for each PSN of a sliding range.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

namespace mrcheck {

// A ring that grows on demand, so an idle connection costs little. Its users bound the range.
template <class Record>
class SeqWindow {
 public:
  std::int64_t begin() const { return begin_; }
  std::int64_t end() const { return end_; }
  std::int64_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }

  Record* find(std::int64_t at) { return at >= begin_ && at < end_ ? &ring_[at & mask_] : nullptr; }
  const Record* find(std::int64_t at) const { return at >= begin_ && at < end_ ? &ring_[at & mask_] : nullptr; }
  Record& front() { return *find(begin_); }

  // Widens the range to include `at`.
  Record& operator[](std::int64_t at) {
    if (at >= end_) {
      reserve(at + 1 - begin_);
      Record* const ring = ring_.data();
      const std::int64_t mask = mask_;
      for (std::int64_t skipped = std::exchange(end_, at + 1); skipped < at; ++skipped) ring[skipped & mask] = blank_;
      // With many connections, the ring has left the cache since its last round.
      const auto* next = reinterpret_cast<const char*>(&ring[(at + 3) & mask]);
      for (std::size_t offset = 0; offset < sizeof(Record); offset += 64) __builtin_prefetch(next + offset, 1);
      return ring[at & mask] = blank_;
    }
    if (at < begin_) {
      reserve(end_ - at);
      while (begin_ > at) ring_[--begin_ & mask_] = blank_;
    }
    return ring_[at & mask_];
  }

  void pop_front() {
    assert(!empty());
    ++begin_;
    __builtin_prefetch(&ring_[(begin_ + 8) & mask_]);
  }
  void forget_below(std::int64_t at) {
    if (at <= begin_) return;
    begin_ = at;
    if (end_ < at) end_ = at;
  }
  // For when memory counts for more than time. Records may move.
  void give_back_room() {
    constexpr std::int64_t kWorthKeeping = 32;
    if (mask_ >= kWorthKeeping && 4 * size() <= mask_ + 1) resize(std::max(2 * size(), kWorthKeeping));
  }
  void restart_at(std::int64_t at) { begin_ = end_ = at; }

 private:
  // Not a constant, which g++ would build on the stack each time and then stall on copying.
  static inline Record blank_{};

  void reserve(std::int64_t wanted) {
    if (wanted > mask_ + 1) resize(wanted);
  }
  [[gnu::noinline]] void resize(std::int64_t wanted) {
    std::int64_t capacity = 4;
    while (capacity < wanted) capacity *= 2;
    std::vector<Record> other(capacity);
    for (std::int64_t at = begin_; at < end_; ++at) other[at & (capacity - 1)] = ring_[at & mask_];
    ring_ = std::move(other);
    mask_ = capacity - 1;
  }

  std::vector<Record> ring_;
  std::int64_t mask_ = -1;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace mrcheck
