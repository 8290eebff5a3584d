// Captured frames, many at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spec/time.h"
#include "spec/wire/frame_view.h"

namespace mrcheck {

struct CapturedFrame {
  Time time;
  ByteSpan bytes;  // without any cooked or ERSPAN header
  std::size_t wire_length = 0;
  Link link = Link::kEthernet;
  std::uint16_t port = 0;         // distinct for each interface of each file
  std::size_t file = 0;           // an index into the paths
  std::uint64_t number = 0;       // from 1 within its file, as Wireshark counts
  bool decodable = true;          // false for a link type that we do not know
  std::uint16_t cooked_type = 0;  // the EtherType of a cooked frame that is left without bytes
};

class MappedRange;

// Its frames stay valid until it is read into again, whatever happens to other batches.
struct FrameBatch {
  // Small enough to stay in the cache between the kernel's copy and our reading of it.
  static constexpr std::size_t kUsualBytes = std::size_t{128} << 10;
  // From this size on, the frames of a mapped file are prefetched one by one, not a batch ahead.
  static constexpr std::size_t kLongFrame = 1536;

  std::vector<CapturedFrame> frames;
  std::shared_ptr<Bytes> storage = std::make_shared<Bytes>();
  // Set if the frames lie there instead. No cache holds them yet, and those of the next batch follow them.
  std::shared_ptr<const MappedRange> mapping;
};

class FrameSource {
 public:
  virtual ~FrameSource() = default;

  // False at the end; otherwise the batch has at least one frame.
  virtual bool read(FrameBatch& batch) = 0;
  // Frames may be views of a file, which others can cut. Once they have been used, this throws if that happened.
  virtual void check_still_whole() const {}
  // Grows while reading: a file that is cut short, frames that the capturing host dropped, an unknown link type.
  virtual const std::vector<std::string>& warnings() const = 0;
  // By the capturing hosts' own count, as far as has been read.
  virtual std::uint64_t dropped_frames() const = 0;
  // As far as has been read, no frame lies so far from its place in time that a reply could precede its cause.
  virtual bool is_in_time_order() const { return true; }
  // From 0 to 1. Unset for a stream, which has no known end and cannot be read a second time.
  virtual std::optional<double> share_read() const = 0;
};

// Fills a batch with copies of frames.
class BatchCopier {
 public:
  explicit BatchCopier(FrameBatch& batch) : batch_(batch) {
    batch.frames.clear();
    batch.storage->clear();
  }
  BatchCopier(const BatchCopier&) = delete;
  BatchCopier& operator=(const BatchCopier&) = delete;
  // Only now has the storage stopped moving.
  ~BatchCopier() {
    const std::uint8_t* at = batch_.storage->data();
    for (CapturedFrame& frame : batch_.frames) {
      frame.bytes = {at, frame.bytes.size()};
      at += frame.bytes.size();
    }
  }

  void add(const CapturedFrame& frame) {
    batch_.frames.push_back(frame);
    batch_.storage->insert(batch_.storage->end(), frame.bytes.begin(), frame.bytes.end());
  }
  // With what describes them, so that empty frames count too.
  std::size_t bytes() const { return batch_.storage->size() + batch_.frames.size() * sizeof(CapturedFrame); }
  std::size_t frames() const { return batch_.frames.size(); }

 private:
  FrameBatch& batch_;
};

}  // namespace mrcheck
