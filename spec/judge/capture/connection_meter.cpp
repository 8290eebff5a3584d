#include "spec/judge/capture/connection_meter.h"

#include <algorithm>

namespace mrcheck {
namespace {

// Which half has the port is a reading.
bool echoes_port(const SeenWrite& write, std::uint32_t entropy) {
  return write.port == entropy >> 16 || write.port == (entropy & 0xffff);
}

}  // namespace

// Null for a PSN that has been forgotten.
inline SeenWrite* ConnectionMeter::record(Seq seq) {
  if (!highest_ || seq > *highest_ + kMaxWindow || seq < *highest_ - 2 * kMaxWindow) {
    paths_.count_notes(writes_);
    highest_ = seq;
    floor_ = cack_ = INT64_MIN;
    writes_.restart_at(seq);
  }
  highest_ = std::max(*highest_, seq);
  floor_ = std::max(floor_, *highest_ - reach_ + 1);
  writes_.forget_below(floor_);
  return seq >= floor_ ? &writes_[seq] : nullptr;
}

inline void ConnectionMeter::add_to_timeline(Time time, const TrafficTimeline::Interval& added) {
  if (timeline_ != nullptr) timeline_->at(time).add(added);
}

// `known` is null for a PSN that has been acknowledged, or else is too late to be anything but a copy.
[[gnu::noinline]] void ConnectionMeter::on_eventful_write(const SeenFrame& seen, Seq seq, SeenWrite* known,
                                                          bool may_be_repeat) {
  SeenWrite forgotten{.seen = true, .delivered = true, .acknowledged = true};
  SeenWrite& write = known != nullptr ? *known : forgotten;
  const bool resent = seen.summary.rtx;
  // A second sighting counts only for what happened to the packet since the first.
  const bool is_trim = seen.trimmed && !(may_be_repeat && write.trimmed);
  const bool is_mark = seen.summary.marked && !(may_be_repeat && write.marked);
  TrafficTimeline::Interval added{.trimmed = is_trim, .marked = is_mark};
  if (!may_be_repeat) {
    const bool was_accounted_for = write.acknowledged || write.trimmed || write.refused || seq <= cack_;
    if (resent && !was_accounted_for) paths_.on_loss(seen, seq, writes_);
    const bool is_first = !resent && !write.seen;
    if (is_first) reorder_depth_ = std::max(reorder_depth_, *highest_ - seq);
    const bool may_be_late = resent && !was_accounted_for && write.seen;
    if (may_be_late && !write.resent) write.first_path = write.path;
    if (!may_be_late || write.first_path == 0) write.timed_from = is_first ? seen.time() : kNever;
    write.repeated = write.seen;
    write.resent = !is_first;
    write.seen = true;
    write.refused = false;
    write.port = seen.summary.entropy.port;
    added.writes = 1;
    added.resent = resent;
    if (!seen.trimmed && !write.delivered) added.bytes = seen.summary.content.size;
    write.delivered = write.delivered || !seen.trimmed;
    paths_.on_write(seen, seq, is_first ? *highest_ - seq : -1, known, writes_);
  }
  write.trimmed = seen.trimmed;
  write.marked = seen.summary.marked;
  if (is_trim || is_mark) paths_.on_congestion(seen, write, is_trim, writes_);
  trims_ += added.trimmed;
  ecn_marks_ += added.marked;
  retransmissions_ += added.resent;
  bytes_ += added.bytes;
  add_to_timeline(seen.time(), added);
}

void ConnectionMeter::on_write(const SeenFrame& seen, bool may_be_repeat) {
  const Seq seq = unwrap(seen.summary.psn, highest_.value_or(0));
  SeenWrite* write = record(seq);
  if (write != nullptr && !write->seen && !seen.summary.rtx && !seen.trimmed && !seen.summary.marked && !may_be_repeat)
      [[likely]] {
    *write = {.timed_from = seen.time(), .seen = true, .delivered = true, .port = seen.summary.entropy.port};
    reorder_depth_ = std::max(reorder_depth_, *highest_ - seq);
    bytes_ += seen.summary.content.size;
    add_to_timeline(seen.time(), {.writes = 1, .bytes = seen.summary.content.size});
    paths_.on_write(seen, seq, *highest_ - seq, write, writes_);
  } else {
    on_eventful_write(seen, seq, write, may_be_repeat);
    if (may_be_repeat) return;
  }
  if (packets_++ == 0) first_write_ = seen.time();
  last_write_ = seen.time();
}

void ConnectionMeter::on_sack(const SeenFrame& seen) {
  if (!highest_) return;
  const SethView seth = seen.frame.seth();
  const Seq cack = unwrap(Psn(seth.cack_psn()), *highest_);
  if (SeenWrite* trigger = seth.pr() == 0 ? writes_.find(cack + seth.ack_psn_offset()) : nullptr) {
    trigger->acknowledged = true;
    if (trigger->timed_from != kNever && trigger->resent) {
      if (seen.frame.bth().rtx() == 0 && !echoes_port(*trigger, seth.entropy()))
        paths_.on_late_answer(seen, *trigger, std::max(seen.time() - std::exchange(trigger->timed_from, kNever), 0ns));
    } else if (trigger->timed_from != kNever) {
      const Duration taken = std::max(seen.time() - std::exchange(trigger->timed_from, kNever), 0ns);
      ++round_trips_.samples;
      round_trips_.least = std::min(round_trips_.least, taken);
      round_trips_.most = std::max(round_trips_.most, taken);
      round_trip_sum_ += static_cast<double>(taken.count());
      paths_.on_round_trip(seen, *trigger, taken);
    }
    // Upstream of the queue, only the SACK shows the mark.
    if (seth.m() == path_mark::kSkipOnce && trigger->seen && !trigger->marked && !trigger->repeated) {
      trigger->marked = true;
      paths_.on_congestion(seen, *trigger, false, writes_);
      add_to_timeline(seen.time(), {.marked = 1});
    }
  }
  // With feedback to move the range along, it can hold all that is in flight.
  if (history_ == kFullHistory) reach_ = kMaxWindow;
  cack_ = std::max(cack_, std::min(cack, *highest_));
  floor_ = std::max(floor_, cack_ - history_ / 4);
}

void ConnectionMeter::on_nack(const SeenFrame& seen) {
  if (!highest_) return;
  const NethView neth = seen.frame.neth();
  SeenWrite* write = writes_.find(unwrap(Psn(neth.nack_psn()), *highest_));
  // It may be about an earlier copy.
  if (write == nullptr || !write->seen || !echoes_port(*write, neth.entropy())) return;
  write->refused = true;
  if (!nack_reason::is_trim(neth.nack_reason()) || write->trimmed) return;
  write->trimmed = true;
  paths_.on_congestion(seen, *write, true, writes_);
  add_to_timeline(seen.time(), {.trimmed = 1});
}

FeedbackMatch ConnectionMeter::match(Psn psn, std::uint32_t echoed_entropy) const {
  if (!highest_) return FeedbackMatch::kUnknown;
  const Seq seq = unwrap(psn, *highest_);
  if (seq > *highest_ || seq < *highest_ - kMaxWindow) return FeedbackMatch::kNone;
  const SeenWrite* write = writes_.find(seq);
  if (write == nullptr || !write->seen) return FeedbackMatch::kUnknown;
  if (echoes_port(*write, echoed_entropy)) return FeedbackMatch::kPsnAndEv;
  return write->repeated ? FeedbackMatch::kUnknown : FeedbackMatch::kPsn;
}

ConnectionResult ConnectionMeter::result() const {
  ConnectionResult row{.packets = packets_,
                       .bytes = bytes_,
                       .duration = packets_ > 0 ? last_write_ - first_write_ : Duration{},
                       .reorder_depth = static_cast<std::uint64_t>(reorder_depth_),
                       .retransmissions = retransmissions_,
                       .trims = trims_,
                       .ecn_marks = ecn_marks_};
  if (round_trips_.samples > 0) {
    row.round_trips = round_trips_;
    row.round_trips.mean =
        Duration{static_cast<std::int64_t>(round_trip_sum_ / static_cast<double>(round_trips_.samples))};
  }
  paths_.add_to(row, last_write_);
  return row;
}

}  // namespace mrcheck
