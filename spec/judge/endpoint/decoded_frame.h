#pragma once

#include "spec/base/prefetch.h"
#include "spec/judge/core/frame_summary.h"
#include "spec/wire/icrc.h"

namespace mrcheck {

// What can be worked out about a frame from its own bytes, and so on any thread.
struct alignas(kCacheLine) DecodedFrame {
  DecodedFrame() = default;
  DecodedFrame(ByteSpan captured, std::size_t wire_length, Link link, UdpPorts ports);

  [[no_unique_address]] FrameView view;  // so that the whole fills three cache lines
  IcrcCheck icrc;                        // of an MRC frame
  // The capture may have shown this very packet already, so it is judged but not counted.
  bool may_be_repeat : 1 = false;
  bool is_altered : 1 = false;  // it has been trimmed, marked or damaged since, which does count
  bool is_plain_write = false;  // see FormatMonitor
  FrameSummary summary;
};

// A decoded frame that owns its bytes.
struct FrameCopy {
  explicit FrameCopy(const DecodedFrame& frame)
      : decoded(frame), bytes(frame.view.bytes().begin(), frame.view.bytes().end()) {
    decoded.view.move_to(bytes);
  }
  FrameCopy(const FrameCopy&) = delete;
  FrameCopy& operator=(const FrameCopy&) = delete;

  DecodedFrame decoded;
  const Bytes bytes;
};

}  // namespace mrcheck
