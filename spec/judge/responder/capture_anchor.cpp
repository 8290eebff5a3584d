#include "spec/judge/responder/capture_anchor.h"

#include <algorithm>
#include <bit>

namespace mrcheck {

void CaptureAnchor::on_arrival(const Arrival& arrival) {
  if (!arrival.is_probe() && arrival.udp_length < 2 * kRcvdBytesUnit) saw_small_packet_ = true;
  usual_bytes_ = std::max<std::uint32_t>(usual_bytes_, arrival.udp_length + kNominalOverhead);
}

void CaptureAnchor::on_true_sack(Time time, const Arrival* cause, bool names_all_it_holds) {
  if (context_.in_run()) return;
  // A SACK from within the capture that names all it holds leaves nothing unknown from before the capture.
  if (!model_.anchored() && cause != nullptr && names_all_it_holds) model_.anchor(time);
  if (model_.anchored() && !std::exchange(was_anchored_, true)) {
    if (may_answer_unseen_duplicate(cause)) tentative_since_ = time;
  } else if (cause != nullptr && tentative_since_ < cause->time) {
    tentative_since_.reset();
  }
}

// If the first SACK of a capture reports every packet seen, and their bytes leave no room for one more, the capture
// began before the connection did.
void CaptureAnchor::try_at_start(const SackReport& report) {
  has_contradicted_itself_ = has_contradicted_itself_ || lacks_own_trigger(report);
  if (std::exchange(is_first_, false)) try_first(report);
}

[[gnu::noinline]] void CaptureAnchor::try_first(const SackReport& report) {
  constexpr std::int64_t kSmallestPacket = 84;
  constexpr Seq kMaxPackets = 64;
  if (model_.anchored() || model_.highest() - model_.lowest() >= kMaxPackets || model_.duplicate_bytes() != 0) return;
  std::int64_t total = 0;
  std::uint64_t shown = 0;
  for (Seq seq = model_.lowest(); seq <= model_.highest(); ++seq) {
    if (model_.slot(seq)->copies == 0) continue;
    // The bytes of a retransmission may be those of an original that came earlier.
    if (!model_.slot(seq)->saw_original) return;
    total += model_.slot(seq)->bytes;
    if (seq <= report.cack || report.trigger == seq) continue;
    if (!report.covers(seq)) return;
    shown |= report.bit_for(seq);
  }
  const bool all_shown =
      std::ranges::any_of(kBitmapOrders, [&](auto order) { return (shown & ~report.bits(order)) == 0; });
  if (total == 0 || !all_shown || rcvd_units(total) != report.rcvd_bytes ||
      std::abs(report.cack - model_.lowest()) > kMaxWindow)
    return;
  if (rcvd_units(total + kSmallestPacket) == rcvd_units(total)) {
    if (may_claim_small_packet(report)) return;
    bytes_.allow_before_capture(kRcvdBytesUnit);
  }
  model_.anchor_at_start(report.cack);
}

// A nearly empty packet can hide in the rounding of rcvd_bytes, but not in front of a Middle or a Last.
bool CaptureAnchor::may_claim_small_packet(const SackReport& report) const {
  std::uint32_t above = 0;
  for (Seq seq = model_.lowest(); seq <= model_.highest(); ++seq) {
    const ReceiveModel::Slot& slot = *model_.slot(seq);
    const ReceiveModel::Slot* next = model_.slot(seq + 1);
    if (slot.copies > 0) {
      above += seq > report.cack ? 1 : 0;
    } else if (seq <= report.cack && !(next != nullptr && next->continues_message)) {
      return true;
    }
  }
  return report.cack > model_.highest() || report.ooo_count > above;
}

// A SACK for a packet from before the capture can report a packet within it only if the network duplicated that one.
// Two such packets, with no other duplicate in sight, would be too much of a coincidence.
[[gnu::noinline]] bool CaptureAnchor::may_answer_unseen_duplicate(const Arrival* cause) const {
  if (cause != nullptr && cause->is_probe()) return false;
  int reported = 0;
  for (Seq seq = model_.lowest(); seq <= model_.highest(); ++seq) {
    reported += model_.slot(seq)->copies > 0 && model_.slot(seq)->proven != kNever ? 1 : 0;
  }
  return reported < 2 || model_.duplicate_bytes() > 0;
}

// If the network duplicated a packet and the capture began between the two, the first SACK answers a copy that we did
// not see, and others may have followed that one unseen too. They show as packets that rcvd_bytes counts as well,
// where its rounding lets us tell.
bool CaptureAnchor::is_outdated_by(const SackReport& report) const {
  if (!tentative_since_) return false;
  const UnseenEvidence evidence = unseen_evidence_in(report);
  return (evidence.names_packet || evidence.counts_packet) && (saw_small_packet_ || evidence.counts_bytes);
}

Unseen CaptureAnchor::unseen_in(const SeenFrame& reply) const {
  const FrameView& frame = reply.frame;
  if (frame.neth()) {
    const Psn psn(frame.neth().nack_psn());
    const ReceiveModel::Slot* slot = model_.slot(unwrap(psn, model_.proven_cack()));
    return slot == nullptr || slot->arrivals == 0 ? Unseen::kNamedAndCounted : Unseen::kNothing;
  }
  if (!frame.seth()) {
    const bool is_ahead = unwrap(frame.psn(), model_.proven_cack()) > model_.possible_cack();
    return syndrome::is_ack(frame.aeth().syndrome()) && model_.anchored() && is_ahead ? Unseen::kNamedAndCounted
                                                                                      : Unseen::kNothing;
  }
  const auto probe_id = static_cast<std::uint16_t>(frame.seth().ack_psn_offset());
  const auto is_that_probe = [&](const Arrival& request) { return request.is_probe() && request.seq == probe_id; };
  if (frame.seth().pr() != 0 && model_.find_recent(is_that_probe) == nullptr) return Unseen::kNamedAndCounted;
  if (!model_.anchored()) return Unseen::kNothing;
  const UnseenEvidence evidence = unseen_evidence_in(SackReport(frame, model_.proven_cack()));
  if (evidence.names_packet) return evidence.has_room_for_packet ? Unseen::kNamedAndCounted : Unseen::kNamed;
  // A nearly empty packet can hide in the rounding of rcvd_bytes.
  const bool may_count_one = evidence.counts_packet && (evidence.has_room_for_packet || saw_small_packet_);
  return may_count_one ? Unseen::kCountedOnly : Unseen::kNothing;
}

// No missing frame explains a bitmap that lacks the packet which the same SACK acknowledges, unless it was trimmed.
bool CaptureAnchor::lacks_own_trigger(const SackReport& report) const {
  const Seq trigger = report.trigger.value_or(report.cack);
  if (trigger <= report.cack || !report.covers(trigger)) return false;
  const auto shows = [&](reading::BitmapOrder order) { return (report.bits(order) & report.bit_for(trigger)) != 0; };
  const ReceiveModel::Slot* slot = model_.slot(trigger);
  return std::ranges::none_of(kBitmapOrders, shows) && slot != nullptr && slot->copies > 0 &&
         slot->copies == slot->arrivals;
}

[[gnu::noinline]] CaptureAnchor::UnseenEvidence CaptureAnchor::unseen_evidence_in(const SackReport& report) const {
  // A device that contradicts itself cannot be trusted to show what the capture lacks.
  if (has_contradicted_itself_ || lacks_own_trigger(report)) return {};
  std::uint64_t shown = 0;
  for (const reading::BitmapOrder order : kBitmapOrders) shown |= context_.may_take(order) ? report.bits(order) : 0;
  // The fewest unseen packets above cack_psn that the SACK can be naming.
  int unseen = kBitmapBits;
  const bool is_trigger_unseen = report.trigger && !model_.may_hold(*report.trigger);
  for (const reading::BitmapOrder order : kBitmapOrders) {
    if (!context_.may_take(order)) continue;
    int count = is_trigger_unseen && *report.trigger > report.cack && !report.covers(*report.trigger) ? 1 : 0;
    for (std::uint64_t bits = report.bits_above_cack(order); bits != 0; bits &= bits - 1)
      count += model_.may_hold(report.base + std::countr_zero(bits)) ? 0 : 1;
    unseen = std::min(unseen, count);
  }
  // Of the packets that we saw, as many as the SACK has room for.
  const std::uint32_t room = report.ooo_count - std::min<std::uint32_t>(unseen, report.ooo_count);
  ReceivedPsns all;
  for (Seq seq = model_.proven_cack() + 1; seq <= model_.highest(); ++seq) {
    const bool denied = report.covers(seq) && (shown & report.bit_for(seq)) == 0;
    if (!model_.may_hold(seq) || (seq > report.cack && (denied || all.max_packets == room))) continue;
    all.max_packets += seq > report.cack ? 1 : 0;
    all.max_bytes += model_.slot(seq)->bytes;
  }
  SackReport from_proven = report;
  from_proven.cack = model_.proven_cack();
  const bool counts_bytes = bytes_.compare(from_proven, all) > 0;
  ReceivedPsns with_one_more;
  with_one_more.min_bytes = with_one_more.max_bytes = all.max_bytes + usual_bytes_;
  return {.names_packet = report.cack > model_.possible_cack() || is_trigger_unseen || unseen > 0,
          .counts_packet = report.ooo_count > all.max_packets,
          .counts_bytes = counts_bytes,
          .has_room_for_packet = counts_bytes || bytes_.compare(from_proven, with_one_more) >= 0};
}

}  // namespace mrcheck
