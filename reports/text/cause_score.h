#pragma once

#include <string>

#include "spec/result/result_parts.h"

namespace mrcheck {

// How often a self-test grouped findings into exactly the causes that its devices had.
struct CauseScore {
  struct Count {
    std::size_t right = 0;
    std::size_t tried = 0;
  };

  explicit CauseScore(const SelftestResult& trials);
  // "440 of 465 defects gave one cause, under their own requirement; ...". Empty if causes were not measured.
  std::string text() const;

  Count singles;
  Count pairs;
  Count triples;
};

}  // namespace mrcheck
