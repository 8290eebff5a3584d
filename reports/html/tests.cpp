// The tables of what was tried: test cases, and the defects and variants of a self-test.
#include <algorithm>

#include "reports/html/sections.h"
#include "reports/text/headline.h"

namespace mrcheck {
namespace {

std::string remarks_on(const TestResult& test) {
  return joined({test.bench.empty() ? "" : test.bench + " bench", test.capture_cut ? "capture cut" : "",
                 test.headers_only ? "headers only" : "",
                 test.repeats > 0 ? "repeated " + counted(test.repeats, "time") : ""});
}

// By the name of each case, in the order in which they broke.
std::map<std::string, std::vector<std::string>> broken_rules(const Result& result) {
  std::map<std::string, std::vector<std::string>> broken;
  for (const FindingResult& finding : result.findings) {
    std::vector<std::string>& ids = broken[case_name(finding.test, finding.params)];
    if (std::ranges::count(ids, finding.requirement) == 0) ids.push_back(finding.requirement);
  }
  return broken;
}

}  // namespace

void add_tests(View& page, const Result& result) {
  Groups groups;
  Groups skipped;
  auto broken = broken_rules(result);
  for (const TestResult& test : result.tests) {
    View row = verdict_view(test.verdict);
    row.text("case", case_name(test.id, test.params)).text("purpose", test.purpose).text("reason", test.reason);
    row.list("broken", text_views(broken[case_name(test.id, test.params)]));
    row.list("aims", text_views(test.requirements)).list("incidents", text_views(test.incidents));
    row.text("link", link_to(test.capture)).text("remarks", remarks_on(test));
    row.text("frames", counted(test.frames, "frame")).text("duration", to_string(test.duration));
    row.flag("ran", !was_skipped(test.verdict)).text("again", test.verdict == Verdict::kInconclusive ? test.again : "");
    groups.add(test_folder(test.id), test.verdict, std::move(row));
    if (was_skipped(test.verdict)) skipped.add(joined({words_of(test.verdict), test.reason}, ": "), test.verdict, {});
  }
  page.list("tests", std::move(groups).views()).list("skipped", std::move(skipped).views());
}

void add_selftest(View& page, const SelftestResult& trials) {
  Groups defects;
  for (const DefectTrial& trial : trials.defects) {
    View row = verdict_view(verdict_of(trial));
    row.text("name", trial.name).text("text", trial.description).text("id", trial.requirement);
    row.flag("caught", trial.caught).text("case", trial.test).text("message", trial.message);
    row.text("also", joined(trial.also_broken));
    row.text("grouped", trial.causes == std::vector{trial.requirement} ? "" : joined(trial.causes));
    defects.add(trial.requirement.substr(0, trial.requirement.rfind('-')), verdict_of(trial), std::move(row));
  }
  Views variants;
  for (const VariantTrial& trial : trials.variants) {
    constexpr std::size_t kMaxListed = 3;
    std::vector<std::string> remarks;
    const auto add = [&](std::string_view kind, const std::vector<std::string>& lines) {
      for (std::size_t i = 0; i < std::min(lines.size(), kMaxListed); ++i)
        remarks.push_back(fmt::format("{}: {}", kind, lines[i]));
      if (lines.size() > kMaxListed) remarks.back() += fmt::format(" (and {} more)", lines.size() - kMaxListed);
    };
    add("Failure", trial.failures);
    add("Inconclusive", trial.inconclusive);
    add("Warning", trial.warnings);
    View& row = variants.emplace_back(verdict_view(verdict_of(trial)));
    row.text("name", trial.name).text("text", trial.description).flag("passed", trial.passed);
    row.list("remarks", text_views(remarks));
  }
  page.list("defects", std::move(defects).views()).list("variants", std::move(variants));
  if (trials.mutation) add_mutants(page, *trials.mutation);
}

}  // namespace mrcheck
