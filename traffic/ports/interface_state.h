// What the kernel says of a network interface.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "spec/wire/address.h"

struct nl_sock;

namespace mrcheck {

struct InterfaceState {
  bool exists = false;
  bool is_up = false;
  bool has_carrier = false;
  unsigned mtu = 0;
  MacAddress mac;
  // Frames lost by the card or the driver, in either direction. DropCounter makes one number of these two.
  std::uint64_t drops = 0;
  // More lost frames, mixed with those that were captured but that no protocol of the host wanted.
  std::uint64_t rx_dropped = 0;
  int index = 0;
  // Its frames have Ethernet headers, as those of the loopback interface do too.
  bool is_ethernet = false;
};

// Asks about the interfaces of the network namespace in which it was made, whichever thread calls it.
class InterfaceReader {
 public:
  InterfaceReader();

  InterfaceState state(const std::string& name) const;
  // Those that merge received frames, by ethtool's names: gro, lro.
  std::vector<std::string> merging_offloads(const std::string& name) const;
  // Throws PortError, with the remedy, if one of those is on.
  void require_no_merging(const std::string& name) const;
  // 1 if the driver does not say.
  unsigned receive_queues(const std::string& name) const;
  // Throws PortError, with the remedy, if there are several. Each is served in its own time, so frames can change
  // places.
  void require_one_receive_queue(const std::string& name) const;
  // Empty if it does not say.
  std::string driver(const std::string& name) const;
  // Whether somebody has given the interface a queueing discipline, beyond the kernel's default.
  bool has_traffic_control(int index) const;
  // `command` is one of ethtool's structures. False if the driver does not answer.
  bool ask_ethtool(const std::string& name, void* command) const;

 private:
  std::unique_ptr<nl_sock, void (*)(nl_sock*)> netlink_;
};

// Any socket of the interface's network namespace will do. False on failure. It allocates nothing.
bool interface_ioctl(int any_socket, const std::string& name, unsigned long command, void* data);

}  // namespace mrcheck
