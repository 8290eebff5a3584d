#include "harness/benches/endpoint/judge_backlog.h"

#include <utility>

namespace mrcheck {

void JudgeBacklog::hold_back(bool holds) {
  catch_up();
  holds_ = holds;
}

void JudgeBacklog::add(const FrameEvent& event) {
  if (!holds_) {
    judge_.observe(event);
    return;
  }
  events_.emplace_back(event);
  if (events_.size() == kMaxEvents) catch_up();
}

void JudgeBacklog::add(HostEvent event) {
  if (!holds_) return judge_.observe(event);
  events_.emplace_back(std::move(event));
  if (events_.size() == kMaxEvents) catch_up();
}

void JudgeBacklog::catch_up() {
  for (const auto& event : std::exchange(events_, {})) std::visit([&](const auto& one) { judge_.observe(one); }, event);
}

}  // namespace mrcheck
