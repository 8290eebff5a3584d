#pragma once

#include "spec/judge/core/sack_report.h"
#include "spec/judge/responder/receive_model.h"

namespace mrcheck {

// Checks that a SACK or NACK names a request that has arrived, and returns its entropy, rtx bit, ECN mark and timestamp
// (§7.5.2.1, §7.5.2.3, §7.5.3). The requester learns the state of each path from these fields.
// 1. A PSN may arrive several times, so every copy is at first a candidate for the request that was answered.
// 2. Each field in turn removes the candidates that it does not fit. A field is wrong only if it fits none of them.
// 3. If a copy may have come before the capture began, the reply is not checked.
class EchoMonitor {
 public:
  EchoMonitor(CheckContext& context, ReceiveModel& model, const QpAttributes* attributes);

  void on_arrival(const Arrival& arrival);
  // These give the earliest request that can have caused the reply, or null if it may be one that we did not see.
  // The pointer lasts until the next arrival. A trigger that acknowledges nothing is taken out of `report`.
  const Arrival* on_sack(const SeenFrame& seen, SackReport& report);
  const Arrival* on_nack(const SeenFrame& seen, Seq seq);
  void finish() { timestamps_.finish(); }

  // A NACK has named the wrong packet, so it is not known which one the responder has refused.
  bool has_refused_unknown() const { return has_refused_unknown_; }

 private:
  // No request from before the capture can still be waiting for its reply.
  bool has_seen_every_cause(const SeenFrame& reply) const;
  const Arrival* on_probe_reply(const SeenFrame& seen, const SackReport& report);
  const Arrival* find_other_cause(std::uint32_t entropy, bool trust_echo);
  void check_not_far_ahead(const SeenFrame& seen);
  void remember_trim(const Arrival& trimmed);
  bool may_answer_a_trim(const SeenFrame& seen, const SackReport& report);
  void report_missing_trigger(const SeenFrame& seen, const SackReport& report);
  void check_nack_reason(const SeenFrame& seen, Seq seq);
  void check_nack_length(const SeenFrame& seen);

  // Each keeps the candidates that fit. If none does, it reports that and keeps them all.
  const Arrival* check_copied_fields(const SeenFrame& seen);
  bool check_entropy(const SeenFrame& seen, std::uint32_t entropy);
  bool check_mark(const SeenFrame& seen);
  void check_timestamp(const SeenFrame& seen, std::uint16_t reply);
  template <class Fits>
  bool keep(Fits fits);
  template <class Fits>
  bool keep_of_several(Fits fits);

  CheckContext& context_;
  ReceiveModel& model_;
  TimestampRule timestamps_;
  const bool owes_trim_nacks_;
  // The latest trimmed packets, if a SACK may answer them.
  std::vector<Arrival> trims_;
  std::vector<const Arrival*> candidates_;
  std::optional<Arrival> last_trimmed_;
  std::optional<Arrival> unanswered_probe_;
  std::optional<Time> first_arrival_;
  bool has_matched_ = false;
  bool has_refused_unknown_ = false;
  bool sack_has_echoed_ = false;
  bool has_named_wrong_trigger_ = false;
};

}  // namespace mrcheck
