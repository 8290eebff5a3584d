#include "traffic/capture/file_splitter.h"

#include <algorithm>

namespace mrcheck {
namespace {

// A longer record may reach beyond the mapping, and is then left to the file's own reader.
constexpr std::uint64_t kLongestRecord = std::uint64_t{128} << 10;

}  // namespace

bool FilePart::looks_like_record(std::uint64_t offset) const {
  constexpr int kRecords = 3;
  constexpr Duration kLongestCapture = 30 * 24h;
  ByteSpan rest = mapping_->bytes().subspan(offset - mapped_from_);
  Time latest = earliest_;
  CapturedFrame frame;
  for (int record = 0; record < kRecords && !rest.empty(); ++record) {
    const std::size_t size = file_->read_plain(rest, frame);
    if (size == 0 || frame.bytes.size() < Ipv4::kSize || frame.wire_length > kLongestRecord || frame.time < latest ||
        frame.time - earliest_ > kLongestCapture)
      return false;
    latest = frame.time;
    rest = rest.subspan(size);
  }
  return true;
}

const std::uint8_t* FilePart::prepare() {
  mapping_->fault_in(mapping_->bytes().data(), start_ - mapped_from_, to_ - mapped_from_ + kLongestRecord / 2);
  for (const std::uint64_t last = start_ + kLongestRecord;
       !is_start_known_ && start_ < to_ && !looks_like_record(start_);)
    start_ = start_ < last ? start_ + 1 : to_;
  return place_of(start_);
}

FileSplitter::FileSplitter(CaptureFile& file, Time& latest) : file_(file), latest_(latest) {}

bool FileSplitter::claim(FilePart& part, std::size_t bytes, std::size_t max_frames) {
  if (claimed_until_ >= size_) return false;
  if (!mapping_ || claimed_until_ == mapped_from_ + MappedRange::kUsualSize) {
    mapped_from_ = claimed_until_ / MappedRange::kHugePage * MappedRange::kHugePage;
    mapping_ =
        file_.stream().map(mapped_from_, std::min(mapped_from_ + MappedRange::kUsualSize + kLongestRecord, size_));
    if (!mapping_) return false;
  }
  const std::uint64_t joined = joined_until_;
  part.file_ = &file_;
  part.mapping_ = mapping_;
  part.mapped_from_ = mapped_from_;
  part.is_start_known_ = joined >= claimed_until_;
  part.start_ = std::max(joined, claimed_until_);
  part.to_ = claimed_until_ =
      std::min({(claimed_until_ / bytes + 1) * bytes, mapped_from_ + MappedRange::kUsualSize, size_});
  part.earliest_ = earliest_;
  part.frames_.resize(max_frames);
  return true;
}

bool FileSplitter::join(FilePart& part) {
  const std::span frames = std::span(part.frames_).first(part.count_);
  if (frames.empty() || part.start_ != file_.stream().offset() || frames.front().time < file_.last_time()) {
    part.count_ = 0;
    part.end_ = part.start_;
    return file_.stream().offset() >= part.to_;
  }
  file_.skip_plain(frames, part.end_);
  latest_ = file_.last_time();
  joined_until_ = part.end_;
  return part.end_ >= part.to_;
}

}  // namespace mrcheck
