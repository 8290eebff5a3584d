#include "harness/benches/switch/switch_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "harness/benches/switch/generator_load.h"
#include "harness/device/switch_file.h"
#include "reports/text/wording.h"
#include "traffic/ports/host_facts.h"

namespace mrcheck::switches {
namespace {

// A SwitchBench with the clock and the adapter that must outlive it.
struct OpenSwitch {
  OpenSwitch(const DeviceFile& device, std::uint64_t seed, unsigned effort)
      : clock(device.switch_dut->make_clock()),
        adapter(device.switch_dut->open_switch(*clock, derive_seed(seed, "device"))),
        bench(device, *clock, *adapter, seed, effort) {}

  std::unique_ptr<Clock> clock;
  std::unique_ptr<SwitchAdapter> adapter;
  SwitchBench bench;
};

// Takes a SwitchBench through a test's steps. A switch is judged only at the end, so a finding is traced back to its
// step by the number of its frame.
class SwitchCase final : public CaseBench {
 public:
  SwitchCase(const CaseContext& context, const std::vector<SwitchStep>& steps)
      : context_(context),
        steps_(steps),
        switch_(context.device, context.seed + context.earlier_attempts, 1U << context.earlier_attempts) {}

  void run() override {
    for (const SwitchStep& step : steps_) {
      last_frames_.push_back(UINT64_MAX);
      switch_.bench.require_configured(context_.test.requirements);
      step.run(switch_.bench);
      last_frames_.back() = switch_.bench.judge().frames();
    }
  }

  void report(const RunEnding& ending, CaseOutcome& outcome) override {
    RecordingSwitchJudge& judge = switch_.bench.judge();
    if (ending.lost_port) judge.add({switch_.clock->now(), TesterStall{ending.stop->reason}});
    switch_.bench.wind_down();
    judge.report_to(outcome);
    outcome.evidence.ending.stop = ending.stop;
    const LoadFigures& figures = switch_.bench.figures();
    std::ranges::copy(figures.measurements, std::back_inserter(outcome.result.measurements));
    outcome.result.charts = figures.charts;
    if (context_.device.switch_lab->generator) add_counted_findings(outcome);
    outcome.result.duration = switch_.clock->now().time_since_epoch();
    // They refer to the capture's frames, so they are stored only with it.
    events_ = std::exchange(outcome.evidence.events, {});
  }

  std::string step_at_fault(const CaseOutcome& outcome) const override {
    if (outcome.result.verdict <= Verdict::kPass || outcome.findings.list().empty())
      return outcome.evidence.ending.stop ? steps_[last_frames_.size() - 1].place : "";
    std::uint64_t first = UINT64_MAX;
    for (const Finding& finding : outcome.findings.list()) first = std::min(first, finding.where.frame.number);
    return steps_[std::ranges::lower_bound(last_frames_, first) - last_frames_.begin()].place;
  }

  void add_capture(const std::string& title, CaseOutcome& outcome) override {
    if (!context_.settings.keep_captures) return;
    outcome.capture = switch_.bench.judge().to_pcapng(title);
    outcome.evidence.events = std::move(events_);
  }

 private:
  // The stored frames could not show these again, so such a case keeps no events for `verify`.
  void add_counted_findings(CaseOutcome& outcome) const {
    const Findings& counted = switch_.bench.counted_findings();
    for (const RequirementInfo& rule : all_requirements(DeviceKind::kSwitch))
      outcome.findings.exercise(rule.key, counted.exercised(rule.key));
    for (const Finding& finding : counted.list())
      outcome.findings.breach(finding.requirement, finding.where, finding.message);
    if (!counted.first_doubt().empty()) outcome.findings.doubt(counted.first_doubt());
    outcome.evidence.events.clear();
  }

  const CaseContext context_;
  const std::vector<SwitchStep>& steps_;
  OpenSwitch switch_;
  // Of each step that was begun. A step that ends the case has all the remaining frames.
  std::vector<std::uint64_t> last_frames_;
  std::string events_;
};

// A swapped cable would otherwise be held against the switch.
void check_cabling(const DeviceFile& device) {
  OpenSwitch opened(device, 0, 1);
  const SwitchLab& lab = *device.switch_lab;
  for (const auto& [from, to] : {std::pair<std::uint16_t, std::uint16_t>{0, 1}, {0, 2}, {2, 0}}) {
    const auto came_at = lab.generator ? probe_with_generator(lab, *opened.clock, from, to)
                                       : opened.bench.probe(from, to, lab.config.timing.link_time);
    if (came_at == to) continue;
    throw AdapterFault(fmt::format(
        "a plain IPv6 packet into {} for {} {}. Check the cables, the MAC addresses, and the configuration that "
        "`mrcheck switch-config` prints",
        lab.interfaces[from], lab.interfaces[to],
        came_at ? fmt::format("came out at the tester's port {}, not {}", *came_at, to) : "did not come out"));
  }
}

}  // namespace

void preflight(DeviceFile& device) {
  if (!device.dut) throw InputError(device.name + ":1: 'lab: adapter' is missing, so the switch cannot be driven");
  if (!device.dut->is_real_time()) return;
  try {
    const DutInfo facts = device.dut->facts();
    if (device.firmware.empty()) device.firmware = facts.firmware;
    check_cabling(device);
  } catch (const AdapterFault& fault) {
    throw InputError(fmt::format("{}: {}", device.name, fault.what()));
  } catch (const StopCase& stop) {
    throw InputError(fmt::format("{}: checking the cables: {}", device.name, stop.reason));
  }
}

std::unique_ptr<CaseBench> open_bench(const CaseContext& context, const std::vector<SwitchStep>& steps) {
  return std::make_unique<SwitchCase>(context, steps);
}

Pairs describe_setup(const DeviceFile& device) {
  const SwitchLab& lab = *device.switch_lab;
  Pairs rows{{"adapter", device.lab.adapter}, {"clock", device.dut->is_real_time() ? "real" : "virtual"}};
  if (lab.profile) {
    rows.emplace_back("profile",
                      lab.profile->name + (lab.profile->status.empty() ? "" : " (" + lab.profile->status + ")"));
  }
  rows.emplace_back("switch ports", joined(lab.interfaces));
  if (lab.generator)
    rows.emplace_back("traffic generator", fmt::format("{} bit/s (no real one has been tried)", lab.generator->speed));
  if (!lab.tester_ports.empty()) rows.emplace_back("port kind", name_of(lab.port_kind));
  std::ranges::move(describe_cards(lab.tester_ports), std::back_inserter(rows));
  const std::optional<QueueConfig>& queue = lab.config.ports[1].queue;
  rows.emplace_back("queue", !queue ? "not throttled"
                                    : fmt::format("{} bit/s, {} bytes, marking from {} to {}", queue->rate,
                                                  queue->buffer, queue->ecn->min, queue->ecn->max));
  if (lab.config.trim_size) rows.emplace_back("trim size", fmt::format("{} bytes", *lab.config.trim_size));
  rows.emplace_back("error time", to_string(lab.config.timing.error_time));
  return rows;
}

void add_standards(Result& result) {
  result.standards = {{"MRC 1.0", Verdict::kNotApplicable}, {"SRv6 and IPv6 RFCs", Verdict::kNotApplicable}};
  for (const RequirementResult& row : result.requirements) {
    for (const bool is_rfc : {false, true}) {
      if (std::ranges::none_of(row.sections,
                               [&](const std::string& section) { return section.starts_with("RFC") == is_rfc; }))
        continue;
      StandardResult& standard = result.standards[is_rfc ? 1 : 0];
      standard.verdict = combine(standard.verdict, row.verdict);
      standard.requirements.push_back(row.id);
    }
  }
}

}  // namespace mrcheck::switches
