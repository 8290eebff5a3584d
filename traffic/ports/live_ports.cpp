#include "traffic/ports/live_ports.h"

#include <algorithm>

#include "traffic/os/interrupt.h"
#include "traffic/os/wall_clock.h"

namespace mrcheck {

LivePorts::LivePorts(const std::vector<PortLocation>& locations, const CaptureOptions& options)
    : kind_(options.kind),
      set_(locations, options),
      links_(numbered_ports(locations.size(),
                            [this](std::size_t port, const Bytes& frame) {
                              transmit(port, frame);
                              clock_->note_effect();
                            })),
      own_(locations.size()) {
  // Without the card's stamps, nothing could give the frames of several queues their true order.
  if (kind_ != PortKind::kAfXdp) return;
  for (const auto& interface : set_.interfaces()) kernel().require_one_receive_queue(interface->name());
}

void LivePorts::attach(RealClock& clock) {
  clock_ = &clock;
  for (Port& link : links_) link.on_receive(nullptr);
  set_.discard_waiting();
  has_sent_ = false;
  for (const auto& interface : set_.interfaces()) {
    clock.watch(interface->descriptor(),
                [this, &interface] { set_.read(*interface, std::bind_front(&LivePorts::take, this)); });
  }
}

void LivePorts::detach() {
  for (Port& link : links_) link.on_receive(nullptr);
  for (const auto& interface : set_.interfaces()) clock_->unwatch(interface->descriptor());
}

void LivePorts::take(std::size_t port, Bytes bytes, const PacketInterface::Frame& captured) {
  const MacAddress source{load_bits<48, 48>(bytes.data())};
  if (std::ranges::any_of(own_, [&](const auto& own) { return own && own->mac == source; })) return;
  if (captured.bytes.size() < captured.wire_length) {
    ++lost_;
    return;
  }
  if (const auto answer = own_[port] ? answer_neighbour_query(bytes, *own_[port]) : std::nullopt)
    return transmit(port, *answer);
  // The clock cannot go back for a frame that the kernel was slow to show.
  const Time arrival = clock_->time_of(captured.arrival);
  if (arrival >= Time{}) clock_->note_lateness(clock_->now() - arrival);
  clock_->schedule(arrival,
                   [this, port, frame = std::move(bytes)]() mutable { links_[port].deliver(std::move(frame)); });
}

void LivePorts::transmit(std::size_t port, ByteSpan frame) {
  constexpr Duration kMinSleep = 200us;
  for (Duration left{}; (left = last_sent_ + gap_ - steady_now()) > Duration{};) {
    if (left > kMinSleep) wait_for_any({}, left - kMinSleep);
  }
  const bool was_sent = set_.send(port, frame);
  last_sent_ = steady_now();
  has_sent_ = true;
  // It is not the tester's fault if a link without a carrier loses frames.
  if (!was_sent && state(port).has_carrier) ++lost_;
}

void LivePorts::require_links(std::size_t count) const {
  for (std::size_t port = 0; port < std::min(count, links_.size()); ++port) {
    const InterfaceState found = state(port);
    const std::string& name = location(port).interface;
    if (found.has_carrier) continue;
    if (!found.is_up) throw PortError(name, found.exists ? "it is down" : "it has gone");
    throw PortError(name, "its link is down; check the cable and the port at the far end");
  }
}

void LivePorts::require_no_merging() const {
  // XDP comes before GRO, and on some kernels attaching it turns GRO on.
  if (kind_ == PortKind::kAfXdp) return;
  for (const auto& interface : set_.interfaces()) kernel().require_no_merging(interface->name());
}

void LivePorts::await_drops() {
  const Duration deadline = steady_now() + set_.drop_delay();
  while (steady_now() < deadline && !is_interrupted()) wait_for_input(-1, deadline - steady_now());
  refresh_drops();
}

bool LivePorts::has_hardware_stamps() const {
  return std::ranges::all_of(set_.interfaces(), &PacketInterface::has_hardware_stamps);
}

}  // namespace mrcheck
