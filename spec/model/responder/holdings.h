// Bounds on what a responder held above cack_psn at the moment that a SACK describes.
#pragma once

#include "spec/model/seq_window.h"
#include "spec/model/subject.h"

namespace mrcheck {

struct Holdings {
  std::uint32_t least_packets = 0;
  std::uint32_t most_packets = 0;
  std::int64_t least_bytes = 0;
  std::int64_t most_bytes = 0;
  // The first packet that counts only because its time has come.
  std::optional<Seq> unproven;

  void add_possible(std::uint32_t bytes) {
    ++most_packets;
    most_bytes += bytes;
  }
  void add_required(std::uint32_t bytes) {
    ++least_packets;
    least_bytes += bytes;
    add_possible(bytes);
  }
  void add(const Holdings& higher) {
    least_packets += higher.least_packets;
    most_packets += higher.most_packets;
    least_bytes += higher.least_bytes;
    most_bytes += higher.most_bytes;
    if (!unproven) unproven = higher.unproven;
  }
  bool operator==(const Holdings&) const = default;
};

// The holdings among an aligned block of PSNs. They are kept, so that a SACK far above a hole counts only what changed.
struct BlockHoldings {
  static constexpr int kBits = 6;
  static constexpr Seq kSize = Seq{1} << kBits;

  Holdings holdings;
  // The moments that they are true of; at first, none.
  Time earliest = kNever;
  Time latest = Time::min();
  bool excuses_silence = false;
};

}  // namespace mrcheck
