#include "harness/benches/endpoint/cable.h"

namespace mrcheck {

Cable::Cable(const Plan& plan, Clock& clock, RecordingJudge& judge, TesterJudge* tester_judge, TestEndpoint& device,
             TestEndpoint& tester, std::uint64_t seed)
    : TestLink(plan.setup),
      plan_(plan),
      clock_(clock),
      backlog_(judge),
      tester_judge_(tester_judge),
      device_(device),
      tester_(tester),
      classifier_(plan, device, tester),
      faults_(clock, seed, plan.fault_format(),
              {[this](InFlight frame) { deliver(std::move(frame)); },
               [this](const InFlight& frame, const Fault& fault) { hooks_.refuse(frame, fault); },
               [this](InFlight& frame) { readdress(frame); }}),
      unanswered_by_qp_(plan.setup.qps) {
  for (std::size_t qp = 0; qp < plan.setup.qps; ++qp) sent_.emplace_back(plan.first_psn(End::kDevice, qp));
}

void Cable::plug_in() {
  for (std::size_t plane = 0; plane < plan_.setup.planes; ++plane) {
    device_.port(plane).on_receive([this, plane](Bytes bytes) { from_device(std::move(bytes), plane); });
    tester_.port(plane).on_receive([this, plane](Bytes bytes) { from_peer(std::move(bytes), plane); });
  }
}

void Cable::on_host(End end, HostFact fact) {
  HostEvent event{clock_.now(), std::move(fact)};
  if (end == End::kDevice) return backlog_.add(std::move(event));
  if (tester_judge_ != nullptr) tester_judge_->on_host(event);
}

void Cable::add_faults(std::vector<Fault> faults) {
  for (Fault& fault : faults) faults_.add(std::move(fault));
}

FrameFacts Cable::examine(const FrameView& frame, End sender, std::size_t plane) {
  FrameFacts facts = classifier_.examine(frame, sender, plane);
  const bool device_requests = frame.is_request() == (sender == End::kDevice);
  if (!facts.qp || !device_requests) return facts;
  const std::int64_t skipped = sent_[*facts.qp].skipped();
  if (facts.psn) *facts.psn -= skipped;
  if (facts.cack) *facts.cack -= skipped;
  return facts;
}

void Cable::send(Bytes bytes, std::size_t plane, std::optional<FaultAction> prepared, ByteSpan as_sent) {
  const FrameView view(bytes, plan_.ports());
  const FrameFacts facts = examine(view, End::kTester, plane);
  const FaultInjector::Chosen chosen = faults_.choose(facts, view);
  if (!as_sent.empty()) judge_sent(as_sent, plane, chosen, true);
  faults_.apply({std::move(bytes), facts, prepared}, chosen);
}

void Cable::from_peer(Bytes bytes, std::size_t plane) {
  const FrameView view(bytes, plan_.ports());
  const FrameFacts facts = examine(view, End::kTester, plane);
  if (!hooks_.passes(view, facts)) return judge_sent(bytes, plane, {}, false);
  const FaultInjector::Chosen chosen = faults_.choose(facts, view);
  judge_sent(bytes, plane, chosen, false);
  cross_switches(bytes);
  faults_.apply({std::move(bytes), facts}, chosen);
}

void Cable::judge_sent(ByteSpan bytes, std::size_t plane, const FaultInjector::Chosen& faults, bool is_hand_made) {
  if (tester_judge_ == nullptr) return;
  Bytes rewritten(bytes.begin(), bytes.end());
  for (const Fault* fault : faults) {
    if (fault->action == FaultAction::kRewrite) faults_.edit(rewritten, *fault);
  }
  tester_judge_->on_sent(clock_.now(), rewritten, plane, is_hand_made);
}

// §9.3.5: the switches use up every uSID but the device's own, those in the SRH included. Hand-made packets are built
// that way.
void Cable::cross_switches(Bytes& bytes) const {
  if (!is_srv6(plan_.setup.ev_format())) return;
  static const Field high = Field::named("outer_ip.dst_high");
  static const Field low = Field::named("outer_ip.dst_low");
  static const Field segments_left = Field::named("srh.segments_left");
  const IpAddress& device = plan_.addresses(End::kDevice).srv6;
  FrameEditor editor(bytes, plan_.ports());
  editor.set(high, device.high);
  editor.set(low, device.low);
  editor.set(segments_left, 0);
  // A device whose iCRC covers the outer header can only check it against the header that it receives.
  if (plan_.readings().is(reading::Srv6Icrc::kOuter)) editor.seal(plan_.icrc());
}

void Cable::from_device(Bytes bytes, std::size_t plane) {
  const FrameView view(bytes, plan_.ports());
  const FrameFacts facts = examine(view, End::kDevice, plane);
  const FaultInjector::Chosen chosen = faults_.choose(facts, view);
  if (facts.kind == FrameKind::kData) {
    ++unanswered_;
    if (facts.qp) ++unanswered_by_qp_[*facts.qp];
    if (facts.psn) sent_[*facts.qp].add(*facts.psn, opcode::ends_message(view.bth().opcode()));
  }
  tap({bytes, facts, chosen.empty() ? std::nullopt : std::optional(chosen.front()->action)});
  InFlight frame{std::move(bytes), facts};
  translate_address(frame);
  faults_.apply(std::move(frame), chosen);
}

void Cable::readdress(InFlight& frame) const {
  const PlaneSettings& plane =
      plan_.network(frame.facts.from_device ? End::kDevice : End::kTester).planes[frame.facts.plane];
  FrameEditor editor(frame.bytes, plan_.ports());
  editor.set(Field::named("eth.src"), plane.mac.value);
  editor.set(Field::named("eth.dst"), plane.next_hop.value);
  if (plane.vlan) editor.set(Field::named("vlan.id"), *plane.vlan);
}

// The tester's endpoint has one address, so the cable makes a second peer of it by translating that address.
void Cable::translate_address(InFlight& frame) const {
  if (!frame.facts.qp || !plan_.qp(*frame.facts.qp).second_peer) return;
  const IpAddress own = plan_.network(End::kTester).address;
  const IpAddress known = plan_.peer_address(*frame.facts.qp);
  const FrameView view(frame.bytes, plan_.ports());
  const bool is_inward = frame.facts.from_device;
  if (is_inward ? view.destination() != known : view.source() != own) return;
  const std::string field = is_inward ? "ip.dst" : "ip.src";
  const IpAddress& to = is_inward ? own : known;
  Fault rewrite{.action = FaultAction::kRewrite, .set = {{Field::named(field), to.low & UINT32_MAX}}};
  if (!to.is_v4()) rewrite.set = {{Field::named(field + "_high"), to.high}, {Field::named(field + "_low"), to.low}};
  faults_.edit(frame.bytes, rewrite);
}

void Cable::deliver(InFlight frame) {
  if (!frame.facts.from_device) translate_address(frame);
  Time arrival = clock_.now() + plan_.one_way_delay();
  if (frame.facts.from_device) {
    clock_.schedule(arrival, [this, frame = std::move(frame)]() mutable { hand_to_tester(std::move(frame)); });
    return;
  }
  if (plan_.setup.paced) arrival = std::max(arrival, last_arrival_ + plan_.timing.frame_gap);
  last_arrival_ = arrival;
  clock_.schedule(arrival, [this, frame = std::move(frame)]() mutable {
    if (frame.facts.psn && (frame.facts.kind == FrameKind::kSack || frame.facts.kind == FrameKind::kNack)) {
      --unanswered_;
      --unanswered_by_qp_[*frame.facts.qp];
    }
    tap(frame);
    device_.port(frame.facts.plane).send(std::move(frame.bytes));
  });
}

void Cable::hand_to_tester(InFlight frame) {
  if (tester_judge_ != nullptr) tester_judge_->on_received(clock_.now(), frame.bytes, frame.facts.plane);
  hooks_.heard(frame);
  tester_.port(frame.facts.plane).send(std::move(frame.bytes));
}

void Cable::note_refused(const InFlight& frame, std::uint8_t reason) {
  if (tester_judge_ == nullptr) return;
  Bytes bytes = frame.bytes;
  if (nack_reason::is_trim(reason))
    faults_.edit(bytes, {.action = FaultAction::kTrim, .last_hop = reason == nack_reason::kTrimmedLastHop});
  tester_judge_->on_received(clock_.now(), bytes, frame.facts.plane);
}

void Cable::note_held(std::size_t qp, std::int64_t psn) {
  if (tester_judge_ != nullptr) tester_judge_->on_held(clock_.now(), qp, psn);
}

void Cable::restart(std::size_t qp) {
  sent_[qp] = SentPackets(plan_.first_psn(End::kDevice, qp));
  TestLink::restart(qp);
  unanswered_ -= std::exchange(unanswered_by_qp_[qp], 0);
  classifier_.restart(qp);
}

void Cable::tap(InFlight frame) {
  const LoggedFrame& logged = log_.add(clock_.now(), std::move(frame));
  static_assert(JudgeBacklog::kMaxEvents < kEndpointCapture.max_frames);
  backlog_.add(logged.event());
  if (tester_judge_ != nullptr) tester_judge_->on_device_port(logged.frame.bytes, logged.frame.facts.from_device);
}

}  // namespace mrcheck
