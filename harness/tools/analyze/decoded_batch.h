// Frames with their decoded headers and checked iCRCs. Batches can be decoded in any order, on any thread.
#pragma once

#include <span>
#include <vector>

#include "harness/tools/analyze/slices.h"
#include "spec/judge/endpoint/frame_decoder.h"
#include "traffic/capture/reader.h"

namespace mrcheck {

// One thread's decoder, which also tells frames that a mirror has cut.
class CaptureDecoder {
 public:
  CaptureDecoder(UdpPorts ports, const SliceRule& slices) : decoder_(ports), slices_(slices) {}

  void decode(CapturedFrame& frame, DecodedFrame& decoded) {
    constexpr std::size_t kFramesAhead = 8;
    prefetch_later_element(decoded, kFramesAhead);
    decoder_.decode(frame.decodable ? frame.bytes : ByteSpan{}, frame.wire_length, frame.link, decoded);
    if (decoded.icrc.status != IcrcStatus::kOk && slices_.restore_length(frame)) [[unlikely]]
      decoder_.decode(frame.bytes, frame.wire_length, frame.link, decoded);
  }

 private:
  FrameDecoder decoder_;
  const SliceRule& slices_;
};

// What one read of a CaptureReader gives.
class DecodedBatch {
 public:
  // False at the end.
  bool read(CaptureReader& source);
  // It may run beside the reading and decoding of other batches.
  void decode(CaptureDecoder& decoder);
  // Its frames are no longer needed.
  void release() { batch_.mapping.reset(); }

  // Decoding it brings the next batch into the cache, without which reading that would wait for every header.
  bool prefetches_next() const {
    return !mapped_.empty() && mapped_.size() < batch_.frames.size() * FrameBatch::kLongFrame;
  }
  // The memory that it keeps resident once it is decoded.
  std::size_t footprint() const {
    return mapped_.size() + batch_.storage->capacity() +
           batch_.frames.capacity() * (sizeof(CapturedFrame) + sizeof(DecodedFrame));
  }
  std::span<const CapturedFrame> frames() const { return batch_.frames; }
  std::span<const DecodedFrame> decoded() const { return decoded_; }
  std::uint64_t bytes() const { return bytes_; }
  std::optional<double> share_read() const { return share_read_; }

 private:
  FrameBatch batch_;
  std::vector<DecodedFrame> decoded_;
  ByteSpan mapped_;  // from its first frame to its last, if they lie in a mapped file
  std::uint64_t bytes_ = 0;
  std::optional<double> share_read_;
};

}  // namespace mrcheck
