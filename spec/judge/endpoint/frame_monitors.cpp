#include "spec/judge/endpoint/frame_monitors.h"

#include <algorithm>

#include "spec/judge/endpoint/qpn_collisions.h"

namespace mrcheck {
namespace {

bool ends_connection(const FrameView& frame) {
  if (frame.neth()) return frame.neth().nack_reason() == nack_reason::kUnexpectedEvent;
  return frame.aeth() && syndrome::is_fatal(frame.aeth().syndrome());
}

// In a capture, only a frame that the judge held back for the ports' skew has a direction.
bool was_held(const SeenFrame& seen) { return seen.event.direction == Direction::kFromDevice; }

// Only a whole write is sure to be owed one (§7.5.2).
bool asks_for_reply(const SeenFrame& seen) {
  return (seen.summary.bth().a() != 0 || seen.summary.rtx) && seen.frame.kind() == PacketKind::kWrite && seen.intact &&
         !seen.trimmed;
}

void note_write(Connection& connection, const SeenFrame& seen) {
  if (!connection.p_key) [[unlikely]] {
    connection.p_key = seen.summary.bth().p_key();
    connection.highest_psn = seen.summary.psn;
  }
  connection.highest_psn = connection.highest_psn + std::max(seen.summary.psn - connection.highest_psn, 0);
}

void note_unanswered(Connection& connection, const SeenFrame& seen) {
  UnansweredWrites& unanswered = connection.unanswered;
  if (asks_for_reply(seen) &&
      (unanswered.count++ == 0 || unanswered.since <= connection.responder_host->last_cut_reply))
    unanswered = {1, seen.event.id, seen.time()};
}

[[gnu::noinline, gnu::flatten]] bool check_format(HostMonitors& sender, const SeenFrame& seen) {
  return sender.format.on_sent(seen);
}

// Unlike a verdict, a measurement needs the frame's true time.
[[gnu::noinline]] void measure(Connection& connection, const SeenFrame& seen, Duration port_skew, bool may_be_repeat) {
  FrameEvent event = seen.event;
  if (was_held(seen)) event.time -= port_skew;
  const SeenFrame on_time{seen.frame, seen.summary, event, seen.intact, seen.trimmed, seen.paced};
  if (seen.frame.kind() == PacketKind::kSack) return connection.meter.on_sack(on_time);
  if (seen.frame.kind() == PacketKind::kNack) return connection.meter.on_nack(on_time);
  connection.meter.on_write(on_time, may_be_repeat);
}

// §7.5.1.1, Tables 7-15 and 7-17
void check_addressing(const RoutedFrame& routed, const Connection* connection) {
  const SeenFrame& seen = routed.seen;
  CheckContext& context = routed.sender.context;
  const Qpn qpn = seen.frame.bth().dqp();
  if (connection == nullptr && context.in_run()) {
    return context.breach(Req::SACK_18, seen.at("bth.dqp"),
                          "the {} goes to QP {:#x} at {}, which no QP is connected to",
                          opcode::name(seen.frame.bth().opcode()), qpn, seen.frame.destination());
  }
  const std::optional<ShortQpns> qpns = short_qpns(seen.frame);
  if (!qpns) return;
  const auto requester = static_cast<std::uint16_t>(qpn);
  // Elsewhere on the path, the requester's number may have been reused for another responder without our seeing it.
  const bool knows_responder = connection != nullptr && context.sees_everything();
  const auto is_responder = [&](std::uint16_t value) {
    return !knows_responder || value == static_cast<std::uint16_t>(connection->responder_qpn);
  };
  const unsigned fitting = (qpns->source == requester && is_responder(qpns->destination) ? 1 : 0) |
                           (qpns->destination == requester && is_responder(qpns->source) ? 2 : 0);
  const Where where = seen.at(seen.frame.seth() ? "seth.spdcid" : "neth.spdcid");
  if (fitting != 0 && !knows_responder) return context.took(Reading::kFeedbackQpnOrder, fitting, Req::SACK_18, where);
  if (context.check(Req::SACK_18, fitting != 0, where,
                    "spdcid {:#06x} and dpdcid {:#06x} are not the low bits of the requester's QP {:#x} and its peer's",
                    qpns->source, qpns->destination, qpn)) {
    context.took(Reading::kFeedbackQpnOrder, fitting, Req::SACK_18, where);
  }
}

}  // namespace

std::optional<std::size_t> FrameMonitors::found_since(const CheckContext& context, std::size_t before) const {
  if (context.listed() == before || !is_at_device_) return std::nullopt;
  return findings_.list().size() - (context.listed() - before);
}

bool FrameMonitors::is_trimmed(const DecodedFrame& decoded, bool own) const {
  return decoded.summary.is_shortened ||
         (settings_.dscp && !own && decoded.summary.is_request && settings_.dscp->is_trimmed(decoded.view.dscp()));
}

// Most frames of a capture are whole writes. For those, this leaves out the steps of judge_any() that do nothing.
void FrameMonitors::judge(const DeferredFrame& frame) {
  const DecodedFrame& decoded = *frame.decoded;
  Connection& connection = *frame.connection;
  if (decoded.summary.content.opcode == 0 || decoded.icrc.status != IcrcStatus::kOk || decoded.may_be_repeat ||
      is_trimmed(decoded, false)) [[unlikely]]
    return judge_any(frame);
  if (connection.requester) [[unlikely]]
    return is_anywhere_ ? judge_passing_write(frame) : judge_any(frame);
  const FrameEvent event = frame.event();
  const SeenFrame seen{.frame = decoded.view, .summary = decoded.summary, .event = event, .paced = frame.paced};
  connection.requester_side->icrc.count_good();
  connection.last_frame = event.time;
  note_write(connection, seen);
  connection.meter.on_write(seen, false);
  if (!connection.responder->on_new_write(seen)) connection.responder->on_request(seen);
  note_unanswered(connection, seen);
}

[[gnu::noinline, gnu::flatten]] void FrameMonitors::judge_passing_write(const DeferredFrame& frame) {
  const DecodedFrame& decoded = *frame.decoded;
  Connection& connection = *frame.connection;
  HostMonitors& sender = *connection.requester_side;
  const FrameEvent event = frame.event();
  const SeenFrame seen{decoded.view, decoded.summary, event};
  sender.icrc.on_sent(seen, decoded.icrc, false);
  if (decoded.is_plain_write && !settings_.dscp) [[likely]] {
    sender.format.on_plain_write();
  } else {
    check_format(sender, seen);
  }
  connection.last_frame = event.time;
  note_write(connection, seen);
  connection.meter.on_write(seen, false);
  connection.requester->on_passing_write(seen);
}

[[gnu::noinline, gnu::flatten]] void FrameMonitors::judge_any(const DeferredFrame& frame) {
  const DecodedFrame& decoded = *frame.decoded;
  Connection& connection = *frame.connection;
  const FrameEvent event = frame.event();
  SeenFrame seen{.frame = decoded.view, .summary = decoded.summary, .event = event, .paced = frame.paced};
  const bool is_request = decoded.summary.is_request;
  const bool own = is_at_device_ && (is_request ? connection.requester != nullptr : connection.responder != nullptr);
  const RoutedFrame routed{seen, decoded, is_request ? *connection.requester_side : *connection.responder_side, own,
                           own || is_anywhere_};
  if (!check_integrity(routed)) return;
  if (routed.judge_sender && !check_format(routed.sender, seen)) {
    if (is_trimmed_write(routed)) on_trimmed_write(routed, connection);
    return;
  }
  is_request ? on_request(routed, connection) : on_feedback(routed, &connection, nullptr);
}

bool FrameMonitors::check_integrity(const RoutedFrame& routed) const {
  SeenFrame& seen = routed.seen;
  const IcrcCheck icrc = routed.decoded.icrc;
  seen.trimmed = is_trimmed(routed.decoded, routed.own);
  if (!seen.trimmed && icrc.status != IcrcStatus::kAbsent) {
    if (routed.own || !in_run_) routed.sender.icrc.on_sent(seen, icrc, routed.own);
    // The device's own frame is what it meant to send, whatever its iCRC.
    seen.intact = icrc.status == IcrcStatus::kOk || routed.own;
  }
  return !routed.judge_sender || (seen.intact && (routed.own || seen.summary.is_request || !seen.frame.is_runt()));
}

bool FrameMonitors::is_trimmed_write(const RoutedFrame& routed) const {
  return !in_run_ && routed.seen.trimmed && routed.seen.frame.kind() == PacketKind::kWrite &&
         (routed.own || counts(routed.decoded));
}

[[gnu::noinline]] void FrameMonitors::on_trimmed_write(const RoutedFrame& routed, Connection& connection) {
  // A mirror of the requester may lie behind a switch that trims. The packet was sent all the same.
  if (routed.own) return on_request(routed, connection);
  measure(connection, routed.seen, settings_.port_skew, routed.decoded.may_be_repeat);
}

[[gnu::noinline, gnu::flatten]] void FrameMonitors::on_request(const RoutedFrame& routed, Connection& connection) {
  const SeenFrame& seen = routed.seen;
  const bool may_be_repeat = routed.decoded.may_be_repeat;
  connection.last_frame = seen.time();
  if (seen.frame.kind() == PacketKind::kWrite && seen.intact) {
    note_write(connection, seen);
    if (counts(routed.decoded)) {
      was_held(seen) ? measure(connection, seen, settings_.port_skew, may_be_repeat)
                     : connection.meter.on_write(seen, may_be_repeat);
    }
  }
  if (connection.responder) {
    connection.responder->on_request(seen);
    if (!may_be_repeat) note_unanswered(connection, seen);
  }
  if (!connection.requester || !routed.judge_sender || may_be_repeat) return;
  if (seen.frame.kind() == PacketKind::kProbe) routed.sender.control_key.on_sent(seen, connection.p_key);
  const CheckContext& context = connection.requester_side->context;
  const std::size_t before = context.listed();
  connection.requester->on_request(seen);
  if (const auto mark = found_since(context, before)) [[unlikely]]
    assumptions_.on_request(*mark, connection, seen.summary.psn - connection.highest_psn < 0);
}

void FrameMonitors::on_feedback(const RoutedFrame& routed, Connection* connection, Connection* outward) {
  const SeenFrame& seen = routed.seen;
  if (connection != nullptr) {
    connection->last_frame = seen.time();
    const std::optional<Psn> cack = seen.frame.seth() ? std::optional(Psn(seen.frame.seth().cack_psn())) : std::nullopt;
    if (cack && (!connection->cack || *cack - *connection->cack > 0)) connection->cack = cack;
    if ((cack || seen.frame.neth()) && !in_run_) measure(*connection, seen, settings_.port_skew, false);
    if (connection->requester) connection->requester->on_feedback(seen);
  }
  if (routed.judge_sender) {
    check_addressing(routed, connection);
    if (outward != nullptr) outward->requester->on_own_feedback(seen);
    if (connection != nullptr && seen.frame.kind() != PacketKind::kAck)
      routed.sender.control_key.on_sent(seen, connection->p_key);
    if (connection != nullptr && connection->responder) {
      judge_reply(routed, *connection);
    } else if (seen.frame.kind() == PacketKind::kSack) {
      check_sack_alone(routed.sender.context, seen, SackReport(seen.frame, 0));
    }
  }
  if (!is_at_device_) return;
  routed.sender.last_reply = seen.time();
  if (connection != nullptr && seen.frame.seth())
    connection->checkpoints.on_sack(Psn(seen.frame.seth().cack_psn()), connection->highest_psn, seen.time());
}

void FrameMonitors::judge_reply(const RoutedFrame& routed, Connection& connection) {
  const SeenFrame& seen = routed.seen;
  const CheckContext& context = connection.responder_side->context;
  const std::size_t before = context.listed();
  if (routed.decoded.may_be_repeat) {
    connection.responder->on_repeated_feedback(seen);
  } else {
    connection.responder->on_feedback(seen);
  }
  if (!is_at_device_) return;
  connection.unanswered.count = 0;
  connection.was_ended = connection.was_ended || ends_connection(seen.frame);
  const std::optional<std::size_t> mark = found_since(context, before);
  const bool is_misled = mark && assumptions_.on_feedback(*mark, connection, seen);
  if (!is_misled && !connection.responder->has_diverged()) return;
  context.await_turn();
  if (!mark) assumptions_.conditional().note_sign_of_loss();
  // A capture can be picked up again as if it began here.
  connection.start_responder();
}

void FrameMonitors::on_endpoint_packet(const RoutedFrame& routed, Host& sender) {
  const std::size_t before = sender.context.listed();
  if (routed.judge_sender && !routed.decoded.may_be_repeat) sender.endpoint_ops.on_sent(routed.seen);
  if (const auto mark = found_since(sender.context, before)) assumptions_.on_endpoint_response(*mark);
}

}  // namespace mrcheck
