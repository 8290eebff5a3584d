#include "spec/judge/endpoint/decoded_frame.h"

#include "spec/judge/device/format_monitor.h"

namespace mrcheck {

namespace {

template <class View>
Stamp stamp_in(View header) {
  if (!header || header.ftype() != kTimestampFtype) return {};
  return {header.tx_timestamp(), true, header.tsr() != 0};
}

}  // namespace

FrameSummary::FrameSummary(const FrameView& frame) {
  if (!frame.has(Layer::kBth)) return;
  is_request = frame.is_request();
  has_all_headers = frame.has_all_headers();
  is_shortened = frame.is_shortened();
  udp_length = frame.udp().length();
  content.size = frame.payload_size();
  if (frame.kind() == PacketKind::kWrite && has_all_headers) content.opcode = frame.bth().opcode();
  read_fields(frame);
}

void FrameSummary::read_fields(const FrameView& frame) {
  // The compiler cannot know that a BTH implies the others.
  if (!frame.has(Layer::kBth) || !frame.has(Layer::kUdp) || !frame.has(Layer::kIp)) __builtin_unreachable();
  const BthView base = frame.bth();
  source = frame.source();
  destination = frame.destination();
  if (frame.has(Layer::kOuterIp)) container = frame.outer_destination();
  psn = frame.psn();
  qpn = base.dqp();
  rtx = base.rtx() != 0;
  marked = frame.ecn() == ecn::kCongested;
  entropy = frame.entropy();
  outer_label = frame.entropy(reading::Srv6FlowLabel::kOuter).label;
  if (frame.kind() != PacketKind::kWrite) {
    stamp = frame.kind() == PacketKind::kProbe ? stamp_in(frame.peth()) : stamp_in(frame.erth());
    if (frame.seth()) other_qpn = qpn ^ frame.seth().spdcid() ^ frame.seth().dpdcid();
    if (frame.neth()) other_qpn = qpn ^ frame.neth().spdcid() ^ frame.neth().dpdcid();
  } else if (has_all_headers) {
    if (!frame.has(Layer::kReth) || !frame.has(Layer::kMeth)) __builtin_unreachable();
    content.va = frame.reth().va();
    content.r_key = frame.reth().r_key();
    content.dmalen = frame.reth().dmalen();
    content.msn = frame.meth().msn();
    content.rqmsn = frame.meth().rqmsn();
    if (frame.immdt()) content.immediate = frame.immdt().imm();
    is_empty = content.dmalen == 0;
    stamp = stamp_in(frame.tseth());
  } else {
    is_empty = frame.reth() && frame.reth().dmalen() == 0;
    stamp = stamp_in(frame.tseth());
  }
  std::memcpy(bth_.data(), frame.header(Layer::kBth), bth_.size());
}

[[gnu::flatten]] DecodedFrame::DecodedFrame(ByteSpan captured, std::size_t wire_length, Link link, UdpPorts ports)
    : view(captured, wire_length, link, ports), summary(view) {
  is_plain_write = FormatMonitor::is_plain_write(view, summary);
  if (view.protocol() == Protocol::kMrc) icrc = examine_icrc(view);
}

}  // namespace mrcheck
