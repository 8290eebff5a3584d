// The parts of a device file that describe a switch, and the built-in switches.
#pragma once

#include "dut-adapters/switch/shell/profile.h"
#include "harness/device/device_file.h"
#include "harness/device/switch_lab_plan.h"
#include "traffic/ports/live_ports.h"

namespace mrcheck {

// A traffic generator with the Open Traffic Generator API, which is cabled in the tester's place.
struct GeneratorSettings {
  std::string api;                     // a URL, which may hold a secret
  std::vector<std::string> locations;  // of its ports
  std::uint64_t speed = 0;             // of those, in bits a second
  Duration duration = 1s;              // of a test's traffic
  std::vector<std::string> curl_options;
};

// The file's `lab` for a switch: its configuration, and how it is cabled and configured.
struct SwitchLab {
  SwitchConfig config;
  std::vector<std::string> interfaces;  // the switch's own names for its ports
  std::optional<shell::Profile> profile;
  std::vector<PortLocation> tester_ports;  // if it is cabled to this host
  PortKind port_kind = PortKind::kPcap;
  switches::LabPlan plan;
  bool router_advertisements = false;
  std::optional<GeneratorSettings> generator;
};

namespace switches {

bool describes_switch(const Node& lab);
// Comes after the file's claims and DSCPs have been read, and before its identity.
void read_lab(const Node& lab, DeviceFile& file);

// The text of the device file for `reference-switch`, `reference-switch:CHANGE,...` or `linux-switch`.
std::optional<std::string> built_in_file(const std::string& name);

// For a switch that carries a lab's traffic and is not cabled to the tester: the commands that it takes, how to log in
// to it, and the queue to set when a port is throttled.
struct SwitchAccess {
  shell::Profile profile;
  std::vector<std::string> ssh;
  std::optional<QueueConfig> queue;
};

// From a device file with `adapter: shell`, whose ports are not read. Throws InputError.
SwitchAccess load_access(const std::string& path);

}  // namespace switches
}  // namespace mrcheck
