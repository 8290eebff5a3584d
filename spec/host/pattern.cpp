#include "spec/host/pattern.h"

#include "spec/random.h"

namespace mrcheck {
namespace {

constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

#ifdef __x86_64__
// Gives the number of words that it wrote, four at a time.
[[gnu::target("avx2")]] std::size_t put_with_avx2(std::uint8_t* out, std::size_t words, std::uint64_t first) {
  using Words [[gnu::vector_size(32)]] = std::uint64_t;
  using Octets [[gnu::vector_size(32)]] = std::uint8_t;
  Words next{first, first + kStep, first + 2 * kStep, first + 3 * kStep};
  std::size_t done = 0;
#pragma GCC unroll 4
  for (; done + 4 <= words; done += 4, next += 4 * kStep) {
    const auto little = reinterpret_cast<Octets>(next);
    const Octets big = __builtin_shufflevector(little, little, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8, 23,
                                               22, 21, 20, 19, 18, 17, 16, 31, 30, 29, 28, 27, 26, 25, 24);
    std::memcpy(out + 8 * done, &big, sizeof big);
  }
  return done;
}

std::size_t put_many(std::uint8_t* out, std::size_t words, std::uint64_t first) {
  return __builtin_cpu_supports("avx2") ? put_with_avx2(out, words, first) : 0;
}
#else
std::size_t put_many(std::uint8_t*, std::size_t, std::uint64_t) { return 0; }
#endif

}  // namespace

// Each word is the one before plus an odd step, which is cheap enough to check gigabytes against.
void fill_pattern(std::span<std::uint8_t> out, std::uint64_t seed, std::uint64_t offset) {
  std::uint64_t word = scramble(seed + 1) + offset / 8 * kStep;
  std::uint8_t* at = out.data();
  const std::uint8_t* end = at + out.size();
  const auto put_part = [&](std::size_t from) {
    for (std::size_t byte = from; byte < 8 && at != end; ++byte)
      *at++ = static_cast<std::uint8_t>(word >> (56 - 8 * byte));
    word += kStep;
  };
  if (offset % 8 != 0) put_part(offset % 8);
  const std::size_t written = put_many(at, (end - at) / 8, word);
  at += 8 * written;
  word += written * kStep;
  for (; end - at >= 8; at += 8, word += kStep) {
    const std::uint64_t bytes = big_endian(word);
    std::memcpy(at, &bytes, 8);
  }
  put_part(0);
}

Bytes make_pattern(std::uint64_t seed, std::uint64_t offset, std::size_t length) {
  Bytes bytes(length);
  fill_pattern(bytes, seed, offset);
  return bytes;
}

}  // namespace mrcheck
