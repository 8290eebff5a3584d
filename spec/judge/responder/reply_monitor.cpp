#include "spec/judge/responder/reply_monitor.h"

#include <algorithm>

namespace mrcheck {

[[gnu::noinline]] void ReplyMonitor::owe(const OwedReply& reply) {
  if (owed_replies_.size() < kMaxOwedReplies) owed_replies_.push_back(reply);
}

void ReplyMonitor::owe(Owed owed, Req rule, const Arrival& arrival) {
  owe({owed, rule, arrival.seq, arrival.frame, arrival.must_handle ? context_.reacted_by(arrival.time) : kNever});
}

void ReplyMonitor::on_arrival(const Arrival& arrival) {
  if (ended_) return;
  if (context_.settings().timing) note_as_cause(arrival);
  switch (arrival.request_class) {
    case RequestClass::kNew:
    case RequestClass::kDuplicate: on_data(arrival); break;
    case RequestClass::kTrimmed: on_trimmed(arrival); break;
    case RequestClass::kProbe:
      owe(Owed::kProbeReply, answered_plain_probe_ ? arrival.rule : Req::PROBE_01, arrival);
      break;
    case RequestClass::kBeyondWindow:
      if (arrival.must_handle && model_.static_window() &&
          arrival.seq <= model_.proven_cack() + 2 * *model_.static_window() &&
          model_.possible_cack() == model_.proven_cack()) {
        owe(Owed::kWindowNack, Req::WIN_03, arrival);
      }
      break;
    case RequestClass::kBeforeFirst:
      if (arrival.must_handle && arrival.ack_request && model_.proven_cack() - arrival.seq <= kMaxWindow) {
        owe(Owed::kBeforeFirstReply, Req::WIN_04, arrival);
      }
      break;
    default: break;
  }
}

// IBTA lets a responder acknowledge whatever it has in order, and §7.5.2 lets it send a SACK for any packet.
void ReplyMonitor::note_as_cause(const Arrival& arrival) {
  const bool follows_unseen = !last_arrival_ && !context_.in_run();
  const Time answered_by = context_.reacted_by(arrival.time);
  if (follows_unseen || (arrival.is_new() ? !arrival.out_of_order : !arrival.is_probe()))
    other_acks_until_ = answered_by;
  if (follows_unseen || !arrival.is_new() || arrival.ack_request || arrival.marked || arrival.rtx) {
    other_sacks_until_ = answered_by;
  } else if (last_arrival_) {
    other_sacks_until_ = context_.reacted_by(*last_arrival_);
  }
  last_arrival_ = arrival.time;
}

void ReplyMonitor::on_data(const Arrival& arrival) {
  const bool known_duplicate = arrival.is_duplicate() && model_.is_proven(arrival.seq, arrival.time);
  if (arrival.marked) owe(Owed::kAnySack, Req::SACK_03, arrival);
  if (arrival.rtx) owe(Owed::kAnySack, Req::SACK_04, arrival);
  if (arrival.ack_request) {
    // Below cack_psn the transport ACK is the must; above it the SACK is the only answer there is.
    const bool below = known_duplicate && arrival.seq <= model_.proven_cack();
    owe(Owed::kAnySack, known_duplicate && !below ? Req::WIN_05 : Req::SACK_02, arrival);
    if (below) owe(Owed::kAck, Req::WIN_05, arrival);
  }
  // In a capture, its ACK may pass before a SACK has told us which QP the ACKs are for.
  if (arrival.ack_request && arrival.is_new() && (context_.in_run() || sacked_through_) &&
      waiting_.size() < kMaxOwedReplies) {
    waiting_.push_back({arrival.seq, arrival.frame, arrival.out_of_order, arrival.must_handle});
    if (arrival.out_of_order && arrival.must_handle) owe(Owed::kEarlyAck, Req::ACK_01, arrival);
  }
  if (!waiting_.empty()) promote_waiting(arrival.time);
}

[[gnu::noinline]] void ReplyMonitor::on_trimmed(const Arrival& arrival) {
  if (!owes_trim_nacks_ && context_.settings().claims) return;
  if (!model_.may_hold(arrival.seq) || !model_.anchored()) {
    const bool is_due = arrival.must_handle && owes_trim_nacks_ && model_.anchored();
    const Time deadline = is_due ? context_.reacted_by(arrival.time) : kNever;
    owe({Owed::kTrimNack, Req::TRIM_02, arrival.seq, arrival.frame, deadline});
  } else if (arrival.must_handle && arrival.seq <= model_.proven_cack()) {
    owe(Owed::kDuplicateTrimNack, Req::TRIM_02, arrival);
  }
}

[[gnu::noinline]] void ReplyMonitor::promote_waiting(Time now) {
  const bool no_holes = model_.sure_cack() >= model_.highest();
  std::erase_if(waiting_, [&](Waiting& request) {
    if (request.seq > model_.sure_cack()) return false;
    const Time deadline = request.must_handle ? context_.reacted_by(now) : kNever;
    const bool first_time = std::exchange(request.needs_ack, false);
    if (first_time && acked_through_ < request.seq)
      owe({Owed::kAck, Req::ACK_01, request.seq, request.frame, deadline});
    if (!request.overtook || sacked_through_ >= request.seq) return true;
    if (no_holes || first_time) {
      owe({no_holes ? Owed::kSackThrough : Owed::kEarlyFollowUp, Req::SACK_05, request.seq, request.frame, deadline});
    }
    return no_holes;
  });
}

// One reply answers one of several like requests. It is credited in the way that is kindest to the device: first to a
// request whose deadline it meets, then to an overdue one, and last to one that the device was allowed to drop.
template <class Fits>
std::vector<ReplyMonitor::OwedReply>::iterator ReplyMonitor::best_match(Time now, Fits fits) {
  const auto rank = [&](const OwedReply& reply) {
    return std::pair{!fits(reply) ? 3 : reply.deadline == kNever ? 2 : reply.deadline >= now ? 0 : 1, reply.deadline};
  };
  const auto best = std::ranges::min_element(owed_replies_, {}, rank);
  return best != owed_replies_.end() && fits(*best) ? best : owed_replies_.end();
}

template <class Settles>
void ReplyMonitor::settle(const SeenFrame& seen, std::optional<Seq> trigger, Settles settles) {
  std::erase_if(owed_replies_, [&](const OwedReply& reply) {
    if (!settles(reply)) return false;
    if (seen.time() > reply.deadline && reply.owed <= Owed::kTrimNack && context_.in_run()) {
      context_.findings().doubt(
          fmt::format("{} answers {} later than the declared reaction_time allows", seen.event.id, reply.frame));
    }
    // In a capture some SACK follows any packet, so it has to name this one or to have met a deadline.
    const bool is_timely = reply.deadline != kNever && seen.time() <= reply.deadline;
    if (reply.owed != Owed::kAnySack || context_.in_run() || trigger == reply.seq || is_timely)
      on_met(reply, seen.at());
    return true;
  });
}

void ReplyMonitor::on_sack(const SeenFrame& seen, const SackReport& report, const Arrival* cause) {
  sacked_through_ = std::max(sacked_through_.value_or(report.cack), report.cack);
  if (!owed_replies_.empty()) settle_by_sack(seen, report, cause);
  if (!waiting_.empty() && !ended_) promote_waiting(seen.time());
}

[[gnu::noinline]] void ReplyMonitor::settle_by_sack(const SeenFrame& seen, const SackReport& report,
                                                    const Arrival* cause) {
  if (cause != nullptr) expire(cause->time);
  const auto probe = best_match(seen.time(), [&](const OwedReply& reply) {
    return reply.owed == Owed::kProbeReply && seen.frame.seth().pr() != 0 &&
           (cause == nullptr || cause->seq == reply.seq);
  });
  const std::uint64_t answered_probe = probe != owed_replies_.end() ? probe->frame.number : 0;
  settle(seen, report.trigger, [&](const OwedReply& reply) {
    switch (reply.owed) {
      case Owed::kAnySack: return true;
      case Owed::kSackThrough:
      case Owed::kEarlyFollowUp: return report.cack >= reply.seq;
      case Owed::kProbeReply: return reply.frame.number == answered_probe;
      case Owed::kBeforeFirstReply: return cause != nullptr && cause->request_class == RequestClass::kBeforeFirst;
      default: return false;
    }
  });
}

void ReplyMonitor::on_nack(const SeenFrame& seen, Seq seq, const Arrival* cause) {
  const std::uint8_t reason = seen.frame.neth().nack_reason();
  if (nack_reason::is_trim(reason) && cause != nullptr && context_.settings().timing &&
      seen.time() <= context_.reacted_by(cause->time)) {
    context_.exercise(Req::TRIM_05);
  }
  // A packet that was turned away owes nothing else, and neither do those that wait for it.
  std::erase_if(owed_replies_, [&](const OwedReply& reply) {
    if (nack_reason::is_trim(reason) || reply.seq < seq) return false;
    // Their turn comes again with the next copy.
    if (reply.owed == Owed::kAck && reply.rule == Req::ACK_01)
      waiting_.push_back({reply.seq, reply.frame, true, reply.deadline != kNever});
    if (reply.owed == Owed::kAck || reply.owed == Owed::kSackThrough || reply.owed == Owed::kEarlyFollowUp) return true;
    return reply.seq == seq && (reply.owed == Owed::kAnySack || reply.owed == Owed::kEarlyAck);
  });
  if (!nack_reason::is_trim(reason))
    std::erase_if(waiting_, [&](const Waiting& request) { return request.seq == seq; });

  const auto owed = best_match(seen.time(), [&](const OwedReply& reply) {
    return Psn(reply.seq) == Psn(seq) &&
           (reply.owed == Owed::kTrimNack || reply.owed == Owed::kDuplicateTrimNack || reply.owed == Owed::kWindowNack);
  });
  if (owed == owed_replies_.end()) return;
  // A shortage says nothing of how the responder treats a packet beyond its window.
  if (owed->owed == Owed::kWindowNack && reason != nack_reason::kOutOfWindow) {
    owed_replies_.erase(owed);
    return;
  }
  if (owed->owed == Owed::kTrimNack && owed->deadline != kNever && !nack_reason::is_trim(reason) && cause != nullptr &&
      cause->is_trimmed()) {
    context_.breach(Req::TRIM_02, seen.at("neth.nack_reason"), "the reason is {:#04x}, but the packet ({}) was trimmed",
                    reason, owed->frame);
  }
  if (owed->owed == Owed::kTrimNack && seen.time() > owed->deadline && can_tell_lateness()) {
    context_.breach(Req::TRIM_05, seen.at(), "the NACK for {} left after the declared reaction time", owed->frame);
  }
  on_met(*owed, seen.at());
  owed_replies_.erase(owed);
}

void ReplyMonitor::on_ack(const SeenFrame& seen, Seq seq) {
  acked_through_ = std::max(acked_through_.value_or(seq), seq);
  settle(seen, std::nullopt, [&](const OwedReply& reply) {
    if (reply.owed == Owed::kEarlyAck) return seq < reply.seq && seen.time() <= reply.deadline;
    return reply.owed == Owed::kAck && seq >= reply.seq;
  });
  std::erase_if(owed_replies_,
                [&](const OwedReply& reply) { return reply.owed == Owed::kEarlyAck && seq >= reply.seq; });
  for (const Waiting& request : waiting_) {
    if (request.needs_ack && request.seq <= seq && !is_doubtful_) context_.exercise(Req::ACK_01);
  }
  if (!waiting_.empty() && !ended_) promote_waiting(seen.time());
}

[[gnu::noinline]] void ReplyMonitor::on_end(Time time) {
  ended_ = true;
  if (context_.in_run()) expire(time);
  owed_replies_.clear();
  waiting_.clear();
}

void ReplyMonitor::expire(Time alive_at) {
  std::erase_if(owed_replies_, [&](const OwedReply& reply) {
    // These two name their cause, so in a run they can be waited for to the end, and are then late rather than missing.
    const bool may_yet_come =
        !ended_ && context_.in_run() && (reply.owed == Owed::kTrimNack || reply.owed == Owed::kProbeReply);
    if (reply.deadline >= alive_at || may_yet_come) return false;
    if (!context_.excuses_silence) on_missed(reply);
    return true;
  });
}

void ReplyMonitor::on_met(const OwedReply& reply, const Where& where) {
  if (is_doubtful_) return;
  has_met_a_deadline_ = has_met_a_deadline_ || (reply.deadline != kNever && where.time <= reply.deadline);
  switch (reply.owed) {
    case Owed::kEarlyFollowUp:
      if (context_.settings().timing && where.time > other_sacks_until_)
        context_.hint(reading::AckRequestFollowUp::kUpToRequest);
      break;
    case Owed::kEarlyAck:
      if (where.time > other_acks_until_) context_.hint(reading::AckAboveHole::kImmediate);
      return;
    case Owed::kWindowNack: return context_.took(reading::BeyondWindow::kNack, reply.rule, where);
    case Owed::kDuplicateTrimNack: context_.took(reading::TrimmedDuplicate::kNack, reply.rule, where); break;
    case Owed::kBeforeFirstReply: return context_.took(reading::BeforeFirstPsn::kAcknowledged, reply.rule, where);
    case Owed::kProbeReply:
      answered_plain_probe_ = answered_plain_probe_ || reply.rule == Req::PROBE_01;
      if (reply.rule != Req::PROBE_01) context_.exercise(Req::PROBE_01);
      if (reply.deadline != kNever && can_tell_lateness()) {
        context_.check(Req::PROBE_07, where.time <= reply.deadline, where,
                       "the reply to the probe in {} took longer than the declared reaction time", reply.frame);
      }
      break;
    default: break;
  }
  context_.exercise(reply.rule);
}

void ReplyMonitor::on_missed(const OwedReply& reply) {
  const Where where{reply.deadline};
  const Psn psn(reply.seq);
  switch (reply.owed) {
    case Owed::kAnySack: return context_.breach(reply.rule, where, "PSN {} ({}) drew no SACK", psn, reply.frame);
    case Owed::kSackThrough:
      return context_.breach(reply.rule, where,
                             "PSN {} ({}) had AckReq and overtook others, and no SACK came once they had all arrived",
                             psn, reply.frame);
    case Owed::kAck:
      return context_.breach(reply.rule, where, "PSN {} ({}) had AckReq and drew no transport ACK", psn, reply.frame);
    case Owed::kProbeReply: return context_.breach(reply.rule, where, "the probe in {} was not answered", reply.frame);
    case Owed::kTrimNack:
      return context_.breach(reply.rule, where, "the trimmed PSN {} ({}) drew no NACK", psn, reply.frame);
    case Owed::kEarlyFollowUp: return context_.took(reading::AckRequestFollowUp::kNoHoles, reply.rule, where);
    case Owed::kEarlyAck: return context_.hint(reading::AckAboveHole::kDeferred);
    case Owed::kWindowNack: return context_.took(reading::BeyondWindow::kSilent, reply.rule, where);
    case Owed::kDuplicateTrimNack: return context_.took(reading::TrimmedDuplicate::kSilent, reply.rule, where);
    case Owed::kBeforeFirstReply: return context_.took(reading::BeforeFirstPsn::kSilent, reply.rule, where);
  }
}

}  // namespace mrcheck
