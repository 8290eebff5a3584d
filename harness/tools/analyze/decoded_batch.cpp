#include "harness/tools/analyze/decoded_batch.h"

#include <algorithm>
#include <ranges>

#include "traffic/capture/mapped_range.h"

namespace mrcheck {
namespace {

// What lies at the same place in the next batch. A long frame is left to the iCRC's own prefetching.
[[gnu::always_inline]] inline void prefetch_counterpart(const CapturedFrame& frame) {
  if (frame.bytes.size() >= FrameBatch::kLongFrame) return;
  const char* start = bytes_beyond(frame.bytes.data(), FrameBatch::kUsualBytes - kCacheLine / 2);
  for (std::size_t at = 0; at < frame.bytes.size() + kCacheLine; at += kCacheLine)
    __builtin_prefetch(bytes_beyond(start, at), 0, 2);
}

}  // namespace

bool DecodedBatch::read(CaptureReader& source) {
  if (!source.read(batch_)) return false;
  share_read_ = source.share_read();
  // A block that holds no frame gives one without an address.
  const auto is_mapped = [&](const CapturedFrame& frame) { return batch_.mapping && !frame.bytes.empty(); };
  const auto first = std::ranges::find_if(batch_.frames, is_mapped);
  mapped_ = {};
  if (first == batch_.frames.end()) return true;
  mapped_ = {first->bytes.data(), &std::ranges::find_if(batch_.frames | std::views::reverse, is_mapped)->bytes.back()};
  return true;
}

void DecodedBatch::decode(CaptureDecoder& decoder) {
  if (!mapped_.empty()) {
    const std::size_t size = std::clamp(mapped_.size(), FrameBatch::kUsualBytes, 4 * FrameBatch::kUsualBytes);
    batch_.mapping->fault_in(mapped_.data(), 3 * size, 4 * size);
  }
  bytes_ = 0;
  decoded_.resize(batch_.frames.size());
  for (std::size_t i = 0; i < decoded_.size(); ++i) {
    if (batch_.mapping) prefetch_counterpart(batch_.frames[i]);
    decoder.decode(batch_.frames[i], decoded_[i]);
    bytes_ += batch_.frames[i].bytes.size();
  }
}

}  // namespace mrcheck
