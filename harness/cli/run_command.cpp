#include <fmt/format.h>

#include <future>
#include <utility>

#include "harness/benches/switch/switch_run.h"
#include "harness/cli/commands.h"
#include "harness/cli/result_output.h"
#include "harness/cli/soak_run.h"
#include "harness/device/identity.h"
#include "harness/evidence/case_record.h"
#include "harness/evidence/resumption.h"
#include "harness/evidence/stored_campaign.h"
#include "harness/evidence/waveforms.h"
#include "harness/run/budget.h"
#include "harness/run/command_text.h"
#include "harness/run/plain_write.h"
#include "harness/run/verdicts.h"
#include "harness/run/waivers.h"
#include "harness/tools/detect/inline_calibration.h"
#include "harness/tools/detect/preflight.h"
#include "reports/text/wording.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {
namespace {

std::string command_to_repeat(const RunCommand& command) {
  std::string text = "mrcheck run --dut " + shell_quoted(command.dut);
  for (const std::string& path : command.tests) text += " --tests " + shell_quoted(path);
  return command.strict ? text + " --strict" : text;
}

// Gives warnings. In real time, the preflight itself detects a device that sends nothing.
std::vector<std::string> prepare_endpoint(DeviceFile& device) {
  std::vector<std::string> warnings = preflight(device);
  for (std::string& warning : calibrate_inline(device)) warnings.push_back(std::move(warning));
  if (device.is_built_in || device.dut->is_real_time()) return warnings;
  if (const std::string cause = disable_if_silent(device); !cause.empty())
    warnings.push_back(std::string(kUnreachableWarning) + cause);
  return warnings;
}

// One case at a time, since each has a simulator of its own.
void run_with_waves(const std::vector<const TestCase*>& cases, const DeviceFile& device, const RunSettings& settings,
                    OutputFolder& folder, Console& console, const std::function<void(CaseOutcome)>& finished) {
  for (const TestCase* test : cases) {
    WaveformRecording recording(device);
    CaseOutcome outcome = run_case(*test, recording.device(), settings);
    throw_if_interrupted();
    const bool has_run = !was_skipped(outcome.result.verdict);
    const std::vector<std::string> files = recording.keep(folder, plan_case(*test).name);
    finished(std::move(outcome));
    for (const std::string& file : files) console.print("  waveform: " + plain_text(folder.path_of(file)) + "\n");
    if (files.empty() && has_run) console.print("  waveform: none; the simulator did not write $MRCHECK_WAVES.vcd\n");
  }
}

// `finished` has an entry for each of the plan's cases.
Result run_planned_cases(const CampaignPlan& plan, const std::vector<const TestCase*>& cases,
                         const std::vector<bool>& finished, const DeviceFile& device, const RunSettings& settings,
                         bool waves, OutputFolder& folder, Console& console) {
  std::vector<std::size_t> places;
  std::vector<const TestCase*> waiting;
  for (std::size_t place = 0; place < cases.size(); ++place) {
    if (!plan.takes(place) || finished[place]) continue;
    places.push_back(place);
    waiting.push_back(cases[place]);
  }
  const std::size_t total = plan.cases_taken();
  const std::size_t kept = total - waiting.size();
  console.print(fmt::format("Running {} against {}, seed {}{}\n", counted(waiting.size(), "test case"),
                            plain_text(device_title(*plan.begun.device)), settings.seed,
                            kept > 0 ? fmt::format("; {} finished earlier", kept) : ""));

  // The first case may take minutes.
  std::fflush(nullptr);

  StoredCampaign campaign(folder, plan);
  // One fault can fail hundreds of cases in the same way, so findings wait for their causes at the end. A run in real
  // time may take hours, so it shows its first few at once.
  constexpr std::size_t kMaxShown = 10;
  Tally seen;
  std::size_t hidden = 0;
  std::size_t findings = 0;
  const auto show = [&](const TestResult& row) {
    const Result& so_far = campaign.so_far();
    const bool has_cause = std::exchange(findings, so_far.findings.size()) < so_far.findings.size() &&
                           row.verdict != Verdict::kInconclusive;
    seen.add(row.verdict);
    if (row.verdict > Verdict::kPass && seen.of(row.verdict) <= kMaxShown &&
        (!has_cause || device.dut->is_real_time())) {
      console.print(render_test(row, so_far, console.style(), folder.path()));
    } else if (row.verdict > Verdict::kPass && !has_cause) {
      ++hidden;
    }
    const std::size_t failed = seen.of(Verdict::kFail);
    console.progress(so_far.tests.size(), total, failed > 0 ? fmt::format("{} failed; {}", failed, row.id) : row.id);
  };
  std::size_t next = 0;
  const auto add_stored_before = [&](std::size_t end) {
    for (; next < end; ++next) {
      if (finished[next]) show(campaign.add_stored(next));
    }
  };
  try {
    auto place = places.begin();
    const auto take = [&](CaseOutcome outcome) {
      // After an interrupt, some are missing.
      while (cases[*place] != outcome.test) ++place;
      add_stored_before(*place);
      show(campaign.add(*place++, std::move(outcome)));
    };
    waves ? run_with_waves(waiting, device, settings, folder, console, take)
          : run_cases(waiting, device, settings, take);
  } catch (const Interrupted&) {
    console.print("Interrupted. To go on, repeat the command with --resume.\n");
  } catch (const InputError& error) {
    if (campaign.so_far().tests.empty()) throw;
    console.print_error(error.what());
    campaign.try_checkpoint();
    throw InputError(fmt::format("{} holds {}; to go on, repeat the command with --resume", folder.path(),
                                 counted(campaign.so_far().tests.size(), "finished test case")));
  }
  add_stored_before(cases.size());
  if (hidden > 0)
    console.print(fmt::format("{} more did not pass; the report has them all.\n", counted(hidden, "test case")));
  if (device.lock_step_adapter && !waves && seen.of(Verdict::kFail) > 0)
    console.print("For a waveform of a case, add --waves to its `again:` line.\n");
  if (!device.switch_lab) campaign.note(notes_so_far(device));
  return campaign.finish();
}

int run(const RunCommand& command, const Suite& suite, bool built_in, const std::string& again, Console& console) {
  Result begun = begin_result("run", console.command_line);
  if (command.shard) begun.shard = read_shard(*command.shard);
  if (command.waivers) begun.waivers = load_waivers(*command.waivers);
  DeviceFile device = load_device(command.dut);
  if (device.kind() == DeviceKind::kEndpoint) require_adapter(device);
  if (command.waves) require_simulator(device);
  std::vector<const TestCase*> cases = select_cases(suite, command.select, device.kind());
  if (cases.empty()) {
    throw InputError(device.switch_lab
                         ? "none of the tests has 'dut: switch', and the device is a switch"
                         : "the tests are all for a switch; name one with --dut, such as reference-switch");
  }
  if (device.switch_lab && command.budget) throw InputError("--budget is for an endpoint, and the device is a switch");
  const auto prepare_all = [cases] {
    for (const TestCase* test : cases) prepare(*test);
  };
  // Scapy takes half a second to load. The built-in tests have no mistake to report first, so a simulator need not
  // wait.
  std::future<void> preparing;
  if (built_in && device.lock_step_adapter) {
    preparing = std::async(std::launch::async, prepare_all);
  } else {
    prepare_all();
  }
  const std::optional<Budget> budget = command.budget ? std::optional(read_budget(*command.budget)) : std::nullopt;
  const std::vector<PlannedCase> planned = plan_cases(cases);
  begun.soak = plan_soak(command, planned);
  // Before the device is touched, since the run that holds the folder may be using it.
  OutputFolder folder({command.out, command.replace, command.tests, console.notice});
  for (const PlannedCase& one : planned) {
    folder.require_free(capture_file(one.name));
    folder.require_free(record_file(one.name));
  }

  const RunSettings settings{
      .seed = command.seed, .strict = command.strict, .jobs = command.jobs, .counts_coverage = true};
  begun.suite = describe(suite, device.kind(), built_in);
  std::deque<TestCase> left_out;
  const auto make_plan = [&] {
    const bool is_whole_suite = built_in && cases.size() == begun.suite->cases && left_out.empty();
    CampaignPlan plan = plan_campaign(begun, suite, device, settings, {is_whole_suite, command.certify, again});
    plan.cases = planned;
    return plan;
  };
  CampaignPlan plan;
  try {
    if (device.switch_lab) switches::preflight(device);
    if (budget) left_out = leave_out_over_budget(cases, *budget, device, settings);
    ask_adapter(device);
    if (!command.resume) folder.begin_new_result();
    if (!device.switch_lab) begun.warnings = prepare_endpoint(device);
    plan = make_plan();
    add_adapter_facts(plan.begun, device);
    throw_if_interrupted();
  } catch (const Interrupted&) {
    console.print(fmt::format("Interrupted before the first test.{}\n",
                              begun.soak ? "" : " To go on, repeat the command with --resume."));
    if (command.resume && StoredFolder(folder.path()).has(kResultFile))
      return exit_status({.verdict = Verdict::kInconclusive});
    return print_ending(StoredCampaign(folder, make_plan()).finish(), folder, console);
  }
  if (plan.begun.soak) return print_ending(run_soak(plan, cases, device, settings, folder, console), folder, console);
  const Resumption earlier = command.resume ? resume(plan, cases, folder) : Resumption{std::vector<bool>(cases.size())};
  if (earlier.unchanged) {
    console.print(
        fmt::format("Running 0 test cases; {} finished earlier, in the run that began at {}. To test the "
                    "device again, leave out --resume.\n",
                    plan.cases_taken(), plain_text(earlier.unchanged->started)));
    return print_ending(*earlier.unchanged, folder, console);
  }
  return print_ending(
      run_planned_cases(plan, cases, earlier.finished, device, settings, command.waves, folder, console), folder,
      console);
}

}  // namespace

int execute(const RunCommand& command, const Suite& suite, Console& console) {
  return run(command, suite, false, "", console);
}

int execute(const RunCommand& command, Console& console) {
  const InterruptGuard guard;
  return run(command, load_suite(command.tests), command.tests.empty(), command_to_repeat(command), console);
}

}  // namespace mrcheck
