#include "harness/run/plain_write.h"

#include <fmt/format.h>

#include "harness/run/experiment.h"
#include "reports/text/wording.h"

namespace mrcheck {
namespace {

// A live device that is always reached through the same instance.
class OneInstance final : public DutConnection {
 public:
  OneInstance(live::LiveDut::Lease instance, live::Tolerances tolerances)
      : instance_(std::move(instance)), tolerances_(tolerances) {}

  DutInfo facts() override { return instance_->facts(); }
  bool is_real_time() const override { return true; }
  std::size_t max_open() const override { return 1; }
  std::unique_ptr<Clock> make_clock() const override { return std::make_unique<RealClock>(); }
  Device open(Clock& clock, std::uint64_t seed) override { return instance_->open(clock.real(), seed, tolerances_); }

 private:
  live::LiveDut::Lease instance_;
  live::Tolerances tolerances_;
};

// A device that cannot be opened any more.
class DisabledDut final : public DutConnection {
 public:
  DisabledDut(std::shared_ptr<DutConnection> dut, std::string cause) : dut_(std::move(dut)), cause_(std::move(cause)) {}

  DutInfo facts() override { return dut_->facts(); }
  Device open(Clock&, std::uint64_t) override { throw AdapterFault(cause_); }

 private:
  std::shared_ptr<DutConnection> dut_;
  std::string cause_;
};

}  // namespace

DeviceFile on_instance(const DeviceFile& device, const live::LiveDut::Lease& instance,
                       const live::Tolerances& tolerances) {
  DeviceFile pinned = device;
  pinned.dut = std::make_shared<OneInstance>(instance, tolerances);
  pinned.real_time = nullptr;
  pinned.inline_lab = nullptr;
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
    const Duration for_stalls = device.dut->is_real_time() ? 100ms : 0ms;
    if (bench.wait(bench.plan().scale.timeout() / 2 + for_stalls, is_complete)) {
      found.liveness = Liveness::kCompletes;
    } else if (has_sent(bench, [](const FrameView&, const FrameFacts&) { return true; })) {
      found.liveness = Liveness::kSendsFrames;
    }
    was_tried = true;
    throw StopCase{Verdict::kNotTested};
  });
  if (was_tried) return found;
  return {.obstacle = outcome.result.reason, .is_unsupported = was_skipped(outcome.result.verdict)};
}

std::string why_unusable(const PlainWrite& responding, const PlainWrite& requesting) {
  if (std::max(responding.liveness, requesting.liveness) > Liveness::kSilent) return {};
  for (const PlainWrite& attempt : {responding, requesting}) {
    if (!attempt.obstacle.empty() && !attempt.is_unsupported) return attempt.obstacle;
  }
  // Each case will say what the adapter lacks.
  if (responding.is_unsupported && requesting.is_unsupported) return {};
  return "the device sent no MRC frame for a plain write in either direction; try `mrcheck doctor`";
}

std::string disable_if_silent(DeviceFile& device) {
  const PlainWrite responding = try_plain_write(device, Role::kResponder);
  if (responding.liveness > Liveness::kSilent) return {};
  // A simulator that this write has crashed may well get through others, and a crash must cost only one case.
  const auto has_crashed = [&](const PlainWrite& attempt) {
    return device.lock_step_adapter && !attempt.obstacle.empty() && !attempt.is_unsupported;
  };
  if (has_crashed(responding)) return {};
  const PlainWrite requesting = try_plain_write(device, Role::kRequester);
  if (has_crashed(requesting)) return {};
  std::string cause = why_unusable(responding, requesting);
  if (!cause.empty()) device.dut = std::make_shared<DisabledDut>(device.dut, cause);
  return cause;
}

}  // namespace mrcheck
