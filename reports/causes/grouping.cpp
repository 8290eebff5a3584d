// A fault nearly always fails a test that aims at its rule. In the long and busy cases, it also breaks rules whose own
// tests all pass. Such a rule is a stray here.
// 1. One rule explains another if the table of consequences says so, if the other is its side effect, or if monitors
//    report both in the same words.
// 2. Of the rules that fail an own test, one that no other explains is a cause. It takes along what it explains. Those
//    take further rules along only within their own cases, since a chain of possibilities would join any two faults.
// 3. Each stray that is left joins the cause that it has most to do with.
// 4. What is still left gives causes too: a rule whose own tests did not run, or a fault that only a rare situation
//    shows.
#include "reports/causes/grouping.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "reports/causes/consequences.h"

namespace mrcheck {
namespace {

bool is_far_more(std::uint64_t count, std::uint64_t other) { return count >= 4 * other; }

bool is_stray(const BrokenRule& rule) { return rule.own_failed.empty() && !rule.own_kept.empty(); }

bool lies_mostly_in(const BrokenRule& rule, const CaseSet& cases) {
  return 4 * count_common(rule.cases, cases) >= 3 * rule.cases.size();
}

bool share_a_wording(const BrokenRule& rule, const BrokenRule& other) {
  return std::ranges::any_of(rule.wordings, [&](const std::string& words) { return other.wordings.contains(words); });
}

// Without the table, a failure is never put behind a mere warning, and a wrong form behind nothing at all.
bool may_stand_behind(const BrokenRule& rule, const BrokenRule& other) {
  return (rule.is_must || !other.is_must) && !is_about_form(other.id);
}

// The other is far rarer, and breaks only after the first. That proves little if the first breaks nearly everywhere,
// so the first must be absent from most of the other's own tests that passed.
bool has_side_effect(const BrokenRule& rule, const BrokenRule& other) {
  const CaseSet& telling = other.own_failed.empty() ? other.cases : other.own_failed;
  const auto comes_first = [&](const JudgedCase* one) { return one->place_of(rule.id) < one->place_of(other.id); };
  if (!may_stand_behind(rule, other) || !is_far_more(rule.cases.size(), other.cases.size()) ||
      !lies_mostly_in(other, rule.cases) || !std::ranges::all_of(telling, comes_first))
    return false;
  const std::size_t kept = other.own_kept.size();
  const std::size_t failed = other.own_failed.size();
  const std::size_t kept_despite_it = count_common(other.own_kept, rule.cases);
  if (failed == 0) return !is_about_form(rule.id);
  if (other.is_stall && (kept > failed || (!is_about_form(rule.id) && 2 * kept_despite_it <= kept))) return true;
  // A special case of a rule fails too if the rule fails throughout.
  if (link_between(other.id, rule.id) && rule.own_kept.empty() && !rule.own_failed.empty()) return true;
  return kept >= 3 * failed && 2 * kept_despite_it < kept;
}

// A rule that monitors watch everywhere would also have broken in the other's tests, if it had made them fail.
bool fails_by_itself(const BrokenRule& other, const BrokenRule& rule) {
  return rule.cases != rule.own_failed && other.own_failed.size() > other.own_kept.size() &&
         2 * count_common(other.own_failed, rule.cases) < other.own_failed.size() && !share_a_wording(rule, other);
}

// Where each could explain the other, the one that broke far more often is the cause.
bool find_explanation(const BrokenRule& rule, const BrokenRule& other) {
  if (has_side_effect(rule, other)) return true;
  if (has_side_effect(other, rule)) return false;
  const std::optional<Reach> link = link_between(rule.id, other.id);
  const bool is_reversible = link_between(other.id, rule.id).has_value();
  const bool is_far_rarer = is_far_more(other.weight, rule.weight);
  if (!link) return !is_reversible && !is_far_rarer && share_a_wording(rule, other);
  if (link == Reach::kInSameCases) return lies_mostly_in(other, rule.cases) && is_far_more(rule.weight, other.weight);
  if (link == Reach::kUsual && fails_by_itself(other, rule)) return false;
  return !is_reversible || !is_far_rarer;
}

std::string_view family_of(const BrokenRule& rule) { return rule.id.substr(0, rule.id.rfind('-')); }

// From the weakest on.
enum class Tie : std::uint8_t { kNone, kStallInSameRole, kSameCases, kSameFamily, kRelated };

Tie tie_between(const BrokenRule& stray, const RuleGroup& group) {
  const BrokenRule& cause = *group.rules.front();
  Tie tie = Tie::kNone;
  for (const BrokenRule* rule : group.rules) {
    if (link_between(rule->id, stray.id) || link_between(stray.id, rule->id) || share_a_wording(*rule, stray))
      return Tie::kRelated;
    // The rules of WIRE have nothing in common but their name.
    if (family_of(*rule) == family_of(stray) && family_of(stray) != "WIRE" && is_far_more(rule->weight, stray.weight))
      tie = Tie::kSameFamily;
  }
  if (tie != Tie::kNone) return tie;
  if (2 * count_common(stray.cases, group.cases) >= stray.cases.size() && !is_about_form(stray.id))
    return Tie::kSameCases;
  const bool has_same_role = cause.role == stray.role || cause.role == name_of(Role::kBoth);
  return stray.is_stall && has_same_role && !is_about_form(cause.id) ? Tie::kStallInSameRole : Tie::kNone;
}

// Takes the rules into groups, one by one.
class Grouping {
 public:
  explicit Grouping(std::vector<const BrokenRule*> rules) : left_(std::move(rules)) {
    for (const BrokenRule* rule : left_) {
      for (const BrokenRule* other : left_) {
        if (rule != other && find_explanation(*rule, *other)) explanations_.emplace(rule, other);
      }
    }
  }

  std::vector<RuleGroup> run() && {
    while (!left_.empty()) {
      const bool has_tested_fault =
          std::ranges::any_of(left_, [](const BrokenRule* rule) { return !rule->own_failed.empty(); });
      if (has_tested_fault || !place_a_stray()) add_group();
    }
    return std::move(groups_);
  }

 private:
  bool explains(const BrokenRule* rule, const BrokenRule* other) const { return explanations_.contains({rule, other}); }

  // With all that follows from it.
  void take(const BrokenRule* first, RuleGroup& group) {
    const auto add = [&](const BrokenRule* rule) {
      std::erase(left_, rule);
      group.rules.push_back(rule);
      group.cases.insert(rule->cases.begin(), rule->cases.end());
    };
    std::size_t next = group.rules.size();
    for (add(first); next < group.rules.size(); ++next) {
      const BrokenRule* member = group.rules[next];
      for (const BrokenRule* rule : std::vector(left_)) {
        if (explains(member, rule) && (next == 0 || std::ranges::includes(member->cases, rule->cases))) add(rule);
      }
    }
  }

  void add_group() {
    const BrokenRule* cause = std::ranges::max(left_, {}, [&](const BrokenRule* rule) {
      const auto outranks = [&](const BrokenRule* other) {
        return explains(other, rule) && !explains(rule, other) && (!is_stray(*other) || rule->own_failed.empty());
      };
      return std::tuple(!is_stray(*rule), std::ranges::none_of(left_, outranks), !rule->own_failed.empty(),
                        rule->weight, is_narrower_of_a_pair(rule->id));
    });
    take(cause, groups_.emplace_back());
  }

  bool place_a_stray() {
    std::pair<Tie, std::size_t> closest{Tie::kNone, 0};
    const BrokenRule* chosen = nullptr;
    RuleGroup* home = nullptr;
    for (RuleGroup& group : groups_) {
      for (const BrokenRule* stray : left_) {
        if (!is_stray(*stray)) continue;
        const std::pair tie{tie_between(*stray, group), count_common(stray->cases, group.cases)};
        if (tie.first == Tie::kNone || tie <= closest) continue;
        closest = tie;
        chosen = stray;
        home = &group;
      }
    }
    if (chosen != nullptr) take(chosen, *home);
    return chosen != nullptr;
  }

  std::vector<const BrokenRule*> left_;
  std::set<std::pair<const BrokenRule*, const BrokenRule*>> explanations_;
  std::vector<RuleGroup> groups_;
};

}  // namespace

std::vector<RuleGroup> group_rules(std::vector<const BrokenRule*> rules) { return Grouping(std::move(rules)).run(); }

}  // namespace mrcheck
