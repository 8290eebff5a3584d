// Several threads share out the connections of a capture in this way:
// 1. A thread decodes a batch of frames. The batches then go to the judge one at a time, and in order.
// 2. The judge only finds the connection of an ordinary frame, and puts the frame off.
// 3. The same thread then judges those frames, lane by lane. Each connection belongs to one lane, and a lane takes the
//    batches in order. So the monitors of a connection see its frames in order, on one thread at a time.
// 4. Whatever connections share is touched only in the order of the frames (see Turn). A frame that changes what the
//    lanes read, such as the first of a connection, is not put off: it is judged once all before it are done.
// The findings are therefore those of one thread that takes each frame as it comes.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "spec/base/prefetch.h"
#include "spec/judge/capture/traffic_timeline.h"
#include "spec/judge/core/findings.h"
#include "spec/judge/core/turn.h"

namespace mrcheck {

// The turn of whoever is at work. With nobody at work, all earlier frames are done.
struct DelegatedTurn final : Turn {
  void await() override {
    if (holder != nullptr) holder->await();
  }

  Turn* holder = nullptr;
};

// What the connections of one lane have in common.
struct Lane {
  explicit Lane(Time& first_write) : timeline(first_write) {}

  alignas(kCacheLine) std::atomic<std::uint32_t> finished_batches = 0;
  alignas(kCacheLine) DelegatedTurn turn;
  ExerciseCounts exercised;
  TrafficTimeline timeline;
};

struct Lanes {
  static constexpr std::size_t kMax = 256;

  std::array<std::unique_ptr<Lane>, kMax> all;
  // The rest is for the thread that hands the frames out.
  std::size_t count = 0;
  std::array<std::uint32_t, kMax> given_batches{};
  DelegatedTurn router_turn;
};

}  // namespace mrcheck
