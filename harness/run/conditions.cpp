#include "harness/run/conditions.h"

#include <algorithm>
#include <cctype>

namespace mrcheck {
namespace {

// It holds in a situation that has any of its bins.
struct Condition {
  Situation bins;
  std::string text;
};

// "The PMTU is 256." gives "only when the PMTU is 256".
std::string only_when(std::string_view sentence) {
  std::string clause(sentence.substr(0, sentence.size() - 1));
  clause.front() = static_cast<char>(std::tolower(clause.front()));
  return "only when " + clause;
}

// Those that an engineer would ask about first.
std::vector<Condition> usual_conditions() {
  using enum Bin;
  const auto all_of = [](Dimension key) { return info(key).bins; };
  return {{all_of(Dimension::kTrim), "only after a trim"},
          {{kWrapPsnOpen, kWrapPsn}, "only at or after the wrap of the PSN"},
          {all_of(Dimension::kDuplicate), "only for a duplicate"},
          {{kSendingSecond, kSendingLater}, "only for a retransmission"},
          {all_of(Dimension::kFailure), "only after a loss or reordering"},
          {{kEnvelopeSrv6, kEnvelopeSrv6Srh}, "only over SRv6"},
          {{kOpcodeLastImm, kOpcodeOnlyImm}, "only for a packet with an immediate value"},
          {all_of(Dimension::kPadding), "only for a padded payload"},
          {all_of(Dimension::kQp) - Situation{kQpFirst}, "only on a QP other than the first"},
          {all_of(Dimension::kPlane) - Situation{kPlaneFirst}, "only on a plane other than the first"}};
}

// Of two that tell as much, the earlier one is named.
std::vector<Condition> make_conditions() {
  std::vector<Condition> conditions = usual_conditions();
  for (const BinInfo& bin : all_bins()) {
    if (bin.dimension != Dimension::kRole) conditions.push_back({{bin.key}, only_when(bin.text)});
  }
  return conditions;
}

// A rule may be exercised only where it breaks, as one about trims is. Its cases then stand out from the whole run.
// Whole cases hold many conditions by chance, so there the condition has to be rarer.
std::vector<std::string> rarest_in_the_run(const std::vector<Situation>& broken, bool are_frames,
                                           std::vector<Situation> run) {
  const Situation roles = broken.front() & info(Dimension::kRole).bins;
  std::erase_if(run, [&](const Situation& situation) { return !situation.has_any(roles); });
  std::vector<std::string> texts;
  std::ptrdiff_t fewest = std::ssize(run) / (are_frames ? 2 : 5);
  for (const Condition& condition : usual_conditions()) {
    const auto holds = [&](const Situation& situation) { return situation.has_any(condition.bins); };
    const std::ptrdiff_t count = std::ranges::count_if(run, holds);
    if (count >= fewest || !std::ranges::all_of(broken, holds)) continue;
    fewest = count;
    texts = {condition.text};
  }
  return texts;
}

// A fault can show a little before or after the situation that brings it about.
std::vector<std::string> in_most_cases(const std::vector<Situation>& broken, const std::vector<Situation>& kept) {
  constexpr std::size_t kLeastCases = 8;
  constexpr double kLeastShare = 0.6;
  if (broken.size() < kLeastCases || kept.size() < kLeastCases) return {};
  for (const Condition& condition : usual_conditions()) {
    const auto share = [&](const std::vector<Situation>& all) {
      const auto holds = [&](const Situation& situation) { return situation.has_any(condition.bins); };
      return static_cast<double>(std::ranges::count_if(all, holds)) / static_cast<double>(all.size());
    };
    if (share(broken) >= std::max(kLeastShare, 2 * share(kept)))
      return {"mostly" + condition.text.substr(std::string_view("only").size())};
  }
  return {};
}

}  // namespace

void Conditions::add(const CaseOutcome& outcome) {
  if (!outcome.coverage.was_counted()) return;
  Case& added = cases_.emplace_back();
  for (const Scope& scope : all_scopes().first(kDeviceRoles.size())) {
    const Situation bins = outcome.coverage.bins_seen(scope);
    added.seen |= bins;
    added.seen.add(bin_of(scope.role), !bins.empty());
  }
  for (const RequirementInfo& requirement : all_requirements()) {
    added.kept[row_of(requirement.key)] =
        outcome.findings.exercised(requirement.key) > 0 && outcome.findings.breaches(requirement.key) == 0;
  }
  for (const Finding& finding : outcome.findings.list()) {
    const auto noted = outcome.coverage.breaches().find(finding.requirement);
    const bool has_frame =
        finding.where.frame.number != 0 && noted != outcome.coverage.breaches().end() && !noted->second.empty();
    // A case that stalls gets no more coverage, but it was in that situation.
    if (has_frame) added.seen |= noted->second;
    added.breaches.try_emplace(finding.requirement, has_frame ? std::optional(noted->second) : std::nullopt);
  }
}

std::vector<std::string> Conditions::of(const CauseResult& cause) const {
  constexpr std::size_t kMaxNamed = 3;
  constexpr double kMaxChance = 0.002;
  constexpr double kMaxShare = 0.6;
  static const std::vector<Condition> kConditions = make_conditions();
  std::vector<Req> rules{*find_requirement(cause.requirement)};
  for (const std::string& id : cause.follows) rules.push_back(*find_requirement(id));
  std::vector<Situation> broken;
  std::vector<Situation> kept;
  std::vector<Situation> run;
  bool are_frames = true;
  for (const Case& one : cases_) {
    run.push_back(one.seen);
    const auto rule = std::ranges::find_if(rules, [&](Req key) { return one.breaches.contains(key); });
    if (rule != rules.end()) {
      // What follows from a fault may come long after it.
      const std::optional<Situation> situation = rule == rules.begin() ? one.breaches.at(*rule) : std::nullopt;
      are_frames = are_frames && situation;
      broken.push_back(situation.value_or(one.seen));
    } else if (std::ranges::any_of(rules, [&](Req key) { return one.kept[row_of(key)]; })) {
      kept.push_back(one.seen);
    }
  }
  if (broken.empty()) return {};

  std::vector<std::string> texts;
  while (texts.size() < kMaxNamed && !kept.empty()) {
    const Condition* best = nullptr;
    auto fewest = static_cast<std::ptrdiff_t>(kMaxShare * static_cast<double>(kept.size())) + 1;
    for (const Condition& condition : kConditions) {
      const auto holds = [&](const Situation& situation) { return situation.has_any(condition.bins); };
      if (!std::ranges::all_of(broken, holds)) continue;
      if (const std::ptrdiff_t count = std::ranges::count_if(kept, holds); count < fewest) {
        fewest = count;
        best = &condition;
      }
    }
    // That the broken cases all come from among those with the condition, if they were drawn blindly.
    double chance = 1;
    for (std::size_t drawn = 1; drawn <= broken.size(); ++drawn)
      chance *= static_cast<double>(fewest + drawn) / static_cast<double>(kept.size() + drawn);
    if (best == nullptr || chance > kMaxChance) break;
    texts.push_back(best->text);
    std::erase_if(kept, [&](const Situation& situation) { return !situation.has_any(best->bins); });
  }
  if (texts.empty()) texts = rarest_in_the_run(broken, are_frames, std::move(run));
  return texts.empty() ? in_most_cases(broken, kept) : texts;
}

}  // namespace mrcheck
