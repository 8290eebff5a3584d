// The bench for tests of one endpoint.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "harness/benches/case_bench.h"
#include "harness/benches/endpoint/scripted_feedback.h"
#include "harness/case/verbs.h"

namespace mrcheck {

// A step's own check.
struct Check {
  std::optional<Req> requirement;
  bool met = false;
  std::string failure;
  std::uint64_t frame = 0;
};

class Bench;

// A peer that is not the tester's own endpoint, with the link to it.
struct OwnPeer {
  Device device;
  std::function<std::unique_ptr<TestLink>(Bench&)> make_link;
};

// One case in progress: the device, its peer, the link between them, and the judge. A step is a function of
// this. It posts work on an endpoint or sends hand-made packets, calls wait() to let time pass, and gives what it finds
// to conclude(). Any of these may throw StopCase.
class Bench {
 public:
  Bench(const CaseDescription& test, const DeviceFile& file, Clock& clock, Device device, std::uint64_t seed,
        const RunSettings& settings = {.keep_captures = false}, std::optional<OwnPeer> peer = std::nullopt);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  // Checks the device's limits, then makes and connects the QPs.
  void set_up();
  // Destroys a QP at both ends, with whatever work it has, and makes it again with these settings.
  void reconnect(std::size_t qp, const QpSetup& settings);
  // Lets the last replies in and reads the QPs' states.
  void wind_down();
  // Ends the judging, and gives the outcome all that was recorded.
  void finish(const RunEnding& ending, CaseOutcome& outcome);

  const Plan& plan() const { return plan_; }
  Time now() const { return clock_.now(); }
  TestEndpoint& endpoint(End end) { return end == End::kDevice ? device_ : tester_; }
  TestEndpoint& device() { return device_; }
  TestEndpoint& requester() { return endpoint(plan_.requester()); }
  TestLink& link() { return *link_; }
  // These three are for hand-made packets, so a bench with an OwnPeer lacks them.
  Cable& cable() { return hand_made_.value().cable; }
  Script& script() { return hand_made_.value().script; }
  ScriptedFeedback& feedback() { return hand_made_.value().feedback; }
  RecordingJudge& judge() {
    link_->catch_up();
    return judge_;
  }

  // True if `done` came before the time was up.
  bool wait(Duration longest, const std::function<bool()>& done = [] { return false; });
  bool wait_until(Time deadline, const std::function<bool()>& done) {
    return wait(std::max(deadline - now(), Duration{}), done);
  }
  // Waits until the device has dealt with the tester's hand-made packets.
  void settle();
  // Expectations look at what happens from here on.
  void begin_stimulus();
  // For a stimulus that took a while. Its frames count from where it began, and its time from now.
  void time_stimulus_from_now() { stimulus_time_ = now(); }
  Time stimulus_time() const { return stimulus_time_; }
  Time after_stimulus(Span span) const { return stimulus_time_ + span.on(plan_.scale); }
  std::uint64_t stimulus_frame() const { return stimulus_frame_; }
  // Those that it took to open the window.
  std::uint64_t frames_before_steps() const { return frames_before_steps_; }

  // Hands the check to the judge if it names a requirement. Otherwise an unmet one ends the case as inconclusive.
  void conclude(const Check& check);
  std::vector<Measurement>& measurements() { return measurements_; }

  // Null in virtual time, where the rest of these do nothing.
  StallDetector* stall_detector() const { return device_.stall_detector(); }
  void stop_keeping_time() {
    device_.stop_keeping_time();
    tester_.stop_keeping_time();
  }
  // Collects all that the device's host has to tell up to now. False if the last poll did that already.
  bool poll_afresh();

 private:
  struct HandMade {
    HandMade(Bench& bench, Cable& given, std::uint64_t seed);

    Cable& cable;
    Script script;
    ScriptedFeedback feedback;
  };

  void prepare_peer(const std::function<void()>& call);
  void check_limits();
  void check_limits(const QpSetup& qp);
  void guard_evidence();
  void guard_timing();
  std::optional<StopCase> last_timing_checkpoint(std::optional<StopCase> stop);

  const CaseDescription& test_;
  Plan plan_;
  Clock& clock_;
  std::function<void()>* while_waiting_;
  RecordingJudge judge_;
  std::unique_ptr<TesterJudge> tester_judge_;
  TestEndpoint device_;
  TestEndpoint tester_;
  std::unique_ptr<TestLink> link_;
  std::optional<HandMade> hand_made_;
  Time stimulus_time_;
  std::uint64_t stimulus_frame_ = 0;
  std::uint64_t frames_before_steps_ = 0;
  std::optional<std::uint64_t> first_finding_frame_;
  std::vector<Measurement> measurements_;
};

// Waits for the receive completions and endpoint responses that the device still owes.
void wait_for_slow_answers(Bench& bench);

// A Bench and its steps, as CaseRunner runs them.
std::unique_ptr<CaseBench> open_endpoint_bench(const CaseContext& context, const std::vector<StepOn<Bench>>& steps);
// For ends that the caller has opened. It takes the clock once nothing can fail, because that must outlive them.
std::unique_ptr<CaseBench> open_endpoint_bench(const CaseContext& context, const std::vector<StepOn<Bench>>& steps,
                                               std::unique_ptr<Clock>& clock, Device device,
                                               std::optional<OwnPeer> peer);

}  // namespace mrcheck
