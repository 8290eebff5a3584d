#include "spec/judge/responder/responder_judge.h"

#include <algorithm>

namespace mrcheck {

[[gnu::noinline]] ResponderJudge::ResponderJudge(CheckContext& context, const QpConnected* qp, Seq history)
    : context_(context),
      attributes_(qp != nullptr ? &qp->attributes : nullptr),
      model_(context, attributes_, history),
      immediates_(context, model_, qp) {
  if (qp != nullptr)
    host_ = std::make_unique<HostMonitors>(HostMonitors{{context, model_}, ReceiveQueueMonitor(context)});
}

bool ResponderJudge::may_end_connection() const {
  return outcome_.may_end_connection() || immediates_.may_be_over_limit() || immediates_.may_lack_receive();
}

[[gnu::noinline, gnu::flatten]] void ResponderJudge::on_request(const SeenFrame& seen) {
  if (has_diverged()) return;
  Arrival read;
  describe_request(read, seen, context_);
  classify_request(read, seen, context_, attributes_);
  read.must_handle = read.must_handle && !ended_ && !may_end_connection();
  const bool is_probe = seen.frame.kind() == PacketKind::kProbe;
  if (is_probe && (!read.is_probe() || !seen.frame.peth())) return;
  if (read.time > stopped_by_ && read.is_new()) [[unlikely]] {
    read.request_class = RequestClass::kInvalid;
    read.rule = Req::ERR_18;
  }
  read.seq = is_probe ? seen.frame.peth().probe_id() : model_.locate(seen.summary.psn);
  const Arrival& arrival = is_probe ? model_.add_stray(read) : model_.add(read, context_.must_act_by(seen));

  show_to_monitors(arrival, seen);
}

// In a capture, most requests are the first copy of a valid write. They get the same Arrival as on_request() would
// make, and go to the same monitors.
bool ResponderJudge::on_new_write(const SeenFrame& seen) {
  const Seq seq = unwrap(seen.summary.psn, model_.proven_cack());
  if (has_diverged() || ended_ || may_end_connection() || !is_valid_write(seen) || !model_.awaits(seq)) [[unlikely]]
    return false;
  show_to_monitors(model_.add_first_copy(seen, seq), seen);
  return true;
}

void ResponderJudge::show_to_monitors(const Arrival& arrival, const SeenFrame& seen) {
  echo_.on_arrival(arrival);
  sacks_.on_arrival(arrival);
  if (attributes_ != nullptr) immediates_.on_arrival(arrival, seen);
  outcome_.on_arrival(arrival, seen);
  // The QP may die before it sends what it still owes.
  if (may_end_connection()) {
    replies_.on_end(arrival.time);
    if (!arrival.is_probe()) model_.release(arrival.seq);
    if (host_) host_->placement.on_end();
  }
  replies_.on_arrival(arrival);
  if (!host_) return;
  host_->placement.on_arrival(arrival, seen);
  msns_.on_arrival(arrival, seen);
}

[[gnu::noinline, gnu::flatten]] void ResponderJudge::on_feedback(const SeenFrame& seen) {
  if (has_diverged()) return;
  if (seen.frame.kind() == PacketKind::kSack) return on_sack(seen);
  seen.frame.kind() == PacketKind::kNack ? on_nack(seen) : on_ack(seen);
}

[[gnu::noinline]] void ResponderJudge::on_repeated_feedback(const SeenFrame& seen) {
  if (has_diverged()) return;
  const FrameView& frame = seen.frame;
  replies_.set_doubtful(true);
  if (frame.seth()) {
    replies_.on_sack(seen, SackReport(frame, model_.locate_report(Psn(frame.seth().cack_psn()))), nullptr);
  } else if (frame.neth()) {
    const Seq seq = model_.locate_report(Psn(frame.neth().nack_psn()));
    replies_.on_nack(seen, seq, nullptr);
    if (!nack_reason::is_trim(frame.neth().nack_reason())) model_.release(seq);
  } else if (syndrome::is_ack(frame.aeth().syndrome())) {
    replies_.on_ack(seen, model_.locate_report(frame.psn()));
  }
  replies_.set_doubtful(false);
}

void ResponderJudge::on_sack(const SeenFrame& seen) {
  SackReport report(seen.frame, model_.locate_report(Psn(seen.frame.seth().cack_psn())));
  check_mpr(seen, report);
  check_penalty(seen);
  sacks_.prepare_for(report);
  if (has_diverged()) return;
  const Arrival* found = echo_.on_sack(seen, report);
  // Taking in the SACK may retire the record.
  const std::optional<Arrival> kept = found != nullptr ? std::optional(*found) : std::nullopt;
  const Arrival* cause = kept ? &*kept : nullptr;
  sacks_.on_sack(seen, report, cause);
  if (has_diverged()) return;
  replies_.on_sack(seen, report, cause);
  model_.shrink_to_fit();
  if (cause == nullptr) return;
  outcome_.on_sack_for(*cause);
  if (cause->empty && cause->is_new()) context_.exercise(Req::SEG_11);
  if (cause->wrapped && cause->is_new()) context_.exercise(Req::EV_14);
}

void ResponderJudge::check_mpr(const SeenFrame& seen, const SackReport& report) {
  const std::uint8_t mpr = seen.frame.seth().mpr();
  const Where where = seen.at("seth.mpr");
  if (attributes_ != nullptr && attributes_->dynamic_mpr) {
    context_.check(Req::MPR_04, mpr != 0, where, "mpr is 0, though dynamic MPR is on");
    if (last_mpr_ && mpr != last_mpr_) context_.exercise(Req::MPR_08);
    if (mpr != 0) model_.set_advertised_window(mpr * kPacketsPerMpr);
  } else if (attributes_ != nullptr || context_.lacks(Capability::kDynamicMpr)) {
    context_.check(Req::MPR_02, mpr == 0, where, "mpr is {}, though dynamic MPR is off", mpr);
  } else if (last_mpr_ && (mpr == 0) != (*last_mpr_ == 0)) {
    context_.breach(Req::MPR_04, where, "mpr went from {} to {}; it is always 0 without dynamic MPR, and never with it",
                    *last_mpr_, mpr);
  }
  last_mpr_ = mpr;

  const Seq offset = report.base - report.cack;
  const int highest = model_.static_window().value_or(kMaxWindow) - kBitmapBits + 1;
  context_.check(Req::SACK_11, offset >= 0 && offset <= highest, seen.at("seth.sack_offset"),
                 "sack_offset is {}, expected 0 to {}", offset, highest);
}

void ResponderJudge::check_penalty(const SeenFrame& seen) {
  if (attributes_ == nullptr || attributes_->responder_flow_control) return;
  const std::uint8_t penalty = seen.frame.cc_state().rcv_cwnd_pen();
  if (penalty == 0) return;
  context_.breach(Req::CC_13, seen.at("cc_state.rcv_cwnd_pen"),
                  "rcv_cwnd_pen is {}, though responder flow control is off for this QP", penalty);
}

[[gnu::noinline]] void ResponderJudge::on_nack(const SeenFrame& seen) {
  const std::uint8_t reason = seen.frame.neth().nack_reason();
  const Seq seq = model_.locate_report(Psn(seen.frame.neth().nack_psn()));
  const Arrival* cause = echo_.on_nack(seen, seq);
  replies_.on_nack(seen, seq, cause);
  if (reason == nack_reason::kUnexpectedEvent) {
    outcome_.on_unexpected_event(seen, seq);
    return on_end(seen.time());
  }

  const bool trimmed = cause != nullptr ? cause->is_trimmed() : nack_reason::is_trim(reason);
  if (trimmed || (nack_reason::is_trim(reason) && context_.settings().dscp)) return;
  if (reason == nack_reason::kOutOfWindow && cause != nullptr && cause->must_handle && cause->is_new() &&
      model_.static_window() && cause->seq <= cause->proven_cack + *model_.static_window()) {
    context_.breach(Req::WIN_02, seen.at("neth.nack_reason"),
                    "PSN {} ({}) is refused as out of window, but the window reached to {}", Psn(seq), cause->frame,
                    Psn(cause->proven_cack + *model_.static_window()));
  }
  if (cause != nullptr && cause->request_class != RequestClass::kBeyondWindow) {
    model_.refuse(seq);
  } else {
    model_.release(seq);
  }
  outcome_.on_refused(seq);
}

[[gnu::noinline]] void ResponderJudge::on_ack(const SeenFrame& seen) {
  const std::uint8_t code = seen.frame.aeth().syndrome();
  const Seq seq = model_.locate_report(seen.frame.psn());
  // A reply that should not have come has no right MSN.
  const auto is_due = [this, before = context_.listed()] { return context_.listed() == before; };
  if (syndrome::is_ack(code)) {
    if (!outcome_.on_ack(seen, seq)) {
      has_sent_false_ack_ = true;
      return;
    }
    // After one false PSN, an ACK still counts as a reply, but no longer proves what the device holds.
    if (has_sent_false_ack_) return replies_.on_ack(seen, seq);
    if (is_due()) msns_.on_ack(seen, seq);
    if (model_.anchored()) model_.prove_through(seq, seen.time());
    replies_.on_ack(seen, seq);
    immediates_.on_acknowledged(seen.time(), seq);
    if (host_) host_->placement.on_acknowledged(seen.time(), seq);
  } else if (syndrome::is_fatal(code)) {
    outcome_.on_nak(seen, seq);
    if (is_due()) msns_.on_nak(seen);
    immediates_.on_nak();
    if (!nak_syndrome_) nak_syndrome_ = code;
    on_failure(seen.time());
  }
}

void ResponderJudge::on_receive_posted(std::optional<std::uint64_t> id) {
  immediates_.on_receive_posted();
  host_->receives.on_posted(id);
}

void ResponderJudge::on_completion(Time time, const Completion& completion) {
  if (has_diverged()) return;
  host_->receives.on_completion(time, completion, outcome_.has_cause_for_nak());
  if (completion.status != CompletionStatus::kSuccess) return;
  if (const auto seq = immediates_.on_completion(time, completion)) {
    outcome_.on_completed(time, *seq);
    host_->placement.on_completed(*seq);
  }
}

void ResponderJudge::on_state(Time time, QpState state) {
  if (has_diverged()) return;
  outcome_.on_state(time, state);
  host_->receives.on_state(time, state);
  if (state == QpState::kError) on_failure(time);
}

[[gnu::noinline]] void ResponderJudge::on_failure(Time time) {
  if (host_) stopped_by_ = std::min(stopped_by_, context_.reacted_by(time));
  on_end(time);
}

void ResponderJudge::on_end(Time time) {
  if (std::exchange(ended_, true) || has_diverged()) return;
  replies_.on_end(time);
  immediates_.on_end(time);
  outcome_.on_end(time);
  model_.release_above(model_.proven_cack());
  if (host_) host_->placement.on_end();
}

[[gnu::noinline]] void ResponderJudge::finish(Time end) {
  on_end(end);
  if (!has_diverged()) immediates_.finish();
  outcome_.finish(end);
  echo_.finish();
}

}  // namespace mrcheck
