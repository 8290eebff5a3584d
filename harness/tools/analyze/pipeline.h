// Shares a stream of work among threads so that the outcome is that of one thread. Each thread takes its piece through
// all the stages, because handing frames to a core that shares no cache costs as much as decoding them.
#pragma once

#include <cstddef>
#include <functional>

namespace mrcheck {

// Each stage is given the number of its thread.
struct PipelineStages {
  std::function<bool(std::size_t)> fetch;     // one at a time; false if nothing follows this piece
  std::function<void(std::size_t)> prepare;   // in parallel
  std::function<bool(std::size_t)> consume;   // in the order fetched; false to stop
  std::function<void(std::size_t)> complete;  // in parallel, after each turn to consume; may be empty
};

// What was fetched before an exception is still consumed. The exception is then rethrown, unless `consume` stopped.
void run_pipeline(std::size_t threads, const PipelineStages& stages);

}  // namespace mrcheck
