// Work requests in, packets and completions out.
#include "traffic/endpoint/requester.h"

#include <algorithm>

namespace mrcheck::endpoint {
namespace {

// §8.3.1
std::uint32_t nominal_size(const Packet& write) {
  const std::size_t headers = Udp::kSize + Bth::kSize + Meth::kSize + Reth::kSize +
                              (write.bth.ts != 0 ? Tseth::kSize : 0) +
                              (opcode::has_immediate(write.bth.opcode) ? Immdt::kSize : 0);
  return kNominalOverhead + headers + (write.payload.size() + 3) / 4 * 4 + kIcrcSize;
}

}  // namespace

Requester::Requester(Connection& connection, RequesterPolicies policies, std::uint64_t seed)
    : connection_(connection),
      policies_(std::move(policies)),
      record_(connection.attributes.first_send_psn, connection.attributes.send_mpr),
      random_(seed),
      selector_(*connection.paths, policies_.selector, random_.next()),
      controller_(policies_.make_controller(connection)),
      next_msn_(connection.device.reads(reading::FirstMsn::kOne) ? 1 : 0),
      next_rqmsn_(next_msn_) {}

void Requester::post(const WorkRequest& work) {
  require(!work.immediate || connection_.attributes.send_write_imm_limit > 0 ||
              connection_.device.reads(reading::WriteImmLimit::kSoftware),
          "the peer takes no WriteIMM");
  Message message{.work = work, .first = posted_end_, .end = posted_end_, .msn = next_msn_++};
  if (work.immediate) message.rqmsn = next_rqmsn_++;
  const bool follows_fault = !messages_.empty() && messages_.back().fault;
  message.fault = follows_fault ? CompletionStatus::kFlushed : policies_.check_work(connection_.device.memory, work);
  if (!message.fault) message.end = posted_end_ += policies_.count_packets(work.length, connection_.attributes.pmtu);
  messages_.push_back(message);
  complete_messages(policies_.completable(sender_));
}

void Requester::flush() {
  for (const Message& message : messages_) {
    connection_.complete({.id = message.work.id, .status = CompletionStatus::kFlushed});
  }
  messages_.clear();
}

const Requester::Message& Requester::message_of(Seq seq) const {
  return *std::partition_point(messages_.begin(), messages_.end(), [&](const Message& at) { return at.end <= seq; });
}

std::optional<Seq> Requester::next_to_send() const {
  if (ack_wait_ && ack_wait_->resend_due) return messages_.front().end - 1;
  const auto allows = [&](Seq seq, bool resend) {
    return seq <= policies_.send_edge(sender_, resend) &&
           (committed_ || policies_.has_room(sender_, controller_->window(), resend));
  };
  if (!record_.lost().empty() && allows(*record_.lost().begin(), true)) return *record_.lost().begin();
  const Seq seq = record_.next();
  if (seq == posted_end_ || !allows(seq, false)) return std::nullopt;
  const Message& message = message_of(seq);
  return seq != message.first || may_start(message) ? std::optional(seq) : std::nullopt;
}

// §6.3.3
bool Requester::may_start(const Message& message) const {
  if (!message.work.immediate) return true;
  if (write_imms_in_flight_ >= policies_.max_write_imms) return false;
  return write_imms_in_flight_ < connection_.attributes.send_write_imm_limit ||
         connection_.device.reads(reading::WriteImmLimit::kSoftware);
}

std::optional<Outgoing> Requester::send(const TransmitSlot& slot) {
  const auto seq = next_to_send();
  if (!seq || paused_until_ != kNever) return std::nullopt;
  const bool resend = *seq < record_.next();
  PathQuery query{.now = slot.now, .free_planes = slot.free_planes};
  // Whatever went wrong with the last copy, its EV is the likeliest cause (§7.4.4).
  if (const SentPacket* before = record_.find(*seq)) query.avoid = before->ev;
  if (*seq <= record_.cack()) query.avoid = ack_wait_->last_ev;
  const auto ev = selector_.choose(query);
  if (!ev) return std::nullopt;

  const Message& message = message_of(*seq);
  if (!resend && *seq == message.first && message.work.immediate) ++write_imms_in_flight_;
  Packet packet = make_write(message, *seq, *ev, resend);
  if (connection_.device.sends_timestamps()) {
    if (const auto stamp = policies_.stamp(sender_, *seq, slot.departure)) {
      packet.bth.ts = 1;
      packet.tseth = *stamp;
    }
  }
  record_departure(*seq, packet, *ev, slot.departure);

  committed_ = false;
  const bool going_idle = !next_to_send();
  packet.bth.a = policies_.requests_ack({*seq + 1 == message.end, resend, going_idle});
  committed_ = !going_idle && packet.bth.a == 0;
  if (policies_.pacing) pause(slot.now, policies_.pacing(sender_, controller_->window(), nominal_size(packet)));
  return Outgoing{connection_.paths->table()[*ev].ev.plane, connection_.device.policies.encode(packet)};
}

// §6.2.2
Packet Requester::make_write(const Message& message, Seq seq, std::size_t ev, bool resend) {
  const WorkRequest& work = message.work;
  const std::uint64_t pmtu = connection_.attributes.pmtu;
  const std::uint64_t offset = (seq - message.first) * pmtu;
  const std::uint8_t code = opcode::for_write(seq == message.first, seq + 1 == message.end, work.immediate.has_value());
  Packet packet = connection_.start_packet(code, ev, resend);
  packet.bth.psn = record_.psn_of(seq).value();
  packet.bth.rtx = resend;
  packet.meth = {message.rqmsn, message.msn};
  packet.reth = {work.remote_address + offset, work.remote_key, work.length};
  packet.immdt.imm = work.immediate.value_or(0);
  // One for all QPs stays in the processor's cache. The packet is encoded before the next one is made.
  thread_local Bytes payload;
  payload.resize(offset < work.length ? std::min(pmtu, work.length - offset) : 0);
  connection_.device.memory.read(work.local_address + offset, payload);
  packet.payload = payload;
  return packet;
}

void Requester::record_departure(Seq seq, const Packet& packet, std::size_t ev, Time departure) {
  if (record_.acked + 1 == record_.next()) record_.last_heard = departure;
  record_.last_activity = departure;
  if (seq <= record_.cack()) {
    ack_wait_->resend_due = false;
    ack_wait_->last_ev = ev;
    ack_wait_->deadline = policies_.deadline(sender_, departure, ack_wait_->retries);
    return;
  }
  SentPacket& sent = record_.send(seq, nominal_size(packet));
  sent.sent = departure;
  sent.ev = ev;
  sent.is_stamped = packet.bth.ts != 0;
  timers_.push({policies_.deadline(sender_, departure, sent.retries), seq, sent.copies});
}

// §6.2.1
void Requester::complete_messages(Seq up_to) {
  while (connection_.state == QpState::kReady && !messages_.empty() && messages_.front().end - 1 <= up_to) {
    const Message& message = messages_.front();
    if (message.fault) return fail(*message.fault);
    if (message.work.immediate) --write_imms_in_flight_;
    connection_.complete({.id = message.work.id});
    messages_.pop_front();
    ack_wait_.reset();
  }
}

// As in RC, the oldest work request reports the cause and the rest are flushed.
void Requester::fail(CompletionStatus status) {
  if (connection_.state != QpState::kReady || messages_.empty()) return;
  connection_.complete({.id = messages_.front().work.id, .status = status});
  messages_.pop_front();
  connection_.state = QpState::kError;
}

}  // namespace mrcheck::endpoint
