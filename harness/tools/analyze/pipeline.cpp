#include "harness/tools/analyze/pipeline.h"

#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

#include "spec/base/prefetch.h"
#include "spec/base/spin_wait.h"

namespace mrcheck {
namespace {

// The right to run one stage. It passes from each thread to the next, until one of them ends it.
class alignas(kCacheLine) StageToken {
 public:
  // False once it has ended.
  bool wait_for(std::uint32_t thread) const {
    spin_wait(holder_, [&] { return holder_ == thread || holder_ == kEnded; });
    return holder_ == thread;
  }

  // Once it has ended, this does nothing.
  void pass(std::uint32_t from, std::uint32_t to) {
    if (holder_.compare_exchange_strong(from, to)) holder_.notify_all();
  }
  void end() {
    holder_ = kEnded;
    holder_.notify_all();
  }

 private:
  static constexpr std::uint32_t kEnded = UINT32_MAX;

  std::atomic<std::uint32_t> holder_ = 0;
};

template <class Stage>
std::exception_ptr error_of(Stage stage) {
  try {
    stage();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

void run_pipeline(std::size_t threads, const PipelineStages& stages) {
  StageToken fetching;
  StageToken consuming;
  std::exception_ptr error;  // only the thread whose turn it is to consume may touch it
  std::vector<std::exception_ptr> late_errors(threads);
  const auto stop = [&] {
    fetching.end();
    consuming.end();
  };
  const auto work = [&](std::uint32_t thread) {
    const std::uint32_t next = (thread + 1) % threads;
    while (fetching.wait_for(thread)) {
      bool has_more = false;
      const std::exception_ptr fetch_error = error_of([&] { has_more = stages.fetch(thread); });
      if (!has_more) fetching.end();
      fetching.pass(thread, next);
      const std::exception_ptr prepare_error = error_of([&] { stages.prepare(thread); });
      if (!consuming.wait_for(thread)) return;
      bool goes_on = false;
      error = prepare_error ? prepare_error : error_of([&] { goes_on = stages.consume(thread); });
      if (goes_on) error = fetch_error;
      if (!goes_on || !has_more) stop();
      consuming.pass(thread, next);
      if (stages.complete) late_errors[thread] = error_of([&] { stages.complete(thread); });
      if (late_errors[thread]) return stop();
    }
  };

  std::vector<std::jthread> others;
  try {
    for (std::uint32_t thread = 1; thread < threads; ++thread) others.emplace_back(work, thread);
  } catch (...) {
    stop();
    throw;
  }
  work(0);
  others.clear();
  if (error) std::rethrow_exception(error);
  for (const std::exception_ptr& late : late_errors) {
    if (late) std::rethrow_exception(late);
  }
}

}  // namespace mrcheck
