#include "spec/judge/capture/traffic_timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace mrcheck {
namespace {

using Interval = TrafficTimeline::Interval;

Interval sum_of(std::span<const Interval> intervals) {
  Interval sum;
  for (const Interval& one : intervals) sum.add(one);
  return sum;
}

double to_thousandths(double value) { return std::round(value * 1000) / 1000; }

}  // namespace

[[gnu::noinline]] Interval& TrafficTimeline::widen_to(Time time) {
  // About two years. What comes later counts in the last interval.
  constexpr int kMaxShift = 49;
  if (shared_start_ == kNever) shared_start_ = time;
  if (start_ == kNever) start_ = last_ = shared_start_;
  if (time < start_) return intervals_.front();
  const auto elapsed = static_cast<std::uint64_t>(time.time_since_epoch().count()) -
                       static_cast<std::uint64_t>(start_.time_since_epoch().count());
  for (; elapsed >> shift_ >= kIntervals; ++shift_) {
    if (shift_ == kMaxShift) return intervals_.back();
    for (std::size_t i = 0; i < intervals_.size(); ++i)
      intervals_[i] = 2 * i < intervals_.size() ? sum_of(std::span(intervals_).subspan(2 * i, 2)) : Interval{};
  }
  const Duration length(kIntervals << shift_);
  end_ = start_ < kNever - length ? start_ + length : kNever;
  last_ = std::max(last_, time);
  return intervals_[elapsed >> shift_];
}

void TrafficTimeline::add(TrafficTimeline other) {
  if (other.start_ == kNever) return;
  widen_to(other.last_);
  other.widen_to(last_);
  for (std::size_t i = 0; i < intervals_.size(); ++i) intervals_[i].add(other.intervals_[i]);
}

std::vector<Chart> TrafficTimeline::charts() const {
  constexpr std::uint64_t kWritesForEachPoint = 32;
  const Interval total = sum_of(intervals_);
  if (total.writes < 2 * kWritesForEachPoint) return {};
  const auto length = static_cast<double>((last_ - start_).count() + 1);
  const auto used = static_cast<std::size_t>(((last_ - start_).count() >> shift_) + 1);
  const std::size_t step = std::clamp<std::size_t>(used * kWritesForEachPoint / total.writes, 1, used);
  const auto width = static_cast<double>(step << shift_);
  const bool is_fast = 8 * static_cast<double>(total.bytes) >= length;

  Series goodput{"goodput", SeriesStyle::kSteps};
  std::vector<Series> shares{
      {"resent", SeriesStyle::kSteps}, {"trimmed", SeriesStyle::kSteps}, {"ECN-marked", SeriesStyle::kSteps}};
  for (std::size_t first = 0; first < used;) {
    // The last interval is only partly filled, so it joins the one before.
    const std::size_t count = first + 2 * step >= used ? used - first : step;
    const Interval sum = sum_of(std::span(intervals_).subspan(first, count));
    const auto from = static_cast<double>(first << shift_);
    first += count;
    const auto add = [&](Series& series, double value) {
      series.points.push_back({from, to_thousandths(value)});
      if (first == used) series.points.push_back({length, to_thousandths(value)});
    };
    const auto share = [&](std::uint64_t part) {
      return sum.writes == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(sum.writes);
    };
    add(goodput, (is_fast ? 8 : 8000) * static_cast<double>(sum.bytes) / (first == used ? length - from : width));
    add(shares[0], share(sum.resent));
    add(shares[1], share(sum.trimmed));
    add(shares[2], share(sum.marked));
  }
  const std::string note = fmt::format("All connections, from the first write to the last, over intervals of {}.",
                                       to_string(Duration(step << shift_)));
  std::vector<Chart> charts{
      {"Goodput over the whole capture", "payload", is_fast ? "Gb/s" : "Mb/s", {goodput}, {}, note}};
  if (total.resent + total.trimmed + total.marked > 0)
    charts.push_back({"Resends, trims and marks over the whole capture", "share of writes", "%", shares, {}, note});
  return charts;
}

}  // namespace mrcheck
