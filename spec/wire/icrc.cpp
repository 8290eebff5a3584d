#include "spec/wire/icrc.h"

#include <isa-l/crc.h>

#include "spec/wire/folded_crc.h"
#include "spec/wire/icrc_layout.h"

namespace mrcheck {
namespace {

// Gathers the short, masked pieces, because each call into ISA-L has a fixed cost.
class Crc {
 public:
  // `size` is at most one header. The copy stays valid until the next call.
  std::uint8_t* copy(const std::uint8_t* bytes, std::size_t size) {
    if (used_ + size > buffer_.size()) flush();
    std::uint8_t* target = buffer_.data() + used_;
    std::memcpy(target, bytes, size);
    used_ += size;
    return target;
  }
  void add(const std::uint8_t* begin, const std::uint8_t* end) {
    if (begin >= end) return;
    flush();
    value_ = crc32_gzip_refl(value_, begin, end - begin);
  }
  std::uint32_t finish() {
    flush();
    return value_;
  }

 private:
  void flush() {
    if (used_ > 0) value_ = crc32_gzip_refl(value_, buffer_.data(), used_);
    used_ = 0;
  }

  std::array<std::uint8_t, 128> buffer_;
  std::size_t used_ = 0;
  std::uint32_t value_ = 0;
};

// Adds an IP header with the fields that routers change set to ones, then its options up to `end`.
void add_ip(Crc& crc, const std::uint8_t* header, const std::uint8_t* end) {
  if (*header >> 4 == 4) {
    std::uint8_t* ip = crc.copy(header, Ipv4::kSize);
    ip[1] = ip[8] = ip[10] = ip[11] = 0xff;
    crc.add(header + Ipv4::kSize, end);
  } else {
    std::uint8_t* ip = crc.copy(header, Ipv6::kSize);
    ip[0] |= 0x0f;
    ip[1] = ip[2] = ip[3] = ip[7] = 0xff;
    crc.add(header + Ipv6::kSize, end);
  }
}

[[gnu::noinline]] std::uint32_t compute_in_pieces(const FrameView& frame, IcrcCoverage coverage) {
  static constexpr std::array<std::uint8_t, 8> kLocalRouteHeader{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
  Crc crc;
  crc.copy(kLocalRouteHeader.data(), kLocalRouteHeader.size());
  if (coverage.srv6 == reading::Srv6Icrc::kOuter && frame.has(Layer::kOuterIp)) {
    add_ip(crc, frame.header(Layer::kOuterIp), frame.header(Layer::kIp));
  }
  add_ip(crc, frame.header(Layer::kIp), frame.header(Layer::kUdp));

  std::uint8_t* udp = crc.copy(frame.header(Layer::kUdp), Udp::kSize + Bth::kSize);
  udp[6] = udp[7] = udp[Udp::kSize + 4] = 0xff;  // checksum and BTH.var_res
  if (coverage.nack == reading::TrimNackIcrc::kTrueLength && frame.kind() == PacketKind::kNack) {
    udp[4] = udp[5] = 0;
    merge_bits<32, 16>(udp, frame.datagram_size());
  }
  crc.add(frame.header(Layer::kBth) + Bth::kSize, frame.bytes().data() + frame.datagram_end() - kIcrcSize);
  return crc.finish();
}

// The same fields, for an IP header without options and what follows it.
constexpr CrcMask mask_of(bool is_v4) {
  CrcMask mask{};
  if (is_v4) {
    mask[1] = mask[8] = mask[10] = mask[11] = 0xff;
  } else {
    mask[0] = 0x0f;
    mask[1] = mask[2] = mask[3] = mask[7] = 0xff;
  }
  const std::size_t udp = is_v4 ? Ipv4::kSize : Ipv6::kSize;
  mask[udp + 6] = mask[udp + 7] = mask[udp + Udp::kSize + 4] = 0xff;
  return mask;
}

constexpr std::array kMasks{mask_of(false), mask_of(true)};
constexpr std::uint32_t kAfterLocalRouteHeader = 0x2144df1c;

ByteSpan usually_covered(const FrameView& frame) {
  const std::size_t start = frame.offset(Layer::kIp);
  return {frame.bytes().data() + start, frame.datagram_end() - kIcrcSize - start};
}

// Null if folded_crc() does not apply.
const CrcMask* mask_for(const FrameView& frame) {
  const ByteSpan covered = usually_covered(frame);
  const bool is_v4 = covered[0] >> 4 == 4;
  const bool has_options = frame.offset(Layer::kUdp) != frame.offset(Layer::kIp) + (is_v4 ? Ipv4::kSize : Ipv6::kSize);
  return has_options || !can_fold_crc(covered.size()) ? nullptr : &kMasks[is_v4 ? 1 : 0];
}

inline std::uint32_t compute_usual(const FrameView& frame) {
  const CrcMask* mask = mask_for(frame);
  return mask != nullptr ? folded_crc(kAfterLocalRouteHeader, usually_covered(frame), *mask)
                         : compute_in_pieces(frame, {});
}

}  // namespace

std::optional<IcrcLayout> IcrcLayout::of(const FrameView& frame) {
  if (!stored_icrc(frame) || mask_for(frame) == nullptr) return std::nullopt;
  IcrcLayout layout;
  layout.start_ = frame.offset(Layer::kIp);
  layout.size_ = usually_covered(frame).size();
  layout.mask_ = mask_for(frame);
  return layout;
}

bool IcrcLayout::is_right_in(const std::uint8_t* frame) const {
  return folded_crc(kAfterLocalRouteHeader, {frame + start_, size_}, *mask_) ==
         __builtin_bswap32(load_bits<0, 32>(frame + start_ + size_));
}

std::uint32_t compute_icrc(const FrameView& frame, IcrcCoverage coverage) {
  const bool is_usual = coverage.srv6 == reading::Srv6Icrc::kInner && coverage.nack == reading::TrimNackIcrc::kAsSent;
  return is_usual ? compute_usual(frame) : compute_in_pieces(frame, coverage);
}

void seal_icrc(std::span<std::uint8_t> frame, const FrameView& view, IcrcCoverage coverage) {
  if (stored_icrc(view))
    merge_bits<0, 32>(&frame[view.datagram_end() - kIcrcSize], __builtin_bswap32(compute_icrc(view, coverage)));
}

[[gnu::noinline]] std::optional<IcrcCoverage> matching_coverage(const FrameView& frame) {
  const std::uint32_t stored = *stored_icrc(frame);
  for (const auto srv6 : {reading::Srv6Icrc::kInner, reading::Srv6Icrc::kOuter}) {
    for (const auto nack : {reading::TrimNackIcrc::kAsSent, reading::TrimNackIcrc::kTrueLength}) {
      if (compute_icrc(frame, {srv6, nack}) == stored) return IcrcCoverage{srv6, nack};
      if (frame.kind() != PacketKind::kNack) break;
    }
    if (!frame.has(Layer::kOuterIp)) break;
  }
  return std::nullopt;
}

[[gnu::flatten]] IcrcCheck examine_icrc(const FrameView& frame) {
  const std::optional<std::uint32_t> stored = stored_icrc(frame);
  if (!stored) return {};
  if (compute_usual(frame) == *stored) return {IcrcStatus::kOk};
  const std::optional<IcrcCoverage> coverage = matching_coverage(frame);
  return coverage ? IcrcCheck{IcrcStatus::kOk, *coverage} : IcrcCheck{IcrcStatus::kBad};
}

std::uint32_t crc32(ByteSpan bytes) { return bytes.empty() ? 0 : crc32_gzip_refl(0, bytes.data(), bytes.size()); }

}  // namespace mrcheck
