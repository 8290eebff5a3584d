#include "traffic/clock/wheel_clock.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace mrcheck::fabric {

void WheelClock::schedule(Time when, std::function<void()> action) {
  when = std::max(when, now_);
  if (when - now_ >= Duration(kSlots)) return distant_.schedule(when, std::move(action));
  if (first_free_ == kNone) {
    first_free_ = static_cast<std::uint32_t>(entries_.size());
    entries_.emplace_back();
  }
  const std::uint32_t entry = first_free_;
  first_free_ = std::exchange(entries_[entry].next, kNone);
  entries_[entry].action.swap(action);
  const std::size_t place = slot_of(when);
  Slot& slot = slots_[place];
  (slot.first == kNone ? slot.first : entries_[slot.last].next) = entry;
  slot.last = entry;
  occupied_[place / 64] |= std::uint64_t{1} << place % 64;
  ++on_wheel_;
}

Time WheelClock::next_on_wheel() const {
  const std::size_t start = slot_of(now_);
  std::size_t word = start / 64;
  std::uint64_t bits = occupied_[word] & ~std::uint64_t{0} << start % 64;
  while (bits == 0) bits = occupied_[++word % occupied_.size()];
  return now_ + Duration(word * 64 + std::countr_zero(bits) - start);
}

void WheelClock::run_first_of_now() {
  const std::size_t place = slot_of(now_);
  const std::uint32_t entry = slots_[place].first;
  const std::uint32_t next = std::exchange(entries_[entry].next, first_free_);
  first_free_ = entry;
  slots_[place].first = next;
  occupied_[place / 64] ^= std::uint64_t{next == kNone} << place % 64;
  --on_wheel_;
  // While this action runs, the next one comes into the processor's cache.
  if (on_wheel_ > 0) __builtin_prefetch(&entries_[slots_[slot_of(next_on_wheel())].first]);
  std::function<void()> action;
  action.swap(entries_[entry].action);
  action();
}

bool WheelClock::run_until(Time deadline, const std::function<bool()>& done) {
  while (!done()) {
    const Time near = on_wheel_ > 0 ? next_on_wheel() : kNever;
    const Time far = distant_.next_action();
    const Time next = std::min(near, far);
    if (next > deadline || next == kNever) {
      now_ = std::max(now_, deadline);
      return false;
    }
    now_ = next;
    // Of two for the same time, the distant one was given first.
    if (near < far) {
      run_first_of_now();
    } else {
      distant_.run_until(far, [asked = false]() mutable { return std::exchange(asked, true); });
    }
  }
  return true;
}

}  // namespace mrcheck::fabric
