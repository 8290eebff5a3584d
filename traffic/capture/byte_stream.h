#pragma once

#include <memory>
#include <optional>
#include <string>

#include "traffic/capture/frame_source.h"
#include "traffic/capture/mapped_range.h"
#include "traffic/os/descriptor.h"

namespace mrcheck {

// How much of a file has been read, before any decompression.
struct FileExtent {
  std::uint64_t read = 0;
  std::optional<std::uint64_t> size;  // unset unless it is a regular file that was given by name
};

// The bytes of a file, decompressed if need be, seen through a sliding window.
// Failures are CaptureErrors.
class ByteStream {
 public:
  class Decoder;

  // gzip and zstd are told by content. The path "-" is standard input.
  explicit ByteStream(const std::string& path);
  ByteStream(ByteStream&&) noexcept;
  ~ByteStream();

  // The next `size` bytes, valid until the next peek. Null if the file ends first.
  const std::uint8_t* peek(std::size_t size) { return end_ - at_ >= size || fill(size) ? data_ + at_ : nullptr; }
  // Only what a peek has shown.
  void skip(std::size_t size) {
    at_ += size;
    // Each header of a mapped file is a wait for memory, unless its place can be guessed: long records come in runs.
    constexpr std::size_t kGuesses = 4;
    if (size < FrameBatch::kLongFrame || !maps_ || at_ + (kGuesses + 1) * size > mapping_->bytes().size()) return;
    long_bytes_ += size;
    for (std::size_t guess = 1; guess <= kGuesses; ++guess) {
      __builtin_prefetch(data_ + at_ + guess * size);
      __builtin_prefetch(data_ + at_ + guess * size + 63);
    }
  }

  // Goes on in this memory, and leaves the bytes that were shown so far as they are, if they lie in another.
  // From the first call on, a long plain file is mapped instead, as far as it reached when it was opened.
  void move_window(std::shared_ptr<Bytes> window);
  // Set if the last peek showed mapped bytes, which last as long as it does.
  const std::shared_ptr<const MappedRange>& mapping() const { return mapping_; }
  void check_still_whole() const;

  // The next three are for others to read a part of a mapped file.
  bool is_mapped() const { return maps_; }
  // Null if the system refuses. It may be called on any thread.
  std::shared_ptr<const MappedRange> map(std::uint64_t from, std::uint64_t to) const;
  void skip_to(std::uint64_t offset);
  std::uint64_t offset() const { return window_offset_ + at_; }
  // While it is pinned, what a peek has shown stays valid, and a peek fails rather than read more.
  void pin(bool pinned) { pinned_ = pinned; }
  bool is_pinned() const { return pinned_; }
  const FileExtent& extent() const { return extent_; }

  // After a failed peek: the file ended within a record, or within its compressed data.
  bool is_cut() const { return at_ < end_ || within_member_; }
  const std::string& name() const { return name_; }
  // The file's name and the current offset.
  std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool fill(std::size_t size);
  bool fill_by_mapping(std::size_t size);
  void stop_mapping();
  void detect_compression();
  // These two give zero only at the end.
  std::size_t read_file(std::span<std::uint8_t> out);
  std::size_t read_decoded(std::span<std::uint8_t> out);

  std::string name_;
  Descriptor file_;
  FileExtent extent_;
  std::unique_ptr<Decoder> decoder_;  // null for a plain file
  Bytes compressed_;
  ByteSpan undecoded_;  // the end of what was last read into compressed_
  bool within_member_ = false;
  bool may_map_ = false;
  bool maps_ = false;
  std::shared_ptr<const MappedRange> mapping_;
  std::shared_ptr<std::atomic<bool>> lost_ = std::make_shared<std::atomic<bool>>();
  std::uint64_t mapped_until_ = 0;
  std::size_t long_bytes_ = 0;  // in long records, since more was last shown
  bool pinned_ = false;
  std::shared_ptr<Bytes> window_ = std::make_shared<Bytes>();
  const std::uint8_t* data_ = nullptr;
  std::uint64_t window_offset_ = 0;
  std::size_t at_ = 0;
  std::size_t end_ = 0;
};

}  // namespace mrcheck
