#pragma once

#include <algorithm>

#include "spec/judge/core/check_context.h"

namespace mrcheck {

inline constexpr std::array kBitmapOrders{reading::BitmapOrder::kLsbFirst, reading::BitmapOrder::kMsbFirst};

// What a SACK says, with its PSNs unwrapped (§7.5.2.2).
struct SackReport {
  Seq cack = 0;
  Seq base = 0;
  std::uint64_t bitmap = 0;  // as sent
  // Unset in the reply to a probe, where the field holds the probe's id.
  std::optional<Seq> trigger;
  std::uint32_t ooo_count = 0;
  std::uint32_t rcvd_bytes = 0;

  SackReport(const FrameView& frame, Seq near)
      : cack(unwrap(Psn(frame.seth().cack_psn()), near)),
        base(cack + frame.seth().sack_offset()),
        bitmap(frame.seth().sack_bitmap()),
        ooo_count(frame.cc_state().ooo_count()),
        rcvd_bytes(frame.cc_state().rcvd_bytes()) {
    if (frame.seth().pr() == 0) trigger = cack + frame.seth().ack_psn_offset();
  }

  bool covers(Seq seq) const { return seq >= base && seq < base + kBitmapBits; }
  std::uint64_t bit_for(Seq seq) const { return covers(seq) ? std::uint64_t{1} << (seq - base) : 0; }
  // With bit i standing for base + i.
  std::uint64_t bits(reading::BitmapOrder order) const {
    if (order == reading::BitmapOrder::kLsbFirst) return bitmap;
    std::uint64_t word = __builtin_bswap64(bitmap);
    word = (word & 0xf0f0f0f0f0f0f0f0) >> 4 | (word & 0x0f0f0f0f0f0f0f0f) << 4;
    word = (word & 0xcccccccccccccccc) >> 2 | (word & 0x3333333333333333) << 2;
    return (word & 0xaaaaaaaaaaaaaaaa) >> 1 | (word & 0x5555555555555555) << 1;
  }
  std::uint64_t above_cack() const { return ~low_bits(std::clamp<Seq>(cack + 1 - base, 0, kBitmapBits)); }
  std::uint64_t bits_above_cack(reading::BitmapOrder order) const { return bits(order) & above_cack(); }
};

constexpr std::int64_t rcvd_units(std::int64_t bytes) { return (bytes + kRcvdBytesUnit - 1) / kRcvdBytesUnit; }
// Counts of 256 bytes wrap at 24 bits, like PSNs (§8.4).
constexpr std::int64_t unwrap_rcvd_bytes(std::uint32_t units, std::int64_t near) { return unwrap(Psn(units), near); }

}  // namespace mrcheck
