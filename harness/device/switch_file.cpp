#include "harness/device/switch_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "dut-adapters/reference/switch/reference_switch.h"
#include "dut-adapters/switch/qemu/guest.h"
#include "harness/device/port_settings.h"
#include "harness/device/switch_config_file.h"
#include "harness/device/switch_lab_plan.h"
#include "harness/device/switch_profile_file.h"
#include "harness/input/values.h"
#include "harness/input/version.h"
#include "reports/text/plain_text.h"
#include "reports/text/wording.h"
#include "spec/base/private_text.h"

namespace mrcheck::switches {
namespace {

constexpr std::string_view kReference = "reference-switch";
constexpr std::string_view kLinux = "linux-switch";
constexpr std::string_view kShell = "shell";
constexpr std::string_view kByHand = "by-hand";
constexpr const char* kNoLogin =
    "'ssh' is missing under 'lab: switch', so the profile's commands would reconfigure this host. Add 'ssh: "
    "USER@SWITCH', or 'run_on_tester: true' if the commands are meant to run here";
const std::vector<std::string_view> kAdapters{kReference, kLinux, kShell, kByHand};

Keys change_names() {
  return names_in(reference_switch_defects(), &Defect::name) + names_in(reference_switch_variants(), &Variant::name);
}

std::vector<std::string> read_ssh(const Node& node) {
  // A single word is the host. BatchMode keeps ssh from asking for a password that nobody would see. The time-outs end
  // a login or a session whose link has gone silent, however long the profile lets a command take.
  if (node.is_scalar() && !node.text().empty()) {
    return {"ssh", "-o", "BatchMode=yes", "-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=5", "--", node.text()};
  }
  std::vector<std::string> words;
  for (const Node& item : node.items()) words.push_back(item.text());
  if (words.size() < 2) node.fail("expected a host, or a whole command such as [ssh, -p, 2222, admin@switch]");
  return words;
}

GeneratorSettings read_generator(const Node& node) {
  node.allow({"api", "ports", "speed", "duration", "curl"});
  GeneratorSettings generator{node.get("api").text()};
  if (!generator.api.starts_with("http://") && !generator.api.starts_with("https://"))
    node.get("api").fail("expected a URL such as https://generator.example:8443");
  while (generator.api.ends_with('/')) generator.api.pop_back();
  for (const Node& item : node.get("ports").items()) generator.locations.push_back(item.text());
  if (generator.locations.size() != kPlanPorts)
    node.get("ports").fail("expected three, one for each port of the switch");
  generator.speed = read_bit_rate(node.get("speed"), 1e6);
  read_into(generator.duration, node, "duration", 1us, 3600s);
  for (const Node& item : node.items_of("curl")) generator.curl_options.push_back(item.text());
  return generator;
}

// Reads a switch's `lab` into the device file. The adapter decides which keys are allowed.
class LabReader {
 public:
  LabReader(const Node& lab, DeviceFile& file) : lab_(lab), own_(lab.find("switch")), file_(file) {}

  void read() {
    if (const Node* adapter = lab_.find("adapter")) file_.lab.adapter = kAdapters[read_choice(*adapter, kAdapters)];
    check_keys();
    if (const Node* port = lab_.find("udp_port")) file_.lab.udp_port = read_integer(*port, 1, UINT16_MAX);
    if (const Node* changes = lab_.find("changes")) file_.lab.changes = read_changes(*changes, change_names());
    if (is(kShell)) adopt(load_profile(required("profile"), file_.name));
    if (is(kShell)) read_login();
    if (is(kLinux)) adopt(read_profile(Node::parse(std::string(shell::built_in_profile("linux")), "linux")));
    if (const Node* generator = find("generator")) result_.generator = read_generator(*generator);
    read_settings();
    choose_claims();
    read_config();
    if (result_.profile) check_profile_suffices();
    make_dut();
    file_.switch_lab = std::make_shared<SwitchLab>(std::move(result_));
  }

  SwitchAccess read_access() {
    const Node& adapter = lab_.get("adapter");
    file_.lab.adapter = adapter.text();
    if (!is(kShell)) adapter.fail("only a switch with 'adapter: shell' takes commands");
    check_keys();
    adopt(load_profile(required("profile"), file_.name));
    read_login();
    if (lacks_login_) own_->fail(kNoLogin);
    read_settings();
    return {std::move(*result_.profile), ssh_, settings_.queue};
  }

 private:
  bool is(std::string_view adapter) const { return file_.lab.adapter == adapter; }
  bool is_cabled() const { return is(kShell) || is(kByHand); }
  const Node* find(std::string_view key) const { return own_ != nullptr ? own_->find(key) : nullptr; }
  const Node& required(std::string_view key) const { return lab_.get("switch").get(key); }

  // A file that says neither can still be printed, or describe a capture.
  void read_login() {
    bool runs_on_tester = false;
    read_into(runs_on_tester, *own_, "run_on_tester");
    const Node* ssh = find("ssh");
    if (ssh != nullptr && runs_on_tester) ssh->fail_at_key("give 'ssh' or 'run_on_tester: true', not both");
    if (ssh != nullptr) ssh_ = read_ssh(*ssh);
    lacks_login_ = ssh == nullptr && !runs_on_tester;
  }

  void adopt(ProfileFile file) {
    result_.profile = std::move(file.profile);
    assumed_ = file.assumed;
    settings_ = std::move(file.defaults);
    limits_ = std::move(file.limits);
    usual_dscp_ = file.dscp;
  }

  void read_settings() {
    // The guest has no rate limit, and its errors are made in line.
    if (is(kLinux)) settings_.timing = {50ms, 10s};
    // A generator fills a port without a throttle.
    if (result_.generator && settings_.queue) settings_.queue->rate = result_.generator->speed;
    for (const std::string_view key : queue_number_keys()) {
      if (find(key) != nullptr && !settings_.queue_numbers.contains(key))
        find(key)->fail(fmt::format("the profile {} has no {} to set", result_.profile->name, key));
    }
    if (own_ != nullptr && !is_own_table()) read_plan_settings(*own_, limits_, settings_);
    if (result_.profile) result_.profile->queue_numbers = settings_.queue_numbers;
    result_.router_advertisements = settings_.router_advertisements;
  }

  bool is_own_table() const { return find("routes") != nullptr || find("sids") != nullptr; }

  void check_keys() const {
    std::vector<std::string_view> lab_keys{"adapter", "udp_port", "dscp", "switch"};
    Keys keys = is_own_table() ? Keys{"queue", "trim_size", "error_time", "link_time"} : plan_keys();
    if (is(kReference)) lab_keys.emplace_back("changes");
    if (is_cabled() && find("generator") == nullptr) lab_keys.insert(lab_keys.end(), {"ports", "port_kind"});
    if (is_cabled()) keys.emplace_back("generator");
    if (!is(kReference) && !is(kLinux)) keys.emplace_back("ports");
    if (is(kShell)) keys = keys + Keys{"profile", "ssh", "run_on_tester"} + queue_number_keys();
    if (is("")) keys.insert(keys.end(), {"routes", "sids"});
    lab_.allow(lab_keys);
    if (own_ != nullptr) own_->allow(keys);
  }

  void choose_claims() {
    Capabilities& claimed = file_.claims.capabilities;
    if (file_.names_capabilities) {
      claimed = with_implied_flavours(
          claimed, result_.profile ? result_.profile->capabilities : Capabilities::all(DeviceKind::kSwitch));
      return;
    }
    if (is(kByHand)) lab_.fail("'claims: capabilities' is missing; `mrcheck list capabilities` has those of a switch");
    file_.names_capabilities = !is("");
    claimed = result_.profile ? assumed_ : reference_switch_capabilities(file_.lab.changes);
  }

  void read_config() {
    SwitchConfig& config = result_.config;
    const Capabilities& claimed = file_.claims.capabilities;
    config.dscp = file_.lab.dscp.value_or(kUnknownDscps);
    config.trims_last_hop = claimed.has(Capability::kTrimmingLastHop);
    if (is_own_table()) {
      // Nobody set that switch to our defaults, so what the file leaves out is not known.
      config.may_trim = !file_.names_capabilities;
      if (config.may_trim) config.trims_last_hop = config.dscp.trimmed_last_hop != kUnknownDscp;
      if (file_.names_capabilities && claimed.has(Capability::kTrimming)) config.trim_size = kUnknownTrimSize;
    } else {
      config.dscp = with_free_dscps(config.dscp, usual_dscp_);
      if (file_.lab.dscp) file_.lab.dscp = config.dscp;
      if (claimed.has(Capability::kTrimming)) config.trim_size = settings_.trim_size;
    }
    if (const Node* size = find("trim_size")) {
      if (!claimed.has(Capability::kTrimming)) size->fail("the switch does not claim trimming");
      config.trim_size = read_trim_size(*size);
    }
    config.timing = settings_.timing;
    if (is_own_table()) {
      read_timing(*own_, config.timing);
      return read_own_table(*own_, config);
    }
    if (settings_.plan.adjacency_block_bits == 16 && claimed.has(Capability::kUsidAdjacency) &&
        claimed.has(Capability::kUsid) && !claimed.has(Capability::kUsidF1616)) {
      lab_.fail("the uA SIDs have a 16-bit block, so 'claims: capabilities' needs usid_f1616 too");
    }
    read_plan_ports();
    result_.plan = settings_.plan;
    apply_plan(config, result_.plan, claimed, settings_.queue);
  }

  void read_plan_ports() {
    for (std::uint16_t i = 0; i < kPlanPorts; ++i) {
      result_.config.ports.push_back({{0x02'00'00'00'03'00U + i}, {0x02'00'00'00'01'00U + i}});
      result_.interfaces.push_back(is(kLinux) ? qemu::interface_name(i) : fmt::format("port {}", i));
    }
    if (!is_cabled() && find("ports") == nullptr) return;
    const Node& ports = required("ports");
    if (!ports.is_list() || ports.items().size() != kPlanPorts) ports.fail("expected a list of three ports");
    for (std::uint16_t i = 0; i < kPlanPorts; ++i) {
      const Node& port = ports.items()[i].allow({"name", "mac", "neighbour_mac"});
      if (is(kShell) || port.find("name") != nullptr) result_.interfaces[i] = port.get("name").text();
      if (std::ranges::count(result_.interfaces, result_.interfaces[i]) > 1) port.fail("this port is named twice");
      result_.config.ports[i].mac = read_mac(port.get("mac"));
      if (const Node* mac = port.find("neighbour_mac")) result_.config.ports[i].neighbour_mac = read_mac(*mac);
    }
  }

  void check_profile_suffices() const {
    const shell::Profile& profile = *result_.profile;
    const Node& place = find("profile") != nullptr ? *find("profile") : lab_;
    for (const CapabilityInfo& capability : all_capabilities(DeviceKind::kSwitch)) {
      if (file_.claims.capabilities.has(capability.key) && !profile.capabilities.has(capability.key)) {
        place.fail(
            fmt::format("the switch claims {}, which the profile {} cannot configure", capability.id, profile.name));
      }
    }
    for (const shell::Operation& operation : shell::operations_for(result_.config, result_.interfaces)) {
      if (!profile.operations.contains(operation.name) && !shell::is_optional(operation)) {
        place.fail(
            fmt::format("the profile {} lacks the operation '{}', which the tests need", profile.name, operation.name));
      }
    }
  }

  void make_dut() {
    if (is(kReference)) {
      file_.dut = file_.switch_dut = make_reference_switch(result_.config, file_.lab.changes);
      file_.vendor = "mrcheck";
      file_.model = "reference switch" + (file_.lab.changes.empty() ? "" : " with " + joined(file_.lab.changes));
      file_.firmware = kVersion;
    } else if (is(kLinux)) {
      file_.vendor = "Debian";
      file_.model = "Linux in QEMU";
      make_live([config = result_.config] { return qemu::boot_guest(config); });
    } else if (is_cabled()) {
      const auto ports = result_.generator ? std::vector<PortLocation>() : read_port_locations(lab_.get("ports"));
      if (!result_.generator && ports.size() != kPlanPorts)
        lab_.get("ports").fail("expected three, one for each port of the switch");
      result_.tester_ports = ports;
      result_.port_kind = read_port_kind(lab_);
      make_live([config = result_.config, ports, kind = result_.port_kind, ssh = ssh_, lacks_login = lacks_login_,
                 advertises = result_.router_advertisements] {
        if (lacks_login) throw AdapterFault(kNoLogin);
        return shell::connect_cables(config, ports, kind, ssh, advertises);
      });
    }
  }

  // Warnings go straight to stderr, since the connection outlives the command's console. After a hang-up the terminal
  // is gone too, and fmt::print would throw.
  void make_live(std::function<std::unique_ptr<shell::SwitchWiring>()> connect) {
    const auto complain = [](const std::string& line) {
      std::fputs(fmt::format("mrcheck: {}\n", plain_text(with_private_text(line))).c_str(), stderr);
    };
    file_.dut = file_.switch_dut =
        shell::make_live_switch({result_.config, result_.interfaces, result_.profile, std::move(connect), complain});
  }

  const Node& lab_;
  const Node* own_;
  DeviceFile& file_;
  SwitchLab result_;
  Capabilities assumed_;
  PlanSettings settings_;
  PlanLimits limits_;
  DscpMap usual_dscp_;
  std::vector<std::string> ssh_;
  bool lacks_login_ = false;
};

}  // namespace

bool describes_switch(const Node& lab) {
  if (!lab.is_map()) return false;
  const Node* adapter = lab.find("adapter");
  if (lab.find("switch") != nullptr) return true;
  if (adapter == nullptr || !adapter->is_scalar()) return false;
  std::string name = lower_case(adapter->text());
  std::ranges::replace(name, '_', '-');
  return std::ranges::count(kAdapters, name) > 0;
}

void read_lab(const Node& lab, DeviceFile& file) { LabReader(lab, file).read(); }

SwitchAccess load_access(const std::string& path) {
  const Node document = Node::parse(read_text_file(path), path);
  check_format(document);
  DeviceFile file{.name = path};
  return LabReader(document.allow({"format", "identity", "claims", "lab"}).get("lab"), file).read_access();
}

std::optional<std::string> built_in_file(const std::string& name) {
  if (name == kLinux || name == kReference) return fmt::format("lab: {{adapter: {}}}", name);
  if (!name.starts_with(std::string(kReference) + ":")) return std::nullopt;
  const std::vector<std::string> changes = changes_in_name(name, change_names(), "reference switch");
  return fmt::format("lab: {{adapter: {}, changes: [{}]}}", kReference, joined(changes, ","));
}

}  // namespace mrcheck::switches
