#pragma once

#include <cstddef>
#include <memory>

#include "harness/benches/fabric/event_backlog.h"
#include "harness/benches/fabric/judged_endpoint.h"

namespace mrcheck::fabric {

// A JudgedEndpoint behind an EventBacklog. The judge catches up when the backlog is full, and before it answers any
// question. It takes memory only from its first event until finish().
class DeferredJudge {
 public:
  // With `is_prompt`, nothing waits. Real time needs that, because judging a whole backlog would stall the tester.
  DeferredJudge(NicNumber nic, std::size_t planes, JudgeSettings settings, bool keeps_events, bool is_prompt);

  // `end` is the frame's omissible_end().
  void observe(const FrameEvent& event, const OmittedEnd& end);
  void observe(HostEvent event);
  const Findings& findings() { return caught_up().findings(); }
  // Nothing may be observed or asked afterwards.
  EndpointOutcome finish(Time end);

 private:
  JudgedEndpoint& caught_up();

  EventBacklog backlog_;
  const bool is_prompt_;
  const bool keeps_events_;
  const NicNumber nic_;
  const std::size_t planes_;
  const JudgeSettings settings_;
  std::unique_ptr<JudgedEndpoint> judge_;
};

}  // namespace mrcheck::fabric
