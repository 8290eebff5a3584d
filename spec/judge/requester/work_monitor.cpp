#include "spec/judge/requester/work_monitor.h"

#include "spec/host/pattern.h"

namespace mrcheck {

WorkMonitor::Fit WorkMonitor::on_sent(const SeenFrame& seen, Seq seq) {
  check_class(seen, seq);
  const Message* message = work_.holding(seq);
  if (message == nullptr) {
    // Work may complete, or be flushed, while its packets are still in the device's pipeline.
    if (seq >= model_.first() && seq <= work_.last_posted()) return Fit::kAsPosted;
    if (model_.has_sent()) {
      context_.breach(seq > work_.last_posted() + kMaxWindow || seq < model_.first() ? Req::WIN_08 : Req::SEG_01,
                      seen.at("bth.psn"), "PSN {} belongs to no posted work, which ends at PSN {}", Psn(seq),
                      Psn(work_.last_posted()));
    } else {
      context_.breach(Req::CONN_01, seen.at("bth.psn"), "the first PSN is {}, but {} was agreed", Psn(seq),
                      Psn(model_.first()));
    }
    return Fit::kNotPosted;
  }
  if (!seen.frame.has_all_headers()) return Fit::kMalformed;
  if (!message->source && message->request.length > 0) {
    context_.breach(Req::ERR_14, seen.at(), "work request {} was sent, though its local key or range is bad",
                    message->request.id);
    return Fit::kAsPosted;
  }
  if (!check_layout(seen, *message) || !check_shape(seen, seq, *message)) return Fit::kMalformed;
  check_fields(seen, seq, *message);
  if (model_.has_sent() && seq <= model_.highest()) {
    check_resend(seen, seq, *message);
    return Fit::kAsPosted;
  }

  if (seen.frame.immdt()) watch_write_imm_limit(seen, seq);
  if (seq == work_.last_posted()) {
    if (seen.frame.bth().a() != 0) {
      context_.exercise(Req::SACK_06);
    } else {
      idle_without_request_ = seen.at("bth.a");
    }
  }
  return Fit::kAsPosted;
}

void WorkMonitor::check_resend(const SeenFrame& seen, Seq seq, const Message& message) {
  // Only the last packet shows on the wire that the RQMSN matters.
  const WholeCopy* first = model_.find_whole_copy(seq);
  if (first != nullptr && message.request.immediate && seq != message.last) {
    context_.check(Req::LOSS_06, seen.summary.content.rqmsn == first->content.rqmsn, seen.at("meth.rqmsn"),
                   "the RQMSN is {}, but it was {} in {}", seen.summary.content.rqmsn, first->content.rqmsn,
                   first->frame);
  }
  // The QP falls idle after this copy too (§7.5.2), unless another resend follows it.
  if (seen.frame.bth().a() != 0) {
    if (idle_without_request_ && seen.time() <= context_.reacted_by(idle_without_request_->time))
      idle_without_request_.reset();
  } else if (seq == work_.last_posted() && !idle_without_request_) {
    idle_without_request_ = seen.at("bth.a");
  }
}

// A header that is missing or extra moves the RETH, which the known r_key then gives away.
bool WorkMonitor::check_layout(const SeenFrame& seen, const Message& message) {
  const FrameView& frame = seen.frame;
  const std::uint32_t key = message.request.remote_key;
  const auto key_moved_by = [&](int shift) {
    const std::size_t at = frame.offset(Layer::kReth) + 8 + shift;
    return at + 4 <= frame.bytes().size() && load_bits<0, 32>(&frame.bytes()[at]) == key;
  };
  const bool stamped = frame.bth().ts() != 0;
  if (key_moved_by(0) || !(key_moved_by(-4) || key_moved_by(4))) {
    for (const Req requirement : {Req::WIRE_01, Req::WIRE_08, Req::SEG_04}) context_.exercise(requirement);
    return true;
  }
  const bool early = key_moved_by(-4);
  context_.breach(Req::WIRE_01, seen.at("reth.va"), "the RETH stands four bytes too {}", early ? "early" : "late");
  const bool wants_stamp = context_.network->timestamps && context_.claims(Capability::kTimestamps);
  if (early && (!stamped || wants_stamp)) {
    context_.breach(Req::SEG_04, seen.at("meth.msn"), "the packet has no room for a METH");
  } else if (early || (!stamped && wants_stamp)) {
    context_.breach(Req::WIRE_08, seen.at("bth.ts"), "ts is {:d}, but a TSETH is {}", stamped,
                    early ? "absent" : "present");
  }
  return false;
}

bool WorkMonitor::check_shape(const SeenFrame& seen, Seq seq, const Message& message) {
  const FrameView& frame = seen.frame;
  const WorkRequest& request = message.request;
  const WriteContent& packet = seen.summary.content;
  const std::uint64_t size = work_.part(message, seq).second;
  const std::uint8_t code = opcode::for_write(seq == message.first, seq == message.last, request.immediate.has_value());

  if (request.immediate || frame.immdt()) {
    const bool misplaced = packet.size == size + Immdt::kSize || packet.size + Immdt::kSize == size;
    const bool carried = opcode::has_immediate(code) == opcode::has_immediate(packet.opcode) && !misplaced;
    if (!context_.check(Req::SEG_06, carried, seen.at("bth.opcode"),
                        "a {} with {} bytes stands where a {} with {} belongs; only the last packet has an ImmDt",
                        opcode::name(packet.opcode), packet.size, opcode::name(code), size)) {
      return false;
    }
  }
  // The pad count is IBTA's business, so the size is judged with its padding.
  const std::size_t padded = packet.size + frame.bth().pad();
  if (!context_.check(Req::SEG_01, packet.opcode == code && padded == (size + 3) / 4 * 4, seen.at("bth.opcode"),
                      "packet {} of a {}-byte write is a {} with {} bytes, expected a {} with {}", seq - message.first,
                      request.length, opcode::name(packet.opcode), packet.size, opcode::name(code), size)) {
    return false;
  }
  if (size % 4 != 0 || packet.size != size) {
    context_.check(Req::WIRE_07, packet.size == size, seen.at("bth.pad"), "pad is {} for {} bytes", frame.bth().pad(),
                   size);
  }
  return true;
}

void WorkMonitor::check_fields(const SeenFrame& seen, Seq seq, const Message& message) {
  const FrameView& frame = seen.frame;
  const WorkRequest& request = message.request;
  const WriteContent& packet = seen.summary.content;
  const auto [offset, size] = work_.part(message, seq);
  context_.check(Req::SEG_03, packet.dmalen == request.length, seen.at("reth.dmalen"),
                 "dmalen is {}, but the message has {} bytes", packet.dmalen, request.length);
  if (frame.immdt()) {
    context_.check(Req::WIRE_01, packet.immediate == *request.immediate, seen.at("immdt.imm"),
                   "the ImmDt is {:#010x}, but {:#010x} was posted", packet.immediate, *request.immediate);
  }
  if (size == 0) return;
  context_.check(Req::SEG_03, packet.r_key == request.remote_key, seen.at("reth.r_key"),
                 "r_key is {:#x}, but {:#x} was posted", packet.r_key, request.remote_key);
  context_.check(Req::SEG_02, packet.va == request.remote_address + offset, seen.at("reth.va"),
                 "va is {:#x}, expected {:#x}", packet.va, request.remote_address + offset);

  const ByteSpan payload = frame.payload().first(std::min(size, frame.payload().size()));
  // Wrong bytes land at the right address, which is the same harm as the reverse.
  if (is_pattern(payload, message.source->fill_seed, request.local_address - message.source->region.address + offset))
    return;
  if (model_.was_sent(seq)) context_.breach(Req::LOSS_06, seen.at(), "the payload differs from the first copy's");
  context_.breach(Req::SEG_02, seen.at(), "the payload is not the part of the message that belongs at va {:#x}",
                  packet.va);
}

// Table 7-8
void WorkMonitor::check_class(const SeenFrame& seen, Seq seq) {
  const NetworkSettings& network = *context_.network;
  const DscpMap& map = network.dscp;
  const std::uint8_t dscp = seen.frame.dscp();
  const Where where = seen.at("ip.dscp");

  if (!context_.check(Req::DSCP_01, map.is_data(dscp), where, "data has DSCP {}, which is none of the data classes",
                      dscp))
    return;
  if ((seen.frame.bth().rtx() != 0 || model_.was_sent(seq)) && dscp == map.retransmit)
    return context_.exercise(Req::DSCP_04);

  if (model_.qp()->attributes.service_level != 0) {
    context_.check(Req::DSCP_06, dscp == map.second_class, where, "data has DSCP {}, expected {} for its service level",
                   dscp, map.second_class);
    return;
  }
  // §7.5.3 lets a requester avoid trims that its peer would not report, and the class itself is optional.
  const std::uint8_t expected = network.trimming ? map.trimmable : map.no_trim;
  const bool has_class = context_.claims(Capability::kTrimmableDscp);
  const bool peer_reports = model_.qp()->attributes.peer_trim_nack;
  const bool avoids_trims = dscp == map.no_trim && !(peer_reports && has_class);
  if (network.trimming && avoids_trims && has_class) context_.exercise(Req::TRIM_09);
  context_.check(Req::DSCP_03, dscp == expected || avoids_trims, where, "data has DSCP {}, expected {} ({})", dscp,
                 expected, network.trimming ? "trimmable" : "no_trim");
}

// §6.3.3 leaves the limit to software and the API gives it to the device, so either is only recorded.
void WorkMonitor::watch_write_imm_limit(const SeenFrame& seen, Seq seq) {
  const std::uint16_t limit = model_.qp()->attributes.send_write_imm_limit;
  std::size_t unreported = 0;
  std::size_t earlier = 0;
  for (const Message& message : work_.messages()) {
    if (message.last > seq || earlier > 2U * limit) break;
    if (!message.request.immediate) continue;
    ++earlier;
    if (message.last > model_.known_cack()) ++unreported;
  }
  if (unreported > limit) {
    context_.breach(Req::WIMM_04, seen.at(), "{} WriteIMMs are outstanding, so the limit of {} is left to software",
                    unreported, limit);
    context_.took(reading::WriteImmLimit::kSoftware, Req::WIMM_04, seen.at());
  } else if (unreported == limit && seq < work_.last_posted()) {
    context_.exercise(Req::WIMM_04);
    if (context_.may_take(reading::WriteImmLimit::kDevice)) context_.hint(reading::WriteImmLimit::kDevice);
  }
}

// Work that is posted about then may have been in the queue already.
void WorkMonitor::on_posted(Time time) {
  if (idle_without_request_ && time <= context_.reacted_by(idle_without_request_->time)) idle_without_request_.reset();
  finish();
}

void WorkMonitor::finish() {
  if (!idle_without_request_) return;
  context_.breach(Req::SACK_06, *idle_without_request_,
                  "this is the last packet of all posted work, but AckReq is clear");
  idle_without_request_.reset();
}

}  // namespace mrcheck
