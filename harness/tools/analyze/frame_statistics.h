#pragma once

#include <map>

#include "spec/base/time_spans.h"
#include "spec/result/result.h"
#include "traffic/capture/foreign_frame.h"

namespace mrcheck {

// Counts the frames of a capture by kind, and those that could not be judged because they are cut or wrapped.
class FrameStatistics {
 public:
  // Frames that may be MRC, but that the judge cannot use.
  struct Unreadable {
    std::uint64_t frames = 0;
    TimeSpans spans;

    void add(Time time) {
      ++frames;
      spans.add({time, time});
    }
  };
  struct Cuts {
    std::uint64_t flagged = 0;  // MRC frames that the file says are cut
    std::uint64_t sliced = 0;   // those that it does not
    std::size_t slice_length = 0;
    Unreadable before_bth;
    Unreadable within_headers;
    bool is_surely_mrc = false;     // one that ends before its BTH shows MRC's UDP port
    std::size_t needed_length = 0;  // the snapshot length that would have kept the headers
  };

  explicit FrameStatistics(UdpPorts ports) : ports_(ports) {}

  void count_mrc(std::uint64_t frames) { mrc_ += frames; }
  void count_repeat() { ++repeats_; }
  // For an MRC frame that has no iCRC to check.
  void count_if_cut(const CapturedFrame& frame, const FrameView& view);
  void count_foreign(const CapturedFrame& frame, const FrameView& view);

  std::uint64_t repeats() const { return repeats_; }
  const Cuts& cuts() const { return cuts_; }
  // By the name of the wrapper.
  const std::map<std::string, Unreadable>& hidden() const { return hidden_; }
  // Its counts, and a hint at MRC on another port.
  void add_to(Result& result) const;

 private:
  UdpPorts ports_;
  std::uint64_t mrc_ = 0;
  std::uint64_t repeats_ = 0;
  std::array<std::uint64_t, kForeignCount> foreign_{};
  std::map<std::uint16_t, std::uint64_t> likely_ports_;
  Cuts cuts_;
  std::map<std::string, Unreadable> hidden_;
};

}  // namespace mrcheck
