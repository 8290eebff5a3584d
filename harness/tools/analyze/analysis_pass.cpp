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

// Time stamps may be equal, and a frame may have come too late to be sorted. The judge's time only rises.
[[gnu::always_inline]] inline void AnalysisPass::prepare(DeferredFrame& next, const CapturedFrame& frame,
                                                         const DecodedFrame& decoded) {
  next.decoded = &decoded;
  next.time = latest_ = std::max(latest_ + 1ns, frame.time);
  next.id = id_of(frame);
  next.wire_length = frame.wire_length;
  next.port = frame.port;
  next.link = frame.link;
}

void AnalysisPass::give_to_judge(const CapturedFrame& frame, const DecodedFrame& decoded, Sighting sighting) {
  statistics_.count_mrc(1);
  if (decoded.icrc.status == IcrcStatus::kAbsent) statistics_.count_if_cut(frame, decoded.view);
  if (sighting != Sighting::kFirst) statistics_.count_repeat();
  if (sighting == Sighting::kRepeat) return;
  std::optional<DecodedFrame> doubtful;
  if (sighting != Sighting::kFirst) {
    doubtful = decoded;
    doubtful->may_be_repeat = true;
    doubtful->is_altered = sighting == Sighting::kAltered;
  }
  DeferredFrame next;
  prepare(next, frame, doubtful ? *doubtful : decoded);
  if (!judge_.observe(next.event(), *next.decoded) && !refusal_) refuse(frame, judge_.findings().first_doubt());
  if (doubtful) judge_.catch_up();
}

void AnalysisPass::take_sighting(const CapturedFrame& frame, const DecodedFrame& decoded, Sighting sighting) {
  if (sighting == Sighting::kUnsettled || surveyed_.bytes > 0) return add_to_survey(frame, decoded, sighting);
  give_to_judge(frame, decoded, sighting);
}

// This is the part of the work that threads cannot share, so ordinary frames go to the judge many at a time.
std::size_t AnalysisPass::take_run(std::span<const CapturedFrame> frames, std::span<const DecodedFrame> decoded) {
  const std::size_t most = std::min(frames.size(), run_.size());
  std::size_t count = 0;
  Sighting sighting = Sighting::kFirst;
  for (; count < most && decoded[count].icrc.status != IcrcStatus::kAbsent; ++count) {
    __builtin_prefetch(bytes_beyond(&decoded[count].summary, kLookAhead * sizeof(DecodedFrame)));
    sighting = repeats_.classify(decoded[count], frames[count].time);
    if (sighting != Sighting::kFirst) break;
    prepare(run_[count], frames[count], decoded[count]);
  }
  if (const std::size_t judged = judge_.observe(std::span(run_).first(count)); judged < count) {
    statistics_.count_mrc(judged + 1);
    latest_ = run_[judged].time;
    refuse(frames[judged], judge_.findings().first_doubt());
    return judged + 1;
  }
  statistics_.count_mrc(count);
  if (sighting == Sighting::kFirst) return count;
  take_sighting(frames[count], decoded[count], sighting);
  return count + 1;
}

void AnalysisPass::take_one(const CapturedFrame& frame, const DecodedFrame& decoded) {
  if (decoded.view.protocol() != Protocol::kMrc) {
    statistics_.count_foreign(frame, decoded.view);
    return coverage_.count_other(frame);
  }
  if (is_opening_) return add_to_opening(frame, decoded);
  take_sighting(frame, decoded, repeats_.classify(decoded, frame.time));
  if (is_fallback_ && judge_.connection_count() > kMaxFallbackConnections) {
    refuse(frame, fmt::format("a stream that does not fit --at is followed for {} connections; leave --at out",
                              kMaxFallbackConnections));
  }
}

bool AnalysisPass::take(std::span<const CapturedFrame> frames, std::span<const DecodedFrame> decoded) {
  std::size_t taken = 0;
  while (taken < frames.size() && !refusal_) {
    const bool is_near_limit = is_fallback_ && judge_.connection_count() + run_.size() > kMaxFallbackConnections;
    if (decoded[taken].icrc.status == IcrcStatus::kAbsent || is_opening_ || surveyed_.bytes > 0 || is_near_limit) {
      take_one(frames[taken], decoded[taken]);
      ++taken;
    } else {
      taken += take_run(frames.subspan(taken), decoded.subspan(taken));
    }
  }
  coverage_.add(frames.first(taken));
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
  for (const HeldFrame& held : opening_.frames)
    take_sighting(held.frame, held.copy.decoded, repeats_.classify(held.copy.decoded, held.frame.time));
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
