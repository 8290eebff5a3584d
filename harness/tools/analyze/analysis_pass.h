#pragma once

#include <array>
#include <deque>

#include "harness/tools/analyze/capture_notes.h"
#include "spec/judge/endpoint/decoded_frame.h"
#include "spec/judge/endpoint/deferred_frame.h"
#include "spec/judge/endpoint/judge.h"
#include "spec/judge/endpoint/repeat_filter.h"

namespace mrcheck {

// One pass over a capture of endpoints. It counts the frames, drops extra copies of a packet, and gives the rest to a
// Judge. Call take() with each batch of frames in order, then finish().
class AnalysisPass {
 public:
  // `repairs` outlives it. See RepeatFilter for `is_thorough`.
  AnalysisPass(const JudgeSettings& settings, const CaptureRepairs& repairs, bool is_thorough);

  // A fallback is needed only if the main pass turns out not to apply. It gets less memory, and stops no other pass.
  void set_fallback(bool is_fallback) { is_fallback_ = is_fallback; }
  bool is_fallback() const { return is_fallback_; }

  // take() comes between these two, and leaves most of the judging to `batch`. See LaneBatch.
  void open(LaneBatch& batch) { judge_.open(batch); }
  void close() { judge_.close(); }

  // `decoded` has an entry for each frame. False once the capture is past a limit; nothing more is taken then.
  bool take(std::span<const CapturedFrame> frames, std::span<const DecodedFrame> decoded);
  void finish(const CaptureLog& log);

  const Judge& judge() const { return judge_; }
  const FrameStatistics& statistics() const { return statistics_; }
  // Once it is finished.
  const CaptureNotes& notes() const { return *notes_; }
  bool may_have_missed_copies() const { return repeats_.may_have_missed_copies() && statistics_.repeats() > 0; }
  // The frame at which the capture went past a limit.
  struct Refusal {
    FrameId frame;
    std::string cause;
  };
  const std::optional<Refusal>& refusal() const { return refusal_; }

 private:
  struct HeldFrame {
    HeldFrame(const CapturedFrame& captured, const DecodedFrame& decoded, Sighting seen_as);

    FrameCopy copy;
    CapturedFrame frame;
    Sighting sighting;
  };
  // Copies of frames that can be judged only once later frames have been seen.
  struct HeldFrames {
    void add(const CapturedFrame& frame, const DecodedFrame& decoded, Sighting sighting);
    bool is_full() const;

    void clear();

    std::deque<HeldFrame> frames;
    std::size_t bytes = 0;
  };

  void add_to_opening(const CapturedFrame& frame, const DecodedFrame& decoded);
  void release_opening();
  void take_one(const CapturedFrame& frame, const DecodedFrame& decoded);
  // Takes the frames at the start that are MRC and have an iCRC, up to one that may be a repeat. Gives their number.
  std::size_t take_run(std::span<const CapturedFrame> frames, std::span<const DecodedFrame> decoded);
  void take_sighting(const CapturedFrame& frame, const DecodedFrame& decoded, Sighting sighting);
  void prepare(DeferredFrame& next, const CapturedFrame& frame, const DecodedFrame& decoded);
  void add_to_survey(const CapturedFrame& frame, const DecodedFrame& decoded, Sighting sighting);
  void release_survey();
  void give_to_judge(const CapturedFrame& frame, const DecodedFrame& decoded, Sighting sighting);
  void refuse(const CapturedFrame& frame, std::string cause);

  const CaptureRepairs& repairs_;
  CapturePoint capture_point_;
  Judge judge_;
  FrameStatistics statistics_;
  Coverage coverage_;
  std::optional<CaptureNotes> notes_;
  RepeatFilter repeats_;
  Time latest_ = Time::min();
  std::array<DeferredFrame, 64> run_;
  // The first MRC frames wait here until it is known whether the capture shows packets twice.
  HeldFrames opening_;
  bool is_opening_ = true;
  MirrorSurvey survey_;
  HeldFrames surveyed_;
  bool is_fallback_ = false;
  std::optional<Refusal> refusal_;
};

}  // namespace mrcheck
