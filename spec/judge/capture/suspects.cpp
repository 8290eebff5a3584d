// For each symptom, from the worst on:
// 1. Every part gets a score: the log-likelihood that its paths differ from all the others. A part that is too large
//    dilutes the trouble, and one that is too small leaves some outside, so the part that fits best scores highest.
// 2. Trouble that is spread evenly gives every part a score near zero, however much of it there is.
// 3. The best part is named if chance cannot explain its score, and most of its own paths show the symptom. Without
//    that, two bad paths would be blamed on the plane that they happen to share.
// 4. Its paths are then left out, and the search goes on with the rest.
#include "spec/judge/capture/suspects.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "spec/judge/capture/missing_writes.h"

namespace mrcheck {
namespace {

constexpr std::size_t kMaxSuspects = 16;
// In nats. Chance gives one part such a score about once in a million times; more parts need a little more.
constexpr double kSureScore = 12;
constexpr double kSureOfDeath = 25;
constexpr double kLeastShareOfPaths = 0.7;

// What some rows show of one symptom.
struct Evidence {
  double amount = 0;  // events, or the sum of the delays beyond the usual
  double trials = 0;
  double weight = 0;  // of a death: its score. Of a delay: the sum of the variances.
  double least = 0;   // the amount below which it does not matter

  Evidence& operator+=(const Evidence& other) {
    amount += other.amount;
    trials += other.trials;
    weight += other.weight;
    least += other.least;
    return *this;
  }
  double rate() const { return trials > 0 ? amount / trials : 0; }
  bool matters() const { return amount > least; }
};

// One way in which a path can be bad.
struct Sign {
  Symptom symptom;
  Evidence (*of)(const PathRow& row, PartKind kind);
  double (*score)(const Evidence& inside, const Evidence& all);
  Instant (*onset)(const PathRow& row);
};

bool is_silent(const PathRow& row) {
  constexpr double kTurns = 3;
  return row.missed_turns >= kTurns;
}

bool lost_all_for_a_time(const PathRow& row) {
  const Trouble& losses = row.troubles().losses;
  const Trouble::Episode& run = losses.largest();
  return run.events >= 2 && run.events >= 0.7 * run.packets && 2 * std::uint64_t{run.events} >= losses.count();
}

// Connections differ in length, so each path is compared only with the others of its own.
Evidence round_trips_of(const PathRow& row, PartKind /*kind*/) {
  constexpr double kLeastNanoseconds = 1000;
  const double samples = row.path->round_trips;
  return {samples * (row.path->round_trip - row.usual_round_trip), samples,
          samples * row.counter->round_trips().variance(),
          samples * std::max(kLeastNanoseconds, 0.15 * row.usual_round_trip)};
}

Evidence trims_of(const PathRow& row) {
  return {static_cast<double>(row.troubles().trims), row.writes(), 0, row.writes() / 10};
}

// A requester resends what is merely late, so the resends of such a path do not show that it loses anything.
bool is_held_up(const PathRow& row) {
  constexpr double kLeastNanoseconds = 1000;
  return row.path->round_trip > 1.15 * row.usual_round_trip + kLeastNanoseconds || trims_of(row).matters();
}

bool lost_much_for_a_time(const PathRow& row) {
  const Trouble::Episode& run = row.troubles().losses.largest();
  return run.events >= 2 && run.events >= 0.2 * run.packets;
}

// A requester may leave a sound path for reasons of its own, so silence counts only after a loss, or for a whole plane.
// It may also leave one after a stray loss or two. Where the capture shows that there were no more, that counts little.
double score_of_silence(const PathRow& row, PartKind kind) {
  constexpr double kAfterStrayLoss = 8;
  if (kind == PartKind::kPlane) return std::max(is_silent(row) ? row.missed_turns : 0, row.missed_in_outage);
  if (!is_silent(row) || !row.counter->may_have_died(*row.path)) return 0;
  const bool sees_losses = row.troubles().unseen_losses == 0 && row.counter->unplaced_losses().count() == 0;
  const bool lost_many = lost_all_for_a_time(row) && row.troubles().losses.largest().events >= 3;
  return sees_losses && !lost_many ? std::min(row.missed_turns, kAfterStrayLoss) : row.missed_turns;
}

Evidence death_of(const PathRow& row, PartKind kind) {
  constexpr double kScoreOfALoss = 5;
  // A plane is judged as a whole, since each of its many paths may have had only a round trip or two.
  if (kind != PartKind::kPlane && is_held_up(row)) return {0, 1};
  const double score = score_of_silence(row, kind) +
                       (lost_all_for_a_time(row) ? kScoreOfALoss * row.troubles().losses.largest().events : 0);
  if (score == 0) return {0, is_silent(row) ? 0.0 : 1.0};
  return {1, 1, std::min(score, 2 * kSureOfDeath)};
}

double score_of_death(const Evidence& inside, const Evidence& /*all*/) {
  return inside.rate() >= 0.85 && inside.weight >= kSureOfDeath ? inside.weight * inside.rate() : 0;
}

// A loss without a path still has its connection.
Evidence losses_of(const PathRow& row, PartKind kind) {
  const double unplaced = kind == PartKind::kConnection ? row.spread_losses : 0;
  return {row.losses() + unplaced, row.writes() + unplaced, 0, row.writes() / 1000};
}

Evidence congestion_of(const PathRow& row, PartKind /*kind*/) {
  return {static_cast<double>(row.troubles().congestion.count()), row.writes(), 0, row.writes() / 50};
}

// Two Poisson rates against one.
double score_of_rate(const Evidence& inside, const Evidence& all) {
  const Evidence outside{all.amount - inside.amount, all.trials - inside.trials};
  if (outside.trials < 1 || !inside.matters() || inside.rate() < 2 * outside.rate()) return 0;
  const auto fit = [&](const Evidence& one) {
    return one.amount > 1e-6 ? one.amount * std::log(one.rate() / all.rate()) : 0;
  };
  return fit(inside) + fit(outside);
}

// Behind the fabric, a capture has no round trips across it. A slow path shows there by being overtaken.
Evidence overtaking_of(const PathRow& row, PartKind /*kind*/) {
  constexpr double kLeastPsns = 2;
  const auto samples = static_cast<double>(row.path->packets);
  return {samples * (row.overtaking() - row.usual_overtaking), samples, samples * row.counter->overtaking().variance(),
          samples * std::max(kLeastPsns, row.usual_overtaking)};
}

// Delays have a long tail, as when a host stalls. So Student's t, in which a few samples count little however far out.
double score_of_delay(const Evidence& inside, const Evidence& /*all*/) {
  if (!inside.matters() || inside.weight <= 0) return 0;
  return inside.trials / 2 * std::log1p(inside.amount * inside.rate() / inside.weight);
}

Instant onset_of_death(const PathRow& row) {
  if (row.missed_in_outage > 0) return row.outage_start;
  const Instant first_loss = row.troubles().losses.largest().start;
  const bool lost_first = lost_all_for_a_time(row) && (!is_silent(row) || first_loss.time < row.path->last.time);
  return lost_first ? first_loss : is_silent(row) ? row.path->last : Instant{};
}

Instant onset_of_losses(const PathRow& row) {
  const Trouble& placed = row.troubles().losses;
  const bool is_mostly_placed = static_cast<double>(placed.count()) >= row.estimated_losses + row.spread_losses;
  return (is_mostly_placed ? placed : row.counter->unplaced_losses()).onset();
}

constexpr Sign kSigns[] = {
    {Symptom::kDead, death_of, score_of_death, onset_of_death},
    {Symptom::kLossy, losses_of, score_of_rate, onset_of_losses},
    {Symptom::kCongested, congestion_of, score_of_rate,
     [](const PathRow& row) { return row.troubles().congestion.onset(); }},
    {Symptom::kSlow, round_trips_of, score_of_delay, [](const PathRow& row) { return row.troubles().delays.onset(); }},
    {Symptom::kSlow, overtaking_of, score_of_delay, [](const PathRow& row) { return row.troubles().delays.onset(); }},
};

// Among parts that carry just the same paths, the frames cannot choose. A plane holds all the others. Failing that, one
// path is the smallest, and a switch holds its links.
int preference_for(PartKind kind) { return std::array{0, 3, 4, 1, 2}[index_of(kind)]; }

// Finds the suspects one by one, and marks their rows.
class SuspectSearch {
 public:
  SuspectSearch(PathTable& table, Time start) : table_(table), start_(start), is_excused_(table.rows.size()) {
    // A path may be bad for one connection alone.
    for (std::uint32_t place = 0; place < table.rows.size(); ++place) {
      const PathRow& row = table.rows[place];
      if (table.parts[row.shared].rows.size() > 1 && (row.path->troubles != 0 || is_silent(row)))
        single_rows_.push_back({.rows = {place}});
    }
  }

  std::vector<SuspectResult> run() {
    std::vector<SuspectResult> suspects;
    std::vector<RowSet> rows;
    for (const Sign& sign : kSigns) {
      while (suspects.size() < kMaxSuspects) {
        const FabricPart* part = best_part(sign);
        if (part == nullptr) break;
        if (sign.of == round_trips_of && holds_a_delay(*part)) {
          for (const std::uint32_t place : part->rows) is_excused_[place] = true;
          continue;
        }
        rows.push_back(open_rows(*part));
        suspects.push_back(accuse(*part, sign));
      }
    }
    for (std::size_t i = 0; i < suspects.size(); ++i) add_figures(suspects[i], rows[i]);
    // A delay that causes resends was found first, and stays ahead of the congestion that the moved traffic causes.
    std::ranges::stable_sort(suspects, {},
                             [](const SuspectResult& one) { return std::min(one.symptom, Symptom::kCongested); });
    return suspects;
  }

 private:
  bool is_open(std::uint32_t place) const { return !table_.rows[place].symptom && !is_excused_[place]; }

  RowSet open_rows(const FabricPart& part) const {
    RowSet rows = part.rows;
    std::erase_if(rows, [&](std::uint32_t place) { return !is_open(place); });
    return rows;
  }

  // Replies take other paths than their requests, so a slow link lengthens the round trips of the paths around it.
  bool holds_a_delay(const FabricPart& part) const {
    return std::ranges::any_of(part.rows,
                               [&](std::uint32_t place) { return table_.rows[place].symptom >= Symptom::kCongested; });
  }

  // A connection that had ended before any path died says nothing about that.
  Evidence evidence(const Sign& sign, std::uint32_t place, PartKind kind) const {
    if (!is_open(place)) return {};
    const PathRow& row = table_.rows[place];
    const bool had_ended = table_.connections[row.connection].meter->last_write() < first_death_;
    return sign.symptom == Symptom::kDead && had_ended ? Evidence{} : sign.of(row, kind);
  }

  const FabricPart* best_part(const Sign& sign) {
    Evidence of_paths;
    Evidence of_connections;
    first_death_ = kNever;
    for (const PathRow& row : table_.rows) {
      if (row.symptom) continue;
      of_paths += sign.of(row, PartKind::kPath);
      of_connections += sign.of(row, PartKind::kConnection);
      if (death_of(row, PartKind::kPlane).amount > 0) first_death_ = std::min(first_death_, onset_of_death(row).time);
    }
    const double needed = kSureScore + std::log(static_cast<double>(table_.parts.size() + single_rows_.size()) + 1);
    const FabricPart* best = nullptr;
    double highest = needed;
    for (const std::vector<FabricPart>* parts : {&table_.parts, &single_rows_}) {
      for (const FabricPart& part : *parts) {
        const Evidence& all = part.kind == PartKind::kConnection ? of_connections : of_paths;
        Evidence inside;
        for (const std::uint32_t place : part.rows) inside += evidence(sign, place, part.kind);
        const double score = sign.score(inside, all);
        if (score <= highest || !is_bad_throughout(part, sign, inside, all)) continue;
        highest = score;
        best = &part;
      }
    }
    return best;
  }

  // Where events are few, many paths have none by chance, so only as many need to show the symptom as can be expected.
  bool is_bad_throughout(const FabricPart& part, const Sign& sign, const Evidence& inside, const Evidence& all) const {
    if (sign.symptom == Symptom::kDead) {
      const RowSet rows = open_rows(part);
      return !lost_only_some(rows) &&
             !(part.kind == PartKind::kPlane ? is_far_held_up(rows) : lies_in_heavy_loss(part));
    }
    const bool is_delay = sign.symptom == Symptom::kSlow;
    const double outside = is_delay ? 0 : Evidence{all.amount - inside.amount, all.trials - inside.trials}.rate();
    std::map<std::uint32_t, Evidence> members;
    for (const std::uint32_t place : part.rows) {
      const PathRow& row = table_.rows[place];
      members[part.kind == PartKind::kPath ? row.connection : row.shared] += evidence(sign, place, part.kind);
    }
    double bad = 0;
    double expected = 0;
    for (const auto& [key, one] : members) {
      if (one.trials == 0) continue;
      bad += one.rate() > outside + 0.4 * (inside.rate() - outside) ? 1 : 0;
      expected += is_delay ? 1 : 1 - std::exp(-inside.rate() * one.trials);
    }
    return bad >= kLeastShareOfPaths * expected;
  }

  // A requester gives a lossy path up in the end, and it then looks dead.
  bool lost_only_some(const RowSet& rows) const {
    Evidence episodes;
    for (const std::uint32_t place : rows) {
      const Trouble::Episode& run = table_.rows[place].troubles().losses.largest();
      episodes += {1.0 * run.events, 1.0 * run.packets};
    }
    return episodes.amount >= 4 * static_cast<double>(rows.size()) && episodes.rate() > 0.08 && episodes.rate() < 0.6;
  }

  bool is_far_held_up(const RowSet& rows) const {
    Evidence trims;
    Evidence round_trips;
    for (const std::uint32_t place : rows) {
      // A write that was merely late would have been seen.
      if (table_.rows[place].missed_in_outage > 0) continue;
      trims += trims_of(table_.rows[place]);
      round_trips += round_trips_of(table_.rows[place], PartKind::kPlane);
    }
    round_trips.least *= 2;
    return trims.matters() || score_of_delay(round_trips, {}) > kSureScore;
  }

  // Where most paths lose much or are resent much, some of them look dead by chance.
  bool lies_in_heavy_loss(const FabricPart& part) const {
    return std::ranges::any_of(table_.parts, [&](const FabricPart& larger) {
      if (larger.rows.size() <= part.rows.size() || !std::ranges::binary_search(larger.rows, part.rows.front()) ||
          !std::ranges::includes(larger.rows, part.rows))
        return false;
      double others = 0;
      double lossy = 0;
      double alive = 0;
      for (const std::uint32_t place : larger.rows) {
        if (!is_open(place) || std::ranges::binary_search(part.rows, place)) continue;
        ++others;
        const PathRow& row = table_.rows[place];
        if (!lost_much_for_a_time(row)) continue;
        ++lossy;
        alive += is_held_up(row) || !lost_all_for_a_time(row) ? 1 : 0;
      }
      return others >= 2 && lossy >= kLeastShareOfPaths * others && alive >= 0.3 * others;
    });
  }

  // Resends show where the trouble is. Trims and round trips show whether the writes were really lost.
  Symptom symptom_behind_resends(const RowSet& rows) const {
    Evidence trims;
    Evidence other_trims;
    Evidence congestion;
    Evidence round_trips;
    Evidence unseen;
    for (std::uint32_t place = 0; place < table_.rows.size(); ++place) {
      const PathRow& row = table_.rows[place];
      const bool is_inside = std::ranges::binary_search(rows, place);
      (is_inside ? trims : other_trims) += trims_of(row);
      if (!is_inside) continue;
      unseen += {static_cast<double>(row.troubles().unseen_losses) + row.estimated_losses, row.losses()};
      congestion += congestion_of(row, PartKind::kPath);
      round_trips += round_trips_of(row, PartKind::kPath);
    }
    if (trims.matters() && trims.rate() >= 2 * other_trims.rate()) return Symptom::kCongested;
    // A write that was merely late would have been seen.
    if (unseen.rate() > 0.5) return Symptom::kLossy;
    // One stall of a host must not turn a loss into a delay.
    constexpr double kLeastScore = 2;
    if (score_of_delay(round_trips, {}) < kLeastScore) return Symptom::kLossy;
    return congestion.matters() ? Symptom::kCongested : Symptom::kSlow;
  }

  // Connections differ, so a suspect is compared with the healthy paths of its own connections, if they have any.
  void add_figures(SuspectResult& suspect, const RowSet& rows) const {
    std::vector<bool> is_affected(table_.connections.size());
    for (const std::uint32_t place : rows) is_affected[table_.rows[place].connection] = true;
    RowSet healthy;
    RowSet beside;
    for (std::uint32_t place = 0; place < table_.rows.size(); ++place) {
      if (table_.rows[place].symptom) continue;
      healthy.push_back(place);
      if (is_affected[table_.rows[place].connection]) beside.push_back(place);
    }
    const bool counts_unplaced = suspect.kind == PartKind::kConnection;
    suspect.figures = table_.figures_of(rows, counts_unplaced);
    suspect.healthy = table_.figures_of(beside.empty() ? healthy : beside, counts_unplaced);
  }

  // The first quarter of the rows may have had stray trouble before.
  Instant onset_of(const RowSet& rows, Instant (*onset)(const PathRow&)) const {
    std::vector<Instant> onsets;
    for (const std::uint32_t place : rows) {
      if (const Instant one = onset(table_.rows[place]); one.time != kNever) onsets.push_back(one);
    }
    std::ranges::stable_sort(onsets, {}, &Instant::time);
    return onsets.empty() ? Instant{start_} : onsets[onsets.size() / 4];
  }

  SuspectResult accuse(const FabricPart& found, const Sign& sign) {
    const RowSet rows = open_rows(found);
    std::vector<const FabricPart*> equals{&found};
    for (const FabricPart& other : table_.parts) {
      const bool has_the_first = std::ranges::binary_search(other.rows, rows.front());
      if (&other != &found && has_the_first && other.rows == found.rows) equals.push_back(&other);
    }
    std::ranges::stable_sort(equals, {}, [](const FabricPart* part) { return preference_for(part->kind); });
    const Instant onset = onset_of(rows, sign.onset);
    SuspectResult suspect{.kind = equals.front()->kind,
                          .name = table_.name_of(*equals.front()),
                          .symptom = sign.symptom == Symptom::kLossy ? symptom_behind_resends(rows) : sign.symptom,
                          .connections = table_.count_connections(rows),
                          .since = std::max(onset.time, start_) - start_};
    if (onset.frame != 0) suspect.frame = onset.frame;
    for (const FabricPart* other : std::span(equals).subspan(1))
      suspect.alternatives.push_back(fmt::format("{} {}", name_of(other->kind), table_.name_of(*other)));
    for (const std::uint32_t place : rows) table_.rows[place].symptom = suspect.symptom;
    return suspect;
  }

  PathTable& table_;
  Time start_;
  std::vector<bool> is_excused_;  // by row: another suspect explains its round trips
  Time first_death_ = kNever;
  std::vector<FabricPart> single_rows_;
};

PathsResult paths_of(const PathTable& table, std::size_t max_paths) {
  // The worst symptom of its rows, and then its share of writes with any trouble.
  std::vector<std::tuple<std::size_t, double, const FabricPart*>> ranked;
  constexpr std::size_t kHealthy = index_of(Symptom::kSlow) + 1;
  for (const FabricPart& part : table.parts) {
    if (part.kind != PartKind::kPath) continue;
    std::size_t worst = kHealthy;
    Evidence trouble;
    for (const std::uint32_t place : part.rows) {
      const PathRow& row = table.rows[place];
      if (row.symptom) worst = std::min(worst, index_of(*row.symptom));
      trouble += {row.losses() + static_cast<double>(row.troubles().congestion.count()), row.writes()};
    }
    ranked.emplace_back(worst, -trouble.rate(), &part);
  }
  std::ranges::sort(ranked);
  PathsResult paths{ranked.size(), table.connections.size(), table.unplaced_losses};
  for (const auto& [worst, share, part] : std::span(ranked).first(std::min(ranked.size(), max_paths))) {
    paths.worst.push_back({table.name_of(*part), table.rows[part->rows.front()].plane,
                           table.count_connections(part->rows), table.figures_of(part->rows)});
    if (worst != kHealthy) paths.worst.back().symptom = static_cast<Symptom>(worst);
  }
  return paths;
}

}  // namespace

FabricDiagnosis diagnose(std::span<const MeteredConnection> connections, Time start, std::size_t max_paths) {
  PathTable table(connections);
  estimate_losses(table);
  std::vector<SuspectResult> suspects = SuspectSearch(table, start).run();
  return {std::move(suspects), paths_of(table, max_paths)};
}

}  // namespace mrcheck
