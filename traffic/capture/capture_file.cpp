#include "traffic/capture/capture_file.h"

#include <fmt/core.h>

#include <utility>

#include "traffic/capture/pcapng_format.h"

namespace mrcheck {
namespace {

constexpr std::size_t kMaxWarnings = 100;

}  // namespace

std::unique_ptr<CaptureFile> open_capture(CaptureInput input) {
  if (input.stream.peek(1) == nullptr) input.stream.fail("the file is empty");
  if (const std::uint8_t* start = input.stream.peek(4)) {
    const std::uint32_t magic = load_bits<0, 32>(start);
    if (magic == pcapng::kSectionBlock) return open_pcapng(std::move(input));
    if (is_pcap_magic(magic) || is_pcap_magic(__builtin_bswap32(magic))) return open_pcap(std::move(input));
  }
  input.stream.fail("not a capture: expected pcap or pcapng, plain or compressed with gzip or zstd");
}

std::uint16_t CaptureFile::new_port() {
  if (set_.ports == kMaxCaptureInterfaces) {
    stream_.fail(fmt::format("more interfaces than the limit of {}", kMaxCaptureInterfaces));
  }
  return static_cast<std::uint16_t>(set_.ports++);
}

void CaptureFile::fail_oversize(std::string_view what, std::size_t size, std::size_t limit) const {
  stream_.fail(fmt::format("a {} of {} bytes is past the limit of {}", what, size, limit));
}

void CaptureFile::warn(std::string_view message) {
  if (set_.warnings.size() < kMaxWarnings) set_.warnings.push_back(fmt::format("{}: {}", stream_.place(), message));
  if (set_.warnings.size() == kMaxWarnings)
    set_.warnings.emplace_back("any further warnings about captures are left out");
}

void CaptureFile::warn_of_link_type(Interface& from) {
  from.warned = true;
  warn(fmt::format("link type {} is not supported, so frame {} and others of its interface are not decoded",
                   from.link_type, count_));
}

// The queues of one interface stamp a little out of turn, but are written in the order that the host saw. Several
// interfaces are written as their buffers fill, and files may have been joined end to end.
void CaptureFile::note_step_back(Duration step, const Interface& from) {
  const Duration harmless = from.port == last_port_ ? 1ms : 10us;
  if (step <= harmless || std::exchange(has_stepped_back_, true)) return;
  set_.is_in_time_order = false;
  warn(fmt::format("frame {} is {} older than the one before it; reordercap sorts a file by time", count_ + 1,
                   to_string(step)));
}

bool CaptureFile::finish() {
  if (!stream_.is_pinned() && stream_.is_cut()) warn(fmt::format("the file is cut short after frame {}", count_));
  return false;
}

}  // namespace mrcheck
