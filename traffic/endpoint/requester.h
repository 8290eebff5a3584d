#pragma once

#include <queue>

#include "traffic/endpoint/requester_policies.h"

namespace mrcheck::endpoint {

// The sending half of a QP (§6.2, §7.4).
class Requester {
 public:
  Requester(Connection& connection, RequesterPolicies policies, std::uint64_t seed);

  void post(const WorkRequest& work);
  // Completes all work as flushed.
  void flush();
  // For after the connection's CC settings have changed.
  void restart_congestion_control() { controller_ = policies_.make_controller(connection_); }

  // The windows allow a packet. It may still have to wait for a path.
  bool wants_to_send() const { return paused_until_ == kNever && next_to_send().has_value(); }
  std::optional<Outgoing> send(const TransmitSlot& slot);

  // A SACK, a NACK, a transport ACK, or a response that MRC does not have.
  void receive(const FrameView& frame, Arrival arrival);

  Time next_timer();
  void run_timers(Time now);

 private:
  struct Message {
    WorkRequest work;
    Seq first = 0;
    // One past its last packet.
    Seq end = 0;
    std::uint16_t msn = 0;
    std::uint16_t rqmsn = 0;
    // Such a message has no packets, and fails when its turn to complete comes.
    std::optional<CompletionStatus> fault;
  };
  struct Timer {
    Time when;
    Seq seq = 0;
    std::uint32_t copy = 0;
    bool for_hole = false;

    bool operator>(const Timer& other) const { return std::pair(when, seq) > std::pair(other.when, other.seq); }
  };
  // SACKs have covered the oldest message, and its transport ACK is still missing.
  struct AckWait {
    Time deadline = kNever;
    Retries retries;
    bool resend_due = false;
    std::optional<std::size_t> last_ev;
  };

  // requester.cpp
  const Message& message_of(Seq seq) const;
  std::optional<Seq> next_to_send() const;
  bool may_start(const Message& message) const;
  Packet make_write(const Message& message, Seq seq, std::size_t ev, bool resend);
  void record_departure(Seq seq, const Packet& packet, std::size_t ev, Time departure);
  void complete_messages(Seq up_to);
  void fail(CompletionStatus status);

  // requester_feedback.cpp
  void receive_sack(const SackReport& sack);
  void receive_nack(const FrameView& frame, Arrival arrival);
  void receive_ack(const FrameView& frame, Time now);
  void learn_path(const SackReport& sack);
  void deliver(Seq seq, Time now);
  void deliver_up_to(Seq seq, Time now);
  void suspect(Seq seq, Time now);
  void suspect_tail(const SackReport& reply);
  template <class View>
  bool is_for_us(View header) const;

  // requester_timers.cpp
  bool is_running(const Timer& timer) const;
  void expire(const Timer& timer, Time now);
  void await_ack(Time now);
  void check_bad_path(Time now);
  Time next_probe() const;
  void probe_any_path(Time now);
  std::uint16_t send_probe(std::size_t ev, Time now);
  void pause(Time now, Duration length);
  void report_path_event(PathEvent::Kind kind, std::size_t ev, Time now, Time sent);

  Connection& connection_;
  RequesterPolicies policies_;
  SendRecord record_;
  const Sender sender_{connection_, record_};
  Random random_;
  PathSelector selector_;
  std::unique_ptr<CongestionController> controller_;

  std::deque<Message> messages_;
  Seq posted_end_ = 0;
  std::uint16_t next_msn_;
  std::uint16_t next_rqmsn_;
  std::size_t write_imms_in_flight_ = 0;
  // The last packet had no AckReq because another was to follow, so that one goes even if the window has shrunk since.
  bool committed_ = false;
  // kNever while it is not paused.
  Time paused_until_ = kNever;

  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
  std::optional<AckWait> ack_wait_;
  Duration round_trip_{};
  bool reported_zero_mpr_ = false;

  std::uint16_t next_probe_id_ = 1;
  // The EV of each unanswered probe.
  std::unordered_map<std::uint16_t, std::size_t> probes_;
  // The probe that was sent at record_.last_probe.
  std::optional<std::uint16_t> tail_probe_;
};

}  // namespace mrcheck::endpoint
