#include "spec/judge/capture/path_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

namespace mrcheck {
namespace {

constexpr std::size_t kMaxRows = 65'536;

// The last one names the NIC or its port, and the others name switches.
std::vector<std::uint16_t> route_of(const IpAddress& container) {
  constexpr UsidFormat kFormat;
  std::vector<std::uint16_t> usids;
  while (usids.size() < kFormat.capacity() && kFormat.usid(container, usids.size()) != 0)
    usids.push_back(kFormat.usid(container, usids.size()));
  if (usids.size() < 2) usids.clear();
  return usids;
}

double lower_median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

void add_rows(std::vector<PathRow>& rows, const PathCounter& counter, std::uint32_t connection) {
  std::set<std::uint16_t> ports;
  std::set<std::uint32_t> macs;
  std::vector<double> round_trips;
  std::vector<double> overtakings;
  for (const PathCounter::Path& path : counter.paths()) {
    ports.insert(path.port);
    if (path.source_mac != 0) macs.insert(path.source_mac);
    if (path.round_trips > 0) round_trips.push_back(path.round_trip);
    overtakings.push_back(PathRow{.path = &path}.overtaking());
  }
  const std::uint64_t in_use = counter.paths_in_use();
  PathRow row{.connection = connection,
              .counter = &counter,
              .usual_round_trip = lower_median(round_trips),
              .usual_overtaking = lower_median(overtakings)};
  for (const PathCounter::Path& path : counter.paths()) {
    row.path = &path;
    row.missed_turns = counter.missed_turns(path, in_use);
    row.plane.reset();
    if (ports.size() > 1) {
      row.plane = path.port;
    } else if (macs.size() > 1 && macs.size() <= PathCounter::kMaxPlanes && path.source_mac != 0) {
      row.plane = std::distance(macs.begin(), macs.find(path.source_mac));
    }
    rows.push_back(row);
  }
}

// A requester may take its planes in bursts, so only a silence that is far longer than that of the others counts.
// Gives the losses that the outages explain.
std::uint64_t add_outages(std::span<PathRow> rows, const PathCounter& counter) {
  constexpr double kLeastMissed = 3;
  constexpr double kFarLonger = 4;
  std::vector<double> silences;
  for (const PathCounter::Outage& outage : counter.outages()) silences.push_back(outage.missed);
  const double least = std::max(kLeastMissed, kFarLonger * lower_median(silences));
  std::uint64_t explained = 0;
  for (const PathCounter::Outage& outage : counter.outages()) {
    const std::optional<std::uint16_t> plane = rows[outage.path].plane;
    if (outage.missed < least || !plane) continue;
    const auto paths = static_cast<double>(std::ranges::count(rows, plane, &PathRow::plane));
    const std::uint64_t losses = std::min<std::uint64_t>(outage.losses, counter.unplaced_losses().count() - explained);
    explained += losses;
    for (PathRow& row : rows) {
      if (row.plane != plane) continue;
      row.missed_in_outage = outage.missed / paths;
      row.outage_start = outage.start;
      row.estimated_losses = static_cast<double>(losses) / paths;
    }
  }
  return explained;
}

// Makes each part when its first row comes.
class PartIndex {
 public:
  explicit PartIndex(PathTable& table) : parts_(table.parts), connections_(table.connections) {
    for (const PathRow& row : table.rows) {
      if (const std::vector<std::uint16_t> route = route_of(row.path->container); !route.empty())
        nics_[{connections_[row.connection].responder, route[route.size() - 2]}] = route.back();
    }
  }

  void add(PathRow& row, std::uint32_t place) {
    // A uSID may have another meaning in another plane.
    const int plane = row.plane ? *row.plane : -1;
    const std::vector<std::uint16_t> route = route_of(row.path->container);
    const IpAddress identity = route.empty() ? IpAddress{0, row.path->ev} : row.path->container;
    row.shared = join({PartKind::kPath}, plane, identity, place);
    join({PartKind::kConnection}, -1, {0, row.connection}, place);
    if (row.plane) join({PartKind::kPlane, *row.plane}, plane, {}, place);
    for (std::size_t hop = 0; hop + 1 < route.size(); ++hop) {
      join({PartKind::kSwitch, route[hop]}, plane, {}, place);
      join_link(route[hop], route[hop + 1], plane, place);
    }
    if (route.empty()) return;
    const IpAddress& requester = connections_[row.connection].requester;
    if (const auto nic = nics_.find({requester, route.front()}); nic != nics_.end()) {
      join_link(route.front(), nic->second, plane, place);
    } else {
      join({PartKind::kLink, route.front()}, plane, requester, place);
    }
  }

 private:
  void join_link(std::uint16_t one, std::uint16_t other, int plane, std::uint32_t row) {
    join({PartKind::kLink, std::min(one, other), std::max(one, other)}, plane, {}, row);
  }

  std::uint32_t join(FabricPart part, int plane, const IpAddress& identity, std::uint32_t row) {
    const auto [entry, is_new] =
        places_.try_emplace({part.kind, part.first, part.second, plane, identity}, parts_.size());
    if (is_new) parts_.push_back(std::move(part));
    RowSet& rows = parts_[entry->second].rows;
    if (rows.empty() || rows.back() != row) rows.push_back(row);
    return entry->second;
  }

  std::vector<FabricPart>& parts_;
  std::span<const MeteredConnection> connections_;
  std::map<std::tuple<PartKind, std::uint16_t, std::uint16_t, int, IpAddress>, std::uint32_t> places_;
  // The uSID of a NIC, by its address and the switch in front of it.
  std::map<std::pair<IpAddress, std::uint16_t>, std::uint16_t> nics_;
};

}  // namespace

PathTable::PathTable(std::span<const MeteredConnection> given) {
  std::uint32_t count = 0;
  for (; count < given.size() && rows.size() + given[count].meter->paths().paths().size() <= kMaxRows; ++count) {
    const PathCounter& counter = given[count].meter->paths();
    add_rows(rows, counter, count);
    unplaced_losses +=
        counter.unplaced_losses().count() - add_outages(std::span(rows).last(counter.paths().size()), counter);
  }
  connections = given.first(count);
  PartIndex index(*this);
  for (std::uint32_t place = 0; place < rows.size(); ++place) index.add(rows[place], place);
}

std::string PathTable::name_of(const FabricPart& part) const {
  const PathRow& row = rows[part.rows.front()];
  const MeteredConnection& connection = connections[row.connection];
  switch (part.kind) {
    case PartKind::kPlane: return std::to_string(part.first);
    case PartKind::kSwitch: return fmt::format("{:#06x}", part.first);
    case PartKind::kLink:
      return part.second != 0 ? fmt::format("{:#06x}-{:#06x}", part.first, part.second)
                              : fmt::format("{:#06x}-{}", part.first, to_string(connection.requester));
    case PartKind::kPath:
      return route_of(row.path->container).empty() ? fmt::format("EV {:#010x}", row.path->ev)
                                                   : to_string(row.path->container);
    case PartKind::kConnection: break;
  }
  return fmt::format("{} > {:#x}", connection.requester_qpn ? fmt::format("{:#x}", *connection.requester_qpn) : "?",
                     connection.responder_qpn);
}

PathFigures PathTable::figures_of(const RowSet& set, bool counts_unplaced) const {
  PathFigures figures;
  std::set<std::uint32_t> paths;
  double writes = 0;
  double losses = 0;
  double overtaken_by = 0;
  Moments trips;
  for (const std::uint32_t place : set) {
    const PathRow& row = rows[place];
    paths.insert(row.shared);
    const double unplaced = counts_unplaced ? row.spread_losses : 0;
    writes += row.writes() + unplaced;
    losses += row.losses() + unplaced;
    overtaken_by += static_cast<double>(row.path->overtaken_by);
    figures.trimmed += row.troubles().trims;
    figures.marked += row.troubles().congestion.count() - row.troubles().trims;
    trips.count += row.path->round_trips;
    trips.sum += static_cast<double>(row.path->round_trip) * row.path->round_trips;
  }
  figures.paths = paths.size();
  figures.writes = std::llround(writes);
  figures.lost = std::llround(losses);
  if (trips.count > 0) figures.round_trip = Duration(std::llround(std::min(trips.mean(), 1e18)));
  if (writes > 0) figures.overtaken_by = std::round(100 * overtaken_by / writes) / 100;
  return figures;
}

std::size_t PathTable::count_connections(const RowSet& set) const {
  std::set<std::uint32_t> places;
  for (const std::uint32_t place : set) places.insert(rows[place].connection);
  return places.size();
}

}  // namespace mrcheck
