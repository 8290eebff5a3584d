#include "spec/judge/device/format_monitor.h"

#include "spec/wire/icrc.h"

namespace mrcheck {

bool FormatMonitor::on_sent(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  const BthView bth = seen.summary.bth();
  const PacketKind kind = frame.kind();
  if (!context_.check(Req::WIRE_02, kind != PacketKind::kUndefined, seen.at("bth.opcode"),
                      "opcode {:#04x} is not defined", bth.opcode())) {
    return false;
  }
  context_.check(Req::WIRE_05, bth.tver() == 0, seen.at("bth.tver"), "tver is {}, expected 0", bth.tver());
  const std::uint16_t checksum = frame.udp().checksum();
  context_.check(Req::CONN_09, checksum == 0, seen.at("udp.checksum"), "the UDP checksum is {:#06x}, expected 0",
                 checksum);
  if (!seen.summary.is_request) context_.check(Req::WIRE_08, bth.ts() == 0, seen.at("bth.ts"), "ts is set in a reply");
  if (frame.has(Layer::kSrh)) check_srh(seen);
  if (context_.network) check_port(seen);
  if (context_.settings().dscp) check_class(seen);
  if (!check_length(seen) || !seen.summary.has_all_headers) return !frame.is_runt() && kind == PacketKind::kWrite;

  switch (kind) {
    case PacketKind::kWrite: check_write(seen); break;
    case PacketKind::kSack: check_sack(seen); break;
    case PacketKind::kNack: check_nack(seen); break;
    case PacketKind::kAck: check_ack(seen); break;
    case PacketKind::kProbe:
      check_reliability_bth(seen);
      check_reserved(seen, Layer::kPeth);
      check_own_stamp(seen, frame.peth().ftype(), "peth.ftype");
      break;
    default: check_endpoint_packet(seen); break;
  }
  return true;
}

[[gnu::noinline]] void FormatMonitor::check_endpoint_packet(const SeenFrame& seen) {
  const BthView bth = seen.frame.bth();
  context_.check(Req::WIRE_27, (bth.se() | bth.m() | bth.pad() | bth.var_res() | bth.inv_res()) == 0, seen.at(),
                 "se, m, pad, var_res or inv_res is set in the BTH of an endpoint packet");
  check_reserved(seen, seen.frame.erth() ? Layer::kErth : Layer::kEeth);
  if (seen.frame.erth()) check_own_stamp(seen, seen.frame.erth().ftype(), "erth.ftype");
}

// A PETH or ERTH ends in the fields of a TSETH, so ts may stand for those.
[[gnu::noinline]] void FormatMonitor::check_own_stamp(const SeenFrame& seen, std::uint8_t ftype,
                                                      std::string_view field) {
  if (ftype > kTimestampFtype) context_.breach(Req::WIRE_09, seen.at(field), "ftype is {}, expected 0 or 1", ftype);
  if (ftype == 0 && seen.frame.bth().ts() != 0)
    context_.breach(Req::WIRE_08, seen.at("bth.ts"), "ts is set, but the request carries no timestamp");
}

bool FormatMonitor::check_length(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  const PacketKind kind = frame.kind();
  const OpcodeName name{seen.summary.bth().opcode()};
  const auto where = [&] { return seen.at("udp.length"); };
  // In a capture, a switch may have cut it.
  if (seen.summary.is_shortened && !context_.in_run()) return false;

  const std::size_t size = frame.datagram_size();
  const std::size_t overhead = frame.overhead();
  const bool right_size =
      kind == PacketKind::kWrite ? size >= overhead + seen.summary.bth().pad() && size % 4 == 0 : size == overhead;
  const bool sized_by_diagram = kind == PacketKind::kSack || kind == PacketKind::kEndpointResponse;
  if (kind == PacketKind::kWrite) {
    context_.check(Req::WIRE_03, right_size, where(),
                   "the {} has {} bytes from the UDP header on, expected {} plus a payload padded to four bytes", name,
                   size, overhead);
  } else {
    context_.check(sized_by_diagram ? Req::WIRE_04 : Req::WIRE_03, right_size, where(),
                   "the {} has {} bytes from the UDP header on, expected {}", name, size, overhead);
  }
  if (size < overhead) {
    context_.breach(kind == PacketKind::kWrite ? Req::WIRE_01 : Req::WIRE_02, where(),
                    "the {} is too short for the headers that its opcode calls for", name);
    return false;
  }
  // A NACK may carry its request's length (§7.5.5.6), which only that request can confirm.
  if (kind != PacketKind::kNack) {
    context_.check(Req::WIRE_03, seen.summary.udp_length == size, where(),
                   "the UDP length is {}, but the IP header leaves {} bytes", seen.summary.udp_length, size);
  }
  return true;
}

void FormatMonitor::check_reliability_bth(const SeenFrame& seen) {
  const BthView bth = seen.frame.bth();
  context_.check(Req::WIRE_06, bth.pad() == 0, seen.at("bth.pad"), "pad is {}, expected 0", bth.pad());
  context_.check(Req::SACK_20, bth.se() == 0 && bth.m() == 0, seen.at(bth.se() != 0 ? "bth.se" : "bth.m"),
                 "se is {} and m is {}, expected 0 for both", bth.se(), bth.m());
  context_.check(Req::WIRE_11, bth.var_res() == 0 && bth.inv_res() == 0,
                 seen.at(bth.inv_res() != 0 ? "bth.inv_res" : "bth.var_res"),
                 "var_res is {:#x} and inv_res is {:#x}, expected 0 for both", bth.var_res(), bth.inv_res());
}

void FormatMonitor::check_write(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  context_.check(Req::WIRE_12, seen.summary.bth().res() == 0, seen.at("bth.res"),
                 "the reserved bit after AckReq is set");
  if (const TsethView tseth = frame.tseth()) {
    context_.exercise(Req::TS_01);
    context_.check(Req::WIRE_09, tseth.ftype() == kTimestampFtype, seen.at("tseth.ftype"), "ftype is {}, expected 1",
                   tseth.ftype());
    if (tseth.res() != 0) context_.breach(Req::WIRE_12, seen.at("tseth.res"), "tseth.res is reserved but not zero");
  }
}

[[gnu::noinline]] void FormatMonitor::check_sack(const SeenFrame& seen) {
  const SethView seth = seen.frame.seth();
  check_reliability_bth(seen);
  context_.check(Req::WIRE_10, seth.cc_type() == 0, seen.at("seth.cc_type"), "cc_type is {}, expected 0",
                 seth.cc_type());
  context_.check(Req::WIRE_18, seth.m() <= path_mark::kAlwaysSkip, seen.at("seth.m"), "m has the reserved value 3");
  // That the two agree does not yet make them true, so it does not count as exercised.
  if (seth.pr() == 0 && seen.frame.psn() != Psn(seth.cack_psn())) {
    context_.breach(Req::SACK_07, seen.at("bth.psn"), "the BTH PSN is {}, but cack_psn is {}", seen.frame.psn(),
                    Psn(seth.cack_psn()));
  }
  const bool reserved_clear = (seen.frame.bth().res() | seth.res_type() | seth.res_nh() | seth.res1() | seth.res2() |
                               seth.res3() | seth.cc_fl() | seen.frame.cc_state().res()) == 0;
  context_.check(Req::WIRE_12, reserved_clear, seen.at(), "a reserved bit of the SACK is set");
}

[[gnu::noinline]] void FormatMonitor::check_nack(const SeenFrame& seen) {
  const NethView neth = seen.frame.neth();
  check_reliability_bth(seen);
  check_reserved(seen, Layer::kNeth);
  context_.check(Req::WIRE_10, neth.cc_type() == kNackCcType, seen.at("neth.cc_type"), "cc_type is {}, expected 2",
                 neth.cc_type());
  context_.check(Req::WIRE_18, !nack_reason::name(neth.nack_reason()).empty(), seen.at("neth.nack_reason"),
                 "nack_reason {:#04x} is reserved", neth.nack_reason());
  context_.check(Req::NACK_02, seen.frame.psn() == Psn(neth.nack_psn()), seen.at("bth.psn"),
                 "the BTH PSN is {}, but nack_psn is {}", seen.frame.psn(), Psn(neth.nack_psn()));
}

[[gnu::noinline]] void FormatMonitor::check_ack(const SeenFrame& seen) {
  const std::uint8_t code = seen.frame.aeth().syndrome();
  const Where where = seen.at("aeth.syndrome");
  context_.check(Req::WIRE_27, seen.frame.bth().pad() == 0, seen.at("bth.pad"), "pad is {}, though there is no payload",
                 seen.frame.bth().pad());
  if (syndrome::is_ack(code)) {
    context_.check(Req::ACK_03, code == syndrome::kAck, where, "the credit field is {:#04x}, expected 0x1f", code);
    return;
  }
  if (context_.check(Req::ERR_07, code != syndrome::kSequenceError && !syndrome::is_receiver_not_ready(code), where,
                     "syndrome {:#04x} is a sequence or receiver-not-ready NAK, which MRC does not have", code)) {
    context_.check(Req::WIRE_18, syndrome::is_fatal(code), where, "syndrome {:#04x} is not defined", code);
  }
}

[[gnu::noinline]] void FormatMonitor::check_reserved(const SeenFrame& seen, Layer layer) {
  const HeaderLayout& layout = layout_of(layer);
  for (const FieldLayout& field : layout.fields) {
    if (!field.reserved) continue;
    context_.check(Req::WIRE_12, field.load(seen.frame.header(layer)) == 0, seen.at(), "{}.{} is reserved but not zero",
                   layout.name, field.name);
  }
}

// RFC 8754 §2 and §4.1.1: a reduced SRH leaves out the first segment, so Segments Left may exceed Last Entry by one.
[[gnu::noinline]] void FormatMonitor::check_srh(const SeenFrame& seen) {
  const SrhView srh = seen.frame.srh();
  const unsigned entries = srh.last_entry() + 1U;
  context_.check(Req::EV_15, 2 * entries <= srh.ext_len() && srh.segments_left() <= entries, seen.at("srh.last_entry"),
                 "the SRH is malformed: last_entry {}, segments_left {}, room for {} segments", srh.last_entry(),
                 srh.segments_left(), srh.ext_len() / 2);
  context_.check(Req::EV_17, srh.next() != ip_protocol::kRouting, seen.at("srh.next"),
                 "a second routing header follows the SRH");
}

[[gnu::noinline]] void FormatMonitor::check_port(const SeenFrame& seen) {
  const std::uint16_t port = seen.frame.udp().dport();
  if (context_.network->udp_port) {
    if (!UdpPorts{}.contains(port)) context_.exercise(Req::CONN_08);
    return;
  }
  context_.exercise(Req::CONN_11);
  context_.took(port == kRocePort ? reading::UdpPort::kPort4791 : reading::UdpPort::kPort4971, Req::CONN_11,
                seen.at("udp.dport"));
}

// Table 7-8. The right data class depends on the QP, and that of an endpoint response on its request.
[[gnu::noinline]] void FormatMonitor::check_class(const SeenFrame& seen) {
  const DscpMap& map = *context_.settings().dscp;
  const std::uint8_t dscp = seen.frame.dscp();
  const PacketKind kind = seen.frame.kind();
  if (kind == PacketKind::kSack || kind == PacketKind::kNack || kind == PacketKind::kAck) {
    context_.check(Req::DSCP_02, dscp == map.control, seen.at("ip.dscp"), "the DSCP is {}, expected {} (control)", dscp,
                   map.control);
  } else if (kind == PacketKind::kWrite && dscp == map.control && !map.is_data(dscp) && !context_.in_run()) {
    context_.breach(Req::DSCP_01, seen.at("ip.dscp"), "data has DSCP {}, the control class", dscp);
  } else if (kind == PacketKind::kProbe && !seen.trimmed) {
    const bool data = map.is_data(dscp);
    if (context_.check(Req::DSCP_05, data || dscp == map.control, seen.at("ip.dscp"),
                       "the probe's DSCP is {}, which is neither a data class nor control", dscp)) {
      context_.took(Reading::kProbeClass, (data ? 1 : 0) | (dscp == map.control ? 2 : 0), Req::DSCP_05,
                    seen.at("ip.dscp"));
    }
  }
}

// Address resolution and the like are the host's own business; only what looks like an attempt at MRC is judged.
void FormatMonitor::on_foreign(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  constexpr std::uint32_t kConnectionManagerQpn = 1;
  if (frame.protocol() == Protocol::kRoce) {
    if (frame.bth().dqp() == kConnectionManagerQpn)
      return context_.breach(Req::CONN_10, seen.at("bth.dqp"), "the device sent a connection-manager packet to QP 1");
    return context_.breach(Req::WIRE_02, seen.at("bth.opcode"), "opcode {:#04x} is not an MRC opcode",
                           frame.bth().opcode());
  }
  if (!frame.udp()) {
    const std::uint16_t type = frame.vlan() ? frame.vlan().type() : frame.eth() ? frame.eth().type() : 0;
    const bool claims_ip = !frame.eth() || type == ether_type::kIpv4 || type == ether_type::kIpv6;
    const bool claims_udp = frame.ipv4() ? frame.ipv4().next() == ip_protocol::kUdp
                                         : frame.ipv6() && frame.ipv6().next() == ip_protocol::kUdp;
    if (claims_udp || (claims_ip && !frame.has(Layer::kIp))) {
      context_.breach(Req::WIRE_03, seen.at(), "the frame of {} bytes has no readable IP and UDP headers",
                      frame.bytes().size());
    }
    return;
  }
  const std::uint16_t port = frame.udp().dport();
  if (context_.settings().ports.contains(port)) {
    context_.breach(Req::WIRE_03, seen.at("udp.length"), "the datagram of {} bytes is too short for a BTH",
                    frame.datagram_size());
    return;
  }
  const FrameView on_its_port(frame.bytes(), UdpPorts::only(port));
  if (on_its_port.protocol() != Protocol::kMrc || check_icrc(on_its_port) != IcrcStatus::kOk) return;
  if (context_.network && context_.network->udp_port) {
    context_.breach(Req::CONN_08, seen.at("udp.dport"), "the destination port is {}, but {} was configured", port,
                    *context_.network->udp_port);
  } else {
    context_.breach(Req::CONN_11, seen.at("udp.dport"), "the default destination port is {}, expected 4791 or 4971",
                    port);
  }
}

}  // namespace mrcheck
