// Shares a stream of batches among threads so that the outcome is that of one thread. The caller's thread consumes
// them all, so the consumer's state stays in one cache. The others fetch and prepare, and so does it rather than wait.
#pragma once

#include <cstddef>
#include <functional>

namespace mrcheck {

// Each stage is given the number of the slot that holds the batch.
struct RelayStages {
  std::function<bool(std::size_t)> fetch;    // one at a time; false at the end
  std::function<void(std::size_t)> prepare;  // side by side
  std::function<bool(std::size_t)> consume;  // in the order fetched; false to stop
};

constexpr std::size_t relay_slots(std::size_t threads) { return threads == 1 ? 1 : 4 * threads; }

// An exception is thrown on once every earlier batch has been consumed.
void run_relay(std::size_t threads, const RelayStages& stages);

}  // namespace mrcheck
