// The bytes that test memory is filled with, so that data can be checked without keeping a copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "spec/wire/layout.h"

namespace mrcheck {

// Writes the pattern of `seed` from `offset` on. No two places in a pattern look alike.
void fill_pattern(std::span<std::uint8_t> out, std::uint64_t seed, std::uint64_t offset);

// Each 64-bit word, in network order, is the one before plus this.
inline constexpr std::uint64_t kPatternStep = 0x9e3779b97f4a7c15;
// Writes the pattern that begins with this word.
void continue_pattern(std::span<std::uint8_t> out, std::uint64_t word);
// The same, without its first `skipped` bytes.
void continue_pattern(std::span<std::uint8_t> out, std::uint64_t word, std::uint64_t skipped);

// How many of the bytes, from the first on, are those of the pattern that begins with this word.
std::size_t pattern_length(ByteSpan bytes, std::uint64_t word);
inline bool is_pattern(ByteSpan bytes, std::uint64_t word) { return pattern_length(bytes, word) == bytes.size(); }
// Whether fill_pattern() would write these bytes.
bool is_pattern(ByteSpan bytes, std::uint64_t seed, std::uint64_t offset);

Bytes make_pattern(std::uint64_t seed, std::uint64_t offset, std::size_t length);

}  // namespace mrcheck
