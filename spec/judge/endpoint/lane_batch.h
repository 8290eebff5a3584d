#pragma once

#include <array>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "spec/judge/endpoint/deferred_frame.h"
#include "spec/judge/endpoint/lanes.h"

namespace mrcheck {

class FrameMonitors;

// The frames of one batch that a Judge has put off. Each thread has its own, and uses it again and again:
//
//   judge.open(batch);  judge.observe(...);  ...  judge.close();  // one thread at a time, in order
//   batch.judge();                                                // beside the other threads
class LaneBatch final : private Turn {
 public:
  // It has to follow each close(), since later batches wait for it. So it gives an error back instead of throwing it.
  [[nodiscard]] std::exception_ptr judge();

  // The rest is for the Judge.
  void open(Lanes& lanes, FrameMonitors& monitors);
  DeferredFrame& add(const DeferredFrame& frame) { return frames_.emplace_back(frame); }
  // The copy of a frame, which lasts until the batch has been judged.
  void keep(std::shared_ptr<const void> copy) { copies_.push_back(std::move(copy)); }
  void close();

 private:
  void await() override;
  void await_lane(std::size_t lane) const;
  bool is_free(std::size_t lane) const;
  void sort_by_lane();
  void judge_lane(std::size_t lane);
  void pass_on(std::size_t lane);

  Lanes* lanes_ = nullptr;
  FrameMonitors* monitors_ = nullptr;
  std::vector<DeferredFrame> frames_;
  std::vector<std::shared_ptr<const void>> copies_;
  std::vector<DeferredFrame*> by_lane_;
  std::array<std::uint32_t, Lanes::kMax + 1> lane_starts_{};
  std::vector<std::uint32_t> earlier_batches_;  // how many each lane was given before this one
  std::vector<std::size_t> waiting_lanes_;
  const DeferredFrame* current_ = nullptr;  // null while the batch is open
  std::size_t judged_in_order_ = 0;
  bool earlier_are_done_ = false;
};

}  // namespace mrcheck
