#include <utf8.h>

#include <algorithm>

#include "reports/charts/charts.h"
#include "reports/text/plain_text.h"
#include "reports/text/wording.h"

namespace mrcheck {
namespace {

constexpr double kCellWidth = 150;
constexpr double kCellHeight = 62;
constexpr double kHeadWidth = 300;
constexpr double kHeadHeight = 58;
constexpr std::size_t kCellLetters = 23;
constexpr std::size_t kMaxCauses = 2;

// The table below the picture has it whole. The end is kept, because that is where related names differ.
std::string shortened(std::string_view raw, std::size_t letters) {
  std::string text = plain_text(raw);
  if (text.size() <= letters) return text;
  auto start = text.begin();
  while (static_cast<std::size_t>(text.end() - start) >= letters) utf8::unchecked::next(start);
  return "…" + std::string(start, text.end());
}

std::vector<std::string> causes_of(const InteropCell& cell) {
  std::vector<std::string> causes;
  causes.reserve(cell.clashes.size() + cell.breaches.size());
  for (const ReadingClash& clash : cell.clashes) causes.push_back("≠ " + clash.reading);
  for (const InteropBreach& breach : cell.breaches) {
    const std::size_t device = breach.side == "requester" ? cell.requester : cell.responder;
    std::string cause = fmt::format("{} broke {}", device_letter(device), breach.requirement);
    if (std::ranges::count(causes, cause) == 0) causes.push_back(std::move(cause));
  }
  if (causes.size() > kMaxCauses) {
    causes[kMaxCauses - 1] = fmt::format("and {} more", causes.size() - kMaxCauses + 1);
    causes.resize(kMaxCauses);
  }
  return causes;
}

double left_of(std::size_t column) { return kHeadWidth + kCellWidth * static_cast<double>(column); }
double top_of(std::size_t row) { return kHeadHeight + kCellHeight * static_cast<double>(row); }

void draw_cell(const InteropCell& cell, Markup& svg) {
  const std::vector<std::string> causes = causes_of(cell);
  const double middle = left_of(cell.responder) + kCellWidth / 2;
  double y = top_of(cell.requester) + kCellHeight / 2 + 5 - 7.5 * static_cast<double>(causes.size());
  svg.add(R"(<a href="#pair-{}-{}" class="cell {}"><rect x="{}" y="{}" width="{}" height="{}" rx="3"/>)",
          cell.requester, cell.responder, name_of(cell.verdict), left_of(cell.responder) + 3,
          top_of(cell.requester) + 3, kCellWidth - 6, kCellHeight - 6);
  svg.add(R"(<text class="mid word" x="{}" y="{}">{}</text>)", middle, y, heading_of(cell.verdict));
  for (const std::string& cause : causes) {
    svg.add(R"(<text class="mid" x="{}" y="{}">{}</text>)", middle, y += 15, shortened(cause, kCellLetters));
  }
  svg.add("</a>");
}

}  // namespace

Markup draw_matrix(const InteropResult& interop) {
  const std::size_t count = interop.devices.size();
  Markup svg(R"(<figure class="matrix"><svg viewBox="0 0 {0} {1}" style="max-width:{0}px" role="img" )"
             R"(aria-label="Interoperability matrix">)",
             left_of(count), top_of(count));
  svg.add(R"(<text class="head" x="0" y="{}">Requester ↓</text><text class="head" x="{}" y="14">Responder →</text>)",
          kHeadHeight - 8, kHeadWidth + 3);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string& name = interop.devices[i].name;
    svg.add(R"(<text class="mid word" x="{0}" y="34">{1}</text><text class="mid" x="{0}" y="50">{2}</text>)",
            left_of(i) + kCellWidth / 2, device_letter(i), shortened(name, kCellLetters));
    svg.add(R"(<text class="word" x="0" y="{0}">{1}</text><text x="24" y="{0}">{2}</text>)",
            top_of(i) + kCellHeight / 2 + 5, device_letter(i), shortened(name, 42));
  }
  for (const InteropCell& cell : interop.cells) {
    if (cell.requester < count && cell.responder < count) draw_cell(cell, svg);
  }
  return svg.add(
      "</svg><small>≠ names a reading on which the two differ; neither is at fault for that. An empty place was not "
      "tried.</small></figure>");
}

}  // namespace mrcheck
