#include "spec/judge/endpoint/judge.h"

#include "spec/judge/endpoint/coverage_meter.h"
#include "spec/judge/endpoint/host_router.h"

namespace mrcheck {

// The judge's state. It puts the frames of several ports in a safe order, and passes them on.
class Judge::Router {
 public:
  explicit Router(const JudgeSettings& given) : settings(given) {}

  void observe(const DeferredFrame& frame) {
    if (several_ports || frame.port != first_port_) [[unlikely]]
      return observe(frame.event(), *frame.decoded);
    frames.route(frame, *batch);
  }

  [[gnu::noinline]] void observe(const FrameEvent& event, const DecodedFrame& frame) {
    if (!first_port_) first_port_ = event.port;
    several_ports = several_ports || event.port != *first_port_;
    release_until(event.time);
    if (several_ports && settings.port_skew > 0ns && frames.is_devices_own(frame.view, event))
      return hold(event, frame);
    route(event, frame);
  }

  void release_until(Time time) {
    for (; !held_.empty() && held_.front().event.time <= time; held_.pop_front()) {
      Held& held = held_.front();
      route(held.event, *held.frame);
      if (batch != nullptr && held.copy) batch->keep(std::move(held.copy));
    }
  }

  // Before the caller's own frames go away.
  void copy_held() {
    for (auto held = held_.rbegin(); held != held_.rend() && !held->copy; ++held) {
      held->copy = std::make_shared<FrameCopy>(*held->frame);
      held->frame = &held->copy->decoded;
      held->event.bytes = held->copy->bytes;
    }
  }

  const JudgeSettings settings;
  bool several_ports = false;  // or one whose time stamps are inexact
  LaneBatch* batch = nullptr;
  std::vector<WithheldFinding> withheld;
  Findings findings;
  ConnectionTable table{settings, findings};
  FrameMonitors monitors{settings, findings};
  FrameRouter frames{settings, table, monitors};
  HostRouter host{findings, table, frames};
  std::unique_ptr<CoverageMeter> meter;

 private:
  struct Held {
    FrameEvent event;
    const DecodedFrame* frame;
    std::shared_ptr<FrameCopy> copy;
  };

  void route(const FrameEvent& event, const DecodedFrame& frame) {
    if (meter) meter->before(event, frame);
    batch != nullptr ? frames.route(DeferredFrame::of(event, frame), *batch) : frames.route(frame, event);
  }

  // Ports have no common order, so what the device sent is taken as late as the skew allows: a reply then never
  // seems to come before its cause.
  void hold(const FrameEvent& event, const DecodedFrame& frame) {
    constexpr std::size_t kMaxHeld = 16384;
    if (held_.size() == kMaxHeld) release_until(held_.front().event.time);
    Held& held = held_.emplace_back(Held{event, &frame});
    held.event.time += settings.port_skew;
    held.event.direction = Direction::kFromDevice;
    if (batch == nullptr) copy_held();
  }

  std::deque<Held> held_;
  std::optional<std::uint16_t> first_port_;
};

Judge::Judge(const JudgeSettings& settings) : router_(std::make_unique<Router>(settings)) {}

Judge::~Judge() = default;

void Judge::allow_skew_on_one_port() { router_->several_ports = true; }

void Judge::count_coverage(const DeclaredLimits& limits) {
  const std::optional<Claims>& claims = router_->settings.claims;
  router_->meter = std::make_unique<CoverageMeter>(router_->findings, limits, claims ? claims->readings : Readings{});
}

void Judge::use_lanes() { router_->table.use_lanes(); }

void Judge::open(LaneBatch& batch) {
  router_->batch = &batch;
  batch.open(router_->table.lanes(), router_->monitors);
}

void Judge::catch_up() {
  router_->table.lanes().router_turn.await();
  router_->copy_held();
}

void Judge::close() {
  router_->copy_held();
  std::exchange(router_->batch, nullptr)->close();
}

void Judge::foresee(const DecodedFrame& frame, Time time) {
  if (frame.icrc.status != IcrcStatus::kBad) router_->frames.foresee(frame.view, time);
}

FrameView Judge::observe(const FrameEvent& event) {
  const DecodedFrame frame(event.bytes, event.wire_length, event.link, router_->settings.ports);
  observe(event, frame);
  return frame.view;
}

[[gnu::flatten]] std::size_t Judge::observe(std::span<const DeferredFrame> frames) {
  Router& router = *router_;
  for (const DeferredFrame& frame : frames) {
    router.observe(frame);
    if (router.frames.is_full()) [[unlikely]]
      return &frame - frames.data();
  }
  return frames.size();
}

bool Judge::observe(const FrameEvent& event, const DecodedFrame& frame) {
  router_->observe(event, frame);
  return !router_->frames.is_full();
}

void Judge::observe(const HostEvent& event) {
  router_->release_until(event.time);
  if (router_->meter) router_->meter->before(event);
  router_->host.route(event);
}

void Judge::finish(Time end, std::span<const CaptureGap> gaps) {
  router_->release_until(kNever);
  if (router_->meter) router_->meter->before_end();
  for (Connection& connection : router_->table.connections()) {
    if (connection.requester) connection.requester->finish(end);
    if (connection.responder) connection.responder->finish(end);
    connection.meter.finish();
  }
  router_->table.merge_lanes();
  for (Host& host : router_->table.hosts()) {
    host.icrc.finish();
    host.endpoint_ops.finish(end);
  }
  router_->host.finish(end);
  if (router_->meter) router_->meter->finish();
  router_->withheld = router_->monitors.conditional_findings().settle(gaps, router_->findings);
}

const std::vector<WithheldFinding>& Judge::withheld_findings() const { return router_->withheld; }

bool Judge::has_conditional_findings() const { return !router_->monitors.conditional_findings().empty(); }

std::vector<SilentResponder> Judge::silent_responders() const { return router_->table.silent_responders(); }

const Findings& Judge::findings() const { return router_->findings; }

CoverageMap Judge::coverage() const { return router_->meter ? router_->meter->coverage() : CoverageMap(); }

std::vector<ReadingEvidence> Judge::readings() const {
  std::vector<ReadingEvidence> evidence;
  for (const Host& host : router_->table.hosts()) evidence.push_back(host.context.readings);
  return evidence;
}

bool Judge::roles_are_ambiguous() const { return router_->frames.roles_are_ambiguous(); }

ConnectionsResult Judge::connections() const { return router_->table.statistics(); }

FabricDiagnosis Judge::diagnosis() const { return router_->table.diagnosis(); }

std::vector<Chart> Judge::traffic_charts() const { return router_->table.timeline().charts(); }

std::size_t Judge::connection_count() const { return router_->table.connections().size(); }

std::vector<nscc::WindowTrace> Judge::window_traces() const { return router_->host.window_traces(); }

bool Judge::has_shortened_history() const { return router_->table.history() < kFullHistory; }

}  // namespace mrcheck
