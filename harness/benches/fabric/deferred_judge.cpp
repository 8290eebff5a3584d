#include "harness/benches/fabric/deferred_judge.h"

#include <algorithm>
#include <utility>

#include "harness/recorder/event_json.h"

namespace mrcheck::fabric {

DeferredJudge::DeferredJudge(NicNumber nic, std::size_t planes, JudgeSettings settings, bool keeps_events,
                             SharedJudging& shared)
    : backlog_(shared.backlog_bytes),
      shared_(shared),
      keeps_events_(keeps_events),
      nic_(nic),
      planes_(planes),
      settings_(std::move(settings)) {}

JudgedEndpoint& DeferredJudge::caught_up() {
  if (!judge_) judge_ = std::make_unique<JudgedEndpoint>(nic_, planes_, settings_, keeps_events_);
  const std::size_t packed_before = judge_->packed_bytes();
  backlog_.drain(judge_->sink());
  shared_.packed_bytes += std::max(judge_->packed_bytes(), packed_before) - packed_before;
  if (shared_.packed_bytes > kMaxEventBytes) judge_->discard_packed_events();
  return *judge_;
}

void DeferredJudge::observe(const FrameEvent& event, const OmittedEnd& end) {
  backlog_.add(event, end);
  if (backlog_.is_full()) caught_up();
}

void DeferredJudge::observe(HostEvent event) {
  backlog_.add(std::move(event));
  if (backlog_.is_full()) caught_up();
}

EndpointOutcome DeferredJudge::finish(Time end) {
  EndpointOutcome outcome = caught_up().finish(end);
  judge_.reset();
  backlog_ = EventBacklog(0);
  return outcome;
}

}  // namespace mrcheck::fabric
