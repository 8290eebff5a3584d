// Decides which broken rules belong to one fault.
#pragma once

#include <vector>

#include "reports/causes/broken_rules.h"

namespace mrcheck {

struct RuleGroup {
  std::vector<const BrokenRule*> rules;  // the cause, and then what follows from it
  CaseSet cases;                         // of any of them
};

std::vector<RuleGroup> group_rules(std::vector<const BrokenRule*> rules);

}  // namespace mrcheck
