#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spec/wire/layout.h"

namespace mrcheck::endpoint {

// What has been written to one page of simulated memory. While that is a few stretches of test pattern, it keeps only
// the place and the first word of each. After any other write, it keeps all its bytes. It reads the same either way.
class MemoryPage {
 public:
  static constexpr std::size_t kSize = 16384;

  // False if the page has to keep its bytes for this write, and does not yet. Nothing has changed then.
  bool try_write(std::size_t offset, ByteSpan bytes);
  // `content` is what the whole page reads as now.
  void keep_bytes(Bytes content);
  // Whether read() gives every byte of this range.
  bool covers(std::size_t offset, std::size_t size) const;
  // Bytes that were never written may be left as they are in `out`.
  void read(std::size_t offset, std::span<std::uint8_t> out) const;

 private:
  struct Stretch {
    std::uint64_t first_word = 0;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
  };

  std::span<const Stretch> stretches() const { return std::span(stretches_).first(count_); }

  Bytes bytes_;
  std::size_t count_ = 0;
  // In the order of writing, so where two overlap, the later one holds.
  std::array<Stretch, 8> stretches_;
};

}  // namespace mrcheck::endpoint
