#include "harness/benches/endpoint/bench.h"

#include <fmt/format.h>

#include "dut-adapters/api/endpoint_adapter.h"
#include "dut-adapters/reference/endpoint/reference.h"
#include "harness/case/setup.h"
#include "spec/judge/core/findings.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {
namespace {

// A device that never falls silent still lets its test end.
constexpr std::uint64_t kMaxFrames = 500'000;
constexpr std::uint64_t kMaxFramesOfLongTest = 8'000'000;

// The next that the device takes (§6.1), or its largest.
std::uint8_t nearest_mpr(unsigned wanted, const DeviceLimits& limits) {
  return std::min<std::size_t>(round_up_to(wanted, limits.mpr_step), largest_mpr(limits));
}

void fit_to_limits(QpSetup& setup, const DeviceLimits& limits) {
  // Tests send enough to show that each of so many is used. For a larger step, the adapter adds EVs and denies them.
  constexpr std::size_t kMaxPlannedEvs = 16;
  if (!setup.names_mpr) setup.mpr = nearest_mpr(setup.wants_largest_mpr ? UINT8_MAX : setup.mpr, limits);
  if (setup.wants_largest_write_imm_limit) setup.write_imm_limit = std::max<std::uint16_t>(limits.max_write_imm, 1);
  // The first that differs from the MPR under test. A mix-up shows best if it is the larger, which on a device with
  // large steps no test with a small MPR can arrange.
  for (const unsigned wanted : {limits.mpr_step > 2 ? setup.mpr + 1U : 4U, 4U, 2U, 1U}) {
    setup.idle_mpr = nearest_mpr(wanted, limits);
    if (setup.idle_mpr != setup.mpr) break;
  }
  const std::size_t evs = round_up_to(setup.ev_count(), limits.ev_count_step);
  if (!setup.evs && evs != setup.ev_count() && evs <= kMaxPlannedEvs) setup.evs = evs;
}

// Fits what a test leaves open in its set-up to the values that the device takes. An MPR or a number of EVs that the
// test names stays as it is, because its steps may count on it. The whole set-up stays if the adapter cannot give its
// limits: check_limits() asks again, and reports that.
Setup fit_to_device(Setup setup, EndpointAdapter& adapter) {
  try {
    const DeviceLimits limits = adapter.limits();
    fit_to_limits(setup, limits);
    for (QpSetup& qp : setup.each_qp) fit_to_limits(qp, limits);
    return setup;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    return setup;
  }
}

// A window that starts small and gains a fraction of a packet in each round trip needs tens of thousands.
constexpr std::int64_t kMaxOpeningPackets = 65536;
// A window that has not gained a packet in this many, nor in 16 windows, is as wide as the device lets it be.
constexpr std::int64_t kPacketsWithoutGrowth = 256;
// A write ends long before its timeout, so the monitors can be sure that nothing was thought lost.
constexpr std::int64_t kRoundTripsForAWrite = 8;
// UDP, BTH, METH, RETH and iCRC, and the 40 bytes of §8.3.1.
constexpr std::int64_t kNominalHeaders = 84;

// MRC leaves the first window to the device (§8.2), so a test that needs many packets in flight has to earn them. This
// posts writes and lets clean feedback do the rest. It stops when the window is full or no longer grows.
void open_window(Bench& bench, std::size_t qp) {
  const QpSetup& setup = bench.plan().qp(qp);
  TestEndpoint& device = bench.device();
  const std::int64_t full = std::clamp<std::int64_t>(setup.max_window / (setup.pmtu + kNominalHeaders), 1,
                                                     std::int64_t{setup.mpr} * kPacketsPerMpr - 1);
  const std::int64_t longest_write =
      std::min(full + 1, static_cast<std::int64_t>(bench.plan().setup.region(0).size / setup.pmtu));
  const NumberSet qps(static_cast<std::int64_t>(qp), static_cast<std::int64_t>(qp));
  std::int64_t widest = 0;
  std::int64_t grew_at = 0;
  for (std::int64_t sent = 0; widest < full && sent < kMaxOpeningPackets;) {
    if (sent - grew_at >= std::max(kPacketsWithoutGrowth, 16 * widest)) return;
    const std::int64_t packets = std::min(longest_write, kRoundTripsForAWrite * std::max<std::int64_t>(widest, 1));
    const std::int64_t before = widest;
    const std::int64_t unanswered = bench.link().unanswered_packets();
    device.post({.qp = qp, .length = static_cast<std::uint32_t>(packets * setup.pmtu)});
    sent += packets;
    const bool completed = bench.wait(4 * bench.plan().scale.timeout(), [&] {
      widest = std::max(widest, bench.link().unanswered_packets() - unanswered);
      return device.completed(WorkQueue::kSend, CompletionStatus::kSuccess, qps) == device.ordered(qps);
    });
    bench.conclude({.met = completed, .failure = "a plain write did not complete while the window was being opened"});
    if (widest > before) grew_at = sent;
    // The device takes this long to see that it is idle, and to stop its timer.
    bench.wait(2 * bench.plan().scale.reaction);
  }
}

// The test's PSNs and completions count from the end of this.
void open_window_if_wanted(Bench& bench, std::size_t qp) {
  if (!bench.plan().qp(qp).open_window) return;
  open_window(bench, qp);
  bench.link().restart_count(qp);
  bench.device().forget_work(qp);
}

void require_within_limit(bool fits, std::string_view what, std::size_t wanted) {
  if (!fits)
    throw StopCase{Verdict::kNotApplicable, fmt::format("it needs {} of {}, beyond the device's limit", what, wanted)};
}

}  // namespace

Bench::HandMade::HandMade(Bench& bench, Cable& given, std::uint64_t seed)
    : cable(given),
      script(bench.plan_, bench.clock_, cable, bench.device_, bench.tester_, seed),
      feedback(bench.plan_, bench.clock_, cable, script, bench.device_, bench.tester_) {}

Bench::Bench(const CaseDescription& test, const DeviceFile& file, Clock& clock, Device device, std::uint64_t seed,
             const RunSettings& settings, std::optional<OwnPeer> peer)
    : test_(test),
      plan_(fit_to_device(peer ? fit_to_device(test.setup, *peer->device.adapter) : test.setup, *device.adapter), file),
      clock_(clock),
      while_waiting_(device.while_waiting),
      judge_(plan_.judge_settings()),
      tester_judge_(settings.judges_tester && !peer ? std::make_unique<TesterJudge>(plan_) : nullptr),
      device_(plan_, End::kDevice, std::move(device), derive_seed(seed, "device memory"),
              [this](HostFact fact) { link_->on_host(End::kDevice, std::move(fact)); }),
      tester_(plan_, End::kTester,
              peer ? std::move(peer->device)
                   : make_tester_peer(clock, plan_.claims_of(End::kTester), Duration{}, derive_seed(seed, "peer"),
                                      plan_.setup.tester_qpn),
              derive_seed(seed, "tester memory"),
              [this](HostFact fact) { link_->on_host(End::kTester, std::move(fact)); }) {
  if (peer) {
    link_ = peer->make_link(*this);
  } else {
    auto cable = std::make_unique<Cable>(plan_, clock, judge_, tester_judge_.get(), device_, tester_,
                                         derive_seed(seed, "faults"));
    hand_made_.emplace(*this, *cable, derive_seed(seed, "payloads"));
    if (while_waiting_ != nullptr) {
      cable->judge_later();
      *while_waiting_ = [this] { link_->catch_up(); };
    }
    link_ = std::move(cable);
  }
  if (settings.counts_coverage) {
    // check_limits() asks again, and reports it if the adapter cannot say.
    catch_stop([&] {
      const DeviceLimits& limits = device_.limits();
      judge_.count_coverage({limits.planes, largest_mpr(limits), limits.max_write_imm});
    });
  }
  if (settings.keep_captures) judge_.record(kEndpointCapture.max_frames);
  device_.begin_recording(plan_.network(End::kDevice));
}

void Bench::check_limits() {
  const Setup& setup = plan_.setup;
  const DeviceLimits& limits = device_.limits();
  for (const Capability capability : test_.needs) {
    if (limits.capabilities.has(capability) || plan_.file.claims.only_seen.has(capability)) continue;
    conclude(
        {Req::CLAIM_01, false, fmt::format("{} is claimed, but the device does not report it", info(capability).id)});
  }
  require_within_limit(setup.planes <= limits.planes, "a plane count", setup.planes);
  for (std::size_t qp = 0; qp == 0 || qp < setup.qps; ++qp) check_limits(plan_.qp(qp));
  if (setup.planes > device_.port_count()) {
    throw StopCase{Verdict::kNotTested, fmt::format("it needs {} planes, and the tester has ports for {}", setup.planes,
                                                    device_.port_count())};
  }
}

void Bench::check_limits(const QpSetup& qp) {
  const DeviceLimits& limits = device_.limits();
  require_within_limit(qp.mpr <= limits.max_mpr, "an MPR", qp.mpr);
  if (round_up_to(qp.mpr, limits.mpr_step) != qp.mpr) {
    throw StopCase{Verdict::kNotApplicable,
                   fmt::format("it needs an MPR of {}, and the device's come in steps of {}", qp.mpr, limits.mpr_step)};
  }
  require_within_limit(qp.write_imm_limit <= limits.max_write_imm, "a WriteIMM limit", qp.write_imm_limit);
  if (plan_.scale.timeout_exponent + qp.doublings > kMaxTimeoutExponent) {
    throw StopCase{
        Verdict::kNotTested,
        "it needs a faster tester or device: at this pace, its timeouts would exceed the longest that MRC has"};
  }
}

// A peer that is a NIC has limits of its own, which say nothing about the device.
void Bench::prepare_peer(const std::function<void()>& call) {
  try {
    call();
  } catch (const Refused& refusal) {
    if (hand_made_) throw;
    throw StopCase{Verdict::kNotTested, fmt::format("it needs a peer that takes its set-up: {}", refusal.what())};
  }
}

void Bench::set_up() {
  check_limits();
  link_->plug_in();
  prepare_peer([&] { tester_.prepare(); });
  try {
    device_.prepare();
    device_.connect(tester_);
  } catch (const Refused& refusal) {
    conclude({test_.accepts, false, fmt::format("the device refused the set-up: {}", refusal.what())});
    throw StopCase{Verdict::kPass};
  }
  if (test_.accepts) conclude({test_.accepts, true});
  prepare_peer([&] { tester_.connect(device_); });
  for (std::size_t qp = 0; qp < device_.qpns().size(); ++qp) device_.read_state(qp);
  // Pinning memory takes milliseconds, which must not fall inside a stimulus. And regions come in the order of their
  // numbers, whichever is used first.
  if ((stall_detector() != nullptr || !plan_.setup.regions.empty()) && plan_.setup.qps > 0) {
    for (std::size_t region = 0; region < plan_.setup.region_count(); ++region) {
      requester().source(region);
      endpoint(opposite(plan_.requester())).target(region);
    }
  }
  const std::uint64_t frames = link_->log().total();
  for (std::size_t qp = 0; qp < plan_.setup.qps; ++qp) open_window_if_wanted(*this, qp);
  if (link_->log().total() == frames) return;
  begin_stimulus();
  frames_before_steps_ = link_->log().total();
}

// The old QP goes first, so that the device may give the new one its number and its state. In between, the cable
// empties, because a frame of the old connection could pass for one of the new.
void Bench::reconnect(std::size_t qp, const QpSetup& settings) {
  QpSetup fitted = settings;
  fit_to_limits(fitted, device_.limits());
  check_limits(fitted);
  link_->call_host([] {});
  wait_for_slow_answers(*this);
  poll_afresh();
  device_.read_state(qp);
  // The device goes last: in real time its call is slow, and until it returns the QP has to answer what arrives.
  tester_.destroy(qp);
  if (hand_made_) script().restart(qp);
  wait_until(link_->last_arrival() + 2 * plan_.scale.reaction, [] { return false; });
  device_.destroy(qp);
  wait(plan_.scale.round_trip);

  plan_.change_qp(qp, fitted);
  link_->restart(qp);
  if (hand_made_) {
    script().restart(qp);
    feedback().restart(qp);
  }
  device_.remake(qp);
  tester_.remake(qp);
  tester_.connect(qp);
  device_.connect(qp);
  open_window_if_wanted(*this, qp);
}

void Bench::wind_down() {
  settle();
  // Far longer than the device has declared, so that a slow reply is not taken for none.
  wait(plan_.scale.round_trip);
  link_->wind_down();
  poll_afresh();
  for (std::size_t qp = 0; qp < device_.qpns().size(); ++qp) device_.read_state(qp);
}

bool Bench::wait(Duration longest, const std::function<bool()>& done) {
  return clock_.run_until(clock_.now() + longest, [&] {
    device_.poll();
    tester_.poll();
    link_->poll();
    guard_timing();
    guard_evidence();
    return done();
  });
}

bool Bench::poll_afresh() {
  if (stall_detector() == nullptr) return false;
  stall_detector()->refresh();
  if (tester_.stall_detector() != nullptr) tester_.stall_detector()->refresh();
  device_.poll();
  tester_.poll();
  return true;
}

// A stall takes the place of the reason for which the case stopped, unless the case did not apply anyway.
std::optional<StopCase> Bench::last_timing_checkpoint(std::optional<StopCase> stop) {
  if (const auto failure = catch_stop([&] { device_.timing_checkpoint(judge_.findings().list().size()); }).stop) {
    device_.record(TesterStall{failure->reason});
    if (!stop || stop->verdict == Verdict::kPass) stop = {Verdict::kInconclusive, failure->reason};
  } else if (device_.stall() && (!stop || stop->verdict >= Verdict::kPass)) {
    stop = {Verdict::kInconclusive, *device_.stall()};
  }
  return stop;
}

void Bench::finish(const RunEnding& ending, CaseOutcome& outcome) {
  if (ending.lost_port) device_.record(TesterStall{ending.stop->reason});
  link_->finish(outcome);
  outcome.evidence.ending = {last_timing_checkpoint(ending.stop), link_->unfired()};
  judge_.finish(now());
  judge_.report_to(outcome);
  if (tester_judge_) outcome.tester_findings = tester_judge_->finish(now());
  outcome.stall = device_.stall().value_or("");
  outcome.frames_before_capture = link_->log().forgotten();
  outcome.result.duration = now().time_since_epoch();
  outcome.result.measurements = std::move(measurements_);
}

void Bench::guard_timing() {
  device_.check_timing(judge_.findings().list().size());
  if (device_.stall()) throw StopCase{Verdict::kInconclusive, *device_.stall()};
  if (stall_detector() == nullptr) return;
  // What a failed device has not done by now would be waited for in vain, and for minutes.
  if (judge_.findings().first_failure() < now() - 2 * plan_.scale.timeout()) throw StopCase{Verdict::kPass};
}

void Bench::guard_evidence() {
  const std::uint64_t frames = link_->log().total();
  if (!first_finding_frame_ && std::ranges::any_of(judge_.findings().list(), is_fault)) first_finding_frame_ = frames;
  // Going on would push the offending frame out of the capture.
  if (first_finding_frame_ && frames > kEndpointCapture.max_frames &&
      frames - *first_finding_frame_ > kEndpointCapture.max_frames / 2) {
    throw StopCase{Verdict::kInconclusive, "it was cut short to keep the first finding's frames in the capture"};
  }
  if (frames > (test_.is_long ? kMaxFramesOfLongTest : kMaxFrames)) {
    throw StopCase{Verdict::kInconclusive, fmt::format("it was stopped after {} frames", frames)};
  }
}

// Long enough for a refusal to come back, which makes the script send again and so moves the end.
void Bench::settle() {
  while (hand_made_ && script().last_arrival() != Time::min()) {
    const Time quiet = script().last_arrival() + plan_.one_way_delay() + 2 * plan_.scale.reaction;
    if (quiet <= now()) return;
    wait(quiet - now());
  }
}

void Bench::begin_stimulus() {
  stimulus_time_ = now();
  stimulus_frame_ = link_->log().total();
}

void Bench::conclude(const Check& check) {
  if (!check.met) {
    const bool is_last = !check.requirement || info(*check.requirement).level == Level::kMust;
    if (const auto excuse = link_->excuse(is_last)) throw StopCase{Verdict::kInconclusive, *excuse};
  }
  if (!check.requirement) {
    if (!check.met) throw StopCase{Verdict::kInconclusive, check.failure};
    return;
  }
  const RequirementInfo& requirement = info(*check.requirement);
  if (std::ranges::all_of(requirement.needs, [&](Capability capability) { return plan_.claims(capability); })) {
    // A fault that was planned and never fired cannot have drawn the reaction that the check is about.
    if (const auto unfired = link_->unfired(); unfired && !check.met) {
      throw StopCase{Verdict::kInconclusive,
                     fmt::format("{}; but the fault at {} had not fired", check.failure, *unfired)};
    }
    device_.record(Expectation{requirement.key, check.met, stimulus_time_, {check.frame}, check.failure});
    if (!check.met && requirement.level == Level::kMay)
      throw StopCase{Verdict::kNotApplicable,
                     fmt::format("{} is optional, and the device does otherwise: {}", requirement.id, check.failure)};
  }
  if (!check.met && requirement.level == Level::kMust) throw StopCase{Verdict::kPass};
}

}  // namespace mrcheck
