#include "traffic/capture/live_capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "traffic/capture/link_layer.h"
#include "traffic/capture/mirror_sessions.h"
#include "traffic/os/interrupt.h"
#include "traffic/os/wall_clock.h"
#include "traffic/ports/drop_counter.h"
#include "traffic/ports/interface_state.h"

namespace mrcheck {
namespace {

// Reads an interface until a limit or an interrupt, and logs the frames that were dropped.
class LiveCapture final : public FrameSource {
 public:
  // A card stamps only the frames that it receives, and on its own clock. The kernel stamps both directions.
  LiveCapture(const std::string& name, const LiveLimits& limits, CaptureLog& log)
      : interface_(
            open_packet_interface(name, {.hardware_stamps = false, .incoming_only = false, .kind = limits.port_kind})),
        kind_(limits.port_kind),
        card_(name),
        card_drops_before_(card_.read()),
        deadline_(limits.time ? steady_now() + *limits.time : Duration::max()),
        max_frames_(limits.frames.value_or(UINT64_MAX)),
        log_(log) {
    log_.number_of({"interface " + name});
    if (kind_ == PortKind::kAfXdp) warn_of_several_queues();
  }

  bool read(FrameBatch& batch) override {
    BatchCopier copier(batch);
    while (!ended_ && copier.frames() == 0) {
      wait_for_input(interface_->descriptor(), std::clamp<Duration>(deadline_ - steady_now(), 0s, 1s));
      // What came before the end is still taken.
      const bool is_over = is_interrupted() || steady_now() >= deadline_;
      const bool is_up = take_waiting(copier);
      if (steady_now() >= next_count_) count_drops();
      if (is_over || !is_up || number_ == max_frames_) end();
    }
    batch.steps_back = std::exchange(has_stepped_back_, false);
    return copier.frames() > 0;
  }

 private:
  void warn_of_several_queues() {
    try {
      InterfaceReader().require_one_receive_queue(interface_->name());
    } catch (const PortError& doubt) {
      log_.warn(doubt.what());
    }
  }

  // If the interface goes away, the frames that were read before are kept.
  bool take_waiting(BatchCopier& copier) {
    try {
      interface_->read([&](const PacketInterface::Frame& taken) {
        if (taken.has_reached_host) card_.note_captured(taken.bytes);
        if (number_ == max_frames_) return;
        CapturedFrame frame{Time(taken.stamp), taken.bytes, taken.wire_length};
        frame.number = ++number_;
        has_stepped_back_ = has_stepped_back_ || frame.time < last_time_;
        last_time_ = frame.time;
        stamp_lead_ = taken.stamp - taken.arrival;
        if (const std::optional<Tunnel> tunnel = unwrap(link_type::kEthernet, frame)) sessions_.add(frame, *tunnel);
        copier.add(frame);
      });
      return true;
    } catch (const PortError& error) {
      log_.warn(fmt::format("{}; the capture ends after frame {}", error.what(), number_));
      return false;
    }
  }

  std::uint64_t all_drops() const {
    const std::uint64_t of_buffers = interface_->buffer_drops();
    const std::uint64_t of_card = std::max(card_.read(), card_drops_before_) - card_drops_before_;
    // Some drivers count a frame too for which an AF_XDP socket had no room.
    return kind_ == PortKind::kAfXdp ? std::max(of_buffers, of_card) : of_buffers + of_card;
  }

  // A frame that a full buffer drops is newer than those that are being read, so the span runs to the present.
  void count_drops() {
    const Duration now = steady_now();
    const Duration counted_at = std::exchange(next_count_, now + kCountInterval) - kCountInterval;
    const std::uint64_t dropped = all_drops();
    if (dropped <= loss_.frames) return;
    loss_.frames = dropped;
    loss_.spans.add(number_ == 0 ? TimeSpan{}
                                 : TimeSpan{Time(counted_at + stamp_lead_ - kDropCounterLag), Time(now + stamp_lead_)});
  }

  void end() {
    ended_ = true;
    count_drops();
    // This would have held the capture up. What only it reveals may have been lost at any time.
    const std::uint64_t known = card_.read();
    card_.refresh();
    if (card_.read() > known) {
      loss_.frames = std::max(loss_.frames, all_drops());
      loss_.spans.add({});
    }
    sessions_.finish();
    if (loss_.frames == 0) return;
    loss_.cause =
        fmt::format("interface {}: the card or the host dropped {} frames, which came too fast to be captured",
                    interface_->name(), loss_.frames);
    log_.add_loss(loss_);
  }

  static constexpr Duration kCountInterval = 250ms;

  std::unique_ptr<PacketInterface> interface_;
  PortKind kind_;
  DropCounter card_;
  std::uint64_t card_drops_before_;
  Duration deadline_;
  std::uint64_t max_frames_;
  std::uint64_t number_ = 0;
  CaptureLog& log_;
  MirrorSessions sessions_{log_};
  CaptureLoss loss_;
  Duration next_count_ = steady_now();
  Duration stamp_lead_{};  // over steady_now()
  Time last_time_;
  bool has_stepped_back_ = false;
  bool ended_ = false;
};

}  // namespace

CaptureReader open_live_capture(const std::string& interface, const LiveLimits& limits) {
  return CaptureReader::of([&](CaptureLog& log) { return std::make_unique<LiveCapture>(interface, limits, log); });
}

}  // namespace mrcheck
