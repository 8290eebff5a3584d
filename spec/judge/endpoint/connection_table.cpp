#include "spec/judge/endpoint/connection_table.h"

#include <algorithm>

#include "spec/base/random.h"

namespace mrcheck {

std::size_t ConnectionTable::Hash::operator()(const Key& key) const {
  return scramble(reinterpret_cast<std::uintptr_t>(key.requester) * 31 +
                  reinterpret_cast<std::uintptr_t>(key.responder) + (std::uint64_t{key.qpn} << 40));
}

std::size_t ConnectionTable::Hash::operator()(const IpAddress& address) const {
  return scramble(address.high * 0x9e3779b97f4a7c15 + address.low);
}

Host& ConnectionTable::host(const IpAddress& address) {
  Host*& entry = by_address_[address];
  if (entry != nullptr) return *entry;
  entry = &hosts_.emplace_back(settings_, findings_, address);
  if (lanes_) entry->context.share(lanes_->router_turn, findings_.exercise_counts(), entry->shared_readings);
  return *entry;
}

void Host::note_cut_reply(Time time) {
  context.await_turn();
  last_cut_reply = time;
  context.excuses_silence = true;
  for (const auto& [lane, monitors] : in_lanes) monitors->context.excuses_silence = true;
}

HostMonitors& ConnectionTable::monitors_in(Lane& lane, Host& host) {
  for (const auto& [known, monitors] : host.in_lanes) {
    if (known == &lane) return *monitors;
  }
  HostMonitors& added =
      *host.in_lanes.emplace_back(&lane, std::make_unique<HostMonitors>(settings_, findings_, host.first_control_key))
           .second;
  added.context.share(lane.turn, lane.exercised, host.shared_readings);
  added.context.readings = host.shared_readings;
  added.context.excuses_silence = host.context.excuses_silence;
  return added;
}

void ConnectionTable::merge_lanes() {
  if (!lanes_) return;
  for (Host& host : hosts_) {
    host.context.readings.merge(host.shared_readings);
    for (const auto& [lane, monitors] : host.in_lanes) {
      host.context.readings.merge(monitors->context.readings);
      host.icrc.add(monitors->icrc);
      host.last_reply = std::max(host.last_reply, monitors->last_reply);
    }
  }
  for (const std::unique_ptr<Lane>& lane : std::span(lanes_->all).first(lanes_->count)) {
    timeline_.add(lane->timeline);
    for (const RequirementInfo& requirement : all_requirements())
      findings_.exercise(requirement.key, lane->exercised.times[index_of(requirement.key)]);
  }
}

Connection& ConnectionTable::add(Host& requester, Host& responder, Qpn responder_qpn, Time now) {
  const std::size_t number = connections_.size() % Lanes::kMax;
  if (lanes_ && number == lanes_->count) lanes_->all[lanes_->count++] = std::make_unique<Lane>(first_write_);
  Lane* lane = lanes_ ? lanes_->all[number].get() : nullptr;
  Connection& connection = connections_.emplace_back(
      Connection{.requester_host = &requester,
                 .responder_host = &responder,
                 .responder_qpn = responder_qpn,
                 .lane = static_cast<std::uint8_t>(number),
                 .requester_side = lane != nullptr ? &monitors_in(*lane, requester) : &requester,
                 .responder_side = lane != nullptr ? &monitors_in(*lane, responder) : &responder,
                 .history = history(),
                 .meter = {history(), lane != nullptr ? &lane->timeline : &timeline_}});
  by_responder_[{&requester, &responder, responder_qpn}] = &connection;
  if (settings_.capture_point == CapturePoint::kRun) return connection;
  connection.colliding =
      std::exchange(by_short_responder_[{&requester, &responder, responder_qpn & 0xffff}], &connection);
  // What little feedback another was given may have been for this one, from before its first write was seen.
  for (Connection* other = connection.colliding; other != nullptr; other = other->colliding) {
    if (!other->requester_qpn || other->is_surely_bound()) continue;
    if (other->last_frame + kQuickestReuse <= now) continue;
    unbind(*other);
    other->missed_feedback = true;
  }
  return connection;
}

Seq ConnectionTable::history() const {
  if (settings_.capture_point == CapturePoint::kRun || connections_.size() < 1024) return kFullHistory;
  return connections_.size() < 8192 ? kFullHistory / 8 : kFullHistory / 32;
}

std::vector<const Connection*> ConnectionTable::busiest_first() const {
  std::vector<const Connection*> ranked;
  ranked.reserve(connections_.size());
  for (const Connection& connection : connections_) ranked.push_back(&connection);
  std::ranges::stable_sort(ranked, std::greater(), [](const Connection* one) { return one->meter.packets(); });
  return ranked;
}

FabricDiagnosis ConnectionTable::diagnosis() const {
  constexpr std::size_t kMaxListed = 256;
  std::vector<MeteredConnection> metered;
  for (const Connection* connection : busiest_first()) {
    metered.push_back({&connection->meter, connection->requester_qpn, connection->responder_qpn,
                       connection->requester_host->address, connection->responder_host->address});
  }
  return diagnose(metered, timeline_.start(), kMaxListed);
}

ConnectionsResult ConnectionTable::statistics() const {
  constexpr std::size_t kMaxListed = 1000;
  const std::vector<const Connection*> ranked = busiest_first();
  ConnectionsResult result{.total = ranked.size()};
  for (const Connection* connection : std::span(ranked).first(std::min(ranked.size(), kMaxListed))) {
    ConnectionResult& row = result.busiest.emplace_back(connection->meter.result());
    row.requester = to_string(connection->requester_host->address);
    row.responder = to_string(connection->responder_host->address);
    row.requester_qpn = connection->requester_qpn;
    row.responder_qpn = connection->responder_qpn;
  }
  return result;
}

// Without a declared reaction time, the device's own slowest reply is the only measure of how long it may take.
std::vector<SilentResponder> ConnectionTable::silent_responders() const {
  constexpr std::uint64_t kMinUnanswered = 3;
  constexpr int kTurnarounds = 8;
  std::unordered_map<const Host*, Duration> slowest;
  for (const Connection& connection : connections_) {
    Duration& known = slowest[connection.responder_host];
    known = std::max(known, connection.meter.longest_round_trip());
  }
  std::vector<SilentResponder> found;
  for (const Connection& connection : connections_) {
    const UnansweredWrites& writes = connection.unanswered;
    const Host& host = *connection.responder_host;
    // If two connections share their low 16 bits, replies may have been given to neither.
    if (writes.count < kMinUnanswered || connection.was_ended || connection.missed_feedback) continue;
    // A transport ACK cannot be matched to a connection that has had no SACK.
    if ((connection.requester_qpn ? host.last_cut_reply : std::max(host.last_cut_reply, host.last_reply)) >=
        writes.since)
      continue;
    const Duration silence = connection.last_frame - writes.since;
    const Duration allowed = settings_.timing ? settings_.timing->reaction_time : kTurnarounds * slowest[&host];
    if (silence <= allowed + settings_.port_skew) continue;
    // Cut replies give no measure of the turnaround.
    if (!settings_.timing && host.last_cut_reply != Time::min() && silence < 10ms) continue;
    found.push_back({host.address, connection.responder_qpn, writes.first, writes.count, writes.since, silence,
                     host.last_reply < writes.since + allowed + settings_.port_skew});
  }
  return found;
}

void ConnectionTable::bind(Connection& connection, Qpn requester_qpn) {
  connection.requester_qpn = requester_qpn;
  by_requester_[{connection.requester_host, connection.responder_host, requester_qpn}] = &connection;
}

void ConnectionTable::unbind(Connection& connection) {
  if (!connection.requester_qpn) return;
  by_requester_.erase({connection.requester_host, connection.responder_host, *connection.requester_qpn});
  connection.requester_qpn.reset();
  connection.fitting_replies = 0;
}

}  // namespace mrcheck
