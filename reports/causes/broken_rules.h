// What the findings and the tests of a result show about each rule that one device broke.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "spec/result/result.h"

namespace mrcheck {

// A test case, or the capture of an analysis.
struct JudgedCase {
  const TestResult* test = nullptr;
  std::vector<const FindingResult*> firsts;  // of each rule, in the order in which they were found

  // Where the rule stands in `firsts`; past the end if it did not break.
  std::size_t place_of(std::string_view rule) const;
};

using CaseSet = std::set<const JudgedCase*>;

std::size_t count_common(const CaseSet& one, const CaseSet& other);

// Its parameters say nothing by themselves, and it aims at many rules at once.
bool is_generated(const TestResult& test);

struct BrokenRule {
  std::string_view id;
  std::string_view role;
  Severity severity = Severity::kWarn;
  bool is_must = false;
  CaseSet cases;
  std::uint64_t weight = 0;  // its cases or, if only one case has findings, its breaches
  // Its own tests are the hand-written ones that aim at it.
  CaseSet own_failed;
  CaseSet own_kept;
  std::set<std::string> wordings;  // of its monitors' messages, without the numbers
  bool is_stall = true;            // every finding says only that work did not complete as a test expected
};

// It points into the result.
class BrokenRules {
 public:
  BrokenRules(const Result& result, std::string_view device);
  BrokenRules(const BrokenRules&) = delete;
  BrokenRules& operator=(const BrokenRules&) = delete;

  std::vector<const BrokenRule*> all() const;
  // The best case shows the fault in a frame, with nothing else wrong before it or beside it, and is short.
  const JudgedCase& simplest_case(const BrokenRule& rule) const;

 private:
  void add(const FindingResult& finding);
  void add(const TestResult& test, bool is_own_device);

  std::map<std::tuple<std::string_view, const Pairs&>, JudgedCase> cases_;
  std::map<std::string_view, BrokenRule> rules_;
};

}  // namespace mrcheck
