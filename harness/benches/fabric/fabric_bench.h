// The bench for scenarios.
#pragma once

#include "harness/benches/case_bench.h"
#include "harness/benches/fabric/scale.h"
#include "harness/benches/fabric/timeline.h"

namespace mrcheck::fabric {

// One scenario in progress: the switches, the endpoints and their traffic, taken through the steps. The scenario is
// first scaled to the slowest device.
class FabricBench {
 public:
  // The scenario and the assignment must outlive it.
  FabricBench(const Scenario& scenario, const DeviceAssignment& assignment, std::uint64_t seed);

  // Throws StopCase, or what an adapter throws, unless all data arrives and every fault hits a frame.
  void run();
  // Ends the judging, and gives all that was recorded.
  FabricOutcome finish(const RunEnding& ending);

 private:
  void add_endpoint(NicNumber nic);
  void add_workload(const Traffic& traffic);

  void take(const step::Start& start);
  void take(const step::Wait& wait) { run_for(wait.length * scale_.slowdown); }
  void take(const step::BeginPhase&) { timeline_->begin_phase(clock_->now()); }
  void take(const step::EndPhase& phase) { timeline_->end_phase(phase.name, clock_->now()); }
  void take(const step::Inject& inject);
  void take(const step::Repair& repair);
  void take(const step::Finish& finish);
  void take(const step::ExpectFailure& expectation);

  // True if `done` came before the time was up.
  bool run_for(Duration longest, const std::function<bool()>& done = [] { return false; });
  void follow_links(const std::string& label);
  Duration longest_timeout() const;
  void check_outcome();
  void add_measurements(FabricOutcome& outcome);
  FabricDiagnosis diagnose_paths();

  const DeviceAssignment& assignment_;
  const Topology& unscaled_;
  const Scale scale_;
  const Scenario scenario_;
  const std::unique_ptr<Clock> clock_;
  SharedJudging judging_;
  const std::uint64_t seed_;
  const DeviceFile& first_device_;
  const DscpMap dscp_;
  const Duration tick_;
  Clos clos_;
  std::map<NicNumber, std::unique_ptr<FabricEndpoint>> endpoints_;
  std::vector<FabricEndpoint*> polled_;  // the same, which is quicker to go through
  std::vector<Workload> workloads_;
  std::vector<Flow*> flows_;
  std::optional<Timeline> timeline_;  // once the set-up is done
  std::string place_;                 // of the step in hand
  std::vector<std::string> fault_places_;
  std::uint64_t ticks_ = 0;
  Duration time_in_calls_{};  // only in real time does a call to an adapter take any
  bool expects_failure_ = false;
};

}  // namespace mrcheck::fabric
