#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

#include "spec/base/prefetch.h"

namespace mrcheck {

// One record for each PSN of a sliding range. It is a ring that grows on demand, so an idle connection costs little.
// Its users bound the range.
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
    if (at < begin_ || at >= blank_until_) [[unlikely]]
      make_room(at);
    end_ = std::max(end_, at + 1);
    return ring_[at & mask_];
  }

  // Of a PSN within the range.
  Record& at(std::int64_t place) { return ring_[place & mask_]; }
  const Record& at(std::int64_t place) const { return ring_[place & mask_]; }

  // From `first` up to, but without, `last`. All of them are within the range.
  template <class Visit>
  void for_each(std::int64_t first, std::int64_t last, Visit visit) {
    Record* const ring = ring_.data();
    for (const std::int64_t mask = mask_; first < last; ++first) visit(ring[first & mask]);
  }
  // The first place from `first` on that has no record, or one for which `holds` is false.
  template <class Holds>
  std::int64_t end_of_run(std::int64_t first, Holds holds) const {
    if (first < begin_) return first;
    while (first < end_ && holds(at(first))) ++first;
    return first;
  }

  // The record is not blank, so the caller has to set all of it.
  Record& extend() {
    reserve(size() + 1);
    prefetch(end_ + kAhead / 2, 1);
    blank_until_ = end_ + 1;
    return ring_[end_++ & mask_];
  }

  // The ring may have been on another core since it was last used. The places need not be within the range.
  [[gnu::always_inline]] void prefetch(std::int64_t first, std::int64_t records) const {
    const Record* start = &at(first);
    for (std::size_t offset = 0; offset < records * sizeof(Record); offset += kCacheLine)
      prefetch_for_writing(bytes_beyond(start, offset));
  }

  void pop_front() {
    assert(!empty());
    ++begin_;
  }
  void forget_below(std::int64_t at) {
    begin_ = std::max(begin_, at);
    end_ = std::max(end_, at);
  }
  // For when memory counts for more than time. Records may move.
  void shrink_to_fit() {
    constexpr std::int64_t kWorthKeeping = 32;
    if (mask_ >= kWorthKeeping && 4 * size() <= mask_ + 1) resize(std::max(2 * size(), kWorthKeeping));
  }
  void restart_at(std::int64_t at) { begin_ = end_ = blank_until_ = at; }

 private:
  static constexpr std::int64_t kAhead = 32;
  // Not a constant, which g++ would build on the stack each time and then stall on copying.
  static inline Record blank_{};

  // Several records are blanked at a time, so that it makes no difference whether a packet comes in its turn.
  [[gnu::noinline]] void make_room(std::int64_t at) {
    if (at < begin_) {
      reserve(end_ - at);
      while (begin_ > at) ring_[--begin_ & mask_] = blank_;
      blank_until_ = end_;
      return;
    }
    reserve(at + 1 - begin_);
    Record* const ring = ring_.data();
    const std::int64_t mask = mask_;
    const std::int64_t until = std::min(at + kAhead, begin_ + mask + 1);
    for (std::int64_t next = std::max(blank_until_, end_); next < until; ++next) ring[next & mask] = blank_;
    blank_until_ = until;
    prefetch(until, kAhead);
  }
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
    blank_until_ = end_;
  }

  std::vector<Record> ring_;
  std::int64_t mask_ = -1;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  std::int64_t blank_until_ = 0;  // the records from end_ up to here are ready for use
};

}  // namespace mrcheck
