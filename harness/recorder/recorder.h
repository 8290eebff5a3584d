// The frames at a device's ports: what a test's expectations search, and what its capture holds.
#pragma once

#include <algorithm>
#include <deque>
#include <ranges>
#include <string_view>
#include <vector>

#include "spec/judge/core/findings.h"
#include "traffic/fabric/faults.h"

namespace mrcheck {

// What a bench keeps of its frames.
struct CaptureForm {
  enum class Payloads : std::uint8_t {
    kAll,        // the bench has already erased what must not be stored
    kOnlyOfMrc,  // those of other frames from the device are erased in the capture
    kNone,       // frames are cut to their headers
  };

  std::size_t max_frames;
  Payloads payloads;
  std::string_view port_name;  // what the capture calls its interfaces
};

inline constexpr CaptureForm kEndpointCapture{8192, CaptureForm::Payloads::kOnlyOfMrc, "plane"};
inline constexpr CaptureForm kFabricCapture{2048, CaptureForm::Payloads::kNone, "plane"};
inline constexpr CaptureForm kSwitchCapture{SIZE_MAX, CaptureForm::Payloads::kAll, "port"};

// One frame in a Recorder. `frame.facts` has its port and direction.
struct LoggedFrame {
  Time time;
  std::uint64_t number = 0;  // from 1
  InFlight frame;
  std::uint32_t wire_length = 0;

  // As a judge is told of it. The event borrows the bytes.
  FrameEvent event() const;
};

// A fault in the terms of the judge.
Injected injected_by(std::optional<FaultAction> action);

// Numbers the frames of one device, keeps the latest of them, and writes those as a capture. The capture of a long
// test therefore starts late, unless close_soon() holds on to an earlier part.
class Recorder {
 public:
  Recorder(CaptureForm form, std::size_t ports) : form_(form), ports_(ports) {}

  // `cut` bytes are missing from its end.
  const LoggedFrame& add(Time time, InFlight frame, std::size_t cut = 0);
  // For Payloads::kNone. It copies only the headers, since a fabric carries millions of frames.
  void add_headers(Time time, const FrameView& frame, std::size_t port, bool from_device);
  // Keeps the present moment in the middle of the capture: add_headers() takes half a capture more, and then only
  // counts.
  void close_soon() { last_kept_ = std::min(last_kept_, total_ + form_.max_frames / 2); }
  // Frees all frames, for when no capture is wanted. Nothing may be added afterwards.
  void forget_all() { frames_ = {}; }

  std::uint64_t total() const { return total_; }
  // The number of frames before the first that is kept.
  std::uint64_t forgotten() const { return std::min(total_, last_kept_) - frames_.size(); }
  bool holds(FrameId frame) const { return frame.number > forgotten() && frame.number <= std::min(total_, last_kept_); }
  // Null unless it is kept.
  const LoggedFrame* find(std::uint64_t number) const;
  // The frames that are kept, from the one after this number on.
  auto after(std::uint64_t number) const {
    const std::uint64_t last = std::min(total_, last_kept_);
    return std::views::iota(std::clamp(number, forgotten(), last), last) |
           std::views::transform([this](std::uint64_t index) -> const LoggedFrame& { return *find(index + 1); });
  }

  // With each fault and finding as a packet comment.
  Bytes to_pcapng(std::string title, const std::vector<Finding>& findings) const;

 private:
  LoggedFrame& next_slot(Time time, std::size_t wire_length);

  CaptureForm form_;
  std::size_t ports_;
  std::deque<LoggedFrame> frames_;  // a ring, once it is full
  std::uint64_t total_ = 0;
  std::uint64_t last_kept_ = UINT64_MAX;
};

}  // namespace mrcheck
