#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mrcheck::rtl {

// The registered regions and their guards. Only pages that were written take memory.
class HostMemory {
 public:
  static constexpr std::uint64_t kGuard = 4096;

  // If `bytes` is shorter than `length`, its last eight are a word of a pattern, which goes on.
  struct Run {
    std::uint64_t address;
    std::uint64_t length;
    std::string bytes;
  };

  std::size_t region_count() const { return regions_.size(); }
  // Gives the region's address.
  std::uint64_t add_region(std::optional<std::uint64_t> address, std::uint64_t length, std::uint64_t fill_seed);

  // These throw if a byte is in no region and no guard.
  void write(std::uint64_t address, std::string_view bytes);
  std::string read(std::uint64_t address, std::size_t length);
  // Covers all that was written to the region that begins at this address, and to its guards.
  std::vector<Run> changes(std::uint64_t address);

 private:
  static constexpr std::uint64_t kPage = 4096;

  // Offsets count from the start of the lower guard, modulo 2^64.
  struct Region {
    std::uint64_t start;
    std::uint64_t length;
    std::uint64_t first_word;
    std::map<std::uint64_t, std::string> pages;

    std::string fresh_page(std::uint64_t number) const;
  };
  // As much of an access as lies in one page, on one side of a region's edge.
  struct Piece {
    Region& region;
    std::uint64_t page;
    std::size_t offset;
    std::size_t length;
  };

  Piece piece_at(std::uint64_t address, std::size_t length, const char* verb);

  // DMA comes a few bytes at a time, so the page of the last write is kept at hand. This is the rest of that page.
  struct Window {
    std::uint64_t address = 0;
    std::size_t length = 0;
    char* bytes = nullptr;
  };

  Window window_;
  std::vector<Region> regions_;
  std::uint64_t next_address_ = 0x7f31'4000'0000;
};

}  // namespace mrcheck::rtl
