#include "harness/tools/analyze/pass_runner.h"

#include <sched.h>

#include <algorithm>
#include <bit>
#include <deque>

#include "harness/tools/analyze/decoded_batch.h"
#include "harness/tools/analyze/pipeline.h"
#include "spec/judge/endpoint/lane_batch.h"
#include "traffic/capture/file_splitter.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {
namespace {

// One thread does best with a part that stays in its cache. Several do best if they seldom hand over.
constexpr std::size_t kPartFramesAlone = 2048;
constexpr std::size_t kPartFramesTogether = 8192;
constexpr std::size_t kSmallestPart = std::size_t{64} << 10;
constexpr std::size_t kLargestPart = std::size_t{4} << 20;

// For the frames that all the threads work on at one time.
constexpr std::size_t kMemoryForFrames = std::size_t{96} << 20;
constexpr std::size_t kMemoryForEachFrame = sizeof(CapturedFrame) + sizeof(DecodedFrame) + sizeof(DeferredFrame);

std::size_t available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

// What one thread reads, decodes and judges in one turn.
struct alignas(kCacheLine) Worker {
  Worker(const Decoding& decoding, std::size_t passes) : decoder(decoding.ports, decoding.slices), lanes(passes) {}

  CaptureDecoder decoder;
  std::vector<LaneBatch> lanes;  // one for each pass
  std::size_t open_lanes = 0;
  // From the reader itself.
  std::vector<DecodedBatch> batches;
  std::size_t filled_batches = 0;
  std::size_t decoded_batches = 0;
  // From a splitter.
  FilePart part;
  bool has_part = false;
  std::vector<DecodedFrame> decoded;
};

class PassRunner {
 public:
  PassRunner(CaptureReader& source, const Decoding& decoding, std::span<const std::unique_ptr<AnalysisPass>> passes,
             const AnalysisSettings& settings)
      : source_(source), passes_(passes), settings_(settings) {
    const std::size_t threads = settings.live ? 1 : settings.jobs != 0 ? settings.jobs : available_cores();
    while (workers_.size() < threads) workers_.emplace_back(decoding, passes.size());
  }

  // A file is split wherever it can be. Where that soon fails again and again, it is tried ever more seldom.
  void run() {
    constexpr std::uint64_t kWorthSplitting = std::uint64_t{4} << 20;
    for (std::uint64_t patience = 0; read_in_turns(progress_.bytes + patience);) {
      const std::uint64_t before = progress_.bytes;
      if (!read_side_by_side()) break;
      patience = progress_.bytes - before >= kWorthSplitting ? 0 : std::max(2 * patience, kWorthSplitting / 16);
    }
    source_.check_still_whole();
    for (const auto& pass : passes_) pass->finish(source_.log());
  }

 private:
  // Up to where the file can be split, but at least up to `until` bytes. False if the work has ended.
  bool read_in_turns(std::uint64_t until) {
    // One thread does best with little at a time. Among several, the judge's state moves from core to core each turn.
    const std::size_t room =
        workers_.size() == 1 ? 0 : std::min(std::size_t{8} << 20, kMemoryForFrames / workers_.size());
    std::uint64_t bytes = progress_.bytes;
    bool has_more = true;
    const auto decode = [&](Worker& worker) {
      while (worker.decoded_batches < worker.filled_batches)
        worker.batches[worker.decoded_batches++].decode(worker.decoder);
    };
    const auto fetch = [&](Worker& worker) {
      worker.filled_batches = worker.decoded_batches = 0;
      for (std::size_t taken = 0; taken <= room;) {
        if (worker.filled_batches == worker.batches.size()) worker.batches.emplace_back();
        DecodedBatch& batch = worker.batches[worker.filled_batches];
        has_more = batch.read(source_);
        if (!has_more) return false;
        ++worker.filled_batches;
        if (batch.prefetches_next()) decode(worker);
        taken += batch.footprint();
        bytes += FrameBatch::kUsualBytes;
        if (bytes > until && source_.can_split()) return false;
      }
      worker.batches.resize(worker.filled_batches);
      return true;
    };
    const auto route = [&](Worker& worker) {
      return hand_over(worker, [&] {
        for (const DecodedBatch& batch : std::span(worker.batches).first(worker.filled_batches))
          take(batch.frames(), batch.decoded(), batch.bytes(), batch.share_read());
      });
    };
    run_stages(fetch, decode, route);
    return has_more && goes_on_;
  }

  // Up to the first record that is not plain. False if the work has ended.
  bool read_side_by_side() {
    const std::size_t frame_size = progress_.bytes / progress_.frames + 16;
    const std::size_t frames = std::min(workers_.size() == 1 ? kPartFramesAlone : kPartFramesTogether,
                                        kMemoryForFrames / workers_.size() / (frame_size + 2 * kMemoryForEachFrame));
    const std::size_t bytes = std::bit_floor(std::clamp(frames * frame_size, kSmallestPart, kLargestPart));
    // The frames may get shorter. If they get much shorter, the part ends early, and the sizes are worked out anew.
    const std::size_t max_frames = 2 * bytes / frame_size + 64;
    const std::unique_ptr<FileSplitter> splitter = source_.split();
    const auto claim = [&](Worker& worker) {
      return worker.has_part = !is_interrupted() && splitter->claim(worker.part, bytes, max_frames);
    };
    const auto decode = [&](Worker& worker) {
      if (!worker.has_part) return;
      worker.decoded.resize(max_frames);
      worker.part.read([&decoder = worker.decoder, decoded = worker.decoded.data()](
                           CapturedFrame& frame, std::size_t place) { decoder.decode(frame, decoded[place]); });
    };
    const auto route = [&](Worker& worker) {
      if (!worker.has_part) return false;
      const bool is_whole = splitter->join(worker.part);
      return hand_over(worker,
                       [&] { take(worker.part.frames(), worker.decoded, worker.part.size(), source_.share_read()); }) &&
             is_whole;
    };
    run_stages(claim, decode, route);
    for (Worker& worker : workers_) worker.part.release();
    return goes_on_;
  }

  template <class Fetch, class Decode, class Route>
  void run_stages(Fetch fetch, Decode decode, Route route) {
    const auto serial = [this](auto stage) {
      return [this, stage](std::size_t thread) {
        if (settings_.on_serial_work) settings_.on_serial_work(true);
        const bool goes_on = stage(workers_[thread]);
        if (settings_.on_serial_work) settings_.on_serial_work(false);
        return goes_on;
      };
    };
    run_pipeline(workers_.size(), {serial(fetch), [&](std::size_t thread) { decode(workers_[thread]); }, serial(route),
                                   [this](std::size_t thread) { judge(workers_[thread]); }});
  }

  // Lets each pass find the connections of the frames that `take_frames` gives it.
  template <class Take>
  bool hand_over(Worker& worker, Take take_frames) {
    const auto passes = passes_;
    for (std::size_t i = 0; i < passes.size(); ++i) passes[i]->open(worker.lanes[i]);
    take_frames();
    for (; worker.open_lanes < passes.size(); ++worker.open_lanes) passes[worker.open_lanes]->close();
    return goes_on_;
  }

  void take(std::span<const CapturedFrame> frames, std::span<const DecodedFrame> decoded, std::uint64_t bytes,
            std::optional<double> share) {
    if (!goes_on_) return;
    progress_ = {progress_.frames + frames.size(), progress_.bytes + bytes, share};
    if (settings_.on_progress) settings_.on_progress(progress_);
    for (const auto& pass : passes_) goes_on_ = (pass->take(frames, decoded) || pass->is_fallback()) && goes_on_;
    if (AnalysisPass& last = *passes_.back();
        last.is_fallback() && !last.refusal() && passes_.front()->judge().roles_are_ambiguous()) {
      last.set_fallback(false);
      passes_ = passes_.last(1);
    }
  }

  static void judge(Worker& worker) {
    // Other threads wait for each of them, so an error in one must not keep the next from its turn.
    std::exception_ptr error;
    for (LaneBatch& batch : std::span(worker.lanes).first(std::exchange(worker.open_lanes, 0))) {
      if (const std::exception_ptr failed = batch.judge()) error = failed;
    }
    if (error) std::rethrow_exception(error);
    // Unmapping is slow, so it is kept out of the stages for which other threads wait.
    for (DecodedBatch& batch : worker.batches) batch.release();
    worker.part.release();
  }

  CaptureReader& source_;
  std::span<const std::unique_ptr<AnalysisPass>> passes_;
  const AnalysisSettings& settings_;
  std::deque<Worker> workers_;
  AnalysisProgress progress_;
  bool goes_on_ = true;
};

}  // namespace

void run_passes(CaptureReader& source, const Decoding& decoding, std::span<const std::unique_ptr<AnalysisPass>> passes,
                const AnalysisSettings& settings) {
  PassRunner(source, decoding, passes, settings).run();
}

}  // namespace mrcheck
