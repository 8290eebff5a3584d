#include "spec/wire/folded_crc.h"

#include <cstdlib>

#ifdef __x86_64__
#include <immintrin.h>

#define MRCHECK_CLMUL gnu::target("avx,pclmul")
#define MRCHECK_WIDE_CLMUL gnu::target("avx2,pclmul,vpclmulqdq")

namespace mrcheck {
namespace {

constexpr std::size_t kBlock = sizeof(CrcMask);
// The bytes may come straight from memory, and the processor's own prefetcher stops at each page.
constexpr std::size_t kPrefetchDistance = 2048;
constexpr std::uint32_t kPolynomial = 0xedb88320;  // bit-reversed, as is everything here
constexpr std::int64_t kQuotient = 0x1f7011641;    // of x^64 by the polynomial

// x^exponent modulo the polynomial. A product of reversed numbers comes out one bit low, hence the shift.
constexpr std::int64_t power(std::size_t exponent) {
  std::uint32_t value = 0x80000000;
  for (; exponent > 0; --exponent) value = value >> 1 ^ ((value & 1) != 0 ? kPolynomial : 0);
  return std::int64_t{value} << 1;
}

// Entry n moves sixteen bytes n words towards the end of the data, without changing their remainder.
constexpr auto kMoves = [] {
  std::array<std::array<std::int64_t, 2>, kBlock / 4 + 1> moves{};
  for (std::size_t words = 1; words < moves.size(); ++words)
    moves[words] = {power(32 * words + 32), power(32 * words - 32)};
  return moves;
}();

// A block from offset n keeps the last n bytes of another.
constexpr auto kKeepLast = [] {
  std::array<std::uint8_t, 2 * kBlock> bytes{};
  for (std::size_t i = kBlock; i < bytes.size(); ++i) bytes[i] = 0xff;
  return bytes;
}();

const bool kSupported = [] {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx") != 0 && __builtin_cpu_supports("pclmul") != 0;
}();
const bool kIsWide = kSupported && __builtin_cpu_supports("avx2") != 0 && __builtin_cpu_supports("vpclmulqdq") != 0;

// It may lie outside any object, so it is reckoned as a number.
[[gnu::always_inline]] inline void prefetch_beyond(const std::uint8_t* at) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(at) + kPrefetchDistance));
}

[[MRCHECK_CLMUL]] __m128i load_lane(const std::uint8_t* at) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
}

[[MRCHECK_WIDE_CLMUL]] __m256i load(const std::uint8_t* at) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
}

[[MRCHECK_CLMUL]] __m128i move_by(std::size_t bytes) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(kMoves[bytes / 4].data()));
}

[[MRCHECK_CLMUL]] __m128i moved(__m128i value, std::size_t bytes) {
  return _mm_clmulepi64_si128(value, move_by(bytes), 0x00) ^ _mm_clmulepi64_si128(value, move_by(bytes), 0x11);
}

[[MRCHECK_WIDE_CLMUL]] __m256i moved(__m256i value, std::size_t bytes) {
  const __m256i factors = _mm256_broadcastsi128_si256(move_by(bytes));
  return _mm256_clmulepi64_epi128(value, factors, 0x00) ^ _mm256_clmulepi64_epi128(value, factors, 0x11);
}

[[MRCHECK_CLMUL]] __m128i low_word_times(__m128i value, std::int64_t factor) {
  return _mm_clmulepi64_si128(value & _mm_set_epi32(0, 0, 0, -1), _mm_cvtsi64_si128(factor), 0x00);
}

// From 128 bits to 64 by folding, and to 32 by Barrett's method.
[[MRCHECK_CLMUL]] std::uint32_t remainder_of(__m128i rest) {
  constexpr std::int64_t kBy64 = power(96);
  constexpr std::int64_t kBy32 = power(64);
  rest = _mm_clmulepi64_si128(rest, _mm_cvtsi64_si128(kBy64), 0x00) ^ _mm_srli_si128(rest, 8);
  rest = low_word_times(rest, kBy32) ^ _mm_srli_si128(rest, 4);
  rest ^= low_word_times(low_word_times(rest, kQuotient), std::int64_t{kPolynomial} << 1 | 1);
  return _mm_extract_epi32(rest, 1);
}

[[MRCHECK_CLMUL, gnu::flatten]] std::uint32_t fold(std::uint32_t before, ByteSpan bytes, const CrcMask& mask) {
  const std::uint8_t* at = bytes.data();
  const std::uint8_t* const last = at + bytes.size() - kBlock;
  __m128i first = (load_lane(at) | load_lane(mask.data())) ^ _mm_set_epi64x(0, ~before);
  __m128i second = load_lane(at + 16) | load_lane(&mask[16]);
  __m128i third = load_lane(at + 32) | load_lane(&mask[32]);
  __m128i fourth = load_lane(at + 48) | load_lane(&mask[48]);
  while (last - at >= std::ptrdiff_t{kBlock}) {
    prefetch_beyond(at);
    at += kBlock;
    first = moved(first, kBlock) ^ load_lane(at);
    second = moved(second, kBlock) ^ load_lane(at + 16);
    third = moved(third, kBlock) ^ load_lane(at + 32);
    fourth = moved(fourth, kBlock) ^ load_lane(at + 48);
  }
  if (const std::size_t left = last - at; left > 0) {
    first = moved(first, left) ^ (load_lane(last) & load_lane(&kKeepLast[left]));
    second = moved(second, left) ^ (load_lane(last + 16) & load_lane(&kKeepLast[left + 16]));
    third = moved(third, left) ^ (load_lane(last + 32) & load_lane(&kKeepLast[left + 32]));
    fourth = moved(fourth, left) ^ (load_lane(last + 48) & load_lane(&kKeepLast[left + 48]));
  }
  return ~remainder_of(moved(first, 48) ^ moved(second, 32) ^ moved(third, 16) ^ fourth);
}

[[MRCHECK_WIDE_CLMUL, gnu::flatten]] std::uint32_t fold_wide(std::uint32_t before, ByteSpan bytes,
                                                             const CrcMask& mask) {
  const std::uint8_t* at = bytes.data();
  const std::uint8_t* const last = at + bytes.size() - kBlock;
  __m256i front = (load(at) | load(mask.data())) ^ _mm256_set_epi64x(0, 0, 0, ~before);
  __m256i back = load(at + 32) | load(&mask[32]);
  while (last - at >= std::ptrdiff_t{kBlock}) {
    prefetch_beyond(at);
    at += kBlock;
    front = moved(front, kBlock) ^ load(at);
    back = moved(back, kBlock) ^ load(at + 32);
  }
  if (const std::size_t left = last - at; left > 0) {
    front = moved(front, left) ^ (load(last) & load(&kKeepLast[left]));
    back = moved(back, left) ^ (load(last + 32) & load(&kKeepLast[left + 32]));
  }
  const __m256i both = moved(front, 32) ^ back;
  return ~remainder_of(moved(_mm256_castsi256_si128(both), 16) ^ _mm256_extracti128_si256(both, 1));
}

}  // namespace

bool can_fold_crc(std::size_t size) { return kSupported && size >= kBlock && size % 4 == 0; }

std::uint32_t folded_crc(std::uint32_t before, ByteSpan bytes, const CrcMask& mask) {
  return kIsWide ? fold_wide(before, bytes, mask) : fold(before, bytes, mask);
}

}  // namespace mrcheck

#else

bool mrcheck::can_fold_crc(std::size_t) { return false; }
std::uint32_t mrcheck::folded_crc(std::uint32_t, ByteSpan, const CrcMask&) { std::abort(); }

#endif
