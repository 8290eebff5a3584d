// A batch of frames, and all the work on it that needs no order.
#pragma once

#include "spec/model/decoded_frame.h"
#include "traffic/capture/frame_source.h"

namespace mrcheck {

class alignas(64) DecodedBatch {
 public:
  // False at the end.
  bool read(FrameSource& source);
  // It may run beside the reading and decoding of other batches.
  void decode(UdpPorts ports);

  std::span<const CapturedFrame> frames() const { return batch_.frames; }
  std::span<const DecodedFrame> decoded() const { return decoded_; }
  std::uint64_t bytes() const { return bytes_; }
  std::optional<double> share_read() const { return share_read_; }

 private:
  FrameBatch batch_;
  // Unmapping is slow, so it is kept out of the reading, for which the other threads wait.
  std::shared_ptr<const MappedRange> earlier_mapping_;
  std::vector<DecodedFrame> decoded_;
  std::uint64_t bytes_ = 0;
  std::optional<double> share_read_;
};

}  // namespace mrcheck
