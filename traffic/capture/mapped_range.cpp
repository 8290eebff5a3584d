#include "traffic/capture/mapped_range.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>

namespace mrcheck {
namespace {

// A mapped range, as the handler of SIGBUS knows it.
struct GuardedRange {
  std::atomic<std::atomic<bool>*> lost = nullptr;  // null while the entry is free
  std::atomic<std::size_t> size = 0;
  std::atomic<std::uint8_t*> begin = nullptr;  // set last and cleared first
};

std::array<GuardedRange, 1024> guarded_ranges;
struct sigaction earlier_bus_action{};

bool fill_with_zeros(GuardedRange& range, const void* fault) {
  std::uint8_t* const begin = range.begin;
  const std::size_t size = range.size;
  const std::size_t distance = reinterpret_cast<std::uintptr_t>(fault) - reinterpret_cast<std::uintptr_t>(begin);
  if (begin == nullptr || distance >= size || range.begin != begin) return false;
  *range.lost = true;
  return mmap(begin, size, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

void on_bus_error(int signal, siginfo_t* about, void* /*context*/) {
  const int saved = errno;
  bool is_ours = false;
  for (GuardedRange& range : guarded_ranges)
    is_ours = is_ours || (about->si_code > 0 && fill_with_zeros(range, about->si_addr));
  if (!is_ours) {
    sigaction(signal, &earlier_bus_action, nullptr);
    // A fault comes again by itself.
    if (about->si_code <= 0) static_cast<void>(raise(signal));
  }
  errno = saved;
}

// Each time, since a program that embeds us may have put its own handler in since.
bool catch_bus_errors() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  struct sigaction ours{};
  ours.sa_sigaction = on_bus_error;
  ours.sa_flags = SA_SIGINFO;
  struct sigaction earlier{};
  if (sigaction(SIGBUS, &ours, &earlier) != 0) return false;
  if (earlier.sa_sigaction != on_bus_error) earlier_bus_action = earlier;
  return true;
}

}  // namespace

std::shared_ptr<const MappedRange> MappedRange::map(int file, std::uint64_t offset, std::size_t size,
                                                    std::shared_ptr<std::atomic<bool>> lost) {
  if (!catch_bus_errors()) return nullptr;
  void* const mapped = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, static_cast<off_t>(offset));
  if (mapped == MAP_FAILED) return nullptr;
  // For a file that is not in the page cache yet. Huge pages are quicker to read, and far quicker to map.
  madvise(mapped, size, MADV_SEQUENTIAL);
  madvise(mapped, size, MADV_HUGEPAGE);
  auto* const begin = static_cast<std::uint8_t*>(mapped);
  for (std::size_t entry = 0; entry < guarded_ranges.size(); ++entry) {
    GuardedRange& range = guarded_ranges[entry];
    if (std::atomic<bool>* none = nullptr; !range.lost.compare_exchange_strong(none, lost.get())) continue;
    range.size = size;
    range.begin = begin;
    return std::shared_ptr<const MappedRange>(new MappedRange(entry, {begin, size}, std::move(lost)));
  }
  munmap(mapped, size);
  return nullptr;
}

void MappedRange::fault_in(const std::uint8_t* place, std::size_t from, std::size_t to) const {
  constexpr std::size_t kMappedAtOneFault = std::size_t{64} << 10;
  const std::size_t start = reinterpret_cast<std::uintptr_t>(place) - reinterpret_cast<std::uintptr_t>(bytes_.data());
  if (start >= bytes_.size()) return;
  for (std::size_t at = start + from; at < std::min(start + to, bytes_.size()); at += kMappedAtOneFault)
    static_cast<void>(*static_cast<const volatile std::uint8_t*>(&bytes_[at]));
}

MappedRange::~MappedRange() {
  GuardedRange& range = guarded_ranges[entry_];
  munmap(range.begin.exchange(nullptr), bytes_.size());
  range.lost = nullptr;
}

}  // namespace mrcheck
