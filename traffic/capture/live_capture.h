// The frames that pass an interface, such as one that a switch mirrors to.
#pragma once

#include "traffic/capture/reader.h"
#include "traffic/ports/packet_interface.h"

namespace mrcheck {

// It ends at the first of the two limits, or on an interrupt.
struct LiveLimits {
  std::optional<Duration> time;
  std::optional<std::uint64_t> frames;
  PortKind port_kind = PortKind::kPcap;
};

// Throws PortError.
CaptureReader open_live_capture(const std::string& interface, const LiveLimits& limits);

}  // namespace mrcheck
