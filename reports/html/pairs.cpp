// The devices of an interoperability report, each pair of them, and the readings on which they clash.
#include <algorithm>
#include <map>
#include <set>

#include "reports/charts/charts.h"
#include "reports/html/sections.h"
#include "reports/text/headline.h"

namespace mrcheck {
namespace {

// One reading, over all the pairs that differ on it.
struct Clash {
  std::string title;
  std::size_t pairs = 0;
  std::map<std::string, std::set<std::string>> takers;  // the letters of the devices, by option
};

// The words of a reading come from the catalogue, since a result holds only its id and the options that were taken.
View clash_view(const std::string& id, const Clash& clash) {
  std::string sides;
  for (const auto& [option, letters] : clash.takers) {
    append_item(sides,
                fmt::format("{} take{} “{}”", joined(std::vector(letters.begin(), letters.end())),
                            letters.size() == 1 ? "s" : "", option),
                "; ");
  }
  View view;
  view.text("id", id).text("question", clash.title).text("extent", counted(clash.pairs, "pair")).text("sides", sides);
  const auto reading = std::ranges::find(all_readings(), id, &ReadingInfo::id);
  if (reading == all_readings().end()) return view;
  Pairs options;
  for (const ReadingOption& option : reading->options) options.emplace_back(option.id, option.text);
  view.text("sections", section_list(reading->sections)).text("problem", reading->problem);
  return view.list("options", pair_views(options));
}

Views clash_views(const InteropResult& interop) {
  std::map<std::string, Clash> clashes;
  for (const InteropCell& cell : interop.cells) {
    for (const ReadingClash& one : cell.clashes) {
      Clash& clash = clashes[one.reading];
      clash.title = one.title;
      ++clash.pairs;
      clash.takers[one.requester_option].insert(device_letter(cell.requester));
      clash.takers[one.responder_option].insert(device_letter(cell.responder));
    }
  }
  Views views;
  for (const auto& [id, clash] : clashes) views.push_back(clash_view(id, clash));
  return views;
}

// Several devices may have broken the rule, so the link goes to the finding whose words the cell quotes.
Views breach_links(const InteropCell& cell, const Result& result) {
  const std::vector<DeviceResult>& devices = result.interop->devices;
  Views links;
  for (const InteropBreach& breach : cell.breaches) {
    const std::size_t device = breach.side == "requester" ? cell.requester : cell.responder;
    const auto own = std::ranges::find_if(result.findings, [&](const FindingResult& finding) {
      return finding.requirement == breach.requirement && breach.message.starts_with(finding.message) &&
             breach.message.find(finding.test) != std::string::npos && device < devices.size() &&
             finding.device == devices[device].name;
    });
    if (own == result.findings.end()) continue;
    links.emplace_back().text("id", breach.requirement).number("place", own - result.findings.begin());
  }
  return links;
}

void add_links(View& pair, const InteropCell& cell, const Result& result) {
  Views readings;
  for (const ReadingClash& clash : cell.clashes) readings.emplace_back().text("item", clash.reading);
  // Release 0.1.0 did not list a cell's tests, but their ids begin with its letters.
  const std::string folder = fmt::format("{}-to-{}", device_letter(cell.requester), device_letter(cell.responder));
  Views together;
  Views apart;
  for (const TestResult& test : result.tests) {
    const bool is_own = test_folder(test.id) == folder && test.id.size() > folder.size();
    if (!is_own && std::ranges::count(cell.tests, test.id) == 0) continue;
    View& view = (is_own ? together : apart).emplace_back(verdict_view(test.verdict));
    view.text("case", is_own ? test.id.substr(folder.size() + 1) : test.id);
    view.text("link", link_to(test.capture)).text("folder", test_folder(test.id));
  }
  pair.list("broken", breach_links(cell, result)).list("clashes", std::move(readings));
  pair.list("together", std::move(together)).list("apart", std::move(apart));
}

}  // namespace

void add_interop(View& page, const Result& result) {
  const InteropResult& interop = *result.interop;
  Views devices;
  for (const DeviceResult& device : interop.devices) {
    View& view = devices.emplace_back().text("name", device.name).text("title", device_title(device));
    view.text("letter", device_letter(devices.size() - 1)).text("capabilities", joined(device.capabilities));
    view.text("firmware", device.firmware).text("serial", device.serial).flag("simulated", device.simulated);
  }
  Views pairs;
  for (const InteropCell& cell : interop.cells) {
    View& view = pairs.emplace_back(verdict_view(cell.verdict));
    view.number("requester", cell.requester).number("responder", cell.responder).text("name", pair_name(cell, interop));
    view.text("letters", fmt::format("{} → {}", device_letter(cell.requester), device_letter(cell.responder)));
    view.list("causes", text_views(pair_causes(cell, interop)));
    add_links(view, cell, result);
  }
  page.list("clashing_readings", clash_views(interop));
  page.markup("matrix", draw_matrix(interop)).list("devices", std::move(devices)).list("pairs", std::move(pairs));
}

}  // namespace mrcheck
