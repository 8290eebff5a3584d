// Runs every ordered pair of devices over the lab's own network, and judges the captures of its taps.
#pragma once

#include <functional>

#include "harness/tools/interop/direct_transfer.h"

namespace mrcheck::interop {

// Tells `progress` how many pairs are done. Throws InputError before any traffic, or Interrupted.
Result run_direct_pairs(Result begun, const std::vector<DeviceFile>& devices, const DirectSettings& settings,
                        const std::function<void(std::size_t)>& progress);

// A finding goes to the device that sent its frame. A capture that cannot be judged leaves the pairs without a pass.
// The suspects come from all the captures together, since each may hold one plane.
void judge_taps(Result& result, const std::vector<DeviceFile>& devices, const std::vector<std::string>& captures);

}  // namespace mrcheck::interop
