#include "traffic/fabric/switch.h"

#include <algorithm>

namespace mrcheck {

Switch::Slot& Switch::slot(PortNumber number) {
  if (number >= slots_.size()) slots_.resize(number + 1U);
  std::unique_ptr<Slot>& place = slots_[number];
  if (!place) {
    const std::uint64_t seed = scramble(settings_.seed) + number;
    place = std::make_unique<Slot>(Slot{false, {site_.port_settings(number), scramble(seed), *settings_.queueing}});
  }
  return *place;
}

void Switch::receive(Time now, CompactFrame frame) {
  TransitFrame transit(frame.head, frame.end);
  if (!transit.is_ip()) return refuse(now, transit, {});
  const Forwarding decision = settings_.forwarder->forward(transit, site_, settings_.seed);
  if (decision.outcome == Forwarding::Outcome::kDrop) return refuse(now, transit, decision.error);
  const PortNumber number = live_port(decision);
  const std::uint32_t mtu = port(number).settings().mtu;
  if (transit.packet_size() > mtu) return refuse(now, transit, {IcmpError::kTooBig, 0, mtu});
  enqueue(now, number, transit);
}

// Only the flows of a dead member move, and they spread over the others.
PortNumber Switch::live_port(const Forwarding& decision) const {
  const auto is_up = [&](PortNumber number) { return used_port(number) == nullptr || used_port(number)->is_up(); };
  const PortGroup& group = decision.equal;
  if (group.count == 1 || !settings_.ecmp_avoids_dead_ports || is_up(decision.port)) return decision.port;
  const std::size_t start = scramble(decision.hash) % group.count;
  for (std::size_t i = 0; i < group.count; ++i) {
    const PortNumber other = group[(start + i) % group.count];
    if (is_up(other)) return other;
  }
  return decision.port;
}

void Switch::enqueue(Time now, PortNumber number, TransitFrame& frame) {
  Slot& at = slot(number);
  if (at.egress.offer(frame) && !at.awaits_wake) serve(now, number, at);
}

void Switch::wake(Time now, PortNumber number) {
  Slot& at = slot(number);
  at.awaits_wake = false;
  serve(now, number, at);
}

void Switch::serve(Time now, PortNumber number, Slot& at) {
  if (!at.egress.is_empty() && at.egress.free_at() <= now) {
    EgressPort::Departure leaving = at.egress.depart(now);
    site_.carry(number, std::move(leaving.frame), leaving.last_bit);
  }
  if (at.egress.is_empty()) return;
  at.awaits_wake = true;
  site_.wake_at(at.egress.free_at(), number);
}

void Switch::refuse(Time now, TransitFrame frame, const IcmpError& error) {
  ++discarded_;
  if (error.type == 0 || settings_.address == IpAddress{}) return;
  frame.make_whole();
  Bytes message = build_icmp_error(frame, error, settings_.address);
  if (message.empty()) return;
  TransitFrame transit(message);
  const Route back = site_.lookup(transit.destination());
  if (back.action == Route::Action::kHash && back.ports.count > 0) enqueue(now, back.ports[0], transit);
}

PortCounters Switch::totals() const {
  PortCounters sum;
  for (const auto& place : slots_) {
    if (!place) continue;
    const PortCounters& one = place->egress.counters();
    sum.sent += one.sent;
    sum.marked += one.marked;
    sum.trimmed += one.trimmed;
    sum.overflowed += one.overflowed;
    sum.deepest = std::max(sum.deepest, one.deepest);
  }
  return sum;
}

}  // namespace mrcheck
