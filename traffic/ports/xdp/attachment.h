// What it takes to put an XDP program on an interface. All of these throw PortError.
#pragma once

#include <string>

#include "traffic/os/descriptor.h"
#include "traffic/ports/interface_state.h"

namespace mrcheck {

// For a call of libbpf that failed and has set errno.
[[noreturn]] void fail_to_load_xdp(const std::string& interface, const std::string& what);

// The program runs in the driver until the descriptor is closed, so also a kill detaches it. `remedy` is for a driver
// that cannot run it.
Descriptor attach_xdp(int program, const InterfaceReader& kernel, const std::string& interface,
                      const std::string& remedy);

// XDP never sees a tag that the card has taken off.
void require_vlan_tags(const InterfaceReader& kernel, const std::string& interface);

}  // namespace mrcheck
