#include "harness/device/endpoint_connection.h"

#include <fmt/format.h>

#include <filesystem>

#include "dut-adapters/api/dut_connection.h"
#include "dut-adapters/exec/lock_step_dut.h"
#include "dut-adapters/exec/options.h"
#include "dut-adapters/reference/endpoint/reference_inline.h"
#include "dut-adapters/veth/veth_settings.h"
#include "harness/device/inline_lab.h"
#include "harness/device/port_settings.h"
#include "harness/device/real_time_dut.h"
#include "harness/input/values.h"

namespace mrcheck {
namespace {

// The provider measures its own stalls, so it and the tester share one allowance: two scheduler ticks at 250 Hz, which
// is just short of the reaction time at which the ACK timeout doubles.
constexpr Duration kVethStall = 8100us;
// For what the provider cannot measure, such as the kernel's part in a send.
constexpr Duration kVethMargin = 200us;

// A device in real time whose file gives the tester no ports. Only `interop --direct` can drive it, so this refuses
// every use, and says what the file lacks.
class PortlessDut final : public DutConnection {
 public:
  // `place` is that of the file's `lab`.
  explicit PortlessDut(const std::string& place)
      : error_(place + ": 'ports' is missing: in real time, name an interface for each plane") {}

  bool is_real_time() const override { return true; }
  DutInfo facts() override { throw InputError(error_); }
  std::unique_ptr<Clock> make_clock() const override { throw InputError(error_); }
  Device open(Clock&, std::uint64_t) override { throw InputError(error_); }

 private:
  std::string error_;
};

// Scalars stay text, because only the adapter knows whether 010 is a number.
void write_setting(const JsonOut& out, const Node& node) {
  if (node.is_list()) {
    out.list();
    for (const Node& item : node.items()) write_setting(out.item(), item);
  } else if (node.is_map()) {
    out.object();
    for (const Node& entry : node.entries()) write_setting(out.key(entry.key()), entry);
  } else if (!node.is_null()) {
    out.text(node.text());
  }
}

Invocation read_command(const Node& node, const std::string& device_file) {
  Invocation command;
  for (const Node& word : node.items()) command.arguments.push_back(word.text());
  if (command.arguments.empty() || command.arguments.front().empty()) node.fail("the command is empty");
  if (node.is_scalar()) command = in_shell(node.text());
  command.folder = std::filesystem::absolute(device_file).parent_path();
  // Our own programs are found without being installed.
  const char* path = std::getenv("PATH");
  command.environment.emplace_back("PATH",
                                   fmt::format("{}:{}", path != nullptr ? path : "/usr/bin:/bin", program_folder()));
  return command;
}

// The command will run in the folder of `device_file`.
exec::Options read_exec_options(const Node& node, const std::string& device_file) {
  constexpr Duration kMaxWatchdog = 1'000'000s;
  node.allow({"command", "mode", "separate_pipes", "start_watchdog", "watchdog", "case_watchdog", "give_up_after",
              "instances", "settings", "hooks"});
  exec::Options options{read_command(node.get("command"), device_file)};
  options.mode = read_keyword<exec::Mode>(node.get("mode"),
                                          {{"lock-step", exec::Mode::kLockStep}, {"real-time", exec::Mode::kRealTime}});
  read_into(options.separate_pipes, node, "separate_pipes");
  read_into(options.watchdog, node, "watchdog", 1ms, kMaxWatchdog);
  // So that raising `watchdog` for a slow device is enough.
  options.start_watchdog = 3 * options.watchdog;
  options.case_watchdog = 60 * options.watchdog;
  read_into(options.start_watchdog, node, "start_watchdog", 1ms, kMaxWatchdog);
  read_into(options.case_watchdog, node, "case_watchdog", 1ms, kMaxWatchdog);
  read_into(options.give_up_after, node, "give_up_after", 1, 1'000'000);
  read_into(options.instances, node, "instances", 1, 256);
  if (options.instances > 1 && options.mode == exec::Mode::kRealTime) {
    node.get("instances").fail("only 'mode: lock-step' can have several instances");
  }
  if (const Node* settings = node.find("settings")) {
    for (const Node& entry : settings->entries()) {
      JsonOut out;
      write_setting(out, entry);
      options.settings[entry.key()] = out.dump();
    }
  }
  if (const Node* hooks = node.find("hooks")) {
    for (const Node& entry : hooks->entries()) options.hooks[entry.key()] = entry.text();
  }
  return options;
}

// Tells an adapter how the device is configured before any test, so that it knows which tests need a change.
void add_standing_settings(exec::Options& adapter, const DeviceFile& file) {
  const DscpMap dscp = file.lab.dscp.value_or(DscpMap{});
  JsonOut out;
  const auto add = [&](std::string_view key, unsigned value) { out.member(key, std::to_string(value)); };
  if (file.lab.udp_port) add("udp_port", *file.lab.udp_port);
  add("default_udp_port", file.claims.readings.is(reading::UdpPort::kPort4791) ? kRocePort : kAlternativePort);
  add("dscp_no_trim", dscp.no_trim);
  add("dscp_trimmable", dscp.trimmable);
  add("dscp_retransmit", dscp.retransmit);
  add("dscp_trimmed", dscp.trimmed);
  add("dscp_trimmed_last_hop", dscp.trimmed_last_hop);
  add("dscp_control", dscp.control);
  add("dscp_second_class", dscp.second_class);
  adapter.settings["standing"] = out.dump();
}

void read_real_time(const Node& node, live::Settings& settings, RealTimePolicy& policy) {
  node.allow({"tester_lateness", "repeats", "longest_test", "largest_scenario", "timestamps", "buffer", "link_wait",
              "reset_wait"});
  read_into(policy.min_lateness, node, "tester_lateness", 1us, RealTimePolicy{}.max_lateness);
  policy.max_lateness = std::max(policy.max_lateness, policy.min_lateness);
  read_into(policy.repeats, node, "repeats", 0, 20);
  read_into(policy.longest_test, node, "longest_test", 1ms, 24h);
  if (const Node* size = node.find("largest_scenario"))
    policy.largest_scenario = read_size(*size, 0, std::int64_t{1} << 40);
  if (const Node* stamps = node.find("timestamps")) {
    settings.capture.hardware_stamps = read_keyword<bool>(*stamps, {{"best", true}, {"software", false}});
  }
  if (const Node* buffer = node.find("buffer")) settings.capture.buffer_bytes = read_size(*buffer, 64 << 10, 1 << 30);
  read_into(settings.link_wait, node, "link_wait", 0s, 1h);
  read_into(settings.reset_wait, node, "reset_wait", 1ms, 1h);
}

// The peer's agent, and the tester's ports towards it.
live::Settings read_peer(const Node& node, const std::vector<PortLocation>& of_device, const DeviceFile& file) {
  node.allow({"exec", "ports", "capabilities", "reaction_time"});
  live::Settings peer{.adapter = read_exec_options(node.get("exec"), file.name),
                      .ports = read_port_locations(node.get("ports"))};
  if (peer.adapter.mode != exec::Mode::kRealTime) node.get("exec").get("mode").fail("a peer needs 'mode: real-time'");
  if (peer.ports.size() != of_device.size() || peer.ports.size() > kMaxInlinePlanes) {
    node.get("ports").fail(fmt::format("the peer needs a port for each of the device's, which has {}; {} is the most",
                                       of_device.size(), kMaxInlinePlanes));
  }
  for (const PortLocation& port : peer.ports) {
    for (const PortLocation& other : of_device) {
      if (port.interface == other.interface && (!port.vlan || !other.vlan || port == other))
        node.get("ports").fail(to_string(port) + " leads to the device; the peer needs ports of its own");
    }
  }
  add_standing_settings(peer.adapter, file);
  // XDP takes all that the peer sends.
  peer.capture = {.hardware_stamps = false, .buffer_bytes = 64 << 10};
  return peer;
}

// `in_line` has the defaults for a lab with a peer.
void connect_live(const Node& lab, live::Settings settings, RealTimePolicy policy, DeviceFile& file,
                  InlineSettings in_line = {}) {
  settings.capture.kind = read_port_kind(lab);
  if (settings.peer && settings.capture.kind == PortKind::kAfXdp)
    lab.get("port_kind")
        .fail("a lab with a peer needs pcap, because the in-line bench has its own XDP program on the ports");
  if (const Node* node = lab.find("real_time")) read_real_time(*node, settings, policy);
  if (const Node* timers = lab.find("fixed_timers")) {
    timers->allow({"loss_detection", "path_failure", "base_rtt", "target_delay"});
    policy.fixed_timers = {find_duration(*timers, "loss_detection", 1ns, 20s),
                           find_duration(*timers, "path_failure", 1ns, 20s),
                           find_duration(*timers, "base_rtt", 1ns, 20s)};
    file.lab.fixed_base_rtt = policy.fixed_timers.base_rtt;
  }
  if (const Node* reset = lab.find("reset")) settings.reset = reset->text();
  const LabAddresses& tester = file.lab.tester;
  for (std::size_t plane = 0; plane < settings.ports.size(); ++plane) {
    settings.addresses.push_back({tester.mac_of(plane), {tester.ipv4, tester.ipv6, tester.srv6}});
  }
  settings.frame_gap = file.lab.timing.value_or(DeviceTiming{}).frame_gap;
  // A faulty device can keep a test waiting for longer than a correct one.
  settings.adapter.case_watchdog = std::max(settings.adapter.case_watchdog, 4 * policy.longest_test);
  if (settings.peer) {
    settings.peer->adapter.case_watchdog = settings.adapter.case_watchdog;
    settings.peer->link_wait = settings.link_wait;
    in_line.buffer_bytes = settings.capture.buffer_bytes;
    if (!in_line.device) in_line.device = file.lab.timing;
    file.inline_lab = std::make_shared<InlineLab>(InlineLab{read_inline_settings(lab, in_line)});
  }
  file.dut = file.real_time = std::make_shared<RealTimeDut>(std::move(settings), policy);
}

RealTimePolicy policy_on_veth(const Node& lab, const FixedTimers& timers) {
  if (const Node* ports = lab.find("ports")) ports->fail_at_key("this adapter makes its own ports");
  return {.min_lateness = kVethStall,
          .max_lateness = kVethStall,
          .repeats = 5,
          .longest_test = 110s,
          .fixed_timers = timers,
          .largest_scenario = 8 << 20};
}

}  // namespace

void connect_by_exec(const Node& lab, DeviceFile& file) {
  exec::Options adapter = read_exec_options(lab.get("exec"), file.name);
  if (adapter.mode == exec::Mode::kLockStep) {
    file.dut = std::make_shared<exec::LockStepDut>(adapter);
    file.lock_step_adapter = std::move(adapter);
    return;
  }
  add_standing_settings(adapter, file);
  if (const Node* ports = lab.find("ports")) {
    live::Settings settings{.adapter = std::move(adapter), .ports = read_port_locations(*ports)};
    if (const Node* peer = lab.find("peer"))
      settings.peer = std::make_shared<live::Settings>(read_peer(*peer, settings.ports, file));
    return connect_live(lab, std::move(settings), {}, file);
  }
  file.dut = std::make_shared<PortlessDut>(lab.place());
  file.portless_adapter = std::move(adapter);
}

void connect_on_veth(const Node& lab, DeviceFile& file) {
  connect_live(lab, veth::settings(file.lab.changes),
               policy_on_veth(lab, reference_declaration(file.lab.changes).timers), file);
}

// The peer is slow, so that the round trip is long beside the time for which the host may keep the device waiting.
void connect_with_xdp(const Node& lab, DeviceFile& file) {
  constexpr Duration kRoundTrip = 20us * kXdpSlowdown;
  constexpr Duration kPeerLatency = kRoundTrip * 7 / 8;
  std::vector<std::string> of_peer = changes_of_same_make(file.lab.changes);
  of_peer.insert(of_peer.end(), file.lab.peer_changes.begin(), file.lab.peer_changes.end());
  const InlineSettings in_line{.latency = 2500us,
                               .host_call = kRoundTrip,
                               .shortest_hold = 200us,
                               .round_trip = kRoundTrip,
                               .target_delay = reference_target_delay(file.lab),
                               .device = {{file.lab.timing->reaction_time, 1ns}},
                               .peer_reaction = kPeerLatency + 2 * kVethMargin,
                               .peer_capabilities = reference_declaration(of_peer).claims.capabilities};
  connect_live(lab, veth::settings_with_peer(file.lab.changes, of_peer, kPeerLatency, kXdpSlowdown),
               policy_on_veth(lab, reference_declaration(file.lab.changes, kXdpSlowdown).timers), file, in_line);
}

DeviceTiming timing_on_veth(DeviceTiming simulated) {
  simulated.reaction_time += kVethMargin;
  return simulated;
}

}  // namespace mrcheck
