#include "reports/causes/broken_rules.h"

#include <algorithm>
#include <cctype>

namespace mrcheck {
namespace {

// "PSN 0x0003f7 drew no SACK" gives "PSN  drew no SACK".
std::string without_numbers(std::string_view message) {
  std::string words;
  bool is_number = false;
  for (const unsigned char letter : message) {
    is_number = std::isdigit(letter) != 0 || (is_number && (std::isalnum(letter) != 0 || letter == '.'));
    if (!is_number) words += static_cast<char>(letter);
  }
  return words;
}

}  // namespace

std::size_t JudgedCase::place_of(std::string_view rule) const {
  return std::ranges::find(firsts, rule, &FindingResult::requirement) - firsts.begin();
}

std::size_t count_common(const CaseSet& one, const CaseSet& other) {
  return std::ranges::count_if(one, [&](const JudgedCase* judged) { return other.contains(judged); });
}

bool is_generated(const TestResult& test) { return !test.params.empty() && test.params.front().first == "pairwise"; }

BrokenRules::BrokenRules(const Result& result, std::string_view device) {
  for (const FindingResult& finding : result.findings) {
    if (finding.device == device) add(finding);
  }
  const bool has_many_cases = cases_.size() > 1;
  for (auto& [id, rule] : rules_) {
    if (has_many_cases) rule.weight = rule.cases.size();
    const auto row = std::ranges::find(result.requirements, id, &RequirementResult::id);
    if (row == result.requirements.end()) continue;
    rule.is_must = row->level == name_of(Level::kMust);
    rule.role = row->role;
  }
  // Where several devices are judged, a test does not say which one it is about.
  for (const TestResult& test : result.tests) add(test, device.empty());
}

void BrokenRules::add(const FindingResult& finding) {
  JudgedCase& judged = cases_[{finding.test, finding.params}];
  BrokenRule& rule = rules_[finding.requirement];
  rule.id = finding.requirement;
  rule.severity = std::max(rule.severity, finding.severity);
  rule.weight += 1 + finding.repeats;
  if (!rule.cases.insert(&judged).second) return;
  judged.firsts.push_back(&finding);
  // The step `expect` has the same words for every rule.
  const bool is_of_expect = finding.message.starts_with("expected ");
  if (!is_of_expect && !finding.message.empty()) rule.wordings.insert(without_numbers(finding.message));
  rule.is_stall = rule.is_stall && is_of_expect && finding.message.find(" completion ") != std::string::npos;
}

void BrokenRules::add(const TestResult& test, bool is_own_device) {
  JudgedCase& judged = cases_[{test.id, test.params}];
  judged.test = &test;
  if (!is_own_device || test.verdict < Verdict::kPass || is_generated(test)) return;
  for (const std::string& id : test.requirements) {
    const auto found = rules_.find(id);
    if (found == rules_.end()) continue;
    BrokenRule& rule = found->second;
    (rule.cases.contains(&judged) ? rule.own_failed : rule.own_kept).insert(&judged);
  }
}

std::vector<const BrokenRule*> BrokenRules::all() const {
  std::vector<const BrokenRule*> list;
  list.reserve(rules_.size());
  for (const auto& [id, rule] : rules_) list.push_back(&rule);
  return list;
}

// It goes through the cases by name, so that a tie has the same winner every time.
const JudgedCase& BrokenRules::simplest_case(const BrokenRule& rule) const {
  std::vector<const JudgedCase*> choices;
  for (const auto& [key, judged] : cases_) {
    if (rule.cases.contains(&judged)) choices.push_back(&judged);
  }
  return *std::ranges::min(choices, {}, [&](const JudgedCase* one) {
    const std::size_t place = one->place_of(rule.id);
    return std::tuple(!one->firsts[place]->frame, place != 0, one->firsts.size(),
                      one->test != nullptr && is_generated(*one->test), one->test != nullptr ? one->test->frames : 0);
  });
}

}  // namespace mrcheck
