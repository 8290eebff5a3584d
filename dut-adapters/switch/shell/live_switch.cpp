#include "dut-adapters/switch/shell/live_switch.h"

#include <atomic>
#include <future>
#include <set>

#include "dut-adapters/switch/shell/configurator.h"
#include "traffic/os/interrupt.h"

namespace mrcheck::shell {
namespace {

// The shortest that RFC 4861 §6.2.1 allows.
constexpr Duration kAdvertisementInterval = 3s;

// A command may take seconds, during which the switch's neighbour has to answer it, and a test's traffic to go on.
// `work` must not touch the clock or the ports.
void while_clock_runs(RealClock& clock, const std::function<void()>& work) {
  std::atomic<bool> is_done = false;
  std::future<void> running = std::async(std::launch::async, [&] {
    while (!is_done) clock.run_until(clock.now() + 5ms, [&] { return is_done.load(); });
  });
  try {
    work();
  } catch (...) {
    is_done = true;
    throw;
  }
  is_done = true;
  running.get();
}

// A real switch: cables to the tester's interfaces, and a shell to configure it.
class Cables final : public SwitchWiring {
 public:
  Cables(const SwitchConfig& config, const std::vector<PortLocation>& locations, PortKind kind,
         std::vector<std::string> ssh, bool advertises)
      : ports_(locations, {.kind = kind}), terminal_(std::move(ssh)) {
    ports_.require_no_merging();
    for (std::size_t i = 0; i < locations.size(); ++i) {
      const SwitchPortConfig& port = config.ports[i];
      OwnAddresses own{port.neighbour_mac, {port.neighbour}};
      if (port.ipv4_neighbour != IpAddress{}) own.ips.push_back(port.ipv4_neighbour);
      if (advertises) {
        const IpAddress link_local = link_local_address(port.neighbour_mac);
        own.ips.push_back(link_local);
        // A switch that only asks for next hops learns the tester from the query.
        announcements_.emplace_back(i, router_advertisement(port.neighbour_mac));
        announcements_.emplace_back(i, neighbour_query(port.neighbour_mac, link_local, port.address));
      }
      ports_.set_own_addresses(i, std::move(own));
    }
  }

  std::vector<Port*> attach(RealClock& clock) override {
    ports_.attach(clock);
    if (!announcements_.empty()) keep_advertising(clock);
    return ports_.ports();
  }
  void advertise() override {
    for (const auto& [port, frame] : announcements_) ports_.ports()[port]->send(frame);
  }
  std::uint64_t drops() const override {
    // A switch only passes on what the tester sent, so a case need not wait before its first frame.
    if (ports_.has_sent()) ports_.await_drops();
    return ports_.drops();
  }
  Terminal& terminal() override { return terminal_; }

 private:
  void keep_advertising(RealClock& clock) {
    clock.schedule(clock.now() + kAdvertisementInterval, [this, &clock] {
      advertise();
      keep_advertising(clock);
    });
  }

  mutable LivePorts ports_;
  HostTerminal terminal_;
  std::vector<std::pair<std::size_t, Bytes>> announcements_;  // with their ports
};

// A real switch for the length of one case.
class LiveSwitch final : public SwitchAdapter {
 public:
  LiveSwitch(SwitchWiring& wiring, Configurator* configurator, RealClock& clock)
      : wiring_(wiring), configurator_(configurator), clock_(clock), ports_(wiring.attach(clock)) {}
  LiveSwitch(const LiveSwitch&) = delete;
  LiveSwitch& operator=(const LiveSwitch&) = delete;
  ~LiveSwitch() override {
    const CleanupScope cleanup;
    try {
      for (const std::uint16_t port : down_) configurator_->set_link(port, true);
    } catch (const std::runtime_error&) {
      return;  // the configurator tries again at the end, and reports it
    }
  }

  std::vector<Port*> ports() override { return ports_; }
  std::uint64_t tester_drops() const override { return wiring_.drops(); }
  void set_link(std::uint16_t port, bool up) override {
    if (configurator_ == nullptr)
      throw Unsupported("a switch that is configured by hand cannot be told to drop a link");
    down_.insert(port);
    while_clock_runs(clock_, [&] { configurator_->set_link(port, up); });
    if (!up) return;
    down_.erase(port);
    wiring_.advertise();
  }
  SwitchCounters counters() override {
    SwitchCounters read;
    if (configurator_ != nullptr) while_clock_runs(clock_, [&] { read = configurator_->counters(); });
    return read;
  }

 private:
  SwitchWiring& wiring_;
  Configurator* configurator_;
  RealClock& clock_;
  std::vector<Port*> ports_;
  std::set<std::uint16_t> down_;
};

// A real switch for the length of a run. It is configured when it is first used.
class LiveDut final : public SwitchDut {
 public:
  explicit LiveDut(LiveSwitchSettings settings) : settings_(std::move(settings)) {}
  LiveDut(const LiveDut&) = delete;
  LiveDut& operator=(const LiveDut&) = delete;
  ~LiveDut() override {
    if (!configurator_) return;
    if (is_interrupted()) settings_.complain("putting the switch back as it was; this goes on in spite of Ctrl-C");
    for (const std::string& line : configurator_->restore())
      settings_.complain("left on the switch, to undo by hand: " + line);
  }

  bool is_real_time() const override { return true; }
  std::size_t max_open() const override { return 1; }
  std::unique_ptr<Clock> make_clock() const override { return std::make_unique<RealClock>(); }

  DutInfo facts() override {
    start();
    return facts_;
  }
  std::unique_ptr<SwitchAdapter> open_switch(Clock& clock, std::uint64_t) override {
    start();
    return std::make_unique<LiveSwitch>(*wiring_, configurator_.get(), clock.real());
  }
  std::vector<Unconfigured> unconfigured() const override { return unconfigured_; }

 private:
  // Tries only once, since half a configuration is no ground for a second.
  void start() {
    if (is_ready_) return;
    if (!failure_.empty()) throw AdapterFault(failure_);
    failure_ = "setting the switch up was interrupted";
    try {
      wiring_ = settings_.connect();
      if (settings_.profile) configure(*settings_.profile);
      is_ready_ = true;
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error& error) {
      failure_ = error.what();
      throw AdapterFault(failure_);
    }
  }

  void configure(const Profile& profile) {
    configurator_ =
        std::make_unique<Configurator>(profile, settings_.config, settings_.interfaces, wiring_->terminal());
    facts_.firmware = configurator_->version();
    RealClock clock;
    wiring_->attach(clock);
    wiring_->advertise();
    while_clock_runs(clock, [&] { unconfigured_ = configurator_->configure(); });
    for (const Unconfigured& part : unconfigured_)
      settings_.complain("the switch refused a setting, so the tests that need it are left out: " + part.reason);
  }

  LiveSwitchSettings settings_;
  std::unique_ptr<SwitchWiring> wiring_;
  std::unique_ptr<Configurator> configurator_;
  DutInfo facts_;
  std::vector<Unconfigured> unconfigured_;
  bool is_ready_ = false;
  std::string failure_;
};

}  // namespace

std::shared_ptr<SwitchDut> make_live_switch(LiveSwitchSettings settings) {
  return std::make_shared<LiveDut>(std::move(settings));
}

std::unique_ptr<SwitchWiring> connect_cables(const SwitchConfig& config, const std::vector<PortLocation>& ports,
                                             PortKind kind, std::vector<std::string> ssh,
                                             bool sends_router_advertisements) {
  return std::make_unique<Cables>(config, ports, kind, std::move(ssh), sends_router_advertisements);
}

}  // namespace mrcheck::shell
