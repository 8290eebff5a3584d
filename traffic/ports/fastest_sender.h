#pragma once

#include <memory>
#include <string>

#include "traffic/os/output_file.h"
#include "traffic/ports/packet_interface.h"

namespace mrcheck {

// Opens an interface only to send. Throws PortError.
std::unique_ptr<PacketInterface> open_sender(const std::string& name, PortKind kind);

// The same through AF_XDP, unless that cannot work, or something on this host expects to see what leaves the interface.
// It then takes libpcap, and tells `notice` why.
std::unique_ptr<PacketInterface> open_fastest_sender(const std::string& name, const Notice& notice);

}  // namespace mrcheck
