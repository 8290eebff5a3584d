#include "spec/judge/responder/outcome_monitor.h"

#include <algorithm>

namespace mrcheck {

void OutcomeMonitor::on_arrival(const Arrival& arrival, const SeenFrame& seen) {
  if (arrival.is_probe()) return;
  latest_seq_ = arrival.seq;
  latest_time_ = arrival.time;
  if (context_.in_run()) latest_ = arrival;
  if (arrival.request_class == RequestClass::kPlainRc) plain_rc_ = arrival;
  // A responder may object to fields that disagree within a message, which an overridden field can bring about.
  if (seen.event.fault == Injected::kRewrite && arrival.is_new()) any_nak_fits_ = true;
  may_refuse_message_ = may_refuse_message_ || (arrival.message_overruns && arrival.is_new());
  if (arrival.request_class == RequestClass::kFatal) {
    any_nak_fits_ = any_nak_fits_ || fatal_.has_value();
    if (!fatal_) fatal_ = arrival;
  }
  if (context_.in_run() && !lowest_cack_at_fault_ && has_cause_for_nak())
    lowest_cack_at_fault_ = highest_ack_ ? highest_ack_->seq : model_.lowest() - 1;
  // The NAK may wait until every earlier packet is in.
  if (fatal_ && fatal_->must_handle && fatal_deadline_ == kNever && model_.sure_cack() + 1 >= fatal_->seq && !nak_) {
    fatal_deadline_ = context_.reacted_by(arrival.time);
  }
}

bool OutcomeMonitor::has_cause_for_nak() const {
  return fatal_ || plain_rc_ || nak_ || any_nak_fits_ || may_refuse_message_ || immediates_.may_lack_receive() ||
         immediates_.may_be_over_limit() || immediates_.may_have_overflowed();
}

bool OutcomeMonitor::on_ack(const SeenFrame& seen, Seq seq) {
  const Where where = seen.at("bth.psn");
  if (fatal_ && seq >= fatal_->seq &&
      ((!any_nak_fits_ && fatal_->must_handle) || model_.is_surely_refused(fatal_->seq))) {
    context_.breach(fatal_->rule, where, "the ACK covers PSN {}, but that request ({}) had to be refused",
                    Psn(fatal_->seq), fatal_->frame);
    fatal_->must_handle = false;
    fatal_deadline_ = kNever;
    return true;
  }
  if (plain_rc_ && seq >= plain_rc_->seq && model_.slot(plain_rc_->seq) != nullptr &&
      model_.slot(plain_rc_->seq)->copies == 1) {
    context_.breach(Req::ERR_02, where, "the ACK covers PSN {}, a plain RC request ({})", Psn(plain_rc_->seq),
                    plain_rc_->frame);
  }
  if (!model_.anchored()) return true;
  const Seq hole = model_.possible_cack() + 1;
  if (seq >= hole) {
    Req rule = Req::ACK_02;
    model_.for_each_copy(hole, [&](const Arrival& copy) {
      const bool is_rejected = copy.is_trimmed() || copy.request_class == RequestClass::kInvalid;
      if (seq == hole && is_rejected) rule = copy.rule_if_acted_on();
    });
    context_.breach(rule, where, "the ACK is for PSN {}, but PSN {} has not been received", Psn(seq), Psn(hole));
    return false;
  }
  if (model_.highest() > seq || latest_seq_ < seq) context_.exercise(Req::ACK_02);
  check_against_highest(seen, seq);
  return true;
}

void OutcomeMonitor::check_against_highest(const SeenFrame& seen, Seq seq) {
  if (highest_ack_ && seq < highest_ack_->seq && seen.time() > context_.reacted_by(highest_ack_->time)) {
    // ACKs may overtake each other, but not by more than the reaction time.
    context_.breach(Req::ACK_02, seen.at("bth.psn"), "the ACK is for PSN {}, but cack_psn had reached {}", Psn(seq),
                    Psn(highest_ack_->seq));
  } else if (context_.in_run() && highest_ack_ && seq == highest_ack_->seq && seq < model_.proven_cack() &&
             !has_cause_for_nak() && !context_.excuses_silence &&
             model_.is_proven(seq + 1, seen.time() - (context_.reacted_by(Time{}) - Time{}))) {
    // ACKs may trail the SACKs while they move on, and stay behind a request that is going to be refused (§7.2).
    context_.breach(Req::ACK_02, seen.at("bth.psn"), "the ACK is for PSN {}, but cack_psn had long passed that",
                    Psn(seq));
  }
  if (!highest_ack_ || seq > highest_ack_->seq) highest_ack_ = {seq, seen.time()};
}

void OutcomeMonitor::on_nak(const SeenFrame& seen, Seq seq) {
  const std::uint8_t code = seen.frame.aeth().syndrome();
  if (lowest_cack_at_fault_) check_nak_psn(seen, seq);
  if (nak_) return;
  fatal_deadline_ = deadline_despite_nack_ = kNever;
  const bool refuses_message = may_refuse_message_ && code == syndrome::kRemoteAccess;
  if (fatal_ && !refuses_message) return check_deserved_nak(seen, seq);

  const auto obeys = [&](Req rule, std::uint8_t expected, std::string_view cause) {
    nak_ = {rule, seen.time()};
    context_.check(rule, code == expected, seen.at("aeth.syndrome"), "the syndrome is {:#04x}, expected {:#04x} for {}",
                   code, expected, cause);
  };
  if (refuses_message) {
    obeys(Req::ERR_04, syndrome::kRemoteAccess, "a message that runs past its region");
  } else if (plain_rc_) {
    context_.took(reading::PlainRcOpcode::kNak, Req::ERR_02, seen.at());
    plain_rc_.reset();
    obeys(Req::ERR_02, syndrome::kInvalidRequest, "a plain RC opcode");
  } else if (immediates_.may_lack_receive() &&
             (code == syndrome::kRemoteOperation || !immediates_.may_be_over_limit())) {
    obeys(Req::ERR_09, syndrome::kRemoteOperation, "a WriteIMM with no receive posted");
  } else if (immediates_.may_be_over_limit()) {
    obeys(Req::ERR_08, syndrome::kInvalidRequest, "more WriteIMMs than the limit");
  } else if (context_.in_run() && !any_nak_fits_ && !excused_ && !immediates_.may_have_overflowed()) {
    report_undeserved(seen.at("aeth.syndrome"), fmt::format("NAK {:#04x}", code), seq);
  }
  excused_ = true;
}

// The reading nak-psn allows the faulty request, cack_psn and the PSN after it. A NAK acknowledges all that is below
// its PSN, so it must not pass the first request that is sure to be faulty, unless it names another.
void OutcomeMonitor::check_nak_psn(const SeenFrame& seen, Seq seq) {
  bool may_be_faulty =
      immediates_.is_pending(seq) && (immediates_.may_lack_receive() || immediates_.may_be_over_limit());
  const auto consider = [&](const Arrival& copy) {
    may_be_faulty = may_be_faulty || copy.request_class == RequestClass::kFatal ||
                    copy.request_class == RequestClass::kPlainRc || copy.message_overruns || any_nak_fits_ ||
                    copy.rule == Req::ERR_18;
  };
  model_.for_each_copy(seq, consider);
  if (fatal_ && fatal_->seq == seq) consider(*fatal_);
  Seq highest = model_.possible_cack() + 1;
  if (fatal_ && model_.is_surely_refused(fatal_->seq)) highest = std::min(highest, fatal_->seq);
  context_.check(Req::ACK_05, may_be_faulty || (seq >= *lowest_cack_at_fault_ && seq <= highest), seen.at("bth.psn"),
                 "the NAK has PSN {}, expected that of the faulty request, or one from {} to {}", Psn(seq),
                 Psn(*lowest_cack_at_fault_), Psn(highest));
}

// Table 7-3 leaves the cause to the vendor. But this NACK is no transport NAK, and does not stand in for one (§7.2.1).
[[gnu::noinline]] void OutcomeMonitor::on_unexpected_event(const SeenFrame& seen, Seq seq) {
  if (!context_.in_run() || excused_) return;
  if (fatal_ && fatal_->seq == seq && fatal_deadline_ >= seen.time()) deadline_despite_nack_ = fatal_deadline_;
  if (!has_cause_for_nak())
    context_.findings().doubt(
        fmt::format("the device gave up with UNEXP_EVENT in {}, for no known cause", seen.event.id));
}

void OutcomeMonitor::on_completed(Time time, Seq seq) {
  if (!fatal_ || seq < fatal_->seq || !model_.is_surely_refused(fatal_->seq)) return;
  for (const Req rule : {fatal_->rule, Req::WIMM_01}) {
    context_.breach(rule, {time}, "the WriteIMM at PSN {} completed, though PSN {} ({}) had to be refused", Psn(seq),
                    Psn(fatal_->seq), fatal_->frame);
  }
}

void OutcomeMonitor::finish(Time end) {
  if (deadline_despite_nack_ >= end || context_.excuses_silence) return;
  context_.breach(fatal_->rule, {deadline_despite_nack_}, "PSN {} ({}) drew a NACK with UNEXP_EVENT, but no NAK",
                  Psn(fatal_->seq), fatal_->frame);
}

void OutcomeMonitor::check_deserved_nak(const SeenFrame& seen, Seq seq) {
  const std::uint8_t code = seen.frame.aeth().syndrome();
  // A capture does not show a bad key or address, which may be what the NAK is for.
  const bool is_for_it = context_.in_run() || (seq == fatal_->seq && fatal_->rule == Req::ERR_02);
  nak_ = {fatal_->rule, seen.time()};
  const bool fits =
      fatal_->syndrome == 0 || any_nak_fits_ || !is_for_it ? syndrome::is_fatal(code) : code == fatal_->syndrome;
  context_.check(fatal_->rule, fits, seen.at("aeth.syndrome"), "the syndrome is {:#04x}, expected {:#04x} for {}", code,
                 fatal_->syndrome, fatal_->frame);
  if (!fatal_->out_of_order || any_nak_fits_ || !fatal_->must_handle) return;
  if (model_.possible_cack() + 1 < fatal_->seq) {
    context_.hint(reading::NakAboveHole::kImmediate);
  } else if (latest_time_ > context_.reacted_by(fatal_->time)) {
    context_.hint(reading::NakAboveHole::kDeferred);
  }
}

void OutcomeMonitor::report_undeserved(const Where& where, std::string_view what, std::optional<Seq> seq) {
  excused_ = true;
  if (!latest_) return;
  Arrival cause = *latest_;
  if (seq && *seq != cause.seq && cause.is_new()) {
    model_.for_each_copy(*seq, [&](const Arrival& copy) { cause = copy.time > cause.time ? cause : copy; });
  }
  Req rule = cause.rule_if_acted_on();
  if (cause.is_new() && immediates_.is_pending(cause.seq) && cause.out_of_order) rule = Req::WIMM_03;
  if (cause.is_new() && cause.empty) rule = Req::SEG_11;
  if (rule == Req::WIN_02 && cause.out_of_order)
    context_.breach(Req::SEG_08, where, "{} for a packet out of order", what);
  context_.breach(rule, where, "{} ends the connection, though PSN {} ({}) gives no cause for that", what,
                  Psn(cause.seq), cause.frame);
}

void OutcomeMonitor::on_refused(Seq seq) {
  if (!fatal_ || seq > fatal_->seq) return;
  fatal_deadline_ = kNever;
  if (seq == fatal_->seq) fatal_->must_handle = false;
}

void OutcomeMonitor::on_sack_for(const Arrival& cause) {
  check_overdue(cause.time);
  if (plain_rc_ && plain_rc_->must_handle && cause.time > context_.reacted_by(plain_rc_->time) &&
      !plain_rc_->out_of_order) {
    context_.took(reading::PlainRcOpcode::kSilent, Req::ERR_02, {cause.time});
    context_.exercise(Req::ERR_02);
    plain_rc_->must_handle = false;
  }
}

void OutcomeMonitor::on_state(Time time, QpState state) {
  if (nak_ && time > context_.reacted_by(nak_->second)) {
    context_.check(nak_->first, state == QpState::kError, {time}, "the QP is still up after its fatal NAK");
  } else if (state == QpState::kError && !nak_ && !fatal_ && !plain_rc_ && !any_nak_fits_ && !excused_ &&
             !immediates_.may_lack_receive() && !immediates_.may_be_over_limit() &&
             !immediates_.may_have_overflowed()) {
    report_undeserved({time}, "the QP's move to ERROR", std::nullopt);
  }
}

void OutcomeMonitor::check_overdue(Time alive_at) {
  if (fatal_deadline_ >= alive_at || context_.excuses_silence || excused_) return;
  context_.breach(fatal_->rule, {fatal_deadline_}, "PSN {} ({}) had to be refused, but drew no NAK", Psn(fatal_->seq),
                  fatal_->frame);
  fatal_->must_handle = false;
  fatal_deadline_ = kNever;
}

void OutcomeMonitor::on_end(Time end) {
  if (context_.in_run()) check_overdue(end);
  excused_ = true;
}

}  // namespace mrcheck
