#include "spec/judge/responder/sack_monitor.h"

#include <algorithm>
#include <bit>

#include <fmt/ranges.h>

namespace mrcheck {
namespace {

using reading::BitmapOrder;

constexpr std::size_t kMaxRefusals = 32;

std::string listed(const std::vector<std::string>& items) {
  if (items.size() == 1) return items.front();
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

FrameId first_frame_of(const ReceiveModel& model, Seq seq) {
  FrameId first;
  model.for_each_copy(seq, [&](const Arrival& copy) { first = copy.frame; });
  return first;
}

// "PSNs 0x000002 and 0x000003 arrived in frames 2 and 3"
[[gnu::cold, gnu::noinline]] std::string describe_arrivals_above(const ReceiveModel& model, Seq cack) {
  constexpr std::size_t kMaxListed = 4;
  std::vector<std::string> psns;
  std::vector<std::string> frames;
  for (Seq seq = std::max(cack + 1, model.lowest()); seq <= model.highest(); ++seq) {
    if (model.slot(seq)->copies == 0) continue;
    if (psns.size() == kMaxListed)
      return fmt::format("cack_psn is {}, the highest PSN {}", Psn(cack), Psn(model.highest()));
    psns.push_back(to_string(Psn(seq)));
    frames.push_back(std::to_string(first_frame_of(model, seq).number));
  }
  if (psns.empty()) return "nothing has arrived above cack_psn";
  const std::string_view plural = psns.size() > 1 ? "s" : "";
  return fmt::format("PSN{} {} arrived in frame{} {}", plural, listed(psns), plural, listed(frames));
}

}  // namespace

void check_sack_alone(CheckContext& context, const SeenFrame& seen, const SackReport& report) {
  bool hole_shown = false;
  unsigned count_fits = 0;
  for (const BitmapOrder order : kBitmapOrders) {
    if ((report.bits(order) & report.bit_for(report.cack + 1)) != 0) continue;
    hole_shown = true;
    if (std::popcount(report.bits_above_cack(order)) <= static_cast<int>(report.ooo_count)) {
      count_fits |= 1U << index_of(order);
    }
  }
  // Agreeing with itself is not yet telling the truth, so nothing is counted as exercised here.
  if (!hole_shown) {
    context.breach(Req::SACK_09, seen.at("seth.sack_bitmap"),
                   "the bitmap shows PSN {} as received, but cack_psn stops just before it", Psn(report.cack + 1));
  } else if (count_fits == 0) {
    context.breach(Req::SACK_12, seen.at("cc_state.ooo_count"),
                   "ooo_count is {}, but the bitmap alone shows more packets above cack_psn", report.ooo_count);
  } else {
    context.took(Reading::kBitmapOrder, count_fits, Req::SACK_09, seen.at("seth.sack_bitmap"));
  }
}

void SackMonitor::on_arrival(const Arrival& arrival) {
  bytes_.on_arrival(arrival);
  anchor_.on_arrival(arrival);
  using enum RequestClass;
  const RequestClass kind = arrival.request_class;
  if (kind != kTrimmed && kind != kInvalid && kind != kBeyondWindow && kind != kBeforeFirst) return;
  if (refusals_.size() == kMaxRefusals) refusals_.erase(refusals_.begin());
  refusals_.push_back({arrival.time, arrival.frame, arrival.seq, arrival.rule});
}

void SackMonitor::prepare_for(const SackReport& report) {
  diverged_ = anchor_.is_outdated_by(report);
  anchor_.try_at_start(report);
}

void SackMonitor::on_sack(const SeenFrame& seen, const SackReport& report, const Arrival* cause) {
  SackUnderCheck sack{seen, report, cause != nullptr ? cause->time : Time::min()};
  if (!check_cack_not_ahead(sack)) {
    has_sent_false_sack_ = has_sent_false_sack_ || model_.anchored();
    return;
  }

  const BitmapBounds bounds = bitmap_bounds(sack);
  choose_bit_order(sack, bounds);
  sack.bitmap = sack.bits;
  has_sent_false_bitmap_ ? ignore_bitmap(sack) : count_received_psns(sack);
  const bool bitmap_short = (bounds.required & ~sack.bitmap) != 0;
  const bool count_short = report.ooo_count < sack.held.min_packets;
  sack.discarded = sack.held.unproven && (bytes_.compare(report, sack.held) < 0 || (bitmap_short && count_short));

  check_trigger(sack);
  if (sack.truthful) check_cack_not_behind(sack);
  if (sack.truthful) check_bitmap(sack, bounds);
  if (sack.truthful) check_ooo_count(sack);
  if (sack.truthful) {
    learn(sack, cause);
    const bool counts_trimmed = bytes_.judge(seen, report, sack.held, sack.from);
    if (counts_trimmed) blame_refusal(sack, std::nullopt);
    credit(sack, cause);
  }
  has_sent_false_sack_ = has_sent_false_sack_ || !sack.truthful;
  if (cause == nullptr || sack.discarded) return;
  if (!cause->is_probe()) {
    data_sacks_true_ = data_sacks_true_.value_or(true) && sack.truthful;
  } else if (!sack.truthful && data_sacks_true_ == true) {
    context_.breach(Req::PROBE_05, seen.at(), "the reply to the probe in {} is untrue, unlike the SACKs for data",
                    cause->frame);
  }
}

bool SackMonitor::check_cack_not_ahead(SackUnderCheck& sack) {
  const Seq cack = sack.report.cack;
  const Where where = sack.seen.at("seth.cack_psn");
  const Seq start =
      model_.anchored() ? model_.possible_cack() + 1 : std::max(model_.lowest(), model_.proven_cack() + 1);
  for (Seq seq = start; seq <= cack && (model_.anchored() || seq <= model_.highest()); ++seq) {
    if (model_.may_hold(seq)) continue;
    if (blame_refusal(sack, seq)) return false;
    for (const Req requirement : {Req::WIN_01, Req::SACK_07}) {
      context_.breach(requirement, where, "cack_psn is {}, but PSN {} has not been received", Psn(cack), Psn(seq));
    }
    return false;
  }
  if (model_.is_before_first(cack + 1) && context_.in_run()) {
    context_.breach(Req::WIN_01, where, "cack_psn is {}, which is more than one below the first PSN", Psn(cack));
    return false;
  }
  // Far outside the range that we follow, nothing more can be said.
  return std::abs(cack - model_.proven_cack()) <= kMaxWindow || model_.is_proven(cack + 1, sack.from);
}

SackMonitor::BitmapBounds SackMonitor::bitmap_bounds(const SackUnderCheck& sack) const {
  const SackReport& report = sack.report;
  BitmapBounds bounds;
  const Seq top = model_.anchored() ? std::max(model_.highest(), report.cack) : report.base + kBitmapBits;
  for (Seq seq = report.base; seq < report.base + kBitmapBits && seq <= top; ++seq) {
    const std::uint64_t bit = report.bit_for(seq);
    if (seq <= report.cack) {
      const ReceiveModel::Slot* slot = model_.slot(seq);
      bounds.allowed |= bit;
      if (slot != nullptr && slot->copies > 0) bounds.required |= bit;
    } else if (seq > report.cack + 1 && model_.may_hold(seq)) {
      bounds.allowed |= bit;
      if (sack.names(seq) || model_.must_hold(seq, sack.from)) bounds.required |= bit;
    }
  }
  return bounds;
}

void SackMonitor::choose_bit_order(SackUnderCheck& sack, const BitmapBounds& bounds) {
  const auto [one, other] = kBitmapOrders;
  const SackReport& report = sack.report;
  sack.bits = report.bits(one);
  if (report.bits(one) == report.bits(other)) return;
  const unsigned fitting = (bounds.admits(report.bits(one)) ? 1U << index_of(one) : 0) |
                           (bounds.admits(report.bits(other)) ? 1U << index_of(other) : 0);
  const bool is_open = context_.may_take(one) && context_.may_take(other);
  if (is_open && fitting == 0b11) {
    // Either order may be meant, so only what both say is taken as said.
    sack.exact_bits = false;
    sack.bits &= report.bits(other);
    return;
  }
  const auto wrongness = [&](BitmapOrder order) {
    const std::uint64_t bits = report.bits(order);
    const bool exceeds_count = std::cmp_greater(std::popcount(report.bits_above_cack(order)), report.ooo_count);
    return 2 * std::popcount((bits & ~bounds.allowed) | (bounds.required & ~bits)) + (exceeds_count ? 1 : 0);
  };
  if (is_open ? wrongness(other) < wrongness(one) : context_.may_take(other)) sack.bits = report.bits(other);
  if (bounds.admits(sack.bits))
    context_.took(Reading::kBitmapOrder, fitting, Req::SACK_09, sack.seen.at("seth.sack_bitmap"));
}

void SackMonitor::count_received_psns(SackUnderCheck& sack) const {
  const SackReport& report = sack.report;
  ReceivedPsns& held = sack.held;
  const Seq top = std::max({model_.highest(), report.trigger.value_or(report.cack),
                            report.base + (kBitmapBits - std::countl_zero(sack.bits)) - 1});
  const auto is_block_beyond_report = [&](Seq first) {
    const Seq last = first + ReceivedInBlock::kSize - 1;
    return first % ReceivedInBlock::kSize == 0 && last <= model_.highest() && first >= model_.lowest() &&
           first > report.cack + 1 && !report.covers(first) && !report.covers(last) &&
           !(report.trigger >= first && report.trigger <= last);
  };
  for (Seq seq = std::max(report.cack + 1, std::min(model_.lowest(), report.base)); seq <= top; ++seq) {
    if (is_block_beyond_report(seq)) [[unlikely]] {
      held.add(model_.received_in_block(seq, sack.from));
      seq += ReceivedInBlock::kSize - 1;
      continue;
    }
    const ReceiveModel::Slot* slot = model_.slot(seq);
    const std::uint32_t bytes = slot != nullptr ? slot->bytes : 0;
    const bool said = sack.names(seq) || sack.shows(seq) || model_.is_proven(seq, sack.from);
    const bool required = said || model_.must_hold(seq, sack.from);
    if (!said && required && !held.unproven) held.unproven = seq;
    if (required) held.add_required(bytes);
    if (required || seq == report.cack + 1 || slot == nullptr || !model_.may_hold(seq)) continue;
    if (!report.covers(seq) || !sack.exact_bits) {
      held.add_possible(bytes);
    } else if (!sack.denied) {
      sack.denied = seq;
    }
  }
}

[[gnu::noinline]] void SackMonitor::ignore_bitmap(SackUnderCheck& sack) const {
  sack.bits = 0;
  sack.exact_bits = false;
  sack.held = {};
  count_received_psns(sack);
}

[[gnu::noinline]] bool SackMonitor::counters_are_right(SackUnderCheck sack) const {
  ignore_bitmap(sack);
  const std::uint32_t count = sack.report.ooo_count;
  return count >= sack.held.min_packets && count <= sack.held.max_packets &&
         bytes_.compare(sack.report, sack.held) == 0;
}

template <class... Args>
void SackMonitor::blame_bitmap(SackUnderCheck& sack, MessageFor<Args...> message, const Args&... args) {
  sack.truthful = false;
  has_sent_false_bitmap_ = true;
  context_.breach(Req::SACK_09, sack.seen.at("seth.sack_bitmap"), message, args...);
}

void SackMonitor::check_trigger(SackUnderCheck& sack) {
  const auto& trigger = sack.report.trigger;
  if (!trigger || model_.may_hold(*trigger)) return;
  sack.truthful = false;
  if (blame_refusal(sack, trigger)) return;
  context_.breach(Req::SACK_08, sack.seen.at("seth.ack_psn_offset"),
                  "ack_psn_offset acknowledges PSN {}, which has not been received whole", Psn(*trigger));
}

void SackMonitor::check_cack_not_behind(SackUnderCheck& sack) {
  const Seq next = sack.report.cack + 1;

  bool shown = false;
  model_.for_each_copy(next, [&](const Arrival& copy) {
    shown = shown || (sack.shows(next) && copy.is_new() && copy.time < sack.from);
  });
  const bool said = sack.names(next) || model_.is_proven(next, sack.from);
  if (!said && !model_.must_hold(next, sack.from) && !(shown && sack.report.ooo_count > 0)) return;
  if (!said && !shown && (sack.discarded || sack.report.ooo_count < sack.held.min_packets)) {
    return report_discard(sack, next);
  }
  sack.truthful = false;
  for (const Req requirement : {Req::WIN_01, Req::SACK_07}) {
    context_.breach(requirement, sack.seen.at("seth.cack_psn"), "cack_psn is {}, but PSN {} had been received too",
                    Psn(sack.report.cack), Psn(next));
  }
}

void SackMonitor::check_bitmap(SackUnderCheck& sack, const BitmapBounds& bounds) {
  const SackReport& report = sack.report;
  if (const std::uint64_t untrue = sack.bitmap & ~bounds.allowed) {
    const Seq seq = report.base + std::countr_zero(untrue);
    sack.truthful = false;
    // A device that had taken a refused packet in would count it too.
    if (!counters_are_right(sack) && blame_refusal(sack, seq)) return;
    blame_bitmap(sack, "the bitmap {:#018x} from PSN {} shows PSN {}, which {}", report.bitmap, Psn(report.base),
                 Psn(seq), seq == report.cack + 1 ? "cack_psn calls missing" : "has not been received");
  } else if (const std::uint64_t missing = bounds.required & ~sack.bitmap) {
    const Seq seq = report.base + std::countr_zero(missing);
    if (sack.discarded && seq == sack.held.unproven) return report_discard(sack, seq);
    blame_bitmap(sack, "the bitmap {:#018x} from PSN {} lacks PSN {}, which had been received", report.bitmap,
                 Psn(report.base), Psn(seq));
  }
}

void SackMonitor::check_ooo_count(SackUnderCheck& sack) {
  const std::uint32_t count = sack.report.ooo_count;
  const ReceivedPsns& held = sack.held;
  const bool bounded = model_.anchored() && sack.report.cack + 1 >= model_.lowest();
  if (count < held.min_packets || (bounded && count > held.max_packets)) report_ooo_count(sack, bounded);
}

[[gnu::cold, gnu::noinline]] void SackMonitor::report_ooo_count(SackUnderCheck& sack, bool bounded) {
  const std::uint32_t count = sack.report.ooo_count;
  const ReceivedPsns& held = sack.held;
  if (count < held.min_packets && sack.discarded) return report_discard(sack, *held.unproven);
  sack.truthful = false;

  if (count > held.max_packets && sack.denied && bytes_.compare(sack.report, held) > 0) {
    return blame_bitmap(sack, "the bitmap lacks PSN {}, which ooo_count and rcvd_bytes both count", Psn(*sack.denied));
  }
  if (count < held.min_packets && bytes_.compare(sack.report, held) < 0 && counters_are_right(sack)) {
    return blame_bitmap(sack,
                        "the bitmap {:#018x} from PSN {} shows a packet that ooo_count and rcvd_bytes do not count",
                        sack.report.bitmap, Psn(sack.report.base));
  }
  const auto refused = std::ranges::count_if(refusals_, [&](const Refusal& refusal) {
    return refusal.seq > sack.report.cack && !model_.may_hold(refusal.seq);
  });
  if (refused > 0 && count > held.max_packets && count <= held.max_packets + refused &&
      bytes_.compare(sack.report, held) > 0 && blame_refusal(sack, std::nullopt)) {
    return;
  }
  const std::string expected = !bounded ? fmt::format("at least {}", held.min_packets)
                               : held.min_packets == held.max_packets
                                   ? std::to_string(held.min_packets)
                                   : fmt::format("{} to {}", held.min_packets, held.max_packets);
  context_.breach(Req::SACK_12, sack.seen.at("cc_state.ooo_count"), "ooo_count is {}, expected {} ({})", count,
                  expected, describe_arrivals_above(model_, sack.report.cack));
}

[[gnu::cold, gnu::noinline]] void SackMonitor::report_discard(SackUnderCheck& sack, Seq seq) {
  const auto report_under = [&](Req requirement) {
    context_.breach(requirement, sack.seen.at(), "PSN {} ({}) is valid and inside the window, but was discarded",
                    Psn(seq), first_frame_of(model_, seq));
  };
  const bool advertised = context_.in_run() && !model_.static_window() && seq > sack.report.cack + kPacketsPerMpr;
  report_under(advertised ? Req::MPR_09 : Req::WIN_02);
  if (!advertised && model_.slot(seq)->out_of_order) report_under(Req::SEG_08);

  sack.truthful = false;
  sack.discarded = diverged_ = true;
}

// With a PSN, blames a refused packet that has it or that shares its place in a bitmap of any size.
[[gnu::cold, gnu::noinline]] bool SackMonitor::blame_refusal(const SackUnderCheck& sack, std::optional<Seq> seq) {
  const auto refusal = std::find_if(refusals_.rbegin(), refusals_.rend(), [&](const Refusal& candidate) {
    const bool outside = candidate.rule == Req::WIN_03 || candidate.rule == Req::WIN_04;
    return !seq || candidate.seq == *seq || (outside && (candidate.seq - *seq) % kPacketsPerMpr == 0);
  });
  // A device whose SACKs were untrue before needs no refused packet to explain another.
  if (refusal == refusals_.rend() || has_sent_false_sack_) return false;
  const std::string_view why = refusal->rule == Req::TRIM_06  ? "was trimmed"
                               : refusal->rule == Req::ERR_01 ? "fails header validation"
                               : refusal->rule == Req::ERR_18 ? "came after the QP had failed"
                                                              : "is outside the window";
  context_.breach(refusal->rule, sack.seen.at(), "the SACK counts PSN {} as received, but that packet ({}) {}",
                  Psn(refusal->seq), refusal->frame, why);
  diverged_ = true;
  // A trimmed packet cannot be taken in, so the report of it is false as well.
  return refusal->rule != Req::TRIM_06;
}

void SackMonitor::credit(const SackUnderCheck& sack, const Arrival* cause) {
  const SackReport& report = sack.report;
  if (!model_.anchored() || cause == nullptr) return;
  context_.exercise(Req::WIN_01);
  context_.exercise(Req::SACK_07);
  if (sack.held.min_packets > 0) {
    context_.exercise(Req::SACK_12);
    if (report.bits_above_cack(BitmapOrder::kLsbFirst) != 0) context_.exercise(Req::SACK_09);
  }
  if (cause->is_probe()) context_.exercise(Req::PROBE_04);
  // No arrival steers the bitmap in the reply to a probe, so two in a row show the step of section 7.5.2.2.
  const std::optional<Seq> base = cause->is_probe() ? std::optional(report.base) : std::nullopt;
  if (base && last_probe_base_ == *base - kBitmapBits) context_.exercise(Req::SACK_10);
  last_probe_base_ = base;
  const bool answers_new_packet = report.trigger && cause->is_new();
  if (answers_new_packet ? cause->out_of_order : report.ooo_count > 0) {
    for (const Req requirement : {Req::SEG_08, Req::WIN_02, Req::ERR_07}) context_.exercise(requirement);
  }
  if (answers_new_packet && context_.in_run() && !model_.static_window() && cause->seq >= report.cack + kPacketsPerMpr)
    context_.exercise(Req::MPR_09);
  if (Psn(report.cack).value() > Psn(model_.highest()).value() && model_.highest() > report.cack) {
    context_.exercise(Req::WIN_08);
  }
  for (Refusal& refusal : refusals_) {
    const bool judged = refusal.time < sack.from && (refusal.rule == Req::WIN_04 || !model_.may_hold(refusal.seq));
    if (judged && !std::exchange(refusal.confirmed, true)) context_.exercise(refusal.rule);
  }
}

void SackMonitor::learn(const SackUnderCheck& sack, const Arrival* cause) {
  const SackReport& report = sack.report;
  const Time now = sack.seen.time();
  model_.prove_through(report.cack, now);
  std::uint32_t named = 0;
  for (std::uint64_t bits = sack.bits & report.above_cack(); bits != 0; bits &= bits - 1) {
    model_.prove(report.base + std::countr_zero(bits), now);
    ++named;
  }
  if (report.trigger && *report.trigger > report.cack && !sack.shows(*report.trigger)) {
    model_.prove(*report.trigger, now);
    ++named;
  }
  anchor_.on_true_sack(now, cause, named == report.ooo_count);
}

}  // namespace mrcheck
