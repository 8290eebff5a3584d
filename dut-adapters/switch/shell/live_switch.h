// A switch that runs in real time: one on the tester's interfaces, or one in a guest.
#pragma once

#include "dut-adapters/api/switch_adapter.h"
#include "dut-adapters/switch/shell/profile.h"
#include "dut-adapters/switch/shell/terminal.h"
#include "traffic/ports/live_ports.h"

namespace mrcheck::shell {

// The cables to a switch, and its command line.
class SwitchWiring {
 public:
  virtual ~SwitchWiring() = default;

  virtual std::vector<Port*> attach(RealClock& clock) = 0;
  // Makes the tester known as a router on each link, if the lab needs that. It comes after attach().
  virtual void advertise() {}
  virtual std::uint64_t drops() const = 0;
  virtual Terminal& terminal() = 0;
};

struct LiveSwitchSettings {
  SwitchConfig config;
  std::vector<std::string> interfaces;  // the switch's names for its ports
  std::optional<Profile> profile;       // unset: it is configured by hand
  // Called when the switch is first used. May throw AdapterFault.
  std::function<std::unique_ptr<SwitchWiring>()> connect;
  // Is told what could not be configured, and at the end what could not be undone. It must not throw.
  std::function<void(const std::string&)> complain;
};

std::shared_ptr<SwitchDut> make_live_switch(LiveSwitchSettings settings);

// `ssh` is as for HostTerminal. With a traffic generator there are no `ports`.
std::unique_ptr<SwitchWiring> connect_cables(const SwitchConfig& config, const std::vector<PortLocation>& ports,
                                             PortKind kind, std::vector<std::string> ssh,
                                             bool sends_router_advertisements);

}  // namespace mrcheck::shell
