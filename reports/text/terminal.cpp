#include "reports/text/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "reports/causes/causes.h"
#include "reports/text/coverage_text.h"
#include "reports/text/deviations.h"
#include "reports/text/diagnosis_text.h"
#include "reports/text/soak_text.h"
#include "reports/text/wording.h"

namespace mrcheck {
namespace {

std::string painted(Verdict verdict, TerminalStyle style) {
  if (!style.colour || was_skipped(verdict)) return heading_of(verdict);
  const int colour = verdict == Verdict::kFail ? 31 : verdict == Verdict::kPass ? 32 : 33;
  return fmt::format("\x1b[1;{}m{}\x1b[0m", colour, heading_of(verdict));
}

// Nothing for empty text.
std::string line(std::string_view lead, std::string_view text) {
  return text.empty() ? "" : fmt::format("{}{}\n", lead, plain_text(text));
}

std::string render_groups(const std::vector<FindingResult>& findings, const Result& result, TerminalStyle style) {
  std::string out;
  for (const FindingGroup& group : group_findings(findings)) {
    out += group.severity == Severity::kObservation ? "NOTE" : painted(verdict_of(group.severity), style);
    out += fmt::format(" {}\n", plain_text(requirement_line(group.requirement, result)));
    for (const FindingResult* finding : group.findings) out += line("  ", placed_finding_line(*finding));
  }
  return out;
}

std::string evidence_line(std::string_view out_folder, const std::string& capture) {
  return capture.empty() ? ""
                         : line("  evidence: ", joined({out_folder, capture}, out_folder.ends_with('/') ? "" : "/"));
}

std::string incident_lines(const TestResult& test) {
  std::string out;
  for (const std::string& incident : test.incidents) out += line("  incident: ", incident);
  return out;
}

std::string render_cause(const CauseResult& cause, const Result& result, TerminalStyle style,
                         std::string_view out_folder) {
  const auto test = std::ranges::find_if(
      result.tests, [&](const TestResult& row) { return row.id == cause.test && row.params == cause.params; });
  const bool is_of_test = test != result.tests.end();
  const std::string place =
      is_of_test ? joined({case_name(test->id, test->params), test->source}, "  ") : cause.capture;
  return fmt::format("{} {}\n", painted(verdict_of(cause.severity), style), plain_text(place)) +
         line("  ", requirement_line(cause.requirement, result)) + line("  ", cause_line(cause, result)) +
         (is_of_test ? incident_lines(*test) + evidence_line(out_folder, cause.capture) : "") +
         line("  again:    ", cause.again) + line("  follows:  ", joined(cause.follows));
}

std::string coverage_text(const MustCoverage& musts) {
  std::string text = fmt::format("{} of {} exercised", musts.exercised, musts.applicable);
  if (musts.attested > 0) append_item(text, fmt::format("{} attested by the vendor", musts.attested));
  return text;
}

std::string render_coverage(const CoverageResult& coverage) {
  std::string out = line("coverage:     ", coverage_line(coverage.roles));
  out += line("  by rule:    ", coverage_line(coverage.requirements));
  for (const CoverageRow& row : coverage.roles) {
    if (const std::string bins = missing_bins_text(row, 4); !bins.empty())
      out += line("  not seen:   ", fmt::format("as a {}, {}", row.role, bins));
  }
  return out;
}

std::string render_soak(const SoakResult& soak) {
  constexpr std::size_t kMaxShown = 10;
  std::string out = line("soak:         ", soak_line(soak));
  std::size_t troubled = 0;
  for (const SoakCase* counts : worst_first(soak)) {
    if (verdict_of(*counts) <= Verdict::kPass || ++troubled > kMaxShown) continue;
    const std::string rate = counts->fail > 0 ? "failure rate " + failure_rate_text(*counts) : "";
    out += line("  ", case_name(counts->id, counts->params) + ": " + joined({runs_text(*counts), rate}, "; "));
  }
  if (troubled > kMaxShown) out += line("  ", fmt::format("The report lists {} more.", troubled - kMaxShown));
  return out;
}

// Says why, if every case was left out. The most frequent reasons come first.
std::string render_why_none_ran(const std::vector<TestResult>& tests) {
  constexpr std::size_t kMaxShown = 5;
  if (!std::ranges::all_of(tests, was_skipped, &TestResult::verdict)) return {};
  std::vector<std::pair<std::string_view, std::size_t>> reasons;
  for (const TestResult& test : tests) {
    const auto known = std::ranges::find_if(reasons, [&](const auto& one) { return one.first == test.reason; });
    ++(known != reasons.end() ? *known : reasons.emplace_back(test.reason, 0)).second;
  }
  std::ranges::stable_sort(reasons, [](const auto& one, const auto& other) { return one.second > other.second; });
  std::string out;
  for (std::size_t i = 0; i < std::min(reasons.size(), kMaxShown); ++i)
    out += line("  left out:   ", fmt::format("{}: {}", counted(reasons[i].second, "test case"), reasons[i].first));
  if (reasons.size() > kMaxShown)
    out += line("  left out:   ", "the report gives " + counted(reasons.size() - kMaxShown, "further reason"));
  return out;
}

}  // namespace

std::string render_test(const TestResult& test, const Result& result, TerminalStyle style,
                        std::string_view out_folder) {
  const std::string title = joined({case_name(test.id, test.params), test.source}, "  ");
  std::string out = fmt::format("{} {}\n", painted(test.verdict, style), plain_text(title));

  std::vector<FindingResult> own;
  for (const FindingResult& finding : result.findings) {
    if (finding.test == test.id && finding.params == test.params) own.push_back(finding);
  }
  for (const FindingGroup& group : group_findings(own)) {
    out += line("  ", requirement_line(group.requirement, result));
    for (const FindingResult* finding : group.findings) out += line("  ", finding_line(*finding));
  }
  out += line("  ", test.reason);
  return out + incident_lines(test) + evidence_line(out_folder, test.capture) + line("  again:    ", test.again);
}

std::string render_causes(const Result& result, TerminalStyle style, std::string_view out_folder) {
  const std::vector<CauseResult> causes = causes_of(result);
  std::string out;
  for (std::size_t i = 0; i < causes.size(); ++i) {
    const CauseResult& cause = causes[i];
    out +=
        line(fmt::format("Cause {} of {}: ", i + 1, causes.size()),
             joined({cause.requirement, cause.device.empty() ? "" : "by " + cause.device, cause_extent(cause)}, " "));
    out += render_cause(cause, result, style, out_folder);
  }
  return out;
}

std::string render_suspects(const Result& result) {
  if (result.suspects.empty()) return {};
  if (!leads_with_suspects(result))
    return fmt::format("The fabric scenarios have {}; the report lists them.\n",
                       counted(result.suspects.size(), "suspect"));
  std::string out;
  for (const SuspectResult& suspect : result.suspects) {
    out += line("SUSPECT ", joined({suspect_title(suspect), suspect_extent(suspect)}));
    out += line("  ", suspect_figures(suspect)) + line("  ", suspect_alternatives(suspect));
  }
  return out;
}

std::string render_findings(const Result& result, TerminalStyle style) {
  return render_groups(result.findings, result, style) + render_groups(result.observations, result, style);
}

std::string render_summary(const Result& result, TerminalStyle style) {
  std::string out;
  if (result.device) {
    out += line("device:       ", device_title(*result.device) + (result.device->simulated ? " (simulated)" : ""));
    if (!result.device->lacks.empty())
      out += line("partial:      ", "this is not a whole device; it lacks " + joined(result.device->lacks));
  }
  if (result.soak) out += render_soak(*result.soak);
  if (!is_analysis(result)) out += line(result.soak ? "runs kept:    " : "tests:        ", Tally(result.tests).text());
  if (result.verdict == Verdict::kInconclusive) out += render_why_none_ran(result.tests);
  const auto ran_on = [&](const char* bench) { return std::ranges::count(result.tests, bench, &TestResult::bench); };
  if (ran_on(kInlineBench) + ran_on(kSoftwareBench) > 0)
    out += line("benches:      ",
                fmt::format("{} in-line, {} on the software tester", ran_on(kInlineBench), ran_on(kSoftwareBench)));
  out += line("requirements: ", Tally(result.requirements).text());
  out += line("musts:        ", coverage_text(MustCoverage(result)));
  if (const MustCoverage claims(result, MustSource::kClaims); claims.applicable > 0 && result.device)
    out += line("claims:       ", coverage_text(claims));
  if (result.coverage) out += render_coverage(*result.coverage);
  out += line("deviations:   ", DeviationCount(result).text());
  for (const DeviationResult& deviation : deviations_of(result))
    out += line("deviation:    ", fmt::format("{}: {}", deviation.requirement, reason_line(deviation)));
  out += line("frames:       ", frames_line(result.frames));
  if (result.survey) out += line("capture:      ", result.survey->summary);
  for (const std::string& warning : result.warnings) out += line("warning:      ", warning);
  for (const StandardResult& standard : standards_of(result))
    out += line("standard:     ", fmt::format("{}: {}", standard.name, name_of(standard.verdict)));
  out += line("causes:       ", joined(causes_of(result), ", ", &CauseResult::requirement));
  if (leads_with_suspects(result)) out += line("suspects:     ", joined(result.suspects, "; ", suspect_title));
  out += "verdict:      " + painted(result.verdict, style);
  return out + (result.reason.empty() ? "\n" : line(": ", result.reason));
}

}  // namespace mrcheck
