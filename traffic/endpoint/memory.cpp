#include "traffic/endpoint/memory.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace mrcheck::endpoint {
namespace {

constexpr std::uint64_t kPageSize = MemoryPage::kSize;
constexpr std::uint64_t kMaxRegion = std::uint64_t{1} << 40;

// Calls `visit(page, offset in the page, bytes done, count)` for each page of a range.
template <class Visit>
void for_each_page(std::uint64_t offset, std::size_t size, Visit visit) {
  for (std::size_t done = 0; done < size;) {
    const std::uint64_t within = (offset + done) % kPageSize;
    const std::size_t count = std::min(kPageSize - within, size - done);
    visit((offset + done) / kPageSize, within, done, count);
    done += count;
  }
}

}  // namespace

void Memory::Area::read(std::uint64_t offset, std::span<std::uint8_t> out) const {
  const auto written = pages.find(offset / kPageSize);
  if (written == pages.end() || !written->second.covers(offset % kPageSize, out.size()))
    fill_as_registered(out, region, fill_seed, start() + offset);
  if (written != pages.end()) written->second.read(offset % kPageSize, out);
}

void Memory::Area::read_page(std::uint64_t page, Bytes& content) const {
  content.resize(std::min(kPageSize, size() - page * kPageSize));
  read(page * kPageSize, content);
}

Memory::Memory(std::uint64_t seed) : random_(seed), next_address_(0x7e0000000000 + (random_.below(1U << 28) << 12)) {}

MemoryRegion Memory::add(std::uint64_t length, std::uint64_t fill_seed, bool remote_write) {
  const MemoryRegion region = add_at(next_address_, length, fill_seed, remote_write);
  next_address_ += (length / kPageSize + 2 + random_.below(256)) * kPageSize;
  return region;
}

MemoryRegion Memory::add_at(std::uint64_t address, std::uint64_t length, std::uint64_t fill_seed, bool remote_write) {
  require(length <= kMaxRegion, "a memory region is limited to 1 TiB");
  require(address <= UINT64_MAX - length && is_free(address, length), "those addresses are not free");
  Area& area = areas_[address];
  area.fill_seed = fill_seed;
  area.region = {.address = address, .length = length, .remote_write = remote_write, .guard = kGuardSize};
  give_keys(area.region);
  return area.region;
}

bool Memory::is_free(std::uint64_t address, std::uint64_t length) const {
  const auto overlaps = [&](const MemoryRegion& region) {
    return region.address >= address ? region.address - address < length : address - region.address < region.length;
  };
  const auto below = areas_.lower_bound(address + length - 1);
  return (below == areas_.end() || !overlaps(below->second.region)) &&
         std::ranges::none_of(attachments_, overlaps, &Attachment::region);
}

MemoryRegion Memory::attach(std::span<std::uint8_t> bytes, bool remote_write, std::optional<std::uint64_t> address) {
  const std::uint64_t start = address.value_or(reinterpret_cast<std::uintptr_t>(bytes.data()));
  attachments_.push_back({{.address = start, .length = bytes.size(), .remote_write = remote_write}, bytes});
  give_keys(attachments_.back().region);
  return attachments_.back().region;
}

void Memory::detach(std::uint32_t local_key) {
  const MemoryRegion* region = by_local_key(local_key);
  require(region != nullptr, "there is no such region");
  keys_.erase(region->remote_key);
  keys_.erase(local_key);
  attachments_.remove_if([&](const Attachment& attachment) { return &attachment.region == region; });
}

std::span<std::uint8_t> Memory::attached_from(std::uint64_t address) const {
  std::span<std::uint8_t> longest;
  for (const auto& [region, bytes] : attachments_) {
    if (region.contains(address, longest.size() + 1)) longest = bytes.subspan(address - region.address);
  }
  return longest;
}

void Memory::give_keys(MemoryRegion& region) {
  for (std::uint32_t* key : {&region.local_key, &region.remote_key}) {
    do {
      *key = static_cast<std::uint32_t>(random_.next());
    } while (*key <= 0xffff || !keys_.emplace(*key, &region).second);
  }
}

const MemoryRegion* Memory::by_local_key(std::uint32_t key) const {
  const auto found = keys_.find(key);
  return found != keys_.end() && found->second->local_key == key ? found->second : nullptr;
}

const MemoryRegion* Memory::by_remote_key(std::uint32_t key) const {
  const auto found = keys_.find(key);
  return found != keys_.end() && found->second->remote_key == key ? found->second : nullptr;
}

const MemoryRegion* Memory::by_address(std::uint64_t address) const {
  for (const Attachment& attachment : attachments_) {
    if (attachment.region.contains(address, 1)) return &attachment.region;
  }
  const auto found = areas_.lower_bound(address);
  return found != areas_.end() && found->second.region.contains(address, 0) ? &found->second.region : nullptr;
}

void Memory::read(std::uint64_t address, std::span<std::uint8_t> out) const {
  if (out.empty()) return;
  if (const ByteSpan attached = attached_from(address); !attached.empty() || areas_.empty()) {
    const std::size_t count = std::min(attached.size(), out.size());
    std::fill(std::copy_n(attached.begin(), count, out.begin()), out.end(), 0);
    return;
  }
  const auto found = areas_.lower_bound(address);
  assert(found != areas_.end() && found->second.region.contains(address, out.size()));
  const Area& area = found->second;
  for_each_page(address - area.start(), out.size(), [&](auto page, auto within, auto done, auto count) {
    area.read(page * kPageSize + within, out.subspan(done, count));
  });
}

void Memory::write(std::uint64_t address, ByteSpan bytes) {
  if (const auto attached = attached_from(address); !attached.empty()) {
    std::copy_n(bytes.begin(), std::min(bytes.size(), attached.size()), attached.begin());
    return;
  }
  const auto reaches = [&](const auto& entry) { return address - entry.second.start() < entry.second.size(); };
  auto found = areas_.lower_bound(address);
  if (found == areas_.end() || !reaches(*found)) found = std::ranges::find_if(areas_, reaches);
  if (found == areas_.end()) return;
  Area& area = found->second;
  const std::uint64_t offset = address - area.start();
  const std::size_t size = std::min(bytes.size(), area.size() - offset);
  for_each_page(offset, size, [&](auto page, auto within, auto done, auto count) {
    // Fresh memory is mostly written in order, and then the tree need not be searched.
    const bool is_last = !area.pages.empty() && area.pages.rbegin()->first == page;
    MemoryPage& written =
        is_last ? area.pages.rbegin()->second : area.pages.try_emplace(area.pages.end(), page)->second;
    if (written.try_write(within, bytes.subspan(done, count))) return;
    Bytes content;
    area.read_page(page, content);
    std::copy_n(&bytes[done], count, &content[within]);
    written.keep_bytes(std::move(content));
  });
}

std::vector<MemoryRun> Memory::changes(std::uint64_t address) const {
  const auto found = areas_.find(address);
  require(found != areas_.end(), "no region begins at that address");
  const Area& area = found->second;
  std::vector<MemoryRun> runs;
  Bytes content;
  for (const auto& [page, written] : area.pages) {
    area.read_page(page, content);
    append_changes(runs, area.region, area.fill_seed, area.start() + page * kPageSize, content);
  }
  return runs;
}

}  // namespace mrcheck::endpoint
