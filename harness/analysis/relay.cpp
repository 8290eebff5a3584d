#include "harness/analysis/relay.h"

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

namespace mrcheck {
namespace {

// Counts up whenever something has happened that a thread may be waiting for.
class alignas(64) News {
 public:
  std::uint32_t latest() const { return count_; }
  void wait_past(std::uint32_t known) const {
    // A batch lasts some tens of microseconds, which is less than waking a thread takes.
    constexpr int kSpins = 10'000;
    for (int spin = 0; spin < kSpins; ++spin) {
      if (count_.load(std::memory_order_acquire) != known) return;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    count_.wait(known);
  }
  void spread() {
    ++count_;
    count_.notify_all();
  }

 private:
  std::atomic<std::uint32_t> count_ = 0;
};

class Relay {
 public:
  Relay(std::size_t threads, const RelayStages& stages) : slots_(relay_slots(threads)), stages_(stages) {
    for (std::size_t thread = 1; thread < threads; ++thread)
      helpers_.emplace_back([this](const std::stop_token& stop) { help(stop); });
  }

  void consume_all() {
    for (;; ++consumed_, news_.spread()) {
      const std::size_t number = consumed_ % slots_.size();
      Slot& slot = slots_[number];
      produce_until([&] { return slot.is_ready.load(); });
      if (slot.error) std::rethrow_exception(slot.error);
      if (!slot.has_batch || !stages_.consume(number)) return;
      slot.is_ready = false;
    }
  }

 private:
  struct alignas(64) Slot {
    std::atomic<bool> is_ready = false;
    bool has_batch = false;
    std::exception_ptr error;
  };

  void help(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { news_.spread(); });
    produce_until([&] { return stop.stop_requested() || drained_; });
  }

  template <class Condition>
  void produce_until(Condition is_met) {
    for (std::uint32_t known = news_.latest(); !is_met(); known = news_.latest()) {
      if (!produce()) news_.wait_past(known);
    }
  }

  bool has_work() const { return !drained_ && fetched_ < consumed_ + slots_.size(); }

  // False if there is nothing to do just now.
  bool produce() {
    if (!has_work() || is_fetching_.exchange(true)) return false;
    if (!has_work()) {
      end_fetching();
      return false;
    }
    const std::size_t number = fetched_++ % slots_.size();
    Slot& slot = slots_[number];
    slot.has_batch = false;
    attempt(slot, [&] { slot.has_batch = stages_.fetch(number); });
    drained_ = !slot.has_batch;
    end_fetching();
    if (slot.has_batch) attempt(slot, [&] { stages_.prepare(number); });
    slot.is_ready = true;
    news_.spread();
    return true;
  }

  void end_fetching() {
    is_fetching_ = false;
    news_.spread();
  }

  template <class Stage>
  static void attempt(Slot& slot, Stage stage) {
    try {
      stage();
    } catch (...) {
      slot.error = std::current_exception();
    }
  }

  News news_;
  std::vector<Slot> slots_;
  const RelayStages& stages_;
  std::atomic<bool> is_fetching_ = false;
  std::atomic<bool> drained_ = false;
  std::atomic<std::uint64_t> fetched_ = 0;
  std::atomic<std::uint64_t> consumed_ = 0;
  std::vector<std::jthread> helpers_;  // last, so that they are joined first
};

}  // namespace

void run_relay(std::size_t threads, const RelayStages& stages) { Relay(threads, stages).consume_all(); }

}  // namespace mrcheck
