#pragma once

#include <variant>
#include <vector>

#include "harness/recorder/recording_judge.h"

namespace mrcheck {

// Passes events on to a judge in their order, either at once or when catch_up() is called. The judge only watches, so
// it can do its work while a simulator in another process does its own.
class JudgeBacklog {
 public:
  explicit JudgeBacklog(RecordingJudge& judge) : judge_(judge) {}

  void hold_back(bool holds);
  // The frame's bytes must last for kMaxEvents further frames.
  void add(const FrameEvent& event);
  void add(HostEvent event);
  void catch_up();

  static constexpr std::size_t kMaxEvents = 256;

 private:
  RecordingJudge& judge_;
  std::vector<std::variant<FrameEvent, HostEvent>> events_;
  bool holds_ = false;
};

}  // namespace mrcheck
