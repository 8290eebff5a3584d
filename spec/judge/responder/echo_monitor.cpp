#include "spec/judge/responder/echo_monitor.h"

#include <algorithm>

namespace mrcheck {
namespace {

using reading::EntropyHalves;

// Bit 2 * order + label for each pair of readings under which `entropy` echoes the request.
unsigned echo_readings(const Arrival& request, std::uint32_t entropy) {
  const auto fitting = [&](EntropyHalves order) {
    const Entropy echoed = Entropy::unpack(entropy, order);
    if (echoed.port != request.entropy.port) return 0U;
    return ((echoed.label == request.entropy.label ? 1U : 0U) | (echoed.label == request.outer_label ? 2U : 0U))
           << (2 * index_of(order));
  };
  return fitting(EntropyHalves::kPortHigh) | fitting(EntropyHalves::kPortLow);
}

bool echoes(const Arrival& request, std::uint32_t entropy) { return echo_readings(request, entropy) != 0; }

template <class Visit>
void for_each_stray(const ReceiveModel& model, Visit visit) {
  for (std::int64_t at = model.strays().begin(); at < model.strays().end(); ++at) visit(*model.strays().find(at));
}

}  // namespace

EchoMonitor::EchoMonitor(CheckContext& context, ReceiveModel& model, const QpAttributes* attributes)
    : context_(context),
      model_(model),
      timestamps_(context, attributes != nullptr && attributes->peer_service_time),
      owes_trim_nacks_(context.owes_trim_nacks(attributes)) {}

bool EchoMonitor::has_seen_every_cause(const SeenFrame& reply) const {
  return context_.in_run() || (first_arrival_ && reply.time() > context_.reacted_by(*first_arrival_));
}

void EchoMonitor::on_arrival(const Arrival& arrival) {
  if (!first_arrival_) first_arrival_ = arrival.time;
  if (arrival.is_trimmed()) {
    last_trimmed_ = arrival;
    if (!owes_trim_nacks_) remember_trim(arrival);
  }
  if (arrival.is_probe()) unanswered_probe_ = arrival;
}

template <class Fits>
bool EchoMonitor::keep(Fits fits) {
  return candidates_.size() == 1 ? fits(*candidates_.front()) : keep_of_several(fits);
}

template <class Fits>
[[gnu::noinline]] bool EchoMonitor::keep_of_several(Fits fits) {
  if (std::ranges::none_of(candidates_, [&](const Arrival* request) { return fits(*request); })) return false;
  std::erase_if(candidates_, [&](const Arrival* request) { return !fits(*request); });
  return true;
}

const Arrival* EchoMonitor::on_sack(const SeenFrame& seen, SackReport& report) {
  if (!report.trigger) return on_probe_reply(seen, report);
  if (!trims_.empty() && may_answer_a_trim(seen, report)) {
    report.trigger.reset();
    return nullptr;
  }

  const Seq trigger = *report.trigger;
  candidates_.clear();
  model_.for_each_copy(trigger, [&](const Arrival& copy) { candidates_.push_back(&copy); });
  const bool has_slot = !candidates_.empty();
  bool out_of_reach = false;
  for_each_stray(model_, [&](const Arrival& stray) {
    if (stray.is_probe()) return;
    // Sixteen bits cannot name an old duplicate, so then any offset goes.
    const bool too_far = std::abs(stray.seq - report.cack) > INT16_MAX;
    if (stray.seq == trigger || (too_far && echoes(stray, seen.frame.seth().entropy()))) {
      candidates_.push_back(&stray);
      out_of_reach = out_of_reach || too_far;
    }
  });
  if (candidates_.empty()) {
    report_missing_trigger(seen, report);
    report.trigger.reset();
    return nullptr;
  }
  if (out_of_reach) {
    report.trigger.reset();
    if (!has_slot) check_not_far_ahead(seen);
  }
  // Older copies of a PSN that lost its slot are forgotten, but a SACK for one of them would be long overdue.
  if (has_slot ? !model_.knows_every_copy(trigger, seen.frame.bth().rtx() != 0)
               : model_.forgot_strays() || (!has_matched_ && !context_.in_run()))
    return nullptr;

  if (const Arrival* real = find_other_cause(seen.frame.seth().entropy(), sack_has_echoed_)) {
    if (real->is_probe()) {
      context_.breach(Req::PROBE_01, seen.at("seth.pr"), "the SACK for the probe in {} does not have pr set",
                      real->frame);
    } else {
      has_named_wrong_trigger_ = true;
      context_.breach(Req::SACK_08, seen.at("seth.ack_psn_offset"),
                      "ack_psn_offset is {}, expected {}: the SACK answers PSN {} in {}", trigger - report.cack,
                      real->seq - report.cack, Psn(real->seq), real->frame);
    }
    report.trigger.reset();
    return nullptr;
  }
  // An offset that was wrong before may name another request by chance, whose fields the SACK need not copy.
  if (has_named_wrong_trigger_) {
    report.trigger.reset();
    return nullptr;
  }
  context_.exercise(Req::SACK_08);
  return check_copied_fields(seen);
}

// §6.3.1, rule 6. Half-way round, a PSN may be taken for an old duplicate, and so has another rule.
[[gnu::noinline]] void EchoMonitor::check_not_far_ahead(const SeenFrame& seen) {
  const auto is_ahead = [](const Arrival* request) { return request->rule == Req::WIN_03; };
  if (!context_.in_run() || model_.forgot_strays() || !std::ranges::all_of(candidates_, is_ahead)) return;
  context_.breach(Req::WIN_03, seen.at("seth.entropy"), "the SACK answers PSN {} ({}), which is beyond the window",
                  Psn(candidates_.front()->seq), candidates_.front()->frame);
}

// A reply that names the wrong packet makes every copied field look wrong. It is told from a wrong echo by a request
// that has the echoed entropy, and that came after the named one unless the echo has proved right before.
const Arrival* EchoMonitor::find_other_cause(std::uint32_t entropy, bool trust_echo) {
  for (const Arrival* request : candidates_) {
    if (echoes(*request, entropy)) return nullptr;
  }
  const Time named = (*std::ranges::max_element(candidates_, {}, &Arrival::time))->time;
  return model_.find_recent(
      [&](const Arrival& request) { return (trust_echo || request.time > named) && echoes(request, entropy); });
}

[[gnu::noinline]] void EchoMonitor::remember_trim(const Arrival& trimmed) {
  constexpr std::size_t kMaxTrims = 64;
  std::erase_if(trims_, [&](const Arrival& older) { return context_.reacted_by(older.time) < trimmed.time; });
  if (trims_.size() == kMaxTrims) trims_.erase(trims_.begin());
  trims_.push_back(trimmed);
}

// §7.5.3 lets a responder without trim NACKs answer a trim with a SACK, and does not say what that SACK copies.
//  1. If no whole packet explains the SACK, a trim does if the SACK names it or returns its entropy.
//  2. If one does, the SACK may still be for a recent trim whose entropy or timestamp it returns. The whole packet may
//     then be in the device's pipeline yet, so the SACK must not count as its acknowledgement.
[[gnu::noinline]] bool EchoMonitor::may_answer_a_trim(const SeenFrame& seen, const SackReport& report) {
  const std::uint32_t entropy = seen.frame.seth().entropy();
  bool has_own_trigger = false;
  bool names_a_trim = false;
  model_.for_each_copy(*report.trigger, [&](const Arrival& copy) {
    names_a_trim = names_a_trim || copy.is_trimmed();
    has_own_trigger = has_own_trigger || (!copy.is_trimmed() && echoes(copy, entropy));
  });
  if (!has_own_trigger) {
    const bool explained = names_a_trim || std::ranges::any_of(trims_, [&](const Arrival& trimmed) {
                             return *report.trigger == trimmed.seq || echoes(trimmed, entropy);
                           });
    if (explained) context_.exercise(Req::TRIM_09);
    return explained;
  }
  // Without a declared reaction time, a trim is recent until cack_psn has passed its packet.
  const auto is_recent = [&](const Arrival& trimmed) {
    return context_.settings().timing ? seen.time() <= context_.reacted_by(trimmed.time) : trimmed.seq > report.cack;
  };
  return std::ranges::any_of(trims_, [&](const Arrival& trimmed) {
    const StampedExchange exchange{trimmed.stamp, seen.frame.cc_state().tx_timestamp(), seen.time() - trimmed.time,
                                   trimmed.frame, stamp_resolution(context_)};
    return is_recent(trimmed) &&
           (trimmed.stamp.present ? timestamps_.fits(exchange, PacketKind::kSack) : echoes(trimmed, entropy));
  });
}

[[gnu::noinline]] void EchoMonitor::report_missing_trigger(const SeenFrame& seen, const SackReport& report) {
  const Seq trigger = *report.trigger;
  const bool named_initial_cack = trigger == report.cack && model_.is_before_first(trigger);
  if (unanswered_probe_ && echoes(*unanswered_probe_, seen.frame.seth().entropy()) &&
      seen.time() <= context_.reacted_by(unanswered_probe_->time) && context_.settings().timing) {
    context_.breach(Req::PROBE_01, seen.at("seth.pr"), "the SACK for the probe in {} does not have pr set",
                    unanswered_probe_->frame);
  } else if (model_.knows_every_copy(trigger, seen.frame.bth().rtx() != 0) && !named_initial_cack) {
    has_named_wrong_trigger_ = true;
    context_.breach(Req::SACK_08, seen.at("seth.ack_psn_offset"),
                    "ack_psn_offset is {}, which names PSN {}; no such packet has arrived", trigger - report.cack,
                    Psn(trigger));
  }
}

[[gnu::noinline]] const Arrival* EchoMonitor::on_probe_reply(const SeenFrame& seen, const SackReport& report) {
  const auto id = static_cast<std::uint16_t>(seen.frame.seth().ack_psn_offset());
  candidates_.clear();
  for_each_stray(model_, [&](const Arrival& stray) {
    if (stray.is_probe() && stray.seq == id) candidates_.push_back(&stray);
  });
  const std::optional<Arrival> waiting = std::exchange(unanswered_probe_, std::nullopt);
  // A damaged id may happen to be an older probe's, which the entropy gives away.
  const std::uint32_t entropy = seen.frame.seth().entropy();
  const bool echoes_waiting = waiting && echoes(*waiting, entropy);
  if (echoes_waiting && !keep([&](const Arrival& probe) { return echoes(probe, entropy); })) candidates_.clear();
  if (candidates_.empty()) {
    // In a capture, it may answer a probe from before the start.
    if (model_.forgot_strays() || !(has_seen_every_cause(seen) || (echoes_waiting && model_.anchored())))
      return nullptr;
    if (waiting) {
      context_.breach(Req::PROBE_02, seen.at("seth.ack_psn_offset"),
                      "the reply carries id {:#06x}, but the probe in {} had {:#06x}", id, waiting->frame,
                      waiting->seq);
    } else {
      context_.breach(Req::WIRE_18, seen.at("seth.pr"), "pr is set, but no probe with id {:#06x} has arrived", id);
    }
    return nullptr;
  }
  if (waiting && waiting->seq != id) unanswered_probe_ = waiting;
  context_.exercise(Req::PROBE_02);
  const Arrival* probe = check_copied_fields(seen);
  // Zero and cack_psn are what a responder would put there anyway.
  if (probe->probe_psn != Psn() && probe->probe_psn != Psn(report.cack)) {
    context_.check(Req::PROBE_03, seen.frame.psn() != probe->probe_psn, seen.at("bth.psn"),
                   "the reply repeats the BTH PSN {} of the probe in {}", probe->probe_psn, probe->frame);
  }
  return probe;
}

const Arrival* EchoMonitor::on_nack(const SeenFrame& seen, Seq seq) {
  candidates_.clear();
  model_.for_each_copy(seq, [&](const Arrival& copy) { candidates_.push_back(&copy); });
  bool any_probe = false;
  for_each_stray(model_, [&](const Arrival& stray) {
    if (stray.is_probe()) {
      any_probe = any_probe || stray.probe_psn == Psn(seq);
    } else if (Psn(stray.seq) == Psn(seq)) {
      candidates_.push_back(&stray);
    }
  });
  const std::uint8_t reason = seen.frame.neth().nack_reason();
  // A trim that has had its NACK excuses no SACK.
  if (nack_reason::is_trim(reason)) std::erase_if(trims_, [&](const Arrival& trimmed) { return trimmed.seq == seq; });
  if (any_probe) return nullptr;
  const std::optional<Arrival> trimmed =
      last_trimmed_ && last_trimmed_->seq == seq ? std::exchange(last_trimmed_, std::nullopt) : last_trimmed_;
  // In a capture, it may refuse a packet from before the start, which no SACK would have shown.
  const bool echoes_a_trim = trimmed && echoes(*trimmed, seen.frame.neth().entropy());
  if (candidates_.empty() && !has_seen_every_cause(seen) && !echoes_a_trim) return nullptr;
  if (!model_.knows_every_copy(seq, seen.frame.bth().rtx() != 0) && (!context_.in_run() || candidates_.empty()))
    return nullptr;
  has_refused_unknown_ =
      !context_.check(Req::NACK_02, !candidates_.empty() || reason == nack_reason::kUnexpectedEvent,
                      seen.at("neth.nack_psn"), "nack_psn is {}, but no such packet has arrived", Psn(seq));
  if (candidates_.empty()) return nullptr;
  if (const Arrival* real = find_other_cause(seen.frame.neth().entropy(), false)) {
    if (real->is_probe()) return nullptr;
    has_refused_unknown_ = true;
    context_.breach(Req::NACK_02, seen.at("neth.nack_psn"), "nack_psn is {}, but the NACK answers PSN {} in {}",
                    Psn(seq), Psn(real->seq), real->frame);
    return nullptr;
  }
  keep([&](const Arrival& copy) { return echoes(copy, seen.frame.neth().entropy()); });
  check_nack_reason(seen, seq);
  const Arrival* request = check_copied_fields(seen);
  check_nack_length(seen);
  return request;
}

void EchoMonitor::check_nack_reason(const SeenFrame& seen, Seq seq) {
  const std::uint8_t reason = seen.frame.neth().nack_reason();
  const Where where = seen.at("neth.nack_reason");
  if (!nack_reason::is_trim(reason)) {
    keep([](const Arrival& copy) { return !copy.is_trimmed(); });
    // A shortage may strike before the headers are checked.
    const bool is_shortage = reason != nack_reason::kOutOfWindow && reason != nack_reason::kUnexpectedEvent;
    if (context_.in_run() && !is_shortage && !keep([](const Arrival& copy) { return copy.rule != Req::ERR_01; })) {
      context_.breach(Req::ERR_01, where, "the NACK answers {}, which fails header validation",
                      candidates_.front()->frame);
    }
    return;
  }
  const bool was_trimmed = keep([](const Arrival& copy) { return copy.is_trimmed(); });
  // Without the DSCP values, a packet that was marked as trimmed but not cut looks whole.
  if (!context_.settings().dscp || !model_.knows_every_duplicate(seq)) return;
  if (!context_.check(Req::TRIM_02, was_trimmed, where, "the reason is {}, but PSN {} did not arrive trimmed",
                      nack_reason::name(reason), Psn(seq))) {
    return;
  }
  if (reason == nack_reason::kTrimmedLastHop) {
    context_.check(Req::TRIM_02, keep([](const Arrival& copy) { return copy.last_hop; }), where,
                   "the reason is TRIMMED_LASTHOP, but {} had the ordinary trimmed DSCP", candidates_.front()->frame);
  }
  if (candidates_.front()->last_hop) context_.exercise(Req::TRIM_04);
}

void EchoMonitor::check_nack_length(const SeenFrame& seen) {
  const std::uint16_t length = seen.frame.udp().length();
  const Where where = seen.at("udp.length");
  const bool is_requests = keep([&](const Arrival& copy) { return copy.udp_length == length; });
  const Arrival& request = *candidates_.front();
  if (nack_reason::is_trim(seen.frame.neth().nack_reason())) {
    context_.check(Req::TRIM_07, is_requests, where, "the UDP length is {}, expected {} as in the trimmed packet ({})",
                   length, request.udp_length, request.frame);
    return;
  }
  const unsigned fitting = (length == seen.frame.datagram_size() ? 1 : 0) | (is_requests ? 2 : 0);
  if (context_.check(Req::WIRE_03, fitting != 0, where, "the UDP length is {}, expected 44 or the request's {}", length,
                     request.udp_length)) {
    context_.took(Reading::kOtherNackLength, fitting, Req::WIRE_03, where);
  }
}

const Arrival* EchoMonitor::check_copied_fields(const SeenFrame& seen) {
  const FrameView& frame = seen.frame;
  const bool is_sack = frame.kind() == PacketKind::kSack;
  const bool is_probe_reply = is_sack && frame.seth().pr() != 0;
  has_matched_ = true;

  bool faithful = check_entropy(seen, is_sack ? frame.seth().entropy() : frame.neth().entropy());
  const bool rtx = frame.bth().rtx() != 0;
  // A probe is never a retransmission, so a responder need not look at its bit.
  if (!is_probe_reply || rtx) {
    const bool copied = keep([&](const Arrival& copy) { return copy.rtx == rtx; });
    if (rtx || !copied) {
      context_.check(is_sack ? Req::SACK_17 : Req::NACK_11, copied, seen.at("bth.rtx"),
                     "rtx is {:d}, but it was {:d} in the request ({})", rtx, !rtx, candidates_.front()->frame);
    }
  }
  if (is_sack) faithful = check_mark(seen) && faithful;
  if (is_probe_reply) {
    context_.check(Req::PROBE_05, faithful, seen.at(), "the reply does not echo the path of the probe in {}",
                   candidates_.front()->frame);
  }
  check_timestamp(seen, is_sack ? frame.cc_state().tx_timestamp() : frame.neth().tx_timestamp());
  return *std::ranges::min_element(candidates_, {}, &Arrival::time);
}

bool EchoMonitor::check_entropy(const SeenFrame& seen, std::uint32_t entropy) {
  const Where where = seen.at(seen.frame.seth() ? "seth.entropy" : "neth.entropy");
  const bool echoed = keep([&](const Arrival& copy) { return echoes(copy, entropy); });
  const Arrival& request = *candidates_.front();
  if (!context_.check(Req::SACK_15, echoed, where,
                      "entropy is {:#010x}, but the request ({}) had source port {:#06x} and flow label {:#06x}",
                      entropy, request.frame, request.entropy.port, request.entropy.label)) {
    return false;
  }
  sack_has_echoed_ = sack_has_echoed_ || seen.frame.seth();
  unsigned fitting = 0;
  for (const Arrival* copy : candidates_) fitting |= echo_readings(*copy, entropy);
  context_.took(Reading::kEntropyHalves, ((fitting & 0b0011) != 0 ? 1 : 0) | ((fitting & 0b1100) != 0 ? 2 : 0),
                Req::SACK_15, where);
  context_.took(Reading::kSrv6FlowLabel, ((fitting & 0b0101) != 0 ? 1 : 0) | ((fitting & 0b1010) != 0 ? 2 : 0),
                Req::SACK_15, where);
  return true;
}

bool EchoMonitor::check_mark(const SeenFrame& seen) {
  const std::uint8_t mark = seen.frame.seth().m();
  // A responder may call a path bad whenever it likes (§9.3.1).
  if (mark > path_mark::kSkipOnce) return true;
  const bool marked = mark == path_mark::kSkipOnce;
  const bool faithful = keep([&](const Arrival& copy) { return copy.marked == marked; });
  const Arrival& request = *candidates_.front();
  const bool sees_all = request.is_probe() ? model_.anchored() : model_.knows_every_duplicate(request.seq);
  if (faithful ? !marked : !sees_all) return true;
  return context_.check(Req::SACK_16, faithful, seen.at("seth.m"), "m is {}, but the request ({}) was {}ECN-marked",
                        mark, candidates_.front()->frame, marked ? "not " : "");
}

void EchoMonitor::check_timestamp(const SeenFrame& seen, std::uint16_t reply) {
  const auto exchange = [&](const Arrival& copy) {
    // A duplicate that came just before the capture began would have been held for longer.
    const bool may_have_unseen_duplicate = !copy.is_probe() && !model_.knows_every_duplicate(copy.seq);
    return StampedExchange{copy.stamp, reply, seen.time() - copy.time, copy.frame,
                           may_have_unseen_duplicate ? 100us : stamp_resolution(context_)};
  };
  if (candidates_.size() == 1) {
    timestamps_.judge(exchange(*candidates_.front()), seen);
    return timestamps_.watch_for_constant(exchange(*candidates_.front()), seen);
  }
  keep_of_several([&](const Arrival& copy) { return timestamps_.fits(exchange(copy), seen.frame.kind()); });
  // With several copies left, the sign of a correction could be read from the wrong one.
  const Arrival& request = *candidates_.front();
  const bool ambiguous = std::ranges::any_of(candidates_, [&](const Arrival* copy) {
    return copy->stamp.value != request.stamp.value || copy->stamp.present != request.stamp.present;
  });
  if (ambiguous && timestamps_.fits(exchange(request), seen.frame.kind())) return;
  timestamps_.judge(exchange(request), seen);
}

}  // namespace mrcheck
