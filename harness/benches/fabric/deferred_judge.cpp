#include "harness/benches/fabric/deferred_judge.h"

#include <utility>

namespace mrcheck::fabric {

DeferredJudge::DeferredJudge(NicNumber nic, std::size_t planes, JudgeSettings settings, bool keeps_events,
                             bool is_prompt)
    : is_prompt_(is_prompt), keeps_events_(keeps_events), nic_(nic), planes_(planes), settings_(std::move(settings)) {}

JudgedEndpoint& DeferredJudge::caught_up() {
  if (!judge_) judge_ = std::make_unique<JudgedEndpoint>(nic_, planes_, settings_, keeps_events_);
  backlog_.drain(judge_->sink());
  return *judge_;
}

void DeferredJudge::observe(const FrameEvent& event, const OmittedEnd& end) {
  backlog_.add(event, end);
  if (is_prompt_ || backlog_.is_full()) caught_up();
}

void DeferredJudge::observe(HostEvent event) {
  backlog_.add(std::move(event));
  if (is_prompt_ || backlog_.is_full()) caught_up();
}

EndpointOutcome DeferredJudge::finish(Time end) {
  EndpointOutcome outcome = caught_up().finish(end);
  judge_.reset();
  backlog_ = {};
  return outcome;
}

}  // namespace mrcheck::fabric
