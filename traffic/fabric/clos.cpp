#include "traffic/fabric/clos.h"

#include <algorithm>
#include <utility>

#include "traffic/fabric/address_plan.h"
#include "traffic/fabric/prefetch_object.h"
#include "traffic/fabric/switch.h"
#include "traffic/ports/line.h"

namespace mrcheck::fabric {

// A lane and its far end, which is looked up when the first frame gets there.
struct Clos::Wire : Lane {
  bool leads_to_t1 = false;
  Site* far_switch = nullptr;
  Attachment* far_nic = nullptr;
};

// A NIC, and its link to a T0 in each plane.
struct Clos::Attachment {
  struct Uplink {
    Wire wire;
    Line line{1};
  };

  std::vector<PlaneSettings> planes;
  Receiver receiver;
  std::vector<Uplink> uplinks;
};

// One switch with its static routes. A T0's ports lead to its NICs and then to the T1s; a T1's lead to the T0s.
class Clos::Site final : public SwitchSite {
 public:
  Site(Clos& clos, Usid own)
      : clos_(clos),
        topology_(clos.topology_),
        own_(own),
        model_(*this, {.seed = scramble(clos.seed_ + own.packed())}) {}

  Switch& model() { return model_; }

  Route lookup(const IpAddress& destination) const override {
    if (const Usid usid = Usid::first_of(destination); usid.kind != Usid::Kind::kNone) return route_to(usid);
    const auto unplanned = clos_.unplanned_addresses_.find(destination);
    const auto nic = unplanned != clos_.unplanned_addresses_.end() ? unplanned->second : nic_at(topology_, destination);
    if (!nic) return {};
    const std::uint32_t t0 = topology_.t0_of(*nic);
    if (is_t1()) return out_of(t0);
    return t0 == own_.number ? out_of(*nic % topology_.nics_per_t0) : route_up_towards(t0);
  }

  PortSettings port_settings(PortNumber port) const override {
    const LinkId link = link_at(port);
    const auto rate = static_cast<double>(topology_.settings_of(link).bits_per_second);
    const double one_round_trip = rate / 8 * std::chrono::duration<double>(clos_.round_trip_).count();
    const std::uint32_t buffer = topology_.buffer.value_or(std::clamp(one_round_trip, 32768.0, 1e9));
    PortSettings settings{.bits_per_second = make_wire(port).actual.bits_per_second,
                          .dscp = clos_.dscp_,
                          .data_buffer = buffer,
                          .control_buffer = std::max(buffer, PortSettings{}.control_buffer),
                          // Every path shares the last hop, so a mark there would say nothing about the EV.
                          .marks = !link.nic,
                          .ecn_min = static_cast<std::uint32_t>(topology_.ecn_min * buffer),
                          .ecn_max = static_cast<std::uint32_t>(topology_.ecn_max * buffer),
                          .trims = topology_.trimming,
                          .is_last_hop = link.nic.has_value()};
    if (const auto nic = link.nic ? clos_.nics_.find(*link.nic) : clos_.nics_.end(); nic != clos_.nics_.end()) {
      settings.mac = nic->second->planes[own_.plane].next_hop;
      settings.neighbour = nic->second->planes[own_.plane].mac;
    }
    return settings;
  }

  void carry(PortNumber port, CompactFrame frame, Time last_bit) override {
    clos_.carry(wire_at(port), std::move(frame), last_bit);
  }

  void wake_at(Time when, PortNumber port) override {
    clos_.clock_.schedule(when, [this, port] { model_.wake(clos_.clock_.now(), port); });
  }

  void refresh_wires() {
    for (std::size_t port = 0; port < wires_.size(); ++port) {
      if (!wires_[port]) continue;
      clos_.faults_.refresh(*wires_[port]);
      model_.port(port).settings().bits_per_second = wires_[port]->actual.bits_per_second;
    }
    if (is_t1() || topology_.routing != Routing::kEcmp || clos_.faults().empty()) return;
    // No routing protocol runs, so the one thing that adapts is a T0's own ECMP group.
    for (std::uint32_t port = topology_.nics_per_t0; port < topology_.nics_per_t0 + topology_.t1s; ++port) {
      const Wire& wire = wire_at(port);
      EgressPort& egress = model_.port(port);
      if (egress.is_up() && !wire.has_carrier && egress.counters().sent > 0) clos_.faults_.count_hit(wire);
      egress.set_up(wire.has_carrier);
    }
  }

 private:
  Route out_of(PortNumber port) const {
    model_.prefetch_port(port);
    if (port < wires_.size()) prefetch_object(wires_[port].get());
    return {.action = Route::Action::kHash, .ports = {port}};
  }

  bool is_t1() const { return own_.kind == Usid::Kind::kT1; }

  LinkId link_at(PortNumber port) const {
    if (is_t1()) return {own_.plane, port, {}, own_.number};
    if (port >= topology_.nics_per_t0) return {own_.plane, own_.number, {}, port - topology_.nics_per_t0};
    return topology_.link_of(own_.number * topology_.nics_per_t0 + port, own_.plane);
  }

  Wire make_wire(PortNumber port) const {
    const LinkId link = link_at(port);
    Wire wire{{link, link.nic.has_value(), topology_.settings_of(link)}, !is_t1() && !link.nic};
    clos_.faults_.refresh(wire);
    return wire;
  }

  Wire& wire_at(PortNumber port) {
    if (port >= wires_.size()) wires_.resize(port + 1U);
    if (!wires_[port]) wires_[port] = std::make_unique<Wire>(make_wire(port));
    return *wires_[port];
  }

  Route route_to(const Usid& usid) const {
    if (usid == own_) return {.action = Route::Action::kNode};
    if (usid.plane != own_.plane) return {};
    if (is_t1()) return usid.kind == Usid::Kind::kT0 && usid.number < topology_.t0s ? out_of(usid.number) : Route{};
    if (usid.kind == Usid::Kind::kT1 && usid.number < topology_.t1s) return out_of(topology_.nics_per_t0 + usid.number);
    return usid.kind == Usid::Kind::kNicPort && usid.number < topology_.nics_per_t0 ? out_of(usid.number) : Route{};
  }

  Route route_up_towards(std::uint32_t t0) const {
    const PortGroup all{static_cast<PortNumber>(topology_.nics_per_t0), static_cast<std::uint16_t>(topology_.t1s)};
    if (topology_.routing == Routing::kStructuredEv) {
      return {.action = Route::Action::kStructuredEv, .ports = all, .ev = {16 - kT1FieldWidth, kT1FieldWidth}};
    }
    if (topology_.exceptions.empty()) return {.action = Route::Action::kHash, .ports = all};
    const auto [entry, is_new] = uplinks_towards_.try_emplace(t0);
    std::vector<PortNumber>& ports = entry->second;
    if (is_new) {
      for (const std::uint32_t t1 : topology_.t1s_between(own_.plane, own_.number, t0)) ports.push_back(all[t1]);
    }
    if (ports.empty()) return {};
    return {.action = Route::Action::kHash, .ports = {0, static_cast<std::uint16_t>(ports.size()), ports.data()}};
  }

  Clos& clos_;
  const Topology& topology_;
  const Usid own_;
  Switch model_;
  std::vector<std::unique_ptr<Wire>> wires_;
  mutable std::map<std::uint32_t, std::vector<PortNumber>> uplinks_towards_;
};

Clos::Clos(Clock& clock, Topology topology, const DscpMap& dscp, std::uint64_t seed)
    : clock_(clock),
      topology_(std::move(topology)),
      dscp_(dscp),
      seed_(seed),
      round_trip_(topology_.round_trip(0, topology_.nics() - 1)),
      faults_(derive_seed(seed, "losses")) {}

Clos::~Clos() = default;

void Clos::attach(NicNumber nic, const NetworkSettings& network, Receiver receiver) {
  auto attachment = std::make_unique<Attachment>(Attachment{network.planes, std::move(receiver)});
  for (std::uint32_t plane = 0; plane < topology_.planes; ++plane) {
    const LinkId link = topology_.link_of(nic, plane);
    Wire wire{{link, false, topology_.settings_of(link)}};
    faults_.refresh(wire);
    attachment->uplinks.push_back({wire, Line(wire.actual.bits_per_second)});
  }
  nics_[nic] = std::move(attachment);
  if (nic_at(topology_, network.address) != nic) unplanned_addresses_[network.address] = nic;
}

Clos::Site& Clos::site(bool is_t1, std::uint32_t plane, std::uint32_t number) {
  const Usid usid{is_t1 ? Usid::Kind::kT1 : Usid::Kind::kT0, plane, number};
  std::unique_ptr<Site>& found = sites_[usid.packed()];
  if (!found) {
    found = std::make_unique<Site>(*this, usid);
    found->refresh_wires();
  }
  return *found;
}

void Clos::send(NicNumber nic, std::size_t plane, CompactFrame frame) {
  Attachment::Uplink& uplink = nics_.at(nic)->uplinks[plane];
  const Time last_bit = uplink.wire.healthy.bits_per_second > 0 ? uplink.line.send(clock_.now(), frame.size()) : Time{};
  carry(uplink.wire, std::move(frame), last_bit);
}

std::uint64_t Clos::link_rate(NicNumber nic, std::size_t plane) const {
  const Wire& wire = nics_.at(nic)->uplinks[plane].wire;
  return wire.has_carrier ? wire.actual.bits_per_second : 0;
}

void Clos::carry(Wire& wire, CompactFrame frame, Time last_bit) {
  if (wire.healthy.bits_per_second == 0 || !faults_.passes(wire, frame.head, clock_.now())) return;
  if (free_flights_.empty()) {
    free_flights_.push_back(flights_.size());
    flights_.emplace_back();
  }
  const std::size_t flight = free_flights_.back();
  free_flights_.pop_back();
  Flight& earlier = flights_[last_flights_.front()];
  last_flights_ = {last_flights_.back(), flight};
  earlier.later_flight = &flights_[flight];
  earlier.later_frame = frame.head.data();
  earlier.later_wire = &wire;
  earlier.later_site = wire.far_switch;
  flights_[flight].frame = std::move(frame);
  flights_[flight].wire = &wire;
  clock_.schedule(last_bit + wire.actual.delay, [this, flight] { land(flight); });
}

void Clos::land(std::size_t flight) {
  constexpr std::size_t kUsualHeaders = 128;
  prefetch_object(flights_[flight].later_flight);
  prefetch_object<std::uint8_t, kUsualHeaders>(flights_[flight].later_frame);
  prefetch_object(flights_[flight].later_wire);
  prefetch_object(flights_[flight].later_site);
  CompactFrame frame = std::move(flights_[flight].frame);
  Wire& wire = *flights_[flight].wire;
  free_flights_.push_back(flight);
  const LinkId& link = wire.link;
  if (!wire.leads_to_nic) {
    if (wire.far_switch == nullptr)
      wire.far_switch = &site(wire.leads_to_t1, link.plane, wire.leads_to_t1 ? *link.t1 : link.t0);
    ++hops_;
    wire.far_switch->model().receive(clock_.now(), std::move(frame));
    return;
  }
  if (wire.far_nic == nullptr && nics_.contains(*link.nic)) wire.far_nic = nics_[*link.nic].get();
  if (wire.far_nic != nullptr) wire.far_nic->receiver(link.plane, std::move(frame));
}

std::size_t Clos::inject(const LinkFault& fault) {
  const std::size_t place = faults_.add(fault, clock_.now());
  refresh_wires();
  return place;
}

void Clos::repair(std::size_t fault) {
  faults_.repair(fault, clock_.now());
  refresh_wires();
}

void Clos::refresh_wires() {
  for (const auto& [usid, one] : sites_) one->refresh_wires();
  for (const auto& [nic, attachment] : nics_) {
    for (Attachment::Uplink& uplink : attachment->uplinks) {
      faults_.refresh(uplink.wire);
      uplink.line.set_rate(uplink.wire.actual.bits_per_second);
    }
  }
}

FabricCounters Clos::counters() const {
  FabricCounters sum{.hops = hops_, .switches = sites_.size()};
  for (const auto& [usid, one] : sites_) {
    const PortCounters ports = one->model().totals();
    sum.marked += ports.marked;
    sum.trimmed += ports.trimmed;
    sum.dropped += ports.overflowed + one->model().discarded();
    sum.deepest_queue = std::max(sum.deepest_queue, ports.deepest);
  }
  return sum;
}

}  // namespace mrcheck::fabric
