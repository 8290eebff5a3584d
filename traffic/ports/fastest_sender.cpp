#include "traffic/ports/fastest_sender.h"

#include <linux/if_ether.h>

#include <fstream>
#include <sstream>

#include "traffic/ports/interface_state.h"

namespace mrcheck {
namespace {

// Only a packet socket for all protocols gets outgoing frames. One for all interfaces has the index 0.
bool is_captured(int interface_index) {
  std::ifstream sockets("/proc/thread-self/net/packet");
  for (std::string line; std::getline(sockets, line);) {
    std::istringstream columns(line);
    std::string skipped;
    unsigned protocol = 0;
    int index = 0;
    columns >> skipped >> skipped >> skipped >> std::hex >> protocol >> std::dec >> index;
    if (columns && protocol == ETH_P_ALL && (index == 0 || index == interface_index)) return true;
  }
  return false;
}

void require_nothing_to_bypass(const std::string& name) {
  const InterfaceReader kernel;
  const int index = kernel.state(name).index;
  if (is_captured(index)) throw PortError(name, "a program captures on it, and would not see frames from AF_XDP");
  if (kernel.has_traffic_control(index)) throw PortError(name, "it has settings of `tc`, which AF_XDP would bypass");
}

}  // namespace

std::unique_ptr<PacketInterface> open_sender(const std::string& name, PortKind kind) {
  return open_packet_interface(
      name,
      {.hardware_stamps = false, .promiscuous = false, .buffer_bytes = 1 << 20, .kind = kind, .only_sends = true});
}

std::unique_ptr<PacketInterface> open_fastest_sender(const std::string& name, const Notice& notice) {
  try {
    require_nothing_to_bypass(name);
    return open_sender(name, PortKind::kAfXdp);
  } catch (const PortError& obstacle) {
    std::unique_ptr<PacketInterface> slower = open_sender(name, PortKind::kPcap);
    notice(std::string("sending through libpcap, which is slower than AF_XDP: ") + obstacle.what());
    return slower;
  }
}

}  // namespace mrcheck
