#include "spec/model/repeat_filter.h"

#include <algorithm>
#include <utility>

namespace mrcheck {
namespace {

// A mirror's two copies come almost together, while two capturing hosts may disagree about the time.
constexpr std::uint32_t kMirrorMicroseconds = 1000;
constexpr std::uint32_t kHopMicroseconds = 1'000'000;
constexpr std::uint32_t kFewestPairs = 3;
constexpr std::uint32_t kRecentPackets = 4096;
constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;

// Of what no hop changes, and no trim or usual snapshot length takes away.
std::uint64_t key_of(const FrameView& frame) {
  constexpr std::uint64_t kVariantBits = std::uint64_t{0xff} << 24;
  const std::uint8_t* udp = frame.header(Layer::kUdp);
  const std::uint8_t* bth = udp + Udp::kSize;
  std::uint64_t key = frame.source().low * 0x10001 + frame.destination().low;
  key = key * kSpread + load_bits<0, 48>(udp);
  key = key * kSpread + (load_bits<0, 64>(bth) & ~kVariantBits);
  key = key * kSpread + load_bits<64, 32>(bth);
  if (frame.kind() != PacketKind::kWrite) {
    const std::size_t end = std::min(frame.bytes().size(), frame.offset(Layer::kUdp) + frame.overhead() - kIcrcSize);
    for (std::size_t at = frame.offset(Layer::kBth) + Bth::kSize; at + 4 <= std::min(end, frame.datagram_end());
         at += 4)
      key = key * kSpread + load_bits<0, 32>(&frame.bytes()[at]);
  }
  return key * kSpread;
}

// Any of these may choose the port that a packet takes (§9.3).
std::uint64_t path_of(const Gist& gist) {
  std::uint64_t key = gist.entropy.packed(reading::EntropyHalves::kPortHigh);
  for (const std::uint64_t part : {gist.source.high, gist.source.low, gist.container.high, gist.container.low})
    key = key * kSpread + part;
  return key;
}

std::uint16_t hop_of(const FrameView& frame) {
  if (frame.has(Layer::kOuterIp)) return 0x100 | frame.outer_ip().ttl();
  return frame.ipv4() ? frame.ipv4().ttl() : frame.ipv6().ttl();
}

// What the path can do to a packet that its receiver would notice.
std::uint8_t condition_of(const DecodedFrame& frame) {
  return (frame.view.is_shortened() ? 1 : 0) | (frame.view.ecn() == ecn::kCongested ? 2 : 0) |
         (frame.icrc.status == IcrcStatus::kBad ? 4 : 0);
}

}  // namespace

Sighting RepeatFilter::examine(const DecodedFrame& frame, Time time) {
  const std::uint64_t key = key_of(frame.view);
  const auto tag = static_cast<std::uint32_t>(key >> 16);
  if (std::exchange(tripwire_[key >> 54], tag) == tag) vigil_ = kVigil;
  return vigil_ == 0 ? Sighting::kFirst : look_up(key, frame, time);
}

void RepeatFilter::rewind() {
  std::ranges::fill(table_, std::array<Entry, 4>{});
  // What was seen has to outweigh the frames to come whose second sighting is still on its way.
  const bool here = tallies_[0].again_here + tallies_[1].again_here >= kFewestPairs;
  const bool elsewhere = tallies_[0].again_elsewhere + tallies_[1].again_elsewhere >= kFewestPairs;
  for (Tally& tally : tallies_) {
    const std::uint32_t weight = std::max(1U, kRecentPackets / 2 / std::max(1U, tally.packets));
    tally = {tally.packets * weight, here ? tally.again_here * weight : 0,
             elsewhere ? tally.again_elsewhere * weight : 0};
  }
  tripwire_ = {};
  vigil_ = kVigil;
}

[[gnu::noinline]] Sighting RepeatFilter::look_up(std::uint64_t key, const DecodedFrame& frame, Time time) {
  const Entry now{key, static_cast<std::uint32_t>(time.time_since_epoch() / 1us), hop_of(frame.view),
                  condition_of(frame)};
  const bool is_request = frame.view.is_request();
  std::array<Entry, 4>& bucket = table_[key >> 50];
  if (Entry* earlier = std::ranges::find(bucket, key, &Entry::key); earlier != bucket.end()) {
    vigil_ = earlier->hop != now.hop ? 16 * kVigil : std::max(vigil_, kVigil);
    return classify_match(*earlier, now, is_request);
  }
  if (is_wary_ && may_have_lost_match(bucket.back(), now, is_request)) return Sighting::kDoubtful;
  bucket = {now, bucket[0], bucket[1], bucket[2]};
  Tally& tally = tallies_[is_request ? 1 : 0];
  if (++tally.packets == kRecentPackets) tally = {tally.packets / 2, tally.again_here / 2, tally.again_elsewhere / 2};
  if (!is_wary_ && --vigil_ == 0) tallies_ = {};
  return Sighting::kFirst;
}

// With thousands of frames between two sightings, the first is now and then pushed out of its bucket.
bool RepeatFilter::may_have_lost_match(const Entry& oldest, const Entry& now, bool is_request) const {
  if (tallies_[is_request ? 1 : 0].again_elsewhere == 0) return false;
  const SecondHop& second = second_hops_[is_request ? 1 : 0];
  return second.hops[now.hop] && oldest.key != 0 && now.microseconds - oldest.microseconds <= second.microseconds;
}

Sighting RepeatFilter::classify_match(Entry& earlier, const Entry& now, bool is_request) {
  const bool elsewhere = earlier.hop != now.hop;
  const bool soon = now.microseconds - earlier.microseconds <= (elsewhere ? kHopMicroseconds : kMirrorMicroseconds);
  const bool unchanged = earlier.condition == now.condition;
  if (soon && !earlier.tallied) {
    Tally& tally = tallies_[is_request ? 1 : 0];
    ++(elsewhere ? tally.again_elsewhere : tally.again_here);
    earlier.tallied = true;
  }
  if (elsewhere && soon) {
    SecondHop& second = second_hops_[is_request ? 1 : 0];
    const std::uint32_t lag = now.microseconds - earlier.microseconds;
    second.hops.set(now.hop);
    // The longest of late, with room for jitter.
    second.microseconds = std::max(lag + lag / 4, second.microseconds - second.microseconds / 64);
    return unchanged && spans_hops(is_request) ? Sighting::kRepeat : Sighting::kDoubtful;
  }
  if (!soon || earlier.paired || (!is_doubled(is_request) && !is_wary_)) {
    earlier = now;
    earlier.tallied = true;
    return Sighting::kFirst;
  }
  earlier.paired = true;
  if (!is_doubled(is_request)) return Sighting::kUnsettled;
  // Unless the device's own frames are doubled too, it may really have received each packet twice.
  const bool is_input = vantage_ == (is_request ? Vantage::kAtResponder : Vantage::kAtRequester);
  return unchanged && (!is_input || is_doubled(!is_request)) ? Sighting::kRepeat : Sighting::kDoubtful;
}

bool RepeatFilter::is_doubled(bool requests) const {
  const Tally& tally = tallies_[requests ? 1 : 0];
  return tallies_[0].again_here + tallies_[1].again_here >= kFewestPairs && tally.again_here > 0 &&
         4 * tally.again_here >= 3 * tally.packets;
}

bool RepeatFilter::spans_hops(bool requests) const {
  const Tally& tally = tallies_[requests ? 1 : 0];
  return tallies_[0].again_elsewhere + tallies_[1].again_elsewhere >= kFewestPairs &&
         8 * tally.again_elsewhere >= tally.packets;
}

void MirrorSurvey::note(const DecodedFrame& frame, Sighting sighting) {
  Path& path = directions_[frame.gist.is_request ? 1 : 0].paths[path_of(frame.gist)];
  path.firsts += sighting == Sighting::kFirst ? 1 : 0;
  path.copies += sighting == Sighting::kUnsettled ? 1 : 0;
}

void MirrorSurvey::conclude() {
  for (Direction& direction : directions_) {
    Path doubled;
    std::uint32_t doubled_paths = 0;
    std::uint32_t all_firsts = 0;
    for (const auto& [key, path] : std::exchange(direction.paths, {})) {
      all_firsts += path.firsts;
      if (path.copies == 0) continue;
      doubled = {doubled.firsts + path.firsts, doubled.copies + path.copies};
      ++doubled_paths;
    }
    // A path with one packet is doubled by one resend, so such paths must be as many as a port would carry.
    const bool is_telling = doubled.firsts >= 2 * doubled_paths || 20 * doubled.copies >= all_firsts;
    const bool is_mirrored = is_telling && std::min(doubled.firsts, doubled.copies) >= kFewestPairs &&
                             4 * doubled.copies >= 3 * doubled.firsts;
    // A mirror may end in the middle of a survey.
    direction.explains = std::exchange(direction.is_mirrored, is_mirrored) || is_mirrored;
  }
}

}  // namespace mrcheck
