// What carries the frames of a test of one endpoint.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/benches/endpoint/plan.h"
#include "harness/driver/endpoint_driver.h"
#include "harness/recorder/case_outcome.h"
#include "harness/recorder/recorder.h"

namespace mrcheck {

// Stands between the device and its peer, applies a test's faults, and tells the judge what happens at the device.
// Cable does that for the tester's own endpoint, and InlineLink for a second NIC. Steps need not know which they have.
class TestLink {
 public:
  using Act = std::function<void()>;

  explicit TestLink(const Setup& setup) : log_(kEndpointCapture, setup.planes), frames_before_connection_(setup.qps) {}
  virtual ~TestLink() = default;

  // Both endpoints must have a port for each plane.
  virtual void plug_in() = 0;
  virtual void on_host(End end, HostFact fact) = 0;

  // What steps do. The stimulus has begun, and a link that needs time for the change moves it.
  virtual void add_faults(std::vector<Fault> faults) = 0;
  virtual void heal() = 0;
  virtual void post(End /*sender*/, const Act& give_work) { give_work(); }
  virtual void call_host(const Act& call) { call(); }

  // Called after each action of the clock.
  virtual void poll() {}
  // Tells the judge all that it has not been told yet.
  virtual void catch_up() {}
  // The label of a fault that had to fire and has not.
  virtual std::optional<std::string> unfired() const = 0;
  // What, besides a fault that has not fired, could explain that a step's check is not met. `is_last` if the case ends.
  virtual std::optional<std::string> excuse(bool /*is_last*/) { return std::nullopt; }
  // After the last step of a case that ran to its end, and then however it ended.
  virtual void wind_down() {}
  virtual void finish(CaseOutcome& /*outcome*/) {}

  // The device's next packet becomes PSN 0.
  virtual void restart_count(std::size_t qp) = 0;
  // The QP is a new connection from here on.
  virtual void restart(std::size_t qp) { frames_before_connection_[qp] = log_.total(); }
  std::uint64_t frames_before_connection(std::size_t qp) const { return frames_before_connection_[qp]; }

  const Recorder& log() const { return log_; }
  // When the last frame that is on its way reaches the device.
  virtual Time last_arrival() const = 0;
  // The device's data packets whose SACK or NACK has not come back to it.
  virtual std::int64_t unanswered_packets() const = 0;

 protected:
  Recorder log_;

 private:
  std::vector<std::uint64_t> frames_before_connection_;
};

}  // namespace mrcheck
