#pragma once

#include <memory>
#include <string>

#include "traffic/ports/packet_interface.h"

namespace mrcheck {

// An interface of the kind kPcap. The host goes on getting every frame.
std::unique_ptr<PacketInterface> open_pcap_interface(std::string name, const CaptureOptions& options);

}  // namespace mrcheck
