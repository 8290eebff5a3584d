#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "harness/cli/commands.h"
#include "harness/cli/result_output.h"
#include "harness/evidence/output_folder.h"
#include "harness/run/campaign_plan.h"
#include "harness/run/parallel.h"
#include "harness/run/verdicts.h"
#include "harness/tools/selftest/cause_trials.h"
#include "harness/tools/selftest/inline_trials.h"
#include "harness/tools/selftest/selftest.h"
#include "reports/text/cause_score.h"
#include "reports/text/wording.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {
namespace {

template <class Change>
std::vector<Change> chosen(std::span<const Change> changes, const std::vector<std::string>& patterns) {
  std::vector<Change> list;
  std::ranges::copy_if(changes, std::back_inserter(list), [&](const Change& change) {
    return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
             return fnmatch(pattern.c_str(), std::string(change.name).c_str(), 0) == 0;
           });
  });
  return list;
}

void report(const DefectTrial& trial, Console& console) {
  if (trial.caught) return;
  console.print(fmt::format("MISSED {}: no test found that it breaks {}\n", trial.name, trial.requirement));
}

void report(const MixTrial& trial, Console& console) {
  if (trial.causes == trial.requirements) return;
  console.print(fmt::format("note: {} breaks {}, and gave the causes {}\n", trial.name, joined(trial.requirements),
                            joined(trial.causes)));
}

void report(const LegalTrial& trial, Console& console) {
  const auto print_first = [&](std::string_view heading, const std::vector<std::string>& lines) {
    if (lines.empty()) return;
    const std::string more = lines.size() > 1 ? fmt::format(" (and {} more)", lines.size() - 1) : "";
    console.print(plain_text(fmt::format("{} {}: {}{}", heading, trial.name, lines.front(), more)) + "\n");
  };
  print_first("ACCUSED", trial.failures);
  print_first("INCONCLUSIVE", trial.inconclusive);
  print_first("TESTER", trial.tester_breaches);
}

// Tries each defect or legal device in parallel, and prints what goes wrong. After a signal, it gives only the trials
// that were finished.
template <class Change, class Attempt, class Report>
auto try_all(const std::vector<Change>& changes, const Attempt& attempt, std::size_t jobs, Console& console,
             const Report& tell) {
  std::vector<decltype(attempt(changes.front()))> trials(changes.size());
  const auto work = [&](std::size_t i) {
    unless_interrupted([&] { return attempt(changes[i]); }, trials[i]);
    trials[i].description = changes[i].description;
  };
  for_each_in_parallel(changes.size(), jobs, work, [&](std::size_t i) {
    if (trials[i].name.empty()) return;
    tell(trials[i]);
    console.progress(i + 1, changes.size(), trials[i].name);
  });
  std::erase_if(trials, [](const auto& trial) { return trial.name.empty(); });
  return trials;
}

template <class Change, class Attempt>
auto try_all(const std::vector<Change>& changes, const Attempt& attempt, std::size_t jobs, Console& console) {
  return try_all(changes, attempt, jobs, console, [&](const auto& trial) { report(trial, console); });
}

// The reference device as it is, and random combinations of the variants that were selected.
std::vector<LegalDevice> combinations_for(const SelftestCommand& command, const std::vector<Variant>& variants) {
  constexpr std::size_t kUsualCombinations = 4;
  const std::size_t count = command.combinations.value_or(command.select.empty() ? kUsualCombinations : 0);
  std::vector<LegalDevice> devices = random_combinations(variants, count, command.seed);
  if (command.select.empty() || std::ranges::count(command.select, kUnchangedDevice) > 0)
    devices.insert(devices.begin(), {std::string(kUnchangedDevice), "The reference device with no change."});
  return devices;
}

// A result has one list of legal devices, and what the tester broke is a failure of the trial.
std::vector<VariantTrial> for_result(std::vector<LegalTrial> variants, const std::vector<LegalTrial>& combinations) {
  variants.insert(variants.end(), combinations.begin(), combinations.end());
  for (LegalTrial& trial : variants)
    trial.failures.insert(trial.failures.end(), trial.tester_breaches.begin(), trial.tester_breaches.end());
  return {variants.begin(), variants.end()};
}

// What was tried on one bench. After a signal, it holds fewer trials than were planned.
struct BenchTrials {
  std::vector<DefectTrial> defects;
  std::vector<LegalTrial> variants;
  std::vector<LegalTrial> combinations;
  std::vector<MixTrial> mixes;
  std::size_t planned = 0;  // without the mixes

  static std::size_t passed(const std::vector<LegalTrial>& trials) {
    return std::ranges::count_if(trials, &VariantTrial::passed);
  }
  std::size_t caught() const { return std::ranges::count_if(defects, &DefectTrial::caught); }
  std::size_t finished() const { return defects.size() + variants.size() + combinations.size(); }
  bool accuses_none() const {
    return passed(variants) == variants.size() && passed(combinations) == combinations.size();
  }
  SelftestResult result(bool partial) const {
    SelftestResult trials{defects, for_result(variants, combinations), partial};
    trials.mixes = mixes;
    return trials;
  }
  std::string summary() const {
    return fmt::format("{} of {} defects caught, {} of {} variants passed", caught(), defects.size(), passed(variants),
                       variants.size());
  }
};

BenchTrials try_ordinary(const SelftestCommand& command, const Suite& suite, Console& console) {
  constexpr std::size_t kDefectsForEachMix = 10;
  const std::vector<Defect> defects = chosen(every_defect(), command.select);
  const std::vector<Variant> variants = chosen(every_variant(), command.select);
  const std::vector<LegalDevice> combinations = combinations_for(command, variants);
  console.print(fmt::format("Trying {} and {}, seed {}\n", counted(defects.size(), "defect"),
                            counted(variants.size(), "legal variant"), command.seed));
  const RunSettings settings{.seed = command.seed, .keep_captures = false};
  const std::size_t sampling = command.quick ? 24 : 4;
  const auto try_legal = [&](const auto& device) {
    constexpr std::size_t kQuickSampling = 16;
    return try_legal_device(device.name, suite, settings, command.tests.empty(), command.quick ? kQuickSampling : 1);
  };
  BenchTrials trials{.planned = defects.size() + variants.size() + combinations.size()};
  trials.defects = try_all(
      defects, [&](const Defect& defect) { return try_defect(defect, suite, settings, sampling); }, command.jobs,
      console);
  trials.mixes = try_all(
      random_mixes(defects, defects.size() / kDefectsForEachMix, command.seed),
      [&](const MixTrial& mix) { return try_mix(mix, trials.defects, suite, settings, sampling); }, command.jobs,
      console);
  trials.variants = try_all(variants, try_legal, command.jobs, console);
  trials.combinations = try_all(combinations, try_legal, command.jobs, console);
  return trials;
}

// The same changes once more, on a device whose timers only the in-line bench can follow.
BenchTrials try_inline(const SelftestCommand& command, const Suite& suite, Console& console) {
  constexpr std::size_t kQuickSampling = 48;
  InlineTrials trials(suite, {.seed = command.seed, .keep_captures = false}, command.quick ? kQuickSampling : 1);
  std::vector<Defect> own_defects = chosen(every_defect(), command.select);
  unless_interrupted([&] { return trials.among(own_defects); }, own_defects);
  const std::vector<Variant> own_variants = trials.among(chosen(every_variant(), command.select));
  const auto print_accused = [&](const LegalTrial& trial) {
    if (!trial.passed) report(trial, console);
  };
  return {.defects = try_all(
              own_defects, [&](const Defect& defect) { return trials.try_defect(defect); }, command.jobs, console,
              [](const DefectTrial&) {}),
          .variants = try_all(
              own_variants, [&](const Variant& variant) { return trials.try_variant(variant); }, command.jobs, console,
              print_accused),
          .planned = own_defects.size() + own_variants.size()};
}

// The goals are shares of all the defects under the built-in suite, which a part of either cannot show.
void decide(Result& result, const SelftestCommand& command, const BenchTrials& ordinary, const BenchTrials& in_line) {
  constexpr std::size_t kGoalPercent = 90;
  const std::size_t finished = ordinary.finished() + in_line.finished();
  const std::size_t planned = ordinary.planned + in_line.planned;
  const bool goals_apply = command.select.empty() && command.tests.empty() && finished == planned;
  const auto misses_goal = [&](std::size_t good, std::size_t all) {
    return goals_apply && 100 * good < kGoalPercent * all;
  };
  if (const CauseScore causes(ordinary.result(false)); misses_goal(causes.singles.right, causes.singles.tried))
    result.reason =
        fmt::format("fewer than {}% of the defects gave one cause under their own requirement", kGoalPercent);
  if (misses_goal(in_line.caught(), in_line.defects.size()) || !in_line.accuses_none())
    append_item(result.reason, "in-line, " + in_line.summary(), "; ");
  const bool is_sound = ordinary.caught() == ordinary.defects.size() && ordinary.accuses_none();
  result.verdict = is_sound && result.reason.empty() ? Verdict::kPass : Verdict::kFail;
  if (finished < planned)
    mark_interrupted(result, fmt::format("only {} of {} were finished", finished, counted(planned, "trial")));
}

void print_totals(const BenchTrials& ordinary, const BenchTrials& in_line, Console& console) {
  if (ordinary.planned > 0) {
    console.print(fmt::format("defects:  {} of {} caught\nvariants: {} of {} passed\n", ordinary.caught(),
                              ordinary.defects.size(), BenchTrials::passed(ordinary.variants),
                              ordinary.variants.size()));
  }
  if (!ordinary.combinations.empty()) {
    console.print(fmt::format("combinations: {} of {} passed\n", BenchTrials::passed(ordinary.combinations),
                              ordinary.combinations.size()));
  }
  if (const std::string causes = CauseScore(ordinary.result(false)).text(); !causes.empty())
    console.print(fmt::format("causes:   {}\n", causes));
  if (in_line.planned > 0) console.print(fmt::format("in-line:  {}\n", in_line.summary()));
}

}  // namespace

int execute(const SelftestCommand& command, Console& console) {
  if (command.mutants > 0) return test_with_mutants(command, console);
  for (const std::string& pattern : command.select) {
    if (pattern == kUnchangedDevice) continue;
    if (!chosen(every_defect(), {pattern}).empty() || !chosen(every_variant(), {pattern}).empty()) continue;
    throw InputError(fmt::format("--select '{}' matches no defect or variant; see 'mrcheck list defects'", pattern));
  }
  const Suite suite = load_suite(command.tests);
  const InterruptGuard guard;
  OutputFolder folder({command.out, command.replace, command.tests, console.notice});
  Result result = begin_result("selftest", console.command_line);
  result.seed = command.seed;
  result.suite = describe(suite, DeviceKind::kEndpoint, command.tests.empty());
  result.requirements.clear();

  BenchTrials ordinary;
  BenchTrials in_line;
  if (command.only_inline) {
    console.print(fmt::format("Trying the in-line bench, seed {}\n", command.seed));
    in_line = try_inline(command, suite, console);
    result.selftest = in_line.result(true);
  } else {
    ordinary = try_ordinary(command, suite, console);
    in_line = try_inline(command, suite, console);
    result.selftest = ordinary.result(!command.select.empty());
  }
  if (in_line.planned > 0) result.setup.emplace_back("in-line, with fixed timers", in_line.summary());
  decide(result, command, ordinary, in_line);
  if (result.interrupted) console.print("Interrupted.\n");
  folder.write("selftest.json", render_selftest(ordinary.defects, ordinary.variants, ordinary.combinations,
                                                ordinary.mixes, in_line.defects, in_line.variants, command.seed));
  folder.write_documents(result);
  print_totals(ordinary, in_line, console);
  print_report_path(folder, console);
  return exit_status(result);
}

}  // namespace mrcheck
