#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

namespace mrcheck {

// Lets an action on a clock find out whether its owner still exists, as std::weak_ptr would. A handle is two plain
// words, so std::function stores it without allocating.
//
//   WeakHandles<Nic> handles_{*this};
//   clock.schedule(when, [handle = handles_.make()] { if (Nic* nic = handle.get()) nic->wake(); });
//
// Handles point to slots that are never freed. A slot's generation rises when its owner ends, and a later owner then
// takes the slot. An owner must not end while another thread uses it.
template <class Owner>
class WeakHandles {
  struct Slot {
    std::atomic<std::uint64_t> generation = 0;
    Owner* owner = nullptr;
  };

 public:
  // Valid for ever.
  struct Handle {
    const Slot* slot;
    std::uint64_t generation;

    // Null once the owner has ended.
    Owner* get() const {
      return slot->generation.load(std::memory_order_relaxed) == generation ? slot->owner : nullptr;
    }
  };

  explicit WeakHandles(Owner& owner) {
    const std::lock_guard lock(pool().mutex);
    if (pool().free.empty()) pool().free.push_back(&pool().slots.emplace_back());
    current_ = pool().free.back();
    pool().free.pop_back();
    current_->owner = &owner;
  }
  ~WeakHandles() {
    const std::lock_guard lock(pool().mutex);
    ++current_->generation;
    pool().free.push_back(current_);
  }
  WeakHandles(const WeakHandles&) = delete;
  WeakHandles& operator=(const WeakHandles&) = delete;

  Handle make() const { return {current_, current_->generation.load(std::memory_order_relaxed)}; }

 private:
  struct Pool {
    std::mutex mutex;
    std::deque<Slot> slots;
    std::vector<Slot*> free;
  };

  // Never destroyed, since an owner may be static too.
  static Pool& pool() {
    static Pool& the_pool = *new Pool;
    return the_pool;
  }

  Slot* current_;
};

}  // namespace mrcheck
