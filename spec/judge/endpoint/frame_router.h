#pragma once

#include <optional>

#include "spec/judge/device/envelope_monitor.h"
#include "spec/judge/endpoint/connection_table.h"
#include "spec/judge/endpoint/decoded_frame.h"
#include "spec/judge/endpoint/frame_monitors.h"
#include "spec/judge/endpoint/lane_batch.h"
#include "spec/judge/endpoint/qpn_collisions.h"

namespace mrcheck {

// Finds the hosts and the connection that each frame belongs to, and hands it to their monitors.
class FrameRouter {
 public:
  FrameRouter(const JudgeSettings& settings, ConnectionTable& table, FrameMonitors& monitors)
      : settings_(settings), table_(table), monitors_(monitors) {}

  // In a run, the one device.
  void set_device(Host& device) {
    device_ = &device;
    envelope_.emplace(device.context);
  }
  EnvelopeMonitor& envelope() { return *envelope_; }
  // Whether the frame left a judged device straight into the point.
  bool is_devices_own(const FrameView& frame, const FrameEvent& event) const;
  void foresee(const FrameView& frame, Time time) { first_replies_.note(frame, time); }
  void route(const DecodedFrame& decoded, const FrameEvent& event);
  // The same for an MRC frame of a capture, except that an ordinary one is only added to the batch.
  void route(const DeferredFrame& frame, LaneBatch& batch);

  bool roles_are_ambiguous() const { return roles_are_ambiguous_; }
  bool is_full() const { return is_full_; }

 private:
  // The two devices of a frame.
  struct Ends {
    Flow& flow;
    Host& sender;
    Host& receiver;
    bool judge_receiver;
  };

  bool may_be_device(const IpAddress& address) const;
  bool is_devices_input(const FrameView& frame, const FrameEvent& event) const;
  // Null unless judging the frame is sure to leave the table as it is.
  Connection* connection_if_ordinary(const DecodedFrame& decoded, Flow& flow, Time time);
  void look_up_connections(Flow& flow);
  void route_now(const DecodedFrame& decoded, const FrameEvent& event, Flow& flow);
  void route_foreign(const DecodedFrame& decoded, const FrameEvent& event);
  bool is_paced(const DecodedFrame& decoded, const FrameEvent& event, Host& receiver) const;
  bool take_arrival(Host& receiver, Time time) const;
  Connection* connection_of_request(const RoutedFrame& routed, const Ends& ends);
  Connection* connection_of_feedback(const SeenFrame& seen, const Ends& ends);
  Connection* bind_feedback(const SeenFrame& seen, const Ends& ends, std::uint16_t responder, Connection* known);
  void refuse_more(std::size_t limit, std::string_view what);
  void give_judges(Connection& connection, const RoutedFrame& routed, const Ends& ends);

  const JudgeSettings& settings_;
  ConnectionTable& table_;
  FrameMonitors& monitors_;
  Host* device_ = nullptr;
  std::optional<EnvelopeMonitor> envelope_;
  bool in_run_ = settings_.capture_point == CapturePoint::kRun;
  // A frame that was held for the skew may be that much ahead of those after it.
  Duration ordinary_silence_ = kQuickestReuse - settings_.port_skew;
  bool roles_are_ambiguous_ = false;
  bool is_full_ = false;
  FirstReplies first_replies_;
};

}  // namespace mrcheck
