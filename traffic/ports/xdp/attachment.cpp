#include "traffic/ports/xdp/attachment.h"

#include <bpf/bpf.h>
#include <linux/ethtool.h>
#include <linux/if_link.h>

#include <cerrno>

#include "traffic/ports/packet_interface.h"

namespace mrcheck {

void fail_to_load_xdp(const std::string& interface, const std::string& what) {
  throw PortError(interface, errno == EPERM ? "XDP needs root outside any user namespace, or: setcap "
                                              "cap_bpf,cap_perfmon,cap_net_admin,cap_net_raw,cap_ipc_lock+ep"
                                            : with_system_error(what));
}

Descriptor attach_xdp(int program, const InterfaceReader& kernel, const std::string& interface,
                      const std::string& remedy) {
  const bpf_link_create_opts native{.sz = sizeof native, .flags = XDP_FLAGS_DRV_MODE};
  const int link = bpf_link_create(program, kernel.state(interface).index, BPF_XDP, &native);
  if (link >= 0) return Descriptor(link);
  if (link == -EBUSY || link == -EEXIST) throw PortError(interface, "another XDP program is attached to it");
  const std::string name = kernel.driver(interface);
  const std::string driver = name.empty() ? "its driver" : "its driver, " + name + ",";
  if (link == -EOPNOTSUPP) throw PortError(interface, driver + " has no native XDP, at least with this MTU; " + remedy);
  errno = -link;
  throw PortError(interface, with_system_error(driver + " refused the XDP program"));
}

void require_vlan_tags(const InterfaceReader& kernel, const std::string& interface) {
  ethtool_value flags{ETHTOOL_GFLAGS};
  if (!kernel.ask_ethtool(interface, &flags) || (flags.data & ETH_FLAG_RXVLAN) == 0) return;
  throw PortError(interface,
                  "it takes VLAN tags off before XDP sees them; run: ethtool -K " + interface + " rxvlan off");
}

}  // namespace mrcheck
