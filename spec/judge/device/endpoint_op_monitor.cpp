#include "spec/judge/device/endpoint_op_monitor.h"

#include <algorithm>

namespace mrcheck {
namespace {

constexpr std::size_t kMaxUnanswered = 1024;

Req echo_rule(std::uint8_t op) { return op == endpoint_op::kEvProbe ? Req::EP_02 : Req::EP_03; }

}  // namespace

void EndpointOpMonitor::on_received(const SeenFrame& request) {
  const FrameView& frame = request.frame;
  was_asked_ = was_asked_ || frame.kind() == PacketKind::kEndpointRequest;
  if (!frame.erth() || !request.intact) return;
  const bool is_valid = frame.bth().tver() == 0 && frame.bth().dqp() == kEndpointQpn;
  if (!is_valid && context_.in_run()) return;
  if (unanswered_.size() == kMaxUnanswered) {
    unanswered_.erase(unanswered_.begin(), unanswered_.begin() + kMaxUnanswered / 2);
    forgot_some_ = true;
  }
  const bool owed = context_.claims(Capability::kEndpointOps) && !request.trimmed && is_valid &&
                    frame.erth().op() <= endpoint_op::kEvProbe;
  unanswered_.push_back({request.at(), owed ? context_.must_act_by(request) : kNever, frame.source(),
                         static_cast<std::uint16_t>(frame.bth().psn()), frame.erth().op(), frame.dscp(),
                         request.summary.stamp});
}

void EndpointOpMonitor::on_sent(const SeenFrame& seen) {
  const std::uint32_t qpn = seen.frame.bth().dqp();
  context_.check(Req::EP_01, qpn == kEndpointQpn, seen.at("bth.dqp"), "the destination QP is {:#x}, expected 2", qpn);
  if (seen.frame.kind() == PacketKind::kEndpointRequest) return check_own_request(seen);
  check_response(seen);
}

void EndpointOpMonitor::check_own_request(const SeenFrame& seen) {
  const ErthView erth = seen.frame.erth();
  const std::uint32_t mask = erth.port_status_mask();
  const Where where = seen.at("erth.port_status_mask");
  context_.check(Req::WIRE_17, erth.op() <= endpoint_op::kEvProbe, seen.at("erth.op"), "op {} is not defined",
                 erth.op());
  if (erth.op() == endpoint_op::kEvProbe) {
    context_.check(Req::EP_07, mask == 0, where, "an EV probe has the port mask {:#x}, expected 0", mask);
    return;
  }
  if (const auto& dscp = context_.settings().dscp) {
    context_.check(Req::EP_12, seen.frame.dscp() == dscp->control, seen.at("ip.dscp"),
                   "the port status update has DSCP {}, expected {} (control)", seen.frame.dscp(), dscp->control);
  }
  if (!announced_planes_) return;
  const std::uint32_t planes = *std::exchange(announced_planes_, std::nullopt);
  const unsigned fitting = (mask == planes ? 1 : 0) | (mask == planes << 1 ? 2 : 0);
  if (context_.check(Req::EP_07, fitting != 0, where, "the port mask is {:#x}, expected {:#x} or {:#x}", mask, planes,
                     planes << 1)) {
    context_.took(Reading::kPortMaskOrigin, fitting, Req::EP_07, where);
  }
}

void EndpointOpMonitor::check_response(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  context_.check(Req::WIRE_17, frame.eeth().op() <= endpoint_op::kEvProbe, seen.at("eeth.op"), "op {} is not defined",
                 frame.eeth().op());
  if (!context_.sees_everything()) return;

  // Ids are private to each requester and may repeat, so the request that fits best is taken.
  const auto id = static_cast<std::uint16_t>(frame.bth().psn());
  const auto fit = [&](const Request& request) {
    if (request.id != id) return 0;
    return 1 + (request.source == frame.destination() ? 4 : 0) + (request.op == frame.eeth().op() ? 2 : 0) +
           (timestamps_.fits(exchange_of(request, seen), frame.kind()) ? 1 : 0);
  };
  const auto best = std::ranges::max_element(unanswered_, {}, fit);
  if (best == unanswered_.end()) {
    // No QP ends an endpoint request, so a real device may still answer one of the case before.
    if (!context_.in_run() || forgot_some_ || !was_asked_) return;
    return context_.breach(echo_rule(frame.eeth().op()), seen.at("bth.psn"),
                           "the response has id {:#06x}, but no valid request is waiting for one", id);
  }
  if (fit(*best) == 0) {
    // Otherwise its request may have come before the capture began.
    if (forgot_some_ || !(context_.in_run() || has_answered_)) return;
    context_.breach(echo_rule(best->op), seen.at("bth.psn"), "the response has id {:#06x}, but {} asked with {:#06x}",
                    id, best->where.frame, best->id);
  } else if (best->source != frame.destination() && !context_.in_run() && (!has_answered_ || forgot_some_)) {
    // It may answer another requester, which used the same id in a request that is not on record.
    return;
  } else {
    check_answer_to(*best, seen);
    has_answered_ = true;
    slowest_answer_ = std::max(slowest_answer_, seen.time() - best->where.time);
  }
  const Time alive_at = best->where.time;
  unanswered_.erase(best);
  // A run can wait to its end. A capture may stop at any time, so a later answer has to stand in for that.
  if (!context_.in_run()) report_unanswered(alive_at);
}

void EndpointOpMonitor::check_answer_to(const Request& request, const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  context_.exercise(echo_rule(request.op));
  if (context_.in_run() && !has_qp_) context_.exercise(Req::EP_10);
  context_.check(Req::WIRE_17, frame.eeth().op() == request.op, seen.at("eeth.op"), "op is {}, but {} had op {}",
                 frame.eeth().op(), request.where.frame, request.op);
  context_.check(Req::EP_06, frame.destination() == request.source, seen.at(),
                 "the response goes to {}, but {} came from {}", frame.destination(), request.where.frame,
                 request.source);
  timestamps_.judge(exchange_of(request, seen), seen);

  const auto& dscp = context_.settings().dscp;
  if (!dscp) return;
  const bool is_probe = request.op == endpoint_op::kEvProbe;
  const unsigned fitting = (frame.dscp() == dscp->control ? 1 : 0) | (is_probe && frame.dscp() == request.dscp ? 2 : 0);
  const bool holds = context_.check(is_probe ? Req::EP_11 : Req::EP_12, fitting != 0, seen.at("ip.dscp"),
                                    "the response has DSCP {}, expected {} (control)", frame.dscp(), dscp->control);
  if (!holds || !is_probe) return;
  context_.took(Reading::kEvProbeReplyClass, fitting, Req::EP_11, seen.at("ip.dscp"));
  if (request.dscp != dscp->control) context_.exercise(Req::EP_05);
}

void EndpointOpMonitor::finish(Time end) {
  timestamps_.finish();
  // Peers in a fabric may ask until the very end, and §7.3 lets an answer take its time.
  if (context_.in_run()) report_unanswered(end - 2 * slowest_answer_);
}

void EndpointOpMonitor::report_unanswered(Time alive_at) {
  if (context_.excuses_silence) return;
  for (Request& request : unanswered_) {
    if (request.deadline >= alive_at) continue;
    const Time deadline = std::exchange(request.deadline, kNever);
    context_.breach(has_qp_ || !context_.in_run() ? echo_rule(request.op) : Req::EP_10, {deadline},
                    "the endpoint request in {} was never answered", request.where.frame);
  }
}

}  // namespace mrcheck
