#include "dut-adapters/reference/switch/reference_switch.h"

#include <algorithm>
#include <map>
#include <set>

#include "dut-adapters/reference/switch/policies.h"
#include "traffic/ports/callback_port.h"

namespace mrcheck {
namespace reference_switch {
namespace {

const ChangeTable<Design>& change_table() {
  static const ChangeTable<Design> table{forwarding_defects(), queueing_defects(), legal_variants(), load_changes()};
  return table;
}

Route route_of(const RouteConfig& entry) {
  Route route{.ports = {0, static_cast<std::uint16_t>(entry.ports.size()), entry.ports.data()}};
  route.action = entry.ports.empty() ? Route::Action::kDiscard
                 : entry.ev          ? Route::Action::kStructuredEv
                                     : Route::Action::kHash;
  if (entry.ev) route.ev = {static_cast<std::uint8_t>(entry.ev->offset), static_cast<std::uint8_t>(entry.ev->width)};
  return route;
}

Route route_of(const SidConfig& sid) {
  using enum Route::Action;
  const bool shifts = sid.behaviour != SidBehaviour::kEnd;
  return {.action = std::array{kNode, kAdjacency, kNode, kUnwrapAndRoute, kUnwrapToAdjacency}[index_of(sid.behaviour)],
          .ports = {sid.port},
          .block_bits = static_cast<std::uint8_t>(sid.block_bits),
          .usid_bits = static_cast<std::uint8_t>(shifts ? sid.usid_bits() : 0),
          .psp = sid.psp,
          .usd = sid.usd,
          .uniform_dscp = sid.uniform_dscp};
}

// The switch model for one case, with a cable from each port to the tester.
class SimulatedSwitch final : public SwitchAdapter, private SwitchSite {
 public:
  SimulatedSwitch(const SwitchConfig& config, Design design, Clock& clock, std::uint64_t seed)
      : config_(config),
        design_(std::move(design)),
        clock_(clock),
        switch_(*this, {seed, config.ports.front().address, design_.ecmp_avoids_dead_ports, &forwarder_, &queueing_}) {}

  std::vector<Port*> ports() override { return pointers_to(cables_); }

  void set_link(std::uint16_t port, bool up) override {
    const unsigned change = ++link_changes_[port];
    if (!up) dead_links_.insert(port);
    if (!up && design_.link_loss_time == 0s) return switch_.port(port).set_up(false);
    clock_.schedule(clock_.now() + (up ? design_.link_time : design_.link_loss_time), [this, port, up, change] {
      if (link_changes_[port] != change) return;
      switch_.port(port).set_up(up);
      if (up) dead_links_.erase(port);
    });
  }

  SwitchCounters counters() override {
    const PortCounters totals = switch_.totals();
    return {{"trimmed", totals.trimmed}, {"marked", totals.marked}, {"dropped", totals.overflowed}};
  }

 private:
  void take_later(std::size_t port, Bytes bytes) {
    last_taken_ = std::max(clock_.now() + design_.latency, last_taken_ + design_.frame_time);
    clock_.schedule(last_taken_, [this, port, frame = std::move(bytes)]() mutable {
      take(static_cast<PortNumber>(port), std::move(frame));
    });
  }

  void take(PortNumber number, Bytes frame) {
    if (dead_links_.contains(number)) return;
    ingress_ = number;
    Bytes copy = frame;
    const std::uint64_t overflowed = switch_.totals().overflowed;
    switch_.receive(clock_.now(), {std::move(frame)});
    IcmpError error;
    if (switch_.totals().overflowed > overflowed) design_.on_overflow(error);
    if (error.type != 0) switch_.refuse(clock_.now(), TransitFrame(copy), error);
  }

  Route lookup(const IpAddress& destination) const override {
    Route best;
    unsigned longest = 0;
    const auto consider = [&](const auto& entry) {
      if (!entry.prefix.contains(destination) || entry.prefix.length < longest) return;
      longest = entry.prefix.length;
      best = route_of(entry);
    };
    std::ranges::for_each(config_.routes, consider);
    std::ranges::for_each(config_.sids, consider);
    design_.on_route(best);
    return best;
  }

  PortSettings port_settings(PortNumber number) const override {
    const SwitchPortConfig& port = config_.ports[number];
    PortSettings settings{.mtu = port.mtu, .mac = port.mac, .neighbour = port.neighbour_mac, .dscp = config_.dscp};
    settings.marks = port.queue && port.queue->ecn;
    settings.trims = port.queue && config_.trim_size;
    settings.trim_size = config_.trim_size.value_or(0);
    if (port.queue) {
      settings.bits_per_second = port.queue->rate;
      settings.data_buffer = port.queue->buffer;
      settings.is_last_hop = port.queue->last_hop && config_.trims_last_hop;
    }
    if (settings.marks) {
      settings.ecn_min = port.queue->ecn->min;
      settings.ecn_max = port.queue->ecn->max;
    }
    design_.on_port(settings);
    return settings;
  }

  void carry(PortNumber number, CompactFrame leaving, Time last_bit) override {
    if (dead_links_.contains(number)) return;
    Bytes frame = expand(std::move(leaving));
    Egress egress{.time = last_bit, .frame = frame, .port = number};
    design_.on_egress(egress);
    for (unsigned i = 0; i < egress.copies; ++i) {
      clock_.schedule(last_bit + egress.delay, [&cable = cables_[number], frame] { cable.deliver(frame); });
    }
  }

  void wake_at(Time when, PortNumber number) override {
    clock_.schedule(when, [this, number] { switch_.wake(clock_.now(), number); });
  }

  const SwitchConfig& config_;
  Design design_;
  Clock& clock_;
  PortNumber ingress_ = 0;
  HookedForwarder forwarder_{design_, ingress_};
  HookedQueueing queueing_{design_};
  Switch switch_;
  std::vector<CallbackPort> cables_ =
      numbered_ports(config_.ports.size(), std::bind_front(&SimulatedSwitch::take_later, this));
  // Counted for each port, so that a link which was taken down again does not come up.
  std::map<std::uint16_t, unsigned> link_changes_;
  std::set<std::uint16_t> dead_links_;
  Time last_taken_;
};

// Makes a fresh SimulatedSwitch for each case.
class SimulatedDut final : public SwitchDut {
 public:
  SimulatedDut(SwitchConfig config, std::vector<std::string> changes)
      : config_(std::move(config)), changes_(std::move(changes)) {}

  DutInfo facts() override { return {.simulated = true}; }
  std::unique_ptr<SwitchAdapter> open_switch(Clock& clock, std::uint64_t seed) override {
    return std::make_unique<SimulatedSwitch>(config_, change_table().apply(changes_, {}), clock, seed);
  }

 private:
  SwitchConfig config_;
  std::vector<std::string> changes_;
};

}  // namespace
}  // namespace reference_switch

std::span<const Defect> reference_switch_defects() { return reference_switch::change_table().defects(); }
std::span<const Variant> reference_switch_variants() { return reference_switch::change_table().variants(); }

Capabilities reference_switch_capabilities(std::span<const std::string> changes) {
  return reference_switch::change_table().apply(changes, {}).declared;
}

std::shared_ptr<SwitchDut> make_reference_switch(SwitchConfig config, std::vector<std::string> changes) {
  return std::make_shared<reference_switch::SimulatedDut>(std::move(config), std::move(changes));
}

}  // namespace mrcheck
