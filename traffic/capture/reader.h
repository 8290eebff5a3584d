// Reads pcap and pcapng files, plain or compressed, or an interface, as one stream of frames.
#pragma once

#include <functional>
#include <stdexcept>

#include "traffic/capture/capture_log.h"
#include "traffic/capture/frame_source.h"

namespace mrcheck {

// A capture is not trusted to say how much memory we use.
inline constexpr std::size_t kMaxCapturedFrame = std::size_t{1} << 20;
inline constexpr std::size_t kMaxCaptureBlock = std::size_t{16} << 20;
inline constexpr std::size_t kMaxCaptureInterfaces = std::size_t{1} << 16;  // over all files

// Names the file, the offset and the cause.
class CaptureError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class FileSplitter;

enum class Sorting : std::uint8_t {
  kOff,  // each file's own order is kept
  // From the first step back in time on. Until then no frame is copied, but those that were handed out stay out.
  kWhenNeeded,
  kAlways,
};

// Merges its files by time, and takes frames out of mirror tunnels. The path "-" is standard input.
//
//   CaptureReader reader(paths);
//   reader.set_sorting(Sorting::kAlways);
//   while (const CapturedFrame* frame = reader.next()) ...
//   reader.log() then says what was lost, sorted and unwrapped.
class CaptureReader {
 public:
  // Ports get their numbers as they are met. `known_ports` keeps those that an earlier reader gave them.
  explicit CaptureReader(const std::vector<std::string>& paths, const std::vector<CapturePort>& known_ports = {});
  // Of something other than files.
  static CaptureReader of(const std::function<std::unique_ptr<FrameSource>(CaptureLog&)>& open);
  CaptureReader(CaptureReader&&) noexcept;
  CaptureReader& operator=(CaptureReader&&) noexcept;
  ~CaptureReader();

  // These three come before any frame is read.
  // Shows the first few megabytes of each file, one file after another. They are read again as usual, also from a
  // pipe. True if that was the whole capture.
  bool preview(const std::function<void(const CapturedFrame&)>& visit);
  void set_sorting(Sorting sorting);
  // Gives each frame another time, before the files are merged.
  void set_clock(std::function<Time(const CapturedFrame&)> time_of);

  // Null at the end. The frame and its bytes stay valid until the next call.
  const CapturedFrame* next();
  // A reader is used either with next() or with this. False at the end; otherwise the batch has at least one frame.
  bool read(FrameBatch& batch);
  // Whether it reads one mapped file in its own order, and has handed out all that it has read.
  bool can_split() const;
  // For several threads to read on. It has to be able to.
  std::unique_ptr<FileSplitter> split();

  // Frames may be views of a file, which others can cut. Once they have been used, this throws if that happened.
  void check_still_whole() const;

  // The rest tell of what has been read so far.
  const CaptureLog& log() const;
  const std::vector<std::string>& warnings() const { return log().warnings; }
  // By the capturing hosts' own count, and by the sequence numbers of mirrors.
  std::uint64_t dropped_frames() const;
  // No frame was handed out after one with a later time.
  bool is_in_time_order() const { return log().late_frames == 0; }
  // From 0 to 1. Unset for a stream, which has no known end and cannot be read a second time.
  std::optional<double> share_read() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace mrcheck
