#include "spec/judge/core/timestamp_rule.h"

#include <algorithm>

namespace mrcheck {
namespace {

// Each end may round once.
std::int64_t max_ticks(const StampedExchange& exchange) {
  return (exchange.turnaround + exchange.allowance) / kTimestampTick + 2;
}
std::uint16_t added(const StampedExchange& exchange) { return exchange.reply - exchange.request.value; }
std::uint16_t subtracted(const StampedExchange& exchange) { return exchange.request.value - exchange.reply; }

bool is_plausible_correction(const StampedExchange& exchange) {
  return std::min(added(exchange), subtracted(exchange)) <= max_ticks(exchange);
}

}  // namespace

bool TimestampRule::fits(const StampedExchange& exchange, PacketKind reply) const {
  const Stamp& request = exchange.request;
  if (request.present) {
    return request.private_units ? exchange.reply == request.value : is_plausible_correction(exchange);
  }
  // §8.4 has the requester ignore the field of such a SACK.
  if (reply == PacketKind::kSack && !is_on_) return true;
  return exchange.reply <= max_ticks(exchange);
}

Req TimestampRule::governing(const StampedExchange& exchange, PacketKind reply) const {
  const Stamp& request = exchange.request;
  if (request.private_units && is_plausible_correction(exchange)) return Req::TS_13;
  if (reply == PacketKind::kEndpointResponse) return Req::TS_11;
  if (is_on_ && !request.private_units) return request.present ? Req::TS_05 : Req::TS_06;
  return reply == PacketKind::kNack ? Req::TS_03 : Req::TS_02;
}

void TimestampRule::judge(const StampedExchange& exchange, const SeenFrame& reply) {
  const PacketKind kind = reply.frame.kind();
  const Stamp& request = exchange.request;
  if (!request.present && kind == PacketKind::kSack && !is_on_) return;

  const Req requirement = governing(exchange, kind);
  const Where where = reply.at(kind == PacketKind::kSack   ? "cc_state.tx_timestamp"
                               : kind == PacketKind::kNack ? "neth.tx_timestamp"
                                                           : "eeth.tx_timestamp");
  if (context_.lacks(Capability::kServiceTime) && added(exchange) != 0 && fits(exchange, kind)) {
    return context_.findings().remark(requirement, where,
                                      "tx_timestamp looks like service time, which the device file does not claim");
  }
  if (!fits(exchange, kind)) {
    return context_.breach(requirement, where, "tx_timestamp is {}, but the request ({}, {} earlier) carried {}",
                           exchange.reply, exchange.request_frame, Elapsed{exchange.turnaround},
                           request.present ? std::to_string(request.value) : "no timestamp");
  }
  context_.exercise(requirement);
  if (requirement == Req::TS_05) context_.exercise(Req::TS_07);
  if (request.present && kind == PacketKind::kSack && requirement != Req::TS_02) context_.exercise(Req::TS_02);
  if (request.present && added(exchange) != 0 && max_ticks(exchange) < 0x4000) {
    using Sign = reading::ServiceTimeSign;
    context_.took(added(exchange) < subtracted(exchange) ? Sign::kAdded : Sign::kSubtracted, requirement, where);
  }
  if (is_on_ && !request.private_units) watch_for_no_service(exchange, reply, requirement, where);
}

// SACKs, NACKs and the replies to probes may each come from another part of the device.
TimestampRule::Replies& TimestampRule::replies_like(const StampedExchange& exchange, const SeenFrame& reply) {
  const std::size_t kind = !reply.frame.seth() ? 0 : reply.frame.seth().pr() != 0 ? 1 : 2;
  replies_.resize(6);
  return replies_[2 * kind + (exchange.request.present ? 1 : 0)];
}

[[gnu::noinline]] void TimestampRule::add_to_spread(const StampedExchange& exchange, const SeenFrame& reply) {
  if (exchange.request.private_units) return;
  Spread& spread = replies_like(exchange, reply).spread;
  const std::int64_t took = exchange.turnaround / kTimestampTick;
  const std::int64_t reported = std::min(added(exchange), subtracted(exchange));
  if (took > spread.longest) spread.slowest = reply.at();
  spread.shortest = std::min(spread.shortest, took);
  spread.longest = std::max(spread.longest, took);
  spread.least_reported = std::min(spread.least_reported, reported);
  spread.most_reported = std::max(spread.most_reported, reported);
}

// A fixed pipeline has a fixed service time, so a constant is wrong only if some replies took far longer than others.
void TimestampRule::check_spread() {
  constexpr std::int64_t kLeastGrowth = 16;
  if (context_.in_real_time)
    return context_.findings().rule_out(Req::TS_15, "in real time, the tester's own delays hide those of the device");
  for (const Replies& replies : replies_) {
    const Spread& spread = replies.spread;
    if (spread.longest == 0) continue;
    if (spread.longest - spread.shortest < std::max(spread.shortest, kLeastGrowth)) {
      context_.findings().rule_out(Req::TS_15, "the device takes about the same time for each reply");
      continue;
    }
    context_.check(Req::TS_15, spread.most_reported - spread.least_reported > 1, spread.slowest,
                   "replies took from {} to {}, but the service time stayed at {} ticks",
                   Elapsed{spread.shortest * kTimestampTick}, Elapsed{spread.longest * kTimestampTick},
                   spread.most_reported);
  }
}

[[gnu::noinline]] void TimestampRule::watch_for_no_service(const StampedExchange& exchange, const SeenFrame& reply,
                                                           Req requirement, const Where& where) {
  Unreported& record = replies_like(exchange, reply).unreported;
  if (added(exchange) != 0) record.ever_reported = true;
  if (exchange.turnaround < 4 * kTimestampTick) return;
  ++record.count;
  record.requirement = requirement;
  record.last = where;
}

// Where the service time is measured is the vendor's choice, so one zero proves nothing. Only zeros do.
void TimestampRule::finish() {
  constexpr std::uint32_t kEnough = 8;
  if (replies_.empty()) return;
  check_spread();
  for (const Replies& replies : replies_) {
    const Unreported& record = replies.unreported;
    if (record.ever_reported || record.count < kEnough) continue;
    context_.breach(record.requirement, record.last,
                    "service time is claimed and switched on, but none of {} replies shows any", record.count);
  }
}

}  // namespace mrcheck
