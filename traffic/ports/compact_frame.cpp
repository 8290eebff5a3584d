#include "traffic/ports/compact_frame.h"

#include <algorithm>
#include <utility>

#include "spec/host/pattern.h"
#include "traffic/ports/frame_buffers.h"

namespace mrcheck {
namespace {

constexpr std::size_t kShortestOmitted = 256;

}  // namespace

void OmittedEnd::write_to(std::span<std::uint8_t> frame) const {
  if (size == 0) return;
  continue_pattern(frame.last(size).first(size - last_bytes.size()), first_word);
  std::ranges::copy(last_bytes, frame.last(last_bytes.size()).begin());
}

OmittedEnd omissible_end(const FrameView& frame) {
  if (frame.kind() != PacketKind::kWrite) return {};
  const ByteSpan payload = frame.payload();
  if (payload.size() < kShortestOmitted) return {};
  const ByteSpan rest = frame.bytes().subspan(payload.data() - frame.bytes().data());
  OmittedEnd end{.first_word = load_bits<0, 64>(rest.data()), .size = static_cast<std::uint32_t>(rest.size())};
  std::ranges::copy(rest.last(end.last_bytes.size()), end.last_bytes.begin());
  return is_pattern(rest.first(rest.size() - end.last_bytes.size()), end.first_word) ? end : OmittedEnd{};
}

CompactFrame compact(Bytes frame) {
  const OmittedEnd end = frame.size() > kShortestOmitted ? omissible_end(FrameView(frame)) : OmittedEnd{};
  return compact(std::move(frame), end);
}

CompactFrame compact(Bytes frame, const OmittedEnd& end) {
  if (end.size == 0) return {std::move(frame)};
  Bytes head = take_buffer(frame.size() - end.size);
  std::copy_n(frame.begin(), head.size(), head.begin());
  give_back(std::move(frame));
  return {std::move(head), end};
}

Bytes expand(CompactFrame frame) {
  if (frame.end.size == 0) return std::move(frame.head);
  Bytes whole = take_buffer(frame.size());
  std::ranges::copy(frame.head, whole.begin());
  frame.end.write_to(whole);
  give_back(std::move(frame.head));
  return whole;
}

}  // namespace mrcheck
