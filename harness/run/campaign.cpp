#include "harness/run/campaign.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "harness/benches/switch/switch_run.h"
#include "harness/run/command_text.h"
#include "harness/run/figures/case_figures.h"
#include "harness/run/figures/finding_context.h"
#include "harness/run/soak.h"
#include "harness/run/verdicts.h"
#include "harness/run/waivers.h"
#include "reports/causes/causes.h"
#include "reports/text/deviations.h"
#include "reports/text/wording.h"
#include "spec/coverage/summary.h"
#include "spec/judge/core/findings.h"

namespace mrcheck {
namespace {

std::string as_literal_pattern(const std::string& id) {
  std::string pattern;
  for (const char letter : id) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

// Whether it is not applicable once all its tests are. A switch's rule for any kind of decapsulation needs no one
// capability, so its tests name them. A must of MRC for an endpoint stays open instead, so that it cannot be avoided.
bool may_rest_on_its_tests(const RequirementInfo& requirement) {
  return requirement.role == Role::kSwitch || requirement.ground == Ground::kClaim || requirement.level == Level::kMay;
}

bool is_in_lock_step(const Pairs& setup) {
  return std::ranges::count(setup, Pairs::value_type("adapter", "exec")) > 0 &&
         std::ranges::count(setup, Pairs::value_type("clock", "virtual")) > 0;
}

// They lead the user to the place in a waveform.
void add_simulated_times(std::span<FindingResult> findings) {
  for (FindingResult& finding : findings) {
    if (!finding.context) continue;
    const auto frame = std::ranges::find_if(finding.context->frames, &NearbyFrame::offending);
    finding.time = frame != finding.context->frames.end() ? frame->time : finding.context->moment;
  }
}

bool is_open_must(const RequirementInfo& requirement, const RequirementResult& row) {
  if (requirement.level != Level::kMust) return false;
  return row.verdict == Verdict::kInconclusive || (row.verdict == Verdict::kNotTested && requirement.attested.empty());
}

// One for each rule, so that the peer's faults stand beside the verdict and apart from the device's findings.
void add_peer_warnings(Result& result) {
  std::map<std::string, std::pair<std::size_t, std::string>> by_requirement;
  for (const TestResult& test : result.tests) {
    for (const auto& [requirement, message] : test.peer_findings) {
      ++by_requirement.try_emplace(requirement, 0, case_name(test.id, test.params) + ": " + message)
            .first->second.first;
    }
  }
  for (const auto& [requirement, found] : by_requirement) {
    result.warnings.push_back(fmt::format("the peer, not the device, broke {} in {}; first in {}", requirement,
                                          counted(found.first, "test case"), found.second));
  }
}

void add_failure_rates(SoakResult& soak) {
  for (SoakCase& counts : soak.cases) {
    const auto runs = static_cast<double>(counts.with_verdict());
    counts.failure_rate = runs > 0 ? std::optional(static_cast<double>(counts.fail) / runs) : std::nullopt;
  }
}

}  // namespace

std::string capture_file(const std::string& name) { return fmt::format("captures/{}.pcapng", name); }

Campaign::Campaign(CampaignPlan plan)
    : plan_(std::move(plan)),
      device_{.claims = plan_.claims, .names_capabilities = true, .named_readings = plan_.named_readings},
      result_(plan_.begun) {
  result_.requirements = blank_requirements(plan_.kind);
}

const TestResult& Campaign::add(const CaseOutcome& outcome) {
  TestResult& row = result_.tests.emplace_back(outcome.result);
  if (!outcome.capture.empty() && row.capture.empty()) row.capture = capture_file(plan_case(*outcome.test).name);
  row.capture_cut = row.capture_cut || outcome.frames_before_capture > 0;
  if (!plan_.scope.again.empty()) {
    // A generated test has many cases, so only this one is repeated.
    const bool is_generated = !row.params.empty() && row.params.front().first == kPairwiseParameter;
    const std::string selected = is_generated ? row.id + "." + row.params.front().second : row.id;
    const std::uint64_t seed = seed_of_round(*result_.seed, round_of(row, result_));
    row.again = fmt::format("{} --select {} --seed {} --out {}", plan_.scope.again,
                            shell_quoted(as_literal_pattern(selected)), seed, kAgainOutput);
  }
  const std::size_t earlier_findings = result_.findings.size();
  result_.frames.total += row.frames;
  result_.frames.mrc += outcome.mrc_frames;
  add_findings(result_, outcome.findings, plan_.strict, [&](FindingResult& finding, FrameId frame) {
    finding.test = row.id;
    finding.params = row.params;
    finding.capture = row.capture;
    const std::uint64_t missing = outcome.frames_before_capture;
    if (frame.number > missing) finding.frame = frame.number - missing;
    if (missing > 0) finding.message = renumber_frames(finding.message, missing);
  });
  add_to_requirements(outcome);
  for (const Finding& finding : outcome.findings.list()) {
    if (!is_fault(finding)) not_taken_.try_emplace(finding.requirement, finding.message);
  }
  for (const Req key : requirements_of(row)) {
    const auto found = outcome.findings.ruled_out().find(key);
    if (found != outcome.findings.ruled_out().end() && row.verdict != Verdict::kInconclusive) ruled_out_.insert(*found);
  }
  add_readings(outcome, row);
  conditions_.add(outcome);
  for (const SuspectResult& suspect : row.suspects)
    result_.suspects.emplace_back(suspect).test = case_name(row.id, row.params);
  add_case_figures(result_, row, outcome.capture, outcome.findings, outcome.frames_before_capture);
  if (is_in_lock_step(result_.setup)) add_simulated_times(std::span(result_.findings).subspan(earlier_findings));
  return row;
}

void Campaign::add_to_requirements(const CaseOutcome& outcome) {
  const Verdict of_case = outcome.result.verdict;
  // A device that sent nothing may fail a case, but it earns no pass in it.
  const bool sent_nothing = plan_.kind == DeviceKind::kEndpoint && outcome.findings.exercised(Req::WIRE_02) == 0 &&
                            !outcome.findings.first_doubt().empty();
  const bool trusted = of_case != Verdict::kInconclusive && !was_skipped(of_case) && !sent_nothing;
  if (trusted) coverage_.add(outcome.coverage);
  const std::string& reason = outcome.result.reason.empty() ? outcome.findings.first_doubt() : outcome.result.reason;
  for (const RequirementInfo& requirement : all_requirements(plan_.kind)) {
    RequirementResult& row = result_.requirements[row_of(requirement.key)];
    const bool listed = std::ranges::count(outcome.result.requirements, requirement.id) > 0;
    const bool applies = !unclaimed(requirement.needs, device_.claims);
    const Verdict found = verdict_of(outcome.findings, requirement.key, plan_.strict);
    const std::uint64_t exercised = outcome.findings.exercised(requirement.key);
    // A capability that is in use is held to its rules, whether or not it is claimed.
    if (found != Verdict::kPass || (trusted && exercised > 0)) {
      row.exercised += exercised;
      row.verdict = combine(row.verdict, found);
    }
    if (!listed || !applies || trusted) continue;
    const bool first_reason = of_case == Verdict::kInconclusive ? row.verdict < of_case : row.reason.empty();
    if (first_reason) row.reason = fmt::format("{}: {}", case_name(outcome.result.id, outcome.result.params), reason);
    if (of_case == Verdict::kInconclusive) row.verdict = combine(row.verdict, of_case);
  }
}

// Each case has its own judge, so a device that changes its mind between cases is found out here.
void Campaign::add_readings(const CaseOutcome& outcome, TestResult& row) {
  // A faulty device's frames can fit any reading by chance.
  if (outcome.result.verdict != Verdict::kPass && outcome.result.verdict != Verdict::kNotApplicable) return;
  const ReadingEvidence earlier = readings_;
  for (const Reading key : readings_.merge(outcome.readings)) {
    const ReadingInfo& reading = info(key);
    const RequirementInfo& requirement = info(reading.requirements.front());
    if (device_kind(requirement.key) != plan_.kind) continue;
    const Severity severity = severity_of(requirement.level, plan_.strict);
    FindingResult finding{std::string(requirement.id), severity, row.id, row.params, row.capture};
    finding.message = fmt::format(
        "the device does not keep to one reading of {}: here it is '{}', in earlier tests '{}'", reading.id,
        reading.options[outcome.readings.seen(key).front()].id, reading.options[earlier.seen(key).front()].id);
    (severity == Severity::kObservation ? result_.observations : result_.findings).push_back(std::move(finding));
    if (severity == Severity::kObservation) continue;
    row.verdict = combine(row.verdict, verdict_of(severity));
    Verdict& verdict = result_.requirements[row_of(requirement.key)].verdict;
    verdict = combine(verdict, verdict_of(severity));
  }
}

void Campaign::explain_untested(const RequirementInfo& requirement, RequirementResult& row) const {
  std::vector<Verdict> of_its_tests;
  for (const TestResult& test : result_.tests) {
    if (std::ranges::count(test.requirements, requirement.id) > 0) of_its_tests.push_back(test.verdict);
  }
  const bool was_tried = !of_its_tests.empty();
  if (const auto reason = unclaimed(requirement.needs, device_.claims)) {
    row.verdict = Verdict::kNotApplicable;
    row.reason = *reason;
  } else if (ruled_out_.contains(requirement.key)) {
    row.verdict = Verdict::kNotApplicable;
    row.reason = ruled_out_.at(requirement.key);
  } else if (!requirement.attested.empty()) {
    row.attested = std::ranges::count(device_.claims.attested, requirement.key) > 0;
    row.reason =
        fmt::format("{} The vendor {} it.", requirement.attested, row.attested ? "attests" : "has not attested");
  } else if (may_rest_on_its_tests(requirement) && plan_.scope.is_whole_suite && !result_.partial && was_tried &&
             std::ranges::count(of_its_tests, Verdict::kNotApplicable) == std::ssize(of_its_tests)) {
    row.verdict = Verdict::kNotApplicable;
  } else if (row.reason.empty()) {
    const bool has_test = std::ranges::count(plan_.covered, requirement.key) > 0;
    row.reason = was_tried             ? "the situation that it governs did not occur"
                 : !has_test           ? "no test of this suite is about it"
                 : result_.interrupted ? "its tests did not run"
                                       : "its tests were not selected";
  }
}

// One case in which the device did otherwise outweighs any in which it happened to fit.
void Campaign::mark_options_not_taken() {
  for (const auto& [key, how] : not_taken_) {
    if (device_kind(key) != plan_.kind) continue;
    RequirementResult& row = result_.requirements[row_of(key)];
    row.verdict = Verdict::kNotApplicable;
    row.reason = not_taken_reason(key, how);
  }
}

void Campaign::decide() {
  std::string open;
  for (const RequirementInfo& requirement : all_requirements(plan_.kind)) {
    if (is_open_must(requirement, result_.requirements[row_of(requirement.key)])) append_item(open, requirement.id);
  }
  const std::string lacks = result_.device ? joined(result_.device->lacks) : "";
  result_.complete = plan_.scope.is_whole_suite && !result_.partial && open.empty() && lacks.empty();
  const Tally tests(result_.tests);
  const std::string unexplained = joined(DeviationCount(result_).unexplained);
  result_.verdict = Verdict::kInconclusive;
  if (tests.of(Verdict::kFail) > 0) {
    result_.verdict = Verdict::kFail;
  } else if (result_.interrupted && result_.soak) {
    result_.reason = joined({"the soak did not reach its end", result_.soak->unfinished}, ": ");
  } else if (result_.interrupted) {
    result_.reason =
        fmt::format("only {} of {} were finished", result_.tests.size(), counted(plan_.cases_taken(), "test case"));
  } else if (tests.of(Verdict::kInconclusive) > 0) {
    result_.reason = counted(tests.of(Verdict::kInconclusive), "test case") + " gave no verdict";
  } else if (tests.of(Verdict::kPass) + tests.of(Verdict::kWarn) == 0) {
    result_.reason = "no test ran";
  } else if (plan_.scope.certify && !lacks.empty()) {
    result_.reason = "the device is partial: it lacks " + lacks;
  } else if (plan_.scope.certify && (!result_.complete || !unexplained.empty())) {
    if (!result_.complete) result_.reason = "these musts were not tested: " + open;
    if (!unexplained.empty())
      append_item(result_.reason, "the device file gives no reason under 'deviations' for " + unexplained, "; ");
  } else {
    result_.verdict = Verdict::kPass;
  }
}

void Campaign::add_causes() {
  result_.causes = find_causes(result_);
  for (CauseResult& cause : result_.causes) {
    const std::vector<std::string> shared = conditions_.of(cause);
    if (!shared.empty()) cause.conditions = shared;
  }
}

Result Campaign::finish() {
  const std::size_t cases =
      std::ranges::count_if(result_.tests, [&](const TestResult& row) { return round_of(row, result_) == 1; });
  result_.interrupted = cases < plan_.cases_taken() || (result_.soak && !result_.soak->unfinished.empty());
  result_.partial = result_.suite && cases < result_.suite->cases;
  if (result_.soak) add_failure_rates(*result_.soak);
  for (const RequirementInfo& requirement : all_requirements(plan_.kind)) {
    RequirementResult& row = result_.requirements[row_of(requirement.key)];
    if (row.verdict == Verdict::kNotTested) {
      explain_untested(requirement, row);
    } else if (row.verdict != Verdict::kInconclusive) {
      row.reason.clear();
    }
  }
  if (plan_.kind == DeviceKind::kEndpoint) add_readings_seen(result_, {readings_}, &device_);
  mark_options_not_taken();
  if (coverage_.was_counted()) result_.coverage = summarise(coverage_, plan_.claims, result_.requirements);
  add_deviations(result_, plan_.claims.deviations);
  add_peer_warnings(result_);
  decide();
  apply_waivers(result_);
  add_causes();
  // Each scenario has put its own congested and slow parts in order.
  std::ranges::stable_sort(result_.suspects, {},
                           [](const SuspectResult& one) { return std::min(one.symptom, Symptom::kCongested); });
  if (plan_.kind == DeviceKind::kSwitch) switches::add_standards(result_);
  return std::move(result_);
}

}  // namespace mrcheck
