// Measures the in-line bench, on the reference device with timers that cannot be slowed.
#pragma once

#include <string_view>
#include <vector>

#include "harness/run/inline_dry_run.h"
#include "harness/tools/selftest/selftest.h"

namespace mrcheck {

// The trials of one self-test, which take the tests of reordering, retransmission, congestion, failover and paths.
// Any thread may use it.
class InlineTrials {
 public:
  // Of each variant's cases, it runs one in every `sampling`.
  InlineTrials(const Suite& suite, const RunSettings& settings, std::size_t sampling);

  // The defects that these tests catch on a device whose timers can be slowed, and the variants of an endpoint.
  std::vector<Defect> among(std::vector<Defect> defects) const;
  std::vector<Variant> among(std::vector<Variant> variants) const;

  // Each case takes the bench that it would take in a run.
  DefectTrial try_defect(const Defect& defect);
  // Only the cases that run in-line. It has passed if nothing failed, and nothing was blamed on the peer.
  LegalTrial try_variant(const Variant& variant);

 private:
  std::vector<const TestCase*> cases_;
  RunSettings settings_;
  std::size_t sampling_;
  InlineDryRuns dry_runs_;
};

}  // namespace mrcheck
