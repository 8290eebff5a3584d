#include "spec/judge/endpoint/lane_batch.h"

#include <algorithm>
#include <numeric>

#include "spec/base/spin_wait.h"
#include "spec/judge/endpoint/frame_monitors.h"

namespace mrcheck {
namespace {

// The frames of one lane lie too far apart for the processor to foresee.
constexpr std::size_t kFramesAhead = 3;

[[gnu::always_inline]] inline void prefetch_after(DeferredFrame* const* next) {
  __builtin_prefetch(next[3 * kFramesAhead]);
  for (std::size_t offset = 0; offset < sizeof(DecodedFrame); offset += kCacheLine)
    __builtin_prefetch(bytes_beyond(next[2 * kFramesAhead]->decoded, offset));
  const FrameView& soon = next[kFramesAhead]->decoded->view;
  if (soon.kind() == PacketKind::kWrite) return;
  __builtin_prefetch(soon.header(Layer::kUdp));
  __builtin_prefetch(&soon.bytes().back());
}

}  // namespace

void LaneBatch::open(Lanes& lanes, FrameMonitors& monitors) {
  lanes_ = &lanes;
  monitors_ = &monitors;
  lanes.router_turn.holder = this;
  earlier_batches_.assign(lanes.given_batches.begin(), lanes.given_batches.begin() + lanes.count);
  frames_.clear();
  copies_.clear();
  current_ = nullptr;
  judged_in_order_ = 0;
  earlier_are_done_ = false;
}

// Every lane takes every batch. To find out which are empty would keep the next thread waiting.
void LaneBatch::close() {
  lanes_->router_turn.holder = nullptr;
  earlier_batches_.resize(lanes_->count);
  for (std::size_t lane = 0; lane < lanes_->count; ++lane) ++lanes_->given_batches[lane];
}

bool LaneBatch::is_free(std::size_t lane) const {
  return static_cast<std::int32_t>(lanes_->all[lane]->finished_batches - earlier_batches_[lane]) >= 0;
}

void LaneBatch::await_lane(std::size_t lane) const {
  spin_wait(lanes_->all[lane]->finished_batches, [&] { return is_free(lane); });
}

// The earlier frames of this batch belong to lanes that this thread has yet to judge, so it judges them now.
[[gnu::noinline]] void LaneBatch::await() {
  if (!std::exchange(earlier_are_done_, true)) {
    for (std::size_t lane = 0; lane < earlier_batches_.size(); ++lane) await_lane(lane);
  }
  const std::size_t end = current_ != nullptr ? current_ - frames_.data() : frames_.size();
  while (judged_in_order_ < end) {
    DeferredFrame& frame = frames_[judged_in_order_++];
    if (!std::exchange(frame.is_judged, true)) monitors_->judge(frame);
  }
}

void LaneBatch::sort_by_lane() {
  const std::span waiting = std::span(frames_).subspan(judged_in_order_);
  const std::span starts = std::span(lane_starts_).first(earlier_batches_.size() + 1);
  std::ranges::fill(starts, 0);
  for (const DeferredFrame& frame : waiting) ++starts[frame.lane];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  by_lane_.resize(waiting.size() + 3 * kFramesAhead);
  // For the prefetching to run into. The bytes of a frame that was judged in order may be gone.
  std::fill_n(by_lane_.rbegin(), 3 * kFramesAhead, waiting.data());
  for (auto frame = waiting.rbegin(); frame != waiting.rend(); ++frame) by_lane_[--starts[frame->lane]] = &*frame;
}

[[gnu::flatten]] void LaneBatch::judge_lane(std::size_t lane) {
  DeferredFrame* const* const end = by_lane_.data() + lane_starts_[lane + 1];
  FrameMonitors& monitors = *monitors_;
  lanes_->all[lane]->turn.holder = this;
  for (DeferredFrame* const* next = by_lane_.data() + lane_starts_[lane]; next != end; ++next) {
    prefetch_after(next);
    DeferredFrame& frame = **next;
    if (std::exchange(frame.is_judged, true)) continue;
    current_ = &frame;
    monitors.judge(frame);
  }
}

void LaneBatch::pass_on(std::size_t lane) {
  Lane& finished = *lanes_->all[lane];
  finished.turn.holder = nullptr;
  ++finished.finished_batches;
  finished.finished_batches.notify_all();
}

std::exception_ptr LaneBatch::judge() {
  waiting_lanes_.resize(earlier_batches_.size());
  std::iota(waiting_lanes_.begin(), waiting_lanes_.end(), 0);
  // After an error the lanes are still passed on, or other threads would wait for ever.
  std::exception_ptr error;
  const auto attempt = [&](auto work) {
    try {
      if (!error) work();
    } catch (...) {
      error = std::current_exception();
    }
  };
  attempt([&] { sort_by_lane(); });
  while (!waiting_lanes_.empty()) {
    await_lane(waiting_lanes_.front());
    std::erase_if(waiting_lanes_, [&](std::size_t lane) {
      if (!is_free(lane)) return false;
      attempt([&] { judge_lane(lane); });
      pass_on(lane);
      return true;
    });
  }
  return error;
}

}  // namespace mrcheck
