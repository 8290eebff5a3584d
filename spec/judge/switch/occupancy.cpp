#include "spec/judge/switch/occupancy.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace mrcheck {
namespace {

using QueueKey = std::pair<std::uint16_t, unsigned>;  // egress port and DSCP
using Queues = std::map<QueueKey, std::vector<const Transit*>>;

TurnNumber left_at(const Transit& transit) { return transit.out ? transit.out->turn : kNoTurn; }

// A switch takes the frames of one port in order.
void find_handling(std::vector<Transit>& all) {
  std::map<std::uint16_t, TurnNumber> earliest_by_port;
  std::vector<TurnNumber> earliest_from(all.size() + 1, kNoTurn);
  for (std::size_t i = all.size(); i-- > 0;) {
    TurnNumber& earliest = earliest_by_port.try_emplace(all[i].in.port, kNoTurn).first->second;
    all[i].handled_by = earliest = std::min(earliest, left_at(all[i]));
    earliest_from[i] = std::min(earliest_from[i + 1], left_at(all[i]));
  }
  for (Transit& transit : all) {
    const auto later =
        std::ranges::upper_bound(all, transit.handled_by, {}, [](const Transit& one) { return one.in.turn; });
    transit.settled_by = earliest_from[later - all.begin()];
  }
}

Queues whole_frames_by_queue(const std::vector<Transit>& all) {
  Queues queues;
  for (const Transit& transit : all) {
    if (transit.out && !transit.trimmed) queues[{transit.out->port, transit.in.packet.dscp()}].push_back(&transit);
  }
  return queues;
}

// When a frame that entered the same queue later had come out of each port that this one could take.
TurnNumber overtaken_by(const Transit& transit, const Queues& queues) {
  TurnNumber latest = transit.handled_by;
  for (const std::uint16_t port : transit.expected.ports) {
    const auto queue = queues.find({port, transit.in.packet.dscp()});
    if (queue == queues.end()) return kNoTurn;
    const auto entered = [](const Transit* one) { return one->in.turn; };
    const auto later = std::find_if(
        std::ranges::upper_bound(queue->second, transit.in.turn, {}, entered), queue->second.end(),
        [&](const Transit* one) { return one->in.port == transit.in.port || one->in.turn > transit.handled_by; });
    latest = std::max(latest, later == queue->second.end() ? kNoTurn : left_at(**later));
  }
  return latest;
}

// The peak is never forgotten, because a switch may go by an average that lags behind its queue.
void find_peaks(Transits& transits, const std::vector<TurnNumber>& gone_by) {
  std::vector<std::size_t> leaving(transits.all.size());
  std::iota(leaving.begin(), leaving.end(), 0);
  std::ranges::sort(leaving, {}, [&](std::size_t i) { return gone_by[i]; });
  std::array<std::size_t, kMaxSwitchPorts> inside{};
  std::array<std::size_t, kMaxSwitchPorts> peak{};
  std::size_t entered = 0;
  for (const std::size_t i : leaving) {
    for (; entered < transits.all.size() && (entered <= i || transits.all[entered].in.turn < gone_by[i]); ++entered) {
      for (const std::uint16_t port : transits.all[entered].expected.ports) {
        inside[port] += transits.all[entered].in.frame_size() + kCellAllowance;
        peak[port] = std::max(peak[port], inside[port]);
      }
    }
    Transit& transit = transits.all[i];
    transit.max_queued = 0;
    for (const std::uint16_t port : transit.expected.ports) {
      inside[port] -= transit.in.frame_size() + kCellAllowance;
      transit.max_queued = std::max(transit.max_queued, peak[port]);
    }
  }
}

// What had entered with `last` or before it, and came out after that was settled.
// In a capture, a port whose clock is late would seem to hold frames, so that port's own times have to agree.
Backlog backlog_at(const QueueKey& key, std::span<const Transit* const> through_last, bool is_capture) {
  const Transit& last = *through_last.back();
  Backlog backlog{key.first, key.second};
  for (const Transit* transit : through_last) {
    if (left_at(*transit) <= last.settled_by || transit->handled_by > last.handled_by) continue;
    if (is_capture && (transit->queued_by > last.queued_by || transit->out->time <= last.queued_by)) continue;
    backlog.frames.push_back(transit);
    backlog.bytes += transit->in.frame_size();
  }
  return backlog;
}

}  // namespace

void find_bounds(Transits& transits) {
  find_handling(transits.all);
  if (!transits.is_complete) return;
  const Queues queues = whole_frames_by_queue(transits.all);
  std::vector<TurnNumber> gone_by;
  for (Transit& transit : transits.all) {
    const bool is_missing = !transit.out && transit.should_pass() && !transit.meets_bad_link();
    gone_by.push_back(is_missing    ? overtaken_by(transit, queues)
                      : transit.out ? left_at(transit)
                                    : std::min(transit.handled_by, transit.in.turn + 1));
    transit.is_lost = is_missing && gone_by.back() != kNoTurn;
  }
  find_peaks(transits, gone_by);
}

bool Backlog::met(const Transit& transit) const {
  return transit.should_pass() && transit.expected.ports == std::vector{port} &&
         transit.in.turn > frames.front()->in.turn && transit.in.turn < frames.back()->handled_by;
}

std::vector<Backlog> find_backlogs(const Transits& transits) {
  std::vector<Backlog> backlogs;
  if (!transits.is_complete) return backlogs;
  for (const auto& [key, frames] : whole_frames_by_queue(transits.all)) {
    std::size_t deepest = 0;
    std::size_t deepest_bytes = 0;
    for (std::size_t head = 0, bytes = 0, i = 0; i < frames.size(); ++i) {
      bytes += frames[i]->in.frame_size();
      const auto had_left = [&](const Transit& one) {
        return left_at(one) <= frames[i]->settled_by || (transits.is_capture && one.out->time <= frames[i]->queued_by);
      };
      for (; head <= i && had_left(*frames[head]); ++head) bytes -= frames[head]->in.frame_size();
      if (bytes <= deepest_bytes) continue;
      deepest = i;
      deepest_bytes = bytes;
    }
    Backlog backlog = backlog_at(key, std::span(frames).first(deepest + 1), transits.is_capture);
    if (!backlog.frames.empty()) backlogs.push_back(std::move(backlog));
  }
  return backlogs;
}

}  // namespace mrcheck
