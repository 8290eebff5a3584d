// Several threads read one mapped file in this way:
// 1. Each claims the next range of bytes. That takes no time, because nothing is read yet.
// 2. It guesses where the first record in the range starts, and reads on from there while the records are plain.
// 3. The parts are joined in order. A part counts only if it starts where the one before it ended.
// So a wrong guess costs time, but never gives a wrong frame. The file's own reader goes on from wherever that stops.
#pragma once

#include <atomic>

#include "spec/base/prefetch.h"
#include "traffic/capture/capture_file.h"

namespace mrcheck {

// The records that start within one range of a file.
class FilePart {
 public:
  // Calls `use` with each frame and its place, while the frame's bytes are in the cache. It may run on any thread.
  template <class Use>
  void read(Use use) {
    // The iCRC fetches the middle of a frame as far ahead.
    constexpr std::ptrdiff_t kAhead = 4096 + 256;
    constexpr std::ptrdiff_t kLine = kCacheLine;
    const std::uint8_t* const limit = &mapping_->bytes().back() + 1;
    const std::uint8_t* const to = place_of(to_);
    const std::uint8_t* at = prepare();
    Time latest = Time::min();
    std::size_t count = 0;
    for (const std::span room(frames_); at < to && count < room.size(); ++count) {
      CapturedFrame& frame = room[count];
      const std::ptrdiff_t size = file_->read_plain({at, limit}, frame);
      if (size == 0 || frame.time < latest) break;
      latest = frame.time;
      __builtin_prefetch(bytes_beyond(at, kAhead));
      __builtin_prefetch(bytes_beyond(at, kAhead + kLine));
      __builtin_prefetch(bytes_beyond(at, kAhead + size - 2 * kLine));
      __builtin_prefetch(bytes_beyond(at, kAhead + size - kLine));
      use(frame, count);
      at += size;
    }
    count_ = count;
    end_ = mapped_from_ + (at - mapping_->bytes().data());
  }

  std::span<const CapturedFrame> frames() const { return std::span(frames_).first(count_); }
  std::uint64_t size() const { return end_ - start_; }
  // Its frames are no longer needed.
  void release() { mapping_.reset(); }

 private:
  friend class FileSplitter;

  const std::uint8_t* place_of(std::uint64_t offset) const {
    return mapping_->bytes().data() + (offset - mapped_from_);
  }
  // Gives the first record.
  const std::uint8_t* prepare();
  bool looks_like_record(std::uint64_t offset) const;

  const CaptureFile* file_ = nullptr;
  std::shared_ptr<const MappedRange> mapping_;
  std::uint64_t mapped_from_ = 0;
  std::uint64_t start_ = 0;
  std::uint64_t to_ = 0;
  std::uint64_t end_ = 0;
  bool is_start_known_ = false;
  Time earliest_;
  std::vector<CapturedFrame> frames_;
  std::size_t count_ = 0;
};

// Nothing else may read the file while this exists.
class FileSplitter {
 public:
  // `latest` is kept at the time of the last frame that was joined.
  FileSplitter(CaptureFile& file, Time& latest);

  // One at a time. False at the end of the file, or if it cannot be mapped.
  bool claim(FilePart& part, std::size_t bytes, std::size_t max_frames);
  // In the order of the claims. It empties a part that does not fit. False if no further part can be joined.
  bool join(FilePart& part);

 private:
  CaptureFile& file_;
  Time& latest_;
  const Time earliest_ = file_.last_time();
  const std::uint64_t size_ = *file_.stream().extent().size;
  std::uint64_t claimed_until_ = file_.stream().offset();
  std::atomic<std::uint64_t> joined_until_ = claimed_until_;
  std::shared_ptr<const MappedRange> mapping_;
  std::uint64_t mapped_from_ = 0;
};

}  // namespace mrcheck
