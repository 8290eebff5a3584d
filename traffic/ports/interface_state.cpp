#include "traffic/ports/interface_state.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/if_arp.h>
#include <linux/sockios.h>
#include <netlink/route/link.h>
#include <netlink/route/qdisc.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <new>

#include "spec/wire/layout.h"
#include "traffic/ports/packet_interface.h"

namespace mrcheck {

InterfaceReader::InterfaceReader() : netlink_(nl_socket_alloc(), nl_socket_free) {
  if (!netlink_) throw std::bad_alloc();
  nl_connect(netlink_.get(), NETLINK_ROUTE);
}

InterfaceState InterfaceReader::state(const std::string& name) const {
  rtnl_link* link = nullptr;
  if (rtnl_link_get_kernel(netlink_.get(), 0, name.c_str(), &link) != 0) return {};
  const unsigned flags = rtnl_link_get_flags(link);
  InterfaceState state{true, (flags & IFF_UP) != 0, (flags & IFF_LOWER_UP) != 0, rtnl_link_get_mtu(link)};
  if (const nl_addr* mac = rtnl_link_get_addr(link); mac != nullptr && nl_addr_get_len(mac) == 6) {
    state.mac = {load_bits<0, 48>(static_cast<const std::uint8_t*>(nl_addr_get_binary_addr(mac)))};
  }
  state.index = rtnl_link_get_ifindex(link);
  state.is_ethernet = rtnl_link_get_arptype(link) == ARPHRD_ETHER || rtnl_link_get_arptype(link) == ARPHRD_LOOPBACK;
  state.rx_dropped = rtnl_link_get_stat(link, RTNL_LINK_RX_DROPPED);
  // Not tx_dropped, of which the sender is told.
  for (const auto counter : {RTNL_LINK_RX_MISSED_ERR, RTNL_LINK_RX_FIFO_ERR, RTNL_LINK_RX_OVER_ERR,
                             RTNL_LINK_RX_CRC_ERR, RTNL_LINK_TX_FIFO_ERR}) {
    state.drops += rtnl_link_get_stat(link, counter);
  }
  rtnl_link_put(link);
  return state;
}

bool InterfaceReader::ask_ethtool(const std::string& name, void* command) const {
  return interface_ioctl(nl_socket_get_fd(netlink_.get()), name, SIOCETHTOOL, command);
}

std::vector<std::string> InterfaceReader::merging_offloads(const std::string& name) const {
  ethtool_value gro{ETHTOOL_GGRO};
  ethtool_value flags{ETHTOOL_GFLAGS};
  std::vector<std::string> found;
  if (ask_ethtool(name, &gro) && gro.data != 0) found.emplace_back("gro");
  if (ask_ethtool(name, &flags) && (flags.data & ETH_FLAG_LRO) != 0) found.emplace_back("lro");
  return found;
}

void InterfaceReader::require_no_merging(const std::string& name) const {
  const std::vector<std::string> found = merging_offloads(name);
  if (found.empty()) return;
  throw PortError(name,
                  fmt::format("{} can merge or hold back received frames; turn that off with: ethtool -K {} {} off",
                              fmt::join(found, " and "), name, fmt::join(found, " off ")));
}

unsigned InterfaceReader::receive_queues(const std::string& name) const {
  ethtool_channels channels{.cmd = ETHTOOL_GCHANNELS};
  return ask_ethtool(name, &channels) ? std::max(channels.rx_count + channels.combined_count, 1U) : 1;
}

void InterfaceReader::require_one_receive_queue(const std::string& name) const {
  ethtool_channels channels{.cmd = ETHTOOL_GCHANNELS};
  if (!ask_ethtool(name, &channels) || channels.rx_count + channels.combined_count <= 1) return;
  const char* setting = channels.combined_count == 0 ? "rx 1"
                        : channels.rx_count == 0     ? "combined 1"
                                                     : "rx 0 combined 1";
  throw PortError(name,
                  fmt::format("it has {} receive queues, so this host can reorder frames unseen; run: ethtool -L {} {}",
                              channels.rx_count + channels.combined_count, name, setting));
}

std::string InterfaceReader::driver(const std::string& name) const {
  ethtool_drvinfo info{.cmd = ETHTOOL_GDRVINFO};
  return ask_ethtool(name, &info) ? info.driver : "";
}

// Only the kernel's own queueing disciplines have the handle 0.
bool InterfaceReader::has_traffic_control(int index) const {
  nl_cache* all = nullptr;
  if (rtnl_qdisc_alloc_cache(netlink_.get(), &all) != 0) return false;
  bool found = false;
  for (nl_object* one = nl_cache_get_first(all); one != nullptr; one = nl_cache_get_next(one))
    found = found || (rtnl_tc_get_ifindex(TC_CAST(one)) == index && rtnl_tc_get_handle(TC_CAST(one)) != 0);
  nl_cache_free(all);
  return found;
}

bool interface_ioctl(int any_socket, const std::string& name, unsigned long command, void* data) {
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = static_cast<char*>(data);
  return ioctl(any_socket, command, &request) == 0;
}

}  // namespace mrcheck
