#pragma once

#include <span>

#include "spec/judge/capture/capture_gap.h"
#include "traffic/capture/capture_log.h"
#include "traffic/capture/frame_source.h"

namespace mrcheck {

// The default span is the whole capture.
inline TimeSpans only_span(TimeSpan span) {
  TimeSpans spans;
  spans.add(span);
  return spans;
}

// Tracks the span of time that each port of a capture covers, to find where a port may not have been captured.
class Coverage {
 public:
  struct Port {
    std::uint64_t frames = 0;
    std::uint64_t other_frames = 0;  // those that are not MRC
    Time first;
    Time last;

    bool has_mrc() const { return frames > other_frames; }
  };

  // For all frames, in time order.
  void add(std::span<const CapturedFrame> frames);
  void count_other(const CapturedFrame& frame) { ++port_of(frame).other_frames; }

  // By CapturedFrame::port. Those without frames may be left out at the end.
  const std::vector<Port>& ports() const { return ports_; }
  // The files of a rotation follow each other, and those of planes overlap. So the capture is taken to be complete
  // while as many ports are covered as ever are at once.
  std::vector<CaptureGap> gaps(const CaptureLog& log) const;

 private:
  Port& port_of(const CapturedFrame& frame) {
    if (frame.port >= ports_.size()) ports_.resize(frame.port + 1);
    return ports_[frame.port];
  }

  std::vector<Port> ports_;
};

}  // namespace mrcheck
