#include "harness/benches/fabric/flow.h"

#include <fmt/format.h>

#include <algorithm>

#include "spec/host/pattern.h"

namespace mrcheck::fabric {
namespace {

constexpr std::uint64_t kSourceShifts = 509;

// The window is one and a half times what the path holds. A switch port buffers one round trip of the wires alone, and
// the target delay has to lie within that, or no queue could ever reach it.
CcProfile congestion_between(const Topology& topology, const FabricEndpoint& from, const FabricEndpoint& to) {
  // A declared reaction time is an upper bound.
  const Duration in_nics = (from.settings().timing.reaction_time + to.settings().timing.reaction_time) * 3 / 4;
  const Duration on_wires = topology.round_trip(from.nic(), to.nic());
  const Duration base_rtt = on_wires + in_nics;
  const auto rate = static_cast<double>(std::min(topology.line_rate(from.nic()), topology.line_rate(to.nic())));
  const double window = 1.5 * rate / 8 * std::chrono::duration<double>(base_rtt).count();
  return {.base_rtt = base_rtt,
          .target_delay = on_wires * 3 / 4,
          .max_window = static_cast<std::uint32_t>(std::clamp(window, 16384.0, 2e9))};
}

}  // namespace

Flow::Flow(Clock& clock, const Topology& topology, const QpSettings& settings, const Traffic& traffic, FlowPlan plan,
           FabricEndpoint& sender, FabricEndpoint& receiver, std::uint64_t seed)
    : clock_(clock),
      traffic_(traffic),
      plan_(std::move(plan)),
      sender_(sender),
      receiver_(receiver),
      random_(seed),
      first_psn_(random_.next()),
      pmtu_(settings.pmtu),
      slot_size_((std::ranges::max(plan_.lengths) + 7) / 8 * 8),
      source_seed_(random_.next()),
      depth_(std::min<std::uint64_t>(traffic.depth, plan_.count.value_or(traffic.depth))),
      meter_(first_psn_) {
  // §6.3.3 may leave the limit to the application.
  if (traffic.immediate) depth_ = std::min<std::uint64_t>(depth_, receiver.write_imm_limit());
  if (depth_ == 0) throw Unsupported("the device takes no WriteIMM");
  source_ = sender.register_memory(depth_ * slot_size_ + 8 * kSourceShifts, source_seed_, false);
  target_ = receiver.register_memory(depth_ * slot_size_, random_.next(), true);
  connect(topology, settings);
}

void Flow::connect(const Topology& topology, const QpSettings& settings) {
  const CcProfile congestion = congestion_between(topology, sender_, receiver_);
  // Three full queues on the way must not set the timer off.
  while (timeout_exponent_ < kMaxTimeoutExponent && ack_timeout() < 5 * congestion.base_rtt) ++timeout_exponent_;
  sender_qpn_ = sender_.adapter().create_qp(kCompletionSlots);
  receiver_qpn_ = receiver_.adapter().create_qp(kCompletionSlots);
  const Psn idle_psn(random_.next());
  const auto attributes = [&](Qpn peer_qpn, Psn sent, Psn received) {
    return QpAttributes{.peer_qpn = peer_qpn,
                        .first_send_psn = sent,
                        .first_receive_psn = received,
                        .pmtu = pmtu_,
                        .timeout = static_cast<std::uint8_t>(timeout_exponent_),
                        .retry_linear = settings.retry_linear,
                        .retry_exponential = settings.retry_exponential};
  };
  receiver_.connect(receiver_qpn_, attributes(sender_qpn_, idle_psn, first_psn_), sender_, {}, congestion, *this);
  sender_.connect(sender_qpn_, attributes(receiver_qpn_, first_psn_, idle_psn), receiver_, traffic_.via, congestion,
                  *this);
}

void Flow::watch_evs() {
  if (const std::optional<EvProfile>& profile = sender_.ev_profile(sender_qpn_))
    meter_.watch_evs(*profile, sender_.settings().claims.readings.get<reading::StructuredEvHalves>());
}

void Flow::follow(Flow& leader) {
  leader_ = &leader;
  leader.follower_ = this;
}

void Flow::start() {
  has_started_ = true;
  advance();
}

void Flow::end() {
  if (!plan_.count) plan_.count = posted_;
}

std::uint64_t Flow::source_offset_of(std::uint64_t number) const {
  return offset_of(number) + 8 * (number / depth_ % kSourceShifts);
}

void Flow::post() {
  const Message message{posted_++, plan_.lengths[random_.below(plan_.lengths.size())], clock_.now(), packets_posted_};
  packets_posted_ += (message.length + pmtu_ - 1) / pmtu_;
  outstanding_.push_back(message);
  WorkRequest request{.id = posted_,
                      .local_address = source_.address + source_offset_of(message.number),
                      .local_key = source_.local_key,
                      .remote_address = target_.address + offset_of(message.number),
                      .remote_key = target_.remote_key,
                      .length = message.length};
  if (traffic_.immediate) {
    request.immediate = static_cast<std::uint32_t>(0xa1b20000 + posted_);
    receiver_.post_receive(receiver_qpn_, posted_);
  }
  sender_.post_write(sender_qpn_, request);
}

bool Flow::is_in_memory(const Message& message) {
  // In pieces that stay in the processor's cache.
  constexpr std::size_t kPiece = 64 << 10;
  for (std::size_t done = 0; done < message.length; done += kPiece) {
    const std::size_t size = std::min<std::size_t>(kPiece, message.length - done);
    const Bytes found = receiver_.adapter().read_memory(target_.address + offset_of(message.number) + done, size);
    if (found.size() != size || !is_pattern(found, source_seed_, source_offset_of(message.number) + done)) return false;
  }
  return true;
}

bool Flow::check(const Message& message) {
  if (awaits_memory() && clock_.now() < recheck_at_) return false;
  const bool is_second_look = std::exchange(recheck_at_, kNever) != kNever;
  const bool is_intact = is_in_memory(message);
  // An ACK may leave before the data has reached memory; the completion of a WriteIMM may not (§6.3.2).
  if (!is_intact && !is_second_look && !traffic_.immediate) {
    recheck_at_ = clock_.now() + receiver_.settings().timing.reaction_time;
    return false;
  }
  // A sender that has broken a rule may be to blame.
  if (!is_intact && (message.is_contested || sender_.has_failed())) return true;
  std::string complaint;
  if (!is_intact) {
    complaint = fmt::format("a {}-byte {} from NIC {} has completed, but memory at {:#x} holds something else",
                            message.length, traffic_.immediate ? "WriteIMM" : "write", sender_.nic(),
                            target_.address + offset_of(message.number));
    if (!receiver_.is_judged() && damage_.empty()) damage_ = complaint;
  }
  receiver_.record(
      Expectation{traffic_.immediate ? Req::WIMM_01 : Req::SEG_08, is_intact, clock_.now(), {}, std::move(complaint)});
  return true;
}

void Flow::advance() {
  if (!has_started_ || error_) {
    recheck_at_ = kNever;
    return;
  }
  const std::uint64_t delivered = std::min(posted_, traffic_.immediate ? signalled_ : completed_);
  while (checked_ < delivered && check(outstanding_[checked_ - outstanding_.front().number])) ++checked_;
  while (!outstanding_.empty() && outstanding_.front().number < std::min(checked_, completed_))
    outstanding_.pop_front();
  while (outstanding_.size() < depth_ && posted_ != plan_.count &&
         (leader_ == nullptr || posted_ < leader_->signalled_ + plan_.head_start)) {
    post();
  }
}

void Flow::on_arrival(const FrameView& write) {
  const std::optional<std::int64_t> repeated = meter_.on_arrival(write);
  if (!repeated || outstanding_.empty() || *repeated >= outstanding_.front().first_packet) return;
  for (Message& message : outstanding_) {
    if (write.reth().va() - target_.address - offset_of(message.number) < slot_size_) message.is_contested = true;
  }
}

void Flow::on_completion(const FabricEndpoint& at, const Completion& completion) {
  if (completion.status != CompletionStatus::kSuccess) {
    if (!error_) error_ = completion.status;
  } else if (&at == &receiver_) {
    ++signalled_;
  } else if (completed_ < posted_) {
    const Time posted = outstanding_[completed_++ - outstanding_.front().number].posted;
    message_times_.push_back({clock_.now(), clock_.now() - posted});
  }
  advance();
  if (follower_ != nullptr) follower_->advance();
}

}  // namespace mrcheck::fabric
