#include "spec/judge/endpoint/frame_router.h"

#include <algorithm>

#include "spec/judge/endpoint/judge.h"

namespace mrcheck {
namespace {

// A capture may hold a new connection that reuses a QP number. It shows as a first transmission, after a silence, that
// does not go on from the old PSNs. Starting afresh by mistake only forgets what was known.
bool begins_new_connection(const Connection& old, const SeenFrame& seen) {
  const Duration silence = seen.time() - old.last_frame;
  if (silence < kQuickestReuse || seen.frame.kind() != PacketKind::kWrite || seen.frame.bth().rtx() != 0) return false;
  const std::int32_t ahead = seen.frame.psn() - old.highest_psn;
  if (ahead > 0) return ahead > kBitmapBits;
  // One that is still unacknowledged is more likely late, or a retransmission without its flag.
  return old.cack ? seen.frame.psn() - *old.cack <= 0 : silence > 10 * kQuickestReuse;
}

bool comes_from_responder(PacketKind kind) {
  using enum PacketKind;
  return kind == kSack || kind == kNack || kind == kAck || kind == kEndpointResponse;
}

// As if the capture began here, since replies that it was not given would seem to be missing.
[[gnu::noinline]] void judge_afresh(Connection& connection) {
  if (connection.requester) {
    connection.requester->finish(connection.last_frame);
    connection.start_requester();
  }
  if (connection.responder) connection.start_responder();
  connection.cack.reset();
}

}  // namespace

bool FrameRouter::may_be_device(const IpAddress& address) const {
  return settings_.device_addresses.empty() || std::ranges::count(settings_.device_addresses, address) > 0;
}

bool FrameRouter::is_devices_own(const FrameView& frame, const FrameEvent& event) const {
  if (in_run_) return event.direction == Direction::kFromDevice;
  if (settings_.capture_point == CapturePoint::kAnywhere || frame.protocol() != Protocol::kMrc) return false;
  if (!may_be_device(frame.source())) return false;
  // An undefined opcode has no direction of its own.
  if (frame.kind() == PacketKind::kUndefined && table_.host(frame.source()).has_responded) {
    return settings_.capture_point == CapturePoint::kAtResponder;
  }
  return comes_from_responder(frame.kind()) == (settings_.capture_point == CapturePoint::kAtResponder);
}

bool FrameRouter::is_devices_input(const FrameView& frame, const FrameEvent& event) const {
  if (in_run_) return event.direction == Direction::kToDevice;
  if (settings_.capture_point == CapturePoint::kAnywhere) return false;
  if (!may_be_device(frame.destination())) return false;
  return comes_from_responder(frame.kind()) == (settings_.capture_point == CapturePoint::kAtRequester);
}

// True if the frame came late enough after the previous one that the device may not drop it.
bool FrameRouter::take_arrival(Host& receiver, Time time) const {
  const Time previous = std::exchange(receiver.last_arrival, time);
  return settings_.timing && previous + settings_.timing->frame_gap <= time;
}

[[gnu::noinline]] bool FrameRouter::is_paced(const DecodedFrame& decoded, const FrameEvent& event,
                                             Host& receiver) const {
  if (is_devices_own(decoded.view, event)) return false;
  return take_arrival(receiver, event.time) && is_devices_input(decoded.view, event) && !decoded.may_be_repeat &&
         !(in_run_ && device_->paths.may_be_deaf(event.port));
}

[[gnu::noinline]] void FrameRouter::refuse_more(std::size_t limit, std::string_view what) {
  if (!std::exchange(is_full_, true))
    table_.hosts().front().context.findings().doubt(fmt::format("there are more than {} {}", limit, what));
}

void FrameRouter::route(const DecodedFrame& decoded, const FrameEvent& event) {
  const FrameSummary& summary = decoded.summary;
  if (decoded.view.protocol() != Protocol::kMrc) return route_foreign(decoded, event);
  if (table_.host_count() > Judge::kMaxHosts) return refuse_more(Judge::kMaxHosts, "addresses");
  route_now(decoded, event, table_.flow(summary.source, summary.destination, summary.qpn));
}

void FrameRouter::route(const DeferredFrame& frame, LaneBatch& batch) {
  const DecodedFrame& decoded = *frame.decoded;
  if (table_.host_count() > Judge::kMaxHosts) [[unlikely]]
    return refuse_more(Judge::kMaxHosts, "addresses");
  Flow& flow = table_.flow(decoded.summary.source, decoded.summary.destination, decoded.summary.qpn);
  Connection* connection = connection_if_ordinary(decoded, flow, frame.time);
  if (connection == nullptr) [[unlikely]]
    return route_now(decoded, frame.event(), flow);
  DeferredFrame& added = batch.add(frame);
  added.connection = connection;
  added.lane = connection->lane;
  if (settings_.timing) added.paced = is_paced(decoded, frame.event(), *flow.receiver);
}

[[gnu::noinline]] void FrameRouter::look_up_connections(Flow& flow) {
  flow.requested = table_.by_responder_qpn(*flow.sender, *flow.receiver, flow.qpn);
  flow.answered = table_.by_requester_qpn(*flow.receiver, *flow.sender, flow.qpn);
}

// These are the cases in which connection_of_request() and connection_of_feedback() only look the connection up.
Connection* FrameRouter::connection_if_ordinary(const DecodedFrame& decoded, Flow& flow, Time time) {
  // A lane reads the line that routed_at is in, so it is written seldom.
  constexpr Duration kPrecision = kQuickestReuse / 8;
  const FrameSummary& summary = decoded.summary;
  const PacketKind kind = decoded.view.kind();
  const bool is_whole = summary.has_all_headers && !summary.is_shortened;
  Connection* connection = nullptr;
  if (kind == PacketKind::kWrite || (kind == PacketKind::kProbe && is_whole)) [[likely]] {
    if (flow.requested == nullptr) [[unlikely]]
      look_up_connections(flow);
    connection = flow.requested;
  } else if (is_whole && (kind == PacketKind::kSack || kind == PacketKind::kNack || kind == PacketKind::kAck)) {
    if (flow.answered == nullptr || flow.answered->requester_qpn != summary.qpn) [[unlikely]]
      look_up_connections(flow);
    connection = flow.answered;
    if (connection != nullptr && kind != PacketKind::kAck &&
        (!connection->is_surely_bound() || static_cast<std::uint16_t>(connection->responder_qpn) != summary.other_qpn))
      return nullptr;
  }
  if (connection == nullptr || decoded.icrc.status == IcrcStatus::kBad || table_.timeline().start() == kNever)
      [[unlikely]]
    return nullptr;
  const Duration silence = time - connection->routed_at;
  if (silence >= ordinary_silence_) [[unlikely]]
    return nullptr;
  if (silence > kPrecision && is_whole) [[unlikely]]
    connection->routed_at = time;
  return connection;
}

[[gnu::noinline]] void FrameRouter::route_now(const DecodedFrame& decoded, const FrameEvent& event, Flow& flow) {
  const FrameView& frame = decoded.view;
  const bool own = is_devices_own(frame, event);
  const Ends ends{flow, in_run_ && own ? *device_ : *flow.sender, *flow.receiver,
                  !own && is_devices_input(frame, event)};
  SeenFrame seen{.frame = frame,
                 .summary = decoded.summary,
                 .event = event,
                 .paced = settings_.timing && is_paced(decoded, event, ends.receiver)};
  const RoutedFrame routed{seen, decoded, ends.sender, own, own || settings_.capture_point == CapturePoint::kAnywhere};
  if (!monitors_.check_integrity(routed)) return;
  if (routed.judge_sender) {
    if (in_run_ && frame.kind() != PacketKind::kUndefined) envelope_->on_sent(seen);
    if (in_run_) ends.sender.paths.on_sent(seen);
    if (!ends.sender.format.on_sent(seen)) {
      if (own && !frame.is_request()) ends.sender.note_cut_reply(event.time);
      if (!monitors_.is_trimmed_write(routed)) return;
      ends.sender.context.await_turn();
      // Only a write that is judged can begin a new connection on an old QP.
      Connection* known = own ? nullptr : table_.by_responder_qpn(ends.sender, ends.receiver, decoded.summary.qpn);
      if (Connection* connection = known != nullptr ? known : connection_of_request(routed, ends))
        monitors_.on_trimmed_write(routed, *connection);
      return;
    }
  }
  Connection* connection = nullptr;
  switch (frame.kind()) {
    case PacketKind::kEndpointRequest:
    case PacketKind::kEndpointResponse:
      monitors_.on_endpoint_packet(routed, ends.sender);
      if (ends.judge_receiver && frame.is_request()) ends.receiver.endpoint_ops.on_received(seen);
      if (in_run_ && ends.judge_receiver) ends.receiver.paths.on_endpoint_frame(seen);
      break;
    case PacketKind::kSack:
    case PacketKind::kNack:
    case PacketKind::kAck:
      if (!seen.intact || !frame.has_all_headers()) break;
      connection = connection_of_feedback(seen, ends);
      monitors_.on_feedback(
          routed, connection,
          in_run_ && own ? table_.by_responder_qpn(ends.sender, ends.receiver, decoded.summary.qpn) : nullptr);
      break;
    default:
      connection = connection_of_request(routed, ends);
      if (connection != nullptr) monitors_.on_request(routed, *connection);
  }
  if (connection != nullptr) connection->routed_at = event.time;
}

[[gnu::noinline]] void FrameRouter::route_foreign(const DecodedFrame& decoded, const FrameEvent& event) {
  const FrameView& frame = decoded.view;
  SeenFrame seen{frame, decoded.summary, event};
  if (!in_run_) return;
  if (event.direction == Direction::kFromDevice) {
    envelope_->on_foreign(seen);
    return device_->format.on_foreign(seen);
  }
  seen.paced = take_arrival(*device_, event.time);
  if (frame.protocol() != Protocol::kRoce) return;
  seen.intact = check_icrc(frame) == IcrcStatus::kOk;
  Connection* connection = table_.by_responder_qpn(table_.host(frame.source()), *device_, frame.bth().dqp());
  if (connection != nullptr) connection->responder->on_request(seen);
}

Connection* FrameRouter::connection_of_request(const RoutedFrame& routed, const Ends& ends) {
  const SeenFrame& seen = routed.seen;
  const BthView bth = seen.summary.bth();
  if (in_run_) {
    Connection* connection = table_.by_responder_qpn(ends.sender, ends.receiver, bth.dqp());
    if (connection == nullptr && routed.judge_sender) {
      ends.sender.context.breach(seen.frame.kind() == PacketKind::kProbe ? Req::WIRE_16 : Req::CONN_01,
                                 seen.at("bth.dqp"), "the request goes to QP {:#x} at {}, which no QP is connected to",
                                 bth.dqp(), seen.frame.destination());
    }
    return connection;
  }
  if (!routed.judge_sender && !ends.judge_receiver) return nullptr;
  ends.sender.context.await_turn();
  Connection*& connection = ends.flow.requested;
  if (connection == nullptr) connection = table_.by_responder_qpn(ends.sender, ends.receiver, bth.dqp());
  if (connection == nullptr) {
    if (!seen.intact) return nullptr;
    if (table_.connections().size() >= Judge::kMaxConnections) {
      refuse_more(Judge::kMaxConnections, "connections");
      return nullptr;
    }
    connection = &table_.add(ends.sender, ends.receiver, bth.dqp(), seen.time());
    give_judges(*connection, routed, ends);
  } else if (begins_new_connection(*connection, seen)) {
    if (connection->requester) connection->requester->finish(connection->last_frame);
    if (connection->responder) connection->responder->finish(connection->last_frame);
    table_.unbind(*connection);
    connection->p_key.reset();
    connection->cack.reset();
    connection->missed_feedback = connection->was_ended = false;
    connection->checkpoints = {};
    connection->unanswered = {};
    connection->meter.on_new_connection();
    give_judges(*connection, routed, ends);
  }
  return connection;
}

[[gnu::noinline]] void FrameRouter::give_judges(Connection& connection, const RoutedFrame& routed, const Ends& ends) {
  if (routed.judge_sender) connection.start_requester();
  if (ends.judge_receiver) connection.start_responder();
  ends.sender.has_requested = ends.receiver.has_responded = true;
  const bool both_roles = ends.sender.has_responded || ends.receiver.has_requested;
  if (both_roles && settings_.capture_point != CapturePoint::kAnywhere && settings_.device_addresses.empty())
    roles_are_ambiguous_ = true;
}

Connection* FrameRouter::connection_of_feedback(const SeenFrame& seen, const Ends& ends) {
  const Qpn requester_qpn = seen.summary.qpn;
  Connection*& connection = ends.flow.answered;
  if (connection == nullptr || connection->requester_qpn != requester_qpn || in_run_)
    connection = table_.by_requester_qpn(ends.receiver, ends.sender, requester_qpn);
  if (connection != nullptr) ends.sender.context.await_turn();
  const std::optional<std::uint16_t> responder = short_responder_qpn(seen.frame);
  if (!responder || in_run_) return connection;

  const bool is_named = connection != nullptr && static_cast<std::uint16_t>(connection->responder_qpn) == *responder;
  if (is_named && connection->is_surely_bound() && seen.time() - connection->last_frame < kQuickestReuse)
    return connection;
  return bind_feedback(seen, ends, *responder, connection);
}

// `known` has the requester's QP number so far.
[[gnu::noinline]] Connection* FrameRouter::bind_feedback(const SeenFrame& seen, const Ends& ends,
                                                         std::uint16_t responder, Connection* known) {
  Connection* first = table_.by_short_responder_qpn(ends.receiver, ends.sender, responder);
  if (first == nullptr) return known;
  ends.sender.context.await_turn();
  const bool is_named = known != nullptr && static_cast<std::uint16_t>(known->responder_qpn) == responder;
  // Feedback that names a QP which is taken is wrong, rather than a sign that the requester's number has moved.
  if (known != nullptr && !is_named && first->requester_qpn && first->colliding == nullptr) return known;
  Connection* owner = owner_despite_qpn_collision(*first, is_named ? known : nullptr, seen, first_replies_);
  if (owner == known || owner == nullptr) return owner;
  // The requester's number may have passed to a new connection.
  if (known != nullptr) table_.unbind(*known);
  if (std::exchange(owner->missed_feedback, false) || owner->requester_qpn) judge_afresh(*owner);
  table_.unbind(*owner);
  table_.bind(*owner, seen.frame.bth().dqp());
  return owner;
}

}  // namespace mrcheck
