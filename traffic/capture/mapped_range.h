#pragma once

#include <atomic>
#include <memory>

#include "spec/wire/layout.h"

namespace mrcheck {

// A part of a file, read where it lies in the page cache. Copying it out would take longer than judging it.
class MappedRange {
 public:
  // Mapped pages count as resident, so only about this much is mapped at a time.
  static constexpr std::uint64_t kUsualSize = std::uint64_t{16} << 20;
  static constexpr std::uint64_t kHugePage = std::uint64_t{2} << 20;

  // Null if the system refuses. `offset` is a whole number of pages. Where the file turns out to be cut or unreadable,
  // the bytes read as zeros instead of raising SIGBUS, and `lost` is set.
  static std::shared_ptr<const MappedRange> map(int file, std::uint64_t offset, std::size_t size,
                                                std::shared_ptr<std::atomic<bool>> lost);
  MappedRange(const MappedRange&) = delete;
  MappedRange& operator=(const MappedRange&) = delete;
  ~MappedRange();

  ByteSpan bytes() const { return bytes_; }
  // Takes the page faults of the bytes from `from` to `to` beyond `place`, since a prefetch would not. On any thread.
  void fault_in(const std::uint8_t* place, std::size_t from, std::size_t to) const;

 private:
  MappedRange(std::size_t entry, ByteSpan bytes, std::shared_ptr<std::atomic<bool>> lost)
      : entry_(entry), bytes_(bytes), lost_(std::move(lost)) {}

  std::size_t entry_;  // in the signal handler's list
  ByteSpan bytes_;
  std::shared_ptr<std::atomic<bool>> lost_;
};

}  // namespace mrcheck
