#include "spec/judge/core/check_context.h"

#include <algorithm>
#include <bit>

namespace mrcheck {
namespace {

constexpr std::string_view kChangeOfReading = "the device does not keep to one reading of";

}  // namespace

bool is_change_of_reading(const Finding& finding) { return finding.message.starts_with(kChangeOfReading); }

void CheckContext::share(Turn& turn, ExerciseCounts& exercised, ReadingEvidence& shared) {
  turn_ = &turn;
  exercised_ = &exercised;
  shared_ = &shared;
}

bool CheckContext::has_room_for(Req requirement) const {
  return findings().breaches(requirement) < Findings::kListedForEachRequirement;
}

void CheckContext::record(Req requirement, const Where& where, std::string message) {
  exercise(requirement);
  listed_ += has_room_for(requirement) ? 1 : 0;
  findings_.breach(requirement, where, std::move(message));
}

const ReadingEvidence& CheckContext::shared_readings() const {
  await_turn();
  return *shared_;
}

void CheckContext::narrow(Reading reading, unsigned fitting, Req requirement, Where where) {
  if (shared_ != nullptr) readings.merge(shared_readings());
  if (readings.narrow(reading, fitting)) {
    if (shared_ != nullptr) shared_->narrow(reading, fitting);
    return;
  }
  const ReadingInfo& about = info(reading);
  breach(requirement, where, "{} {}: this is '{}', but earlier it was '{}'", kChangeOfReading, about.id,
         about.options[std::countr_zero(fitting)].id, about.options[readings.seen(reading).front()].id);
}

const MemoryRegistered* CheckContext::region_with_local_key(std::uint32_t key) const {
  const auto found = std::ranges::find_if(regions, [&](const auto& entry) { return entry.region.local_key == key; });
  return found == regions.end() ? nullptr : &*found;
}

const MemoryRegistered* CheckContext::region_with_remote_key(std::uint32_t key) const {
  const auto found = std::ranges::find_if(regions, [&](const auto& entry) { return entry.region.remote_key == key; });
  return found == regions.end() ? nullptr : &*found;
}

}  // namespace mrcheck
