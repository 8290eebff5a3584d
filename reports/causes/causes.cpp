#include "reports/causes/causes.h"

#include <algorithm>
#include <set>
#include <span>

#include "reports/causes/broken_rules.h"
#include "reports/causes/grouping.h"

namespace mrcheck {
namespace {

// The parameters that all the cases have, if the same tests pass with another value.
std::vector<std::string> shared_parameters(const Result& result, const CaseSet& cases, const Pairs& candidates) {
  std::set<std::string_view> tests;
  for (const JudgedCase* failed : cases) tests.insert(failed->firsts.front()->test);
  std::vector<std::string> conditions;
  for (const auto& parameter : candidates) {
    const auto has_it = [&](const Pairs& params) { return std::ranges::count(params, parameter) > 0; };
    const auto shares_it = [&](const JudgedCase* failed) { return has_it(failed->firsts.front()->params); };
    const auto passes_without = [&](const TestResult& test) {
      return test.verdict == Verdict::kPass && tests.contains(test.id) && !is_generated(test) && !has_it(test.params);
    };
    if (std::ranges::all_of(cases, shares_it) && std::ranges::any_of(result.tests, passes_without))
      conditions.push_back("only with " + parameter.first + "=" + parameter.second);
  }
  return conditions;
}

CauseResult cause_of(const RuleGroup& group, const BrokenRules& rules, const Result& result) {
  const BrokenRule& root = *group.rules.front();
  const JudgedCase& simplest = rules.simplest_case(root);
  const FindingResult& finding = *simplest.firsts[simplest.place_of(root.id)];
  CauseResult cause{.requirement = finding.requirement,
                    .severity = root.severity,
                    .device = finding.device,
                    .cases = group.cases.size(),
                    .conditions = shared_parameters(result, group.cases, finding.params),
                    .test = finding.test,
                    .params = finding.params,
                    .capture = finding.capture,
                    .frame = finding.frame,
                    .message = finding.message,
                    .again = simplest.test != nullptr ? simplest.test->again : result.command_line};
  for (const BrokenRule* rule : std::span(group.rules).subspan(1)) {
    cause.severity = std::max(cause.severity, rule->severity);
    cause.follows.emplace_back(rule->id);
  }
  return cause;
}

}  // namespace

std::vector<CauseResult> find_causes(const Result& result) {
  std::set<std::string_view> devices;
  for (const FindingResult& finding : result.findings) devices.insert(finding.device);
  std::vector<CauseResult> causes;
  for (const std::string_view device : devices) {
    const BrokenRules rules(result, device);
    for (const RuleGroup& group : group_rules(rules.all())) causes.push_back(cause_of(group, rules, result));
  }
  std::ranges::stable_sort(causes, std::greater{},
                           [](const CauseResult& cause) { return std::pair(cause.severity, cause.cases); });
  return causes;
}

std::vector<CauseResult> causes_of(const Result& result) {
  return result.causes.empty() ? find_causes(result) : result.causes;
}

}  // namespace mrcheck
