// A device file's `lab: ports`: the only interfaces on which frames may leave.
#pragma once

#include "harness/input/node.h"
#include "traffic/ports/live_ports.h"

namespace mrcheck {

// Each item is `eth1` or `{interface: eth1, vlan: 101}`.
PortLocation read_port_location(const Node& node);
std::vector<PortLocation> read_port_locations(const Node& node);
// The `port_kind` of a `lab`.
PortKind read_port_kind(const Node& lab);

}  // namespace mrcheck
