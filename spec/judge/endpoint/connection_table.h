#pragma once

#include <bit>
#include <deque>
#include <memory>
#include <unordered_map>

#include "spec/judge/capture/conditional_findings.h"
#include "spec/judge/capture/connection_meter.h"
#include "spec/judge/capture/silent_responder.h"
#include "spec/judge/capture/suspects.h"
#include "spec/judge/device/control_key_monitor.h"
#include "spec/judge/device/endpoint_op_monitor.h"
#include "spec/judge/device/format_monitor.h"
#include "spec/judge/device/icrc_monitor.h"
#include "spec/judge/endpoint/lanes.h"
#include "spec/judge/requester/requester_judge.h"
#include "spec/judge/responder/responder_judge.h"

namespace mrcheck {

// The monitors of a device that belong to no connection.
struct HostMonitors {
  HostMonitors(const JudgeSettings& settings, Findings& findings, std::optional<std::uint16_t>& first_control_key)
      : context(settings, findings), control_key(context, first_control_key) {}

  CheckContext context;
  FormatMonitor format{context};
  IcrcMonitor icrc{context};
  ControlKeyMonitor control_key;
  Time last_reply = Time::min();
};

// What all the HostMonitors of one device have found out.
struct HostEvidence {
  ReadingEvidence shared_readings;  // where there are lanes
  std::optional<std::uint16_t> first_control_key;
  Time last_cut_reply = Time::min();  // too little of it was captured to tell its connection
};

// The device at one address.
struct Host : HostEvidence, HostMonitors {
  Host(const JudgeSettings& settings, Findings& findings, const IpAddress& own)
      : HostMonitors(settings, findings, first_control_key), address(own) {}

  void note_cut_reply(Time time);

  IpAddress address;
  EndpointOpMonitor endpoint_ops{context};
  PathRecord paths{context};
  Time last_arrival = Time::min();
  // Each lane in which it has a connection has monitors of its own.
  std::vector<std::pair<const Lane*, std::unique_ptr<HostMonitors>>> in_lanes;
  bool has_requested = false;
  bool has_responded = false;
};

// A QP number is not taken to have passed to a new connection after less silence than this.
inline constexpr Duration kQuickestReuse = 10ms;

// The writes that ask for a reply, by AckReq or rtx, and that have reached a judged responder since its last reply.
struct UnansweredWrites {
  std::uint64_t count = 0;
  PackedFrameId first;
  Time since;
};

// One direction of a pair of QPs. Only the ends that are judged have a judge.
struct Connection {
  // These are for finding the connection of a frame, and a lane does not change them.
  Host* requester_host = nullptr;
  Host* responder_host = nullptr;
  // The next one between the same hosts whose responder's QP has the same low 16 bits.
  Connection* colliding = nullptr;
  Time routed_at;  // about last_frame, or earlier
  Qpn responder_qpn = 0;
  std::optional<Qpn> requester_qpn;
  std::uint8_t lane = 0;
  std::uint8_t fitting_replies = 0;  // since it was bound to its requester's QP
  bool missed_feedback = false;      // or was given another's

  HostMonitors* requester_side = requester_host;
  HostMonitors* responder_side = responder_host;
  alignas(kCacheLine) std::unique_ptr<RequesterJudge> requester;
  std::unique_ptr<ResponderJudge> responder;
  Seq history = kFullHistory;
  Time last_frame;
  Psn highest_psn;
  std::optional<Psn> cack;
  std::optional<std::uint16_t> p_key;
  bool has_recounted = false;  // its responder's judge has started afresh after a wrong rcvd_bytes
  bool was_ended = false;      // by a NAK or a NACK
  Checkpoints checkpoints;
  UnansweredWrites unanswered;
  ConnectionMeter meter;

  bool is_surely_bound() const { return fitting_replies >= 4; }
  // These replace any earlier judge. `qp` is null in a capture.
  void start_requester(const QpConnected* qp = nullptr) {
    requester = std::make_unique<RequesterJudge>(requester_side->context, requester_host->paths, qp, history);
  }
  void start_responder(const QpConnected* qp = nullptr) {
    responder = std::make_unique<ResponderJudge>(responder_side->context, qp, history);
  }
};

// The frames from one address to one QP at another.
struct Flow {
  IpAddress source;
  IpAddress destination;
  Qpn qpn = UINT32_MAX;
  Connection* requested = nullptr;  // the connection that its requests belong to, once a user has looked it up
  Connection* answered = nullptr;   // the one that its feedback last belonged to
  Host* sender = nullptr;
  Host* receiver = nullptr;
};

// The hosts and connections that have been seen, indexed by address and QP number.
class ConnectionTable {
 public:
  ConnectionTable(const JudgeSettings& settings, Findings& findings) : settings_(settings), findings_(findings) {}

  // From now on, connections are dealt out to lanes. It comes before any host is known.
  void use_lanes() { lanes_ = std::make_unique<Lanes>(); }
  Lanes& lanes() { return *lanes_; }
  // Adds up what the lanes have counted, once their monitors have finished.
  void merge_lanes();

  Host& host(const IpAddress& address);
  // Valid until the next call. Recent flows are remembered, which spares most frames three look-ups.
  Flow& flow(const IpAddress& source, const IpAddress& destination, Qpn qpn) {
    const std::uint64_t key = std::rotl(source.low, 40) ^ std::rotl(destination.low, 20) ^ qpn;
    Flow& recent = flows_[key * 0x9e3779b97f4a7c15 >> flow_shift_];
    if (recent.qpn != qpn || recent.source != source || recent.destination != destination) [[unlikely]]
      recent = {source, destination, qpn, nullptr, nullptr, &host(source), &host(destination)};
    return recent;
  }
  Connection& add(Host& requester, Host& responder, Qpn responder_qpn, Time now = {});
  void bind(Connection& connection, Qpn requester_qpn);
  void unbind(Connection& connection);

  Connection* by_responder_qpn(const Host& requester, const Host& responder, Qpn qpn) {
    return look_up(by_responder_, {&requester, &responder, qpn});
  }
  Connection* by_requester_qpn(const Host& requester, const Host& responder, Qpn qpn) {
    return look_up(by_requester_, {&requester, &responder, qpn});
  }
  // Feedback names the responder's QP by 16 bits only. This gives the first connection that has them.
  Connection* by_short_responder_qpn(const Host& requester, const Host& responder, std::uint16_t qpn) {
    return look_up(by_short_responder_, {&requester, &responder, qpn});
  }

  std::deque<Host>& hosts() { return hosts_; }
  std::deque<Connection>& connections() { return connections_; }
  std::size_t host_count() const { return by_address_.size(); }
  // What the next connection may remember, so that memory stays bounded however many there are.
  Seq history() const;
  ConnectionsResult statistics() const;
  FabricDiagnosis diagnosis() const;
  const TrafficTimeline& timeline() const { return timeline_; }
  std::vector<SilentResponder> silent_responders() const;

 private:
  std::vector<const Connection*> busiest_first() const;

  HostMonitors& monitors_in(Lane& lane, Host& host);

  struct Key {
    const Host* requester;
    const Host* responder;
    Qpn qpn;
    bool operator==(const Key&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const;
    std::size_t operator()(const IpAddress& address) const;
  };
  using Index = std::unordered_map<Key, Connection*, Hash>;

  static Connection* look_up(const Index& index, const Key& key) {
    const auto found = index.find(key);
    return found == index.end() ? nullptr : found->second;
  }

  const JudgeSettings& settings_;
  Findings& findings_;
  std::deque<Host> hosts_;
  std::deque<Connection> connections_;
  std::unordered_map<IpAddress, Host*, Hash> by_address_;
  Index by_responder_;
  Index by_requester_;
  Index by_short_responder_;
  Time first_write_ = kNever;
  TrafficTimeline timeline_{first_write_};
  std::unique_ptr<Lanes> lanes_;
  // A run has a judge for each device, and a capture one for all.
  const unsigned flow_shift_ = 64 - (settings_.capture_point == CapturePoint::kRun ? 6 : 12);
  std::vector<Flow> flows_ = std::vector<Flow>(std::size_t{1} << (64 - flow_shift_));
};

}  // namespace mrcheck
