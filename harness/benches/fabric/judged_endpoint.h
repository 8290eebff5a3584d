// All that is kept of one endpoint in a fabric: its judge, its capture and its roles. `verify` feeds one too.
#pragma once

#include "harness/recorder/recorder.h"
#include "harness/recorder/recording_judge.h"
#include "traffic/fabric/topology.h"

namespace mrcheck::fabric {

// What was recorded of one endpoint.
struct EndpointOutcome {
  NicNumber nic = 0;
  bool was_requester = false;
  bool was_responder = false;
  Findings findings;
  ReadingEvidence readings;
  // The frame numbers of the findings count within this log.
  Recorder log;
  std::uint64_t mrc_frames = 0;
  // See RecordingJudge.
  std::string events;
};

// Shows one endpoint's frames to its judge and its recorder, and keeps the capture around the first finding.
class JudgedEndpoint {
 public:
  JudgedEndpoint(NicNumber nic, std::size_t planes, const JudgeSettings& settings, bool keeps_events);
  JudgedEndpoint(const JudgedEndpoint&) = delete;
  JudgedEndpoint& operator=(const JudgedEndpoint&) = delete;

  // Where to give it the events.
  const EventSink& sink() const { return sink_; }
  const Findings& findings() const { return judge_.findings(); }
  std::size_t packed_bytes() const { return judge_.packed_bytes(); }
  void discard_packed_events() { judge_.discard_packed_events(); }
  // Nothing may be observed afterwards.
  EndpointOutcome finish(Time end);

 private:
  void observe(const FrameEvent& event);

  RecordingJudge judge_;
  EndpointOutcome outcome_;
  std::size_t findings_seen_ = 0;
  const EventSink sink_{[this](const FrameEvent& event) { observe(event); },
                        [this](const HostEvent& event) { judge_.observe(event); }};
};

}  // namespace mrcheck::fabric
