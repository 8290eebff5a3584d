#include "spec/judge/capture/missing_writes.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mrcheck {
namespace {

// What the paths of one connection that are still in use have carried.
struct Spray {
  double paths = 0;
  double writes = 0;
};

// How many writes the rows of one part lack.
struct Shortfall {
  const FabricPart* part = nullptr;
  double missing = 0;
  double expected = 0;
  double deviation = 0;  // the standard one, of `missing`
};

// Compares the paths or the planes with the mean of their connections.
class LossEstimate {
 public:
  explicit LossEstimate(PathTable& table) : table_(table), sprays_(table.connections.size()) {
    for (const PathRow& row : table.rows) {
      if (!counts(row)) continue;
      ++sprays_[row.connection].paths;
      sprays_[row.connection].writes += row.writes();
    }
  }

  // Those that chance does not explain, the surest first. None, if the resends do not account for them.
  std::vector<Shortfall> shortfalls(PartKind kind) const {
    constexpr double kSure = 4.5;
    std::vector<Shortfall> found;
    double total = 0;
    for (const FabricPart& part : table_.parts) {
      if (part.kind != kind) continue;
      const Shortfall one = shortfall_of(part);
      if (one.missing <= kSure * one.deviation) continue;
      found.push_back(one);
      total += one.missing - 2 * one.deviation;
    }
    if (total > static_cast<double>(table_.unplaced_losses)) return {};
    std::ranges::stable_sort(found, std::greater{}, sureness);
    return found;
  }

  void place(const std::vector<Shortfall>& shortfalls) {
    for (const Shortfall& one : shortfalls) {
      const double missing = std::min(one.missing, static_cast<double>(table_.unplaced_losses));
      table_.unplaced_losses -= static_cast<std::uint64_t>(missing);
      for (const std::uint32_t place : one.part->rows) {
        if (PathRow& row = table_.rows[place]; counts(row))
          row.estimated_losses += missing * mean_of(row) / one.expected;
      }
    }
  }

  static double sureness(const Shortfall& one) { return one.missing / one.deviation; }

 private:
  static bool counts(const PathRow& row) {
    constexpr double kLongUnused = 10;
    return row.counter->unplaced_losses().count() > 0 && row.missed_turns < kLongUnused;
  }

  double mean_of(const PathRow& row) const { return sprays_[row.connection].writes / sprays_[row.connection].paths; }

  Shortfall shortfall_of(const FabricPart& part) const {
    Shortfall one{&part};
    double congested = 0;
    double all = 0;  // on any path of the same connections
    std::optional<std::uint32_t> latest;
    for (const std::uint32_t place : part.rows) {
      const PathRow& row = table_.rows[place];
      if (!counts(row)) continue;
      one.expected += mean_of(row);
      one.missing += mean_of(row) - row.writes();
      congested += static_cast<double>(row.troubles().congestion.count());
      if (std::exchange(latest, row.connection) != row.connection) all += sprays_[row.connection].writes;
    }
    // The mean includes the part itself.
    const double others = all > 0 ? 1 - one.expected / all : 0;
    // A requester leaves a path out after a mark or a trim.
    if (others < 0.1 || congested > one.expected / 50 + one.missing / 2) return {&part, 0, 0, 1};
    one.missing /= others;
    one.deviation = std::sqrt(one.expected / others);
    return one;
  }

  PathTable& table_;
  std::vector<Spray> sprays_;
};

// After an outage, the rest is most likely from its edges.
void spread_the_rest(PathTable& table) {
  std::vector<double> estimated(table.connections.size());
  std::vector<double> writes(table.connections.size());
  std::vector<bool> had_outage(table.connections.size());
  for (const PathRow& row : table.rows) {
    if (row.missed_in_outage > 0) had_outage[row.connection] = true;
    estimated[row.connection] += row.estimated_losses;
    writes[row.connection] += row.writes();
  }
  for (PathRow& row : table.rows) {
    if (had_outage[row.connection]) continue;
    const double rest = static_cast<double>(row.counter->unplaced_losses().count()) - estimated[row.connection];
    row.spread_losses = std::max(rest, 0.0) * row.writes() / writes[row.connection];
  }
}

}  // namespace

void estimate_losses(PathTable& table) {
  if (table.unplaced_losses == 0) return;
  LossEstimate estimate(table);
  const std::vector<Shortfall> paths = estimate.shortfalls(PartKind::kPath);
  const std::vector<Shortfall> planes = estimate.shortfalls(PartKind::kPlane);
  const auto surest = [](const std::vector<Shortfall>& all) {
    return all.empty() ? 0 : LossEstimate::sureness(all[0]);
  };
  estimate.place(surest(planes) > surest(paths) ? planes : paths);
  spread_the_rest(table);
}

}  // namespace mrcheck
