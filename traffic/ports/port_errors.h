// The troubles that every kind of port reports in the same words.
#pragma once

#include <cstddef>
#include <string>

#include "traffic/ports/packet_interface.h"

namespace mrcheck::port_error {

inline PortError absent(const std::string& name) { return {name, "there is none of that name; `ip link` lists them"}; }

inline PortError down(const std::string& name) {
  return {name, "it is down; bring it up with: ip link set " + name + " up"};
}

inline PortError not_ethernet(const std::string& name) { return {name, "it is not Ethernet"}; }

inline PortError no_raw_frames(const std::string& name) {
  return {name, "raw frames need CAP_NET_RAW; run as root, or give the program: setcap cap_net_raw+ep"};
}

inline PortError exceeds_mtu(const std::string& name, std::size_t size) {
  return {name, "a frame of " + std::to_string(size) + " bytes exceeds its MTU; raise it with: ip link set " + name +
                    " mtu 9000"};
}

}  // namespace mrcheck::port_error
