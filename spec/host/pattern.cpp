#include "spec/host/pattern.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "spec/base/random.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace mrcheck {
namespace {

#ifdef __x86_64__
using FourWords [[gnu::vector_size(32)]] = std::uint64_t;

[[gnu::target("avx2")]] FourWords first_four(std::uint64_t first) {
  return FourWords{first, first + kPatternStep, first + 2 * kPatternStep, first + 3 * kPatternStep};
}

[[gnu::target("avx2")]] FourWords in_network_order(FourWords words) {
  using Octets [[gnu::vector_size(32)]] = std::uint8_t;
  const auto little = reinterpret_cast<Octets>(words);
  return reinterpret_cast<FourWords>(__builtin_shufflevector(little, little, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11,
                                                             10, 9, 8, 23, 22, 21, 20, 19, 18, 17, 16, 31, 30, 29, 28,
                                                             27, 26, 25, 24));
}

// Gives the number of words that it wrote, four at a time.
[[gnu::target("avx2")]] std::size_t put_with_avx2(std::uint8_t* out, std::size_t words, std::uint64_t first) {
  FourWords next = first_four(first);
  std::size_t done = 0;
#pragma GCC unroll 4
  for (; done + 4 <= words; done += 4, next += 4 * kPatternStep) {
    const FourWords bytes = in_network_order(next);
    std::memcpy(out + 8 * done, &bytes, sizeof bytes);
  }
  return done;
}

// Gives the number of words before the first block that differs or is not whole.
[[gnu::target("avx2")]] std::size_t match_with_avx2(const std::uint8_t* in, std::size_t words, std::uint64_t first) {
  constexpr std::size_t kBlock = 32;
  FourWords next = first_four(first);
  std::size_t done = 0;
  for (; done + kBlock <= words; done += kBlock) {
    FourWords difference{};
#pragma GCC unroll 8
    for (std::size_t word = 0; word < kBlock; word += 4, next += 4 * kPatternStep) {
      FourWords bytes;
      std::memcpy(&bytes, in + 8 * (done + word), sizeof bytes);
      difference |= bytes ^ in_network_order(next);
    }
    const auto any = reinterpret_cast<__m256i>(difference);
    if (_mm256_testz_si256(any, any) == 0) break;
  }
  return done;
}

std::size_t put_many(std::uint8_t* out, std::size_t words, std::uint64_t first) {
  return __builtin_cpu_supports("avx2") ? put_with_avx2(out, words, first) : 0;
}

std::size_t match_many(const std::uint8_t* in, std::size_t words, std::uint64_t first) {
  return __builtin_cpu_supports("avx2") ? match_with_avx2(in, words, first) : 0;
}
#else
std::size_t put_many(std::uint8_t*, std::size_t, std::uint64_t) { return 0; }
std::size_t match_many(const std::uint8_t*, std::size_t, std::uint64_t) { return 0; }
#endif

std::uint64_t first_word_of(std::uint64_t seed) { return scramble(seed + 1); }

}  // namespace

// The step is odd, and adding it is cheap enough to check gigabytes against.
void continue_pattern(std::span<std::uint8_t> out, std::uint64_t word) {
  std::uint8_t* at = out.data();
  const std::uint8_t* end = at + out.size();
  const std::size_t written = put_many(at, out.size() / 8, word);
  at += 8 * written;
  word += written * kPatternStep;
  for (; end - at >= 8; at += 8, word += kPatternStep) {
    const std::uint64_t bytes = big_endian(word);
    std::memcpy(at, &bytes, 8);
  }
  for (; at != end; word <<= 8) *at++ = static_cast<std::uint8_t>(word >> 56);
}

void continue_pattern(std::span<std::uint8_t> out, std::uint64_t word, std::uint64_t skipped) {
  word += skipped / 8 * kPatternStep;
  std::size_t done = 0;
  if (skipped % 8 != 0) {
    for (std::size_t byte = skipped % 8; byte < 8 && done < out.size(); ++byte)
      out[done++] = static_cast<std::uint8_t>(word >> (56 - 8 * byte));
    word += kPatternStep;
  }
  continue_pattern(out.subspan(done), word);
}

void fill_pattern(std::span<std::uint8_t> out, std::uint64_t seed, std::uint64_t offset) {
  continue_pattern(out, first_word_of(seed), offset);
}

std::size_t pattern_length(ByteSpan bytes, std::uint64_t word) {
  std::size_t at = 8 * match_many(bytes.data(), bytes.size() / 8, word);
  word += at / 8 * kPatternStep;
  for (; bytes.size() - at >= 8 && load_bits<0, 64>(&bytes[at]) == word; at += 8) word += kPatternStep;
  for (; at < bytes.size() && bytes[at] == word >> 56; ++at) word <<= 8;
  return at;
}

bool is_pattern(ByteSpan bytes, std::uint64_t seed, std::uint64_t offset) {
  std::array<std::uint8_t, 8> word{};
  const auto before_next_word = std::span(word).first(std::min<std::size_t>(-offset % 8, bytes.size()));
  fill_pattern(before_next_word, seed, offset);
  return std::ranges::equal(before_next_word, bytes.first(before_next_word.size())) &&
         is_pattern(bytes.subspan(before_next_word.size()), first_word_of(seed) + (offset + 7) / 8 * kPatternStep);
}

Bytes make_pattern(std::uint64_t seed, std::uint64_t offset, std::size_t length) {
  Bytes bytes(length);
  fill_pattern(bytes, seed, offset);
  return bytes;
}

}  // namespace mrcheck
