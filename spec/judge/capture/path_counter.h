// What happened to the writes of one connection, path by path.
#pragma once

#include <span>
#include <vector>

#include "spec/judge/core/check_context.h"
#include "spec/judge/core/seq_window.h"
#include "spec/result/connection_result.h"

namespace mrcheck {

// What is remembered of one PSN.
struct SeenWrite {
  // Of the first copy. Never, once a SACK has answered it or could not be told from the answer to another copy.
  Time timed_from = kNever;
  bool seen : 1 = false;
  bool delivered : 1 = false;
  bool acknowledged : 1 = false;
  // Of the latest copy.
  bool trimmed : 1 = false;
  bool marked : 1 = false;
  bool refused : 1 = false;  // by a NACK
  bool repeated : 1 = false;
  bool resent : 1 = false;
  std::uint16_t port = 0;
  std::uint16_t path = 0;        // PathCounter's own
  std::uint16_t first_path = 0;  // the same, of a first copy that was resent without an answer
};

using SeenWrites = SeqWindow<SeenWrite>;

struct Instant {
  Time time = kNever;
  std::uint64_t frame = 0;
};

// Events of one kind on one path. Those that come close together form an episode. The largest episode shows when a
// fault began, even if stray events came before it.
class Trouble {
 public:
  struct Episode {
    Instant start;
    std::uint32_t events = 0;
    std::uint32_t packets = 0;  // on the path, from its first event to its last
  };

  // `packets` is how many the path has carried so far.
  void add(Instant when, std::uint64_t packets);
  std::uint64_t count() const { return count_; }
  const Episode& largest() const { return largest_; }
  Instant onset() const { return 2 * std::uint64_t{largest_.events} >= count_ ? largest_.start : first_; }

 private:
  std::uint64_t count_ = 0;
  std::uint64_t packets_at_latest_ = 0;
  std::int64_t credit_ = 0;
  Instant first_;
  Episode current_;
  Episode largest_;
};

// Sums for a mean and a variance.
struct Moments {
  void add(double value) {
    ++count;
    sum += value;
    squares += value * value;
  }
  double mean() const { return count > 0 ? sum / count : 0; }
  double variance() const { return count > 0 ? squares / count - mean() * mean() : 0; }

  double count = 0;
  double sum = 0;
  double squares = 0;
};

// Counts the writes on each pair of an EV and a uSID container, and charges losses, trims, marks and delays to them.
//
// A resend tells of the path that the earlier copy took, not of its own. If that copy was seen, its path is known. If
// it was lost before the capture, its path follows from the PSNs around it, provided that the requester takes its paths
// in a fixed order. Otherwise the loss stays unplaced.
class PathCounter {
 public:
  // The writes on one path.
  struct Path {
    IpAddress container;  // zero without SRv6
    std::uint32_t ev = 0;
    std::uint16_t port = 0;       // of the capture
    std::uint16_t successor = 0;  // the path that most often takes the next PSN, from 1
    std::uint64_t packets = 0;
    std::uint64_t last_write = 0;  // counted over all paths
    Instant last;
    std::uint64_t overtaken_by = 0;   // the sum over its writes
    std::uint32_t source_mac = 0;     // its low bits, plus 1; 0 until it is known
    std::uint32_t unplaced_then = 0;  // the connection's unplaced losses at its last write
    float round_trip = 0;             // the mean, in nanoseconds
    std::uint32_t round_trips = 0;
    std::uint16_t troubles = 0;  // a place in troubles_, from 1
    std::uint8_t votes = 0;      // for the successor
  };
  // What is rare is kept apart.
  struct Troubles {
    Trouble losses;
    Trouble congestion;  // trims and marks
    Trouble delays;      // writes that took clearly longer than usual
    std::uint64_t unseen_losses = 0;
    std::uint64_t trims = 0;
    std::uint64_t packets_at_loss = 0;  // the path's, at the latest loss
  };

  // The longest time for which a plane carried nothing while writes were lost unseen.
  struct Outage {
    std::size_t path = 0;  // the place of the plane's last path before it
    Instant start;
    double missed = 0;  // the writes that the plane would have carried
    std::uint32_t losses = 0;
  };
  static constexpr std::size_t kMaxPlanes = 8;

  // Further paths are not counted.
  explicit PathCounter(std::size_t max_paths) : max_paths_(max_paths) {}

  // `record` may be null. `overtaken_by` is negative for any copy but the first.
  void on_write(const SeenFrame& seen, Seq seq, Seq overtaken_by, SeenWrite* record, SeenWrites& writes);
  // Each of these is about the latest copy of a PSN.
  void on_loss(const SeenFrame& resend, Seq seq, SeenWrites& writes);
  void on_congestion(const SeenFrame& seen, const SeenWrite& record, bool is_trim, SeenWrites& writes);
  void on_round_trip(const SeenFrame& sack, const SeenWrite& record, Duration taken);
  // The first copy has been answered after all.
  void on_late_answer(const SeenFrame& sack, const SeenWrite& record, Duration taken);
  // What follows is up to date only after this.
  void count_notes(SeenWrites& writes);

  void add_to(ConnectionResult& row, Time last_write) const;
  std::span<const Path> paths() const { return paths_; }
  const Troubles& troubles_of(const Path& path) const;
  // How many of its usual turns the path has been left out for, at the end.
  double missed_turns(const Path& path, std::uint64_t paths_in_use) const;
  std::uint64_t paths_in_use() const;
  // Whether something was lost after the path's last write that may have been on it.
  bool may_have_died(const Path& path) const;
  const Trouble& unplaced_losses() const { return unplaced_; }
  std::span<const Outage> outages() const { return outages_; }
  const Moments& round_trips() const { return round_trips_; }
  Moments overtaking() const;

 private:
  // A write that has not been counted yet.
  struct Note {
    IpAddress container;
    std::uint32_t ev;
    std::uint32_t source_mac;
    Instant when;
    Seq seq;
    std::int32_t overtaken_by;
    float round_trip;  // negative until a SACK has answered it
    std::uint16_t port;
  };
  // In SeenWrite::path, with the place of the note.
  static constexpr std::uint16_t kNoted = 0x8000;

  std::uint16_t& place_of(const IpAddress& container, std::uint32_t ev);
  Path* add(const Note& note);
  void count(const Note& note, Path& path);
  Troubles& make_troubles(Path& path);
  void add_round_trip(Path& path, float taken, Instant when);
  void add_overtaking(Path& path, const Note& note);
  Path* path_of_unseen(Seq seq, const SeenWrites& writes);
  void note_outages();

  std::size_t max_paths_;
  std::uint64_t writes_ = 0;
  // Writes wait here to be counted together, so that the look-ups miss the cache side by side.
  std::uint32_t max_noted_ = max_paths_ > kFullHistory ? 64 : 1;
  std::uint32_t noted_ = 0;
  std::uint64_t overtaken_notes_ = 0;  // a bit for each
  // Reading an address costs a look at the frame's bytes, so it is done only while a path lacks one.
  bool wants_macs_ = true;
  std::uint16_t previous_path_ = 0;  // of the latest write, if that was a first copy
  Seq previous_seq_ = 0;
  std::vector<Note> notes_ = std::vector<Note>(max_noted_);
  std::vector<Path> paths_;
  // An open hash table of indices from 1, kept sparse so that nearly every look-up ends at its first place.
  std::vector<std::uint16_t> places_ = std::vector<std::uint16_t>(8);
  std::vector<Troubles> troubles_;
  Trouble unplaced_;
  Moments round_trips_;
  Moments overtaking_;  // of the writes that were overtaken
  std::vector<Outage> outages_;
  std::uint64_t next_look_ = 0;  // for outages, in writes
};

}  // namespace mrcheck
