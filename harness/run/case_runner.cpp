#include "harness/run/case_runner.h"

#include <algorithm>
#include <utility>

#include "harness/benches/endpoint/bench.h"
#include "harness/benches/fabric/scenario_case.h"
#include "harness/benches/inline/inline_link.h"
#include "harness/benches/switch/switch_run.h"
#include "harness/run/figures/window_charts.h"
#include "harness/run/inline_case.h"
#include "harness/run/parallel.h"
#include "harness/run/real_time_case.h"
#include "harness/run/verdicts.h"
#include "reports/text/wording.h"
#include "spec/base/random.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {
namespace {

std::uint64_t seed_for(const TestCase& test, std::uint64_t run_seed) {
  std::uint64_t seed = derive_seed(run_seed, test.id);
  for (const auto& [name, value] : test.params) seed = derive_seed(derive_seed(seed, name), value);
  return seed;
}

std::unique_ptr<CaseBench> open_bench(const TestCase& test, const CaseContext& context) {
  if (test.kind() == DeviceKind::kSwitch) return switches::open_bench(context, test.switch_steps);
  if (test.scenario) return fabric::open_bench(context);
  if (context.device.runs_inline) return open_inline_bench(context, test.steps, test.effects);
  return open_endpoint_bench(context, test.steps);
}

CaseOutcome blank_outcome(const TestCase& test) {
  CaseOutcome outcome{&test, {.id = test.id, .params = test.params, .purpose = test.purpose, .source = test.place}};
  for (const Req key : test.requirements) outcome.result.requirements.emplace_back(info(key).id);
  return outcome;
}

// A fault in a design often breaks a rule first and then ends the simulation. The verdict tells only of the first.
void note_hidden_breakdown(CaseOutcome& outcome) {
  const std::optional<StopCase>& stop = outcome.evidence.ending.stop;
  if (stop && outcome.result.verdict != stop->verdict && stop->reason.starts_with("the adapter "))
    outcome.result.incidents.push_back(stop->reason);
}

}  // namespace

std::optional<std::string> why_not_applicable(const TestCase& test, const Claims& claims) {
  if (auto reason = unclaimed(test.needs, claims)) return reason;
  const bool any_applies =
      std::ranges::any_of(test.requirements, [&](Req key) { return !unclaimed(info(key).needs, claims); });
  return any_applies ? std::nullopt : unclaimed(info(test.requirements.front()).needs, claims);
}

CaseOutcome CaseRunner::run(const DeviceFile& device) const {
  if (const auto reason = why_not_applicable(test_, device.claims)) return left_out(Verdict::kNotApplicable, *reason);
  if (const auto reason = why_beyond_device(test_.parts, device.lacks)) return left_out(Verdict::kNotTested, *reason);
  if (const auto lacking = prepare(test_)) return left_out(Verdict::kNotTested, *lacking);
  if (test_.kind() == DeviceKind::kSwitch) return run_on_switch(device);
  if (device.runs_inline) return run_once(device);
  if (!device.inline_lab || !device.inline_lab->is_calibrated || settings_.is_experiment)
    return run_without_peer(device);
  return left_out_if_stopped([&] { return run_on_either_bench(*this, device); });
}

CaseOutcome CaseRunner::run_without_peer(const DeviceFile& device) const {
  if (real_time_policy(device) == nullptr) return run_once(device);
  return left_out_if_stopped([&] { return run_in_real_time(*this, device); });
}

CaseOutcome CaseRunner::run_once(const DeviceFile& device, unsigned earlier_attempts) const {
  return left_out_if_stopped([&] {
    CaseOutcome outcome = blank_outcome(test_);
    const auto bench = open_bench(test_, {test_, device, settings_, seed_for(test_, settings_.seed), earlier_attempts});
    bench->report(catch_stop([&] { bench->run(); }), outcome);
    conclude(outcome, device.claims, settings_.strict);
    if (device.lock_step_adapter) note_hidden_breakdown(outcome);
    if (std::string step = bench->step_at_fault(outcome); !step.empty()) outcome.result.source = std::move(step);
    if (keeps_capture(outcome)) bench->add_capture("mrcheck " + case_name(test_.id, test_.params), outcome);
    if (settings_.keep_captures && !outcome.windows.empty())
      outcome.result.charts = window_charts(outcome, test_.number == 1);
    return outcome;
  });
}

// In real time, a case may run to its end and show nothing, because the tester was held up or because the switch's
// buffer is larger than its file says. Another attempt may do better.
CaseOutcome CaseRunner::run_on_switch(const DeviceFile& device) const {
  constexpr unsigned kMaxRepeats = 2;
  for (unsigned repeats = 0;; ++repeats) {
    CaseOutcome outcome = run_once(device, repeats);
    outcome.result.repeats = repeats;
    const bool ran_to_its_end = !outcome.evidence.judge.empty() && !outcome.evidence.ending.stop;
    const bool showed_nothing = outcome.result.verdict == Verdict::kInconclusive && outcome.findings.list().empty();
    if (!ran_to_its_end || !showed_nothing || !device.dut->is_real_time() || repeats == kMaxRepeats) return outcome;
  }
}

CaseOutcome CaseRunner::left_out(Verdict verdict, const std::string& reason) const {
  CaseOutcome outcome = blank_outcome(test_);
  outcome.result.verdict = verdict;
  outcome.result.reason = reason;
  return outcome;
}

// For what goes wrong outside the steps, such as an adapter that does not start.
CaseOutcome CaseRunner::left_out_if_stopped(const std::function<CaseOutcome()>& work) const {
  CaseOutcome outcome;
  if (const auto stop = catch_stop([&] { outcome = work(); }).stop) return left_out(stop->verdict, stop->reason);
  return outcome;
}

CaseOutcome run_case(const TestCase& test, const DeviceFile& device, const RunSettings& settings) {
  return CaseRunner(test, settings).run(device);
}

void run_cases(const std::vector<const TestCase*>& cases, const DeviceFile& device, const RunSettings& settings,
               const std::function<void(CaseOutcome)>& finished) {
  std::vector<std::optional<CaseOutcome>> outcomes(cases.size());
  const std::size_t most = device.dut->max_open();
  const std::size_t jobs = most != 0 && (settings.jobs == 0 || settings.jobs > most) ? most : settings.jobs;
  const auto work = [&](std::size_t i) {
    CaseOutcome outcome = run_case(*cases[i], device, settings);
    // The signal may have ended the adapter too, which must not count against the case in hand.
    throw_if_interrupted();
    outcomes[i] = std::move(outcome);
  };
  const auto hand_over = [&](std::size_t i) { finished(*std::exchange(outcomes[i], std::nullopt)); };
  try {
    // A simulator goes on with its next case while the last one is stored.
    (device.lock_step_adapter ? for_each_in_background : for_each_in_parallel)(cases.size(), jobs, work, hand_over);
  } catch (const Interrupted&) {
    // Those that were waiting behind a longer one.
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (outcomes[i]) hand_over(i);
    }
    throw;
  }
}

}  // namespace mrcheck
