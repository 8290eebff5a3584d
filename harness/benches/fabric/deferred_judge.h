#pragma once

#include <cstddef>
#include <memory>

#include "harness/benches/fabric/event_backlog.h"
#include "harness/benches/fabric/judged_endpoint.h"

namespace mrcheck::fabric {

// What the judges of one scenario share.
struct SharedJudging {
  // For each judge. With 0 nothing waits, which real time needs: judging a whole backlog would stall the tester.
  std::size_t backlog_bytes = 0;
  // Of all their events so far. If those cannot all be stored, none are kept.
  std::size_t packed_bytes = 0;
};

// A JudgedEndpoint behind an EventBacklog. The judge catches up when the backlog is full, and before it answers any
// question. It takes memory only from its first event until finish().
class DeferredJudge {
 public:
  DeferredJudge(NicNumber nic, std::size_t planes, JudgeSettings settings, bool keeps_events, SharedJudging& shared);

  // `end` is the frame's omissible_end().
  void observe(const FrameEvent& event, const OmittedEnd& end);
  void observe(HostEvent event);
  const Findings& findings() { return caught_up().findings(); }
  // Nothing may be observed or asked afterwards.
  EndpointOutcome finish(Time end);

 private:
  JudgedEndpoint& caught_up();

  EventBacklog backlog_;
  SharedJudging& shared_;
  const bool keeps_events_;
  const NicNumber nic_;
  const std::size_t planes_;
  const JudgeSettings settings_;
  std::unique_ptr<JudgedEndpoint> judge_;
};

}  // namespace mrcheck::fabric
