#include "harness/tools/interop/direct_pairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "harness/run/verdicts.h"
#include "harness/tools/analyze/analysis.h"
#include "harness/tools/interop/pairing.h"
#include "reports/text/wording.h"
#include "spec/base/random.h"
#include "traffic/capture/reader.h"
#include "traffic/os/interrupt.h"

namespace mrcheck::interop {
namespace {

DeviceResult identify(DirectEnd& end) {
  try {
    const DutInfo facts = end.process.facts();
    DeviceResult device = describe(end.file);
    if (!facts.vendor.empty()) device.vendor = facts.vendor;
    if (!facts.model.empty()) device.model = facts.model;
    if (!facts.firmware.empty()) device.firmware = facts.firmware;
    device.serial = facts.serial;
    device.simulated = facts.simulated;
    return device;
  } catch (const AdapterFault& fault) {
    throw InputError(fmt::format("{}: {}", end.file.name, fault.what()));
  }
}

struct TappedFrame {
  std::size_t from = 0;  // places among the devices
  std::size_t to = 0;
  bool is_request = false;
};

// Of the frames that findings name, those that pass between two of the devices.
std::map<std::uint64_t, TappedFrame> find_senders(const Result& analysis, const std::vector<DeviceFile>& devices,
                                                  const std::string& capture, bool& shows_devices) {
  const auto place_of = [&](const IpAddress& address) -> std::size_t {
    return std::ranges::find(devices, address, direct_address) - devices.begin();
  };
  std::uint64_t last = 0;
  for (const FindingResult& finding : analysis.findings) last = std::max(last, finding.frame.value_or(0));
  std::map<std::uint64_t, TappedFrame> found;
  const UdpPorts ports = udp_ports_of(&devices.front());
  CaptureReader reader({capture});
  while (const CapturedFrame* frame = reader.next()) {
    if (shows_devices && frame->number > last) break;
    const FrameView view(frame->decodable ? frame->bytes : ByteSpan{}, frame->wire_length, frame->link, ports);
    if (view.protocol() != Protocol::kMrc) continue;
    const TappedFrame tapped{place_of(view.source()), place_of(view.destination()), view.is_request()};
    if (std::max(tapped.from, tapped.to) == devices.size() || tapped.from == tapped.to) continue;
    shows_devices = true;
    if (std::ranges::count(analysis.findings, std::optional(frame->number), &FindingResult::frame) > 0)
      found[frame->number] = tapped;
  }
  return found;
}

void withhold_passes(Result& result, const std::string& reason) {
  result.warnings.push_back(reason);
  for (InteropCell& cell : result.interop->cells) {
    if (cell.verdict != Verdict::kPass && cell.verdict != Verdict::kWarn) continue;
    cell.verdict = Verdict::kInconclusive;
    cell.reason = fmt::format("The transfer succeeded, but {}.", reason);
  }
}

Result analyze_taps(const std::vector<DeviceFile>& devices, const std::vector<std::string>& captures) {
  return analyze(begin_result("analyze", ""), {.captures = captures, .udp_port = devices.front().lab.udp_port});
}

void add_diagnosis(Result& result, const Result& analysis, const std::vector<std::string>& captures) {
  result.paths = analysis.paths;
  result.suspects = analysis.suspects;
  for (SuspectResult& suspect : result.suspects) {
    suspect.capture = joined(captures);
    // It would count the frames of all the files.
    if (captures.size() > 1) suspect.frame.reset();
  }
  result.charts = analysis.charts;
}

// An analysis knows only addresses.
void name_lanes(FindingResult& finding, const std::vector<DeviceFile>& devices) {
  if (!finding.context) return;
  for (std::string& lane : finding.context->lanes) {
    for (const DeviceFile& device : devices) {
      if (lane == to_string(direct_address(device))) lane = device.name;
    }
  }
}

// False if the capture does not show the devices.
bool add_tap(Result& result, const std::vector<DeviceFile>& devices, const std::string& capture,
             const Result& analysis) {
  bool shows_devices = false;
  const std::map<std::uint64_t, TappedFrame> senders = find_senders(analysis, devices, capture, shows_devices);
  if (!shows_devices) {
    withhold_passes(result, capture + " holds no MRC frame between the devices");
    return false;
  }
  result.setup.emplace_back("tap", fmt::format("{}, frames: {}", capture, frames_line(analysis.frames)));
  result.frames.total += analysis.frames.total;
  result.frames.mrc += analysis.frames.mrc;
  std::ranges::copy(analysis.warnings, std::back_inserter(result.warnings));
  for (std::size_t i = 0; i < analysis.requirements.size(); ++i) {
    RequirementResult& row = result.requirements[i];
    const RequirementResult& seen = analysis.requirements[i];
    if (seen.verdict > row.verdict) row.reason = seen.reason;
    row.verdict = combine(row.verdict, seen.verdict);
    row.exercised += seen.exercised;
  }
  for (FindingResult finding : analysis.findings) {
    name_lanes(finding, devices);
    const auto sender = senders.find(finding.frame.value_or(0));
    if (sender != senders.end()) {
      const auto [from, to, is_request] = sender->second;
      finding.device = devices[from].name;
      for (InteropCell& cell : result.interop->cells) {
        if (cell.requester != (is_request ? from : to) || cell.responder != (is_request ? to : from)) continue;
        add_breach(cell, {is_request ? kRequesterSide : kResponderSide, finding.requirement, finding.severity,
                          fmt::format("{} (frame {} of {})", finding.message, sender->first, capture)});
        update_verdict(cell);
      }
    } else if (finding.severity == Severity::kFail) {
      withhold_passes(result, fmt::format("{} shows a breach of {} that cannot be put down to either device", capture,
                                          finding.requirement));
    }
    result.findings.push_back(std::move(finding));
  }
  if (analysis.verdict == Verdict::kInconclusive) withhold_passes(result, capture + ": " + analysis.reason);
  return true;
}

}  // namespace

Result run_direct_pairs(Result result, const std::vector<DeviceFile>& devices, const DirectSettings& settings,
                        const std::function<void(std::size_t)>& progress) {
  std::deque<DirectEnd> ends;
  for (const DeviceFile& device : devices) {
    ends.emplace_back(device);
    const auto first = std::ranges::find(devices, direct_address(device), direct_address);
    if (&*first == &device) continue;
    throw InputError(fmt::format("{} and {} have the same address, {}; give each its own under 'lab: device'",
                                 first->name, device.name, to_string(direct_address(device))));
  }
  InteropResult& matrix = result.interop.emplace();
  for (DirectEnd& end : ends)
    unless_interrupted([&] { return identify(end); }, matrix.devices.emplace_back(describe(end.file)));
  result.setup.emplace_back("network", "the lab's own, with the tester off the path");
  if (settings.fault != nullptr) std::ranges::copy(settings.fault->setup, std::back_inserter(result.setup));
  for (RequirementResult& row : result.requirements) row.reason = "no tap showed the situation that it governs";

  const auto run_pair = [&](InteropCell& cell) {
    const std::size_t requester = cell.requester;
    const std::size_t responder = cell.responder;
    const std::string id = fmt::format("{}-to-{}/direct", device_letter(requester), device_letter(responder));
    const auto transfer = [&] {
      return run_direct_transfer(ends[requester], ends[responder], settings, derive_seed(*result.seed, id));
    };
    TestResult finished;
    if (!unless_interrupted(transfer, finished)) return false;
    TestResult& row = result.tests.emplace_back(std::move(finished));
    row.id = id;
    row.purpose =
        fmt::format("{} sends WriteIMMs of {} bytes to {} on {} for {}.", devices[requester].name, settings.message,
                    devices[responder].name, counted(settings.qps, "QP"), to_string(settings.time));
    cell.tests = {id};
    cell.verdict = row.verdict;
    cell.reason = row.reason.empty() ? "" : fmt::format("In the transfer, {}.", row.reason);
    cell.clashes = clashes_between(declared_traits(devices[requester]), declared_traits(devices[responder]));
    update_verdict(cell);
    return true;
  };
  if (!fill_matrix(matrix, run_pair, progress)) result.interrupted = true;
  conclude_matrix(result);
  return result;
}

void judge_taps(Result& result, const std::vector<DeviceFile>& devices, const std::vector<std::string>& captures) {
  const auto attempt = [&](const std::string& name, const auto& work) {
    try {
      if (!is_interrupted()) work();
      if (!is_interrupted()) return;
      result.interrupted = true;
      withhold_passes(result, "a signal came before " + name + " was judged to its end");
    } catch (const CaptureError& error) {
      withhold_passes(result, error.what());
    }
  };
  std::vector<std::string> usable;
  for (const std::string& capture : captures) {
    attempt(capture, [&] {
      const Result analysis = analyze_taps(devices, {capture});
      if (!add_tap(result, devices, capture, analysis)) return;
      usable.push_back(capture);
      add_diagnosis(result, analysis, {capture});
    });
  }
  if (usable.size() > 1) attempt(joined(usable), [&] { add_diagnosis(result, analyze_taps(devices, usable), usable); });
  conclude_matrix(result);
}

}  // namespace mrcheck::interop
