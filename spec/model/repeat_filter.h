// Tells a packet that a capture shows twice, at two hops or through a two-way mirror, from one that was sent twice.
// One pair of frames cannot settle that, since a network may duplicate and a device may repeat itself exactly. So a
// frame is taken for a second sighting only while many others like it come in pairs too.
#pragma once

#include <bitset>
#include <unordered_map>

#include "spec/model/decoded_frame.h"
#include "spec/model/judge_settings.h"

namespace mrcheck {

enum class Sighting : std::uint8_t {
  kFirst,
  // Probably seen before, but the device's replies may need it to make sense.
  kDoubtful,
  kRepeat,
  // An exact copy, though most frames have none. `MirrorSurvey` settles it.
  kUnsettled,
};

class RepeatFilter {
 public:
  explicit RepeatFilter(const JudgeSettings& settings)
      : vantage_(settings.vantage), is_wary_(vantage_ == Vantage::kAtRequester || settings.timing) {}

  // For each MRC frame, in order.
  Sighting classify(const DecodedFrame& frame, Time time) {
    return vigil_ == 0 && frame.gist.psn.value() % kSampled != 0 ? Sighting::kFirst : examine(frame, time);
  }
  // Forgets the frames but not how they paired up, so that the start of a capture can be classified with hindsight.
  void rewind();
  // Most of the recent requests, or replies, were seen twice at one hop.
  bool is_doubled(bool requests) const;

 private:
  struct Entry {
    std::uint64_t key = 0;
    std::uint32_t microseconds = 0;
    std::uint16_t hop = 0;
    std::uint8_t condition = 0;
    bool paired : 1 = false;
    bool tallied : 1 = false;
  };
  // Of the recent packets of one direction.
  struct Tally {
    std::uint32_t packets = 0;
    std::uint32_t again_here = 0;
    std::uint32_t again_elsewhere = 0;
  };
  // Where the second sightings of one direction are made, and how long after the first.
  struct SecondHop {
    std::bitset<512> hops;
    std::uint32_t microseconds = 0;
  };
  static constexpr std::uint32_t kVigil = 4096;
  static constexpr std::uint32_t kSampled = 16;

  Sighting examine(const DecodedFrame& frame, Time time);
  Sighting look_up(std::uint64_t key, const DecodedFrame& frame, Time time);
  Sighting classify_match(Entry& earlier, const Entry& now, bool is_request);
  bool spans_hops(bool requests) const;
  bool may_have_lost_match(const Entry& oldest, const Entry& now, bool is_request) const;

  Vantage vantage_;
  // One missed sighting could accuse: a requester of resending, or a responder of being late.
  bool is_wary_;
  // While nothing repeats, only a sample of the frames is noted, here. That is enough to notice when it starts.
  std::array<std::uint32_t, 1024> tripwire_{};
  std::uint32_t vigil_ = kVigil;  // frames for which the table is still kept up
  std::vector<std::array<Entry, 4>> table_{std::size_t{1} << 14};
  std::array<Tally, 2> tallies_;  // of replies and of requests
  std::array<SecondHop, 2> second_hops_;
};

// A mirror of only some ports, or one that starts late, doubles every frame on the paths that it covers, while a
// device that resends without the rtx flag doubles only those that were lost. The frames that follow tell which.
class MirrorSurvey {
 public:
  // From an unsettled frame on.
  void note(const DecodedFrame& frame, Sighting sighting);
  // The next survey starts afresh.
  void conclude();
  // Whether an unsettled frame of the concluded survey was a second sighting.
  bool explains(const DecodedFrame& frame) const { return directions_[frame.gist.is_request ? 1 : 0].explains; }

 private:
  struct Path {
    std::uint32_t firsts = 0;
    std::uint32_t copies = 0;
  };

  struct Direction {
    std::unordered_map<std::uint64_t, Path> paths;
    bool is_mirrored = false;
    bool explains = false;
  };

  std::array<Direction, 2> directions_;  // of replies and of requests
};

}  // namespace mrcheck
