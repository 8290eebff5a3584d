#include "traffic/capture/byte_stream.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "traffic/capture/reader.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {

// Decompresses a file, which may hold several compressed members.
class ByteStream::Decoder {
 public:
  struct Step {
    std::size_t consumed;
    std::size_t produced;
    bool finished;  // a member ended, and another may follow
  };

  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Bad data makes `owner` fail.
  virtual Step decode(ByteSpan in, std::span<std::uint8_t> out, const ByteStream& owner) = 0;
};

namespace {

constexpr std::size_t kReadSize = FrameBatch::kUsualBytes;
constexpr std::uint64_t kMinMappedFile = std::uint64_t{1} << 20;

// Decompresses with zlib.
class GzipDecoder final : public ByteStream::Decoder {
 public:
  GzipDecoder() {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

 private:
  Step decode(ByteSpan in, std::span<std::uint8_t> out, const ByteStream& owner) override {
    stream_.next_in = in.data();
    stream_.avail_in = in.size();
    stream_.next_out = out.data();
    stream_.avail_out = out.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      owner.fail(fmt::format("bad gzip data: {}", stream_.msg != nullptr ? stream_.msg : zError(status)));
    }
    const Step step{in.size() - stream_.avail_in, out.size() - stream_.avail_out, status == Z_STREAM_END};
    if (step.finished) inflateReset(&stream_);
    return step;
  }

  z_stream stream_{};
};

// Decompresses with libzstd.
class ZstdDecoder final : public ByteStream::Decoder {
 public:
  ZstdDecoder() {
    if (stream_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdDecoder() override { ZSTD_freeDStream(stream_); }

 private:
  Step decode(ByteSpan in, std::span<std::uint8_t> out, const ByteStream& owner) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &to, &from);
    if (ZSTD_isError(status) != 0) owner.fail(fmt::format("bad zstd data: {}", ZSTD_getErrorName(status)));
    return {from.pos, to.pos, status == 0};
  }

  ZSTD_DStream* stream_ = ZSTD_createDStream();
};

}  // namespace

ByteStream::ByteStream(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_.is_open()) throw CaptureError(fmt::format("{}: cannot open: {}", name_, std::strerror(errno)));
  struct stat about{};
  if (path != "-" && fstat(file_.number(), &about) == 0 && S_ISREG(about.st_mode)) extent_.size = about.st_size;
  detect_compression();
  may_map_ = !decoder_ && extent_.size >= kMinMappedFile;
}

ByteStream::ByteStream(ByteStream&&) noexcept = default;
ByteStream::~ByteStream() = default;

void ByteStream::detect_compression() {
  const std::uint8_t* start = peek(4);
  if (start == nullptr) return;
  const std::uint32_t magic = __builtin_bswap32(load_bits<0, 32>(start));
  if (start[0] == 0x1f && start[1] == 0x8b) {
    decoder_ = std::make_unique<GzipDecoder>();
  } else if (magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
    decoder_ = std::make_unique<ZstdDecoder>();
  } else {
    return;
  }
  compressed_.assign(start, start + end_);
  compressed_.resize(std::max(end_, kReadSize));
  undecoded_ = ByteSpan(compressed_).first(std::exchange(end_, 0));
}

std::size_t ByteStream::read_file(std::span<std::uint8_t> out) {
  // A signal ends a pipe that has fallen silent. A file is always ready.
  while (!wait_for_input(file_.number(), 1h)) {
    if (is_interrupted()) return 0;
  }
  const ssize_t count = TEMP_FAILURE_RETRY(read(file_.number(), out.data(), out.size()));
  if (count < 0) fail(with_system_error("cannot read"));
  extent_.read += count;
  return count;
}

std::size_t ByteStream::read_decoded(std::span<std::uint8_t> out) {
  while (true) {
    // A decoder can hold output back after it has taken all of its input.
    if (!undecoded_.empty() || within_member_) {
      const Decoder::Step step = decoder_->decode(undecoded_, out, *this);
      undecoded_ = undecoded_.subspan(step.consumed);
      within_member_ = !step.finished;
      if (step.produced > 0) return step.produced;
    }
    if (undecoded_.empty()) undecoded_ = ByteSpan(compressed_).first(read_file(compressed_));
    if (undecoded_.empty()) return 0;
  }
}

void ByteStream::move_window(std::shared_ptr<Bytes> window) {
  if (std::exchange(may_map_, false)) {
    maps_ = true;
    end_ = at_;
  }
  if (maps_) window_ = window;
  if (window == window_) return;
  if (window->size() < end_ - at_) window->resize(end_ - at_);
  std::copy(data_ + at_, data_ + end_, window->begin());
  window_ = std::move(window);
  data_ = window_->data();
  window_offset_ += at_;
  end_ -= std::exchange(at_, 0);
}

std::shared_ptr<const MappedRange> ByteStream::map(std::uint64_t from, std::uint64_t to) const {
  return MappedRange::map(file_.number(), from, to - from, lost_);
}

void ByteStream::skip_to(std::uint64_t offset) {
  mapping_.reset();
  at_ = end_ = 0;
  extent_.read = window_offset_ = offset;
  mapped_until_ = std::max(mapped_until_, offset);
}

bool ByteStream::fill_by_mapping(std::size_t size) {
  if (*lost_) check_still_whole();
  if (!mapping_ || at_ + size > mapping_->bytes().size()) {
    const std::uint64_t offset = window_offset_ + at_;
    if (offset + size > *extent_.size) return false;
    const std::uint64_t start = offset / MappedRange::kHugePage * MappedRange::kHugePage;
    const std::uint64_t end = std::min(std::max(start + MappedRange::kUsualSize, offset + size), *extent_.size);
    mapping_ = map(start, end);
    if (!mapping_) return false;
    data_ = mapping_->bytes().data();
    window_offset_ = start;
    at_ = offset - start;
    mapped_until_ = end;
  }
  // Their payloads push the judge's state out of the cache, so it pays to judge more of them at a time.
  const bool has_long_records = std::exchange(long_bytes_, 0) >= kReadSize / 2;
  end_ = std::min(mapping_->bytes().size(), at_ + std::max(size, has_long_records ? 4 * kReadSize : kReadSize));
  extent_.read = window_offset_ + end_;
  return true;
}

// The file may have grown, or lie on a file system that cannot be mapped.
void ByteStream::stop_mapping() {
  maps_ = false;
  mapping_.reset();
  extent_.read = window_offset_ += at_;
  at_ = end_ = 0;
  if (lseek(file_.number(), static_cast<off_t>(window_offset_), SEEK_SET) < 0) fail(with_system_error("cannot read"));
}

void ByteStream::check_still_whole() const {
  if (mapped_until_ == 0) return;
  // The rest of the page that a cut falls in reads as zeros without any fault.
  struct stat about{};
  const bool has_shrunk = fstat(file_.number(), &about) == 0 && std::cmp_less(about.st_size, mapped_until_);
  if (has_shrunk)
    throw CaptureError(fmt::format("{}: offset {}: the file was cut while it was being read", name_, about.st_size));
  if (*lost_) throw CaptureError(place() + ": cannot read: the file was replaced meanwhile, or its disk failed");
}

bool ByteStream::fill(std::size_t size) {
  if (pinned_) return false;
  if (maps_) {
    if (fill_by_mapping(size)) return true;
    stop_mapping();
  }
  if (at_ > 0) std::copy(data_ + at_, data_ + end_, window_->data());
  window_offset_ += at_;
  end_ -= std::exchange(at_, 0);
  if (window_->size() < size + kReadSize) window_->resize(size + kReadSize);
  data_ = window_->data();
  while (end_ < size) {
    const std::span room(window_->data() + end_, kReadSize);
    const std::size_t count = decoder_ ? read_decoded(room) : read_file(room);
    if (count == 0) return false;
    end_ += count;
  }
  return true;
}

std::string ByteStream::place() const {
  return fmt::format("{}: offset {}{}", name_, window_offset_ + at_, decoder_ ? " after decompression" : "");
}

void ByteStream::fail(std::string_view cause) const {
  check_still_whole();
  throw CaptureError(fmt::format("{}: {}", place(), cause));
}

}  // namespace mrcheck
