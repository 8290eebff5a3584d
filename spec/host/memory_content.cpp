#include "spec/host/memory_content.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "spec/host/pattern.h"

namespace mrcheck {
namespace {

constexpr std::size_t kWord = 8;

std::uint64_t word_at(ByteSpan bytes, std::size_t at) { return load_bits<0, 64>(bytes.data() + at); }

bool pattern_goes_on(ByteSpan bytes, std::size_t at) {
  return at + 2 * kWord <= bytes.size() && word_at(bytes, at + kWord) == word_at(bytes, at) + kPatternStep;
}

}  // namespace

// Addresses may wrap, so only their differences are used.
void MemoryRun::copy_to(std::uint64_t start, std::span<std::uint8_t> out) const {
  std::uint64_t skipped = start - address;
  if (skipped >= length) {
    if (address - start >= out.size()) return;
    out = out.subspan(address - start);
    skipped = 0;
  }
  out = out.first(std::min<std::uint64_t>(out.size(), length - skipped));
  if (skipped < bytes.size()) {
    const std::size_t count = std::min(out.size(), bytes.size() - skipped);
    std::copy_n(bytes.data() + skipped, count, out.begin());
    out = out.subspan(count);
    skipped += count;
  }
  if (out.empty() || bytes.size() < kWord) return;
  continue_pattern(out, word_at(bytes, bytes.size() - kWord) + kPatternStep, skipped - bytes.size());
}

void append_runs(std::vector<MemoryRun>& runs, std::uint64_t address, ByteSpan bytes) {
  // A shorter pattern takes less room if it is spelled out.
  constexpr std::size_t kShortest = 8 * kWord;
  for (std::size_t begin = 0, at = 0; begin < bytes.size();) {
    while (at < bytes.size() && !pattern_goes_on(bytes, at)) ++at;
    const std::size_t spelled_out = std::min(at + kWord, bytes.size());
    if (at < bytes.size()) at += (pattern_length(bytes.subspan(at), word_at(bytes, at)) / kWord - 1) * kWord;
    at = std::min(at + kWord, bytes.size());
    if (at < bytes.size() && at - spelled_out < kShortest) continue;
    runs.push_back({address + begin, at - begin, Bytes(bytes.data() + begin, bytes.data() + spelled_out)});
    begin = at;
  }
}

void fill_as_registered(std::span<std::uint8_t> out, const MemoryRegion& region, std::uint64_t fill_seed,
                        std::uint64_t address) {
  std::uint64_t offset = address - region.address;
  if (offset >= region.length) {
    const std::size_t outside = std::min<std::uint64_t>(out.size(), region.address - address);
    std::ranges::fill(out.first(outside), kGuardByte);
    out = out.subspan(outside);
    offset = 0;
  }
  const std::size_t inside = std::min<std::uint64_t>(out.size(), region.length - offset);
  fill_pattern(out.first(inside), fill_seed, offset);
  std::ranges::fill(out.subspan(inside), kGuardByte);
}

void append_changes(std::vector<MemoryRun>& runs, const MemoryRegion& region, std::uint64_t fill_seed,
                    std::uint64_t address, ByteSpan bytes) {
  std::array<std::uint8_t, 1024> registered{};
  std::size_t changed_from = 0;
  for (std::size_t at = 0; at < bytes.size(); at += registered.size()) {
    const std::size_t count = std::min(registered.size(), bytes.size() - at);
    fill_as_registered(std::span(registered).first(count), region, fill_seed, address + at);
    if (std::memcmp(registered.data(), bytes.data() + at, count) != 0) continue;
    append_runs(runs, address + changed_from, bytes.subspan(changed_from, at - changed_from));
    changed_from = at + count;
  }
  append_runs(runs, address + changed_from, bytes.subspan(changed_from));
}

}  // namespace mrcheck
