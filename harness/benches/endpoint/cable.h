// The simulated network of a test of one endpoint.
#pragma once

#include "harness/benches/endpoint/frame_classifier.h"
#include "harness/benches/endpoint/judge_backlog.h"
#include "harness/benches/endpoint/sent_packets.h"
#include "harness/benches/endpoint/test_link.h"
#include "harness/benches/endpoint/tester_judge.h"
#include "harness/recorder/recording_judge.h"

namespace mrcheck {

// Carries frames between the tester and the device:
//
//   tester -> faults -> switches -> delay -> pacing -> tap -> device
//   tester <- delay <- faults <----------------------- tap <- device
//
// The tap feeds the recorder and the judge, so both see exactly what the device received and sent.
class Cable final : public TestLink {
 public:
  // Script sets the first of these, and ScriptedFeedback the others.
  struct Hooks {
    std::function<void(const InFlight&)> heard;                       // of each frame that reaches the tester
    std::function<bool(const FrameView&, const FrameFacts&)> passes;  // whether a frame of the tester's peer goes on
    std::function<void(const InFlight&, const Fault&)> refuse;        // answers for a nack or nak fault
  };

  // `tester_judge` is null unless the tester's own frames are to be judged.
  Cable(const Plan& plan, Clock& clock, RecordingJudge& judge, TesterJudge* tester_judge, TestEndpoint& device,
        TestEndpoint& tester, std::uint64_t seed);

  Hooks& hooks() { return hooks_; }

  // From now on, the judge is told of events only by catch_up() and finish().
  void judge_later() { backlog_.hold_back(true); }

  void plug_in() override;
  void catch_up() override { backlog_.catch_up(); }
  void finish(CaseOutcome& /*outcome*/) override { backlog_.hold_back(false); }
  void on_host(End end, HostFact fact) override;
  void add_faults(std::vector<Fault> faults) override;
  void heal() override { faults_.heal(); }
  std::optional<std::string> unfired() const override { return faults_.unfired(); }
  void restart_count(std::size_t qp) override { sent_[qp].restart_count(); }
  void restart(std::size_t qp) override;
  Time last_arrival() const override { return last_arrival_; }
  std::int64_t unanswered_packets() const override { return unanswered_; }

  // A hand-made frame, of which `prepared` says what was done to it. `as_sent` is the frame before the network marked,
  // trimmed or damaged it, and is empty if the network itself made this copy.
  void send(Bytes bytes, std::size_t plane, std::optional<FaultAction> prepared, ByteSpan as_sent);
  // A hand-made packet that the network holds or has lost.
  void note_held(std::size_t qp, std::int64_t psn);
  // A frame of the device's reaches the tester now.
  void hand_to_tester(InFlight frame);
  // The same, but it is refused with a NACK before the tester's peer sees it.
  void note_refused(const InFlight& frame, std::uint8_t reason);

  const SentPackets& sent(std::size_t qp) const { return sent_[qp]; }
  FaultInjector& faults() { return faults_; }

 private:
  FrameFacts examine(const FrameView& frame, End sender, std::size_t plane);
  void from_device(Bytes bytes, std::size_t plane);
  void from_peer(Bytes bytes, std::size_t plane);
  void judge_sent(ByteSpan bytes, std::size_t plane, const FaultInjector::Chosen& faults, bool is_hand_made);
  void cross_switches(Bytes& bytes) const;
  void readdress(InFlight& frame) const;
  void translate_address(InFlight& frame) const;
  void deliver(InFlight frame);
  void tap(InFlight frame);

  const Plan& plan_;
  Clock& clock_;
  JudgeBacklog backlog_;
  TesterJudge* tester_judge_;
  TestEndpoint& device_;
  TestEndpoint& tester_;
  FrameClassifier classifier_;
  FaultInjector faults_;
  std::vector<SentPackets> sent_;
  std::vector<std::int64_t> unanswered_by_qp_;
  Hooks hooks_;
  Time last_arrival_;
  std::int64_t unanswered_ = 0;
};

}  // namespace mrcheck
