#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/recorder/case_outcome.h"

namespace mrcheck {

// Finds what the cases of one cause have in common, such as "only after a trim", in the terms of the coverage
// model. Cases without coverage, such as fabric scenarios, are left out.
//
// A condition is named if it held at the first breach of every case, and is so rare among the cases that kept the
// cause's rules that this is hardly chance. Where no frame shows the breach, it may have held anywhere in the case.
class Conditions {
 public:
  void add(const CaseOutcome& outcome);
  // The most telling one comes first.
  std::vector<std::string> of(const CauseResult& cause) const;

 private:
  struct Case {
    Situation seen;  // anywhere in the case
    std::bitset<kEndpointReqCount> kept;
    std::map<Req, std::optional<Situation>> breaches;  // the first of each rule; unset if it has no frame
  };

  std::vector<Case> cases_;
};

}  // namespace mrcheck
