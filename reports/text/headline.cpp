#include "reports/text/headline.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/text/cause_score.h"
#include "reports/text/deviations.h"
#include "reports/text/mutation_score.h"
#include "reports/text/soak_text.h"
#include "reports/text/wording.h"

namespace mrcheck {
namespace {

std::string device_name(std::size_t index, const InteropResult& interop) {
  return index < interop.devices.size() ? interop.devices[index].name : "an unknown device";
}

// In an interoperability run, each device's file may name its own.
std::string named_by_devices(const Result& result, std::string DeviceResult::* member) {
  if (!result.interop) return result.device ? *result.device.*member : "";
  std::vector<std::string> names;
  for (const DeviceResult& device : result.interop->devices) {
    if (std::ranges::count(names, device.*member) == 0) names.push_back(device.*member);
  }
  return joined(names, "; ");
}

void add_simulation(const Result& result, std::vector<Caveat>& caveats) {
  const auto name_if_simulated = [](const DeviceResult& device) { return device.simulated ? device.name : ""; };
  const std::string models = result.interop ? joined(result.interop->devices, ", ", name_if_simulated) : "";
  if (!models.empty()) {
    caveats.push_back({"Simulated device", fmt::format("A software model, not hardware: {}.", models)});
  } else if (result.device && result.device->simulated) {
    caveats.push_back({"Simulated device", "This report is about a software model. It says nothing about hardware."});
  }
}

void add_extent(const Result& result, std::vector<Caveat>& caveats) {
  const std::size_t others = caveats.size();
  if (result.device && !result.device->lacks.empty()) {
    caveats.push_back({"Partial device", fmt::format("It lacks {}. The verdict is not that of a whole MRC device.",
                                                     joined(result.device->lacks))});
  }
  if (result.interrupted) caveats.push_back({"Interrupted", "The run ended before all its test cases had run."});
  const std::size_t cases = result.soak ? result.soak->cases.size() : result.tests.size();
  if (result.shard) {
    caveats.push_back({fmt::format("Shard {} of {}", result.shard->index, result.shard->count),
                       "This is one part of a campaign that was split."});
  }
  if (result.partial) {
    caveats.push_back({"Partial run", result.suite ? fmt::format("It holds {} of the suite's {}.", cases,
                                                                 counted(result.suite->cases, "test case"))
                                                   : "It holds only some of the suite's test cases."});
  }
  if (result.suite && !result.suite->built_in) {
    caveats.push_back({"Changed suite", "The tests are not those that came with this version of mrcheck."});
  }
  if (result.selftest) {
    const std::optional<MutationResult>& mutation = result.selftest->mutation;
    if (result.selftest->partial) {
      caveats.push_back({"Partial run", mutation ? "Only some of the mutants that were drawn were tried."
                                                 : "Only some defects and variants were tried."});
    }
    if (mutation && mutation->quick)
      caveats.push_back({"Quick run", "The long test cases and the fabric scenarios were left out."});
  } else if (is_analysis(result)) {
    caveats.push_back({"Capture only", "No test was run. The verdict covers only what happened in the capture."});
  } else if (!result.complete && !result.interop && caveats.size() == others) {
    caveats.push_back({"Not a complete test", "The verdict covers only the requirements that were exercised."});
  }
}

}  // namespace

std::string_view report_kind(const Result& result) {
  if (result.selftest) return "Self-test report";
  if (result.interop) return "Interoperability report";
  if (result.command == "explore") return "Exploration report";
  return is_analysis(result) ? "Capture analysis" : "Conformance test report";
}

std::string report_subject(const Result& result) {
  std::string subject;
  if (result.selftest) {
    subject = "The test suite of mrcheck " + result.tool_version;
  } else if (result.interop && result.interop->devices.size() == 2) {
    subject = fmt::format("{} with {}", device_name(0, *result.interop), device_name(1, *result.interop));
  } else if (result.interop) {
    subject = counted(result.interop->devices.size(), "device") + " in pairs";
  } else if (result.device) {
    subject = device_title(*result.device);
  } else if (!result.captures.empty()) {
    subject = result.captures.front().substr(result.captures.front().rfind('/') + 1);
    if (result.captures.size() > 1) subject += " and " + counted(result.captures.size() - 1, "more capture");
  }
  return subject.empty() ? "Unnamed device" : subject;
}

Pairs identity_of(const Result& result) {
  Pairs rows;
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) rows.emplace_back(name, value);
  };
  if (result.device) {
    add("Vendor", result.device->vendor);
    add("Model", result.device->model);
    add("Firmware", result.device->firmware.empty() ? "not stated" : result.device->firmware);
    add("Serial number", result.device->serial);
    add("Device", result.device->name);
  }
  add("Laboratory", named_by_devices(result, &DeviceResult::laboratory));
  add("Operator", named_by_devices(result, &DeviceResult::operator_name));
  add("Started", result.started);
  add("Ended", result.ended);
  add("Tool", "mrcheck " + result.tool_version);
  if (result.seed) add("Seed", std::to_string(*result.seed));
  if (result.suite) add("Suite digest", result.suite->digest);
  return rows;
}

std::vector<Caveat> caveats_of(const Result& result) {
  std::vector<Caveat> caveats;
  add_simulation(result, caveats);
  add_extent(result, caveats);
  if (result.soak) {
    caveats.push_back({"Soak", fmt::format("There were {}. The evidence of {} was kept.", soak_line(*result.soak),
                                           counted(result.tests.size(), "run"))});
  }
  const auto waived =
      std::ranges::count_if(result.findings, [](const auto& finding) { return !finding.waiver.empty(); });
  if (waived > 0) {
    caveats.push_back(
        {"Waivers", fmt::format("A waiver covers {}. That does not change the verdict.", counted(waived, "finding"))});
  }
  return caveats;
}

std::string coverage_sentence(const Result& result) {
  if (result.selftest) {
    const SelftestResult& trials = *result.selftest;
    if (trials.mutation) {
      return fmt::format("Mutants: {}. The goal is {}%.", MutationScore(trials.mutation->mutants).text(),
                         trials.mutation->goal);
    }
    const std::string causes = CauseScore(trials).text();
    return fmt::format("The suite caught {} of {}, and {} of {} passed.{}",
                       std::ranges::count_if(trials.defects, &DefectTrial::caught),
                       counted(trials.defects.size(), "defect"),
                       std::ranges::count_if(trials.variants, &VariantTrial::passed),
                       counted(trials.variants.size(), "legal variant"), causes.empty() ? "" : " " + causes + ".");
  }
  std::string sentence;
  if (result.interop) {
    const Tally pairs(result.interop->cells);
    sentence = fmt::format("{} of {} worked together.", pairs.of(Verdict::kPass) + pairs.of(Verdict::kWarn),
                           counted(result.interop->cells.size(), "ordered pair"));
    if (result.requirements.empty()) return sentence;
  }
  const MustCoverage musts(result);
  append_item(sentence,
              fmt::format("{} of {} applicable “must” requirements {} exercised.", musts.exercised, musts.applicable,
                          musts.exercised == 1 ? "was" : "were"),
              " ");
  if (musts.attested > 0) sentence += fmt::format(" The vendor attests {} more.", musts.attested);
  if (const MustCoverage claims(result, MustSource::kClaims); claims.applicable > 0 && result.device) {
    sentence += fmt::format(" Of {} on the device's claims, {} {} exercised.", counted(claims.applicable, "check"),
                            claims.exercised, claims.exercised == 1 ? "was" : "were");
  }
  const DeviationCount deviations(result);
  // Beside a failure, this would read as if nothing were wrong.
  if (deviations.seen == 0) return result.verdict == Verdict::kFail ? sentence : sentence + " No deviation was seen.";
  sentence += fmt::format(" {} {} seen", counted(deviations.seen, "deviation"), deviations.seen == 1 ? "was" : "were");
  if (deviations.unexplained.empty())
    return sentence + (deviations.seen == 1 ? ", with a reason." : ", each with a reason.");
  return sentence + fmt::format(", {} without a reason.", deviations.unexplained.size());
}

Verdict verdict_of(const DefectTrial& trial) { return trial.caught ? Verdict::kPass : Verdict::kFail; }
Verdict verdict_of(const VariantTrial& trial) { return trial.passed ? Verdict::kPass : Verdict::kFail; }

std::string first_problem(const VariantTrial& trial) {
  const std::vector<std::string>& lines = trial.failures.empty() ? trial.inconclusive : trial.failures;
  return trial.passed || lines.empty() ? "" : lines.front();
}

std::string pair_name(const InteropCell& cell, const InteropResult& interop) {
  return fmt::format("{} → {}", device_name(cell.requester, interop), device_name(cell.responder, interop));
}

std::vector<std::string> pair_causes(const InteropCell& cell, const InteropResult& interop) {
  std::vector<std::string> causes;
  if (!cell.reason.empty()) causes.push_back(cell.reason);
  for (const ReadingClash& clash : cell.clashes) {
    causes.push_back(fmt::format("They differ on {} ({}): the requester takes “{}”, the responder “{}”.", clash.reading,
                                 clash.title, clash.requester_option, clash.responder_option));
  }
  if (!cell.clashes.empty()) {
    causes.push_back(fmt::format("Neither side is at fault{}: the specification can be read in both ways.",
                                 cell.breaches.empty() ? "" : " for that"));
  }
  for (const InteropBreach& breach : cell.breaches) {
    causes.push_back(fmt::format("The {}, {}, broke {}{}: {}", breach.side,
                                 device_name(breach.side == "requester" ? cell.requester : cell.responder, interop),
                                 breach.requirement, breach.severity == Severity::kFail ? "" : ", which is no failure",
                                 breach.message));
  }
  return causes;
}

}  // namespace mrcheck
