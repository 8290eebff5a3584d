// Judges capture files.
#pragma once

#include <functional>

#include "harness/device/device_file.h"
#include "traffic/capture/live_capture.h"

namespace mrcheck {

struct AnalysisProgress {
  std::uint64_t frames = 0;
  std::uint64_t bytes = 0;
  std::optional<double> share;  // of the files; unset for a stream
};

struct AnalysisSettings {
  std::vector<std::string> captures;
  CapturePoint capture_point = CapturePoint::kAnywhere;
  const DeviceFile* device = nullptr;
  bool strict = false;
  std::optional<std::uint16_t> udp_port;  // overrides the device file's
  std::size_t jobs = 0;                   // 0 is automatic; the result is the same for any
  // If set, the only entry of `captures` is the name of an interface to watch.
  std::optional<LiveLimits> live;
  // Called once the source is open, and then often, from any of the threads.
  std::function<void(const AnalysisProgress&)> on_progress;
  // For a benchmark. A thread gives true when it begins work that no other thread can share, and false at its end.
  std::function<void(bool)> on_serial_work;
};

// The port that the user has `chosen`, or else the device file's, or else the usual two.
UdpPorts udp_ports_of(const DeviceFile* device, std::optional<std::uint16_t> chosen = {});
JudgeSettings capture_judge_settings(CapturePoint capture_point, const DeviceFile* device);

// Fills in `begun`. Throws CaptureError or PortError.
Result analyze(Result begun, const AnalysisSettings& settings);

}  // namespace mrcheck
