// The short messages of the compact framing, each of which is a JSON list of whole numbers on one line.
// libmrcheck includes this too, so it must stay a header that needs nothing else of mrcheck.
#pragma once

#include <charconv>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mrcheck::exec {

// With its line end.
inline void append_short_message(std::string& text, std::uint64_t id, std::span<const std::uint64_t> numbers) {
  const auto append = [&](char before, std::uint64_t number) {
    char digits[21] = {before};
    text.append(digits, std::to_chars(digits + 1, std::end(digits), number).ptr);
  };
  append('[', id);
  for (const std::uint64_t number : numbers) append(',', number);
  text += "]\n";
}

// The id comes first in `numbers`. False if the line is not such a list.
inline bool parse_short_message(std::string_view line, std::vector<std::uint64_t>& numbers) {
  const char* next = line.data();
  const char* const end = next + line.size();
  const auto skip_blanks = [&] {
    while (next != end && *next == ' ') ++next;
  };
  numbers.clear();
  for (char before = '['; next != end && *next == before; before = ',') {
    ++next;
    skip_blanks();
    const auto read = std::from_chars(next, end, numbers.emplace_back());
    if (read.ec != std::errc{}) return false;
    next = read.ptr;
    skip_blanks();
  }
  return !numbers.empty() && std::string_view(next, end) == "]";
}

}  // namespace mrcheck::exec
