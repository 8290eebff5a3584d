#include "harness/run/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace mrcheck {

void for_each_in_parallel(std::size_t count, std::size_t jobs, const std::function<void(std::size_t)>& work,
                          const std::function<void(std::size_t)>& done) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::vector<bool> finished(count);
  std::size_t reported = 0;
  std::exception_ptr failure;

  const auto worker = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) {
        work(i);
        const std::lock_guard lock(mutex);
        finished[i] = true;
        while (!failure && reported < count && finished[reported]) done(reported++);
      }
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      next = count;
    }
  };
  {
    const std::size_t threads = std::min<std::size_t>(count, jobs != 0 ? jobs : std::thread::hardware_concurrency());
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < threads; ++i) others.emplace_back(worker);
    worker();
  }
  if (failure) std::rethrow_exception(failure);
}

void for_each_in_background(std::size_t count, std::size_t jobs, const std::function<void(std::size_t)>& work,
                            const std::function<void(std::size_t)>& done) {
  // It bounds the memory of the results, if `done` is slower than the work.
  constexpr std::size_t kMaxWaiting = 256;
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t finished = 0;
  std::size_t reported = 0;
  bool is_over = false;
  std::exception_ptr failure;
  const auto update = [&](const auto& change) {
    const std::lock_guard lock(mutex);
    change();
    changed.notify_all();
  };
  const auto stop = [&] {
    update([&] {
      if (!failure) failure = std::current_exception();
      is_over = true;
    });
  };
  const auto wait_for = [&](const auto& condition) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return condition() || is_over; });
    return condition();
  };

  {
    const std::jthread workers([&] {
      const auto work_unless_over = [&](std::size_t i) {
        if (!wait_for([&] { return !is_over && finished - reported < kMaxWaiting; })) std::rethrow_exception(failure);
        work(i);
      };
      try {
        for_each_in_parallel(count, jobs, work_unless_over, [&](std::size_t) { update([&] { ++finished; }); });
      } catch (...) {
        stop();
      }
    });
    try {
      while (reported < count && wait_for([&] { return reported < finished; })) {
        done(reported);
        update([&] { ++reported; });
      }
    } catch (...) {
      stop();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace mrcheck
