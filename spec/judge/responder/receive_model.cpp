#include "spec/judge/responder/receive_model.h"

#include <algorithm>

namespace mrcheck {
namespace {

// Before a capture is anchored, a longer jump is taken for a gap in it.
constexpr Seq kMaxJump = 2048;
constexpr std::int64_t kMaxStrays = 256;
constexpr std::int64_t kMaxLogged = 4 * kMaxWindow;

// `place` is that of the arrival in the log.
void note_arrival(ReceiveModel::Slot& entry, Arrival& arrival, std::int64_t place) {
  arrival.previous = std::exchange(entry.last_arrival, place);
  entry.saw_original = entry.saw_original || !arrival.rtx;
  if (entry.arrivals <= ReceiveModel::kMaxCopies) ++entry.arrivals;
  entry.continues_message = arrival.continues_message;
}

constexpr auto may_be_held = [](const ReceiveModel::Slot& slot) { return slot.may_be_held(); };
constexpr auto is_sure = [](const ReceiveModel::Slot& slot) { return std::min(slot.held_by, slot.proven) != kNever; };

}  // namespace

ReceiveModel::ReceiveModel(CheckContext& context, const QpAttributes* attributes, Seq history)
    : context_(context), history_(history) {
  if (attributes == nullptr) return;
  first_ = attributes->first_receive_psn.value();
  window_ = attributes->receive_mpr * kPacketsPerMpr;
  dynamic_ = attributes->dynamic_mpr;
  restart_at(*first_);
  has_cack_ = true;
  anchored_since_ = retired_proven_ = Time::min();
}

[[gnu::noinline]] void ReceiveModel::restart_at(Seq seq) {
  located_ = true;
  has_cack_ = false;
  anchored_since_ = retired_proven_ = kNever;
  slots_.restart_at(seq);
  blocks_ = {};
  log_.restart_at(log_.end());
  proven_cack_ = possible_cack_ = sure_cack_ = anchored_above_ = seq - 1;
}

ReceiveModel::Slot& ReceiveModel::slot_to_change(Seq seq) {
  if (ReceivedInBlock* block = blocks_.find(seq >> ReceivedInBlock::kBits)) *block = {};
  return slots_[seq];
}

Seq ReceiveModel::locate(Psn psn) {
  if (!located_) restart_at(psn.value());
  const Seq seq = unwrap(psn, proven_cack_);
  // Without feedback in the capture, nothing else would move the range along.
  const bool far_off = seq < slots_.begin() - kMaxJump || seq > slots_.end() + kMaxJump;
  if (!anchored() && (far_off || std::abs(seq - proven_cack_) > 2 * kMaxWindow)) restart_at(seq);
  return seq;
}

void ReceiveModel::place_in_window(Arrival& arrival) const {
  const Seq seq = arrival.seq;
  arrival.proven_cack = proven_cack_;
  const int widest = static_window().value_or(kMaxWindow);
  const bool outside = is_before_first(seq) || (anchored() && seq > possible_cack_ + widest);
  arrival.must_handle = arrival.must_handle && (outside || is_surely_inside(seq));
  if (arrival.request_class == RequestClass::kInvalid) return;
  if (outside) {
    if (arrival.is_trimmed()) {
      arrival.must_handle = false;
      return;
    }
    arrival.request_class = is_before_first(seq) ? RequestClass::kBeforeFirst : RequestClass::kBeyondWindow;
    // Far ahead and far behind are the same numbers (§6.3.1, rule 6).
    arrival.rule = is_before_first(seq) || seq - possible_cack_ > Psn::kHalf / 2 ? Req::WIN_04 : Req::WIN_03;
    return;
  }
  const Slot* known = slot(seq);
  const bool repeated = (has_cack_ && seq <= proven_cack_) || (known != nullptr && known->may_be_held());
  if (repeated && arrival.is_new()) {
    arrival.request_class = RequestClass::kDuplicate;
    arrival.rule = Req::WIN_05;
  }
  // A duplicate need not be validated again.
  if (repeated && arrival.request_class == RequestClass::kFatal) arrival.must_handle = false;
  arrival.out_of_order = has_cack_ && seq > possible_cack_ + 1;
  // Its NAK may wait for the hole to close, and until then it is not reported.
  if (arrival.message_overruns && arrival.out_of_order) arrival.must_handle = false;
}

const Arrival& ReceiveModel::add(Arrival& arrival, Time must_act_by) {
  place_in_window(arrival);
  if (arrival.is_repeat()) duplicate_bytes_ += arrival.udp_length + kNominalOverhead;
  const bool has_slot = !(has_cack_ && arrival.seq < slots_.begin()) && arrival.seq <= proven_cack_ + 2 * kMaxWindow;
  if (!has_slot) return add_stray(arrival);

  Slot& entry = slot_to_change(arrival.seq);
  note_arrival(entry, arrival, log_.end());
  if (arrival.request_class == RequestClass::kBeyondWindow) {
    if (near_misses_.size() < kMaxStrays) near_misses_.push_back(log_.end());
  } else if (!arrival.is_trimmed() && arrival.request_class != RequestClass::kInvalid) {
    count_copy(entry, arrival, must_act_by);
  }
  if (log_.size() >= kMaxLogged) log_.pop_front();
  const Arrival& stored = log_.extend() = arrival;
  advance();
  if (!near_misses_.empty()) readmit_near_misses(arrival.time);
  return stored;
}

bool ReceiveModel::awaits(Seq seq) const {
  if (!has_cack_ || !anchored() || seq <= proven_cack_ || seq > proven_cack_ + kMaxWindow || !near_misses_.empty())
    return false;
  return seq >= slots_.end() || (slots_.at(seq).arrivals == 0 && !slots_.at(seq).may_be_held());
}

const Arrival& ReceiveModel::add_first_copy(const SeenFrame& seen, Seq seq) {
  Slot& entry = slot_to_change(seq);
  if (log_.size() >= kMaxLogged) log_.pop_front();
  // Made in its place, because to copy what has just been written stalls the processor.
  Arrival& arrival = *new (&log_.extend()) Arrival;
  describe_request(arrival, seen, context_);
  arrival.seq = seq;
  arrival.proven_cack = proven_cack_;
  arrival.must_handle = arrival.must_handle && is_surely_inside(seq);
  arrival.out_of_order = seq > possible_cack_ + 1;
  note_arrival(entry, arrival, log_.end() - 1);
  count_copy(entry, arrival, context_.must_act_by(seen));
  advance_over(seq);
  return arrival;
}

void ReceiveModel::count_copy(Slot& entry, const Arrival& arrival, Time must_act_by) {
  if (!entry.may_be_held()) {
    entry.bytes = arrival.udp_length + kNominalOverhead;
    entry.out_of_order = arrival.out_of_order;
    entry.ends_message = arrival.ends_message;
  }
  if (entry.copies < UINT16_MAX) ++entry.copies;
  if (arrival.is_acceptable() && arrival.must_handle) entry.held_by = std::min(entry.held_by, must_act_by);
}

const Arrival& ReceiveModel::add_stray(const Arrival& arrival) {
  if (strays_.size() >= kMaxStrays) strays_.pop_front();
  return strays_.extend() = arrival;
}

// A packet just past the edge may still be in the device's pipeline when the window moves over it.
[[gnu::noinline]] void ReceiveModel::readmit_near_misses(Time now) {
  std::erase_if(near_misses_, [&](std::int64_t index) {
    Arrival* miss = log_.find(index);
    if (miss == nullptr || context_.reacted_by(miss->time) < now) return true;
    if (miss->seq > possible_cack_ + static_window().value_or(kMaxWindow)) return false;
    miss->request_class = RequestClass::kNew;
    miss->must_handle = false;
    count_copy(slot_to_change(miss->seq), *miss, kNever);
    advance();
    return true;
  });
}

void ReceiveModel::advance() {
  if (!has_cack_) return;
  possible_cack_ = std::max(possible_cack_, proven_cack_);
  sure_cack_ = std::max(sure_cack_, proven_cack_);
  possible_cack_ = slots_.end_of_run(possible_cack_ + 1, may_be_held) - 1;
  sure_cack_ = slots_.end_of_run(sure_cack_ + 1, is_sure) - 1;
}

void ReceiveModel::advance_over(Seq seq) {
  if (!has_cack_) return;
  if (seq == possible_cack_ + 1) possible_cack_ = slots_.end_of_run(seq + 1, may_be_held) - 1;
  if (seq == sure_cack_ + 1) sure_cack_ = slots_.end_of_run(seq, is_sure) - 1;
}

void ReceiveModel::prove_through(Seq cack, Time time) {
  if (std::abs(cack - proven_cack_) > 2 * kMaxWindow) return;
  if (!has_cack_) {
    // The first report in a capture: all below it is taken on trust.
    has_cack_ = true;
    slots_[cack];
    proven_cack_ = possible_cack_ = sure_cack_ = slots_.begin() - 1;
    retired_proven_ = time;
  }
  if (cack > proven_cack_) {
    for (Seq seq = proven_cack_ + 1; seq < cack; seq += ReceivedInBlock::kSize) slot_to_change(seq);
    slot_to_change(cack);
    std::int64_t bytes = proven_bytes_;
    slots_.for_each(proven_cack_ + 1, cack + 1, [&](Slot& entry) {
      entry.proven = std::min(entry.proven, time);
      entry.bytes_through = bytes += entry.bytes;
    });
    proven_bytes_ = bytes;
    proven_cack_ = cack;
  }
  const Seq floor = std::max(slots_.begin(), proven_cack_ - history_);
  Time retired = retired_proven_;
  slots_.for_each(slots_.begin(), floor, [&](const Slot& entry) { retired = std::max(retired, entry.proven); });
  retired_proven_ = retired;
  slots_.forget_below(floor);
  log_.forget_below(log_.end_of_run(log_.begin(), [floor](const Arrival& old) { return old.seq < floor; }));
  advance();
  // What the next SACKs will retire.
  constexpr Seq kUsualStep = 8;
  if (log_.empty()) return;
  slots_.prefetch(floor + kUsualStep, kUsualStep);
  log_.prefetch(log_.begin() + kUsualStep, kUsualStep);
}

void ReceiveModel::prove(Seq seq, Time time) {
  if (seq <= proven_cack_ || seq > proven_cack_ + 2 * kMaxWindow) return;
  if (const Slot* known = slot(seq); known != nullptr && known->proven <= time) return;
  slot_to_change(seq).proven = time;
  advance_over(seq);
}

void ReceiveModel::refuse(Seq seq) {
  release(seq);
  const Slot* entry = slot(seq);
  if (entry == nullptr || entry->copies == 0) return;
  if (--slot_to_change(seq).copies == 0 && entry->proven == kNever) {
    possible_cack_ = std::max(proven_cack_, std::min(possible_cack_, seq - 1));
  }
}

void ReceiveModel::release(Seq seq) {
  const Slot* entry = slot(seq);
  if (entry == nullptr || entry->proven != kNever) return;
  slot_to_change(seq).held_by = kNever;
  sure_cack_ = std::max(proven_cack_, std::min(sure_cack_, seq - 1));
}

[[gnu::noinline]] void ReceiveModel::release_above(Seq seq) {
  for (Seq at = std::max(seq + 1, slots_.begin()); at < slots_.end(); ++at) release(at);
}

// §7.5.4 lets the responder shrink its window at any time, and tell us afterwards.
void ReceiveModel::set_advertised_window(int packets) {
  if (!dynamic_) return;
  if (packets < *window_) release_above(proven_cack_ + packets);
  window_ = packets;
}

void ReceiveModel::shrink_to_fit() {
  if (history_ == kFullHistory) return;
  slots_.shrink_to_fit();
  log_.shrink_to_fit();
}

[[gnu::noinline]] void ReceiveModel::anchor(Time time) {
  anchored_since_ = time;
  blocks_ = {};
  anchored_above_ = highest_when_anchored_ = highest();
}

[[gnu::noinline]] void ReceiveModel::anchor_at_start(Seq cack) {
  first_ = std::min(cack + 1, slots_.begin());
  highest_when_anchored_ = highest();
  has_cack_ = true;
  proven_cack_ = possible_cack_ = sure_cack_ = anchored_above_ = *first_ - 1;
  slots_[*first_];
  blocks_ = {};
  anchored_since_ = retired_proven_ = Time::min();
  advance();
}

bool ReceiveModel::may_hold(Seq seq) const {
  if (has_cack_ && seq <= proven_cack_) return true;
  const Slot* entry = slot(seq);
  return (entry != nullptr && entry->may_be_held()) || !anchored();
}

bool ReceiveModel::is_proven(Seq seq, Time time) const {
  if (seq < slots_.begin()) return retired_proven_ < time;
  const Slot* entry = slot(seq);
  return entry != nullptr && entry->proven < time;
}

bool ReceiveModel::must_hold(Seq seq, Time time) const {
  const Slot* entry = slot(seq);
  return is_proven(seq, time) || (entry != nullptr && entry->held_by <= time && !context_.excuses_silence);
}

[[gnu::noinline]] ReceivedInBlock ReceiveModel::count_block(Seq first, Time time) const {
  ReceivedInBlock block{.earliest = Time::min(), .latest = kNever, .excuses_silence = context_.excuses_silence};
  const auto changes_at = [&](Time moment) {
    if (moment <= time) block.earliest = std::max(block.earliest, moment);
    if (moment > time) block.latest = std::min(block.latest, moment - 1ns);
  };
  for (Seq seq = first; seq < first + ReceivedInBlock::kSize; ++seq) {
    const Slot& entry = *slot(seq);
    if (entry.proven != kNever) changes_at(entry.proven + 1ns);
    changes_at(entry.held_by);
    if (must_hold(seq, time)) {
      if (!block.received_psns.unproven && !is_proven(seq, time)) block.received_psns.unproven = seq;
      block.received_psns.add_required(entry.bytes);
    } else if (may_hold(seq)) {
      block.received_psns.add_possible(entry.bytes);
    }
  }
  return block;
}

[[gnu::noinline]] const ReceivedPsns& ReceiveModel::received_in_block(Seq first, Time time) {
  const Seq number = first >> ReceivedInBlock::kBits;
  blocks_.forget_below(slots_.begin() >> ReceivedInBlock::kBits);
  if (blocks_.empty()) blocks_.restart_at(number);
  ReceivedInBlock& block = blocks_[number];
  if (time < block.earliest || time > block.latest || block.excuses_silence != context_.excuses_silence)
    block = count_block(first, time);
  return block.received_psns;
}

[[gnu::noinline]] bool ReceiveModel::is_surely_refused(Seq seq) const {
  bool has_fatal = false;
  bool has_valid = false;
  for_each_copy(seq, [&](const Arrival& copy) {
    has_fatal = has_fatal || copy.request_class == RequestClass::kFatal;
    has_valid = has_valid || copy.is_acceptable();
  });
  return context_.in_run() && has_fatal && !has_valid && knows_every_copy(seq, true);
}

bool ReceiveModel::knows_every_copy(Seq seq, bool rtx) const {
  if (has_cack_ && seq < slots_.begin()) return is_before_first(seq) && context_.in_run() && !forgot_strays();
  const Slot* entry = slot(seq);
  if (entry != nullptr && entry->arrivals > kMaxCopies) return false;
  return log_.size() < kMaxLogged &&
         ((entry != nullptr && entry->saw_original && !rtx) ||
          (anchored() && seq > (rtx && !context_.in_run() ? highest_when_anchored_ : anchored_above_)));
}

bool ReceiveModel::knows_every_duplicate(Seq seq) const {
  return context_.in_run() || (anchored() && seq > highest_when_anchored_);
}

std::optional<std::int64_t> ReceiveModel::bytes_through(Seq seq) const {
  if (first_ && seq == *first_ - 1) return 0;
  const Slot* entry = slot(seq);
  if (entry == nullptr || seq > proven_cack_) return std::nullopt;
  return entry->bytes_through;
}

}  // namespace mrcheck
