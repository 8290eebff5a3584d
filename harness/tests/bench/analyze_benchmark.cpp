// Measures the share of an analysis that threads cannot share. scripts/bench runs it.
#include <fmt/format.h>

#include <chrono>

#include "harness/tools/analyze/analysis.h"

int main(int count, char** arguments) try {
  using namespace mrcheck;
  using Steady = std::chrono::steady_clock;
  if (count != 2) {
    fmt::print(stderr, "usage: analyze_benchmark CAPTURE\n");
    return 2;
  }
  std::optional<Steady::time_point> first;
  Steady::time_point latest;
  std::chrono::duration<double> serial{};
  const auto note = [&](bool begins) {
    const Steady::time_point now = Steady::now();
    if (!first) first = now;
    if (!begins) serial += now - latest;
    latest = now;
  };
  const Result result = analyze(
      {}, {.captures = {arguments[1]}, .capture_point = CapturePoint::kAtResponder, .jobs = 1, .on_serial_work = note});
  if (result.verdict != Verdict::kPass) {
    fmt::print(stderr, "{}: the capture does not pass\n", arguments[1]);
    return 1;
  }
  fmt::print("{:.4f} of the time is serial\n", serial / (latest - first.value()));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
