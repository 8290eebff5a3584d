#include "harness/tools/analyze/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace mrcheck {
namespace {

// A port that is silent for this many of its usual intervals was probably not being captured.
constexpr int kSilentIntervals = 8;

// One end of a port's span.
struct CoverageEdge {
  Time time;
  bool is_end;
  std::size_t port;

  auto operator<=>(const CoverageEdge&) const = default;
};

bool is_long_silence(const Coverage::Port& port, Duration silence) {
  return port.frames > 2 && silence / kSilentIntervals > (port.last - port.first) / (port.frames - 1);
}

}  // namespace

void Coverage::add(std::span<const CapturedFrame> frames) {
  for (auto first = frames.begin(); first != frames.end();) {
    const std::uint16_t number = first->port;
    const auto end =
        std::find_if(first, frames.end(), [&](const CapturedFrame& frame) { return frame.port != number; });
    Port& port = port_of(*first);
    if (port.frames == 0) port.first = port.last = first->time;
    port.last = std::max(port.last, (end - 1)->time);
    port.frames += end - std::exchange(first, end);
  }
}

std::vector<CaptureGap> Coverage::gaps(const CaptureLog& log) const {
  std::vector<CoverageEdge> edges;
  std::set<std::size_t> files;
  for (std::size_t port = 0; port < ports_.size(); ++port) {
    if (!ports_[port].has_mrc()) continue;
    edges.insert(edges.end(), {{ports_[port].first, false, port}, {ports_[port].last, true, port}});
    files.insert(log.ports[port].file);
  }
  if (edges.size() <= 2) return {};
  std::ranges::sort(edges);
  std::vector<int> covered;  // after each edge
  covered.reserve(edges.size());
  for (const CoverageEdge& edge : edges)
    covered.push_back((covered.empty() ? 0 : covered.back()) + (edge.is_end ? -1 : 1));
  const int most = std::ranges::max(covered);
  // The interfaces of one file are mostly captured together, and a rotation loses nothing between its files.
  const auto kind = files.size() > 1 && most > 1 ? CaptureGap::Kind::kMissing : CaptureGap::Kind::kIdlePort;

  std::vector<CaptureGap> gaps;
  const auto name_of = [&](const CoverageEdge& edge) { return log.ports[edge.port].name; };
  const CoverageEdge* opened = nullptr;  // the end of a port that began the present gap
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (covered[i] != most) continue;
    const CoverageEdge& closing = edges[i];
    const Duration length = closing.time - (opened != nullptr ? opened->time : edges.front().time);
    const bool is_long = is_long_silence(ports_[closing.port], length);
    if (opened != nullptr) {
      const std::string cause =
          fmt::format("{} ends {} before {} starts", name_of(*opened), to_string(length), name_of(closing));
      gaps.push_back({kind, only_span({opened->time, closing.time}), cause, is_long});
      // They may be two planes that were never captured at the same time.
      if (most > 1 && is_long) gaps.push_back({CaptureGap::Kind::kIdlePort, only_span({}), cause});
    } else if (i > 0) {
      gaps.push_back({kind, only_span({.until = closing.time}),
                      fmt::format("{} starts {} after the capture does", name_of(closing), to_string(length)),
                      is_long});
    }
    opened = &edges[i + 1];
  }
  if (opened == &edges.back()) return gaps;
  const Duration length = edges.back().time - opened->time;
  gaps.push_back({kind, only_span({.from = opened->time}),
                  fmt::format("{} ends {} before the capture does", name_of(*opened), to_string(length)),
                  is_long_silence(ports_[opened->port], length)});
  return gaps;
}

}  // namespace mrcheck
