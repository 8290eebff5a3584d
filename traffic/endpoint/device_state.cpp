#include "traffic/endpoint/device_state.h"

#include <algorithm>

#include "traffic/ports/frame_buffers.h"

namespace mrcheck::endpoint {
namespace {

bool is_intact(const DeviceState& device, const FrameView& frame) {
  if (frame.bth().tver() != 0) return false;
  // A trimmed packet has lost its iCRC (§7.5.3).
  if (device.network.dscp.is_trimmed(frame.dscp())) return true;
  const auto stored = stored_icrc(frame);
  return stored && *stored == compute_icrc(frame, device.icrc_coverage());
}

template <class View>
std::optional<Timestamp> timestamp_in(View header) {
  if (!header || header.ftype() != kTimestampFtype) return std::nullopt;
  return Timestamp{header.tx_timestamp(), header.tsr() != 0};
}

Request read_request(const DeviceState& device, const FrameView& frame, Arrival arrival) {
  const BthView bth = frame.bth();
  Request request{.frame = &frame,
                  .arrival = arrival,
                  .opcode = bth.opcode(),
                  .psn = frame.psn(),
                  .ack_request = bth.a() != 0,
                  .retransmitted = bth.rtx() != 0,
                  .marked = frame.ecn() == ecn::kCongested,
                  .entropy = frame.entropy(device.claims.readings.get<reading::Srv6FlowLabel>())};
  if (device.network.dscp.is_trimmed(frame.dscp())) {
    const bool last_hop = frame.dscp() != device.network.dscp.trimmed && device.has(Capability::kTrimLastHop);
    request.trim = last_hop ? nack_reason::kTrimmedLastHop : nack_reason::kTrimmed;
  } else if (const RethView reth = frame.reth()) {
    request.reth = {reth.va(), reth.r_key(), reth.dmalen()};
    if (frame.immdt()) request.immediate = frame.immdt().imm();
    request.payload = frame.payload();
  }
  request.timestamp = frame.peth()   ? timestamp_in(frame.peth())
                      : frame.erth() ? timestamp_in(frame.erth())
                                     : timestamp_in(frame.tseth());
  return request;
}

std::uint16_t echo_timestamp(const DeviceState& device, std::optional<Timestamp> timestamp, Duration held) {
  const auto ticks = device.has(Capability::kServiceTime) ? std::min<std::int64_t>(held / kTimestampTick, 0xffff) : 0;
  if (!timestamp) return ticks;
  if (timestamp->private_units) return timestamp->value;
  return timestamp->value + (device.reads(reading::ServiceTimeSign::kAdded) ? ticks : -ticks);
}

Bytes encode(const Packet& packet) {
  Bytes frame = take_buffer(frame_size(packet));
  build_frame_into(packet, frame);
  return frame;
}

template <class Header>
void stamp(Header& header, Time departure) {
  header.tx_timestamp = timestamp_at(departure);
  header.ftype = kTimestampFtype;
}

}  // namespace

DevicePolicies standard_device_policies() {
  return {.is_intact = is_intact, .read_request = read_request, .echo_timestamp = echo_timestamp, .encode = encode};
}

DeviceState::DeviceState(Claims claimed, DevicePolicies chosen, std::uint64_t seed)
    : claims(std::move(claimed)), policies(std::move(chosen)), memory(seed), control(policies.control) {}

std::uint16_t DeviceState::udp_port() const {
  return network.udp_port.value_or(reads(reading::UdpPort::kPort4791) ? kRocePort : kAlternativePort);
}

IcrcCoverage DeviceState::icrc_coverage() const {
  return {claims.readings.get<reading::Srv6Icrc>(), claims.readings.get<reading::TrimNackIcrc>()};
}

Packet DeviceState::address(const IpAddress& peer, const Path& path, std::uint8_t dscp, std::uint8_t ecn_field) const {
  const PlaneSettings& plane = network.planes[path.ev.plane];
  Packet packet{.envelope = {.source_mac = plane.mac,
                             .destination_mac = plane.next_hop,
                             .vlan = plane.vlan,
                             .ip = {network.address, peer, dscp, ecn_field, path.entropy.label},
                             .source_port = path.entropy.port,
                             .destination_port = udp_port()},
                .icrc = icrc_coverage()};
  if (is_srv6(path.format)) {
    packet.envelope.outer = IpFields{network.srv6_source, path.ev.container, dscp, ecn_field, path.outer_label()};
  }
  if (path.format == EvFormat::kSrv6Srh) packet.envelope.srh = SegmentList{{path.ev.segment}, 1};
  return packet;
}

Outgoing DeviceState::finish(ControlPacket& entry, Time departure) const {
  Packet& packet = entry.packet;
  const auto echo = [&] { return policies.echo_timestamp(*this, entry.timestamp, departure - entry.since); };
  switch (packet.bth.opcode) {
    case opcode::kSack: packet.cc_state.tx_timestamp = echo(); break;
    case opcode::kNack: packet.neth.tx_timestamp = echo(); break;
    case opcode::kEndpointResponse: packet.eeth.tx_timestamp = echo(); break;
    case opcode::kProbe:
      if (sends_timestamps()) stamp(packet.peth, departure);
      break;
    case opcode::kEndpointRequest:
      if (sends_timestamps()) stamp(packet.erth, departure);
      break;
    default: break;
  }
  return {entry.plane, policies.encode(packet)};
}

}  // namespace mrcheck::endpoint
