#include "spec/judge/congestion/flight.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace mrcheck::nscc {

Flight::Flight(Seq first)
    : highest_(first - 1),
      cack_(first - 1),
      certain_cack_(first - 1),
      highest_reported_(first - 1),
      searched_for_holes_(first - 1) {
  packets_.restart_at(first);
}

const Flight::Packet* Flight::find(Seq seq) const {
  const Packet* packet = packets_.find(seq);
  return packet != nullptr && packet->state != State::kUnsent ? packet : nullptr;
}

void Flight::move(Packet& packet, State state) {
  const auto count = [&](int sign) {
    if (packet.state == State::kFlying) flying_ += sign * std::int64_t{packet.size};
    if (packet.state == State::kSuspect || packet.state == State::kNacked) in_doubt_ += sign;
  };
  count(-1);
  packet.state = state;
  count(1);
}

void Flight::on_sent(const SeenFrame& seen, Seq seq) {
  const std::uint32_t size = seen.frame.nominal_size();
  sent_ += size;
  if (seq < packets_.begin()) return;
  // No device has more outstanding than the widest window, and this keeps the memory bounded.
  report_through(seq - 4 * kMaxWindow);
  Packet& packet = packets_[seq];
  highest_ = std::max(highest_, seq);
  packet.sent = seen.time();
  packet.stamp = seen.summary.stamp;
  packet.order = ++copies_sent_;
  if (++packet.copies == 1) packet.first_sent = seen.time();
  if (packet.state == State::kReported) return;
  move(packet, State::kUnsent);
  packet.size = size;
  move(packet, State::kFlying);
  unsuspected_.push_back({seq, packet.order});
  timed_.push_back({seq, packet.order});
}

void Flight::report(Seq seq) {
  Packet* packet = packets_.find(seq);
  if (packet == nullptr || packet->state == State::kUnsent || packet->state == State::kReported) return;
  move(*packet, State::kReported);
  named_ += packet->size;
  highest_reported_ = std::max(highest_reported_, seq);
  latest_reported_ = std::max(latest_reported_, packet->order);
}

void Flight::report_through(Seq seq) {
  if (seq <= cack_) return;
  while (cack_ < std::min(seq, highest_)) report(++cack_);
  packets_.forget_below(cack_ - kFullHistory);
}

void Flight::suspect(Time now, Packet& packet) {
  if (packet.state != State::kFlying) return;
  move(packet, State::kSuspect);
  packet.suspected = now;
  new_suspects_ += packet.size;
}

void Flight::suspect_before(Time now, std::uint64_t order) {
  for (; !unsuspected_.empty() && unsuspected_.front().order < order; unsuspected_.pop_front()) {
    Packet* packet = packets_.find(unsuspected_.front().seq);
    if (packet != nullptr && packet->order == unsuspected_.front().order) suspect(now, *packet);
  }
}

// A device may go by the order of sending, or by the PSN. With several ports, the two can differ.
void Flight::suspect_overtaken(Time now) {
  suspect_before(now, latest_reported_ + 1);
  for (; searched_for_holes_ < highest_reported_; ++searched_for_holes_) {
    Packet* packet = packets_.find(searched_for_holes_ + 1);
    if (packet != nullptr && packet->copies == 1) suspect(now, *packet);
  }
}

Range<double> Flight::on_sack(Time now, const SackReport& sack, reading::BitmapOrder order, bool is_certain) {
  report_through(sack.cack);
  if (sack.trigger) report(*sack.trigger);
  for (auto bits = sack.bits_above_cack(order); bits != 0; bits &= bits - 1) report(sack.base + std::countr_zero(bits));
  suspect_overtaken(now);
  if (!sack.trigger) suspect_before(now, order_at_probe_ + 1);

  const std::int64_t units = unwrap_rcvd_bytes(sack.rcvd_bytes, units_);
  const auto gain_over = [&](std::int64_t before) {
    return static_cast<double>(std::max<std::int64_t>(units - before, 0) * kRcvdBytesUnit);
  };
  const Range<double> gain{is_certain ? gain_over(units_) : 0, gain_over(certain_units_)};
  units_ = std::max(units_, units);
  if (is_certain) {
    certain_units_ = std::max(certain_units_, units);
    certain_cack_ = std::max(certain_cack_, sack.cack);
  }
  return gain;
}

void Flight::on_nack(Time now, Seq seq, bool is_certain) {
  Packet* packet = packets_.find(seq);
  if (packet == nullptr) return;
  // The NACK shows that its packet got through the fabric, and so may have overtaken others.
  if (packet->state != State::kUnsent) suspect_before(now, packet->order);
  if (!is_certain) {
    suspect(now, *packet);
  } else if (packet->state == State::kFlying || packet->state == State::kSuspect) {
    move(*packet, State::kNacked);
  }
}

void Flight::on_ack(Time now, Seq seq) {
  if (seq > highest_) return;
  report_through(seq);
  suspect_overtaken(now);
}

Time Flight::oldest() {
  for (; !timed_.empty(); timed_.pop_front()) {
    const Packet* packet = packets_.find(timed_.front().seq);
    if (packet == nullptr || packet->order != timed_.front().order) continue;
    if (packet->state == State::kFlying || packet->state == State::kSuspect) return packet->sent;
  }
  return kNever;
}

double Flight::take_new_suspects() { return static_cast<double>(std::exchange(new_suspects_, 0)); }

double Flight::least() const {
  const std::int64_t unnamed = std::max<std::int64_t>(units_ * kRcvdBytesUnit - named_, 0);
  return static_cast<double>(flying_ - unnamed);
}

double Flight::most() const {
  return static_cast<double>(flying_ + std::max<std::int64_t>(named_ - certain_units_ * kRcvdBytesUnit, 0));
}

}  // namespace mrcheck::nscc
