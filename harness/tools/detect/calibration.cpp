#include "harness/tools/detect/calibration.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/run/experiment.h"
#include "harness/run/plain_write.h"
#include "harness/tools/detect/ev_byte_order.h"
#include "reports/text/wording.h"
#include "traffic/os/prompt_wakeups.h"

namespace mrcheck {
namespace {

Duration median(std::vector<Duration> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

void measure_timers(Measured& measured) {
  constexpr int kSamples = 500;
  constexpr Duration kApart = 500us;
  const RealTimePriority as_in_a_case;
  RealClock clock;
  std::vector<Duration> samples;
  for (int i = 1; i <= kSamples; ++i) {
    clock.schedule(Time(i * kApart), [&] { samples.push_back(clock.real_now() - clock.now()); });
  }
  clock.run_until(kNever, [&] { return samples.size() == kSamples; });
  measured.usual_lateness = median(samples);
  measured.worst_lateness = std::ranges::max(samples);
}

// The tester's stamps are those that it meant to send at, so its own lateness is part of these times.
void measure_turnaround(const DeviceFile& device, Measured& measured) {
  constexpr int kSamples = 24;
  std::vector<Duration> samples;
  run_experiment("dut: responder, steps: [wait: 1reaction]", device, [&](Bench& bench) {
    const Recorder& log = bench.cable().log();
    for (int i = 0; i < kSamples; ++i) {
      const std::uint64_t request = log.total() + 1;
      bench.script().send_write(bench.script().define_message({.length = 64}), {});
      if (!bench.wait(1s, [&] { return log.total() > request; })) return;
      if (!log.find(request)->frame.facts.from_device)
        samples.push_back(log.find(request + 1)->time - log.find(request)->time);
      bench.wait(bench.plan().scale.reaction);
    }
  });
  if (samples.empty()) return;
  measured.usual_turnaround = median(samples);
  measured.worst_turnaround = std::ranges::max(samples);
}

Duration frame_cost_in_a_burst(const DeviceFile& device) {
  constexpr int kBurst = 128;
  const std::string text =
      fmt::format("dut: responder, setup: {{paced: false}}, steps: [write: {{packets: {}}}]", kBurst);
  Duration cost{};
  run_experiment(text, device, [&](Bench& bench) { cost = bench.stall_detector()->worst_lateness() / kBurst; });
  return cost;
}

Pairs describe(const Measured& measured, const Pace& pace, const RealTimeDut& dut, bool hardware_stamps) {
  std::string ports;
  for (const PortLocation& port : dut.settings().ports) append_item(ports, to_string(port));
  Pairs rows{{"ports", ports},
             {"port kind", std::string(name_of(dut.settings().capture.kind))},
             {"time stamps", hardware_stamps ? "hardware" : "kernel"},
             {"measured tester latency", to_string(measured.usual_lateness)},
             {"measured tester jitter", to_string(measured.worst_lateness - measured.usual_lateness)},
             {"measured time for a frame", to_string(measured.frame_cost)},
             {"measured drops", std::to_string(measured.drops)},
             {"measured turnaround", measured.usual_turnaround
                                         ? fmt::format("{}, at worst {}", to_string(*measured.usual_turnaround),
                                                       to_string(*measured.worst_turnaround))
                                         : "none"},
             {"allowed for the tester", to_string(pace.tester)},
             {"allowed for the device", to_string(pace.device)},
             {"repeats after a tester stall", fmt::format("at most {}", dut.policy.repeats)}};
  const FixedTimers& timers = dut.policy.fixed_timers;
  for (const auto& [name, value] : {std::pair{"fixed loss detection", timers.loss_detection},
                                    {"fixed path failure", timers.path_failure},
                                    {"fixed base RTT", timers.base_rtt}}) {
    if (value) rows.emplace_back(name, to_string(*value));
  }
  return rows;
}

}  // namespace

Duration cost_without_stalls(Duration harmless, const std::function<Duration()>& measure) {
  constexpr std::size_t kSamples = 5;
  std::vector<Duration> samples{measure()};
  if (samples.front() <= harmless) return samples.front();
  while (samples.size() < kSamples) samples.push_back(measure());
  return median(samples);
}

// A fraction of a second shows only part of the jitter that minutes will, hence the margins.
Pace derive_pace(const Measured& measured, const std::optional<DeviceTiming>& declared, const RealTimePolicy& policy) {
  constexpr Duration kUnknownReaction = 2ms;
  // Well within the 17 s that an ACK timeout can be, which is 256 reaction times here.
  constexpr Duration kSlowestDevice = 24ms;
  Pace pace{.tester = std::clamp(2 * measured.worst_lateness, policy.min_lateness, policy.max_lateness)};
  const Duration seen = std::min(4 * measured.usual_turnaround.value_or(Duration{}), kSlowestDevice);
  if (declared) {
    pace.device = std::max(declared->reaction_time, seen - pace.tester);
  } else if (measured.worst_turnaround) {
    pace.device = std::max(seen, std::min(2 * *measured.worst_turnaround, kSlowestDevice));
  } else {
    pace.device = kUnknownReaction;
  }
  pace.timing.reaction_time = pace.device + pace.tester;
  // A twentieth of the reaction time costs nothing: the round trip is no longer for it.
  pace.timing.frame_gap =
      std::max({declared.value_or(DeviceTiming{}).frame_gap, 2 * measured.frame_cost, pace.timing.reaction_time / 20});
  return pace;
}

std::vector<std::string> calibrate(DeviceFile& device) {
  RealTimeDut* dut = real_time_dut(device);
  if (dut == nullptr || !dut->measured.empty()) return {};
  const std::optional<DeviceTiming> declared = device.lab.timing;
  Measured measured;
  bool hardware_stamps = false;
  try {
    device.lab.timing = derive_pace(measured, declared, dut->policy).timing;
    const std::string wrong_evs = settle_ev_byte_order(device, *dut);
    const live::LiveDut::Lease instance = dut->lease();
    measure_timers(measured);
    DeviceFile trial = on_instance(device, instance, {});
    // The file may have no claims yet, as for `detect`.
    if (!trial.names_capabilities) trial.claims.capabilities = {Capability::kIpv6};
    trial.lab.timing = derive_pace(measured, declared, dut->policy).timing;
    hardware_stamps = instance->ports().has_hardware_stamps();
    const std::uint64_t drops = instance->ports().drops();
    const PlainWrite responding = try_plain_write(trial, Role::kResponder);
    const PlainWrite requesting = try_plain_write(trial, Role::kRequester);
    dut->as_responder = responding.liveness;
    dut->as_requester = requesting.liveness;
    dut->obstacle = why_unusable(responding, requesting);
    if (dut->obstacle.empty()) dut->obstacle = wrong_evs;
    if (dut->as_responder > Liveness::kSilent) {
      measure_turnaround(trial, measured);
      measured.frame_cost =
          cost_without_stalls(trial.lab.timing->frame_gap / 2, [&] { return frame_cost_in_a_burst(trial); });
    }
    measured.drops = instance->ports().drops() - drops;
  } catch (const AdapterFault& fault) {
    dut->obstacle = fault.what();
  }

  const Pace pace = derive_pace(measured, declared, dut->policy);
  device.lab.timing = pace.timing;
  device.lab.port_skew = device.lab.port_skew.value_or(Duration{});
  dut->tolerances = {pace.tester, pace.device, pace.timing.reaction_time / 2};
  dut->measured = describe(measured, pace, *dut, hardware_stamps);

  std::vector<std::string> warnings;
  if (!dut->obstacle.empty()) warnings.push_back("no test could be run: " + dut->obstacle);
  if (!dut->ev_order_warning.empty()) warnings.push_back(dut->ev_order_warning);
  if (measured.drops > 0) warnings.push_back(fmt::format("the tester lost {} frames before the run", measured.drops));
  if (declared && pace.device > declared->reaction_time) {
    warnings.push_back(fmt::format("the reaction_time is declared as {}, but replies took {}, so {} was allowed",
                                   to_string(declared->reaction_time), to_string(*measured.usual_turnaround),
                                   to_string(pace.device)));
  }
  return warnings;
}

}  // namespace mrcheck
