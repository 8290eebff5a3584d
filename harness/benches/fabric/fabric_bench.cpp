#include "harness/benches/fabric/fabric_bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "dut-adapters/reference/endpoint/reference.h"
#include "harness/case/scenario_file.h"
#include "harness/case/topology_file.h"
#include "reports/text/wording.h"
#include "spec/judge/capture/suspects.h"
#include "traffic/clock/wheel_clock.h"

namespace mrcheck::fabric {
namespace {

constexpr Duration kTick = 250ns;
constexpr Duration kFirstSampleInterval = 4us;
// A transfer that delivers nothing for this many ACK timeouts is given up.
constexpr int kMaxSilentTimeouts = 64;

bool are_same(const LinkSet& a, const LinkSet& b) {
  return a.plane.ranges() == b.plane.ranges() && a.nic.ranges() == b.nic.ranges() && a.t0.ranges() == b.t0.ranges() &&
         a.t1.ranges() == b.t1.ranges();
}

std::uint16_t udp_port_of(const DeviceFile& file) {
  return file.lab.udp_port.value_or(file.claims.readings.is(reading::UdpPort::kPort4791) ? kRocePort
                                                                                         : kAlternativePort);
}

// A real NIC keeps the addresses of its lab, and the tester's ports stand for its T0s.
void use_lab_addresses(NetworkSettings& network, const Lab& lab) {
  network.address = lab.device.ipv6;
  network.srv6_source = lab.device.srv6;
  for (std::size_t plane = 0; plane < network.planes.size(); ++plane)
    network.planes[plane] = {lab.device.mac_of(plane), lab.tester.mac_of(plane)};
}

// A reply may find a write leaving its port and other replies ahead of it. A declared reaction time cannot know for how
// long, since that depends on the link.
Duration longest_wait_for_a_port(const Scenario& scenario, const Topology& topology, NicNumber nic) {
  constexpr std::size_t kWriteAndReplies = 8192;
  Duration longest{};
  for (std::uint32_t plane = 0; plane < topology.planes; ++plane) {
    const LinkId link = topology.link_of(nic, plane);
    auto rate = static_cast<double>(topology.settings_of(link).bits_per_second);
    if (rate == 0) continue;
    for (const ScenarioStep& one : scenario.steps) {
      const auto* inject = std::get_if<step::Inject>(&one.what);
      if (inject != nullptr && inject->fault.links.contains(link)) rate *= inject->fault.share_of_rate;
    }
    longest = std::max(longest, Duration(static_cast<std::int64_t>(8e9 * kWriteAndReplies / std::max(rate, 1.0))));
  }
  return longest;
}

void require_applicable(const Scenario& scenario, const DeviceFile& device) {
  if (auto reason = unclaimed(needs_of(scenario), device.claims)) throw StopCase{Verdict::kNotApplicable, *reason};
  if (scenario.topology.routing == Routing::kSrv6 && device.claims.readings.is(reading::Srv6Icrc::kOuter))
    throw StopCase{Verdict::kNotApplicable,
                   "the device's iCRC covers the outer SRv6 header, which every switch changes"};
}

// A device in this process keeps to any clock.
std::unique_ptr<Clock> make_clock(const DeviceAssignment& assignment) {
  for (const auto& [nic, device] : assignment.devices) {
    if (!is_in_process(*device)) return device->dut->make_clock();
  }
  return std::make_unique<WheelClock>();
}

// The longer a batch, the less its judge waits for memory.
std::size_t backlog_bytes_for(const DeviceAssignment& assignment) {
  constexpr std::size_t kMaxForOne = std::size_t{256} << 10;
  constexpr std::size_t kMaxForAll = std::size_t{32} << 20;
  const auto is_real_time = [](const auto& entry) { return entry.second->dut->is_real_time(); };
  if (std::ranges::any_of(assignment.devices, is_real_time)) return 0;
  return std::min(kMaxForOne, kMaxForAll / assignment.devices.size());
}

std::string qp_of(Flow& flow) {
  return fmt::format("the QP from NIC {} to NIC {}", flow.sender().nic(), flow.receiver().nic());
}

}  // namespace

FabricBench::FabricBench(const Scenario& scenario, const DeviceAssignment& assignment, std::uint64_t seed)
    : assignment_(assignment),
      unscaled_(scenario.topology),
      scale_(scale_for(scenario, assignment)),
      scenario_(thinned(scenario, scale_.thinning)),
      clock_(make_clock(assignment)),
      judging_{backlog_bytes_for(assignment)},
      seed_(seed),
      first_device_(*assignment.devices.begin()->second),
      dscp_(first_device_.lab.dscp.value_or(DscpMap{})),
      tick_(kTick * scale_.slowdown),
      clos_(*clock_, scenario_.topology.slowed(scale_.slowdown), dscp_, derive_seed(seed, "fabric")) {}

void FabricBench::add_endpoint(NicNumber nic) {
  const std::uint64_t seed = scramble(derive_seed(seed_, "device") + nic);
  EndpointSettings settings{.nic = nic, .network = nic_network(clos_.topology(), nic), .poll_interval = tick_};
  settings.network.udp_port = udp_port_of(first_device_);
  settings.network.dscp = dscp_;
  settings.network.timestamps = scenario_.settings.timestamps;
  settings.network.control_p_key = first_device_.lab.control_p_key;
  Device device;
  if (const auto assigned = assignment_.devices.find(nic); assigned != assignment_.devices.end()) {
    const DeviceFile& file = *assigned->second;
    if (file.dut->is_real_time()) use_lab_addresses(settings.network, file.lab);
    settings.claims = file.claims;
    settings.timing = file.lab.timing.value_or(DeviceTiming{});
    settings.port_skew = file.lab.port_skew.value_or(Duration{});
    settings.fixed_base_rtt = file.lab.fixed_base_rtt;
    settings.wait_for_port = longest_wait_for_a_port(scenario_, clos_.topology(), nic);
    settings.is_judged = assignment_.with_monitors;
    settings.keeps_events = assignment_.keeps_events;
    // A call to another process costs far more than one within this.
    if (!is_in_process(file)) settings.poll_interval = 4 * tick_;
    device = file.dut->open(*clock_, seed);
  } else {
    settings.claims = {Capabilities::all(), first_device_.claims.readings};
    settings.timing.reaction_time *= scale_.slowdown;
    device = make_fabric_neighbour(*clock_, settings.claims, scale_.slowdown, seed);
  }
  if (const std::size_t planes = std::min(device.ports.size(), device.adapter->limits().planes);
      planes < clos_.topology().planes) {
    throw StopCase{Verdict::kNotApplicable,
                   fmt::format("it needs {} planes, and the device has {}", clos_.topology().planes, planes)};
  }
  for (const auto& [other, endpoint] : endpoints_) {
    if (endpoint->settings().network.address != settings.network.address) continue;
    throw StopCase{Verdict::kNotTested, fmt::format("NICs {} and {} have the same address", other, nic)};
  }
  endpoints_[nic] =
      std::make_unique<FabricEndpoint>(*clock_, clos_, std::move(device), std::move(settings), judging_, seed);
  endpoints_[nic]->set_up();
}

void FabricBench::add_workload(const Traffic& traffic) {
  Random random(derive_seed(seed_, traffic.name));
  const Topology& topology = clos_.topology();
  auto& flows = workloads_.emplace_back(Workload{traffic}).flows;
  for (FlowPlan& plan : plan_flows(traffic, topology, random.next())) {
    if (paths_between(topology, plan.from, plan.to, traffic.via, {}, 0).evs.empty())
      throw StopCase{Verdict::kNotTested, fmt::format("no path joins NIC {} to NIC {}", plan.from, plan.to)};
    FabricEndpoint& sender = *endpoints_.at(plan.from);
    FabricEndpoint& receiver = *endpoints_.at(plan.to);
    flows.push_back(std::make_unique<Flow>(*clock_, topology, scenario_.settings, traffic, std::move(plan), sender,
                                           receiver, random.next()));
    flows_.push_back(flows.back().get());
  }
  for (const auto& flow : flows) {
    if (flow->plan().follows) flow->follow(*flows[*flow->plan().follows]);
  }
}

void FabricBench::run() {
  for (const auto& [nic, device] : assignment_.devices) require_applicable(scenario_, *device);
  for (const NicNumber nic : scenario_.endpoints) add_endpoint(nic);
  for (const auto& [nic, endpoint] : endpoints_) polled_.push_back(endpoint.get());
  for (const Traffic& traffic : scenario_.traffic) add_workload(traffic);
  flows_.front()->watch_evs();
  clock_->catch_up();
  timeline_.emplace(workloads_, clock_->now(), kFirstSampleInterval * scale_.slowdown);
  for (const ScenarioStep& one : scenario_.steps) {
    place_ = one.place;
    std::visit([this](const auto& what) { take(what); }, one.what);
  }
  take(step::Finish{});
  // What is still on its way arrives and is answered, so that no reply is missed only because the scenario ended.
  run_for(longest_timeout() / 2);
  // Firmware may take far longer over an endpoint request, and §7.3 sets no deadline.
  const auto all_have_answered = [&] {
    return std::ranges::none_of(endpoints_, [](const auto& entry) { return entry.second->owes_endpoint_response(); });
  };
  if (!all_have_answered()) run_for(4 * longest_timeout(), all_have_answered);
  for (const auto& [nic, endpoint] : endpoints_) endpoint->read_qp_states();
  for (const auto& [nic, endpoint] : endpoints_) endpoint->check_memory();
  check_outcome();
}

bool FabricBench::run_for(Duration longest, const std::function<bool()>& done) {
  constexpr std::uint64_t kTicksForEachLookAtMemory = 16;
  const Time deadline = clock_->now() + longest;
  const std::function<bool()> never = [] { return false; };
  while (!done()) {
    if (clock_->now() >= deadline) return false;
    clock_->run_until(std::min(deadline, clock_->now() + tick_), never);
    const Time before_calls = clock_->now();
    for (FabricEndpoint* endpoint : polled_) {
      endpoint->service();
      if (endpoint->stall()) throw StopCase{Verdict::kInconclusive, *endpoint->stall()};
    }
    if (++ticks_ % kTicksForEachLookAtMemory == 0) {
      for (Flow* flow : flows_) {
        if (flow->awaits_memory()) flow->advance();
      }
    }
    time_in_calls_ += clock_->now() - before_calls;
    timeline_->pass(clock_->now());
  }
  return true;
}

void FabricBench::take(const step::Start& start) {
  Workload& workload = workloads_[start.traffic];
  const Traffic& traffic = workload.traffic;
  workload.started = clock_->now();
  if (clock_->now() > timeline_->samples().front().time) timeline_->note(traffic.name + " starts", clock_->now());
  for (const auto& flow : workload.flows) flow->start();
  for (std::size_t i = 0; traffic.kind == Traffic::Kind::kRoce && i < traffic.nics.size(); ++i) {
    const auto plane = static_cast<std::uint32_t>(traffic.via.plane.ranges().front().first);
    workload.roce_flows.push_back(std::make_unique<RoceFlow>(
        *clock_, clos_, dscp_, RoceFlow::Settings{traffic.nics[i], traffic.to[i], plane, traffic.load},
        derive_seed(seed_, traffic.name) + i));
  }
}

void FabricBench::take(const step::Inject& inject) {
  LinkFault fault = inject.fault;
  fault.extra_delay *= scale_.slowdown;
  clos_.inject(fault);
  fault_places_.push_back(place_);
  follow_links(inject.label);
  // The judge learns that a plane which carries no data from now on may have been left for a reason.
  for (const auto& [nic, endpoint] : endpoints_) endpoint->record(PortEnabled{0, true});
}

void FabricBench::take(const step::Repair& repair) {
  for (std::size_t fault = 0; fault < clos_.faults().size(); ++fault) {
    if (!clos_.faults()[fault].is_active()) continue;
    clos_.repair(fault);
    if (repair.only_oldest) break;
  }
  follow_links("repair");
}

void FabricBench::follow_links(const std::string& label) {
  timeline_->note(label, clock_->now());
  for (const auto& [nic, endpoint] : endpoints_) endpoint->follow_links();
}

Duration FabricBench::longest_timeout() const {
  return std::ranges::max(flows_, {}, &Flow::ack_timeout)->ack_timeout();
}

void FabricBench::take(const step::Finish&) {
  std::vector<Flow*> open;
  std::ranges::copy_if(flows_, std::back_inserter(open), &Flow::has_started);
  for (Flow* flow : open) flow->end();
  const auto all_are_over = [&] {
    while (!open.empty() && open.back()->is_over()) open.pop_back();
    return open.empty();
  };
  const auto delivered = [&] { return timeline_->read(clock_->now()).total.payload_bytes; };
  for (std::uint64_t before = delivered(); !run_for(kMaxSilentTimeouts * longest_timeout(), all_are_over);) {
    if (const std::uint64_t now = delivered(); std::exchange(before, now) != now) continue;
    check_outcome();
    throw StopCase{Verdict::kInconclusive,
                   fmt::format("{} did not finish its work, and nothing arrived for {}", qp_of(*open.back()),
                               to_string(kMaxSilentTimeouts * longest_timeout()))};
  }
  for (const Workload& workload : workloads_) {
    for (const auto& flow : workload.roce_flows) flow->stop();
  }
}

void FabricBench::take(const step::ExpectFailure& expectation) {
  constexpr int kMaxDoublings = 10;
  const QpSettings& settings = scenario_.settings;
  // IBTA allows a timer four times its nominal length.
  const int timeouts = 4 * (settings.retry_linear + (2 << std::min<int>(settings.retry_exponential, kMaxDoublings)));
  const Time since = clock_->now();
  std::vector<Flow*> open;
  std::ranges::copy_if(flows_, std::back_inserter(open),
                       [](Flow* flow) { return flow->has_started() && !flow->is_over(); });
  if (open.empty()) throw StopCase{Verdict::kInconclusive, "no QP had work that could fail"};
  run_for(timeouts * longest_timeout(), [&] { return std::ranges::all_of(open, &Flow::is_over); });
  expects_failure_ = true;
  std::string complaint;
  for (Flow* flow : open) {
    const bool met = flow->error() == CompletionStatus::kRetryExceeded;
    if (!met) {
      complaint = fmt::format("{} had not run out of retries after {}", qp_of(*flow), to_string(clock_->now() - since));
      // Work that got through shows that the path was not dead, which is no fault of the device.
      if (flow->is_over() && !flow->error()) continue;
      const std::vector<MessageTime>& done = flow->message_times();
      if (!done.empty() && done.back().completed > since + longest_timeout()) continue;
    }
    if (expectation.requirement)
      flow->sender().record(Expectation{*expectation.requirement, met, since, {}, complaint});
  }
  if (!complaint.empty()) throw StopCase{Verdict::kInconclusive, complaint};
}

void FabricBench::check_outcome() {
  for (Flow* flow : flows_) {
    if (!flow->damage().empty()) throw StopCase{Verdict::kInconclusive, flow->damage()};
    if (!flow->error() || (expects_failure_ && flow->error() == CompletionStatus::kRetryExceeded)) continue;
    throw StopCase{Verdict::kInconclusive, fmt::format("{} failed with {}", qp_of(*flow), name_of(*flow->error()))};
  }
  for (std::size_t fault = 0; fault < fault_places_.size(); ++fault) {
    // A sender may keep off links that have failed it once.
    const auto hit_there = [&](const FaultHistory& other) {
      return other.frames_hit > 0 && are_same(other.fault.links, clos_.faults()[fault].fault.links);
    };
    if (std::ranges::any_of(std::span(clos_.faults()).first(fault + 1), hit_there)) continue;
    place_ = fault_places_[fault];
    throw StopCase{Verdict::kInconclusive, fmt::format("the fault at {} never hit a frame", place_)};
  }
}

FabricOutcome FabricBench::finish(const RunEnding& ending) {
  FabricOutcome outcome{.stop = ending.stop, .last_step = place_, .duration = clock_->now().time_since_epoch()};
  for (const auto& entry : endpoints_) {
    if (ending.lost_adapter || ending.lost_port) entry.second->record(TesterStall{ending.stop->reason});
  }
  for (const auto& entry : endpoints_) {
    FabricEndpoint& endpoint = *entry.second;
    if (const auto failure = catch_stop([&] { endpoint.timing_checkpoint(); }).stop)
      endpoint.note_stall(failure->reason);
    outcome.stall = endpoint.stall().value_or(outcome.stall);
  }
  if (!outcome.stop && !outcome.stall.empty()) outcome.stop = {Verdict::kInconclusive, outcome.stall};
  for (const auto& [nic, endpoint] : endpoints_) {
    if (!endpoint->is_judged()) continue;
    EndpointOutcome& judged = outcome.endpoints.emplace_back(endpoint->finish_judging());
    if (!assignment_.keeps_every_capture && nic != scenario_.device_at && judged.findings.list().empty())
      judged.log.forget_all();
  }
  if (timeline_) add_measurements(outcome);
  outcome.diagnosis = diagnose_paths();
  return outcome;
}

void FabricBench::add_measurements(FabricOutcome& outcome) {
  std::vector<Measurement>& rows = outcome.measurements;
  rows = measure(*timeline_, clos_, clock_->now());
  std::string about = fmt::format("The fabric is {}: {}.", unscaled_.name, describe(unscaled_));
  if (scale_.of_rates() > 1) {
    rows.insert(rows.begin(), {{"rates scaled down by", static_cast<double>(scale_.of_rates()), "times"},
                               {"times stretched by", 1.0 * scale_.slowdown, "times"}});
    about += fmt::format(" Its rates are divided by {}, and its delays and times multiplied by {}.", scale_.of_rates(),
                         scale_.slowdown);
  }
  if (time_in_calls_ > Duration{}) {
    const std::chrono::duration<double> whole = clock_->now() - timeline_->samples().front().time;
    rows.push_back({"time spent in calls to adapters", rounded(100 * (time_in_calls_ / whole)), "%"});
  }
  outcome.charts = draw_charts(*timeline_, clos_.topology(), about);
}

FabricDiagnosis FabricBench::diagnose_paths() {
  constexpr std::size_t kMaxListed = 16;
  std::vector<MeteredConnection> connections;
  connections.reserve(flows_.size());
  for (Flow* flow : flows_) {
    connections.push_back({&flow->meter().finish_paths(), flow->sender_qpn(), flow->receiver_qpn(),
                           nic_address(clos_.topology(), flow->sender().nic()),
                           nic_address(clos_.topology(), flow->receiver().nic())});
  }
  return diagnose(connections, Time{}, kMaxListed);
}

FabricOutcome run_fabric(const Scenario& scenario, const DeviceAssignment& assignment, std::uint64_t seed) {
  FabricBench bench(scenario, assignment, seed);
  return bench.finish(catch_stop([&] { bench.run(); }));
}

}  // namespace mrcheck::fabric
