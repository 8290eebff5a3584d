#include "spec/wire/folded_crc.h"

#include <gtest/gtest.h>

#include "spec/host/pattern.h"
#include "spec/wire/icrc.h"

namespace mrcheck {
namespace {

TEST(FoldedCrc, AgreesWithIsalAtEveryLengthAndAlignment) {
  if (!can_fold_crc(sizeof(CrcMask))) GTEST_SKIP() << "this processor lacks PCLMULQDQ";
  for (std::size_t size = sizeof(CrcMask); size <= 4400; size += 4) {
    const std::size_t lead = size / 4 % 33;
    const Bytes bytes = make_pattern(size, 0, lead + size);
    CrcMask mask;
    fill_pattern(mask, ~size, 0);
    Bytes masked = bytes;
    for (std::size_t i = 0; i < mask.size(); ++i) masked[lead + i] |= mask[i];
    const ByteSpan all(bytes);
    for (int bits = 128; bits <= widest_crc_register(); bits *= 2)
      ASSERT_EQ(folded_crc(crc32(all.first(lead)), all.subspan(lead), mask, bits), crc32(masked))
          << size << ' ' << bits;
  }
}

TEST(FoldedCrc, LeavesShortAndOddLengthsToIsal) {
  EXPECT_FALSE(can_fold_crc(60));
  EXPECT_FALSE(can_fold_crc(130));
}

}  // namespace
}  // namespace mrcheck
