// Spreads independent jobs over threads and hands back their results in order.
#pragma once

#include <cstddef>
#include <functional>

namespace mrcheck {

// Calls `work(i)` for each i below `count` on up to `jobs` threads, 0 meaning one for each core. Calls `done(i)` in
// order of i, one at a time. The first exception from either stops the rest and is thrown on.
void for_each_in_parallel(std::size_t count, std::size_t jobs, const std::function<void(std::size_t)>& work,
                          const std::function<void(std::size_t)>& done);

// The same, but this thread calls `done` and other threads do the work, so the next job need not wait for `done`.
void for_each_in_background(std::size_t count, std::size_t jobs, const std::function<void(std::size_t)>& work,
                            const std::function<void(std::size_t)>& done);

}  // namespace mrcheck
