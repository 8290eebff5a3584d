#include <set>
#include <string>
#include <utility>

#include "harness/device/inline_lab.h"
#include "harness/device/real_time_dut.h"
#include "harness/tools/detect/inline_calibration.h"
#include "harness/tools/doctor/doctor.h"

namespace mrcheck {
namespace {

void examine_queues(const live::Settings& settings, const InterfaceReader& kernel, const DiagnosisSink& emit) {
  std::set<std::string> interfaces;
  for (const live::Settings* side : {&settings, &std::as_const(*settings.peer)}) {
    for (const PortLocation& port : side->ports) interfaces.insert(port.interface);
  }
  for (const std::string& name : interfaces) {
    try {
      kernel.require_one_receive_queue(name);
      emit({Diagnosis::State::kFine, name + " queues", "one receives"});
    } catch (const PortError& error) {
      // Its text has the remedy.
      emit({Diagnosis::State::kProblem, name + " queues", error.what()});
    }
  }
}

}  // namespace

void examine_inline(DeviceFile& device, const DiagnosisSink& emit) {
  using enum Diagnosis::State;
  const auto passes = [&](const char* subject, const char* found, const char* remedy, const auto& attempt) {
    try {
      attempt(*device.real_time->lease());
      emit({kFine, subject, found});
      return true;
    } catch (const AdapterFault& fault) {
      emit({kProblem, subject, fault.what(), remedy});
      return false;
    }
  };
  examine_queues(device.real_time->settings(), device.real_time->lease()->peer().ports().kernel(), emit);
  // The text of an error of XDP has its remedy.
  const bool has_xdp =
      passes("XDP", "the program is attached in native mode", "", [](live::Instance& lab) { lab.xdp_tester(); });
  const bool has_peer = passes("peer's adapter", "it answers",
                               "Run the peer's command by hand: it must start without asking for a password.",
                               [](live::Instance& lab) { lab.peer().facts(); });
  if (!has_xdp || !has_peer) return;
  if (const std::vector<std::string> warnings = calibrate_inline(device); !warnings.empty()) {
    return emit({kProblem, "in-line", warnings.front(),
                 "Check the peer's cables and their order, and that `lab: tester` gives the peer's own addresses."});
  }
  const InlineLimits& limits = device.inline_lab->limits;
  emit({kFine, "in-line", describe_limits(limits).second});
  if (limits.device.frame_gap > 1ns) {
    emit({kNotChecked, "frame gap",
          "the peer sends frames back to back, and the device is allowed to lose those, so fewer tests can run",
          "If the device takes frames at line rate, declare `timing: {frame_gap: 1ns}`."});
  }
}

}  // namespace mrcheck
