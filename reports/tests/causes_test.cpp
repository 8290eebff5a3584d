#include "reports/causes/causes.h"

#include <gmock/gmock.h>

#include <sstream>

#include "reports/causes/consequences.h"

namespace mrcheck {
namespace {

using testing::ElementsAre;

// Each string is one test case: the rule that it aims at, and then those that it broke, in order.
Result run_with(const std::vector<std::string>& cases) {
  Result result{.command = "run"};
  for (const RequirementInfo& row : all_requirements())
    result.requirements.push_back({.id = std::string(row.id), .level = std::string(name_of(row.level))});
  for (const std::string& text : cases) {
    std::istringstream words(text);
    TestResult test{.id = "case-" + std::to_string(result.tests.size()), .verdict = Verdict::kPass};
    test.frames = 100 - result.tests.size();
    words >> test.requirements.emplace_back();
    for (std::string rule; words >> rule; test.verdict = Verdict::kFail) {
      const Severity severity = severity_of(info(*find_requirement(rule)).level, false);
      result.findings.push_back({.requirement = rule, .severity = severity, .test = test.id, .frame = 4});
    }
    result.tests.push_back(test);
  }
  return result;
}

std::vector<std::string> causes_in(std::vector<std::string> cases, const std::string& common = {}) {
  if (!common.empty()) cases.insert(cases.end(), 8, common + " " + common);
  std::vector<std::string> ids;
  for (const CauseResult& cause : find_causes(run_with(cases))) ids.push_back(cause.requirement);
  return ids;
}

TEST(Causes, TheTableNamesOnlyRulesThatExist) {
  for (const Consequence& row : all_consequences()) {
    std::istringstream ids(std::string(row.rule) + " " + std::string(row.others));
    for (std::string id; ids >> id;) EXPECT_TRUE(find_requirement(id)) << id;
  }
}

TEST(Causes, ACauseHasItsCountItsFollowersAndItsSimplestCase) {
  const std::vector<CauseResult> causes =
      find_causes(run_with({"WIN-02 WIN-02", "WIN-02 WIN-02", "WIN-02 WIN-02 SEG-08", "SEG-08 SEG-08", "WIN-02"}));
  ASSERT_EQ(causes.size(), 1U);
  EXPECT_EQ(causes[0].requirement, "WIN-02");
  EXPECT_EQ(causes[0].cases, 4U);
  EXPECT_EQ(causes[0].test, "case-1");
  EXPECT_THAT(causes[0].follows, ElementsAre("SEG-08"));
}

TEST(Causes, ASideEffectFollowsButAFaultOfItsOwnDoesNot) {
  EXPECT_THAT(causes_in({"SACK-08 SACK-08 SACK-17", "SACK-17"}, "SACK-08"), ElementsAre("SACK-08"));
  EXPECT_THAT(causes_in({"SACK-17 SACK-08 SACK-17"}, "SACK-08"), ElementsAre("SACK-08", "SACK-17"));
  EXPECT_THAT(causes_in({"SACK-08 SACK-17 SACK-08"}, "SACK-08"), ElementsAre("SACK-08", "SACK-17"));
  EXPECT_THAT(causes_in({"SACK-08 SACK-08 WIRE-05"}, "SACK-08"), ElementsAre("SACK-08", "WIRE-05"));
}

TEST(Causes, ARuleWhoseOwnTestsPassJoinsTheCauseThatItHasToDoWith) {
  // In the same cases, in any order.
  EXPECT_THAT(causes_in({"SEG-08 ERR-18 SEG-08", "ERR-18"}, "SEG-08"), ElementsAre("SEG-08"));
  // The table alone would make it the cause.
  EXPECT_THAT(causes_in({"SACK-22 TRIM-06 SACK-22", "TRIM-06"}, "SACK-22"), ElementsAre("SACK-22"));
  // Behind a consequence of a cause that only its own test can name.
  EXPECT_THAT(causes_in({"WIN-08 WIN-08", "ACK-01 WIN-02 PROBE-05", "WIN-02", "PROBE-05"}), ElementsAre("WIN-08"));
}

TEST(Causes, AFaultThatOnlyAnotherTestShowsIsStillACause) {
  EXPECT_THAT(causes_in({"SEG-08 TS-02", "TS-02"}, "SACK-08"), ElementsAre("SACK-08", "TS-02"));
}

TEST(Causes, RelatedRulesStayApartIfEachFailsItsOwnTestsAlone) {
  EXPECT_THAT(causes_in({"SEG-08 SEG-08", "SEG-08 SEG-08", "ACK-01 WIN-02"}, "WIN-02"),
              ElementsAre("WIN-02", "SEG-08"));
}

TEST(Causes, RulesThatBreakInTheSameWordsAreOneFault) {
  Result result = run_with({"WIMM-03 WIMM-03", "WIMM-03 WIMM-03", "TRIM-01 TRIM-01"});
  for (std::size_t i = 0; i < result.findings.size(); ++i)
    result.findings[i].message = "NAK 0x61 ends the connection at PSN 0x00fa" + std::to_string(i);
  EXPECT_EQ(find_causes(result).size(), 1U);
  result.findings.back().message = "memory changed";
  EXPECT_EQ(find_causes(result).size(), 2U);
}

TEST(Causes, AFailureIsNeverShownAsAWarning) {
  EXPECT_THAT(causes_in({"SACK-11 SACK-11 ACK-03"}, "SACK-11"), ElementsAre("ACK-03", "SACK-11"));
  EXPECT_EQ(find_causes(run_with({"TMR-05 TMR-05 TMR-06"})).at(0).severity, Severity::kFail);
}

TEST(Causes, OfTwoRulesThatOverlapTheOneThatBrokeMoreOftenIsTheCause) {
  EXPECT_THAT(causes_in({"PROBE-05 SACK-09 PROBE-05"}), ElementsAre("PROBE-05"));
  EXPECT_THAT(causes_in({"PROBE-05 SACK-09 PROBE-05"}, "SACK-09"), ElementsAre("SACK-09"));
}

TEST(Causes, EachDeviceHasItsOwn) {
  Result result = run_with({"WIN-02 WIN-02", "SEG-08 SEG-08"});
  result.findings[1].device = "another";
  EXPECT_EQ(find_causes(result).size(), 2U);
}

}  // namespace
}  // namespace mrcheck
