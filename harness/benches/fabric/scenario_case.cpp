#include "harness/benches/fabric/scenario_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/benches/fabric/fabric_bench.h"
#include "harness/recorder/event_json.h"
#include "harness/recorder/json_lines.h"

namespace mrcheck::fabric {
namespace {

constexpr std::string_view kEndpointLine = R"({"event":"endpoint","nic":)";

// The first endpoint's capture is the one that is kept, so only its findings point to frames.
Findings merged(const std::vector<EndpointOutcome>& endpoints) {
  Findings sum;
  for (const EndpointOutcome& endpoint : endpoints) {
    const bool is_captured = &endpoint == &endpoints.front();
    const auto copy = [&](const std::vector<Finding>& findings, auto add) {
      for (const Finding& finding : findings) {
        Where where = finding.where;
        if (!is_captured || !endpoint.log.holds(where.frame)) where.frame = {};
        (sum.*add)(finding.requirement, where,
                   fmt::format("at NIC {}{}: {}", endpoint.nic, is_captured ? "" : " (not captured)", finding.message));
      }
    };
    copy(endpoint.findings.list(), &Findings::breach);
    copy(endpoint.findings.remarks(), &Findings::remark);
    if (!endpoint.findings.first_doubt().empty()) sum.doubt(endpoint.findings.first_doubt());
  }
  for (const RequirementInfo& requirement : all_requirements()) {
    std::uint64_t exercised = 0;
    std::uint64_t breaches = 0;
    for (const EndpointOutcome& endpoint : endpoints) {
      exercised += endpoint.findings.exercised(requirement.key);
      breaches += endpoint.findings.breaches(requirement.key);
    }
    sum.set_counts(requirement.key, exercised, breaches);
  }
  return sum;
}

bool had_role(const EndpointOutcome& endpoint, Role role) {
  return (role != Role::kResponder && endpoint.was_requester) || (role != Role::kRequester && endpoint.was_responder);
}

// A device that is only one of the endpoints answers for the roles that it had.
void keep_to_its_roles(TestResult& row, const std::vector<EndpointOutcome>& endpoints) {
  std::erase_if(row.requirements, [&](const std::string& id) {
    const auto key = find_requirement(id);
    return key &&
           std::ranges::none_of(endpoints, [&](const EndpointOutcome& one) { return had_role(one, info(*key).role); });
  });
}

void add_up(CaseOutcome& outcome, const std::vector<EndpointOutcome>& endpoints) {
  outcome.findings = merged(endpoints);
  outcome.readings = {};
  outcome.mrc_frames = outcome.result.frames = 0;
  for (const EndpointOutcome& endpoint : endpoints) {
    outcome.readings.merge(endpoint.readings);
    outcome.mrc_frames += endpoint.mrc_frames;
    outcome.result.frames += endpoint.log.total();
  }
  if (!outcome.evidence.ending.stop) keep_to_its_roles(outcome.result, endpoints);
}

// Empty unless those of every endpoint can be stored.
std::string take_events(std::vector<EndpointOutcome>& endpoints) {
  constexpr std::size_t kLongestEndpointLine = kEndpointLine.size() + 12;
  std::size_t size = 0;
  for (const EndpointOutcome& endpoint : endpoints) size += kLongestEndpointLine + endpoint.events.size();
  std::string events;
  events.reserve(std::min(size, kMaxEventBytes));
  for (EndpointOutcome& endpoint : endpoints) {
    if (endpoint.events.empty() || events.size() + endpoint.events.size() > kMaxEventBytes) return {};
    events += fmt::format("{}{}}}\n", kEndpointLine, endpoint.nic);
    events += std::exchange(endpoint.events, {});
  }
  return events;
}

// Adds up the findings of all the endpoints that are the device. The capture is that of the one with the worst verdict.
class ScenarioCase final : public CaseBench {
 public:
  explicit ScenarioCase(const CaseContext& context)
      : context_(context),
        assignment_(assignment_for(*context.test.scenario, context.device)),
        bench_(*context.test.scenario, assignment_, context.seed) {
    assignment_.keeps_events = context.settings.keep_captures;
    assignment_.keeps_every_capture = false;
  }

  void run() override { bench_.run(); }

  void report(const RunEnding& ending, CaseOutcome& outcome) override {
    run_ = bench_.finish(ending);
    std::ranges::stable_sort(run_.endpoints, std::greater{}, [&](const EndpointOutcome& endpoint) {
      return std::pair(verdict_of(endpoint.findings, context_.settings.strict),
                       endpoint.nic == context_.test.scenario->device_at);
    });
    outcome.evidence = {std::string(kScenarioJudge), take_events(run_.endpoints), {run_.stop}};
    add_up(outcome, run_.endpoints);
    outcome.stall = run_.stall;
    outcome.result.duration = run_.duration;
    outcome.result.measurements = std::move(run_.measurements);
    outcome.result.charts = std::move(run_.charts);
    outcome.result.suspects = std::move(run_.diagnosis.suspects);
    if (!outcome.result.suspects.empty()) outcome.result.paths = std::move(run_.diagnosis.paths);
  }

  std::string step_at_fault(const CaseOutcome& outcome) const override {
    return run_.stop && outcome.result.verdict == run_.stop->verdict ? run_.last_step : "";
  }

  void add_capture(const std::string& title, CaseOutcome& outcome) override {
    if (run_.endpoints.empty()) return;
    const EndpointOutcome& worst = run_.endpoints.front();
    outcome.result.capture_cut = outcome.result.headers_only = true;
    outcome.frames_before_capture = worst.log.forgotten();
    if (context_.settings.keep_captures)
      outcome.capture = worst.log.to_pcapng(fmt::format("{}, at NIC {}", title, worst.nic), worst.findings.list());
  }

 private:
  const CaseContext context_;
  DeviceAssignment assignment_;
  FabricBench bench_;
  FabricOutcome run_;
};

}  // namespace

DeviceAssignment assignment_for(const Scenario& scenario, const DeviceFile& device) {
  DeviceAssignment assignment{{{scenario.device_at, &device}}};
  if (!is_in_process(device)) return assignment;
  for (const NicNumber nic : scenario.endpoints) assignment.devices[nic] = &device;
  return assignment;
}

std::unique_ptr<CaseBench> open_bench(const CaseContext& context) { return std::make_unique<ScenarioCase>(context); }

void replay_scenario(JsonLines& events, const std::string& capture, const Claims& claims, CaseOutcome& outcome) {
  std::vector<EndpointOutcome> endpoints;
  while (events.rest().starts_with(kEndpointLine)) {
    const auto nic = events.next()["nic"].as<NicNumber>();
    if (std::ranges::count(endpoints, nic, &EndpointOutcome::nic) > 0) throw JsonError("this NIC occurs twice");
    const JudgeSettings settings = read_judge_settings(events.next(), claims);
    // No capture is made of it, so its planes do not matter.
    JudgedEndpoint endpoint(nic, 1, settings, false);
    endpoints.push_back(endpoint.finish(read_events(events, capture, settings.ports, endpoint.sink())));
  }
  add_up(outcome, endpoints);
}

std::size_t count_recorded_endpoints(const Evidence& evidence) {
  std::size_t count = 0;
  for (JsonLines lines(evidence.events);
       evidence.judge == kScenarioJudge && lines.rest().find('\n') != std::string_view::npos;)
    count += lines.next_text().starts_with(kEndpointLine) ? 1 : 0;
  return count;
}

}  // namespace mrcheck::fabric
