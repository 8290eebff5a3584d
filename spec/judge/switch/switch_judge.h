#pragma once

#include <map>

#include "spec/judge/switch/transit.h"

namespace mrcheck {

// Judges a switch by the frames that enter and leave it. Runs and stored runs come through here.
class SwitchJudge {
 public:
  // Frames are judged this many at a time, which bounds the memory that it takes.
  static constexpr std::size_t kMaxFramesHeld = 16384;

  // In time order. A frame needs its direction, and counts only once the configuration is known.
  void observe(const SwitchEvent& event);
  void observe(const FrameEvent& event);
  void finish();

  const Findings& findings() const { return findings_; }
  // The most bytes that were shown to wait in one queue at once.
  std::size_t deepest_backlog() const { return deepest_backlog_; }
  std::uint64_t mrc_frames() const { return mrc_frames_; }

 private:
  // A link that has come back, and has not yet been seen to forward.
  struct Recovery {
    Time since;
    std::optional<Where> overdue;  // a frame for the port that came after it should have been back
  };

  void note_entry(const Transit& transit);
  void note_exit(std::uint16_t port);
  void judge_held();

  std::optional<SwitchConfigured> setup_;
  Findings findings_;
  bool had_stall_ = false;
  LinkStates links_;
  std::map<std::uint16_t, Recovery> recovering_;
  TurnNumber turn_ = 0;
  std::vector<Transit> entered_;
  std::vector<SeenPacket> left_;
  bool has_judged_ = false;
  std::size_t deepest_backlog_ = 0;
  std::uint64_t mrc_frames_ = 0;
};

}  // namespace mrcheck
