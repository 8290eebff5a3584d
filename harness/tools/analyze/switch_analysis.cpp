#include "harness/tools/analyze/switch_analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

#include "harness/benches/switch/switch_run.h"
#include "harness/device/switch_file.h"
#include "harness/input/scratch_folder.h"
#include "harness/tools/analyze/capture_notes.h"
#include "harness/tools/analyze/capture_verdicts.h"
#include "harness/tools/analyze/switch_survey.h"
#include "reports/text/wording.h"
#include "spec/judge/endpoint/repeat_filter.h"
#include "spec/judge/switch/capture_judge.h"
#include "traffic/capture/reader.h"

namespace mrcheck::switches {
namespace {

// A smaller offset between two clocks may just be the switch's latency.
constexpr Duration kNotableOffset = 5ms;

// Copies each capture that is no regular file into the temporary folder, for as long as this lives, so that
// a pipe can be read more than once.
class StoredStreams {
 public:
  // Throws CaptureError or InputError.
  explicit StoredStreams(const std::vector<std::string>& captures) : paths_(captures) {
    if (std::ranges::count(captures, "-") > 1) throw CaptureError("standard input: it can be read only once");
    for (std::string& path : paths_) {
      std::error_code ignored;
      if (path != "-" && !std::filesystem::is_fifo(path, ignored)) continue;
      if (!folder_) folder_.emplace();
      const std::string copy = *folder_ / fmt::format("{}.stream", names_.size());
      const std::string& name = names_.emplace_back(copy, path == "-" ? "standard input" : path).second;
      std::ifstream named;
      if (path != "-") named.open(path, std::ios::binary);
      std::istream& stream = path == "-" ? std::cin : named;
      if (!stream) throw CaptureError(with_system_error(name));
      std::ofstream file(copy, std::ios::binary);
      for (std::vector<char> block(1 << 16); file && stream;) {
        stream.read(block.data(), static_cast<std::streamsize>(block.size()));
        file.write(block.data(), stream.gcount());
      }
      if (!file.flush()) throw InputError(with_system_error(name + " cannot be kept in the temporary folder (TMPDIR)"));
      path = copy;
    }
  }

  const std::vector<std::string>& paths() const { return paths_; }
  // The message with the streams' own names in the place of their copies'.
  std::string with_names(std::string message) const {
    for (const auto& [copy, name] : names_) {
      for (std::size_t at = 0; (at = message.find(copy, at)) != std::string::npos; at += name.size())
        message.replace(at, copy.size(), name);
    }
    return message;
  }

 private:
  std::optional<ScratchFolder> folder_;
  std::vector<std::string> paths_;
  std::vector<std::pair<std::string, std::string>> names_;  // of a copy, and of its stream
};

// One pass of the judge over the captures, as the survey has repaired them.
class JudgingPass {
 public:
  JudgingPass(const std::vector<std::string>& paths, const SwitchConfig& config, const CaptureSurvey& survey,
              SwitchCaptureFacts facts, bool has_all_frames)
      : facts_(std::move(facts)), judge_(config, facts_, has_all_frames), statistics_(facts_.mrc_ports) {
    CaptureReader reader(paths);
    reader.set_clock([&](const CapturedFrame& frame) { return survey.common_time(frame); });
    reader.set_sorting(Sorting::kWhenNeeded);
    while (const CapturedFrame* frame = reader.next()) take(*frame, survey);
    judge_.finish();
    log_ = reader.log();
    // The judge sorts its own window, so frames that the reader gave late are no loss unless they find no partner.
    if (judge_.gap().empty()) log_.sorted_frames += std::exchange(log_.late_frames, 0);
    notes_.emplace(log_, CaptureRepairs{}, statistics_, coverage_, RepeatFilter(JudgeSettings{}, false),
                   CapturePoint::kAnywhere);
  }

  const SwitchCaptureJudge& judge() const { return judge_; }
  const FrameStatistics& statistics() const { return statistics_; }
  const CaptureNotes& notes() const { return *notes_; }

  // What shows that the judge did not get every frame, if anything does.
  std::string gap() const {
    if (notes_->why_no_pass()) return *notes_->why_no_pass();
    if (unidentified_ > 0 || statistics_.cuts().before_bth.frames > 0)
      return "the snapshot length ends some frames before their BTH, so they cannot be told apart";
    if (!log_.losses.empty()) return log_.losses.front().cause + ", so the capture is not complete";
    return judge_.gap();
  }

 private:
  void take(CapturedFrame frame, const CaptureSurvey& survey) {
    const std::size_t recorded_length = survey.restore_length(frame);
    coverage_.add({&frame, 1});
    const FrameView view(frame.decodable ? frame.bytes : ByteSpan{}, frame.wire_length, frame.link, facts_.mrc_ports);
    if (view.protocol() == Protocol::kMrc) {
      statistics_.count_mrc(1);
      statistics_.count_if_cut(frame, view);
    } else {
      statistics_.count_foreign(frame, view);
      coverage_.count_other(frame);
    }
    auto placed = survey.packet_of(frame, recorded_length);
    if (!placed) return;
    // A frame that the capture cut before its BTH cannot be told from others of its flow.
    const IpPacket& packet = placed->first.packet;
    if (!packet.identity() && packet.bytes().size() < packet.size()) {
      ++unidentified_;
      return;
    }
    judge_.observe(std::move(placed->first), placed->second);
  }

  SwitchCaptureFacts facts_;
  SwitchCaptureJudge judge_;
  FrameStatistics statistics_;
  std::uint64_t unidentified_ = 0;
  Coverage coverage_;
  CaptureLog log_;
  std::optional<CaptureNotes> notes_;
};

void add_notes(Result& result, const JudgingPass& pass, const CaptureSurvey& survey) {
  CaptureNotes notes = pass.notes();
  if (survey.largest_offset() > kNotableOffset) {
    notes.note("clocks", "clocks aligned", CaptureNotes::Weight::kLimiting,
               fmt::format("the clocks of the captures differ by up to {}, going by the packets that crossed the "
                           "switch; that was corrected",
                           to_string(survey.largest_offset())));
  }
  for (const SwitchCaptureNote& note : pass.judge().notes()) {
    if (note.kind.empty()) {
      result.warnings.push_back(note.text);
    } else {
      notes.note(note.kind, note.brief, CaptureNotes::Weight::kLimiting, note.text);
    }
  }
  notes.add_to(result);
  pass.statistics().add_to(result);
}

void withhold_passes(Result& result, const Reservations& reservations) {
  for (const auto& [rule, reservation] : reservations) {
    RequirementResult& row = result.requirements[row_of(rule)];
    if (row.verdict != Verdict::kPass && row.verdict != Verdict::kNotTested) continue;
    row.verdict = reservation.is_doubt ? Verdict::kInconclusive : Verdict::kNotTested;
    row.reason = reservation.cause;
  }
}

// Empty if nothing stands against a pass.
std::string why_no_pass(const Result& result, const JudgingPass& pass, const std::string& gap) {
  if (result.frames.total == 0) return "the capture is empty";
  if (pass.notes().why_no_pass()) return *pass.notes().why_no_pass();
  if (pass.judge().paired_frames() == 0) {
    return "no packet was seen both entering and leaving the switch; either it forwards nothing, or the ingress "
           "capture is not the first, or the MAC addresses are wrong";
  }
  if (!gap.empty()) return gap;
  if (const std::string& doubt = pass.judge().findings().first_doubt(); !doubt.empty()) return doubt;
  return has_passed_a_must(result) ? "" : "no must for switches applies to the packets of the capture";
}

Result judge_files(Result result, const std::vector<std::string>& paths, const AnalysisSettings& settings) {
  const DeviceFile& device = *settings.device;
  const SwitchConfig& config = device.switch_lab->config;
  if (!is_sound(config)) throw InputError("the switch's configuration is not valid");
  const bool has_all_frames = settings.capture_point != CapturePoint::kAnywhere;
  const CaptureSurvey survey(paths, config);
  SwitchCaptureFacts facts = survey.facts();
  facts.mrc_ports = udp_ports_of(&device, settings.udp_port);
  facts.sees_everything = has_all_frames && survey.log().losses.empty();

  std::optional<JudgingPass> pass(std::in_place, paths, config, survey, facts, has_all_frames);
  const std::string gap = has_all_frames ? pass->gap() : "";
  if (!gap.empty() && std::exchange(facts.sees_everything, false))
    pass.emplace(paths, config, survey, facts, has_all_frames);

  result.captures = settings.captures;
  result.device = describe(device);
  result.setup = {{"taken at", has_all_frames ? "all ports of the switch" : "some ports of the switch"}};
  add_notes(result, *pass, survey);
  add_capture_findings(result, pass->judge().findings(), DeviceKind::kSwitch, &device.claims, settings);
  withhold_passes(result, pass->judge().reservations());
  add_standards(result);
  if (Tally(result.requirements).of(Verdict::kFail) > 0) {
    result.verdict = Verdict::kFail;
  } else if (result.reason = why_no_pass(result, *pass, gap); result.reason.empty()) {
    result.verdict = Verdict::kPass;
  }
  return result;
}

}  // namespace

Result analyze(Result begun, const AnalysisSettings& settings) {
  const StoredStreams streams(settings.captures);
  try {
    Result result = judge_files(std::move(begun), streams.paths(), settings);
    const auto rename = [&](std::string& text) { text = streams.with_names(std::move(text)); };
    rename(result.reason);
    std::ranges::for_each(result.warnings, rename);
    for (SurveyedPort& port : result.survey->ports) rename(port.name);
    for (SurveyNote& note : result.survey->notes) rename(note.text);
    return result;
  } catch (const CaptureError& error) {
    throw CaptureError(streams.with_names(error.what()));
  }
}

}  // namespace mrcheck::switches
