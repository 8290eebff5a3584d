#pragma once

#include "spec/judge/responder/byte_count_monitor.h"

namespace mrcheck {

// Whether a reply tells of a packet that the capture does not show.
enum class Unseen : std::uint8_t {
  kNothing,
  kCountedOnly,      // ooo_count is too high, and rcvd_bytes allows for that
  kNamed,            // it names one, but rcvd_bytes does not bear that out
  kNamedAndCounted,  // it names one, and nothing in it disagrees
};

// Finds the moment from which a capture shows everything that the responder holds. Before it, the responder may hold
// packets from before the capture began. From then on the model is called anchored.
class CaptureAnchor {
 public:
  CaptureAnchor(const CheckContext& context, ReceiveModel& model, ByteCountMonitor& bytes)
      : context_(context), model_(model), bytes_(bytes) {}

  void on_arrival(const Arrival& arrival);
  // These two come before the SACK is judged.
  void try_at_start(const SackReport& report);
  bool is_outdated_by(const SackReport& report) const;
  // After the model has taken it in.
  void on_true_sack(Time time, const Arrival* cause, bool names_all_it_holds);
  // For a reply that has been found at fault, and so has not been taken in.
  Unseen unseen_in(const SeenFrame& reply) const;

 private:
  // What a SACK says beyond the packets that were seen.
  struct UnseenEvidence {
    bool names_packet = false;
    bool counts_packet = false;
    bool counts_bytes = false;
    bool has_room_for_packet = false;  // rcvd_bytes could include one more of the usual size
  };

  void try_first(const SackReport& report);
  bool lacks_own_trigger(const SackReport& report) const;
  UnseenEvidence unseen_evidence_in(const SackReport& report) const;
  bool may_claim_small_packet(const SackReport& report) const;
  bool may_answer_unseen_duplicate(const Arrival* cause) const;

  const CheckContext& context_;
  ReceiveModel& model_;
  ByteCountMonitor& bytes_;
  // The time of the SACK on which the model is based. It is cleared when a later exchange confirms that SACK.
  std::optional<Time> tentative_since_;
  std::uint32_t usual_bytes_ = 0;  // of the largest packet
  bool has_contradicted_itself_ = false;
  bool saw_small_packet_ = false;
  bool is_first_ = true;
  bool was_anchored_ = false;
};

}  // namespace mrcheck
