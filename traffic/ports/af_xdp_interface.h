#pragma once

#include <memory>
#include <string>

#include "traffic/ports/packet_interface.h"

namespace mrcheck {

// An interface of the kind kAfXdp, which the folder `xdp` implements. What it sends passes no queueing discipline and
// no capture of this host. The MRC frames that it receives do not reach the host, and they never have hardware stamps.
std::unique_ptr<PacketInterface> open_af_xdp_interface(const std::string& name, const CaptureOptions& options);

}  // namespace mrcheck
