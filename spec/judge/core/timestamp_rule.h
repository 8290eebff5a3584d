#pragma once

#include <vector>

#include "spec/judge/core/check_context.h"

namespace mrcheck {

// The timestamps of a request and its reply, and the time between the two frames.
struct StampedExchange {
  Stamp request;
  std::uint16_t reply = 0;
  Duration turnaround{};
  FrameId request_frame;
  Duration allowance{};
};

// Many captures count whole microseconds. And the clock of the replies may be behind by as much as the device takes to
// reply, without leaving any other trace.
inline Duration stamp_resolution(const CheckContext& context) {
  if (context.in_run()) return 0us;
  return 1us + (context.settings().timing ? context.settings().timing->reaction_time : 0us);
}

// Checks that the tx_timestamp of a SACK, NACK or endpoint response is the request's, changed only by service time
// (§7.5.5.8). The service time cannot be longer than the time between request and reply at the port.
class TimestampRule {
 public:
  // `peer_wants_service_time` is false where the QP's attributes are not known.
  TimestampRule(CheckContext& context, bool peer_wants_service_time)
      : context_(context), is_on_(peer_wants_service_time && context.claims(Capability::kServiceTime)) {}

  bool fits(const StampedExchange& exchange, PacketKind reply) const;
  void judge(const StampedExchange& exchange, const SeenFrame& reply);
  // For an exchange whose request is known for certain.
  void watch_for_constant(const StampedExchange& exchange, const SeenFrame& reply) {
    if (is_on_) add_to_spread(exchange, reply);
  }
  void finish();

 private:
  Req governing(const StampedExchange& exchange, PacketKind reply) const;
  void watch_for_no_service(const StampedExchange& exchange, const SeenFrame& reply, Req requirement,
                            const Where& where);
  void add_to_spread(const StampedExchange& exchange, const SeenFrame& reply);
  void check_spread();

  // Replies that show no service time, though the turnaround was long.
  struct Unreported {
    std::uint32_t count = 0;
    bool ever_reported = false;
    Req requirement{};
    Where last;
  };

  // The least and the most ticks that replies took, and that they reported.
  struct Spread {
    std::int64_t shortest = INT64_MAX;
    std::int64_t longest = 0;
    std::int64_t least_reported = INT64_MAX;
    std::int64_t most_reported = 0;
    Where slowest;
  };
  // The replies of one kind to requests that all have a timestamp, or all have none.
  struct Replies {
    Unreported unreported;
    Spread spread;
  };

  Replies& replies_like(const StampedExchange& exchange, const SeenFrame& reply);

  CheckContext& context_;
  bool is_on_;  // service time is known to be in use
  std::vector<Replies> replies_;
};

}  // namespace mrcheck
