// The in-line bench in virtual time: which cases it takes, when its rules act, and whom it blames.
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "harness/benches/inline/rule_compiler.h"
#include "harness/device/inline_lab.h"
#include "harness/run/inline_case.h"
#include "harness/tools/selftest/selftest.h"

namespace mrcheck {
namespace {

using testing::HasSubstr;

const TestCase& built_in_case(const std::string& id) {
  static const Suite suite = built_in_suite();
  return *select_cases(suite, {id}).front();
}

CaseOutcome in_lab(const std::string& id, const std::string& changes = "") {
  return run_case(built_in_case(id), load_device("reference-inline:fixed-timers" + changes), {});
}

TestFile requester_test(const std::string& steps, const std::string& requirement = "WIRE-13") {
  return read_test("case", "case.yaml",
                   "{purpose: x, dut: requester, requirements: " + requirement + ", steps: [" + steps + "]}");
}

DeviceFile lab_file(const std::string& text) { return read_device_file(Node::parse(text, "lab.yaml"), "lab.yaml"); }

CaseOutcome only_inline(const TestFile& file, const DeviceFile& device) {
  return run_inline(CaseRunner(file.cases.front(), {}), device, {});
}

TEST(InlineBench, EachCaseTakesTheBenchThatCanRunIt) {
  for (const auto& [id, bench] : {std::pair{"retransmission/fast-repair", kInlineBench},
                                  {"congestion/nacks-leave-window", kInlineBench},
                                  {"congestion/marks-on-one-ev", kInlineBench},
                                  {"reordering/hole-then-fill", kSoftwareBench},
                                  {"reordering/random-spray", kSoftwareBench}}) {
    const TestResult result = in_lab(id).result;
    EXPECT_EQ(result.verdict, Verdict::kPass) << id << result.reason;
    EXPECT_EQ(result.bench, bench) << id;
  }
}

TEST(InlineBench, ACaseThatNeitherCanRunSaysWhatEachWouldNeed) {
  const TestResult result =
      run_case(requester_test("post: {write: 1KiB}, inject: {ack: {psn: 0}}", "LOSS-04").cases.front(),
               load_device("reference-inline:fixed-timers"), {})
          .result;
  EXPECT_EQ(result.verdict, Verdict::kNotTested);
  EXPECT_THAT(result.reason,
              testing::AllOf(HasSubstr("a faster tester"), HasSubstr("in-line, it needs the hand-made packets of")));
  for (const auto& [lab, need] :
       {std::pair{"inline: {queue: 64}", "can queue"}, {"peer: {capabilities: [ipv4]}", "a peer with ipv6"}}) {
    const DeviceFile device = lab_file(std::string("lab: {adapter: inline, changes: [fixed-timers], ") + lab + "}");
    EXPECT_THAT(run_case(built_in_case("paths/generated-evs"), device, {}).result.reason, HasSubstr(need));
  }
}

TEST(InlineBench, AFaultInATransferComesOnTimeHoweverSlowTheHostIs) {
  const TestFile file = requester_test(
      "post: {write: 1MiB}, wait: 2rtt, faults: [mark: {}], wait: 1rtt, heal: {}, expect: {completion: success}");
  for (const std::string call : {"1us", "3ms"}) {
    TestFile looking = file;
    looking.cases.front().steps.push_back({"", [&](Bench& bench) {
                                             std::vector<Duration> marked;
                                             for (const LoggedFrame& logged : bench.link().log().after(0)) {
                                               if (logged.frame.suffered)
                                                 marked.push_back(logged.time - bench.link().log().find(1)->time);
                                             }
                                             ASSERT_FALSE(marked.empty());
                                             EXPECT_GE(marked.front(), 2 * bench.plan().scale.round_trip);
                                             EXPECT_LT(marked.back(), 3 * bench.plan().scale.round_trip);
                                           }});
    const CaseOutcome outcome =
        only_inline(looking, lab_file("lab: {adapter: inline, inline: {host_call: " + call + "}}"));
    EXPECT_EQ(outcome.result.verdict, Verdict::kPass) << outcome.result.reason;
  }
}

TEST(InlineBench, TheHostLoadsOnlyWhatTheFramesCannotTime) {
  const auto timed = [](const std::string& steps) {
    std::string letters;
    for (const RuleStep& step :
         compile_rules(requester_test(steps).cases.front().effects, Timescale({}, std::nullopt), {}))
      letters += step.starts_traffic ? 'P' : step.is_timed ? 't' : 'h';
    return letters;
  };
  EXPECT_EQ(timed("post: {write: 1MiB}, expect: {data: {psn: 9}}, faults: [drop: {}], measure: {window: a}, heal: {}"),
            "Ptt");
  EXPECT_EQ(timed("post: {write: 1MiB}, deny: {plane: 0}, faults: [drop: {}], wait: 1rtt, heal: {}"), "Pht");
  // The rule would see the SACK before the delay, and the step sees it after.
  EXPECT_EQ(
      timed("faults: [delay: {kind: sack, by: 1rtt}], post: {write: 1MiB}, expect: {sack: {from: tester}}, heal: {}"),
      "hPh");
}

TEST(InlineBench, ACallThatMissesItsTransferPassesNothing) {
  const TestFile file =
      read_test("case", "case.yaml",
                "{purpose: x, dut: requester, requirements: EV-11, setup: {planes: 2}, steps: [post: {write: 128KiB},"
                " deny: {plane: 0}, expect: {completion: success, requirement: EV-11}]}");
  const TestResult result = only_inline(file, load_device("reference-inline")).result;
  EXPECT_EQ(result.verdict, Verdict::kInconclusive);
  EXPECT_THAT(result.reason, HasSubstr("the transfer was over"));
}

TEST(InlineBench, AWrongICrcIsFoundAlthoughOnlyHeadersAreRecorded) {
  const TestFile file = requester_test("post: {write: 1001}, expect: {completion: success}");
  EXPECT_EQ(only_inline(file, load_device("reference-inline")).result.verdict, Verdict::kPass);
  EXPECT_GT(only_inline(file, load_device("reference-inline:padded-write-bad-icrc")).findings.breaches(Req::WIRE_13),
            0U);
}

TEST(InlineBench, AFaultOfThePeerIsReportedAgainstThePeer) {
  for (const auto& [defect, requirement] : {std::pair{"bitmap-shifted", "SACK-09"}, {"ack-passes-hole", "ACK-02"}}) {
    const CaseOutcome outcome = in_lab("retransmission/several-holes", std::string(",peer=") + defect);
    EXPECT_EQ(outcome.result.verdict, Verdict::kInconclusive);
    EXPECT_THAT(outcome.result.reason, HasSubstr("the peer broke"));
    EXPECT_THAT(outcome.result.peer_findings,
                testing::Contains(testing::Field(&PeerFinding::requirement, requirement)));
  }
}

TEST(InlineBench, NoDefectOfThePeerFailsTheDevice) {
  const std::array cases{"retransmission/tail-loss", "retransmission/fast-repair", "failover/return-path-dead",
                         "congestion/penalty-narrows-window", "failover/bad-path-mark"};
  std::size_t turn = 0;
  for (const Defect& defect : reference_defects()) {
    const TestCase& test = built_in_case(cases[turn++ % cases.size()]);
    const DeviceFile device = load_device("reference-inline:fixed-timers,peer=" + std::string(defect.name));
    const CaseOutcome outcome = run_inline(CaseRunner(test, {.keep_captures = false}), device, {});
    for (const Finding& finding : outcome.findings.list())
      EXPECT_FALSE(is_fault(finding)) << defect.name << " in " << test.id << ": " << finding.message;
  }
}

TEST(InlineBench, ThePeersFaultDoesNotCostTheCaseIfTheSoftwareTesterCanRunIt) {
  const TestResult result =
      run_case(built_in_case("retransmission/several-holes"), load_device("reference-inline:peer=bitmap-shifted"), {})
          .result;
  EXPECT_EQ(result.verdict, Verdict::kPass);
  EXPECT_EQ(result.bench, kSoftwareBench);
  EXPECT_FALSE(result.peer_findings.empty());
}

TEST(InlineBench, ALegalDeviceThatTheLabDoesNotSuitIsNotAccused) {
  for (const auto& [variant, id] : {std::pair{",slow-device", "paths/marked-ev-skipped"},
                                    {",overrunning-receiver", "congestion/window-penalty.2"}}) {
    const CaseOutcome outcome = in_lab(id, variant);
    EXPECT_TRUE(std::ranges::none_of(outcome.findings.list(), is_fault)) << variant;
    EXPECT_NE(outcome.result.verdict, Verdict::kPass) << variant;
  }
}

TEST(InlineBench, ADeviceWithFixedTimersAndNoProbesLeavesADeadPath) {
  const TestCase& test = built_in_case("failover/dead-ev-abandoned");
  EXPECT_EQ(run_case(test, load_device("reference:fixed-timers,few-capabilities"), {}).result.verdict, Verdict::kPass);
  EXPECT_EQ(in_lab(test.id, ",few-capabilities").result.verdict, Verdict::kPass);
}

TEST(InlineBench, AMistakeInTheLabsFileIsNamed) {
  const std::string nic = "lab: {adapter: exec, exec: {mode: real-time, command: x}, ports: [a, b], ";
  const std::string peer = nic + "peer: {exec: {mode: real-time, command: y}, ";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {peer + "ports: [c]}}", "a port for each"},
           {peer + "ports: [c, a]}}", "a leads to the device"},
           {nic + "peer: {exec: {mode: lock-step, command: y}, ports: [c, d]}}", "a peer needs 'mode: real-time'"},
           {nic + "inline: {latency: 5us}}", "'inline' needs a 'peer'"},
           {peer + "ports: [c, d]}, fixed_timers: {target_delay: 5us}}", "goes with 'base_rtt'"},
           {"lab: {adapter: reference, peer: {}}", "a peer needs a device with"}}) {
    const auto read = [file = text] { lab_file(file); };
    EXPECT_THAT(read, testing::ThrowsMessage<InputError>(testing::AllOf(HasSubstr("lab.yaml:1"), HasSubstr(cause))));
  }
}

}  // namespace
}  // namespace mrcheck
