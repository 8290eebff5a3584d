// Runs a scenario with given devices at given NICs, each under its own judge.
#pragma once

#include <map>

#include "harness/benches/fabric/judged_endpoint.h"
#include "harness/case/scenario.h"
#include "harness/device/device_file.h"
#include "spec/judge/capture/diagnosis.h"

namespace mrcheck::fabric {

// Which device each endpoint is. The rest are reference endpoints that take the readings of the first and are not
// judged.
struct DeviceAssignment {
  // Not empty. If one is in real time, the others are too, or are in this process. The first file gives the fabric
  // its UDP port and DSCPs.
  std::map<NicNumber, const DeviceFile*> devices;
  // Off leaves only the check of the data, for timing the rest.
  bool with_monitors = true;
  // So that each endpoint can be judged again.
  bool keeps_events = false;
  // Off keeps only the captures of the scenario's `device_at`, and of the endpoints that have findings.
  bool keeps_every_capture = true;
};

// What was recorded of one run of a scenario.
struct FabricOutcome {
  // Those of the assignment, by NIC. Empty if the scenario could not start.
  std::vector<EndpointOutcome> endpoints;
  // Unset if all data arrived and every fault hit a frame. The endpoints may have findings either way.
  std::optional<StopCase> stop;
  std::string last_step;  // its file and line
  std::vector<Measurement> measurements;
  std::vector<Chart> charts;
  FabricDiagnosis diagnosis;
  Duration duration{};
  // In real time: how the tester failed to keep up, which makes it worth another try. Empty if it did keep up.
  std::string stall;
};

// It runs within this program, so it can be any number of endpoints.
inline bool is_in_process(const DeviceFile& device) { return device.lab.adapter == "reference"; }

// For a scenario that is not a test case, such as one of `interop`.
FabricOutcome run_fabric(const Scenario& scenario, const DeviceAssignment& assignment, std::uint64_t seed);

}  // namespace mrcheck::fabric
