// Which rules one fault breaks together. This is knowledge of the protocol, and holds for any device.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace mrcheck {

// Where a consequence shows.
enum class Reach : std::uint8_t {
  kUsual,        // anywhere, but a rule that fails most of its own tests without the first is a fault of its own
  kInSameCases,  // only beside the first rule, and far more rarely
  kAlsoApart,    // also in tests in which nothing shows that the first rule is broken
  kEitherWay,    // the rules overlap, so each can explain the other; the first is the narrower one
};

// A device that breaks `rule` may break the `others` for that reason alone.
struct Consequence {
  std::string_view rule;
  std::string_view others;  // with spaces between
  Reach link = Reach::kUsual;
};

std::span<const Consequence> all_consequences();

// Unset if `rule` does not lead to `other`.
std::optional<Reach> link_between(std::string_view rule, std::string_view other);
bool is_narrower_of_a_pair(std::string_view rule);
// The rule is about the form of one frame, so its breach needs no history and says nothing of one.
bool is_about_form(std::string_view rule);

}  // namespace mrcheck
