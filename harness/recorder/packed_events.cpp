#include "harness/recorder/packed_events.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "harness/recorder/compression.h"
#include "harness/recorder/digest.h"
#include "harness/recorder/event_json.h"
#include "spec/host/pattern.h"
#include "traffic/capture/reader.h"

namespace mrcheck {
namespace {

enum class PackedItem : std::uint8_t { kHostEvent, kWholeFrame, kRow };

// Each endpoint of a fabric fills a block of its own.
constexpr std::size_t kUsualBlockBytes = std::size_t{120} << 10;
constexpr std::size_t kMaxBlockBytes = std::size_t{256} << 20;
constexpr std::size_t kRowWord = 8;

// The start of a row, which goes on with the frame's bytes, less its pattern.
struct RowHead {
  static constexpr std::size_t kSize = 16;

  std::uint8_t literal_size = 0;
  std::uint8_t icrc = 0;  // 0 if the row has it; otherwise 1 + the coverage under which it is right
  std::uint8_t pattern_at = 0;
  std::uint32_t pattern_size = 0;
  // The pattern's first word, in steps, less the words of the write's address. So it is the same for a whole message.
  std::uint64_t pattern_origin = 0;

  void store(std::uint8_t* row) const {
    const std::array words{big_endian(std::uint64_t{literal_size} << 48 | std::uint64_t{icrc} << 40 |
                                      std::uint64_t{pattern_at} << 32 | pattern_size),
                           big_endian(pattern_origin)};
    std::memcpy(row, words.data(), kSize);
  }
  static RowHead load(const std::uint8_t* row) {
    return {row[1], row[2], row[3], static_cast<std::uint32_t>(load_bits<32, 32>(row)), load_bits<64, 64>(row)};
  }
};

// Newton's iteration doubles the number of right bits each time.
constexpr std::uint64_t kInverseOfPatternStep = [] {
  std::uint64_t inverse = kPatternStep;
  for (int round = 0; round < 5; ++round) inverse *= 2 - kPatternStep * inverse;
  return inverse;
}();
static_assert(kPatternStep * kInverseOfPatternStep == 1);

// The payload may begin in the middle of a word.
void find_pattern(const FrameView& view, RowHead& head) {
  constexpr std::size_t kShortestPattern = 24;
  if (view.kind() != PacketKind::kWrite || !view.reth()) return;
  const ByteSpan payload = view.payload();
  for (std::size_t skipped = 0; skipped < 8 && payload.size() >= kShortestPattern; ++skipped) {
    const ByteSpan rest = payload.subspan(skipped);
    const std::uint64_t first = load_bits<0, 64>(rest.data());
    if (load_bits<64, 64>(rest.data()) != first + kPatternStep) continue;
    const auto at = static_cast<std::size_t>(rest.data() - view.bytes().data());
    if (at > UINT8_MAX || !is_pattern(rest, first)) return;
    head.pattern_at = static_cast<std::uint8_t>(at);
    head.pattern_size = static_cast<std::uint32_t>(rest.size());
    head.pattern_origin = first * kInverseOfPatternStep - view.reth().va() / 8;
    return;
  }
}

// Only the size depends on this choice, since the stream's number is stored.
std::uint8_t stream_of(const FrameEvent& event, const DecodedFrame& frame) {
  const std::uint64_t key =
      std::uint64_t{frame.summary.qpn} << 8 | index_of(frame.view.kind()) << 2 | index_of(event.direction);
  return static_cast<std::uint8_t>(
      (key + (frame.summary.source.low << 32) + (frame.summary.destination.low << 44)) * kPatternStep >> 56);
}

}  // namespace

void EventPacker::put_number(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) block_ += static_cast<char>(number | 0x80);
  block_ += static_cast<char>(number);
}

void EventPacker::put_changes(std::uint8_t stream, ByteSpan row) {
  std::uint8_t* last = last_.rows[stream].data();
  std::array<std::uint8_t, sizeof(PackedRows::Row) / kRowWord*(kRowWord + 1) + 1> changes;
  std::uint8_t* out = changes.data();
  std::uint64_t changed_words = 0;
  for (std::size_t at = 0; at < row.size(); at += kRowWord) {
    if (std::memcmp(&row[at], last + at, kRowWord) == 0) continue;
    changed_words |= std::uint64_t{1} << at / kRowWord;
    std::uint8_t* const mask = out++;
    unsigned changed_bytes = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kRowWord; ++i) {
      const auto change = static_cast<std::uint8_t>(row[at + i] - last[at + i]);
      const unsigned differs = change != 0 ? 1 : 0;
      *out = change;
      out += differs;
      changed_bytes |= differs << i;
    }
    *mask = static_cast<std::uint8_t>(changed_bytes);
    std::memcpy(last + at, &row[at], kRowWord);
  }
  block_ += static_cast<char>(stream);
  put_number(changed_words);
  block_ += as_text({changes.data(), out});
}

void EventPacker::add(const FrameEvent& event, const DecodedFrame& frame) {
  RowHead head;
  find_pattern(frame.view, head);
  PackedRows::Row row{};
  const std::size_t literal_size = event.bytes.size() - head.pattern_size;
  const bool fits = RowHead::kSize + literal_size <= row.size();
  block_ += static_cast<char>(index_of(fits ? PackedItem::kRow : PackedItem::kWholeFrame) |
                              index_of(event.direction) << 2 | index_of(event.fault) << 4);
  put_number(event.port);
  put_number((event.time - std::exchange(last_.time, event.time)).count());
  if (fits) {
    std::uint8_t* literal = row.data() + RowHead::kSize;
    std::ranges::copy(event.bytes.first(head.pattern_at), literal);
    std::ranges::copy(event.bytes.subspan(head.pattern_at + head.pattern_size), literal + head.pattern_at);
    const std::size_t icrc_at = frame.view.datagram_end() - kIcrcSize;
    if (frame.icrc.status == IcrcStatus::kOk && icrc_at >= head.pattern_at + head.pattern_size &&
        frame.view.has_all_headers()) {
      head.icrc =
          static_cast<std::uint8_t>(1 + index_of(frame.icrc.coverage.srv6) + 2 * index_of(frame.icrc.coverage.nack));
      std::memset(literal + icrc_at - head.pattern_size, 0, kIcrcSize);
    }
    head.literal_size = static_cast<std::uint8_t>(literal_size);
    head.store(row.data());
    put_changes(stream_of(event, frame),
                ByteSpan(row).first((RowHead::kSize + literal_size + kRowWord - 1) / kRowWord * kRowWord));
  } else {
    put_number(event.bytes.size());
    block_ += as_text(event.bytes);
  }
  if (block_.size() >= kUsualBlockBytes) end_block();
}

void EventPacker::add(std::string_view host_event_json) {
  // A host event always comes first. A block that grew by doubling would take up to twice the memory.
  constexpr std::size_t kRoomForLastItem = 6 << 10;
  if (block_.capacity() < kUsualBlockBytes) block_.reserve(kUsualBlockBytes + kRoomForLastItem);
  block_ += static_cast<char>(PackedItem::kHostEvent);
  put_number(host_event_json.size());
  block_ += host_event_json;
  if (block_.size() >= kUsualBlockBytes) end_block();
}

void EventPacker::end_block() {
  if (block_.empty()) return;
  lines_.append(R"({"event":"packed","zstd":")").append(to_base64(compress(block_))).append("\"}\n");
  block_.clear();
}

std::string EventPacker::take_lines() {
  end_block();
  return std::move(lines_);
}

// Reads the decompressed bytes of one line, which are not trusted.
class EventUnpacker::Block {
 public:
  explicit Block(const JsonIn& field) : field_(field) {
    const auto compressed = from_base64(field.text());
    auto bytes = compressed ? decompress(*compressed, kMaxBlockBytes) : std::nullopt;
    require(bytes.has_value());
    bytes_ = std::move(*bytes);
  }

  void require(bool holds) const {
    if (!holds) field_.fail("these packed events are damaged");
  }
  bool is_at_end() const { return at_ == bytes_.size(); }
  std::string_view take(std::uint64_t size) {
    require(size <= bytes_.size() - at_);
    return {bytes_.data() + std::exchange(at_, at_ + size), size};
  }
  std::uint8_t byte() { return take(1).front(); }
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64);
      const std::uint8_t part = byte();
      value |= std::uint64_t{part & 0x7fU} << shift;
      if (part < 0x80) return value;
    }
  }

 private:
  JsonIn field_;
  std::string bytes_;
  std::size_t at_ = 0;
};

void EventUnpacker::rebuild_frame(Block& block, FrameEvent& event) {
  PackedRows::Row& row = last_.rows[block.byte()];
  std::uint64_t words = block.number();
  block.require(words >> row.size() / kRowWord == 0);
  for (; words != 0; words &= words - 1) {
    for (unsigned bytes = block.byte(); bytes != 0; bytes &= bytes - 1)
      row[kRowWord * std::countr_zero(words) + std::countr_zero(bytes)] += block.byte();
  }
  const RowHead head = RowHead::load(row.data());
  block.require(RowHead::kSize + head.literal_size <= row.size() && head.pattern_at <= head.literal_size &&
                head.pattern_size <= kMaxCapturedFrame && head.icrc <= 4);
  const ByteSpan literal = ByteSpan(row).subspan(RowHead::kSize, head.literal_size);
  const std::span frame(frame_.data(), literal.size() + head.pattern_size);
  std::ranges::copy(literal.first(head.pattern_at), frame.begin());
  std::ranges::copy(literal.subspan(head.pattern_at), frame.begin() + head.pattern_at + head.pattern_size);
  const FrameView view(frame, ports_);
  if (head.pattern_size > 0) {
    block.require(view.has(Layer::kReth));
    continue_pattern(frame.subspan(head.pattern_at, head.pattern_size),
                     (head.pattern_origin + view.reth().va() / 8) * kPatternStep);
  }
  if (head.icrc > 0) {
    seal_icrc(
        frame, FrameView(frame, ports_),
        {static_cast<reading::Srv6Icrc>((head.icrc - 1) % 2), static_cast<reading::TrimNackIcrc>((head.icrc - 1) / 2)});
  }
  event.bytes = frame;
}

void EventUnpacker::unpack(const JsonIn& line, const EventSink& sink) {
  frame_.resize(kMaxCapturedFrame + sizeof(PackedRows::Row));
  for (Block block(line["zstd"]); !block.is_at_end();) {
    const std::uint8_t lead = block.byte();
    const auto item = static_cast<PackedItem>(lead & 3);
    if (item == PackedItem::kHostEvent) {
      sink.host(JsonDocument(block.take(block.number())).root().as<HostEvent>());
      continue;
    }
    FrameEvent event{.direction = static_cast<Direction>(lead >> 2 & 3), .fault = static_cast<Injected>(lead >> 4)};
    event.port = static_cast<std::uint16_t>(block.number());
    last_.time = Time(Duration(static_cast<std::int64_t>(last_.time.time_since_epoch().count() + block.number())));
    event.time = last_.time;
    block.require(item <= PackedItem::kRow && event.direction <= Direction::kFromDevice &&
                  index_of(event.fault) < json_names(event.fault).size() && is_plausible(event.time));
    if (item == PackedItem::kRow) {
      rebuild_frame(block, event);
    } else {
      const std::string_view bytes = block.take(block.number());
      block.require(bytes.size() <= kMaxCapturedFrame);
      event.bytes = {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
    }
    event.wire_length = static_cast<std::uint32_t>(event.bytes.size());
    sink.frame(event);
  }
}

}  // namespace mrcheck
