#include "harness/device/inline_lab.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dut-adapters/reference/endpoint/reference_inline.h"
#include "harness/device/real_time_dut.h"
#include "harness/input/values.h"
#include "reports/text/wording.h"

namespace mrcheck {
namespace {

// A device with this frame gap takes frames that come back to back.
constexpr Duration kNoGap = 1ns;

}  // namespace

InlineSettings read_inline_settings(const Node& lab, InlineSettings settings) {
  if (const Node* tester = lab.find("inline")) {
    tester->allow({"latency", "host_call", "shortest_hold", "queue", "round_trip"});
    read_into(settings.latency, *tester, "latency", 100ns, 20ms);
    read_into(settings.shortest_hold, *tester, "shortest_hold", 1us, 20ms);
    read_into(settings.queue, *tester, "queue", 64, 1 << 20);
    if (const auto call = find_duration(*tester, "host_call", 1us, 1s)) settings.host_call = call;
    if (const auto round_trip = find_duration(*tester, "round_trip", 1us, 400ms)) settings.round_trip = round_trip;
  }
  if (const Node* timers = lab.find("fixed_timers")) {
    settings.target_delay = find_duration(*timers, "target_delay", 1ns, 20s);
    if (settings.target_delay && !timers->has("base_rtt")) timers->fail("'target_delay' goes with 'base_rtt'");
  }
  if (const Node* peer = lab.find("peer")) {
    if (const auto reaction = find_duration(*peer, "reaction_time", 1ns, 50ms)) settings.peer_reaction = reaction;
    if (const Node* capabilities = peer->find("capabilities")) {
      Capabilities& claimed = settings.peer_capabilities.emplace();
      for (const Node& item : capabilities->items()) claimed.set(read_capability(item));
    }
  }
  return settings;
}

// A frame is stamped up to `latency` before it reaches a port, and up to `latency` after it left one. So:
//
//  1. An end may know a frame from its time stamp on, as on any bench.
//  2. Its reaction shows up to two latencies later than it would at its own port.
//  3. Two frames may reach it up to a latency closer together than their stamps are.
InlineLimits derive_limits(const InlineSettings& settings, const InlineMeasures& measured,
                           std::optional<Duration> fixed_base_rtt) {
  const auto reaction = [&](std::optional<Duration> declared, Duration usual) {
    return std::max(declared.value_or(2 * usual), usual) + 2 * settings.latency;
  };
  const Duration gap = settings.device.value_or(DeviceTiming{}).frame_gap;
  const std::optional<Duration> declared =
      settings.device ? std::optional(settings.device->reaction_time) : std::nullopt;
  InlineLimits limits{
      .device = {reaction(declared, measured.device_turnaround), gap <= kNoGap ? gap : gap + settings.latency},
      .peer_reaction = reaction(settings.peer_reaction, measured.peer_turnaround),
      .device_turnaround = measured.device_turnaround,
      .peer_turnaround = measured.peer_turnaround,
      .target_delay = fixed_base_rtt ? settings.target_delay : std::nullopt,
      .host_call = settings.host_call.value_or(4 * measured.host_call),
      .shortest_hold = settings.shortest_hold,
      .queue = settings.queue,
      .records = frames_in_buffer(settings.buffer_bytes),
      .peer_capabilities = settings.peer_capabilities};
  // A test's waits must be long beside the device's reaction, and its delays beside the device's own base RTT.
  limits.round_trip =
      settings.round_trip.value_or(std::max({(measured.device_turnaround + measured.peer_turnaround) * 10 / 9,
                                             limits.device.reaction_time * 2, fixed_base_rtt.value_or(Duration{})}));
  return limits;
}

std::optional<Duration> reference_target_delay(const Lab& lab) {
  return lab.fixed_base_rtt ? std::optional(*lab.fixed_base_rtt * 3 / 4) : std::nullopt;
}

void connect_reference_inline(const Node& lab, DeviceFile& file) {
  // The peer is 800 m further away, which brings the round trip near to the base RTT of a fabric.
  constexpr Duration kFibre = 4us;
  std::vector<std::string> of_peer = changes_of_same_make(file.lab.changes);
  of_peer.insert(of_peer.end(), file.lab.peer_changes.begin(), file.lab.peer_changes.end());
  const ReferenceDeclaration peer = reference_declaration(of_peer);
  DeviceTiming timing = file.lab.timing.value_or(DeviceTiming{});
  // A host that is set up for the job, and agents on the same switch.
  InlineLab made{read_inline_settings(
      lab, {.latency = 2us,
            .host_call = 100us,
            .target_delay = reference_target_delay(file.lab),
            .device = {{timing.reaction_time, reference_takes_bursts(file.lab.changes) ? kNoGap : timing.frame_gap}},
            .peer_reaction = peer.timing.reaction_time + 2 * kFibre,
            .peer_capabilities = peer.claims.capabilities})};
  const Duration cable = made.settings.latency * 3 / 4;
  made.limits = derive_limits(
      made.settings, {timing.reaction_time / 2 + 2 * cable, peer.timing.reaction_time / 2 + 2 * (cable + kFibre)},
      file.lab.fixed_base_rtt);
  made.is_calibrated = true;
  made.connection = std::make_shared<ReferenceInline>(ReferenceInline::Model{
      {file.lab.changes, cable}, {of_peer, cable + kFibre}, {}, made.limits.host_call, made.limits.shortest_hold});
  file.inline_lab = std::make_shared<InlineLab>(std::move(made));

  // What calibration would find on a good host.
  const RealTimePolicy policy{.fixed_timers = reference_declaration(file.lab.changes).timers};
  live::Tolerances unused;
  raise_reaction_time(timing, unused, timing.reaction_time + policy.min_lateness);
  file.lab.timing = timing;
  file.modelled_policy = std::make_shared<RealTimePolicy>(policy);
}

DeviceFile as_seen_inline(const DeviceFile& file, InlineLab lab) {
  DeviceFile seen = file;
  seen.lab.timing = lab.limits.device;
  seen.lab.round_trip = lab.limits.round_trip;
  seen.lab.peer_capabilities = lab.limits.peer_capabilities.value_or(file.claims.capabilities);
  seen.lab.port_skew = lab.limits.port_skew.value_or(Duration{});
  seen.inline_lab = std::make_shared<InlineLab>(std::move(lab));
  seen.runs_inline = true;
  return seen;
}

Pairs::value_type describe_limits(const InlineLimits& limits) {
  std::string text = fmt::format(
      "round trip {}, the device replies in {} and may take {}, frame gap {}, the peer replies in {} and may take {}, "
      "host call {}, shortest hold {}, a queue of {} frames, records of {} frames",
      to_string(limits.round_trip), to_string(limits.device_turnaround), to_string(limits.device.reaction_time),
      to_string(limits.device.frame_gap), to_string(limits.peer_turnaround), to_string(limits.peer_reaction),
      to_string(limits.host_call), to_string(limits.shortest_hold), limits.queue, limits.records);
  if (limits.port_skew) text += ", port skew " + to_string(*limits.port_skew);
  if (limits.target_delay) text += ", target delay fixed at " + to_string(*limits.target_delay);
  std::string lacking;
  for (const CapabilityInfo& capability : all_capabilities()) {
    if (limits.peer_capabilities && !limits.peer_capabilities->has(capability.key)) append_item(lacking, capability.id);
  }
  return {"limits in-line", lacking.empty() ? text : text + ", the peer lacks " + lacking};
}

}  // namespace mrcheck
