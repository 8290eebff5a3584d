// The parts of a device file's `lab` that connect the tester to an endpoint in another process.
#pragma once

#include "harness/device/device_file.h"

namespace mrcheck {

inline constexpr std::string_view kReferenceVeth = "reference-veth";
// A program that the host schedules cannot keep timers of microseconds, so `reference-xdp` is this many times slower.
inline constexpr unsigned kXdpSlowdown = 1000;
// Under `lab`.
inline constexpr std::array<std::string_view, 5> kRealTimeKeys{"ports", "port_kind", "reset", "real_time",
                                                               "fixed_timers"};

// These set the file's `dut`, once its addresses and timing are known. `lab` may be empty for a built-in device.
void connect_by_exec(const Node& lab, DeviceFile& file);
void connect_on_veth(const Node& lab, DeviceFile& file);
void connect_with_xdp(const Node& lab, DeviceFile& file);
// The reference device's timing when it is a program that the host schedules.
DeviceTiming timing_on_veth(DeviceTiming simulated);

}  // namespace mrcheck
