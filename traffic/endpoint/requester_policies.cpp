#include "traffic/endpoint/requester_policies.h"

#include <algorithm>

#include "traffic/endpoint/responder_policies.h"

namespace mrcheck::endpoint {
namespace {

constexpr unsigned kLossesOfADeadPath = 3;
// A path that loses only some of its packets is never found dead, so each loss has to cost it its turn for a while.
constexpr int kRoundTripsSkippedForALoss = 8;

std::uint32_t count_packets(std::uint32_t length, std::uint32_t pmtu) {
  return length == 0 ? 1 : (length - 1) / pmtu + 1;
}

std::optional<CompletionStatus> check_work(const Memory& memory, const WorkRequest& work) {
  if (work.length > kMaxMessage) return CompletionStatus::kOtherError;
  const MemoryRegion* source = memory.by_local_key(work.local_key);
  if (work.length == 0 || (source != nullptr && source->contains(work.local_address, work.length))) return std::nullopt;
  return CompletionStatus::kLocalProtection;
}

// §7.4.4, §7.5.4
Seq send_edge(const Sender& sender, bool /*resend*/) {
  const bool from_first_hole =
      !sender.connection.attributes.dynamic_mpr && sender.connection.device.reads(reading::SendWindowEdge::kFirstHole);
  return sender.record.cack() + Seq{sender.record.mpr} * kPacketsPerMpr + (from_first_hole ? 1 : 0);
}

SackReport read_sack(const Sender& sender, const FrameView& frame, Arrival arrival) {
  const DeviceState& device = sender.connection.device;
  const SethView seth = frame.seth();
  const CcStateView state = frame.cc_state();
  const Seq cack = sender.record.seq_of(Psn(seth.cack_psn()));
  // rcvd_bytes wraps at 24 bits as a PSN does, and an older value gains nothing (§8.4).
  const std::int32_t gain = Psn(state.rcvd_bytes()) - Psn(sender.record.rcvd_bytes);
  SackReport report{
      .echo = {.arrival = arrival,
               .entropy = Entropy::unpack(seth.entropy(), device.claims.readings.get<reading::EntropyHalves>()),
               .retransmitted = frame.bth().rtx() != 0,
               .timestamp = state.tx_timestamp()},
      .cack = cack,
      .base = cack + seth.sack_offset(),
      .bitmap = reorder_bitmap(device, seth.sack_bitmap()),
      .out_of_order = state.ooo_count(),
      .rcvd_bytes_gain = static_cast<std::uint32_t>(std::max(gain, 0)),
      .mark = seth.m(),
      .mpr = seth.mpr(),
      .penalty = device.has(Capability::kWindowPenalty) ? state.rcv_cwnd_pen() : std::uint8_t{0},
      .restore = state.restore_cwnd() != 0};
  if (seth.pr() != 0) {
    report.probe_id = static_cast<std::uint16_t>(seth.ack_psn_offset());
  } else {
    const Seq named = cack + seth.ack_psn_offset();
    report.echo.seq = named;
    const bool shown =
        named >= report.base && named < report.base + kBitmapBits && (report.bitmap >> (named - report.base) & 1) != 0;
    report.trigger_arrived = sender.connection.attributes.peer_trim_nack || named <= cack || shown;
  }
  return report;
}

std::optional<Seq> read_ack(const Sender& sender, Psn psn) {
  const Seq seq = sender.record.seq_of(psn);
  return seq < sender.record.next() ? std::optional(seq) : std::nullopt;
}

// §7.5.4
std::uint8_t next_mpr(const Sender& sender, const SackReport& sack) {
  const bool adopted = sender.connection.attributes.dynamic_mpr && sack.cack > sender.record.sacked && sack.mpr != 0;
  return adopted ? sack.mpr : sender.record.mpr;
}

// Table 7-3
NackReaction react_to_nack(const Sender& sender, std::uint8_t reason, Time /*now*/) {
  if (reason == nack_reason::kUnexpectedEvent) return NackReaction::kFail;
  if (!nack_reason::name(reason).empty()) return NackReaction::kResend;
  const bool fatal = sender.connection.device.reads(reading::ReservedNackReason::kFatal);
  return fatal ? NackReaction::kFail : NackReaction::kIgnore;
}

// §8.4, §7.5.5.8. The stored time is used even with timestamps, which wrap every 8 ms.
std::optional<Duration> measure_round_trip(const Sender& sender, const Echo& echo) {
  const SentPacket* packet = echo.seq ? sender.record.find(*echo.seq) : nullptr;
  if (packet == nullptr || packet->state == SentPacket::State::kDelivered) return std::nullopt;
  if (packet->copies != (echo.retransmitted ? 2 : 1) || echo.arrival.time <= packet->sent) return std::nullopt;
  const Duration elapsed = echo.arrival.time - packet->sent;
  const DeviceState& device = sender.connection.device;
  if (!sender.connection.attributes.peer_service_time || !device.has(Capability::kServiceTime)) return elapsed;
  std::uint16_t held = echo.timestamp;
  if (packet->is_stamped) {
    const int change = echo.timestamp - timestamp_at(packet->sent);
    held = device.reads(reading::ServiceTimeSign::kAdded) ? change : -change;
  }
  return held * kTimestampTick < elapsed ? elapsed - held * kTimestampTick : elapsed;
}

// §7.4.5. Paths differ by about a round trip at most, and only a first copy is ever judged by SACKs.
std::optional<Duration> hole_patience(const Sender& sender, const SentPacket& packet, Duration round_trip) {
  const Duration base = sender.connection.congestion.base_rtt;
  return packet.copies == 1 ? std::optional(std::clamp(round_trip, base, 2 * base)) : std::nullopt;
}

// Table 7-1
Time deadline(const Sender& sender, Time sent, Retries retries) {
  const DeviceState& device = sender.connection.device;
  const QpAttributes& attributes = sender.connection.attributes;
  const std::uint32_t waits = retries.timeouts + (device.reads(reading::RetrySchedule::kLinear) ? 1 : 0);
  // Even with no linear retries, the first wait is the base timeout.
  const bool backs_off =
      retries.timeouts > 0 && waits > attributes.retry_linear && device.reads(reading::TimerReset::kAfterNack);
  const std::uint32_t doublings = backs_off ? std::min(waits - attributes.retry_linear, retries.timeouts) : 0;
  return sent + ack_timeout(std::min(attributes.timeout + doublings, kMaxTimeoutExponent));
}

// §7.4.2, §7.4.4
bool count_retry(const Sender& sender, Retries& retries, RetryCause cause) {
  const QpAttributes& attributes = sender.connection.attributes;
  retries.timeouts = cause == RetryCause::kNack ? 0 : retries.timeouts + 1;
  return ++retries.total <= 0U + attributes.retry_linear + attributes.retry_exponential ||
         attributes.retry_exponential == kRetryForever;
}

std::unique_ptr<CongestionController> make_controller(const Connection& connection) {
  const DeviceState& device = connection.device;
  return make_congestion_controller(connection.congestion, connection.attributes.pmtu, device.has(Capability::kNscc),
                                    device.network.trimming, device.policies.nscc);
}

std::optional<std::size_t> identify_path(const Sender& sender, const Echo& echo) {
  const SentPacket* packet = echo.seq ? sender.record.find(*echo.seq) : nullptr;
  return sender.connection.paths->table().find(
      echo.entropy, packet != nullptr ? std::optional<std::size_t>(packet->ev) : std::nullopt);
}

// §9.3.1 leaves the length of SKIP open. It moves load within a plane, so half of a plane's EVs stay in use: with all
// of them skipped the port would idle, and the whole window would fall on the other planes.
void skip(PathSet& paths, const PathEvent& event, Duration length) {
  // A report about a packet that left before the skip began does not prolong it.
  if (paths.is_skipped(event.ev, event.now)) return;
  const PathTable& table = paths.table();
  std::size_t usable = 0;
  std::size_t skipped = 1;
  for (std::size_t ev = 0; ev < table.size(); ++ev) {
    if (table[ev].ev.plane != table[event.ev].ev.plane || paths.is_bad(ev) || !paths.is_allowed(ev)) continue;
    ++usable;
    skipped += paths.is_skipped(ev, event.now) ? 1 : 0;
  }
  if (2 * skipped <= usable) paths.skip(event.ev, event.now + length);
}

void give_up_on(const Connection& connection, PathSet& paths, const PathEvent& event) {
  // Without probes only data can find a working path, so another bad EV has to take this one's place.
  if (paths.is_bad(event.ev) || (!paths.can_spare_one() && connection.device.has(Capability::kProbes))) return;
  paths.assume_bad(event.ev, event.now + path_check_interval(connection, 0));
  paths.replenish();
}

// The EV state machine of §9.3.1.
void judge_path(const Connection& connection, PathSet& paths, const PathEvent& event) {
  switch (event.kind) {
    case PathEvent::Kind::kLost:
      skip(paths, event, kRoundTripsSkippedForALoss * connection.congestion.base_rtt);
      if (paths.count_loss(event.ev, event.sent) >= kLossesOfADeadPath) give_up_on(connection, paths, event);
      return;
    case PathEvent::Kind::kReportedBad: give_up_on(connection, paths, event); return;
    case PathEvent::Kind::kProbeAnswered:
      if (paths.is_bad(event.ev)) paths.restore(event.ev);
      break;
    case PathEvent::Kind::kMarked:
    case PathEvent::Kind::kTrimmed: skip(paths, event, connection.congestion.base_rtt); break;
    case PathEvent::Kind::kDelivered:
    case PathEvent::Kind::kLastHopTrimmed: break;
  }
  paths.prove(event.ev, event.sent);
}

}  // namespace

Duration path_check_interval(const Connection& connection, unsigned checks_so_far) {
  const Duration base_rtt = connection.congestion.base_rtt;
  const std::optional<Duration> fixed = connection.device.policies.path_check;
  // Data that came back as often as a probe would never leave a dead path, so the device would seem not to notice it.
  if (!connection.device.has(Capability::kProbes)) return std::max(fixed.value_or(Duration{}), 1024 * base_rtt);
  // A path that stays dead is probed ever more rarely, or it would cost more than the traffic does.
  return fixed.value_or(3 * base_rtt) * (1 << std::min(checks_so_far / 256, 10U));
}

RequesterPolicies standard_requester_policies() {
  return {
      .count_packets = count_packets,
      .check_work = check_work,
      .send_edge = send_edge,
      .has_room = [](const Sender& sender, std::uint32_t window, bool) { return window > sender.record.in_flight(); },
      .requests_ack = [](const SendOccasion& at) { return at.ends_message || at.resend || at.going_idle; },
      .stamp = [](const Sender&, Seq,
                  Time departure) { return Tseth{.tx_timestamp = timestamp_at(departure), .ftype = kTimestampFtype}; },
      .read_sack = read_sack,
      .read_ack = read_ack,
      .completable = [](const Sender& sender) { return sender.record.acked; },
      .next_mpr = next_mpr,
      .react_to_nack = react_to_nack,
      .measure_round_trip = measure_round_trip,
      .hole_patience = hole_patience,
      .deadline = deadline,
      .count_retry = count_retry,
      .make_controller = make_controller,
      .selector = standard_selector_policies(),
      .identify_path = identify_path,
      .judge_path = judge_path,
  };
}

}  // namespace mrcheck::endpoint
