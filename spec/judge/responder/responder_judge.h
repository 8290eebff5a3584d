#pragma once

#include <memory>
#include <optional>

#include "spec/judge/responder/echo_monitor.h"
#include "spec/judge/responder/immediate_monitor.h"
#include "spec/judge/responder/msn_monitor.h"
#include "spec/judge/responder/outcome_monitor.h"
#include "spec/judge/responder/placement_monitor.h"
#include "spec/judge/responder/receive_queue_monitor.h"
#include "spec/judge/responder/reply_monitor.h"
#include "spec/judge/responder/sack_monitor.h"

namespace mrcheck {

// Judges the responder of one connection. It hands each event to its monitors, in the order that they need.
class ResponderJudge {
 public:
  // `qp` is null in a capture, and otherwise outlives this.
  ResponderJudge(CheckContext& context, const QpConnected* qp, Seq history);

  void on_request(const SeenFrame& seen);
  // A quicker way, for an intact and untrimmed write in a capture. False if it has to go to on_request() instead.
  bool on_new_write(const SeenFrame& seen);
  void on_feedback(const SeenFrame& seen);
  // It has probably been judged already, but it may be a second reply that was owed.
  void on_repeated_feedback(const SeenFrame& seen);

  void on_receive_posted(std::optional<std::uint64_t> id);
  void on_completion(Time time, const Completion& completion);
  void on_state(Time time, QpState state);
  // The QP was destroyed, or failed for a reason that is not the responder's.
  void on_end(Time time);
  // The QP is known to be in ERROR or gone, so it must execute nothing more.
  void on_failure(Time time);
  // That of the first NAK with which the responder ended the connection.
  std::optional<std::uint8_t> nak_syndrome() const { return nak_syndrome_; }
  // After some faults, what the device holds is no longer known, and judging on would only repeat them.
  bool has_diverged() const { return echo_.has_refused_unknown() || sacks_.has_diverged(); }
  // For a reply in a capture that has just been found at fault.
  Unseen unseen_in(const SeenFrame& reply) const { return sacks_.anchor().unseen_in(reply); }
  // Only in a run.
  const PlacementMonitor& placement() const { return host_->placement; }
  void finish(Time end);

 private:
  // The monitors that need the host's events. A capture has many connections, and does without them.
  struct HostMonitors {
    PlacementMonitor placement;
    ReceiveQueueMonitor receives;
  };

  // A request has arrived that may end the connection.
  bool may_end_connection() const;
  void show_to_monitors(const Arrival& arrival, const SeenFrame& seen);
  void on_sack(const SeenFrame& seen);
  void on_nack(const SeenFrame& seen);
  void on_ack(const SeenFrame& seen);
  void check_mpr(const SeenFrame& seen, const SackReport& report);
  void check_penalty(const SeenFrame& seen);

  CheckContext& context_;
  const QpAttributes* attributes_;
  ReceiveModel model_;
  EchoMonitor echo_{context_, model_, attributes_};
  SackMonitor sacks_{context_, model_};
  ReplyMonitor replies_{context_, model_, attributes_};
  ImmediateMonitor immediates_;
  OutcomeMonitor outcome_{context_, model_, immediates_};
  MsnMonitor msns_{context_, model_};
  std::unique_ptr<HostMonitors> host_;
  Time stopped_by_ = kNever;
  std::optional<std::uint8_t> nak_syndrome_;
  std::optional<std::uint8_t> last_mpr_;
  bool has_sent_false_ack_ = false;
  bool ended_ = false;
};

}  // namespace mrcheck
