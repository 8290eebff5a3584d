#include "harness/tools/detect/inline_calibration.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/device/inline_lab.h"
#include "harness/run/experiment.h"
#include "harness/run/inline_case.h"

namespace mrcheck {
namespace {

constexpr int kWrites = 15;
// Until the lab is measured, nothing in it is taken to be quick.
constexpr InlineMeasures kSlowLab{10ms, 50ms, 50ms};

Duration middle_of(std::vector<Duration> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

// The time from a small write to its first reply, both at the device's side of the tester. Throws AdapterFault.
Duration measure_replies(const DeviceFile& device, Role role, std::vector<Duration>& host_calls) {
  const char* responder = role == Role::kResponder ? "device" : "peer";
  const std::string text = fmt::format("dut: {}, setup: {{memory: 4KiB}}, steps: [wait: 1ns]", name_of(role));
  std::vector<Duration> samples;
  const CaseOutcome outcome = run_experiment(text, device, [&](Bench& bench) {
    bench.stop_keeping_time();
    TestEndpoint& requester = bench.requester();
    const Recorder& log = bench.link().log();
    for (std::uint64_t sent = 1; sent <= kWrites; ++sent) {
      const std::uint64_t before = log.total();
      requester.post({.length = 64});
      const auto is_complete = [&] {
        return requester.completed(WorkQueue::kSend, CompletionStatus::kSuccess, {}) == sent;
      };
      bench.conclude({.met = bench.wait(2s, is_complete), .failure = "a plain write did not complete"});
      std::optional<Time> request;
      for (const LoggedFrame& logged : log.after(before)) {
        if (!request && logged.frame.facts.kind == FrameKind::kData) request = logged.time;
        if (!request || (kinds(logged.frame.facts.kind) & kFeedbackKinds) == 0) continue;
        samples.push_back(logged.time - *request);
        break;
      }
      const Time asked = bench.now();
      requester.read_state(0);
      host_calls.push_back(bench.now() - asked);
    }
  });
  if (samples.size() > kWrites / 2) return middle_of(samples);
  throw AdapterFault(
      fmt::format("with the {} as the responder, {}", responder,
                  outcome.result.reason.empty() ? "no reply crossed the tester" : outcome.result.reason));
}

}  // namespace

std::vector<std::string> calibrate_inline(DeviceFile& device) {
  if (!device.inline_lab || device.inline_lab->is_calibrated) return {};
  InlineLab& lab = *device.inline_lab;
  InlineLab trial{{.latency = 20ms, .peer_capabilities = lab.settings.peer_capabilities}};
  trial.judges_peer = false;
  trial.limits = derive_limits(trial.settings, kSlowLab, std::nullopt);
  trial.limits.port_skew = trial.settings.latency;
  // A lab that does not work still says which cases it would have run.
  InlineMeasures measured{lab.settings.latency, lab.settings.peer_reaction.value_or(lab.settings.latency), 25us};
  try {
    const live::LiveDut::Lease instance = device.real_time->lease();
    const DeviceFile seen = inline_on_instance(device, trial, instance);
    instance->xdp_tester();
    std::vector<Duration> host_calls;
    measured.peer_turnaround = measure_replies(seen, Role::kRequester, host_calls);
    measured.device_turnaround = measure_replies(seen, Role::kResponder, host_calls);
    measured.host_call = middle_of(host_calls);
  } catch (const AdapterFault& fault) {
    lab.obstacle = fmt::format("the in-line bench does not work: {}", fault.what());
  }
  lab.limits = derive_limits(lab.settings, measured, device.lab.fixed_base_rtt);
  lab.limits.port_skew = lab.settings.latency;
  lab.is_calibrated = true;
  return lab.obstacle.empty() ? std::vector<std::string>{} : std::vector{lab.obstacle};
}

}  // namespace mrcheck
