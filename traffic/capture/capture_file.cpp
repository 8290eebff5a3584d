#include "traffic/capture/capture_file.h"

#include <fmt/format.h>

#include "traffic/capture/pcapng_format.h"

namespace mrcheck {

std::unique_ptr<CaptureFile> open_capture(CaptureInput input) {
  if (input.stream.peek(1) == nullptr) input.stream.fail("the file is empty");
  if (const std::uint8_t* start = input.stream.peek(4)) {
    const std::uint32_t magic = load_bits<0, 32>(start);
    if (magic == pcapng::kSectionBlock) return open_pcapng(std::move(input));
    if (is_pcap_magic(magic) || is_pcap_magic(__builtin_bswap32(magic))) return open_pcap(std::move(input));
  }
  input.stream.fail("not a capture: expected pcap or pcapng, plain or compressed with gzip or zstd");
}

std::uint16_t CaptureFile::new_port(std::string_view name) {
  const std::size_t port =
      log_.number_of({name.empty() ? stream_.name() : fmt::format("{}, {}", stream_.name(), name), index_});
  if (port >= kMaxCaptureInterfaces)
    stream_.fail(fmt::format("more interfaces than the limit of {}", kMaxCaptureInterfaces));
  if (!std::exchange(has_port_, true)) first_port_ = port;
  return port;
}

void CaptureFile::skip_plain(std::span<CapturedFrame> frames, std::uint64_t offset) {
  std::uint64_t number = std::exchange(count_, count_ + frames.size());
  for (CapturedFrame& frame : frames) frame.number = ++number;
  last_time_ = frames.back().time;
  stream_.skip_to(offset);
}

void CaptureFile::fail_oversize(std::string_view what, std::size_t size, std::size_t limit) const {
  stream_.fail(fmt::format("a {} of {} bytes is past the limit of {}", what, size, limit));
}

void CaptureFile::unwrap_frame(CapturedFrame& frame, Interface& from) {
  if (const std::optional<Tunnel> tunnel = unwrap(from.link_type, frame)) sessions_.add(frame, *tunnel);
  if (frame.decodable || std::exchange(from.warned, true)) return;
  log_.warn(fmt::format("{}: link type {} is not supported, so frame {} and others of its interface are not decoded",
                        stream_.place(), from.link_type, count_));
}

bool CaptureFile::finish() {
  if (stream_.is_pinned()) return false;
  if (stream_.is_cut()) log_.warn(fmt::format("{}: the file is cut short after frame {}", stream_.place(), count_));
  log_losses();
  return false;
}

}  // namespace mrcheck
