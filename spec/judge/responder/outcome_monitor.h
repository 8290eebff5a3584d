#pragma once

#include "spec/judge/responder/immediate_monitor.h"
#include "spec/judge/responder/receive_model.h"

namespace mrcheck {

// Checks that a transport ACK covers only packets that have arrived and are valid, that a bad request draws the right
// NAK with the right PSN, and that nothing else ends the connection (§6.3.1, §6.3.5). The requester completes work on
// these replies. A NAK may wait until all earlier packets are in, so its deadline starts then. A capture does not show
// keys or memory regions, so a NAK without a cause is blamed only in a run.
class OutcomeMonitor {
 public:
  OutcomeMonitor(CheckContext& context, ReceiveModel& model, const ImmediateMonitor& immediates)
      : context_(context), model_(model), immediates_(immediates) {}

  void on_arrival(const Arrival& arrival, const SeenFrame& seen);
  // False if the ACK is untrue.
  bool on_ack(const SeenFrame& seen, Seq seq);
  void on_nak(const SeenFrame& seen, Seq seq);
  void on_refused(Seq seq);
  // A NACK with the reason UNEXP_EVENT. It comes before on_end().
  void on_unexpected_event(const SeenFrame& seen, Seq seq);
  // The WriteIMM that ends at `seq` has completed with success.
  void on_completed(Time time, Seq seq);
  // A SACK shows that the QP was alive after `cause` arrived.
  void on_sack_for(const Arrival& cause);
  void on_state(Time time, QpState state);
  // The QP is gone or has failed, so no later NAK or error is held against it.
  void on_end(Time end);
  void finish(Time end);

  bool may_end_connection() const { return fatal_.has_value(); }
  // Some request has arrived that a responder may answer with a NAK.
  bool has_cause_for_nak() const;

 private:
  struct Ack {
    Seq seq;
    Time time;
  };

  void check_against_highest(const SeenFrame& seen, Seq seq);
  void check_nak_psn(const SeenFrame& seen, Seq seq);
  void check_deserved_nak(const SeenFrame& seen, Seq seq);
  void report_undeserved(const Where& where, std::string_view what, std::optional<Seq> seq);
  void check_overdue(Time alive_at);

  CheckContext& context_;
  ReceiveModel& model_;
  const ImmediateMonitor& immediates_;
  std::optional<Arrival> fatal_;
  Time fatal_deadline_ = kNever;
  Time deadline_despite_nack_ = kNever;
  std::optional<Arrival> plain_rc_;
  std::optional<Seq> lowest_cack_at_fault_;
  std::optional<Arrival> latest_;  // only in a run
  Seq latest_seq_ = INT64_MAX;
  Time latest_time_;
  std::optional<std::pair<Req, Time>> nak_;  // the rule that the NAK obeyed, and when
  std::optional<Ack> highest_ack_;
  bool any_nak_fits_ = false;
  bool may_refuse_message_ = false;
  bool excused_ = false;
};

}  // namespace mrcheck
