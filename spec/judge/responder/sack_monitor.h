#pragma once

#include "spec/judge/core/sack_report.h"
#include "spec/judge/responder/capture_anchor.h"
#include "spec/judge/responder/receive_model.h"

namespace mrcheck {

// What holds wherever the capture was taken: the SACK agrees with itself.
void check_sack_alone(CheckContext& context, const SeenFrame& seen, const SackReport& report);

// Checks that cack_psn, the bitmap and ooo_count describe what the responder has received (§7.5, §7.5.2.2).
// 1. A SACK describes some moment between the arrival of its trigger and its own departure.
// 2. So it may report any packet that arrived before it left. That is the upper bound.
// 3. It must report each packet that an earlier SACK had reported when the trigger arrived, and each that had been
//    there for the reaction time by then. That is the lower bound.
// 4. A field outside these bounds is false, however the device is built.
// 5. A bitmap that was false once may be false again within the bounds. From then on it is still judged, but it proves
//    nothing, so that no other field is blamed for disagreeing with it.
class SackMonitor {
 public:
  SackMonitor(CheckContext& context, ReceiveModel& model) : context_(context), model_(model), bytes_(context, model) {}

  void on_arrival(const Arrival& arrival);
  // Before anything judges the SACK. It may anchor a capture, or show that the model has diverged.
  void prepare_for(const SackReport& report);
  // `cause` is null if the trigger is unknown.
  void on_sack(const SeenFrame& seen, const SackReport& report, const Arrival* cause);
  // The device took a packet that it had to refuse, or the reverse, so the model no longer says what it holds.
  bool has_diverged() const { return diverged_; }
  const CaptureAnchor& anchor() const { return anchor_; }

 private:
  // One SACK under judgement.
  struct SackUnderCheck {
    const SeenFrame& seen;
    const SackReport& report;
    Time from;                 // the earliest moment that it can describe
    std::uint64_t bitmap = 0;  // in the order of bits that fits best
    std::uint64_t bits = 0;    // those of them that are believed
    bool exact_bits = true;
    ReceivedPsns held;
    std::optional<Seq> denied;  // the first packet that has arrived and that the bitmap calls missing
    bool discarded = false;     // its counters agree that a packet which it had to take is not there
    bool truthful = true;

    bool names(Seq seq) const { return report.trigger == seq; }
    bool shows(Seq seq) const { return report.covers(seq) && (bits >> (seq - report.base) & 1) != 0; }
  };
  // A packet that the responder must not count as received.
  struct Refusal {
    Time time;
    FrameId frame;
    Seq seq;
    Req rule;
    bool confirmed = false;
  };
  // The bits that must be set, and those that may be.
  struct BitmapBounds {
    std::uint64_t required = 0;
    std::uint64_t allowed = 0;
    bool admits(std::uint64_t bits) const { return (bits & ~allowed) == 0 && (required & ~bits) == 0; }
  };

  BitmapBounds bitmap_bounds(const SackUnderCheck& sack) const;
  void choose_bit_order(SackUnderCheck& sack, const BitmapBounds& bounds);
  void count_received_psns(SackUnderCheck& sack) const;
  void ignore_bitmap(SackUnderCheck& sack) const;
  // Whether ooo_count and rcvd_bytes are both right, if the bitmap is left aside.
  bool counters_are_right(SackUnderCheck sack) const;
  template <class... Args>
  void blame_bitmap(SackUnderCheck& sack, MessageFor<Args...> message, const Args&... args);
  bool check_cack_not_ahead(SackUnderCheck& sack);
  void check_cack_not_behind(SackUnderCheck& sack);
  void check_trigger(SackUnderCheck& sack);
  void check_bitmap(SackUnderCheck& sack, const BitmapBounds& bounds);
  void check_ooo_count(SackUnderCheck& sack);
  void report_ooo_count(SackUnderCheck& sack, bool bounded);
  void report_discard(SackUnderCheck& sack, Seq seq);
  // True if that is the whole story: the device took the packet in, and then reported so truthfully.
  bool blame_refusal(const SackUnderCheck& sack, std::optional<Seq> seq);
  void credit(const SackUnderCheck& sack, const Arrival* cause);
  void learn(const SackUnderCheck& sack, const Arrival* cause);

  CheckContext& context_;
  ReceiveModel& model_;
  ByteCountMonitor bytes_;
  CaptureAnchor anchor_{context_, model_, bytes_};
  std::vector<Refusal> refusals_;
  std::optional<bool> data_sacks_true_;
  std::optional<Seq> last_probe_base_;

  bool diverged_ = false;
  bool has_sent_false_sack_ = false;
  bool has_sent_false_bitmap_ = false;
};

}  // namespace mrcheck
