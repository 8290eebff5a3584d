#include "harness/live/plain_write.h"

#include <fmt/core.h>

#include "harness/detect/experiment.h"
#include "reports/wording.h"

namespace mrcheck {
namespace {

class OneLane final : public Rig {
 public:
  OneLane(live::LiveRig::Lease lane, live::Tolerances tolerances) : lane_(std::move(lane)), tolerances_(tolerances) {}

  RigFacts facts() override { return lane_->facts(); }
  bool is_real_time() const override { return true; }
  std::size_t most_open() const override { return 1; }
  std::unique_ptr<Clock> make_clock() const override { return std::make_unique<RealClock>(); }
  Device open(Clock& clock, std::uint64_t seed) override {
    return lane_->open(dynamic_cast<RealClock&>(clock), seed, tolerances_);
  }

 private:
  live::LiveRig::Lease lane_;
  live::Tolerances tolerances_;
};

class Barred final : public Rig {
 public:
  Barred(std::shared_ptr<Rig> rig, std::string cause) : rig_(std::move(rig)), cause_(std::move(cause)) {}

  RigFacts facts() override { return rig_->facts(); }
  Device open(Clock&, std::uint64_t) override { throw AdapterFault(cause_); }

 private:
  std::shared_ptr<Rig> rig_;
  std::string cause_;
};

}  // namespace

DeviceFile on_lane(const DeviceFile& device, const live::LiveRig::Lease& lane, const live::Tolerances& tolerances) {
  DeviceFile pinned = device;
  pinned.rig = std::make_shared<OneLane>(lane, tolerances);
  return pinned;
}

PlainWrite try_plain_write(const DeviceFile& device, Role role) {
  const std::string text = fmt::format("dut: {}, setup: {{memory: 4KiB}}, steps: [wait: 1ns]",
                                       role == Role::kResponder ? "responder" : "requester");
  PlainWrite found;
  bool was_tried = false;
  const CaseOutcome outcome = run_experiment(text, device, [&](Bench& bench) {
    // Only the answer matters here, however late either side is.
    bench.stop_keeping_time();
    bench.requester().post({.length = 64});
    const auto is_complete = [&] {
      return bench.requester().completed(WorkQueue::kSend, CompletionStatus::kSuccess, {}) > 0;
    };
    const Duration for_stalls = device.rig->is_real_time() ? 100ms : 0ms;
    if (bench.wait(bench.plan().scale.timeout() / 2 + for_stalls, is_complete)) {
      found.liveliness = Liveliness::kCompletes;
    } else if (has_sent(bench, [](const FrameView&, const FrameFacts&) { return true; })) {
      found.liveliness = Liveliness::kSendsFrames;
    }
    was_tried = true;
    throw StopCase{Verdict::kNotTested};
  });
  if (was_tried) return found;
  return {.obstacle = outcome.result.reason, .is_unsupported = was_skipped(outcome.result.verdict)};
}

std::string why_unusable(const PlainWrite& responding, const PlainWrite& requesting) {
  if (std::max(responding.liveliness, requesting.liveliness) > Liveliness::kSilent) return {};
  for (const PlainWrite& attempt : {responding, requesting}) {
    if (!attempt.obstacle.empty() && !attempt.is_unsupported) return attempt.obstacle;
  }
  // Each case will say what the adapter lacks.
  if (responding.is_unsupported && requesting.is_unsupported) return {};
  return "the device sent no MRC frame for a plain write in either direction; try `mrcheck doctor`";
}

std::string bar_if_silent(DeviceFile& device) {
  const PlainWrite responding = try_plain_write(device, Role::kResponder);
  if (responding.liveliness > Liveliness::kSilent) return {};
  std::string cause = why_unusable(responding, try_plain_write(device, Role::kRequester));
  if (!cause.empty()) device.rig = std::make_shared<Barred>(device.rig, cause);
  return cause;
}

}  // namespace mrcheck
