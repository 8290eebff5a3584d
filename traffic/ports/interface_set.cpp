#include "traffic/ports/interface_set.h"

#include <algorithm>

#include "spec/wire/protocol.h"

namespace mrcheck {
namespace {

constexpr std::size_t kTagAt = 12;
constexpr std::size_t kTagSize = 4;

}  // namespace

std::string to_string(const PortLocation& location) {
  return location.interface + (location.vlan ? " VLAN " + std::to_string(*location.vlan) : "");
}

std::optional<std::uint16_t> outer_vlan(ByteSpan frame) {
  if (frame.size() < kTagAt + kTagSize || load_bits<0, 16>(&frame[kTagAt]) != ether_type::kVlan) return std::nullopt;
  return load_bits<20, 12>(&frame[kTagAt]);
}

Bytes with_vlan_tag(ByteSpan frame, std::uint16_t vlan) {
  Bytes tagged(frame.size() + kTagSize);
  std::ranges::copy(frame.first(kTagAt), tagged.begin());
  merge_bits<0, 32>(&tagged[kTagAt], std::uint32_t{ether_type::kVlan} << 16 | vlan);
  std::ranges::copy(frame.subspan(kTagAt), tagged.begin() + kTagAt + kTagSize);
  return tagged;
}

InterfaceSet::InterfaceSet(std::vector<PortLocation> locations, const CaptureOptions& options)
    : locations_(std::move(locations)) {
  for (const PortLocation& port : locations_) {
    auto open = std::ranges::find(interfaces_, port.interface, &PacketInterface::name);
    if (open == interfaces_.end()) open = interfaces_.insert(open, open_packet_interface(port.interface, options));
    counters_.try_emplace(open->get(), port.interface);
    interface_of_port_.push_back(open->get());
  }
}

void InterfaceSet::read(PacketInterface& interface, const Receiver& receive) {
  DropCounter& counter = counters_.at(&interface);
  interface.read([&](const PacketInterface::Frame& frame) {
    if (frame.has_reached_host) counter.note_captured(frame.bytes);
    if (frame.bytes.size() < kTagAt) return;
    for (std::size_t port = 0; port < locations_.size(); ++port) {
      const std::optional<std::uint16_t> vlan = locations_[port].vlan;
      if (interface_of_port_[port] != &interface || (vlan && vlan != outer_vlan(frame.bytes))) continue;
      Bytes bytes(frame.bytes.begin(), frame.bytes.end());
      if (vlan) bytes.erase(bytes.begin() + kTagAt, bytes.begin() + kTagAt + kTagSize);
      return receive(port, std::move(bytes), frame);
    }
  });
}

void InterfaceSet::discard_waiting() {
  for (const auto& interface : interfaces_)
    read(*interface, [](std::size_t, const Bytes&, const PacketInterface::Frame&) {});
}

bool InterfaceSet::send(std::size_t port, ByteSpan frame) {
  Bytes tagged;
  if (const auto vlan = locations_[port].vlan; vlan && frame.size() >= kTagAt) {
    tagged = with_vlan_tag(frame, *vlan);
    frame = tagged;
  }
  return interface_of_port_[port]->send({&frame, 1}) == 1;
}

std::uint64_t InterfaceSet::drops() const {
  std::uint64_t sum = 0;
  for (const auto& [interface, counter] : counters_) sum += interface->buffer_drops() + counter.read();
  return sum;
}

void InterfaceSet::refresh_drops() {
  for (auto& [interface, counter] : counters_) counter.refresh();
}

Duration InterfaceSet::drop_delay() const {
  Duration longest{};
  for (const auto& [interface, counter] : counters_) longest = std::max(longest, counter.delay());
  return longest;
}

}  // namespace mrcheck
