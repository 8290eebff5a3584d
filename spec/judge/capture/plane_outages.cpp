// If a link goes down before the capture can see its frames, the lost writes have no path. But its plane is silent
// while the requester resends them. That shows even if the plane comes back later.
#include <algorithm>
#include <map>

#include "spec/judge/capture/path_counter.h"

namespace mrcheck {

void PathCounter::note_outages() {
  // A look at every path for each loss would be slow on a lossy fabric.
  constexpr std::uint64_t kLooksInATurn = 8;
  if (writes_ < next_look_ || paths_.empty()) return;
  next_look_ = writes_ + paths_.size() / kLooksInATurn;

  struct Plane {
    const Path* latest = nullptr;
    std::uint64_t packets = 0;
  };
  const bool has_ports = std::ranges::any_of(paths_, [&](const Path& path) { return path.port != paths_[0].port; });
  const auto plane_of = [&](const Path& path) { return has_ports ? path.port + 1U : path.source_mac; };
  std::map<std::uint32_t, Plane> planes;
  for (const Path& path : paths_) {
    if (plane_of(path) == 0) continue;
    Plane& plane = planes[plane_of(path)];
    plane.packets += path.packets;
    if (plane.latest == nullptr || path.last_write > plane.latest->last_write) plane.latest = &path;
    if (planes.size() > kMaxPlanes) return;
  }
  if (planes.size() < 2) return;
  for (const auto& [key, plane] : planes) {
    const Path& latest = *plane.latest;
    const double share = std::min(static_cast<double>(plane.packets) / static_cast<double>(latest.last_write),
                                  1 / static_cast<double>(planes.size()));
    const Outage outage{.path = static_cast<std::size_t>(&latest - paths_.data()),
                        .start = latest.last,
                        .missed = share * static_cast<double>(writes_ - latest.last_write),
                        .losses = static_cast<std::uint32_t>(unplaced_.count()) + 1 - latest.unplaced_then};
    const auto known = std::ranges::find(outages_, key, [&](const Outage& one) { return plane_of(paths_[one.path]); });
    if (known == outages_.end()) {
      outages_.push_back(outage);
    } else if (outage.missed > known->missed) {
      *known = outage;
    }
  }
}

}  // namespace mrcheck
