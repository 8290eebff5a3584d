#include "spec/host/ev_match.h"

namespace mrcheck {
namespace {

bool holds_segment(const FrameView& frame, const IpAddress& segment) {
  for (std::size_t i = 0; frame.srh() && i < frame.segment_count(); ++i) {
    if (frame.segment(i) == segment) return true;
  }
  return false;
}

template <class IsCarried>
std::optional<std::size_t> find_carried(const EvProfile& profile, std::size_t plane, IsCarried is_carried) {
  std::optional<std::size_t> elsewhere;
  for (std::size_t i = 0; i < profile.evs.size(); ++i) {
    if (!is_carried(profile.evs[i])) continue;
    if (profile.evs[i].plane == plane) return i;
    elsewhere = i;
  }
  return elsewhere;
}

}  // namespace

std::optional<std::size_t> find_ev(const EvProfile& profile, const FrameView& frame, std::size_t plane,
                                   reading::StructuredEvHalves order) {
  if (is_srv6(profile.format)) {
    if (!frame.outer_ip()) return std::nullopt;
    return find_carried(profile, plane, [&, container = frame.outer_destination()](const Ev& ev) {
      return ev.container == container && (profile.format == EvFormat::kSrv6 || holds_segment(frame, ev.segment));
    });
  }
  const Entropy entropy = frame.entropy();
  if (profile.format == EvFormat::kUdpPort)
    return find_carried(profile, plane, [&](const Ev& ev) { return entropy.port == ev.value; });
  return find_carried(profile, plane, [&](const Ev& ev) {
    const Entropy wanted = Entropy::unpack(ev.value, order);
    return frame.ipv6() ? entropy == wanted : entropy.port == wanted.port;
  });
}

}  // namespace mrcheck
