// How fast the fabric runs. Rates are against the process's CPU time, on one core.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

#include "harness/benches/fabric/scenario_case.h"
#include "harness/case/scenario_file.h"
#include "harness/case/topology_file.h"
#include "spec/wire/packet.h"
#include "traffic/clock/wheel_clock.h"
#include "traffic/fabric/clos.h"
#include "traffic/ports/line.h"

namespace mrcheck::fabric {
namespace {

constexpr std::size_t kPayload = 4096;
constexpr const char* kFullBisection = "{base: planes-8x100, t0s: 2, nics_per_t0: 4, t1s: 4}";

void report(benchmark::State& state, double hops) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["frame_hops"] = {hops, benchmark::Counter::kIsRate};
  state.counters["peak_MiB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

// One port of a NIC that is no endpoint: at line rate, it sends a ready-made write on each EV in turn. Making a payload
// is an endpoint's work, so it puts fresh headers on frames that have arrived.
class Source {
 public:
  Source(Clock& clock, Clos& clos, NicNumber nic, std::uint32_t plane, std::vector<Bytes>& arrived)
      : clock_(clock), clos_(clos), arrived_(arrived), nic_(nic), plane_(plane) {
    const Topology& topology = clos.topology();
    const NicNumber peer = (nic + topology.nics_per_t0) % topology.nics();
    const Bytes payload(kPayload);
    for (const Ev& ev : paths_between(topology, nic, peer, {.plane = {plane, plane}}, {}, nic).evs) {
      const IpFields inner{nic_address(topology, nic), nic_address(topology, peer), DscpMap{}.trimmable, ecn::kCapable};
      IpFields outer = inner;
      outer.destination = ev.container;
      frames_.push_back(build_frame({.envelope = {.outer = outer, .ip = inner},
                                     .bth = {.opcode = opcode::for_write(true, true, false)},
                                     .payload = payload}));
    }
  }

  void send() {
    const Bytes& frame = frames_[sent_++ % frames_.size()];
    if (arrived_.empty()) arrived_.push_back(frame);
    std::copy_n(frame.begin(), frame.size() - kPayload - kIcrcSize, arrived_.back().begin());
    clos_.send(nic_, plane_, {std::move(arrived_.back())});
    arrived_.pop_back();
    clock_.schedule(line_.send(clock_.now(), frame.size()), [this] { send(); });
  }

 private:
  Clock& clock_;
  Clos& clos_;
  std::vector<Bytes>& arrived_;
  NicNumber nic_;
  std::uint32_t plane_;
  Line line_{clos_.topology().rate};
  std::vector<Bytes> frames_;
  std::size_t sent_ = 0;
};

void switches_and_links(benchmark::State& state) {
  WheelClock clock;
  Clos clos(clock, read_topology(Node::parse(kFullBisection, "benchmark")), {}, 1);
  const Topology& topology = clos.topology();
  std::vector<Source> sources;
  std::vector<Bytes> arrived;
  std::uint64_t arrivals = 0;
  for (NicNumber nic = 0; nic < topology.nics(); ++nic) {
    clos.attach(nic, nic_network(topology, nic), [&](std::size_t, CompactFrame frame) {
      ++arrivals;
      arrived.push_back(expand(std::move(frame)));
    });
    for (std::uint32_t plane = 0; plane < topology.planes; ++plane)
      sources.emplace_back(clock, clos, nic, plane, arrived);
  }
  for (Source& source : sources) source.send();
  while (state.KeepRunning()) clock.run_until(clock.now() + 100us, [] { return false; });
  if (arrivals == 0 || clos.counters().trimmed > 0) state.SkipWithError("the frames did not arrive whole");
  report(state, static_cast<double>(clos.counters().hops));
}

void run_scenario(benchmark::State& state, const std::string& text, bool with_monitors) {
  const Scenario scenario = read_scenario(Node::parse(text, "benchmark"));
  const DeviceFile device = load_device("reference");
  DeviceAssignment assignment = assignment_for(scenario, device);
  assignment.with_monitors = with_monitors;
  double hops = 0;
  while (state.KeepRunning()) {
    const FabricOutcome outcome = run_fabric(scenario, assignment, 1);
    const bool is_accused = std::ranges::any_of(
        outcome.endpoints, [](const EndpointOutcome& one) { return one.findings.first_failure() != kNever; });
    if (outcome.stop || is_accused) return state.SkipWithError("the scenario did not pass");
    hops += std::ranges::find(outcome.measurements, "frame-hops", &Measurement::name)->value;
  }
  report(state, hops);
}

// The argument is the number of 64 KiB messages from each NIC.
void permutation(benchmark::State& state, bool with_monitors) {
  run_scenario(state,
               fmt::format("topology: {}\nsteps: [permutation: {{nics: 0..7, depth: 48, count: {}}}]", kFullBisection,
                           state.range(0)),
               with_monitors);
}

// 256 endpoints, each under a T0 of its own and each with its judge. The argument is the buffer in MiB.
void all_reduce_on_131072(benchmark::State& state) {
  run_scenario(
      state,
      fmt::format("topology: planes-8x100-full\nsteps: [all_reduce: {{nics: {{count: 256, every: 512}}, size: {}MiB}}]",
                  state.range(0)),
      true);
}

BENCHMARK(switches_and_links)->Unit(benchmark::kMillisecond)->MinTime(1);
BENCHMARK_CAPTURE(permutation, endpoints, false)->Arg(1000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(permutation, endpoints_and_monitors, true)
    ->Arg(500)
    ->Arg(1000)
    ->Arg(2000)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(all_reduce_on_131072)->Arg(8)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace mrcheck::fabric
