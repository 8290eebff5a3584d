#include "harness/recorder/recording_judge.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "harness/recorder/coverage_json.h"
#include "harness/recorder/event_json.h"
#include "harness/recorder/event_line.h"
#include "harness/recorder/foreign_payload.h"
#include "harness/recorder/json_lines.h"
#include "traffic/capture/reader.h"

namespace mrcheck {
namespace {

// By Direction: unknown, to the device, from it.
constexpr std::string_view kDirections = "?tf";

std::string begin_line(const JudgeSettings& settings, const std::optional<DeclaredLimits>& limits) {
  JsonOut out;
  out.key("event").text("begin");
  out.member("settings", settings);
  out.member("limits", limits);
  return out.dump() + '\n';
}

// `before` is the number of frames that have been read.
void read_burst(const JsonIn& burst, CaptureReader& reader, std::uint64_t before, const EventSink& sink) {
  std::map<std::uint64_t, Injected> faults;
  for (const JsonIn& item : burst["faults"].items()) faults[item["frame"].integer()] = item["fault"].as<Injected>();
  for (const char letter : burst["directions"].text()) {
    const std::size_t direction = kDirections.find(letter);
    if (direction == std::string_view::npos) burst["directions"].fail("expected only the letters t and f");
    const CapturedFrame* frame = reader.next();
    if (frame == nullptr) burst.fail("the capture has fewer frames than were judged");
    if (!is_plausible(frame->time)) burst.fail("the capture has a time that no run gives");
    const auto fault = faults.find(++before);
    sink.frame({.time = frame->time,
                .bytes = frame->bytes,
                .wire_length = static_cast<std::uint32_t>(frame->wire_length),
                .port = frame->port,
                .direction = static_cast<Direction>(direction),
                .fault = fault == faults.end() ? Injected::kNone : fault->second});
  }
}

}  // namespace

void RecordingJudge::record(std::uint64_t max_frames) {
  max_frames_ = max_frames;
  if (max_frames > 0) events_ = begin_line(settings_, limits_);
  packer_.emplace();
}

void RecordingJudge::count_coverage(const DeclaredLimits& limits) {
  limits_ = limits;
  judge_.count_coverage(limits);
}

void RecordingJudge::add_line(const std::string& line) {
  if (events_.empty()) return;
  events_.append(line).push_back('\n');
  if (events_.size() > kMaxEventBytes) events_ = std::string();
}

void RecordingJudge::pack(const FrameEvent& event, const DecodedFrame& frame) {
  if (frame.view.protocol() == Protocol::kMrc || event.direction != Direction::kFromDevice) {
    packer_->add(event, frame);
  } else {
    const Bytes bytes = without_foreign_payload(frame.view);
    FrameEvent blanked = event;
    blanked.bytes = bytes;
    packer_->add(blanked, DecodedFrame(bytes, event.wire_length, event.link, settings_.ports));
  }
  if (packer_->size() > kMaxEventBytes) packer_.reset();
}

FrameView RecordingJudge::observe(FrameEvent event) {
  event.id = {++frames_};
  if (frames_ > max_frames_) events_.clear();
  if (!events_.empty()) {
    directions_ += kDirections[index_of(event.direction)];
    if (event.fault != Injected::kNone) faults_.emplace_back(frames_, event.fault);
  }
  const DecodedFrame frame(event.bytes, event.wire_length, event.link, settings_.ports);
  if (frame.view.protocol() == Protocol::kMrc) ++mrc_frames_;
  if (packer_) pack(event, frame);
  judge_.observe(event, frame);
  stalls_.observe(event);
  return frame.view;
}

void RecordingJudge::end_burst() {
  if (directions_.empty()) return;
  JsonOut out;
  out.key("event").text("frames");
  out.member("directions", std::exchange(directions_, {}));
  const JsonOut faults = out.key("faults").list();
  for (const auto& [frame, fault] : std::exchange(faults_, {})) {
    const JsonOut item = faults.item();
    item.member("frame", frame);
    item.member("fault", fault);
  }
  add_line(out.dump());
}

void RecordingJudge::observe(const HostEvent& event) {
  if (packer_ || !events_.empty()) {
    const std::string line = event_line(event);
    end_burst();
    add_line(line);
    if (packer_) packer_->add(line);
    if (packer_ && packer_->size() > kMaxEventBytes) packer_.reset();
  }
  judge_.observe(event);
  stalls_.observe(event, judge_.findings());
}

void RecordingJudge::finish(Time end) {
  end_burst();
  if (events_.empty() && packer_) events_ = begin_line(settings_, limits_) + packer_->take_lines();
  packer_.reset();
  add_line(R"({"event":"end","time_ns":)" + json_text(end) + "}");
  judge_.finish(end);
  after_stall_ = stalls_.finish(end, judge_.findings());
}

void RecordingJudge::report_to(CaseOutcome& outcome) {
  outcome.findings = findings();
  outcome.fails_without_timing = stalls_.fails_anyway();
  outcome.readings = readings();
  outcome.coverage = judge_.coverage();
  outcome.windows = judge_.window_traces();
  outcome.result.frames = frames_;
  outcome.mrc_frames = mrc_frames_;
  outcome.evidence.judge = kName;
  outcome.evidence.events = take_events();
}

JudgeSettings read_judge_settings(const JsonIn& begin, const Claims& claims) {
  const JsonIn stored = begin["settings"];
  auto settings = stored.as<JudgeSettings>();
  if (settings.capture_point != CapturePoint::kRun || !settings.dscp || !settings.timing || !is_plausible(settings))
    stored.fail("no run has such settings");
  if (!settings.claims || settings.claims->capabilities != claims.capabilities)
    stored.fail("these are not the capabilities that the device claims");
  return settings;
}

Time read_events(JsonLines& events, const std::string& capture, UdpPorts ports, const EventSink& sink) {
  std::uint64_t frames = 0;
  bool is_configured = false;
  const auto require_network = [&] {
    if (!is_configured) throw JsonError("expected network_configured");
  };
  const EventSink counting{[&](const FrameEvent& event) {
                             require_network();
                             ++frames;
                             sink.frame(event);
                           },
                           [&](const HostEvent& event) {
                             is_configured = is_configured || std::holds_alternative<NetworkConfigured>(event.what);
                             require_network();
                             sink.host(event);
                           }};
  std::optional<CaptureReader> reader;
  std::optional<EventUnpacker> unpacker;
  const auto opened = [&]() -> CaptureReader& { return reader ? *reader : reader.emplace(std::vector{capture}); };
  for (;;) {
    const JsonIn line = events.next();
    const std::string& kind = line["event"].text();
    if (kind == "frames") {
      read_burst(line, opened(), frames, counting);
    } else if (kind == "packed") {
      (unpacker ? *unpacker : unpacker.emplace(ports)).unpack(line, counting);
    } else if (kind != "end") {
      counting.host(line.as<HostEvent>());
    } else {
      require_network();
      if (!unpacker && opened().next() != nullptr) line.fail("the capture has more frames than were judged");
      const auto time = line["time_ns"].as<Time>();
      if (!is_plausible(time)) line.fail("no run gives such a time");
      return time;
    }
  }
}

void replay_endpoint(JsonLines& events, const std::string& capture, const Claims& claims, CaseOutcome& outcome) {
  const JsonIn begin = events.next();
  const JudgeSettings settings = read_judge_settings(begin, claims);
  RecordingJudge judge(settings);
  if (const auto limits = begin.find("limits")) judge.count_coverage(limits->as<DeclaredLimits>());
  // Packed events stand in for the capture. It is what a reviewer opens, so it must show the frames that are judged.
  std::optional<CaptureReader> shown;
  if (std::filesystem::is_regular_file(capture)) shown.emplace(std::vector{capture});
  const auto on_frame = [&](const FrameEvent& event) {
    const bool is_mrc = judge.observe(event).protocol() == Protocol::kMrc;
    if (judge.frames() <= outcome.frames_before_capture || !shown) return;
    const CapturedFrame* frame = shown->next();
    // The payload of any other frame is erased.
    const bool is_same =
        frame != nullptr && (is_mrc ? std::ranges::equal(frame->bytes, event.bytes)
                                    : FrameView(frame->bytes, settings.ports).protocol() != Protocol::kMrc);
    if (!is_same) throw JsonError("the capture does not hold the frames that were judged");
  };
  const EventSink sink{on_frame, [&](const HostEvent& event) { judge.observe(event); }};
  judge.finish(read_events(events, capture, settings.ports, sink));
  if (shown && shown->next() != nullptr) throw JsonError("the capture has more frames than were judged");
  judge.report_to(outcome);
}

}  // namespace mrcheck
