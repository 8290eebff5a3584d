#include "harness/tools/analyze/analysis.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/run/verdicts.h"
#include "harness/tools/analyze/analysis_figures.h"
#include "harness/tools/analyze/capture_verdicts.h"
#include "harness/tools/analyze/pass_runner.h"
#include "harness/tools/analyze/switch_analysis.h"
#include "reports/text/diagnosis_text.h"
#include "reports/text/wording.h"
#include "traffic/capture/reader.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {
namespace {

// Ports of one capturing host, when the device file does not say.
constexpr Duration kUsualPortSkew = 10us;

std::string describe_lack_of_mrc(const FrameCounts& counts) {
  if (counts.total == 0) return "the capture is empty";
  std::string seen;
  for (const auto& [kind, count] : counts.others) append_item(seen, fmt::format("{} {}", count, kind));
  return "the capture holds no MRC; its frames are " + seen;
}

std::optional<std::string> why_no_pass(const Result& result, const AnalysisPass& pass, const DeviceFile* device) {
  if (pass.refusal()) return "the capture is past a limit: " + pass.refusal()->cause;
  if (const auto& reason = pass.notes().why_no_pass()) return reason;
  if (result.frames.mrc == 0) return describe_lack_of_mrc(result.frames);
  if (const std::string& doubt = pass.judge().findings().first_doubt(); !doubt.empty()) return doubt;
  if (has_passed_a_must(result)) return std::nullopt;
  std::string reason = "no MRC frame could be judged on a must: each is damaged, or comes from the other end";
  if (device != nullptr && !device->lab.named_addresses.empty())
    reason += fmt::format("; is {} the device's address?", to_string(device->lab.named_addresses.front()));
  return reason;
}

void add_warnings(Result& result, const AnalysisPass& pass) {
  pass.notes().add_to(result);
  if (pass.judge().has_shortened_history()) {
    result.warnings.emplace_back(
        "to bound memory, connections after the first 1,024 were judged on a shorter history, which may miss a fault "
        "in a late packet, and fewer of their paths were counted");
  }
  if (const auto& refusal = pass.refusal()) {
    result.warnings.push_back(fmt::format("{}: frame {}: {}; nothing from there on was judged",
                                          result.captures[refusal->frame.capture], refusal->frame.number,
                                          refusal->cause));
  }
}

JudgeSettings judge_settings_of(const AnalysisSettings& settings) {
  JudgeSettings judged = capture_judge_settings(settings.capture_point, settings.device);
  judged.ports = udp_ports_of(settings.device, settings.udp_port);
  return judged;
}

void add_diagnosis(Result& result, const Judge& judge) {
  constexpr std::size_t kMaxMarked = 3;
  FabricDiagnosis diagnosis = judge.diagnosis();
  result.suspects = std::move(diagnosis.suspects);
  if (diagnosis.paths.total > 0) result.paths = std::move(diagnosis.paths);
  for (Chart& chart : judge.traffic_charts()) {
    for (const SuspectResult& suspect : std::span(result.suspects).first(std::min(result.suspects.size(), kMaxMarked)))
      chart.moments.push_back({static_cast<double>(suspect.since.count()), suspect_title(suspect)});
    result.charts.push_back(std::move(chart));
  }
}

Result conclude(Result result, const AnalysisPass& pass, const CaptureRepairs& repairs,
                const AnalysisSettings& settings) {
  const Judge& judge = pass.judge();
  result.captures = settings.captures;
  if (settings.device != nullptr) result.device = describe(*settings.device);
  result.setup = {{"taken at", std::array{"anywhere on the path", "the requester",
                                          "the responder"}[index_of(settings.capture_point)]}};
  if (settings.live) result.setup.emplace_back("watched", settings.captures.front());
  if (settings.udp_port) result.setup.emplace_back("UDP port", std::to_string(*settings.udp_port));
  add_warnings(result, pass);
  pass.statistics().add_to(result);
  result.connections = judge.connections();
  add_readings_seen(result, judge.readings(), settings.device);
  const Claims* claims =
      settings.device != nullptr && settings.device->names_capabilities ? &settings.device->claims : nullptr;
  add_capture_findings(result, judge.findings(), DeviceKind::kEndpoint, claims, settings);
  const auto silence = add_silent_responders(result, judge.silent_responders(), pass.notes().gaps());
  const auto doubt = add_withheld_findings(result, judge.withheld_findings(), settings.strict);
  if (!settings.live) add_analysis_figures(result, judge_settings_of(settings), repairs);
  add_diagnosis(result, judge);

  if (Tally(result.requirements).of(Verdict::kFail) > 0) {
    result.verdict = Verdict::kFail;
  } else if (const auto reason = why_no_pass(result, pass, settings.device); reason || silence || doubt) {
    result.reason = reason ? *reason : silence ? *silence : *doubt;
  } else {
    result.verdict = Verdict::kPass;
  }
  return result;
}

constexpr const char* kAmbiguousRoles =
    "an address both requests and responds, so --at does not say which device the capture was taken at; name its "
    "address under 'lab: device' in a device file; only the rules that hold without --at were judged";

AnalysisSettings without_at(AnalysisSettings settings) {
  settings.capture_point = CapturePoint::kAnywhere;
  return settings;
}

// A stream is read once. It is repaired by what its start shows, and judged without --at as well, in case that is
// needed.
Result analyze_stream(Result begun, CaptureReader& reader, const CaptureRepairs& repairs,
                      const AnalysisSettings& settings) {
  const JudgeSettings judged = judge_settings_of(settings);
  const bool is_at_device = settings.capture_point != CapturePoint::kAnywhere;
  std::vector<std::unique_ptr<AnalysisPass>> passes;
  passes.push_back(std::make_unique<AnalysisPass>(judged, repairs, is_at_device));
  if (is_at_device)
    passes.emplace_back(std::make_unique<AnalysisPass>(judge_settings_of(without_at(settings)), repairs, false))
        ->set_fallback(true);
  run_passes(reader, {judged.ports, repairs.slices}, passes, settings);
  if (!passes.front()->judge().roles_are_ambiguous())
    return conclude(std::move(begun), *passes.front(), repairs, settings);
  begun.warnings.emplace_back(kAmbiguousRoles);
  return conclude(std::move(begun), *passes.back(), repairs, without_at(settings));
}

// A clean capture is read once. If the first pass casts doubt on what the start of the files showed, they are surveyed
// to their end, and judged again if that changes the repairs.
Result analyze_files(Result begun, CaptureReader reader, CaptureRepairs repairs, const AnalysisSettings& settings) {
  const JudgeSettings judged = judge_settings_of(settings);
  const auto judge_files = [&](bool is_thorough) {
    std::array passes{std::make_unique<AnalysisPass>(judged, repairs, is_thorough)};
    run_passes(reader, {judged.ports, repairs.slices}, passes, settings);
    return std::move(passes.front());
  };
  std::unique_ptr<AnalysisPass> pass = judge_files(false);
  if (pass->judge().roles_are_ambiguous()) {
    pass.reset();
    begun.warnings.emplace_back(kAmbiguousRoles);
    return analyze(std::move(begun), without_at(settings));
  }
  const bool missed_copies = pass->may_have_missed_copies();
  const bool is_in_doubt = pass->judge().has_conditional_findings() || !reader.is_in_time_order() ||
                           (reader.log().sorted_frames > 0 && !repairs.needs_sorting) || pass->notes().has_margins() ||
                           !pass->judge().silent_responders().empty();
  CaptureRepairs better = is_in_doubt && !repairs.saw_whole_capture ? survey_whole(settings.captures, judged) : repairs;
  if (!is_interrupted() && (missed_copies || !better.is_same_repair(repairs))) {
    pass.reset();
    repairs = std::move(better);
    reader = repairs.open(settings.captures, judged.ports);
    pass = judge_files(missed_copies);
  }
  return conclude(std::move(begun), *pass, repairs, settings);
}

}  // namespace

UdpPorts udp_ports_of(const DeviceFile* device, std::optional<std::uint16_t> chosen) {
  if (!chosen && device != nullptr) chosen = device->lab.udp_port;
  return chosen ? UdpPorts::only(*chosen) : UdpPorts{};
}

JudgeSettings capture_judge_settings(CapturePoint capture_point, const DeviceFile* device) {
  JudgeSettings settings{.capture_point = capture_point, .ports = udp_ports_of(device), .port_skew = kUsualPortSkew};
  if (device == nullptr) return settings;
  settings.dscp = device->lab.dscp;
  settings.port_skew = device->lab.port_skew.value_or(kUsualPortSkew);
  // Claims and timing are one device's, and without --at both ends are judged.
  if (capture_point == CapturePoint::kAnywhere) return settings;
  if (device->names_capabilities) settings.claims = device->claims;
  settings.timing = device->lab.timing;
  settings.device_addresses = device->lab.named_addresses;
  return settings;
}

Result analyze(Result begun, const AnalysisSettings& settings) {
  if (settings.device != nullptr && settings.device->switch_lab) {
    if (settings.live) throw InputError("a switch is judged from capture files, not --live");
    return switches::analyze(std::move(begun), settings);
  }
  CaptureReader reader =
      settings.live ? open_live_capture(settings.captures.front(), *settings.live) : CaptureReader(settings.captures);
  if (settings.on_progress) settings.on_progress({});
  const JudgeSettings judged = judge_settings_of(settings);
  CaptureRepairs repairs = survey_start(reader, judged);
  repairs.apply_to(reader, judged.ports);
  if (!reader.share_read()) return analyze_stream(std::move(begun), reader, repairs, settings);
  return analyze_files(std::move(begun), std::move(reader), std::move(repairs), settings);
}

}  // namespace mrcheck
