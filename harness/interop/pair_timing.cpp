#include "harness/interop/pair_timing.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/live/pace.h"
#include "harness/live/plain_write.h"
#include "harness/live/rehearsal.h"
#include "harness/run/verdicts.h"

namespace mrcheck::interop {
namespace {

bool has_finding(const fabric::FabricOutcome& run) {
  return std::ranges::any_of(
      run.endpoints, [](const fabric::EndpointOutcome& end) { return verdict_of(end.ledger, true) == Verdict::kFail; });
}

DeviceFile at_fabric_pace(const DeviceFile& device, RealTimeRig& rig, unsigned doublings) {
  DeviceTiming timing = device.lab.timing.value_or(DeviceTiming{});
  live::Tolerances tolerances = rig.tolerances;
  raise_reaction_time(timing, tolerances, kLeastReactionInAFabric);
  for (; doublings > 0 && tolerances.tester_lateness + timing.reaction_time <= RealTimePolicy{}.most_lateness;
       --doublings) {
    raise_reaction_time(timing, tolerances, 2 * timing.reaction_time);
  }
  DeviceFile slower = on_lane(device, rig.lease(), tolerances);
  slower.lab.timing = timing;
  return slower;
}

}  // namespace

std::optional<fabric::ScenarioStop> why_they_cannot_meet(const DeviceFile& requester, const DeviceFile& responder) {
  if (!requester.rig->is_real_time() && !responder.rig->is_real_time()) return std::nullopt;
  for (const DeviceFile* device : {&requester, &responder}) {
    const RealTimeRig* rig = real_time_rig(*device);
    if (!device->rig->is_real_time() && !fabric::is_in_process(*device))
      return {{Verdict::kNotTested, "One runs in real time and the other in lock-step."}};
    if (rig != nullptr && !rig->obstacle.empty())
      return {{Verdict::kInconclusive, fmt::format("{} cannot be run: {}.", device->name, rig->obstacle)}};
    const FixedTimers timers =
        rig != nullptr ? rig->policy.fixed_timers : reference_declaration(device->lab.changes).timers;
    if (const auto reason = why_timers_bar_scenarios(*device, timers))
      return {{Verdict::kNotTested, fmt::format("For {}, {}. Use --direct.", device->name, *reason)}};
  }
  return std::nullopt;
}

fabric::FabricOutcome run_until_on_time(const fabric::Scenario& scenario, const fabric::Casting& casting,
                                        std::uint64_t seed) {
  for (unsigned lapses = 0;; ++lapses) {
    std::deque<DeviceFile> paced;
    fabric::Casting attempt = casting;
    unsigned repeats = 0;
    for (auto& [nic, device] : attempt.devices) {
      RealTimeRig* rig = real_time_rig(*device);
      if (rig == nullptr) continue;
      repeats = std::max(repeats, rig->policy.repeats);
      device = &paced.emplace_back(at_fabric_pace(*device, *rig, std::max(lapses, 1U) - 1));
    }
    fabric::FabricOutcome run = fabric::run_fabric(scenario, attempt, seed);
    if (run.lapse.empty() || has_finding(run) || lapses == repeats) return run;
  }
}

}  // namespace mrcheck::interop
