#include "harness/benches/fabric/judged_endpoint.h"

namespace mrcheck::fabric {
namespace {

// A hint rests on a reply that may have had another cause, and at line rate there always is one.
ReadingEvidence proven_part_of(const ReadingEvidence& evidence) {
  ReadingEvidence proven;
  for (const ReadingInfo& reading : all_readings()) {
    unsigned open = 0;
    for (std::size_t option = 0; option < reading.options.size(); ++option)
      open |= evidence.allows(reading.key, option) ? 1U << option : 0;
    if (open + 1 != 1U << reading.options.size()) proven.narrow(reading.key, open);
  }
  return proven;
}

}  // namespace

JudgedEndpoint::JudgedEndpoint(NicNumber nic, std::size_t planes, const JudgeSettings& settings, bool keeps_events)
    : judge_(settings), outcome_{.nic = nic, .log = Recorder(kFabricCapture, planes)} {
  if (keeps_events) judge_.record(0);
}

void JudgedEndpoint::observe(const FrameEvent& event) {
  const FrameView view = judge_.observe(event);
  const bool is_from_device = event.direction == Direction::kFromDevice;
  outcome_.log.add_headers(event.time, view, event.port, is_from_device);
  if (view.kind() == PacketKind::kWrite) (is_from_device ? outcome_.was_requester : outcome_.was_responder) = true;
  for (const auto& found = findings().list(); findings_seen_ < found.size(); ++findings_seen_) {
    if (info(found[findings_seen_].requirement).level != Level::kMay) outcome_.log.close_soon();
  }
}

EndpointOutcome JudgedEndpoint::finish(Time end) {
  judge_.finish(end);
  outcome_.findings = judge_.findings();
  outcome_.readings = proven_part_of(judge_.readings());
  outcome_.mrc_frames = judge_.mrc_frames();
  outcome_.events = judge_.take_events();
  return std::move(outcome_);
}

}  // namespace mrcheck::fabric
