#pragma once

#include "spec/judge/core/sack_report.h"
#include "spec/judge/responder/receive_model.h"

namespace mrcheck {

// Checks that a responder sends the SACKs, NACKs and transport ACKs that it owes (§6.3.1, §7.4.6, §7.5.2, §7.5.3). The
// specification sets no deadlines, so a reply counts as missing only when all of these hold:
// 1. The request arrived intact, and not so soon after another frame that the device may have dropped it.
// 2. The reaction time in the device file has passed.
// 3. The device has answered a later request, or the run has ended. A capture may simply stop too early.
class ReplyMonitor {
 public:
  ReplyMonitor(CheckContext& context, const ReceiveModel& model, const QpAttributes* attributes)
      : context_(context), model_(model), owes_trim_nacks_(context.owes_trim_nacks(attributes)) {}

  void on_arrival(const Arrival& arrival);
  void on_sack(const SeenFrame& seen, const SackReport& report, const Arrival* cause);
  void on_nack(const SeenFrame& seen, Seq seq, const Arrival* cause);
  void on_ack(const SeenFrame& seen, Seq seq);
  // A reply that may be a second sighting excuses what it could answer, but is no credit to the device.
  void set_doubtful(bool is_doubtful) { is_doubtful_ = is_doubtful; }
  // The QP is gone or in error, and owes nothing more.
  void on_end(Time time);

 private:
  // Forgetting an owed reply can hide a fault in a flood, but cannot blame a correct device.
  static constexpr std::size_t kMaxOwedReplies = 256;

  enum class Owed : std::uint8_t {
    kAnySack,
    kSackThrough,  // one whose cack_psn reaches the PSN
    kAck,
    kProbeReply,
    kTrimNack,
    // Here silence is a legal reading too.
    kEarlyFollowUp,
    kEarlyAck,
    kWindowNack,
    kDuplicateTrimNack,
    kBeforeFirstReply,
  };
  // A reply that has not been seen yet. `seq` and `frame` are those of the request.
  struct OwedReply {
    Owed owed;
    Req rule;
    Seq seq;
    FrameId frame;
    Time deadline;
  };
  // A request with AckReq whose turn comes when all before it are in.
  struct Waiting {
    Seq seq;
    FrameId frame;
    bool overtook;
    bool must_handle;  // or else a later copy without AckReq may be the one that was taken in
    bool needs_ack = true;
  };

  void owe(Owed owed, Req rule, const Arrival& arrival);
  void owe(const OwedReply& reply);
  void on_data(const Arrival& arrival);
  void on_trimmed(const Arrival& arrival);
  void promote_waiting(Time now);
  template <class Fits>
  std::vector<OwedReply>::iterator best_match(Time now, Fits fits);
  template <class Settles>
  void settle(const SeenFrame& seen, std::optional<Seq> trigger, Settles settles);
  void settle_by_sack(const SeenFrame& seen, const SackReport& report, const Arrival* cause);
  void expire(Time alive_at);
  void note_as_cause(const Arrival& arrival);
  // In a capture, replies may be stamped by a clock that runs ahead. One that is in time shows that they are not.
  bool can_tell_lateness() const { return context_.in_run() || has_met_a_deadline_; }
  void on_met(const OwedReply& reply, const Where& where);
  void on_missed(const OwedReply& reply);

  CheckContext& context_;
  const ReceiveModel& model_;
  const bool owes_trim_nacks_;
  std::vector<OwedReply> owed_replies_;
  std::vector<Waiting> waiting_;
  std::optional<Seq> sacked_through_;
  std::optional<Seq> acked_through_;
  // A reply points to a reading only if nothing else can have drawn it. Until these times, something can.
  Time other_acks_until_ = Time::min();
  Time other_sacks_until_ = Time::min();
  std::optional<Time> last_arrival_;
  bool answered_plain_probe_ = false;
  bool has_met_a_deadline_ = false;
  bool is_doubtful_ = false;
  bool ended_ = false;
};

}  // namespace mrcheck
