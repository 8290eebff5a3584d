#include "dut-adapters/rtl/lib/host_memory.h"

#include <endian.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace mrcheck::rtl {
namespace {

constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;
constexpr char kGuardByte = '\xa5';

std::uint64_t finalise_splitmix(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

std::uint64_t word_at(std::string_view bytes, std::size_t at) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data() + at, sizeof word);
  return be64toh(word);
}

// Test data consists of patterns, so megabytes become a few short runs.
void append_runs(std::vector<HostMemory::Run>& runs, std::uint64_t address, std::string_view bytes) {
  std::size_t start = 0;
  for (std::size_t at = 0; at + 16 <= bytes.size();) {
    std::size_t end = at + 8;
    while (end + 8 <= bytes.size() && word_at(bytes, end) == word_at(bytes, end - 8) + kStep) end += 8;
    if (end == at + 8) {
      ++at;
      continue;
    }
    runs.push_back({address + start, end - start, std::string(bytes.substr(start, at + 8 - start))});
    start = at = end;
  }
  if (start < bytes.size()) runs.push_back({address + start, bytes.size() - start, std::string(bytes.substr(start))});
}

}  // namespace

std::string HostMemory::Region::fresh_page(std::uint64_t number) const {
  const std::uint64_t first = number * kPage;
  std::string page(std::min(kPage, length + 2 * kGuard - first), kGuardByte);
  static_assert(kGuard == kPage);
  if (number == 0 || first - kGuard >= length) return page;
  std::array<std::uint64_t, kPage / 8> words;
  std::uint64_t word = first_word + (first - kGuard) / 8 * kStep;
  for (std::uint64_t& stored : words) stored = htobe64(std::exchange(word, word + kStep));
  std::memcpy(page.data(), words.data(), std::min(kPage, length - (first - kGuard)));
  return page;
}

std::uint64_t HostMemory::add_region(std::optional<std::uint64_t> address, std::uint64_t length,
                                     std::uint64_t fill_seed) {
  constexpr std::uint64_t kApart = 1 << 20;
  if (!address) {
    address = next_address_;
    next_address_ += (length / kApart + 2) * kApart;
  }
  window_ = {};
  regions_.push_back({*address - kGuard, length, finalise_splitmix(fill_seed + 1), {}});
  return *address;
}

// One region's guard may lie on another region, which then has the bytes.
HostMemory::Piece HostMemory::piece_at(std::uint64_t address, std::size_t length, const char* verb) {
  for (const std::uint64_t margin : {std::uint64_t{0}, kGuard}) {
    for (Region& region : regions_) {
      const std::uint64_t offset = address - region.start;
      if (offset - (kGuard - margin) >= region.length + 2 * margin) continue;
      const std::uint64_t most = margin == 0 ? std::min(kPage - offset % kPage, kGuard + region.length - offset) : 1;
      return {region, offset / kPage, offset % kPage, std::min<std::size_t>(length, most)};
    }
  }
  std::ostringstream message;
  message << "the design " << verb << " address 0x" << std::hex << address << ", which is far from every region";
  throw std::runtime_error(message.str());
}

void HostMemory::write(std::uint64_t address, std::string_view bytes) {
  if (const std::uint64_t at = address - window_.address; at < window_.length && bytes.size() <= window_.length - at) {
    bytes.copy(window_.bytes + at, bytes.size());
    return;
  }
  while (!bytes.empty()) {
    const Piece piece = piece_at(address, kPage, "wrote to");
    std::string& page = piece.region.pages[piece.page];
    if (page.empty()) page = piece.region.fresh_page(piece.page);
    window_ = {address, piece.length, &page[piece.offset]};
    const std::size_t count = bytes.copy(window_.bytes, piece.length);
    bytes.remove_prefix(count);
    address += count;
  }
}

std::string HostMemory::read(std::uint64_t address, std::size_t length) {
  std::string bytes;
  while (bytes.size() < length) {
    const Piece piece = piece_at(address + bytes.size(), length - bytes.size(), "read from");
    const auto page = piece.region.pages.find(piece.page);
    if (page != piece.region.pages.end()) {
      bytes.append(page->second, piece.offset, piece.length);
    } else {
      bytes.append(piece.region.fresh_page(piece.page), piece.offset, piece.length);
    }
  }
  return bytes;
}

std::vector<HostMemory::Run> HostMemory::changes(std::uint64_t address) {
  const auto region = std::ranges::find(regions_, address - kGuard, &Region::start);
  if (region == regions_.end()) throw std::runtime_error("no region begins at that address");
  std::vector<Run> runs;
  for (auto page = region->pages.begin(); page != region->pages.end();) {
    const std::uint64_t first = page->first;
    std::string bytes;
    for (; page != region->pages.end() && page->first == first + bytes.size() / kPage; ++page) bytes += page->second;
    append_runs(runs, region->start + first * kPage, bytes);
  }
  return runs;
}

}  // namespace mrcheck::rtl
