// A device as the tester holds it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "dut-adapters/api/background_calls.h"
#include "dut-adapters/api/endpoint_adapter.h"
#include "dut-adapters/api/stall_detector.h"
#include "traffic/ports/port.h"

namespace mrcheck {

// An endpoint for the length of one case: its adapter for control, and its ports for frames.
struct Device {
  std::unique_ptr<EndpointAdapter> adapter;
  // The tester's end of each plane's link. They live as long as the adapter.
  std::vector<Port*> ports;
  // Null in virtual time. It lives as long as the adapter too.
  StallDetector* stall_detector = nullptr;
  // Set in-line, where writes are posted through it.
  BackgroundCalls* background = nullptr;
  // Set for a simulator in another process. What the tester puts there is called whenever it has to wait for that.
  std::function<void()>* while_waiting = nullptr;
};

}  // namespace mrcheck
