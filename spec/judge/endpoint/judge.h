#pragma once

#include <memory>
#include <span>

#include "spec/coverage/coverage_map.h"
#include "spec/judge/capture/capture_gap.h"
#include "spec/judge/capture/diagnosis.h"
#include "spec/judge/capture/silent_responder.h"
#include "spec/judge/congestion/window_trace.h"
#include "spec/judge/core/findings.h"
#include "spec/judge/core/judge_settings.h"
#include "spec/judge/endpoint/decoded_frame.h"
#include "spec/result/connection_result.h"
#include "spec/result/result_parts.h"

namespace mrcheck {

class LaneBatch;
struct DeferredFrame;

// The judge of endpoints, for every test and every capture. Give it the events with observe(), call finish(), and then
// read findings().
class Judge {
 public:
  // These bound memory. Past either, the judge is full.
  static constexpr std::size_t kMaxConnections = 250'000;
  static constexpr std::size_t kMaxHosts = 150'000;

  explicit Judge(const JudgeSettings& settings);
  ~Judge();
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;

  // The settings' port_skew applies even on one port, whose time stamps have proved inexact. Call it first.
  void allow_skew_on_one_port();
  // In a run, before the first event: note the situations in which each requirement is exercised.
  void count_coverage(const DeclaredLimits& limits);
  // For a capture, before the first frame: lets several threads judge it, as lanes.h describes.
  void use_lanes();
  // Between these two, only MRC frames are observed, and most are put off into the batch. Each has to last until the
  // batch has been judged, or until catch_up(). Every batch is judged before finish().
  void open(LaneBatch& batch);
  void close();
  void catch_up();
  // For MRC frames while a batch is open. It stops at the frame that finds the judge full, and gives its place.
  std::size_t observe(std::span<const DeferredFrame> frames);

  // For the first few MRC frames of a capture, before any is observed.
  void foresee(const DecodedFrame& frame, Time time);
  // Events come in time order. The view is of the event's bytes.
  FrameView observe(const FrameEvent& event);
  // For a caller that has decoded the event's bytes, with the ports of the settings. False once the judge is full: it
  // has had to leave a frame unjudged, and Findings::first_doubt() says why.
  bool observe(const FrameEvent& event, const DecodedFrame& frame);
  void observe(const HostEvent& event);
  // Judges what is still open. Nothing may be observed afterwards. In a capture that was taken at the device, findings
  // that depend on its being complete and in order are reported only now, unless one of the gaps explains them.
  void finish(Time end, std::span<const CaptureGap> gaps = {});

  const Findings& findings() const;
  // Once it has finished. It is empty without count_coverage().
  CoverageMap coverage() const;
  const std::vector<WithheldFinding>& withheld_findings() const;
  // Whether the capture's gaps, order or clocks could have changed the findings.
  bool has_conditional_findings() const;
  std::vector<SilentResponder> silent_responders() const;
  // One entry for each device that was judged.
  std::vector<ReadingEvidence> readings() const;
  // An address was seen in both roles, so a capture taken at one role does not say whose ports those were.
  bool roles_are_ambiguous() const;
  // Of a capture; a run keeps no statistics.
  ConnectionsResult connections() const;
  FabricDiagnosis diagnosis() const;
  std::vector<Chart> traffic_charts() const;
  std::size_t connection_count() const;
  // Of a run: the bytes in flight and the bounds of the window, for each QP that was judged as NSCC and sent data.
  std::vector<nscc::WindowTrace> window_traces() const;
  // There were so many that the later ones remembered less of their past.
  bool has_shortened_history() const;

 private:
  class Router;
  std::unique_ptr<Router> router_;
};

}  // namespace mrcheck
