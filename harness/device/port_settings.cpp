#include "harness/device/port_settings.h"

#include "harness/input/values.h"

namespace mrcheck {

PortLocation read_port_location(const Node& node) {
  constexpr std::size_t kMaxName = 15;
  if (node.is_map()) node.allow({"interface", "vlan"});
  const Node& name = node.is_map() ? node.get("interface") : node;
  PortLocation location{name.text()};
  // libpcap gives `any`, and names with a colon, meanings of its own.
  if (location.interface.empty() || location.interface.size() > kMaxName || location.interface == "any" ||
      location.interface.find_first_of("/: \t") != std::string::npos) {
    name.fail("'" + location.interface + "' is not the name of one interface");
  }
  if (const Node* vlan = node.is_map() ? node.find("vlan") : nullptr) location.vlan = read_integer(*vlan, 1, 4094);
  return location;
}

std::vector<PortLocation> read_port_locations(const Node& node) {
  std::vector<PortLocation> locations;
  for (const Node& item : node.is_map() ? std::span(&node, 1) : node.items()) {
    const PortLocation location = read_port_location(item);
    for (const PortLocation& earlier : locations) {
      if (earlier.interface != location.interface || (earlier.vlan && location.vlan && earlier != location)) continue;
      item.fail("ports that share " + location.interface + " need a VLAN of their own each");
    }
    locations.push_back(location);
  }
  if (locations.empty()) node.fail("there is no port");
  return locations;
}

PortKind read_port_kind(const Node& lab) {
  const Node* kind = lab.find("port_kind");
  return kind != nullptr ? read_named(*kind, PortKind::kAfXdp) : PortKind::kPcap;
}

}  // namespace mrcheck
