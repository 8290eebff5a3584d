#include "spec/judge/switch/capture_judge.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "spec/base/random.h"
#include "spec/judge/switch/monitors.h"
#include "spec/judge/switch/pairing.h"

namespace mrcheck {
namespace {

// Equal frames within this time of each other are sightings of one packet, unless there are more of them than any
// mirror makes: then a traffic generator repeats one frame.
constexpr Duration kCopyDistance = 1ms;
constexpr std::size_t kMaxSightings = 8;

std::uint64_t digest_of_headers(const SeenPacket& seen) {
  const IpPacket& packet = seen.packet;
  std::uint64_t digest = scramble(packet.identity().value_or(0) + seen.port);
  for (const std::uint64_t part :
       {packet.inner_source().low, packet.inner_destination().low, std::uint64_t{packet.source_port().value_or(0)},
        std::uint64_t{packet.flow_label()}}) {
    digest = scramble(digest + part);
  }
  return digest;
}

// Without the trim size, a small packet that was only relabelled shows by having the DSCP of those that were cut.
void find_small_trims(Transits& transits) {
  if (transits.config.trim_size.value_or(kUnknownTrimSize) != kUnknownTrimSize) return;
  std::set<unsigned> dscps;
  for (const Transit& transit : transits.all) {
    if (transit.trimmed) dscps.insert(transit.out->packet.dscp());
  }
  for (Transit& transit : transits.all) {
    if (!transit.out || !transit.should_pass()) continue;
    const unsigned dscp = transit.out->packet.dscp();
    if (dscps.contains(dscp) && dscp != transit.expected.dscp && dscp != transit.in.packet.dscp())
      transit.trimmed = true;
  }
}

}  // namespace

void SwitchCaptureJudge::observe(SeenPacket seen, Direction direction) {
  bytes_held_ += seen.packet.bytes().size();
  if (direction == Direction::kFromDevice) {
    left_.push_back(std::move(seen));
  } else {
    Prediction expected = predict(config_, seen.packet);
    // What looks cut by a mirror may have come trimmed, and so fits any link.
    if (seen.recorded_size != 0 && expected.error && expected.error->rule == Req::ICMP_06) expected = {};
    if (seen.recorded_size != 0 && config_.dscp.is_trimmed(seen.packet.dscp())) expected.may_vanish = true;
    entered_.push_back({std::move(seen), std::move(expected)});
  }
  if (entered_.size() + left_.size() >= kMaxFramesHeld || bytes_held_ >= kMaxBytesHeld) judge_window(false);
}

// At equal times, entering comes first.
void SwitchCaptureJudge::put_in_order() {
  std::ranges::stable_sort(entered_, {}, [](const Transit& transit) { return transit.in.time; });
  std::ranges::stable_sort(left_, {}, &SeenPacket::time);
  TurnNumber turn = 0;
  auto leaving = left_.begin();
  for (Transit& transit : entered_) {
    for (; leaving != left_.end() && leaving->time < transit.in.time; ++leaving) leaving->turn = turn++;
    transit.in.turn = turn++;
  }
  for (; leaving != left_.end(); ++leaving) leaving->turn = turn++;
}

void SwitchCaptureJudge::merge_copies() {
  std::vector<std::vector<Transit*>> runs;
  std::unordered_map<std::uint64_t, std::size_t> latest_runs;
  for (Transit& transit : entered_) {
    const auto [latest, is_new] = latest_runs.try_emplace(digest_of_headers(transit.in), runs.size());
    const SeenPacket* before = is_new ? nullptr : &runs[latest->second].back()->in;
    if (before == nullptr || transit.in.time - before->time > kCopyDistance || !is_same_frame(*before, transit.in)) {
      latest->second = runs.size();
      runs.emplace_back();
    }
    runs[latest->second].push_back(&transit);
  }
  for (const std::vector<Transit*>& run : runs) {
    if (run.size() > kMaxSightings) continue;
    for (Transit* copy : std::span(run).subspan(1)) run.front()->entries += std::exchange(copy->entries, 0);
  }
  std::erase_if(entered_, [](const Transit& transit) { return transit.entries == 0; });
}

// A switch that sends every packet twice cannot be told from a mirror that does.
void SwitchCaptureJudge::excuse_copies(std::vector<Transit>& transits) {
  struct Counts {
    std::size_t all = 0;
    std::size_t twice = 0;
  };
  std::map<std::uint16_t, Counts> ports;
  for (const Transit& transit : transits) {
    if (!transit.out) continue;
    ++ports[transit.out->port].all;
    ports[transit.out->port].twice += transit.exits > 1 ? 1 : 0;
  }
  for (Transit& transit : transits) {
    copies_ += transit.entries - 1;
    if (!transit.duplicate) continue;
    const Counts& counts = ports[transit.out->port];
    const bool is_mirrored = 4 * counts.twice >= 3 * counts.all && transit.duplicate->port == transit.out->port;
    if (transit.exits > transit.entries && !is_mirrored) continue;
    if (is_mirrored) reporter_.withhold(Req::ROUTE_04, "the capture shows most frames of a port more than once");
    copies_ += std::max(transit.exits, 2U) - 1;
    transit.duplicate.reset();
  }
}

void SwitchCaptureJudge::count_unpaired(const SeenPacket& unpaired_frame) {
  const Duration margin = 2 * history_.longest_delay(unpaired_frame.port) + kCopyDistance / 100;
  const bool is_at_edge = missing_.is_from_before(unpaired_frame) ||
                          unpaired_frame.time - margin <= facts_.ingress_start ||
                          unpaired_frame.time + margin >= facts_.ingress_end;
  ++(is_at_edge ? unpaired_at_edges_ : unpaired_within_);
}

// Takes what comes from that turn on out of the two lists, for the next window.
void SwitchCaptureJudge::hold_again(std::vector<Transit>& transits, std::vector<SeenPacket>& unpaired,
                                    TurnNumber from) {
  const auto first = std::ranges::lower_bound(transits, from, {}, [](const Transit& one) { return one.in.turn; });
  for (Transit& transit : std::span(first, transits.end())) {
    for (std::optional<SeenPacket>* seen : {&transit.out, &transit.duplicate, &transit.error}) {
      if (*seen) left_.push_back(std::move(**seen));
    }
    entered_.push_back(
        {.in = std::move(transit.in), .expected = std::move(transit.expected), .entries = transit.entries});
  }
  transits.erase(first, transits.end());
  const auto later = std::ranges::lower_bound(unpaired, from, {}, &SeenPacket::turn);
  left_.insert(left_.end(), std::make_move_iterator(later), std::make_move_iterator(unpaired.end()));
  unpaired.erase(later, unpaired.end());
  bytes_held_ = 0;
  for (const Transit& transit : entered_) bytes_held_ += transit.in.packet.bytes().size();
  for (const SeenPacket& seen : left_) bytes_held_ += seen.packet.bytes().size();
}

void SwitchCaptureJudge::judge_window(bool is_last) {
  put_in_order();
  TurnNumber half = (entered_.size() + left_.size()) / 2;
  merge_copies();
  if (!entered_.empty()) half = std::max(half, entered_[entered_.size() / 2].in.turn);
  const bool knows_ports = std::ranges::none_of(entered_, [&](const Transit& one) {
    return one.in.port == kUnknownPort && one.expected.action != Prediction::Action::kOpen;
  });
  has_unknown_ingress_ = has_unknown_ingress_ || !knows_ports;
  Transits transits{config_, std::exchange(entered_, {}), facts_.sees_everything && knows_ports, true,
                    facts_.mrc_ports};
  std::vector<SeenPacket> unpaired = pair_up(transits, std::exchange(left_, {}));
  find_small_trims(transits);
  missing_.take_window(transits, unpaired);
  find_bounds(transits);
  history_.take_window(transits, unpaired, missing_.began_busy());
  missing_.weaken_proofs(transits, !unpaired.empty());

  hold_again(transits.all, unpaired, is_last ? kNoTurn : half);
  for (const SeenPacket& unpaired_frame : unpaired) count_unpaired(unpaired_frame);
  paired_frames_ += std::ranges::count_if(transits.all, [](const Transit& one) { return one.out || one.error; });
  excuse_copies(transits.all);
  run_monitors(transits, find_backlogs(transits), reporter_);
  missing_.judge(transits, history_, reporter_);
  if (!entered_.empty()) history_.retire(transits.all, entered_.front().in.time);
}

void SwitchCaptureJudge::finish() {
  judge_window(true);
  notes_ = missing_.finish(reporter_);
  if (const std::uint64_t unpaired = unpaired_at_edges_ + unpaired_within_; unpaired > 0) {
    notes_.push_back(
        {"coverage", "not all ports covered throughout",
         fmt::format("{} of the frames that left the switch were not seen to enter it, and were not judged",
                     unpaired)});
  }
  if (copies_ > 0) {
    notes_.push_back({"copies", "extra sightings left out",
                      fmt::format("{} of the frames show a packet again; each packet counts once", copies_)});
  }
  if (has_unknown_ingress_ && facts_.sees_everything) {
    notes_.push_back(
        {.text = "the ingress ports cannot be told apart, so the rules about queues and silence were not judged"});
  }
  const auto lacks_port = [](const auto& entry) { return entry.second.cause == kPortsLookAlike; };
  if (std::ranges::any_of(reservations_, lacks_port)) notes_.push_back({.text = std::string(kPortsLookAlike)});
}

std::string SwitchCaptureJudge::gap() const {
  if (unpaired_within_ == 0) return {};
  return fmt::format("{} of the frames that left the switch were not seen to enter it",
                     unpaired_within_ + unpaired_at_edges_);
}

}  // namespace mrcheck
