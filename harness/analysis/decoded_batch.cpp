#include "harness/analysis/decoded_batch.h"

#include <algorithm>

#include "spec/prefetch.h"
#include "traffic/capture/mapped_range.h"

namespace mrcheck {
namespace {

constexpr std::size_t kFramesAhead = 8;

std::uintptr_t address_of(const CapturedFrame& frame) { return reinterpret_cast<std::uintptr_t>(frame.bytes.data()); }

// What lies at the same place in the next batch. A long frame is left to the iCRC's own prefetching.
[[gnu::always_inline]] inline void prefetch_counterpart(const CapturedFrame& frame) {
  constexpr std::size_t kLongFrame = 1536;
  if (frame.bytes.size() > kLongFrame) return;
  const char* start = bytes_beyond(frame.bytes.data(), FrameBatch::kUsualBytes - kCacheLine / 2);
  for (std::size_t at = 0; at < frame.bytes.size() + kCacheLine; at += kCacheLine)
    __builtin_prefetch(bytes_beyond(start, at), 0, 2);
}

}  // namespace

bool DecodedBatch::read(FrameSource& source) {
  earlier_mapping_ = std::move(batch_.mapping);
  const bool has_frames = source.read(batch_);
  share_read_ = source.share_read();
  return has_frames;
}

void DecodedBatch::decode(UdpPorts ports) {
  earlier_mapping_.reset();
  if (batch_.mapping) {
    const std::uint8_t* first = batch_.frames.front().bytes.data();
    const std::size_t span = address_of(batch_.frames.back()) - address_of(batch_.frames.front());
    const std::size_t size = std::clamp(span, FrameBatch::kUsualBytes, 4 * FrameBatch::kUsualBytes);
    batch_.mapping->fault_in(first, 3 * size, 4 * size);
  }
  std::uint64_t bytes = 0;
  decoded_.clear();
  for (const CapturedFrame& frame : batch_.frames) {
    if (batch_.mapping) prefetch_counterpart(frame);
    decoded_.emplace_back(frame.decodable ? frame.bytes : ByteSpan{}, frame.wire_length, frame.link, ports);
    prefetch_later_element(decoded_.back(), kFramesAhead);
    bytes += frame.bytes.size();
  }
  bytes_ = bytes;
}

}  // namespace mrcheck
