#include "traffic/fabric/roce_flow.h"

#include <algorithm>
#include <utility>

#include "traffic/fabric/address_plan.h"
#include "traffic/ports/line.h"

namespace mrcheck::fabric {
namespace {

constexpr std::uint8_t kWriteOnly = 0x0a;
constexpr std::uint8_t kAcknowledge = 0x11;
constexpr std::uint8_t kNotification = 0x81;
constexpr std::uint32_t kPayload = 4096;
constexpr std::uint32_t kQpn = 0x100;
constexpr std::int64_t kPacketsForEachAck = 16;
constexpr double kAlphaGain = 1.0 / 16;

Packet addressed(const NetworkSettings& from, const NetworkSettings& to, std::uint32_t plane, std::uint8_t dscp,
                 std::uint8_t ecn_field, std::uint64_t seed) {
  return {.envelope = {.source_mac = from.planes[plane].mac,
                       .destination_mac = from.planes[plane].next_hop,
                       .ip = {from.address, to.address, dscp, ecn_field},
                       .source_port = static_cast<std::uint16_t>(0xc000 | scramble(seed))},
          .bth = {.p_key = 0xffff, .dqp = kQpn}};
}

std::int64_t nearest(Psn psn, std::int64_t near) { return near + (psn - Psn(near)); }

}  // namespace

RoceFlow::RoceFlow(Clock& clock, Clos& clos, const DscpMap& dscp, const Settings& settings, std::uint64_t seed)
    : clock_(clock),
      clos_(clos),
      settings_(settings),
      period_(4 * clos.topology().round_trip(settings.from, settings.to)),
      full_rate_(
          settings.share_of_rate *
          static_cast<double>(
              clos.topology().settings_of(clos.topology().link_of(settings.from, settings.plane)).bits_per_second)),
      payload_(Reth::kSize + kPayload),
      last_progress_(clock.now()),
      rate_(full_rate_),
      target_rate_(full_rate_) {
  const NetworkSettings sender = nic_network(clos.topology(), settings.from);
  const NetworkSettings receiver = nic_network(clos.topology(), settings.to);
  request_ = addressed(sender, receiver, settings.plane, dscp.no_trim, ecn::kCapable, seed);
  reply_ = addressed(receiver, sender, settings.plane, dscp.control, ecn::kNotCapable, seed);
  Reth{.va = 0x10000, .r_key = 1, .dmalen = kPayload}.store(payload_.data());
  request_.bth.opcode = kWriteOnly;
  request_.payload = payload_;
  clos.attach(settings.from, sender,
              [this](std::size_t, CompactFrame frame) { on_reply(FrameView(expand(std::move(frame)))); });
  clos.attach(settings.to, receiver,
              [this](std::size_t, CompactFrame frame) { on_request(FrameView(expand(std::move(frame)))); });
  if (full_rate_ < 1) return;
  send_next();
  adjust_rate();
}

std::uint64_t RoceFlow::delivered_bytes() const { return static_cast<std::uint64_t>(expected_) * kPayload; }

void RoceFlow::send_next() {
  if (is_stopped_) return;
  const Time now = clock_.now();
  if (now - last_progress_ > 4 * period_) {
    next_ = unacknowledged_;
    last_progress_ = now;
  }
  request_.bth.psn = Psn(next_).value();
  request_.bth.a = ++next_ % kPacketsForEachAck == 0;
  Bytes frame = build_frame(request_);
  clock_.schedule(Line(static_cast<std::uint64_t>(rate_) + 1).send(now, frame.size()), [this] { send_next(); });
  clos_.send(settings_.from, settings_.plane, {std::move(frame)});
}

void RoceFlow::adjust_rate() {
  if (is_stopped_) return;
  if (!std::exchange(was_notified_, false)) {
    alpha_ *= 1 - kAlphaGain;
    target_rate_ = std::min(full_rate_, target_rate_ + full_rate_ / 50);
    rate_ = (rate_ + target_rate_) / 2;
  }
  clock_.schedule(clock_.now() + period_, [this] { adjust_rate(); });
}

void RoceFlow::on_request(const FrameView& frame) {
  if (frame.protocol() != Protocol::kRoce || frame.bth().opcode() != kWriteOnly) return;
  if (frame.ecn() == ecn::kCongested && clock_.now() >= next_notification_) {
    next_notification_ = clock_.now() + period_;
    reply(kNotification, 0, std::array<std::uint8_t, 16>{});
  }
  const auto acknowledge = [&](std::uint8_t code, std::int64_t seq) {
    std::array<std::uint8_t, Aeth::kSize> aeth{};
    Aeth{code, Psn(expected_).value()}.store(aeth.data());
    reply(kAcknowledge, seq, aeth);
  };
  const std::int64_t seq = nearest(frame.psn(), expected_);
  if (seq > expected_) {
    if (!std::exchange(has_refused_, true)) acknowledge(syndrome::kSequenceError, expected_);
    return;
  }
  if (seq == expected_) {
    ++expected_;
    has_refused_ = false;
  }
  if (frame.bth().a() != 0) acknowledge(syndrome::kAck, expected_ - 1);
}

void RoceFlow::reply(std::uint8_t code, std::int64_t seq, ByteSpan extension) {
  Packet packet = reply_;
  packet.bth.opcode = code;
  packet.bth.psn = Psn(seq).value();
  packet.payload = extension;
  clos_.send(settings_.to, settings_.plane, {build_frame(packet)});
}

void RoceFlow::on_reply(const FrameView& frame) {
  if (frame.protocol() != Protocol::kRoce) return;
  if (frame.bth().opcode() == kNotification) {
    target_rate_ = rate_;
    rate_ = std::max(rate_ * (1 - alpha_ / 2), full_rate_ / 100);
    alpha_ += kAlphaGain * (1 - alpha_);
    was_notified_ = true;
  } else if (frame.bth().opcode() == kAcknowledge && !frame.payload().empty()) {
    const bool refused = frame.payload()[0] == syndrome::kSequenceError;
    unacknowledged_ = std::max(unacknowledged_, nearest(frame.psn(), unacknowledged_) + (refused ? 0 : 1));
    next_ = refused ? unacknowledged_ : std::max(next_, unacknowledged_);
    last_progress_ = clock_.now();
  }
}

}  // namespace mrcheck::fabric
