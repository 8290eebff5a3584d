#include "traffic/capture/reader.h"

#include <algorithm>
#include <deque>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "traffic/capture/capture_file.h"
#include "traffic/capture/file_splitter.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {

// Sorts copies of frames by time, within a window of bounded size. Those with equal times keep their order.
class TimeSorter {
 public:
  bool is_full() const { return bytes_ >= kWindowBytes; }

  void add(const CapturedFrame& frame) {
    Kept& kept =
        kept_.emplace_hint(kept_.end(), frame.time, Kept{frame, {frame.bytes.begin(), frame.bytes.end()}})->second;
    kept.frame.bytes = kept.bytes;
    bytes_ += frame.bytes.size() + kOverhead;
  }

  // Null if it is empty. The frame stays valid until the next call.
  const CapturedFrame* take_earliest() {
    if (kept_.empty()) return nullptr;
    taken_ = kept_.extract(kept_.begin());
    bytes_ -= taken_.mapped().bytes.size() + kOverhead;
    return &taken_.mapped().frame;
  }

 private:
  struct Kept {
    CapturedFrame frame;
    Bytes bytes;
  };
  static constexpr std::size_t kWindowBytes = std::size_t{64} << 20;
  // With what the map and the allocator add.
  static constexpr std::size_t kOverhead = sizeof(Kept) + 80;

  std::multimap<Time, Kept> kept_;
  std::multimap<Time, Kept>::node_type taken_;
  std::size_t bytes_ = 0;
};

// One file or interface, and the batches that were read from it but not handed out yet.
struct ReaderInput {
  // False at the end.
  bool read(FrameBatch& batch) {
    if (ahead.empty()) return read_source(batch);
    batch = std::move(ahead.front());
    ahead.pop_front();
    return true;
  }
  bool read_source(FrameBatch& batch) {
    has_ended = has_ended || !source->read(batch);
    return !has_ended;
  }
  // Unlike read_source(), this does not map the file: many mapped files would take much memory.
  bool copy_source(FrameBatch& batch) {
    BatchCopier copier(batch);
    while (copier.bytes() < FrameBatch::kUsualBytes && advance_file()) copier.add(file->frame());
    return copier.frames() > 0;
  }
  bool advance_file() {
    has_ended = has_ended || !file->advance();
    return !has_ended;
  }
  // An interface ends by itself, once it has given what is waiting.
  void stop() {
    if (file != nullptr && !std::exchange(has_ended, true)) file->log_losses();
  }
  // Moves `frame` on. False at the end.
  bool advance() {
    if (!ahead.empty() && taken == ahead.front().frames.size()) {
      ahead.pop_front();
      taken = 0;
    }
    if (ahead.empty() && file != nullptr) {
      if (advance_file()) frame = file->frame();
      return !has_ended;
    }
    if (ahead.empty() && !read_source(ahead.emplace_back())) {
      ahead.clear();
      return false;
    }
    frame = ahead.front().frames[taken++];
    return true;
  }

  std::unique_ptr<FrameSource> source;
  CaptureFile* file = nullptr;  // the source, if it is a file
  std::deque<FrameBatch> ahead;
  std::size_t taken = 0;  // frames of the first of those
  CapturedFrame frame;
  bool has_ended = false;
};

// The reader's inputs, and the merging and sorting of their frames.
class CaptureReader::State {
 public:
  const CapturedFrame* next() {
    const CapturedFrame* frame = sorting == Sorting::kAlways ? next_sorted() : next_merged();
    if (frame == nullptr) return nullptr;
    if (frame->time < latest_) {
      ++log.late_frames;
      log.disorder.add({frame->time, latest_});
      if (sorting == Sorting::kWhenNeeded) sorting = Sorting::kAlways;
    }
    latest_ = std::max(latest_, frame->time);
    return frame;
  }

  bool keeps_batches() const { return inputs.size() == 1 && !time_of && sorting != Sorting::kAlways; }
  std::unique_ptr<FileSplitter> split() { return std::make_unique<FileSplitter>(*inputs.front().file, latest_); }

  bool read(FrameBatch& batch) {
    // After a signal, what was read so far is still judged.
    if (is_interrupted()) {
      for (ReaderInput& input : inputs) input.stop();
    }
    if (keeps_batches()) {
      if (!inputs.front().read(batch)) return false;
      if (!batch.steps_back || sorting == Sorting::kOff) {
        latest_ = batch.frames.back().time;
        return true;
      }
      inputs.front().ahead.push_front(std::exchange(batch, {}));
      sorting = Sorting::kAlways;
    }
    BatchCopier copier(batch);
    for (const CapturedFrame* frame; copier.bytes() < FrameBatch::kUsualBytes && (frame = next()) != nullptr;)
      copier.add(*frame);
    return copier.frames() > 0;
  }

  CaptureLog log;
  std::deque<ReaderInput> inputs;
  Sorting sorting = Sorting::kOff;
  std::function<Time(const CapturedFrame&)> time_of;

 private:
  static bool comes_later(const ReaderInput* a, const ReaderInput* b) {
    return std::tie(a->frame.time, a->frame.file) > std::tie(b->frame.time, b->frame.file);
  }

  bool advance(ReaderInput& input) const {
    if (!input.advance()) return false;
    if (time_of) input.frame.time = time_of(input.frame);
    return true;
  }

  const CapturedFrame* next_merged() {
    if (!std::exchange(has_started_, true)) {
      for (ReaderInput& input : inputs) {
        if (advance(input)) waiting_.push(&input);
      }
    }
    if (current_ != nullptr && advance(*current_)) {
      if (waiting_.empty() || !comes_later(current_, waiting_.top())) return &current_->frame;
      waiting_.push(current_);
    }
    current_ = nullptr;
    if (waiting_.empty()) return nullptr;
    current_ = waiting_.top();
    waiting_.pop();
    return &current_->frame;
  }

  const CapturedFrame* next_sorted() {
    for (const CapturedFrame* frame; !sorter_.is_full() && (frame = next_merged()) != nullptr;) {
      log.sorted_frames += frame->time < latest_merged_ && frame->time >= latest_ ? 1 : 0;
      latest_merged_ = std::max(latest_merged_, frame->time);
      sorter_.add(*frame);
    }
    return sorter_.take_earliest();
  }

  // The inputs that hold a frame not yet handed out.
  std::priority_queue<ReaderInput*, std::vector<ReaderInput*>, decltype(&comes_later)> waiting_{comes_later};
  ReaderInput* current_ = nullptr;
  bool has_started_ = false;
  TimeSorter sorter_;
  Time latest_merged_ = Time::min();
  Time latest_ = Time::min();
};

CaptureReader::CaptureReader(const std::vector<std::string>& paths, const std::vector<CapturePort>& known_ports)
    : state_(std::make_unique<State>()) {
  for (const CapturePort& port : known_ports) state_->log.number_of(port);
  if (std::ranges::count(paths, "-") > 1) throw CaptureError("standard input: it can be read only once");
  for (std::size_t index = 0; index < paths.size(); ++index) {
    CaptureInput input{ByteStream(paths[index]), index, state_->log};
    // The newest file of a rotation stays empty until its writer's buffer fills. It is an error only if all are.
    const bool is_last_chance = state_->inputs.empty() && index + 1 == paths.size();
    if (!is_last_chance && input.stream.peek(1) == nullptr) {
      state_->log.warn(input.stream.name() + ": the file is empty, and was left out");
      continue;
    }
    std::unique_ptr<CaptureFile> file = open_capture(std::move(input));
    ReaderInput& added = state_->inputs.emplace_back();
    added.file = file.get();
    added.source = std::move(file);
  }
}

CaptureReader CaptureReader::of(const std::function<std::unique_ptr<FrameSource>(CaptureLog&)>& open) {
  CaptureReader reader(std::vector<std::string>{});
  reader.state_->inputs.emplace_back().source = open(reader.state_->log);
  return reader;
}

CaptureReader::CaptureReader(CaptureReader&&) noexcept = default;
CaptureReader& CaptureReader::operator=(CaptureReader&&) noexcept = default;
CaptureReader::~CaptureReader() = default;

bool CaptureReader::preview(const std::function<void(const CapturedFrame&)>& visit) {
  // Over all files, each of which also shows at least one batch.
  constexpr std::size_t kPreviewFrames = 8192;
  constexpr std::size_t kPreviewBytes = std::size_t{8} << 20;
  const std::size_t count = state_->inputs.size();
  for (ReaderInput& input : state_->inputs) {
    std::size_t frames = 0;
    std::size_t bytes = 0;
    while (count * frames < kPreviewFrames && count * bytes < kPreviewBytes && !is_interrupted()) {
      FrameBatch batch;
      if (!(count == 1 ? input.read_source(batch) : input.copy_source(batch))) break;
      std::size_t batch_bytes = 0;
      for (const CapturedFrame& frame : batch.frames) {
        visit(frame);
        batch_bytes += frame.bytes.size();
      }
      frames += batch.frames.size();
      bytes += batch_bytes;
      // A slow pipe gives a few frames at a time, each time in a whole window.
      if (!batch.mapping && batch.storage->capacity() > 4 * batch_bytes) {
        FrameBatch& small = input.ahead.emplace_back();
        BatchCopier copier(small);
        for (const CapturedFrame& frame : batch.frames) copier.add(frame);
        small.steps_back = batch.steps_back;
      } else {
        input.ahead.push_back(std::move(batch));
      }
    }
  }
  return std::ranges::all_of(state_->inputs, &ReaderInput::has_ended);
}

void CaptureReader::set_sorting(Sorting sorting) { state_->sorting = sorting; }

void CaptureReader::set_clock(std::function<Time(const CapturedFrame&)> time_of) {
  state_->time_of = std::move(time_of);
}

const CapturedFrame* CaptureReader::next() { return state_->next(); }

bool CaptureReader::read(FrameBatch& batch) { return state_->read(batch); }

bool CaptureReader::can_split() const {
  if (!state_->keeps_batches()) return false;
  const ReaderInput& input = state_->inputs.front();
  return input.file != nullptr && !input.has_ended && input.ahead.empty() && input.file->stream().is_mapped();
}

std::unique_ptr<FileSplitter> CaptureReader::split() { return state_->split(); }

void CaptureReader::check_still_whole() const {
  for (const ReaderInput& input : state_->inputs) {
    if (input.file != nullptr) input.file->stream().check_still_whole();
  }
}

const CaptureLog& CaptureReader::log() const { return state_->log; }

std::uint64_t CaptureReader::dropped_frames() const {
  std::uint64_t frames = 0;
  for (const CaptureLoss& loss : log().losses) frames += loss.frames;
  return frames;
}

std::optional<double> CaptureReader::share_read() const {
  double read = 0;
  double size = 0;
  for (const ReaderInput& input : state_->inputs) {
    if (input.file == nullptr || !input.file->stream().extent().size) return std::nullopt;
    read += static_cast<double>(input.file->stream().extent().read);
    size += static_cast<double>(*input.file->stream().extent().size);
  }
  return read < size ? read / size : 1;
}

}  // namespace mrcheck
