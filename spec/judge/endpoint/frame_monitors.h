#pragma once

#include "spec/judge/endpoint/capture_assumptions.h"
#include "spec/judge/endpoint/connection_table.h"
#include "spec/judge/endpoint/deferred_frame.h"

namespace mrcheck {

// One frame on its way through the monitors.
struct RoutedFrame {
  SeenFrame& seen;
  const DecodedFrame& decoded;
  HostMonitors& sender;
  bool own;  // it left a judged device straight into the point
  bool judge_sender;
};

// Shows a frame to the monitors of its sender and its connection, in the order that they need. It does not look a
// connection up, so it may run in several lanes at once.
class FrameMonitors {
 public:
  FrameMonitors(const JudgeSettings& settings, Findings& findings) : settings_(settings), findings_(findings) {}

  // All the steps below, for a frame that was put off.
  void judge(const DeferredFrame& frame);

  // Works out whether the frame is trimmed and intact. False if it may have been damaged since its judged sender.
  bool check_integrity(const RoutedFrame& routed) const;
  // Of a request that is too malformed for the other monitors: a trimmed write may still count, or even be judged.
  bool is_trimmed_write(const RoutedFrame& routed) const;
  void on_trimmed_write(const RoutedFrame& routed, Connection& connection);
  void on_request(const RoutedFrame& routed, Connection& connection);
  // Either may be null. In a run, `outward` is the sender's QP as a requester.
  void on_feedback(const RoutedFrame& routed, Connection* connection, Connection* outward);
  void on_endpoint_packet(const RoutedFrame& routed, Host& sender);

  ConditionalFindings& conditional_findings() { return assumptions_.conditional(); }

 private:
  bool counts(const DecodedFrame& decoded) const { return !in_run_ && (!decoded.may_be_repeat || decoded.is_altered); }
  bool is_trimmed(const DecodedFrame& decoded, bool own) const;
  void judge_any(const DeferredFrame& frame);
  void judge_passing_write(const DeferredFrame& frame);
  void judge_reply(const RoutedFrame& routed, Connection& connection);
  // Under --at, the place among the findings of the first that `context` has listed since it had listed `before`.
  std::optional<std::size_t> found_since(const CheckContext& context, std::size_t before) const;

  const JudgeSettings& settings_;
  Findings& findings_;
  const bool in_run_ = settings_.capture_point == CapturePoint::kRun;
  const bool is_anywhere_ = settings_.capture_point == CapturePoint::kAnywhere;
  const bool is_at_device_ = !in_run_ && !is_anywhere_;
  CaptureAssumptions assumptions_{settings_, findings_};
};

}  // namespace mrcheck
