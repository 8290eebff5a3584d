// Reads pcap and pcapng files, plain or compressed, as one stream of frames.
#pragma once

#include <stdexcept>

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

// Merges its files by time; each file's own order is kept. The path "-" is standard input.
class CaptureReader final : public FrameSource {
 public:
  explicit CaptureReader(const std::vector<std::string>& paths);
  CaptureReader(CaptureReader&&) noexcept;
  CaptureReader& operator=(CaptureReader&&) noexcept;
  ~CaptureReader() override;

  // Null at the end. The frame and its bytes stay valid until the next call.
  const CapturedFrame* next();
  // A reader is used either with next() or with this.
  bool read(FrameBatch& batch) override;
  void check_still_whole() const override;

  const std::vector<std::string>& warnings() const override;
  std::uint64_t dropped_frames() const override;
  bool is_in_time_order() const override;
  std::optional<double> share_read() const override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mrcheck
