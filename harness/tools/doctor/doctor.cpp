#include "harness/tools/doctor/doctor.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "harness/benches/switch/switch_run.h"
#include "harness/device/port_settings.h"
#include "harness/tools/detect/calibration.h"
#include "harness/tools/detect/preflight.h"
#include "reports/text/wording.h"
#include "traffic/os/interrupt.h"
#include "traffic/ports/live_ports.h"

namespace mrcheck {
namespace {

using enum Diagnosis::State;

// The largest PMTU under SRv6 with an SRH and every MRC header, two VLAN tags, and room for an overlong packet.
constexpr unsigned kMinMtu = 4400;

bool examine_interface(const LivePorts& ports, std::size_t port, const DiagnosisSink& emit) {
  const std::string& name = ports.location(port).interface;
  const InterfaceState state = ports.state(port);
  if (state.has_carrier) {
    emit({kFine, name + " link", "up"});
  } else {
    emit({kProblem, name + " link", "no carrier", "Check the cable, and that the port at its far end is up."});
  }
  if (state.mtu >= kMinMtu) {
    emit({kFine, name + " MTU", std::to_string(state.mtu)});
  } else {
    emit({kProblem, name + " MTU", fmt::format("{}, but full frames need {}", state.mtu, kMinMtu),
          fmt::format("ip link set {} mtu 9000", name)});
  }
  // AF_XDP gets its frames before they can be merged.
  const std::vector<std::string> offloads =
      ports.kind() == PortKind::kPcap ? ports.kernel().merging_offloads(name) : std::vector<std::string>{};
  if (offloads.empty()) {
    emit({kFine, name + " offloads", "none merges frames"});
  } else {
    emit({kProblem, name + " offloads", joined(offloads, " and ") + " can merge or hold back received frames",
          fmt::format("ethtool -K {} {} off", name, joined(offloads, " off "))});
  }
  if (std::error_code ignored; std::filesystem::exists("/sys/class/net/" + name + "/device/infiniband", ignored)) {
    emit({kNotChecked, name + " card", "it speaks RoCE itself, and may keep such frames; the round trips will tell"});
  }
  return state.has_carrier && offloads.empty();
}

// The tester's own interfaces, as the kernel describes them. Gives whether the other checks can go ahead.
bool examine_interfaces(const std::vector<PortLocation>& locations, const std::function<LivePorts&()>& open,
                        const DiagnosisSink& emit) {
  const LivePorts* ports = nullptr;
  try {
    ports = &open();
  } catch (const std::runtime_error& error) {
    // Its text has the remedy.
    emit({kProblem, "interfaces", error.what()});
    return false;
  }
  emit({kFine, "privileges", "raw frames can be sent and received"});
  bool all_up = true;
  std::set<std::string> seen;
  for (std::size_t port = 0; port < locations.size(); ++port) {
    if (seen.insert(locations[port].interface).second) all_up = examine_interface(*ports, port, emit) && all_up;
  }
  return all_up;
}

// Gives the number of planes that both ends have.
std::optional<std::size_t> examine_adapter(const DeviceFile& device, const DiagnosisSink& emit) {
  try {
    const DutInfo facts = device.dut->facts();
    const std::string identity = joined(std::array{facts.vendor, facts.model, facts.firmware}, " ");
    emit({kFine, "adapter", identity.empty() ? "it answers" : "it answers, for " + identity});
  } catch (const AdapterFault& fault) {
    emit({kProblem, "adapter", fault.what(),
          "Run the adapter's command by hand: it must start without asking for a password, and wait for input."});
    return std::nullopt;
  }
  try {
    const std::unique_ptr<Clock> clock = device.dut->make_clock();
    const Device opened = device.dut->open(*clock, 1);
    const std::size_t planes = opened.adapter->limits().planes;
    if (planes > opened.ports.size()) {
      emit({kNotChecked, "planes",
            fmt::format("the device has {}, and the tester has ports for {}", planes, opened.ports.size())});
    }
    return std::min(planes, opened.ports.size());
  } catch (const std::runtime_error& error) {
    emit({kProblem, "device", error.what(), "The adapter has to begin a case, and to answer `limits`."});
    return std::nullopt;
  }
}

bool examine_switch_interfaces(const DeviceFile& device, const DiagnosisSink& emit) {
  if (device.is_built_in || device.text.empty()) return true;
  const Node document = Node::parse(device.text, device.name);
  const Node* listed = document.get("lab").find("ports");
  if (listed == nullptr) return true;
  const std::vector<PortLocation> locations = read_port_locations(*listed);
  std::optional<LivePorts> ports;
  const CaptureOptions options{.kind = device.switch_lab->port_kind};
  return examine_interfaces(locations, [&]() -> LivePorts& { return ports.emplace(locations, options); }, emit);
}

void examine_switch(DeviceFile& device, const DiagnosisSink& emit) {
  if (!examine_switch_interfaces(device, emit)) return;
  try {
    switches::preflight(device);
    const std::vector<Unconfigured> refused = device.switch_dut->unconfigured();
    for (const Unconfigured& part : refused) {
      emit({kProblem, "switch", "it refused a setting: " + part.reason,
            "Change that setting under 'lab: switch', or leave the feature out of the claims."});
    }
    if (!refused.empty()) return;
    emit({kFine, "switch", "it has its configuration, and forwards between the tester's three ports"});
  } catch (const InputError& error) {
    // Its text has the remedy.
    emit({kProblem, "switch", error.what()});
  } catch (const Interrupted&) {
    emit({kProblem, "switch", "the check was interrupted"});
  }
}

void examine_timing(DeviceFile& device, const DiagnosisSink& emit) {
  const RealTimeDut* dut = real_time_dut(device);
  if (dut == nullptr) return;
  for (const std::string& warning : calibrate(device)) {
    // The checks of the wire will say more about a silent device, and about EVs.
    if (!dut->obstacle.empty() || warning == dut->ev_order_warning) continue;
    emit({kProblem, "timing", warning,
          "Declare the device's true reaction_time, stop other work on this host, or raise `real_time: buffer`."});
  }
  std::string figures;
  for (const auto& [name, value] : dut->measured) {
    if (name.starts_with("measured ")) append_item(figures, name.substr(name.find(' ') + 1) + " " + value, "; ");
  }
  emit({kFine, "timing",
        fmt::format("{}; tests will allow a reaction time of {}", figures,
                    to_string(device.lab.timing->reaction_time))});
}

}  // namespace

void examine(DeviceFile device, const DiagnosisSink& emit) {
  if (device.kind() == DeviceKind::kSwitch) return examine_switch(device, emit);
  RealTimeDut* dut = real_time_dut(device);
  if (dut != nullptr) {
    bool is_usable = false;
    try {
      const live::LiveDut::Lease instance = dut->lease();
      is_usable = examine_interfaces(dut->settings().ports, [&]() -> LivePorts& { return instance->ports(); }, emit);
    } catch (const AdapterFault& fault) {
      emit({kProblem, "privileges", fault.what()});
    }
    if (!is_usable) return emit({kNotChecked, "the rest", "it needs working interfaces"});
  }
  const std::optional<std::size_t> planes = examine_adapter(device, emit);
  if (!planes) return;
  examine_timing(device, emit);
  if (dut != nullptr) dut->obstacle.clear();
  for (const std::string& warning : preflight(device)) {
    // A new lab runs `doctor` before `detect`, so its file may claim too little. That harms no test.
    const bool is_of_claims = warning.find(" does not claim ") != std::string::npos;
    emit({is_of_claims ? kNotChecked : kProblem, is_of_claims ? "claims" : "readings", warning,
          "Correct the file, or let `mrcheck detect` write its claims."});
  }
  examine_wire(device, *planes, emit);
  if (dut == nullptr || !dut->settings().peer) return;
  const auto open = [&]() -> LivePorts& { return dut->lease()->peer().ports(); };
  const auto emit_of_peer = [&](const Diagnosis& diagnosis) {
    if (diagnosis.subject != "privileges") emit(diagnosis);
  };
  if (examine_interfaces(dut->settings().peer->ports, open, emit_of_peer)) examine_inline(device, emit);
}

}  // namespace mrcheck
