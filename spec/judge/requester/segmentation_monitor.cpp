#include "spec/judge/requester/segmentation_monitor.h"

#include <bit>

namespace mrcheck {
namespace {

Where in(const Where& where, std::string_view field) {
  return {where.time, {where.frame.number, where.frame.capture}, field};
}

}  // namespace

[[gnu::noinline]] void SegmentationMonitor::on_repeat(const SeenFrame& seen, const WholeCopy& earlier) {
  const WriteContent& first = earlier.content;
  if (!seen.summary.has_whole_content()) return;
  const WriteContent& again = seen.summary.content;
  context_.check(Req::SEG_02, again.va == first.va, seen.at("reth.va"), "va is {:#x}, but it was {:#x} in {}", again.va,
                 first.va, earlier.frame);
  context_.check(Req::SEG_03, again.r_key == first.r_key && again.dmalen == first.dmalen, seen.at("reth.dmalen"),
                 "r_key {:#x} and dmalen {} differ from {:#x} and {} in {}", again.r_key, again.dmalen, first.r_key,
                 first.dmalen, earlier.frame);
  // In a capture, a packet that is not flagged as a retransmission may belong to a later connection.
  if (!context_.in_run() && !seen.summary.rtx) return;
  const bool same = again.opcode == first.opcode && again.size == first.size && again.msn == first.msn &&
                    again.immediate == first.immediate &&
                    (again.rqmsn == first.rqmsn || !opcode::has_immediate(first.opcode));
  context_.check(Req::LOSS_06, same, seen.at(), "the opcode, METH, immediate value or size differs from {}",
                 earlier.frame);
}

void SegmentationMonitor::on_sent(Time now) {
  // A capture's packets are taken several at a time, which is quicker.
  if (context_.in_run() || 8 * (model_.highest() - caught_up_to_) > model_.history()) catch_up(now);
}

[[gnu::noinline, gnu::flatten]] void SegmentationMonitor::catch_up(Time now) {
  caught_up_to_ = model_.highest();
  // How long a PSN that the capture lacks holds up the rest.
  const Seq longest_wait = model_.history() * 3 / 4;
  // In a capture, packets that the first one overtook may still come.
  if (!next_ && (from_connection_start_ || model_.highest() - model_.lowest() >= longest_wait)) next_ = model_.lowest();
  if (!next_) return;
  while (*next_ <= model_.highest()) {
    if (model_.find_whole_copy(*next_) == nullptr && model_.highest() - *next_ < longest_wait) return;
    step(now);
    pass_like_middles();
  }
}

// What step() comes to for most packets: each is a full Middle that differs from the one before only by its address.
void SegmentationMonitor::pass_like_middles() {
  if (previous_.opcode != opcode::kWriteMiddle || pmtu_ == 0 || previous_.size != pmtu_) return;
  WriteContent expected = previous_;
  const WholeCopy* last = nullptr;
  Seq seq = *next_;
  for (;; ++seq) {
    expected.va += expected.size;
    const WholeCopy* copy = model_.find_whole_copy(seq);
    if (copy == nullptr || copy->content != expected || expected.dmalen <= bytes_through(expected)) break;
    last = copy;
  }
  if (last == nullptr) return;
  const std::uint64_t packets = seq - *std::exchange(next_, seq);
  previous_ = last->content;
  previous_frame_ = last->frame;
  context_.exercise(Req::SEG_01, 2 * packets);
  context_.exercise(Req::SEG_02, packets);
  context_.exercise(Req::SEG_03, 3 * packets);
  context_.exercise(Req::SEG_12, packets);
}

// At least, if the message's start was not seen.
std::uint64_t SegmentationMonitor::bytes_through(const WriteContent& packet) const {
  return (message_start_ ? packet.va - *message_start_ : 0) + packet.size;
}

void SegmentationMonitor::finish(Time end) {
  if (!next_ && model_.has_sent()) next_ = model_.lowest();
  while (next_ && *next_ <= model_.highest()) step(end);
}

void SegmentationMonitor::step(Time now) {
  const WholeCopy* sent = model_.find_whole_copy(*next_);
  next_ = std::max(*next_ + 1, model_.lowest());
  if (sent == nullptr) {
    previous_ = {};
    message_start_.reset();
    rqmsn_change_.reset();
    last_rqmsn_.reset();
    from_connection_start_ = false;
    return;
  }
  const WriteContent& packet = sent->content;
  const Where where{now, sent->frame};
  const bool starts = opcode::starts_message(packet.opcode);
  bool follows = previous_.opcode != 0;
  if (follows) {
    follows = context_.check(Req::SEG_01, starts == opcode::ends_message(previous_.opcode), in(where, "bth.opcode"),
                             "a {} follows a {} ({})", OpcodeName{packet.opcode}, OpcodeName{previous_.opcode},
                             previous_frame_);
  }
  if (!follows) message_start_.reset();
  if (starts) {
    check_new_message(packet, where);
  } else if (follows) {
    check_continuation(packet, where);
  }
  check_size(packet, where);
  if (opcode::ends_message(packet.opcode)) check_message_end(packet, where);
  previous_ = packet;
  previous_frame_ = sent->frame;
}

void SegmentationMonitor::check_size(const WriteContent& packet, const Where& where) {
  const OpcodeName name{packet.opcode};
  if (!opcode::ends_message(packet.opcode)) {
    if (pmtu_ == 0 && packet.size >= kSmallestPmtu && packet.size <= kLargestPmtu && std::has_single_bit(packet.size))
      pmtu_ = packet.size;
    if (pmtu_ == 0)
      return context_.breach(Req::SEG_01, where, "a {} carries {} bytes, which is no PMTU", name, packet.size);
    context_.check(Req::SEG_01, packet.size == pmtu_, where, "a {} carries {} bytes, but the PMTU is {}", name,
                   packet.size, pmtu_);
  } else if (pmtu_ != 0) {
    context_.check(Req::SEG_01, packet.size <= pmtu_ && (packet.size > 0 || opcode::is_only(packet.opcode)), where,
                   "a {} carries {} bytes, with a PMTU of {}", name, packet.size, pmtu_);
  } else if (packet.size > kLargestPmtu || (packet.size == 0 && !opcode::is_only(packet.opcode))) {
    context_.breach(Req::SEG_01, where, "a {} carries {} bytes, which fits no PMTU", name, packet.size);
  }

  const std::uint64_t through = bytes_through(packet);
  const bool whole = opcode::ends_message(packet.opcode);
  const bool fits = whole && message_start_ ? packet.dmalen == through : packet.dmalen > through;
  context_.check(Req::SEG_03, fits, in(where, "reth.dmalen"),
                 "dmalen is {}, but this {} brings the message to {}{} bytes", packet.dmalen, name,
                 message_start_ ? "" : "more than ", through);
}

void SegmentationMonitor::check_continuation(const WriteContent& packet, const Where& where) {
  const std::uint64_t expected = previous_.va + previous_.size;
  if (!context_.check(Req::SEG_02, packet.va == expected, in(where, "reth.va"), "va is {:#x}, expected {:#x} after {}",
                      packet.va, expected, previous_frame_)) {
    message_start_.reset();
  }
  context_.check(Req::SEG_03, packet.r_key == previous_.r_key, in(where, "reth.r_key"),
                 "r_key is {:#x}, but {:#x} in {}", packet.r_key, previous_.r_key, previous_frame_);
  context_.check(Req::SEG_03, packet.dmalen == previous_.dmalen, in(where, "reth.dmalen"), "dmalen is {}, but {} in {}",
                 packet.dmalen, previous_.dmalen, previous_frame_);
  if (!context_.check(Req::SEG_12, packet.msn == previous_.msn, in(where, "meth.msn"),
                      "the MSN goes from {} to {} within a message", previous_.msn, packet.msn)) {
    context_.breach(Req::SEG_04, in(where, "meth.msn"), "two packets of one message have different MSNs");
  }
  // Only the last packet tells whether the RQMSN matters.
  if (packet.rqmsn != previous_.rqmsn && !rqmsn_change_) rqmsn_change_ = in(where, "meth.rqmsn");
}

void SegmentationMonitor::check_new_message(const WriteContent& packet, const Where& where) {
  message_start_ = packet.va;
  rqmsn_change_.reset();
  if (previous_.opcode != 0) {
    context_.check(Req::SEG_12, packet.msn == static_cast<std::uint16_t>(previous_.msn + 1), in(where, "meth.msn"),
                   "the MSN goes from {} to {} between messages", previous_.msn, packet.msn);
    // A responder may tell WriteIMMs apart by this field alone (§6.2.2.4).
    if (packet.msn == previous_.msn && opcode::ends_message(previous_.opcode))
      context_.breach(Req::SEG_04, in(where, "meth.msn"), "two messages in a row have the MSN {}", packet.msn);
  } else if (from_connection_start_ && packet.msn <= 1) {
    context_.hint(packet.msn == 1 ? reading::FirstMsn::kOne : reading::FirstMsn::kZero);
  }
}

void SegmentationMonitor::check_message_end(const WriteContent& packet, const Where& where) {
  if (!opcode::has_immediate(packet.opcode)) return;
  if (rqmsn_change_) {
    context_.breach(Req::SEG_05, *rqmsn_change_, "the RQMSN changes within the WriteIMM that ends in {}", where.frame);
  } else if (last_rqmsn_) {
    context_.check(Req::SEG_05, packet.rqmsn == static_cast<std::uint16_t>(*last_rqmsn_ + 1), in(where, "meth.rqmsn"),
                   "the RQMSN is {}, but the WriteIMM before had {}", packet.rqmsn, *last_rqmsn_);
  }
  last_rqmsn_ = packet.rqmsn;
}

}  // namespace mrcheck
