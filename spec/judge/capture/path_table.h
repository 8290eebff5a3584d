// The paths of many connections side by side, and the parts of the fabric that they cross.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spec/judge/capture/connection_meter.h"
#include "spec/result/path_result.h"

namespace mrcheck {

// A connection whose meter has finished.
struct MeteredConnection {
  const ConnectionMeter* meter = nullptr;
  std::optional<std::uint32_t> requester_qpn;
  std::uint32_t responder_qpn = 0;
  IpAddress requester;
  IpAddress responder;
};

// One path of one connection.
struct PathRow {
  std::uint32_t connection = 0;  // a place in PathTable::connections
  std::uint32_t shared = 0;      // the place in PathTable::parts of this path over all connections
  std::optional<std::uint16_t> plane;
  const PathCounter* counter = nullptr;
  const PathCounter::Path* path = nullptr;
  double missed_turns = 0;
  double estimated_losses = 0;  // those of the unplaced ones that were probably its own
  double spread_losses = 0;     // its even share of the connection's other unplaced ones
  // Its share of the writes that its plane missed in an outage, and when that began.
  double missed_in_outage = 0;
  Instant outage_start;
  // The connection's median path.
  double usual_round_trip = 0;
  double usual_overtaking = 0;
  std::optional<Symptom> symptom;

  const PathCounter::Troubles& troubles() const { return counter->troubles_of(*path); }
  double writes() const { return static_cast<double>(path->packets + troubles().unseen_losses) + estimated_losses; }
  double losses() const { return static_cast<double>(troubles().losses.count()) + estimated_losses; }
  double overtaking() const { return static_cast<double>(path->overtaken_by) / static_cast<double>(path->packets); }
};

using RowSet = std::vector<std::uint32_t>;  // places in PathTable::rows, rising

// Something that may be at fault, with the rows that cross it.
struct FabricPart {
  PartKind kind = PartKind::kPath;
  // A plane's number, the uSID of a switch, or those at the ends of a link. A requester's uSID may be unknown, and 0.
  std::uint16_t first = 0;
  std::uint16_t second = 0;
  RowSet rows;
};

// It takes the connections in the order given, up to a limit on the rows, so that its memory is bounded.
//
// A path is a uSID container, or an EV where the frames have no container with a route in it. A plane is a port of the
// capture or, if a connection was seen on one port only, one of its source MAC addresses.
//
// A route begins behind the requester's own link. That link is a part too, and has the name that routes towards the
// requester give it.
struct PathTable {
  explicit PathTable(std::span<const MeteredConnection> given);

  std::string name_of(const FabricPart& part) const;
  PathFigures figures_of(const RowSet& set, bool counts_unplaced = false) const;
  std::size_t count_connections(const RowSet& set) const;

  std::span<const MeteredConnection> connections;
  std::vector<PathRow> rows;
  std::vector<FabricPart> parts;
  std::uint64_t unplaced_losses = 0;
};

}  // namespace mrcheck
