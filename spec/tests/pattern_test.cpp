// Whole blocks of a pattern are compared at once, so every place in a block, and around it, is tried.
#include "spec/host/pattern.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>

namespace mrcheck {
namespace {

TEST(Pattern, ItsLengthEndsAtTheFirstWrongByte) {
  Bytes bytes = make_pattern(3, 0, 811);
  const std::uint64_t word = load_bits<0, 64>(bytes.data());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    ASSERT_EQ(pattern_length(ByteSpan(bytes).first(at), word), at);
    bytes[at] ^= 1U << at % 8;
    ASSERT_EQ(pattern_length(bytes, word), at);
    bytes[at] ^= 1U << at % 8;
  }
}

TEST(Pattern, ItIsKnownAtItsOwnOffsetAlone) {
  for (std::uint64_t offset = 40; offset < 49; ++offset) {
    Bytes bytes = make_pattern(3, offset, 300);
    EXPECT_TRUE(is_pattern(bytes, 3, offset));
    EXPECT_TRUE(is_pattern(ByteSpan(bytes).first(2), 3, offset));
    EXPECT_FALSE(is_pattern(bytes, 4, offset));
    EXPECT_FALSE(is_pattern(bytes, 3, offset + 1));
    EXPECT_FALSE(is_pattern(bytes, 3, offset + 8));
    for (std::uint8_t& byte : bytes) {
      ++byte;
      ASSERT_FALSE(is_pattern(bytes, 3, offset));
      --byte;
    }
  }
}

}  // namespace
}  // namespace mrcheck
