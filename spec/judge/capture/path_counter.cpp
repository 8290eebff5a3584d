#include "spec/judge/capture/path_counter.h"

#include <algorithm>
#include <bit>

#include <bit>
#include "spec/base/prefetch.h"

namespace mrcheck {
namespace {

template <class Value>
std::size_t count_distinct(std::vector<Value> values) {
  std::ranges::sort(values);
  return std::unique(values.begin(), values.end()) - values.begin();
}

template <class Element>
[[gnu::always_inline]] inline void prefetch_all(std::span<Element> elements) {
  const std::size_t size = elements.size_bytes() + kCacheLine - 1;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < size; at += kCacheLine) prefetch_for_writing(bytes_beyond(elements.data(), at));
}

Instant instant_of(const SeenFrame& seen) { return {seen.time(), seen.event.id.number}; }

[[gnu::noinline]] std::uint32_t source_mac_of(const FrameView& frame) {
  return 1 + (frame.eth() ? static_cast<std::uint32_t>(frame.eth().src() & 0x7fffffff) : 0);
}

}  // namespace

// An episode goes on for as long as it has had one event in every 40 packets.
void Trouble::add(Instant when, std::uint64_t packets) {
  constexpr std::int64_t kPacketsForEachEvent = 40;
  constexpr std::uint32_t kLongest = 1U << 30;
  if (count_++ == 0) first_ = when;
  const auto since = static_cast<std::int64_t>(packets - std::exchange(packets_at_latest_, packets));
  credit_ -= since;
  if (credit_ <= 0) {
    credit_ = 0;
    current_ = {when, 1, 1};
  } else if (current_.packets < kLongest && current_.events < kLongest) {
    ++current_.events;
    current_.packets += static_cast<std::uint32_t>(std::min<std::int64_t>(since, kLongest));
  }
  credit_ += kPacketsForEachEvent;
  if (current_.events >= largest_.events) largest_ = current_;
}

inline std::uint16_t& PathCounter::place_of(const IpAddress& container, std::uint32_t ev) {
  constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;
  const std::uint64_t mixed = (container.high + ev) * kSpread + container.low;
  for (std::size_t at = (mixed ^ mixed >> 32) * kSpread >> 48;; ++at) {
    std::uint16_t& place = places_[at & (places_.size() - 1)];
    if (place == 0 || (paths_[place - 1].ev == ev && paths_[place - 1].container == container)) return place;
  }
}

[[gnu::noinline]] PathCounter::Path* PathCounter::add(const Note& note) {
  const std::size_t sparseness = max_paths_ > kFullHistory ? 16 : 2;
  if (paths_.size() == max_paths_) return nullptr;
  paths_.push_back({note.container, note.ev, note.port});
  std::size_t placed = paths_.size() - 1;
  if (places_.size() < sparseness * paths_.size()) {
    places_.assign(std::bit_ceil(sparseness * paths_.size()), 0);
    placed = 0;
  }
  for (; placed < paths_.size(); ++placed) place_of(paths_[placed].container, paths_[placed].ev) = placed + 1;
  return &paths_.back();
}

void PathCounter::on_write(const SeenFrame& seen, Seq seq, Seq overtaken_by, SeenWrite* record, SeenWrites& writes) {
  Note& note = notes_[noted_];
  prefetch_later_element(note, 8);
  note.source_mac = wants_macs_ ? source_mac_of(seen.frame) : 0;
  note.container = seen.summary.container;
  note.ev = seen.summary.entropy.packed(reading::EntropyHalves::kPortHigh);
  note.when = instant_of(seen);
  note.seq = seq;
  note.overtaken_by = static_cast<std::int32_t>(overtaken_by);
  overtaken_notes_ |= std::uint64_t{overtaken_by > 0} << noted_;
  note.round_trip = -1;
  note.port = seen.event.port;
  if (record != nullptr) record->path = kNoted | noted_;
  if (++noted_ == max_noted_) count_notes(writes);
}

inline void PathCounter::count(const Note& note, Path& path) {
  ++path.packets;
  path.last_write = writes_;
  path.last = note.when;
  path.unplaced_then = static_cast<std::uint32_t>(unplaced_.count());
  if (path.source_mac == 0) [[unlikely]] {
    path.source_mac = note.source_mac;
    wants_macs_ = true;
  }
  if (note.round_trip >= 0) add_round_trip(path, note.round_trip, note.when);
  if (note.overtaken_by > 0) add_overtaking(path, note);
}

[[gnu::noinline]] void PathCounter::count_notes(SeenWrites& writes) {
  constexpr std::uint8_t kMaxVotes = 15;
  if (noted_ == max_noted_) wants_macs_ = false;
  // The notes will need most of the paths, which other connections have pushed out of the cache.
  if (paths_.size() <= 2 * std::size_t{noted_}) {
    prefetch_all(std::span(places_));
    prefetch_all(std::span(paths_));
  }
  for (std::uint64_t left = std::exchange(overtaken_notes_, 0); left != 0; left &= left - 1) {
    const Note& note = notes_[std::countr_zero(left)];
    const std::uint16_t known = place_of(note.container, note.ev);
    if (known != 0 && paths_[known - 1].troubles != 0)
      prefetch_all(std::span(&troubles_[paths_[known - 1].troubles - 1].delays, 1));
  }
  for (const Note& note : std::span(notes_).first(std::exchange(noted_, 0))) {
    const std::uint16_t known = place_of(note.container, note.ev);
    Path* path = known != 0 ? &paths_[known - 1] : add(note);
    const auto place = static_cast<std::uint16_t>(path != nullptr ? path - paths_.data() + 1 : 0);
    ++writes_;
    if (SeenWrite* record = writes.find(note.seq)) record->path = place;
    if (path != nullptr) count(note, *path);

    const bool is_first = note.overtaken_by >= 0;
    if (is_first && previous_path_ != 0 && note.seq == previous_seq_ + 1) {
      Path& previous = paths_[previous_path_ - 1];
      if (previous.votes == 0) previous.successor = place;
      previous.votes = previous.successor == place ? std::min<int>(previous.votes + 1, kMaxVotes) : previous.votes - 1;
    }
    previous_path_ = is_first ? place : 0;
    previous_seq_ = note.seq;
  }
}

PathCounter::Troubles& PathCounter::make_troubles(Path& path) {
  if (path.troubles == 0) {
    troubles_.emplace_back();
    path.troubles = static_cast<std::uint16_t>(troubles_.size());
  }
  return troubles_[path.troubles - 1];
}

const PathCounter::Troubles& PathCounter::troubles_of(const Path& path) const {
  static const Troubles kNone;
  return path.troubles == 0 ? kNone : troubles_[path.troubles - 1];
}

// The steps from the nearest first copy below have to lead to the nearest one above.
PathCounter::Path* PathCounter::path_of_unseen(Seq seq, const SeenWrites& writes) {
  constexpr Seq kFurthest = 4;
  constexpr std::uint8_t kMinVotes = 2;
  const auto first_copy = [&](Seq at) -> std::uint16_t {
    const SeenWrite* record = writes.find(at);
    return record != nullptr && record->seen && !record->resent ? record->path : 0;
  };
  Seq at = seq - 1;
  while (at > seq - kFurthest && first_copy(at) == 0) --at;
  std::uint16_t place = first_copy(at);
  Path* found = nullptr;
  while (place != 0 && paths_[place - 1].votes >= kMinVotes && at < seq + kFurthest) {
    place = paths_[place - 1].successor;
    if (++at == seq && place != 0) found = &paths_[place - 1];
    if (at > seq && first_copy(at) != 0) return first_copy(at) == place ? found : nullptr;
  }
  return nullptr;
}

void PathCounter::on_loss(const SeenFrame& resend, Seq seq, SeenWrites& writes) {
  count_notes(writes);
  const SeenWrite& record = *writes.find(seq);
  if (!record.seen) note_outages();
  Path* path = !record.seen ? path_of_unseen(seq, writes) : record.path != 0 ? &paths_[record.path - 1] : nullptr;
  if (path == nullptr) return unplaced_.add(instant_of(resend), writes_ / std::max<std::size_t>(paths_.size(), 1));
  Troubles& troubles = make_troubles(*path);
  troubles.unseen_losses += record.seen ? 0 : 1;
  troubles.packets_at_loss = path->packets;
  troubles.losses.add(instant_of(resend), path->packets + troubles.unseen_losses);
}

void PathCounter::on_congestion(const SeenFrame& seen, const SeenWrite& record, bool is_trim, SeenWrites& writes) {
  if ((record.path & kNoted) != 0) count_notes(writes);
  if (record.path == 0) return;
  Path& path = paths_[record.path - 1];
  Troubles& troubles = make_troubles(path);
  troubles.trims += is_trim ? 1 : 0;
  troubles.congestion.add(instant_of(seen), path.packets);
}

void PathCounter::on_round_trip(const SeenFrame& sack, const SeenWrite& record, Duration taken) {
  const auto nanoseconds = static_cast<float>(taken.count());
  if ((record.path & kNoted) != 0) {
    notes_[record.path & ~kNoted].round_trip = nanoseconds;
  } else if (record.path != 0) {
    add_round_trip(paths_[record.path - 1], nanoseconds, instant_of(sack));
  }
}

void PathCounter::on_late_answer(const SeenFrame& sack, const SeenWrite& record, Duration taken) {
  add_round_trip(paths_[record.first_path - 1], static_cast<float>(taken.count()), instant_of(sack));
}

void PathCounter::add_round_trip(Path& path, float taken, Instant when) {
  constexpr double kClearlyLonger = 1.25;
  constexpr double kLeastExcess = 1000;
  round_trips_.add(taken);
  path.round_trip += (taken - path.round_trip) / static_cast<float>(++path.round_trips);
  if ((taken - kLeastExcess) * round_trips_.count > kClearlyLonger * round_trips_.sum)
    make_troubles(path).delays.add(when, path.packets);
}

[[gnu::noinline]] void PathCounter::add_overtaking(Path& path, const Note& note) {
  path.overtaken_by += note.overtaken_by;
  overtaking_.add(note.overtaken_by);
  if (note.overtaken_by * static_cast<double>(writes_) > 2 * overtaking_.sum)
    make_troubles(path).delays.add(note.when, path.packets);
}

Moments PathCounter::overtaking() const { return {static_cast<double>(writes_), overtaking_.sum, overtaking_.squares}; }

// Those that are not followed are estimated from the writes that they took.
std::uint64_t PathCounter::paths_in_use() const {
  std::uint64_t followed_writes = 0;
  for (const Path& path : paths_) followed_writes += path.packets;
  return paths_.empty() ? 0 : paths_.size() * writes_ / followed_writes;
}

double PathCounter::missed_turns(const Path& path, std::uint64_t paths_in_use) const {
  const std::uint64_t turn = std::max<std::uint64_t>(path.last_write / path.packets, paths_in_use);
  return static_cast<double>(writes_ - path.last_write) / static_cast<double>(turn);
}

bool PathCounter::may_have_died(const Path& path) const {
  return troubles_of(path).packets_at_loss == path.packets ||
         static_cast<std::uint32_t>(unplaced_.count()) != path.unplaced_then;
}

void PathCounter::add_to(ConnectionResult& row, Time last_write) const {
  constexpr std::size_t kMaxListed = 8;
  // Even a purely random choice leaves a path out for twenty of its usual turns less than once in 10^8 times.
  constexpr double kTurns = 20;
  const std::uint64_t in_use = paths_in_use();
  std::vector<std::uint32_t> evs;
  std::vector<IpAddress> containers;
  for (const Path& path : paths_) {
    const bool is_srv6 = path.container != IpAddress{};
    evs.push_back(path.ev);
    if (is_srv6) containers.push_back(path.container);
    if (missed_turns(path, in_use) <= kTurns || ++row.silent_paths > kMaxListed) continue;
    row.first_silent_paths.push_back(
        {fmt::format("EV {:#010x}{}", path.ev, is_srv6 ? " via " + to_string(path.container) : ""), path.packets,
         path.last.frame, last_write - path.last.time});
  }
  row.evs = count_distinct(std::move(evs));
  row.usid_paths = count_distinct(std::move(containers));
}

}  // namespace mrcheck
