// Written without a template, because there may be tens of thousands.
#include <algorithm>
#include <set>

#include "reports/causes/causes.h"
#include "reports/charts/charts.h"
#include "reports/html/sections.h"

namespace mrcheck {
namespace {

constexpr std::size_t kShownAtOnce = 3;
// With more, the folded ones stay text until they are wanted, since making their elements takes seconds.
constexpr std::size_t kMaxMadeAtOnce = 500;

// The judge may name half of an address, as in outer_ip.dst_high.
bool is_faulty_field(std::string_view field, std::string_view faulty) {
  return faulty.starts_with(field) && (faulty.size() == field.size() || faulty.substr(field.size()) == "_high" ||
                                       faulty.substr(field.size()) == "_low");
}

Markup decoded_frame(const FindingResult& finding) {
  Markup rows;
  std::optional<std::string_view> open_header;
  bool marked = false;
  for (const auto& [field, value] : finding.context->fields) {
    const std::string_view header = std::string_view(field).substr(0, field.find('.'));
    const std::string_view name = std::string_view(field).substr(field.find('.') + 1);
    if (open_header && header != open_header) rows.add("</td></tr>");
    if (header != std::exchange(open_header, header)) rows.add("<tr><th>{}</th><td>", header);
    if (is_faulty_field(field, finding.field)) {
      rows.add("<mark><i>{}</i> {}</mark> ", name, value);
      marked = true;
    } else {
      rows.add("<span><i>{}</i> {}</span> ", name, value);
    }
  }
  if (rows.empty()) return rows;
  return Markup(R"(<table class="fields"><caption>Frame {}, decoded{}</caption>{}</td></tr></table>)",
                finding.frame.value_or(0), marked ? fmt::format("; {} is marked", finding.field) : "", rows);
}

// Renders findings by requirement. The plots of a test case are shown only once on the page.
class FindingList {
 public:
  FindingList(const Result& result, ChartStore& chart_store) : result_(result), chart_store_(chart_store) {
    for (const TestResult& test : result.tests) tests_.emplace(case_name(test.id, test.params), &test);
  }

  Views grouped(const std::vector<FindingResult>& findings) {
    Views views;
    std::vector<FindingGroup> groups = group_findings(findings);
    std::ranges::stable_partition(groups,
                                  [&](const FindingGroup& group) { return causes_behind(group.requirement).empty(); });
    for (FindingGroup& group : groups) {
      put_simplest_first(group);
      Markup shown;
      Markup folded;
      std::uint64_t breaches = 0;
      for (std::size_t i = 0; i < group.findings.size(); ++i) {
        add(*group.findings[i], i == 0, i < kShownAtOnce ? shown : folded);
        breaches += 1 + group.findings[i]->repeats;
      }
      const RequirementResult* known = find_result(group.requirement, result_);
      View& view = views.emplace_back(verdict_view(verdict_of(group.severity)));
      describe_requirement(view, known != nullptr ? *known : RequirementResult{std::string(group.requirement)});
      name_standards(view, group.requirement, standards_);
      view.list("explained_by", text_views(causes_behind(group.requirement)));
      view.flag("judged", group.severity != Severity::kObservation).text("times", counted(breaches, "time"));
      view.markup("shown", shown).markup("folded", folded).flag("crowded", findings.size() > kMaxMadeAtOnce);
      view.number("folded_count", group.findings.size() - std::min(group.findings.size(), kShownAtOnce));
    }
    return views;
  }

 private:
  std::vector<std::string> causes_behind(std::string_view requirement) const {
    std::vector<std::string> ids;
    for (const CauseResult& cause : causes_) {
      if (std::ranges::count(cause.follows, requirement) > 0 && std::ranges::count(ids, cause.requirement) == 0)
        ids.push_back(cause.requirement);
    }
    return ids;
  }

  // The first of a group gets the pictures.
  void put_simplest_first(FindingGroup& group) const {
    const auto cause = std::ranges::find(causes_, group.requirement, &CauseResult::requirement);
    if (cause == causes_.end()) return;
    std::ranges::stable_partition(group.findings, [&](const FindingResult* finding) {
      return finding->test == cause->test && finding->params == cause->params;
    });
  }

  Markup location_of(const FindingResult& finding, const std::string& name, const TestResult* test) const {
    const std::string words = joined({finding.device, name, test != nullptr ? test->source : ""}, " · ");
    Markup line("{}{}", words, words.empty() || finding.capture.empty() ? "" : " · ");
    // The inputs of an analysis are not in the output folder.
    const std::string link = is_analysis(result_) ? "" : link_to(finding.capture);
    return link.empty() ? line.add("{}", finding.capture) : line.add(R"(<a href="{}">{}</a>)", link, finding.capture);
  }

  void add(const FindingResult& finding, bool is_first, Markup& list) {
    const std::string name = case_name(finding.test, finding.params);
    const auto found = tests_.find(name);
    const TestResult* test = found == tests_.end() ? nullptr : found->second;
    const bool has_anchor = result_.interop && finding.severity != Severity::kObservation;
    list.add(R"(<div class="finding item"{} data-verdict="{}"><p class="words"><b>{}</b> <small>{}</small>)",
             has_anchor ? Markup(R"( id="breach-{}")", &finding - result_.findings.data()) : Markup(),
             name_of(finding.severity), finding_line(finding), location_of(finding, name, test));
    if (!finding.waiver.empty()) list.add(R"(<em><span class="stamp">Waived</span> {}</em>)", finding.waiver);
    list.add("</p>");

    Markup evidence;
    if (finding.context) evidence.add("{}{}", draw_sequence(*finding.context), decoded_frame(finding));
    if (is_first && finding.context && test != nullptr && plotted_.insert(test).second)
      evidence.add("{}", draw_charts(test->charts));
    if (test != nullptr && !test->again.empty()) evidence.add(R"(<code class="command">{}</code>)", test->again);
    if (!evidence.empty()) {
      list.add("{}",
               is_first ? evidence : chart_store_.fold(finding.context ? "Show the frames" : "Repeat it", evidence));
    }
    list.add("</div>\n");
  }

  const Result& result_;
  ChartStore& chart_store_;
  const std::vector<StandardResult> standards_ = standards_of(result_);
  const std::vector<CauseResult> causes_ = causes_of(result_);
  std::map<std::string, const TestResult*> tests_;
  std::set<const TestResult*> plotted_;
};

}  // namespace

void add_findings(View& page, const Result& result, ChartStore& chart_store) {
  FindingList list(result, chart_store);
  page.list("findings", list.grouped(result.findings)).list("observations", list.grouped(result.observations));
  Views waivers;
  for (const WaiverResult& waiver : result.waivers) {
    View& view = waivers.emplace_back().text("id", waiver.requirement).text("case", waiver.test);
    view.text("reason", waiver.reason).number("count", waiver.findings).flag("obsolete", waiver.obsolete);
  }
  page.list("waivers", std::move(waivers));
}

}  // namespace mrcheck
