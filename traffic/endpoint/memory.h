#pragma once

#include <list>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "spec/base/random.h"
#include "spec/host/memory_content.h"
#include "spec/host/verbs.h"
#include "traffic/endpoint/basics.h"
#include "traffic/endpoint/memory_page.h"

namespace mrcheck::endpoint {

// Registered memory. A page takes space only once it is written, so many endpoints can each have large regions.
class Memory {
 public:
  explicit Memory(std::uint64_t seed);

  MemoryRegion add(std::uint64_t length, std::uint64_t fill_seed, bool remote_write);
  MemoryRegion add_at(std::uint64_t address, std::uint64_t length, std::uint64_t fill_seed, bool remote_write);
  // No region has any of these addresses.
  bool is_free(std::uint64_t address, std::uint64_t length) const;
  // The process's own bytes, which appear at `address`. Regions that are at their bytes' own addresses may overlap.
  MemoryRegion attach(std::span<std::uint8_t> bytes, bool remote_write, std::optional<std::uint64_t> address = {});
  void detach(std::uint32_t local_key);

  // Null if there is none.
  const MemoryRegion* by_local_key(std::uint32_t key) const;
  const MemoryRegion* by_remote_key(std::uint32_t key) const;
  const MemoryRegion* by_address(std::uint64_t address) const;

  // The range must lie within one region. One that has been detached since reads as zeros.
  void read(std::uint64_t address, std::span<std::uint8_t> out) const;
  // Checks no rights. Bytes that fall outside the region at `address` and its guards go nowhere.
  void write(std::uint64_t address, ByteSpan bytes);
  // What has been written to the added region that begins at `address`, and to its guards.
  std::vector<MemoryRun> changes(std::uint64_t address) const;

 private:
  struct Area {
    MemoryRegion region;
    std::uint64_t fill_seed = 0;
    // Page 0 begins with the lower guard.
    std::map<std::uint64_t, MemoryPage> pages;

    std::uint64_t start() const { return region.address - region.guard; }
    std::uint64_t size() const { return region.guard + region.length + region.guard; }
    // Offsets count from start(). The range lies within one page.
    void read(std::uint64_t offset, std::span<std::uint8_t> out) const;
    void read_page(std::uint64_t page, Bytes& content) const;
  };

  struct Attachment {
    MemoryRegion region;
    std::span<std::uint8_t> bytes;
  };

  void give_keys(MemoryRegion& region);
  // From `address` to the end of the attachment that reaches farthest; empty if there is none.
  std::span<std::uint8_t> attached_from(std::uint64_t address) const;

  Random random_;
  std::uint64_t next_address_;
  std::map<std::uint64_t, Area, std::greater<>> areas_;
  std::list<Attachment> attachments_;
  std::unordered_map<std::uint32_t, const MemoryRegion*> keys_;
};

}  // namespace mrcheck::endpoint
