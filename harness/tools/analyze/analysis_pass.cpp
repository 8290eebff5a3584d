#include "harness/tools/analyze/analysis_pass.h"

#include <fmt/format.h>

#include <algorithm>

#include "spec/base/prefetch.h"

namespace mrcheck {
namespace {

constexpr std::size_t kLookAhead = 16;

constexpr std::size_t kMaxHeldFrames = 2048;
constexpr std::size_t kMaxHeldBytes = std::size_t{2} << 20;
constexpr std::size_t kMaxFallbackConnections = 2048;

FrameId id_of(const CapturedFrame& frame) { return {frame.number, static_cast<std::uint32_t>(frame.file)}; }

}  // namespace

AnalysisPass::AnalysisPass(const JudgeSettings& settings, const CaptureRepairs& repairs, bool is_thorough)
    : repairs_(repairs),
      capture_point_(settings.capture_point),
      judge_(repairs.clocks.loosened(settings)),
      statistics_(settings.ports),
      repeats_(settings, is_thorough) {
  if (repairs.clocks.uncertainty > Duration{} || !repairs.clocks.offsets.empty()) judge_.allow_skew_on_one_port();
  judge_.use_lanes();
}

[[gnu::cold]] bool AnalysisPass::observe_doubtful(const FrameEvent& event, const DecodedFrame& decoded, Sighting sighting) {
  DecodedFrame marked = decoded;
  marked.may_be_repeat = true;
  marked.is_altered = sighting == Sighting::kAltered;
  const bool has_room = judge_.observe(event, marked);
  judge_.catch_up();
  return has_room;
}

[[gnu::always_inline]] inline void AnalysisPass::give_to_judge(const CapturedFrame& frame, const DecodedFrame& decoded,
                                                               Sighting sighting) {
  statistics_.count_mrc();
  if (decoded.icrc.status == IcrcStatus::kAbsent) [[unlikely]]
    statistics_.count_if_cut(frame, decoded.view);
  if (sighting != Sighting::kFirst) [[unlikely]] {
    statistics_.count_repeat();
    if (sighting == Sighting::kRepeat) return;
  }
  // Time stamps may be equal, and a frame may have come too late to be sorted. The judge's time only rises.
  latest_ = std::max(latest_ + 1ns, frame.time);
  const FrameEvent event{.time = latest_,
                         .bytes = frame.bytes,
                         .wire_length = static_cast<std::uint32_t>(frame.wire_length),
                         .id = id_of(frame),
                         .port = frame.port,
                         .link = frame.link};
  const bool has_room = sighting == Sighting::kFirst ? judge_.observe(event, decoded)
                                                     : observe_doubtful(event, decoded, sighting);
  if (!has_room && !refusal_) [[unlikely]]
    refuse(frame, judge_.findings().first_doubt());
}

[[gnu::always_inline]] inline void AnalysisPass::filter_repeats(const CapturedFrame& frame,
                                                                const DecodedFrame& decoded) {
  const Sighting sighting = repeats_.classify(decoded, frame.time);
  if (sighting == Sighting::kUnsettled || surveyed_.bytes > 0) return add_to_survey(frame, decoded, sighting);
  give_to_judge(frame, decoded, sighting);
}

bool AnalysisPass::take(std::span<const CapturedFrame> frames, std::span<const DecodedFrame> decoded) {
  coverage_.add(frames);
  for (std::size_t i = 0; i < frames.size() && !refusal_; ++i) {
    __builtin_prefetch(bytes_beyond(&decoded[i].summary, kLookAhead * sizeof(DecodedFrame)));
    if (decoded[i].view.protocol() != Protocol::kMrc) {
      statistics_.count_foreign(frames[i], decoded[i].view);
      coverage_.count_other(frames[i]);
    } else if (is_opening_) {
      add_to_opening(frames[i], decoded[i]);
    } else {
      filter_repeats(frames[i], decoded[i]);
      if (is_fallback_ && judge_.connection_count() > kMaxFallbackConnections) {
        refuse(frames[i], fmt::format("a stream that does not fit --at is followed for {} connections; leave --at out",
                                      kMaxFallbackConnections));
      }
    }
  }
  return !refusal_;
}

void AnalysisPass::refuse(const CapturedFrame& frame, std::string cause) {
  refusal_ = {id_of(frame), std::move(cause)};
}

AnalysisPass::HeldFrame::HeldFrame(const CapturedFrame& captured, const DecodedFrame& decoded, Sighting seen_as)
    : copy(decoded), frame(captured), sighting(seen_as) {
  frame.bytes = copy.bytes;
}

void AnalysisPass::HeldFrames::clear() {
  frames.clear();
  bytes = 0;
}

void AnalysisPass::HeldFrames::add(const CapturedFrame& frame, const DecodedFrame& decoded, Sighting sighting) {
  frames.emplace_back(frame, decoded, sighting);
  bytes += frame.bytes.size();
}

bool AnalysisPass::HeldFrames::is_full() const { return frames.size() == kMaxHeldFrames || bytes >= kMaxHeldBytes; }

void AnalysisPass::add_to_opening(const CapturedFrame& frame, const DecodedFrame& decoded) {
  judge_.foresee(decoded, frame.time);
  opening_.add(frame, decoded, repeats_.classify(decoded, frame.time));
  if (opening_.is_full()) release_opening();
}

void AnalysisPass::release_opening() {
  is_opening_ = false;
  repeats_.rewind();
  for (const HeldFrame& held : opening_.frames) filter_repeats(held.frame, held.copy.decoded);
  judge_.catch_up();
  opening_.clear();
}

void AnalysisPass::add_to_survey(const CapturedFrame& frame, const DecodedFrame& decoded, Sighting sighting) {
  survey_.note(decoded, sighting);
  surveyed_.add(frame, decoded, sighting);
  if (surveyed_.is_full()) release_survey();
}

void AnalysisPass::release_survey() {
  survey_.conclude();
  for (HeldFrame& held : surveyed_.frames) {
    if (held.sighting == Sighting::kUnsettled)
      held.sighting = survey_.explains(held.copy.decoded) ? Sighting::kDoubtful : Sighting::kFirst;
    give_to_judge(held.frame, held.copy.decoded, held.sighting);
  }
  judge_.catch_up();
  surveyed_.clear();
}

void AnalysisPass::finish(const CaptureLog& log) {
  if (is_opening_) release_opening();
  release_survey();
  notes_.emplace(log, repairs_, statistics_, coverage_, repeats_, capture_point_);
  judge_.finish(latest_, notes_->gaps());
}

}  // namespace mrcheck
