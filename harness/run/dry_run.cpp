#include "harness/run/dry_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/recorder/event_json.h"
#include "harness/run/budget.h"
#include "harness/run/case_runner.h"
#include "harness/run/inline_dry_run.h"
#include "reports/text/wording.h"

namespace mrcheck {

void members(JsonMembers& member, InlineLimits& limits) {
  member("device", limits.device);
  member("peer_reaction_ns", limits.peer_reaction);
  member("device_turnaround_ns", limits.device_turnaround);
  member("peer_turnaround_ns", limits.peer_turnaround);
  member("round_trip_ns", limits.round_trip);
  member("target_delay_ns", limits.target_delay);
  member("host_call_ns", limits.host_call);
  member("shortest_hold_ns", limits.shortest_hold);
  member("port_skew_ns", limits.port_skew);
  member("queue", limits.queue);
  member("records", limits.records);
  std::optional<Claims> peer;
  if (limits.peer_capabilities) peer = Claims{*limits.peer_capabilities};
  member("peer", peer);
  if (peer) limits.peer_capabilities = peer->capabilities;
}

namespace {

struct TimeIsUp {};

// The reference device with the real one's fixed timers. It throws TimeIsUp once a case has taken too long.
class TimedReference final : public DutConnection {
 public:
  TimedReference(const FixedTimers& timers, Duration longest) : timers_(timers), longest_(longest) {}

  DutInfo facts() override { return {.simulated = true}; }
  Device open(Clock& clock, std::uint64_t seed) override {
    clock.schedule(Time(longest_), [] { throw TimeIsUp{}; });
    return make_reference_device(clock, {}, seed, timers_);
  }

 private:
  FixedTimers timers_;
  Duration longest_;
};

// The reference device, which says that it is in real time so that a scenario is scaled as for the real one.
class ScenarioReference final : public DutConnection {
 public:
  DutInfo facts() override { return {.simulated = true}; }
  bool is_real_time() const override { return true; }
  Device open(Clock& clock, std::uint64_t seed) override { return make_reference_device(clock, {}, seed); }
};

TestResult run_on_reference(const TestCase& test, const DeviceTiming& timing, const FixedTimers& timers,
                            Duration longest, std::uint64_t seed) {
  static const DeviceFile reference = load_device("reference");
  DeviceFile device = reference;
  device.lab.timing = timing;
  device.lab.fixed_base_rtt = timers.base_rtt;
  device.dut = std::make_shared<TimedReference>(timers, longest);
  return run_case(test, device, {.seed = seed, .keep_captures = false}).result;
}

// A test that the reference device does not pass even at its usual speed says nothing about the tester's speed.
bool passes_at_full_speed(const TestCase& test, std::uint64_t seed) {
  return run_on_reference(test, {}, {}, Duration::max(), seed).verdict == Verdict::kPass;
}

// The timers that run out before the tester's answer can come.
FixedTimers too_quick(FixedTimers timers, Duration round_trip) {
  for (std::optional<Duration>* timer : {&timers.loss_detection, &timers.path_failure, &timers.base_rtt}) {
    if (*timer >= round_trip) timer->reset();
  }
  return timers;
}

// Another design may use a timer where the reference device does not, so the dry run alone would not do.
bool is_about(const TestCase& test, const FixedTimers& timers) {
  if (test.setup.role == Role::kResponder) return false;
  return std::ranges::any_of(test.requirements, [&](Req key) {
    const std::string_view id = info(key).id;
    return (timers.loss_detection && id.starts_with("LOSS-")) || (timers.path_failure && id.starts_with("EV-")) ||
           (timers.base_rtt && id.starts_with("CC-"));
  });
}

// Such as "loss detection fixed at 20 us, base RTT fixed at 8 us", where `between` is " fixed at ".
std::string list_timers(const FixedTimers& timers, std::string_view between = " ") {
  std::string text;
  for (const auto& [name, timer] : {std::pair{"loss detection", timers.loss_detection},
                                    {"path failure", timers.path_failure},
                                    {"base RTT", timers.base_rtt}}) {
    if (timer) append_item(text, fmt::format("{}{}{}", name, between, to_string(*timer)));
  }
  return text;
}

std::string too_slow_for(Duration round_trip, const FixedTimers& timers) {
  const std::string fixed = list_timers(timers);
  return fmt::format("it needs a faster tester: the round trip here is {}{}", to_string(round_trip),
                     fixed.empty() ? "" : ", and the device's timers are fixed at " + fixed);
}

DryRun out_of_time(const RealTimePolicy& policy) {
  return {fmt::format("it needs a faster tester: here it would take more than {} (longest_test)",
                      to_string(policy.longest_test))};
}

DeviceTiming timing_in_a_fabric(const DeviceFile& device) {
  DeviceTiming timing = device.lab.timing.value_or(DeviceTiming{});
  live::Tolerances unused;
  raise_reaction_time(timing, unused, kMinReactionInAFabric);
  return timing;
}

DryRun dry_run_scenario(const TestCase& test, const DeviceFile& real, const RealTimePolicy& policy,
                        std::uint64_t seed) {
  if (auto reason = why_timers_rule_out_scenarios(real, policy.fixed_timers)) return {std::move(reason)};
  DeviceFile device = load_device("reference");
  device.lab.adapter = "stand-in";
  device.lab.timing = timing_in_a_fabric(real);
  Cost cost;
  device.dut = meter(std::make_shared<ScenarioReference>(), cost, {policy.longest_test, policy.largest_scenario});
  const TestResult tried = run_case(test, device, {.seed = seed, .keep_captures = false}).result;
  if (cost.time > policy.longest_test) return out_of_time(policy);
  if (cost.bytes > policy.largest_scenario) {
    return {fmt::format("it needs a faster tester: it moves more than {} MiB (largest_scenario)",
                        policy.largest_scenario >> 20)};
  }
  if (tried.verdict == Verdict::kInconclusive && passes_at_full_speed(test, seed))
    return {"it needs a faster tester: scaled down to this pace, " + tried.reason};
  return {.frames_per_second = rate_of(tried.frames, tried.duration)};
}

// All that a dry run depends on, apart from the case and the seed.
struct StoredLimits {
  DeviceTiming timing;
  RealTimePolicy policy;
  std::optional<InlineLimits> in_line;
};

void members(JsonMembers& member, StoredLimits& terms) {
  FixedTimers& timers = terms.policy.fixed_timers;
  member("timing", terms.timing);
  member("longest_test_ns", terms.policy.longest_test);
  member("largest_scenario", terms.policy.largest_scenario);
  member("loss_detection_ns", timers.loss_detection);
  member("path_failure_ns", timers.path_failure);
  member("base_rtt_ns", timers.base_rtt);
  member("inline", terms.in_line);
}

// A device file allows no more than these.
bool is_possible_lab(const InlineLimits& limits) {
  const std::array times{limits.device.reaction_time,
                         limits.device.frame_gap,
                         limits.peer_reaction,
                         limits.device_turnaround,
                         limits.peer_turnaround,
                         limits.round_trip,
                         limits.host_call,
                         limits.shortest_hold,
                         limits.target_delay.value_or(1ns),
                         limits.port_skew.value_or(1ns)};
  return std::ranges::all_of(times, [](Duration time) { return time > 0s && time <= 10s; });
}

// A merged or resumed result lists each value that a row has had.
bool shows_row(const Pairs& setup, const Pairs::value_type& row) {
  return std::ranges::any_of(setup, [&](const auto& shown) {
    return shown.first == row.first &&
           fmt::format("; {}; ", shown.second).find(fmt::format("; {}; ", row.second)) != std::string::npos;
  });
}

}  // namespace

double rate_of(std::uint64_t frames, Duration duration) {
  return static_cast<double>(frames) / std::chrono::duration<double>(duration + 1ms).count();
}

DryRun within_time(DryRun expected, const RealTimePolicy& policy) {
  return expected.duration > policy.longest_test ? out_of_time(policy) : std::move(expected);
}

// NACK-08 is about the choice of a path too.
bool is_about_fast_loops(const TestCase& test) {
  return is_about(test, {0s, 0s, 0s}) || std::ranges::count(test.requirements, Req::NACK_08) > 0;
}

std::optional<std::string> why_timers_rule_out_scenarios(const DeviceFile& device, const FixedTimers& fixed) {
  const Duration round_trip = Timescale(timing_in_a_fabric(device), std::nullopt).round_trip;
  const FixedTimers timers = too_quick(fixed, round_trip);
  return list_timers(timers).empty() ? std::nullopt : std::optional(too_slow_for(round_trip, timers));
}

DryRun dry_run(const TestCase& test, const DeviceFile& device, const RealTimePolicy& policy, std::uint64_t seed) {
  if (test.scenario) return dry_run_scenario(test, device, policy, seed);
  const DeviceTiming timing = device.lab.timing.value_or(DeviceTiming{});
  const Duration round_trip = Timescale(timing, std::nullopt).round_trip;
  const FixedTimers timers = too_quick(policy.fixed_timers, round_trip);
  const std::string too_slow = too_slow_for(round_trip, timers);
  if (is_about(test, timers)) return {too_slow};
  try {
    const TestResult tried = run_on_reference(test, timing, timers, policy.longest_test, seed);
    if (tried.verdict == Verdict::kPass) return {.frames_per_second = rate_of(tried.frames, tried.duration)};
  } catch (const TimeIsUp&) {
    return out_of_time(policy);
  }
  return passes_at_full_speed(test, seed) ? DryRun{too_slow} : DryRun{};
}

Pairs::value_type describe_limits(const RealTimePolicy& policy) {
  std::string text = fmt::format("{} for a test, {} KiB for a scenario", to_string(policy.longest_test),
                                 policy.largest_scenario >> 10);
  if (const std::string timers = list_timers(policy.fixed_timers, " fixed at "); !timers.empty()) text += ", " + timers;
  return {"limits in real time", text};
}

std::string limits_to_store(const DeviceFile& device) {
  StoredLimits terms{device.lab.timing.value_or(DeviceTiming{}), *real_time_policy(device)};
  if (device.inline_lab) terms.in_line = device.inline_lab->limits;
  return json_text(terms);
}

bool exceeds_stored_limits(const TestCase& test, const std::string& terms, const Pairs& setup,
                           const Capabilities& of_device, std::uint64_t seed) {
  StoredLimits stored;
  try {
    stored = JsonDocument(terms).root().as<StoredLimits>();
  } catch (const JsonError&) {
    return false;
  }
  const auto& [timing, policy, in_line] = stored;
  // A device file allows no more than these.
  const bool is_possible = timing.reaction_time > 0s && timing.reaction_time < 1s && timing.frame_gap > 0s &&
                           timing.frame_gap < 1s && policy.longest_test > 0s && policy.longest_test <= 24h;
  if (!is_possible || !shows_row(setup, describe_limits(policy)) ||
      !shows_row(setup, {"reaction time", to_string(timing.reaction_time)}) ||
      !shows_row(setup, {"frame gap", to_string(timing.frame_gap)})) {
    return false;
  }
  if (in_line) {
    if (!is_possible_lab(*in_line) || !shows_row(setup, describe_limits(*in_line))) return false;
    const DryRun expected = dry_run_inline(test, *in_line, policy.fixed_timers, of_device, seed);
    if (!within_time(expected, policy).why_left_out) return false;
  } else if (std::ranges::count(setup, describe_limits(InlineLimits{}).first, &Pairs::value_type::first) > 0) {
    return false;
  }
  DeviceFile device;
  device.lab.timing = timing;
  return dry_run(test, device, policy, seed).why_left_out.has_value();
}

}  // namespace mrcheck
