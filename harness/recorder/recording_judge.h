// Judging an endpoint in a run, and judging it again from what was stored.
#pragma once

#include "harness/recorder/case_outcome.h"
#include "harness/recorder/packed_events.h"
#include "spec/judge/endpoint/judge.h"
#include "spec/judge/endpoint/stall_filter.h"

namespace mrcheck {

class JsonIn;
class JsonLines;

// An endpoint's judge, which also writes down what it is told, apart from what the capture holds. `verify` feeds one
// too, so a run and its check treat events alike.
class RecordingJudge {
 public:
  static constexpr std::string_view kName = "endpoint";

  explicit RecordingJudge(const JudgeSettings& settings) : settings_(settings), judge_(settings), stalls_(settings) {}

  // Before the first event. If there are more frames than the capture keeps, the events hold them all, packed.
  void record(std::uint64_t max_frames);

  std::size_t packed_bytes() const { return packer_ ? packer_->size() : 0; }
  // For when the packed events will be too many to store.
  void discard_packed_events() { packer_.reset(); }

  // Before record().
  void count_coverage(const DeclaredLimits& limits);

  // It numbers the frames itself.
  FrameView observe(FrameEvent event);
  void observe(const HostEvent& event);
  void finish(Time end);

  std::uint64_t frames() const { return frames_; }
  std::uint64_t mrc_frames() const { return mrc_frames_; }
  const Findings& findings() const { return after_stall_ ? *after_stall_ : judge_.findings(); }
  ReadingEvidence readings() const { return judge_.readings().front(); }
  // Once it has finished. Empty if they were not recorded, or were too many to store.
  std::string take_events() { return std::move(events_); }
  // Gives the outcome its findings, readings, coverage, counts of frames and events.
  void report_to(CaseOutcome& outcome);

 private:
  void pack(const FrameEvent& event, const DecodedFrame& frame);
  void end_burst();
  void add_line(const std::string& line);

  JudgeSettings settings_;
  Judge judge_;
  StallFilter stalls_;
  std::optional<Findings> after_stall_;
  std::optional<DeclaredLimits> limits_;  // if coverage is counted
  // Only the end shows whether the capture holds every frame, so both forms are begun.
  std::string events_;
  std::optional<EventPacker> packer_;
  std::uint64_t frames_ = 0;
  std::uint64_t mrc_frames_ = 0;
  std::uint64_t max_frames_ = 0;
  // Of the frames since the last host event.
  std::string directions_;
  std::vector<std::pair<std::uint64_t, Injected>> faults_;
};

// From a `begin` line. The functions below throw JsonError or CaptureError.
JudgeSettings read_judge_settings(const JsonIn& begin, const Claims& claims);
// Reads on to the `end` line, and gives its time. `capture` is opened only if a line refers to its frames.
Time read_events(JsonLines& events, const std::string& capture, UdpPorts ports, const EventSink& sink);

// Tells a new judge the same, and gives the outcome its findings, readings and counts of frames.
void replay_endpoint(JsonLines& events, const std::string& capture, const Claims& claims, CaseOutcome& outcome);

}  // namespace mrcheck
