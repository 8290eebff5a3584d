#include "spec/judge/endpoint/frame_decoder.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "spec/wire/field.h"

namespace mrcheck {
namespace {

// Up to the end of the BTH, a bit for each bit that may decide how the frame is decoded.
Bytes deciding_bits(const FrameView& frame) {
  static const std::vector<Field> kVarying = [] {
    std::vector<Field> fields;
    for (const char* name : {"eth.dst",          "eth.src",
                             "vlan.priority",    "vlan.drop_eligible",
                             "vlan.id",          "outer_ip.dscp",
                             "outer_ip.ecn",     "outer_ip.flow_label",
                             "outer_ip.ttl",     "outer_ip.src_high",
                             "outer_ip.src_low", "outer_ip.dst_high",
                             "outer_ip.dst_low", "ip.dscp",
                             "ip.ecn",           "ip.flow_label",
                             "ip.ttl",           "ip.id",
                             "ip.checksum",      "ip.src",
                             "ip.dst",           "ip.src_high",
                             "ip.src_low",       "ip.dst_high",
                             "ip.dst_low",       "udp.sport",
                             "bth.p_key",        "bth.var_res",
                             "bth.dqp",          "bth.a",
                             "bth.rtx",          "bth.psn"})
      fields.push_back(Field::named(name));
    return fields;
  }();
  Bytes mask(frame.offset(Layer::kBth) + Bth::kSize, 0xff);
  for (const Field& field : kVarying) {
    if (const FieldLayout* layout = field.layout_in(frame)) layout->store(&mask[frame.offset(field.layer())], 0);
  }
  if (frame.srh())
    std::fill_n(&mask[frame.offset(Layer::kSrh) + Srh::kSize], sizeof(IpAddress) * frame.segment_count(), 0);
  return mask;
}

}  // namespace

inline bool FrameDecoder::Shape::fits(ByteSpan captured, std::size_t other_length, Link other_link) const {
  if (captured.size() != size || other_length != wire_length || other_link != link) return false;
  Piece differing{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kPieces; ++i) {
    Piece piece;
    std::memcpy(&piece, captured.data() + offsets[i], sizeof piece);
    differing |= (piece ^ bits[i]) & masks[i];
  }
  return (differing[0] | differing[1]) == 0;
}

std::optional<FrameDecoder::Shape> FrameDecoder::shape_of(const DecodedFrame& decoded, std::size_t wire_length,
                                                          Link link) {
  const FrameView& frame = decoded.view;
  const std::optional<IcrcLayout> icrc = frame.protocol() == Protocol::kMrc ? IcrcLayout::of(frame) : std::nullopt;
  if (!icrc || !icrc->is_right_in(frame.bytes().data())) return std::nullopt;
  Shape shape{
      .size = frame.bytes().size(), .wire_length = wire_length, .link = link, .icrc = *icrc, .decoded = decoded};
  Bytes mask = deciding_bits(frame);
  for (std::size_t i = 0; i < Shape::kPieces; ++i) {
    const auto first = std::ranges::find_if(mask, [](std::uint8_t bits) { return bits != 0; }) - mask.begin();
    const std::size_t offset = std::min<std::size_t>(first, mask.size() - sizeof(Piece));
    shape.offsets[i] = offset;
    std::memcpy(&shape.bits[i], &frame.bytes()[offset], sizeof(Piece));
    std::memcpy(&shape.masks[i], &mask[offset], sizeof(Piece));
    std::fill_n(&mask[offset], sizeof(Piece), 0);
  }
  if (std::ranges::max(mask) != 0) return std::nullopt;
  return shape;
}

[[gnu::noinline]] void FrameDecoder::decode_in_full(ByteSpan captured, std::size_t wire_length, Link link,
                                                    DecodedFrame& decoded, Shape& shape) const {
  // Working out a shape takes as long as decoding several frames.
  constexpr std::uint32_t kMaxMisses = 32;
  decoded = {captured, wire_length, link, ports_};
  if (++shape.misses % kMaxMisses != 0) return;
  if (const std::optional<Shape> other = shape_of(decoded, wire_length, link)) shape = *other;
}

[[gnu::flatten]] void FrameDecoder::decode(ByteSpan captured, std::size_t wire_length, Link link,
                                           DecodedFrame& decoded) {
  Shape& shape = shapes_[static_cast<std::uint32_t>(captured.size()) % shapes_.size()];
  if (!shape.fits(captured, wire_length, link) || !shape.icrc.is_right_in(captured.data())) [[unlikely]]
    return decode_in_full(captured, wire_length, link, decoded, shape);
  shape.misses = 0;
  decoded = shape.decoded;
  decoded.view.move_to(captured);
  decoded.summary.read_fields(decoded.view);
}

}  // namespace mrcheck
