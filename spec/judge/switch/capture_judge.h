#pragma once

#include "spec/judge/switch/missing_packets.h"

namespace mrcheck {

// Judges a switch by a lab's captures, which may be of any length, and may show a frame twice, in part or not at all.
// It holds a window of frames. When that is full, it judges the packets that entered in the first half. The second half
// shows what became of them, and is the start of the next window.
//
//   SwitchCaptureJudge judge(config, facts, true);
//   for (...) judge.observe(frame, direction);
//   judge.finish();
//   if (!judge.gap().empty()) ... judge again, with facts.sees_everything false
class SwitchCaptureJudge {
 public:
  static constexpr std::size_t kMaxFramesHeld = 32768;
  static constexpr std::size_t kMaxBytesHeld = std::size_t{48} << 20;

  // Both must outlive it, and `config` must be sound. `is_promised`: the user says that the captures hold every frame.
  SwitchCaptureJudge(const SwitchConfig& config, const SwitchCaptureFacts& facts, bool is_promised)
      : config_(config), facts_(facts), history_(facts), missing_(facts, is_promised) {}

  // Nearly in time order.
  void observe(SeenPacket seen, Direction direction);
  void finish();

  const Findings& findings() const { return findings_; }
  const Reservations& reservations() const { return reservations_; }
  const std::vector<SwitchCaptureNote>& notes() const { return notes_; }
  // Frames that were seen both entering and leaving, or to draw an error.
  std::uint64_t paired_frames() const { return paired_frames_; }
  // What shows that frames are missing from the capture, if anything does.
  std::string gap() const;

 private:
  void judge_window(bool is_last);
  void put_in_order();
  void merge_copies();
  void excuse_copies(std::vector<Transit>& transits);
  void count_unpaired(const SeenPacket& unpaired_frame);
  void hold_again(std::vector<Transit>& transits, std::vector<SeenPacket>& unpaired, TurnNumber from);

  const SwitchConfig& config_;
  const SwitchCaptureFacts& facts_;
  QueueHistory history_;
  MissingPackets missing_;
  Findings findings_;
  Reservations reservations_;
  CheckReporter reporter_{&findings_, &reservations_};
  std::vector<SwitchCaptureNote> notes_;

  std::vector<Transit> entered_;
  std::vector<SeenPacket> left_;
  std::size_t bytes_held_ = 0;

  std::uint64_t paired_frames_ = 0;
  std::uint64_t copies_ = 0;
  std::uint64_t unpaired_at_edges_ = 0;
  std::uint64_t unpaired_within_ = 0;
  bool has_unknown_ingress_ = false;
};

}  // namespace mrcheck
