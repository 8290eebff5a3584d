// A frame that waits or travels in a simulation, without the test pattern in its payload.
//
//   CompactFrame waiting = compact(std::move(frame));  // about 200 bytes in place of 4 KiB
//   frame = expand(std::move(waiting));                // exactly the same bytes again
//
// A payload is left out only after every byte of it has been compared with the pattern, and the iCRC is kept as it was.
// So nothing is lost or repaired: a frame with one wrong byte simply stays whole.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spec/wire/frame_view.h"

namespace mrcheck {

// The end of a frame that is not stored: a stretch of pattern, and the four bytes after it.
struct OmittedEnd {
  std::uint64_t first_word = 0;
  std::array<std::uint8_t, kIcrcSize> last_bytes{};
  std::uint32_t size = 0;  // of both; 0 if the frame is whole

  // Writes the last `size` bytes of the frame.
  void write_to(std::span<std::uint8_t> frame) const;
};

// `head` has all the headers, which may be changed, and may grow or shrink.
struct CompactFrame {
  Bytes head;
  OmittedEnd end;

  // On the wire.
  std::size_t size() const { return head.size() + end.size; }
};

// What can be left out of a frame that was not cut.
OmittedEnd omissible_end(const FrameView& frame);

CompactFrame compact(Bytes frame);
// `end` is the frame's omissible_end().
CompactFrame compact(Bytes frame, const OmittedEnd& end);
Bytes expand(CompactFrame frame);

}  // namespace mrcheck
