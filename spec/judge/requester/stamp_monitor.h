#pragma once

#include "spec/judge/core/timestamp_rule.h"

namespace mrcheck {

// Checks that timestamps with tsr 0 count ticks of 128 ns, and that a requester which relies on service time sends tsr
// 0 (§6.2.2.3, §7.5.5.8). The responder adds its service time in those ticks, so any other unit gives a wrong RTT. The
// rate is measured over spans much longer than the reaction time, because a packet may wait after it is stamped.
class StampMonitor {
 public:
  StampMonitor(CheckContext& context, const QpConnected* qp) : context_(context), qp_(qp) {}

  void on_sent(const SeenFrame& seen) {
    const Stamp stamp = seen.summary.stamp;
    if (!stamp.present) return;
    if (qp_ != nullptr && qp_->attributes.peer_service_time && context_.claims(Capability::kServiceTime)) {
      context_.check(Req::TS_07, !stamp.private_units, seen.at("tseth.tsr"),
                     "tsr is 1, so the peer cannot take its service time out of the timestamp");
    }
    const auto& timing = context_.settings().timing;
    if (stamp.private_units && qp_ != nullptr) {
      context_.findings().rule_out(Req::TS_04, "the device sends timestamps in units of its own (tsr 1)");
    }
    if (stamp.private_units || !timing) return;

    const std::string_view field = seen.frame.peth() ? "peth.tx_timestamp" : "tseth.tx_timestamp";
    // A packet may wait in the device for up to the reaction time, so only a longer span shows the clock's rate.
    const Duration slack = timing->reaction_time + context_.settings().port_skew + 2 * kTimestampTick;
    constexpr Duration kWrap = 65536 * kTimestampTick;
    if (earlier_) {
      const Duration span = seen.time() - earlier_->first;
      const auto drift = static_cast<std::int16_t>(stamp.value - earlier_->second - span / kTimestampTick);
      const Duration error = std::abs(drift) * kTimestampTick;
      // A short span proves nothing about the rate, but still shows a single stamp that is far off.
      if (span < 8 * slack && (error <= slack + span / 100 || slack >= kWrap / 8)) return;
      if (span < kWrap && slack < kWrap / 8) {
        const bool on_time = context_.check(Req::TS_04, error <= slack + span / 100, seen.at(field),
                                            "tx_timestamp went from {} to {} in {}, which is not units of 128 ns",
                                            earlier_->second, stamp.value, Elapsed{span});
        // A wait that never varies cannot be seen from outside, so only a varying one counts.
        if (on_time && error > 500ns + 2 * kTimestampTick + span / 5000) {
          context_.findings().remark(
              Req::TS_10, seen.at(field),
              fmt::format("the wait between stamping and sending varies by {}", to_string(error)));
        }
      }
    }
    earlier_ = {seen.time(), stamp.value};
  }

 private:
  CheckContext& context_;
  const QpConnected* qp_;
  std::optional<std::pair<Time, std::uint16_t>> earlier_;
};

}  // namespace mrcheck
