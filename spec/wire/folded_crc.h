// CRC-32 by carry-less multiplication, which sets the masked header bits as it loads them and prefetches. ISA-L
// needs a masked copy and two calls.
#pragma once

#include <array>

#include "spec/wire/layout.h"

namespace mrcheck {

// Bits that count as ones, from the first byte on.
using CrcMask = std::array<std::uint8_t, 64>;

// In bits: 128, 256 or 512, or 0 if this processor lacks the instructions.
int widest_crc_register();
// Whether this processor has the instructions, and `size` is whole words that fill the mask.
bool can_fold_crc(std::size_t size);
// Goes on from the CRC `before`, as zlib's crc32() does.
std::uint32_t folded_crc(std::uint32_t before, ByteSpan bytes, const CrcMask& mask,
                         int register_bits = widest_crc_register());

}  // namespace mrcheck
