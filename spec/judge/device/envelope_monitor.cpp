#include "spec/judge/device/envelope_monitor.h"

#include <algorithm>
#include <array>

#include "spec/host/ev_match.h"
#include "spec/wire/packet.h"

namespace mrcheck {
namespace {

std::uint8_t inner_hop_limit(const FrameView& frame) { return frame.ipv4() ? frame.ipv4().ttl() : frame.ipv6().ttl(); }
std::uint8_t inner_ecn(const FrameView& frame) { return frame.ipv4() ? frame.ipv4().ecn() : frame.ipv6().ecn(); }
std::uint8_t inner_dscp(const FrameView& frame) { return frame.ipv4() ? frame.ipv4().dscp() : frame.ipv6().dscp(); }

}  // namespace

void EnvelopeMonitor::on_connected(const QpConnected& qp) {
  senders_[{qp.attributes.peer_address, qp.attributes.peer_qpn}] = {&qp};
  qps_to_[qp.attributes.peer_address].push_back(&qp);
}

void EnvelopeMonitor::on_sent(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  const std::vector<PlaneSettings>& planes = context_.network->planes;
  if (frame.eth() && seen.event.port < planes.size()) check_link(seen, planes[seen.event.port]);
  check_ip(seen);
  if (frame.outer_ip()) check_srv6(seen);
  if (frame.kind() == PacketKind::kEndpointRequest || frame.kind() == PacketKind::kEndpointResponse)
    check_endpoint_key(seen);
  if (!frame.is_request()) check_return_path(seen);
  // The router reports a frame that belongs to no QP.
  const auto sender = senders_.find({seen.summary.destination, seen.summary.qpn});
  if (sender == senders_.end()) return;
  check_steady(seen, sender->second);
  check_transport(seen, *sender->second.qp);
}

void EnvelopeMonitor::check_link(const SeenFrame& seen, const PlaneSettings& plane) {
  const EthView eth = seen.frame.eth();
  const std::uint16_t port = seen.event.port;
  const std::vector<PlaneSettings>& planes = context_.network->planes;
  // Zero stands for a real card. It may keep one neighbour entry for all its ports, and may have any unicast address.
  const bool is_real = plane.mac == MacAddress{};
  const bool is_known_hop = std::ranges::count(planes, MacAddress{eth.dst()}, &PlaneSettings::next_hop) > 0;
  if (is_real ? !is_known_hop : eth.dst() != plane.next_hop.value) {
    context_.breach(Req::WIRE_19, seen.at("eth.dst"), "the frame goes to {}, but the next hop on plane {} is {}",
                    to_string(MacAddress{eth.dst()}), port, to_string(plane.next_hop));
  }
  // §11.5 expects each port's own address, but lets a vendor do otherwise.
  const bool is_unicast = eth.src() != 0 && (eth.src() >> 40 & 1) == 0;
  const bool is_own = is_real ? is_unicast : std::ranges::count(planes, MacAddress{eth.src()}, &PlaneSettings::mac) > 0;
  context_.check(Req::WIRE_19, is_own, seen.at("eth.src"), "the frame comes from {}, which is no address of the device",
                 is_own ? "" : to_string(MacAddress{eth.src()}));

  // A tag with id 0 only carries a priority (IEEE 802.1Q).
  const std::uint16_t id = seen.frame.vlan() ? seen.frame.vlan().id() : 0;
  if (id == 0 && !plane.vlan) return;
  context_.check(Req::WIRE_20, id == plane.vlan.value_or(0), seen.at(seen.frame.vlan() ? "vlan.id" : "eth.type"),
                 "the VLAN id is {}, expected {} on plane {} (0 stands for none)", id, plane.vlan.value_or(0), port);
}

void EnvelopeMonitor::check_ip(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  context_.check(Req::WIRE_21, seen.summary.source == context_.network->address,
                 seen.at(frame.ipv4() ? "ip.src" : "ip.src_low"), "the source address is {}, expected {}",
                 seen.summary.source, context_.network->address);
  // The frame may be longer, by Ethernet's padding or a tap's trailer.
  const std::size_t length = std::max<std::size_t>(seen.event.wire_length, frame.bytes().size());
  const std::size_t end =
      frame.offset(Layer::kIp) + (frame.ipv4() ? frame.ipv4().total_len() : Ipv6::kSize + frame.ipv6().payload_len());
  if (end > length) {
    context_.breach(Req::WIRE_21, seen.at(frame.ipv4() ? "ip.total_len" : "ip.payload_len"),
                    "the IP length reaches {} bytes beyond the frame", end - length);
  } else if (frame.outer_ip()) {
    const std::size_t expected = end - frame.offset(Layer::kOuterIp) - Ipv6::kSize;
    context_.check(Req::WIRE_21, frame.outer_ip().payload_len() == expected, seen.at("outer_ip.payload_len"),
                   "the outer payload length is {}, expected {}", frame.outer_ip().payload_len(), expected);
  }
  if (frame.ipv4()) check_ipv4(seen);

  // The inner header counts too, because a switch on the way may remove the outer one (§9.3.5.1).
  const auto check_hop_limit = [&](std::uint8_t limit, std::string_view field) {
    context_.check(Req::WIRE_22, limit >= 2, seen.at(field), "the hop limit is {}, so no switch forwards it", limit);
  };
  if (frame.outer_ip()) check_hop_limit(frame.outer_ip().ttl(), "outer_ip.ttl");
  check_hop_limit(inner_hop_limit(frame), "ip.ttl");

  context_.check(Req::WIRE_27, frame.ecn() != ecn::kCongested && inner_ecn(frame) != ecn::kCongested, seen.at("ip.ecn"),
                 "the packet has a congestion mark before it has reached a switch");
}

void EnvelopeMonitor::check_ipv4(const SeenFrame& seen) {
  constexpr std::uint8_t kDontFragment = 2;
  const Ipv4View ip = seen.frame.ipv4();
  if (ip.ihl() != Ipv4::kSize / 4)
    return context_.breach(Req::WIRE_21, seen.at("ip.ihl"), "the IPv4 header has options");
  context_.check(Req::WIRE_21, ip.flags() == kDontFragment, seen.at("ip.flags"),
                 "the IPv4 flags are {}, expected 2 (don't fragment)", ip.flags());
  std::array<std::uint8_t, Ipv4::kSize> header{};
  std::copy_n(seen.frame.header(Layer::kIp), header.size(), header.begin());
  store_ipv4_checksum(header.data());
  // In one's complement, 0xffff is zero too (RFC 1624).
  const std::uint16_t expected = Ipv4View(header.data()).checksum();
  context_.check(Req::WIRE_21, ip.checksum() % 0xffff == expected % 0xffff, seen.at("ip.checksum"),
                 "the IPv4 checksum is {:#06x}, expected {:#06x}", ip.checksum(), expected);
}

void EnvelopeMonitor::check_srv6(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  const NetworkSettings& network = *context_.network;
  const IpAddress source = frame.outer_source();
  context_.check(Req::WIRE_26, source == network.srv6_source || source == network.address, seen.at("outer_ip.src_low"),
                 "the outer source address is {}, expected {}", source, network.srv6_source);
  context_.check(Req::WIRE_26, inner_dscp(frame) == frame.dscp(), seen.at("ip.dscp"),
                 "the inner DSCP is {} and the outer one {}, so the class changes if the outer header is removed",
                 inner_dscp(frame), frame.dscp());
  const SrhView srh = frame.srh();
  if (!srh || frame.segment_count() != srh.last_entry() + 1U) return;
  constexpr std::uint8_t kOamFlag = 0x20;  // RFC 9259
  context_.check(Req::WIRE_26, (srh.flags() | kOamFlag) == kOamFlag, seen.at("srh.flags"),
                 "the SRH has the flags {:#04x}, expected 0", srh.flags());
  // RFC 8754 §4.1: all segments are still to come, but for a first one that repeats the destination.
  const bool repeats = frame.segment(srh.last_entry()) == frame.outer_destination();
  context_.check(Req::EV_17, srh.segments_left() + (repeats ? 1 : 0) > srh.last_entry(), seen.at("srh.segments_left"),
                 "segments_left is {}, so the packet would skip a part of its path", srh.segments_left());
}

void EnvelopeMonitor::check_steady(const SeenFrame& seen, Sender& sender) {
  const FrameView& frame = seen.frame;
  const VlanView vlan = frame.vlan();
  const Choices now{inner_hop_limit(frame), frame.outer_ip() ? frame.outer_ip().ttl() : 0, vlan ? vlan.priority() : 0,
                    vlan ? vlan.drop_eligible() : 0};
  const std::uint64_t source = frame.eth() ? frame.eth().src() : 0;
  if (sender.source_macs.try_emplace({frame.kind(), seen.event.port}, source).first->second != source) {
    context_.breach(Req::WIRE_23, seen.at("eth.src"), "such a packet had another source address on plane {} before",
                    seen.event.port);
  }
  const auto [entry, is_first] = sender.first.try_emplace({frame.kind(), frame.dscp()}, now, seen.event.id);
  if (is_first) return;
  const auto& [before, first_frame] = entry->second;
  const std::string_view field = std::get<0>(now) != std::get<0>(before)   ? "ip.ttl"
                                 : std::get<1>(now) != std::get<1>(before) ? "outer_ip.ttl"
                                 : std::get<2>(now) != std::get<2>(before) ? "vlan.priority"
                                                                           : "vlan.drop_eligible";
  context_.check(Req::WIRE_23, now == before, seen.at(field),
                 "{} is not as in {}, a packet of the same kind, QP and DSCP", field, first_frame);
}

void EnvelopeMonitor::check_transport(const SeenFrame& seen, const QpConnected& qp) {
  const FrameView& frame = seen.frame;
  const BthView bth = frame.bth();
  if (frame.kind() != PacketKind::kWrite && frame.kind() != PacketKind::kAck) return;
  context_.check(Req::WIRE_24, bth.p_key() == qp.attributes.p_key, seen.at("bth.p_key"),
                 "the P_Key is {:#06x}, expected {:#06x}", bth.p_key(), qp.attributes.p_key);
  if (frame.kind() != PacketKind::kWrite) return;
  context_.check(Req::WIRE_27, bth.se() == 0, seen.at("bth.se"),
                 "se is set, but the write was not posted as solicited");
  if (!context_.claims(Capability::kNscc) || (qp.cc_profile && !qp.cc_profile->enabled)) return;
  const bool is_capable = context_.check(Req::WIRE_25, frame.ecn() != ecn::kNotCapable,
                                         seen.at(frame.outer_ip() ? "outer_ip.ecn" : "ip.ecn"),
                                         "the write is not ECN-capable, so no switch can mark it");
  if (is_capable && inner_ecn(frame) == ecn::kNotCapable) {
    context_.breach(Req::WIRE_26, seen.at("ip.ecn"),
                    "the inner header is not ECN-capable, so a mark is lost if the outer one is removed (RFC 6040)");
  }
}

// §7.5.6 gives endpoint operations the provisioned key of Table 7-11, or they have none that matters.
void EnvelopeMonitor::check_endpoint_key(const SeenFrame& seen) {
  const std::uint16_t key = seen.frame.bth().p_key();
  const auto is_of_qp = [&](const auto& sender) { return sender.second.qp->attributes.p_key == key; };
  const bool is_usual = key == 0 || key == QpAttributes{}.p_key || key == context_.network->control_p_key ||
                        std::ranges::any_of(senders_, is_of_qp);
  if (!endpoint_key_) endpoint_key_ = key;
  if (is_usual || key == endpoint_key_) return;
  context_.breach(Req::WIRE_15, seen.at("bth.p_key"),
                  "the P_Key is {:#06x}, after {:#06x} in an earlier endpoint packet", key, *endpoint_key_);
}

// §7.5.2.1. Any source port finds its way. But under SRv6, the only paths that a device knows are in its profiles.
void EnvelopeMonitor::check_return_path(const SeenFrame& seen) {
  const auto found = qps_to_.find(seen.summary.destination);
  // An endpoint response may have been made while there was no QP.
  if (found == qps_to_.end() || (seen.frame.kind() == PacketKind::kEndpointResponse && has_destroyed_a_qp_)) return;
  bool uses_srv6 = false;
  for (const QpConnected* qp : found->second) {
    if (!qp->ev_profile) return;
    const EvProfile& profile = *qp->ev_profile;
    if (!is_srv6(profile.format)) {
      if (!seen.frame.outer_ip()) return;
      continue;
    }
    uses_srv6 = true;
    const auto ev = find_ev(profile, seen.frame, seen.event.port, {});
    if (ev && profile.evs[*ev].plane == seen.event.port) return context_.exercise(Req::SACK_19);
  }
  const std::string path =
      !seen.frame.outer_ip() ? "no SRv6 header" : "the outer destination " + to_string(seen.summary.container);
  context_.breach(Req::SACK_19, seen.at(seen.frame.outer_ip() ? "outer_ip.dst_high" : "ip.dscp"),
                  "the reply has {}{}, which is no path to {} on plane {}", path,
                  uses_srv6 && seen.frame.srh() ? " with its SRH" : "", seen.summary.destination, seen.event.port);
}

// A wrong EtherType, version, header length or next header hides the packet from the decoder. The UDP header is then
// still in one of the few places that an envelope leaves for it.
void EnvelopeMonitor::on_foreign(const SeenFrame& seen) {
  const ByteSpan bytes = seen.frame.bytes();
  const std::vector<PlaneSettings>& planes = context_.network->planes;
  if (seen.frame.protocol() != Protocol::kOther || seen.event.port >= planes.size()) return;
  const std::size_t plain = Eth::kSize + (planes[seen.event.port].vlan ? Vlan::kSize : 0) +
                            (context_.network->address.is_v4() ? Ipv4::kSize : Ipv6::kSize);
  for (const std::size_t at : {plain, plain + Ipv6::kSize, plain + Ipv6::kSize + Srh::kSize + 16}) {
    if (at + Udp::kSize + Bth::kSize > bytes.size() || (seen.frame.udp() && seen.frame.offset(Layer::kUdp) == at))
      continue;
    const UdpView udp(&bytes[at]);
    const PacketKind kind = kind_of(bytes[at + Udp::kSize]);
    if (context_.settings().ports.contains(udp.dport()) && udp.checksum() == 0 && kind != PacketKind::kUndefined &&
        (udp.length() == bytes.size() - at || kind == PacketKind::kNack)) {
      return context_.breach(Req::WIRE_21, seen.at(),
                             "the frame holds a {}, but the headers before it do not lead there",
                             OpcodeName{bytes[at + Udp::kSize]});
    }
  }
}

}  // namespace mrcheck
