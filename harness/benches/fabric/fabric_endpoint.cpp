#include "harness/benches/fabric/fabric_endpoint.h"

#include "harness/benches/fabric/flow.h"

namespace mrcheck::fabric {
namespace {

Time last_loss_of_carrier(const Clos& clos, NicNumber nic, std::size_t plane) {
  const LinkId link = clos.topology().link_of(nic, plane);
  Time last = Time::min();
  for (const FaultHistory& entry : clos.faults()) {
    if (entry.fault.takes_carrier && entry.fault.links.contains(link)) last = entry.begun;
  }
  return last;
}

}  // namespace

FabricEndpoint::FabricEndpoint(Clock& clock, Clos& clos, Device device, EndpointSettings settings,
                               SharedJudging& judging, std::uint64_t seed)
    : EndpointDriver(std::move(device), settings.claims.capabilities,
                     [this](HostFact fact) {
                       if (judge_) judge_->observe(HostEvent{clock_.now(), std::move(fact)});
                     }),
      clock_(clock),
      clos_(clos),
      settings_(std::move(settings)),
      seed_(seed),
      link_rates_(clos.topology().planes, UINT64_MAX) {
  if (!settings_.is_judged) return;
  const JudgeSettings assumed{
      .capture_point = CapturePoint::kRun,
      .ports = UdpPorts::only(*settings_.network.udp_port),
      .dscp = settings_.network.dscp,
      .claims = settings_.claims,
      .timing = DeviceTiming{settings_.timing.reaction_time + settings_.wait_for_port, settings_.timing.frame_gap},
      .port_skew = settings_.port_skew,
      .fixed_base_rtt = settings_.fixed_base_rtt};
  judge_ = std::make_unique<DeferredJudge>(nic(), clos.topology().planes, assumed, settings_.keeps_events, judging);
}

void FabricEndpoint::set_up() {
  begin_recording(settings_.network);
  configure(settings_.network);
  clos_.attach(nic(), settings_.network,
               [this](std::size_t plane, CompactFrame frame) { to_device(std::move(frame), plane); });
  for (std::size_t plane = 0; plane < link_rates_.size(); ++plane) {
    port(plane).on_receive([this, plane](Bytes frame) { from_device(std::move(frame), plane); });
  }
  follow_links();
  planes_announced_ = planes_up_;
}

const Paths& FabricEndpoint::paths_to(const FabricEndpoint& peer, const Via& via) {
  Paths& paths = via.is_everything() ? paths_[peer.nic()] : *narrowed_paths_.emplace_back(std::make_unique<Paths>());
  if (paths.id || !claims(Capability::kExplicitEvs)) return paths;
  paths.profile =
      paths_between(clos_.topology(), nic(), peer.nic(), via,
                    settings_.claims.readings.get<reading::StructuredEvHalves>(), scramble(seed_ + peer.nic()));
  paths.id = adapter().create_ev_profile(*paths.profile);
  return paths;
}

std::optional<ProfileId> FabricEndpoint::cc_profile_for(const CcProfile& congestion) {
  const auto [entry, is_new] = cc_profiles_.try_emplace({congestion.base_rtt, congestion.max_window});
  try {
    if (is_new) entry->second = adapter().create_cc_profile(congestion);
  } catch (const Unsupported&) {
    // The device's own settings will do.
    return std::nullopt;
  }
  return entry->second;
}

void FabricEndpoint::connect(Qpn qpn, QpAttributes attributes, FabricEndpoint& peer, const Via& via,
                             const CcProfile& congestion, Flow& flow) {
  const Paths& paths = paths_to(peer, via);
  attributes = agree_with(peer, attributes);
  attributes.ev_profile = paths.id;
  attributes.cc_profile = cc_profile_for(congestion);
  connect_qp({qpn, attributes, Flow::kCompletionSlots, paths.profile,
              attributes.cc_profile ? std::optional(congestion) : std::nullopt});
  qps_[qpn] = {&flow, &paths};
  peers_[peer.nic()] = &peer;
  if (&flow.sender() == this) sending_[{attributes.peer_address, attributes.peer_qpn}] = &flow;
}

// All QPs are connected before the first frame.
Flow* FabricEndpoint::flow_of_own_qp(Qpn qpn) {
  RecentFlow& recent = recent_own_[qpn % recent_own_.size()];
  if (recent.flow == nullptr || recent.qpn != qpn) {
    const auto found = qps_.find(qpn);
    recent = {qpn, found != qps_.end() ? found->second.flow : nullptr};
  }
  return recent.flow;
}

Flow* FabricEndpoint::flow_towards(const IpAddress& peer, Qpn qpn) {
  if (recent_sent_.flow == nullptr || recent_sent_.qpn != qpn || recent_peer_ != peer) {
    const auto found = sending_.find({peer, qpn});
    recent_sent_ = {qpn, found != sending_.end() ? found->second : nullptr};
    recent_peer_ = peer;
  }
  return recent_sent_.flow;
}

FrameView FabricEndpoint::view_of(const Bytes& frame) const {
  return FrameView(frame, UdpPorts::only(*settings_.network.udp_port));
}

void FabricEndpoint::tap(const FrameView& frame, const OmittedEnd& end, std::size_t plane, Direction direction) {
  if (!judge_) return;
  judge_->observe(
      {.time = clock_.now(), .bytes = frame.bytes(), .port = static_cast<std::uint16_t>(plane), .direction = direction},
      end);
}

void FabricEndpoint::from_device(Bytes frame, std::size_t plane) {
  const FrameView view = view_of(frame);
  const OmittedEnd end = omissible_end(view);
  tap(view, end, plane, Direction::kFromDevice);
  if (view.kind() == PacketKind::kEndpointResponse) --endpoint_requests_;
  if (view.kind() == PacketKind::kWrite) {
    if (Flow* flow = flow_towards(view.destination(), view.bth().dqp()))
      flow->meter().on_sent(view, plane, clock_.now());
  }
  clos_.send(nic(), plane, compact(std::move(frame), end));
}

void FabricEndpoint::to_device(CompactFrame arrived, std::size_t plane) {
  if (!clos_.faults().empty() && clos_.link_rate(nic(), plane) == 0) return;
  // In real time, frames go on while the device is being told that its link is back, and it may drop them until then.
  if (link_rates_[plane] == 0) return;
  last_arrival_ = clock_.now();
  const OmittedEnd end = arrived.end;
  Bytes frame = expand(std::move(arrived));
  const FrameView view = view_of(frame);
  tap(view, end, plane, Direction::kToDevice);
  if (view.kind() == PacketKind::kEndpointRequest) ++endpoint_requests_;
  const bool is_feedback = view.kind() == PacketKind::kSack || view.kind() == PacketKind::kNack;
  if (Flow* flow = is_feedback || view.kind() == PacketKind::kWrite ? flow_of_own_qp(view.bth().dqp()) : nullptr) {
    if (!is_feedback && &flow->receiver() == this) flow->on_arrival(view);
    if (is_feedback && &flow->sender() == this) flow->meter().on_feedback(view, clock_.now());
  }
  port(plane).send(std::move(frame));
}

void FabricEndpoint::tell_link_rate(std::size_t plane, std::uint64_t rate) {
  try {
    adapter().set_link_rate(plane, rate);
  } catch (const Unsupported&) {
    // Its frames then wait for the link or vanish on it, and the device has to find that out for itself.
    return;
  }
}

void FabricEndpoint::follow_links() {
  planes_up_ = 0;
  for (std::size_t plane = 0; plane < link_rates_.size(); ++plane) {
    std::uint64_t rate = clos_.link_rate(nic(), plane);
    // The device first deals with what reached it while the link was up, since the judge holds it to that.
    const Time noticed = last_loss_of_carrier(clos_, nic(), plane) + settings_.timing.reaction_time +
                         settings_.port_skew + settings_.wait_for_port;
    if (rate == 0 && clock_.now() < noticed) rate = link_rates_[plane];
    planes_up_ |= rate > 0 ? 1U << plane : 0;
    if (link_rates_[plane] != rate) tell_link_rate(plane, rate);
    link_rates_[plane] = rate;
  }
}

// §7.4.8. One update is out of the device before the next is asked for, so that the judge can tell them apart.
void FabricEndpoint::announce_ports() {
  if (planes_up_ == planes_announced_ || clock_.now() < next_announcement_) return;
  planes_announced_ = planes_up_;
  next_announcement_ = clock_.now() + 2 * settings_.timing.reaction_time;
  if (!claims(Capability::kPortStatus) || planes_up_ == 0) return;
  try {
    for (const auto& [number, peer] : peers_) {
      if (!peer->claims(Capability::kEndpointOps)) continue;
      // In real time, the update may leave before the call returns.
      record(PortStatusRequested{planes_up_});
      adapter().send_port_status(peer->settings_.network.address, planes_up_);
      next_announcement_ = clock_.now() + 2 * settings_.timing.reaction_time;
    }
  } catch (const Unsupported&) {
    // Its peers then learn of the link from their losses.
    return;
  }
}

void FabricEndpoint::timing_checkpoint() {
  if (stall_detector() != nullptr) EndpointDriver::timing_checkpoint(finding_count());
}

void FabricEndpoint::service() {
  if (stall_detector() != nullptr) check_timing(finding_count());
  if (stall()) return;
  for (std::size_t plane = 0; plane < link_rates_.size() && !clos_.faults().empty(); ++plane) {
    if (link_rates_[plane] != clos_.link_rate(nic(), plane)) follow_links();
  }
  announce_ports();
  const Time now = clock_.now();
  const Duration reaction = settings_.timing.reaction_time;
  // Without a frame, only a timer can complete work, and then with an error.
  const bool is_time_for_all = now - last_full_poll_ >= 8 * reaction;
  // In real time a poll runs in the background, and a later one brings its answer.
  const bool may_have_news = stall_detector() != nullptr || last_arrival_ + reaction >= last_poll_;
  if (!is_time_for_all && (!may_have_news || now - last_poll_ < settings_.poll_interval)) return;
  last_poll_ = now;
  if (is_time_for_all) {
    last_full_poll_ = now;
    poll_events();
  }
  poll_completions([this](const Completion& completion) {
    if (Flow* flow = flow_of_own_qp(completion.qpn)) flow->on_completion(*this, completion);
  });
}

// The flows have compared each message. This finds bytes that went elsewhere too, but it would stall a real-time run.
void FabricEndpoint::check_memory() {
  if (!judge_ || stall_detector() != nullptr) return;
  try {
    compare_memory(clock_.now());
  } catch (const Unsupported&) {
    return;
  } catch (const Refused&) {
    return;
  }
}

void FabricEndpoint::read_qp_states() {
  if (!judge_) return;
  for (const auto& [qpn, qp] : qps_) query_qp(qpn);
}

}  // namespace mrcheck::fabric
