// After a change: build/mrcheck list schema > docs/result.schema.json
#include "reports/json/result_json.h"

#include "spec/json/json_schema.h"

namespace mrcheck {

using enum JsonPresence;

std::span<const std::string_view> json_names(Verdict) { return names_up_to<Verdict::kFail>(); }
std::span<const std::string_view> json_names(Severity) { return names_up_to<Severity::kFail>(); }

std::span<const std::string_view> json_names(MutantFate) { return names_up_to<MutantFate::kFailed>(); }
std::span<const std::string_view> json_names(PartKind) { return names_up_to<PartKind::kConnection>(); }
std::span<const std::string_view> json_names(Symptom) { return names_up_to<Symptom::kSlow>(); }
constexpr auto json_names(SeriesStyle) { return name_list("line", "steps", "marks", "stacked", "bars"); }

void write_json(const JsonOut& out, const ChartPoint& point) {
  out.item().number(point.x);
  out.item().number(point.y);
}

void read_json(const JsonIn& in, ChartPoint& point) {
  const std::vector<JsonIn> items = in.items();
  if (items.size() != 2) in.fail("expected [x, y]");
  point = {items[0].number(), items[1].number()};
}

void describe_json(const JsonOut& schema, const ChartPoint& /*example*/, bool nullable) {
  describe_json(schema, std::vector<double>{}, nullable);
  schema.key("minItems").integer(2);
  schema.key("maxItems").integer(2);
}

void members(JsonMembers& member, Series& series) {
  member("name", series.name, "For the legend");
  member("style", series.style, "How it is drawn");
  member("points", series.points, "Each is [x, y], by rising x");
}

void members(JsonMembers& member, Moment& moment) {
  member("x", moment.x, "On the chart's x axis");
  member("label", moment.label, "Such as link down");
}

void members(JsonMembers& member, Chart& chart) {
  member("title", chart.title, "What it shows");
  member("x_name", chart.x_name, "Such as time");
  member("x_unit", chart.x_unit, "Such as ns");
  member("y_name", chart.y_name, "Such as goodput");
  member("y_unit", chart.y_unit, "Such as Gb/s");
  member("series", chart.series, "They share the axes");
  member("moments", chart.moments, "Events that are marked on the x axis");
  member("note", chart.note, "Such as the averaging interval");
}

void members(JsonMembers& member, NearbyFrame& frame) {
  member("number", frame.number, "From 1 within the capture");
  member("time_ns", frame.time, "From the start of the test or the capture");
  member("from", frame.from, "The sender's place in lanes, from 0");
  member("to", frame.to, "The receiver's place in lanes");
  member("port", frame.port, "Such as plane 1; may be empty");
  member("text", frame.text, "The frame in one line");
  member("fault", frame.fault, "What the tester did to it; may be empty");
  member("offending", frame.offending, "It is the frame that breaks the rule");
}

void members(JsonMembers& member, FindingContext& context) {
  member("lanes", context.lanes, "The parties, from left to right");
  member("frames", context.frames, "Those around the finding");
  member("moment_ns", context.moment, "When a finding arose that no frame carries");
  member("fields", context.fields, "Of the offending frame, in wire order");
}

void members(JsonMembers& member, ClaimResult& claim) {
  member("id", claim.id, "An optional capability");
  member("text", claim.text, "What it is");
  member("claimed", claim.claimed, "The device file claims it");
  member("requirements", claim.requirements, "Those that apply only with it");
  member("seen", claim.seen, "Signs of it on the wire; empty if there were none");
}

void members(JsonMembers& member, StandardResult& standard) {
  member("name", standard.name, "Such as MRC 1.0");
  member("verdict", standard.verdict, "Combined over its requirements");
  member("requirements", standard.requirements, "Their ids");
}

void members(JsonMembers& member, InteropBreach& breach) {
  member("side", breach.side, "requester or responder");
  member("requirement", breach.requirement, "Its id");
  member("severity", breach.severity, "As in a finding");
  member("message", breach.message, "As in a finding");
}

void members(JsonMembers& member, ReadingClash& clash) {
  member("reading", clash.reading, "Its id");
  member("title", clash.title, "The question");
  member("requester_option", clash.requester_option, "The option that the requester takes");
  member("responder_option", clash.responder_option, "The option that the responder takes");
}

void members(JsonMembers& member, InteropCell& cell) {
  member("requester", cell.requester, "A place in devices, from 0");
  member("responder", cell.responder, "A place in devices");
  member("verdict", cell.verdict, "Of this pair");
  member("reason", cell.reason, "Explains a verdict other than pass");
  member("breaches", cell.breaches, "The rules that either side broke");
  member("clashes", cell.clashes, "Where both conform, but to different readings");
  member("tests", cell.tests, "The ids of the tests that the verdict rests on", kAbsentInOlderFiles);
}

void members(JsonMembers& member, DefectTrial& trial) {
  member("name", trial.name, "Of the defect");
  member("description", trial.description, "What it does");
  member("requirement", trial.requirement, "The one that it breaks");
  member("caught", trial.caught, "Under that requirement");
  member("test", trial.test, "The first case that caught it");
  member("message", trial.message, "Of the finding");
  member("also_broken", trial.also_broken, "Other requirements that broke in that case");
  member("causes", trial.causes, "The requirements of the causes that its findings gave", kAbsentInOlderFiles);
}

void members(JsonMembers& member, MixTrial& trial) {
  member("name", trial.name, "The defects, with commas between them");
  member("description", trial.description, "What it does");
  member("requirements", trial.requirements, "Those that they break");
  member("causes", trial.causes, "The requirements of the causes that their findings gave");
}

void members(JsonMembers& member, VariantTrial& trial) {
  member("name", trial.name, "Of the legal variant");
  member("description", trial.description, "What it does");
  member("passed", trial.passed, "Nothing failed");
  member("failures", trial.failures, "The false accusations");
  member("warnings", trial.warnings, "The warnings that it drew");
  member("inconclusive", trial.inconclusive, "The cases that gave no verdict");
}

void members(JsonMembers& member, MutantTrial& trial) {
  member("name", trial.name, "Of the mutant");
  member("kind", trial.kind, "What sort of thing it alters");
  member("description", trial.description, "What it does");
  member("fate", trial.fate, "Only warned and failed are catches");
  member("test", trial.test, "The first case that led to that fate");
  member("requirement", trial.requirement, "Of the finding that caught it");
  member("message", trial.message, "Of that finding, or why the case had no verdict");
  member("cases_fired", trial.cases_fired, "The number of cases in which it fires");
  member("cases_run", trial.cases_run, "How many of those were run");
  member("again", trial.again, "A command that runs the suite on it");
}

void members(JsonMembers& member, ExclusionResult& rule) {
  member("id", rule.id, "Of the rule");
  member("section", rule.section, "Of the specification");
  member("reason", rule.reason, "Why such a mutant is no fault");
  member("draws", rule.draws, "The number of draws that it left out");
}

void members(JsonMembers& member, MutationResult& mutation) {
  member("mutants", mutation.mutants, "Those that were kept");
  member("exclusions", mutation.exclusions, "The rules by which draws were left out");
  member("goal", mutation.goal, "The percentage that has to be caught");
  member("quick", mutation.quick, "The long cases and the fabric scenarios were left out");
}

void members(JsonMembers& member, SelftestResult& selftest) {
  member("defects", selftest.defects, "Each must be caught");
  member("variants", selftest.variants, "Each must pass");
  member("partial", selftest.partial, "Some were not selected");
  member("mutation", selftest.mutation, "The trials of --mutants", kLeftOutIfEmpty);
  member("mixes", selftest.mixes, "Pairs and triples of defects", kLeftOutIfEmpty);
}

void members(JsonMembers& member, GoalCount& count) {
  member("seen", count.seen, "How many of the goals were reached");
  member("goals", count.goals, "How many the model has for this device");
}

void members(JsonMembers& member, CoverageRow& row) {
  member("requirement", row.requirement, "Its id; absent in a row for any requirement", kLeftOutIfEmpty);
  member("role", row.role, "The device's: requester or responder");
  member("bins", row.bins, "Single bins");
  member("pairs", row.pairs, "Pairs of bins");
  member("missing_bins", row.missing_bins, "Those that were not seen; absent if all or none were", kLeftOutIfEmpty);
  member(
      "missing_pairs", row.missing_pairs,
      "Bins that were seen, but not together. Each key is a bin, and its value lists the others, with spaces between",
      kLeftOutIfEmpty);
}

void members(JsonMembers& member, CoverageResult& coverage) {
  member("model", coverage.model, "A digest of the coverage model. Figures can be compared if it is the same");
  member("roles", coverage.roles, "For each role, the situations in which any requirement was exercised");
  member("requirements", coverage.requirements, "For each requirement that applies, the situations that bear on it");
  member("meanings", coverage.meanings, "What each bin stands for");
}

void members(JsonMembers& member, RoundTrips& trips) {
  member("samples", trips.samples, "The rest means nothing without one");
  member("least_ns", trips.least, "The shortest");
  member("mean_ns", trips.mean, "The mean");
  member("most_ns", trips.most, "The longest");
}

void members(JsonMembers& member, SurveyedPort& port) {
  member("name", port.name, "A file, an interface in it, or a mirror session");
  member("frames", port.frames, "Of any protocol");
  member("first_frame_ns", port.first_frame, "From the start of the capture, on the common clock");
  member("last_frame_ns", port.last_frame, "From the start of the capture, on the common clock");
  member("write_offset_ns", port.write_offset, "What was added to the time stamps of its writes");
  member("reply_offset_ns", port.reply_offset, "What was added to the time stamps of its replies");
}

void members(JsonMembers& member, SurveyNote& note) {
  member("kind", note.kind, "order, clocks, coverage, cut, missing, copies or wrapper");
  member("text", note.text, "What was found, and what was done about it");
}

void members(JsonMembers& member, SurveyResult& survey) {
  member("summary", survey.summary, "The notes in one line");
  member("ports", survey.ports, "The first 256 that have frames");
  member("notes", survey.notes, "Up to 16 of each kind");
}

void members(JsonMembers& member, SilentPath& path) {
  member("path", path.path, "A uSID container, or an EV");
  member("packets", path.packets, "The writes that it carried");
  member("last_frame", path.last_frame, "The last of them");
  member("silence_ns", path.silence, "From that frame to the connection's last write");
}

void members(JsonMembers& member, ConnectionResult& connection) {
  member("requester", connection.requester, "Its address");
  member("responder", connection.responder, "Its address");
  member("requester_qpn", connection.requester_qpn, "Null unless feedback showed it");
  member("responder_qpn", connection.responder_qpn, "The destination of the writes");
  member("packets", connection.packets, "Writes, with every retransmission");
  member("bytes", connection.bytes, "Of payload, each PSN once");
  member("duration_ns", connection.duration, "From the first write to the last");
  member("reorder_depth", connection.reorder_depth, "In packets");
  member("retransmissions", connection.retransmissions, "Writes that were sent again");
  member("trims", connection.trims, "Writes that were trimmed");
  member("ecn_marks", connection.ecn_marks, "Writes that were marked");
  member("round_trips", connection.round_trips, "From a write to the SACK that it triggered");
  member("evs", connection.evs, "How many entropy values it used");
  member("usid_paths", connection.usid_paths, "How many SRv6 paths it used");
  member("silent_paths", connection.silent_paths, "How many paths carried writes and then no more");
  member("first_silent_paths", connection.first_silent_paths, "The first few of those");
}

void members(JsonMembers& member, ConnectionsResult& connections) {
  member("total", connections.total, "How many were seen");
  member("busiest", connections.busiest, "Most packets first; at most 1,000");
}

void members(JsonMembers& member, PathFigures& figures) {
  member("paths", figures.paths, "How many paths these figures are of");
  member("writes", figures.writes, "With those that were lost before the capture could see them");
  member("lost", figures.lost, "Writes that had to be sent again, and were not trimmed");
  member("trimmed", figures.trimmed, "Writes that were trimmed");
  member("marked", figures.marked, "Writes that were seen or reported with an ECN mark");
  member("round_trip_ns", figures.round_trip, "The mean time from a write to the SACK that it triggered");
  member("overtaken_by", figures.overtaken_by, "How many PSNs a write was behind the highest, on average");
}

void members(JsonMembers& member, SuspectResult& suspect) {
  member("kind", suspect.kind, "What sort of part it is");
  member("name", suspect.name, "A plane's number, uSIDs in hexadecimal, a path's address or EV, or two QP numbers");
  member("symptom", suspect.symptom, "What is wrong with its paths");
  member("connections", suspect.connections, "How many use it");
  member("since_ns", suspect.since, "From the first write of the capture, or the start of the scenario");
  member("frame", suspect.frame, "The same moment in the capture; null in a scenario");
  member("figures", suspect.figures, "Of its paths");
  member("healthy", suspect.healthy, "Of the paths that no suspect is on");
  member("alternatives", suspect.alternatives, "Other parts that carry just the same paths");
  member("test", suspect.test, "The scenario in which it was seen", kNullIfEmpty);
  member("capture", suspect.capture, "The tap in which it was seen", kNullIfEmpty);
}

void members(JsonMembers& member, PathResult& path) {
  member("name", path.name, "Its uSID container, or its EV");
  member("plane", path.plane, "Null if the frames do not show it");
  member("connections", path.connections, "How many use it");
  member("figures", path.figures, "Over all of them");
  member("symptom", path.symptom, "Of the suspect that it belongs to");
}

void members(JsonMembers& member, PathsResult& paths) {
  member("total", paths.total, "How many paths were seen");
  member("connections", paths.connections, "How many connections were counted, the busiest first");
  member("unplaced_losses", paths.unplaced_losses, "Lost writes whose path nothing shows");
  member("worst", paths.worst, "The first few, from the worst on");
}

void members(JsonMembers& member, CauseResult& cause) {
  member("requirement", cause.requirement, "The one that the fault itself breaks");
  member("severity", cause.severity, "The worst of its findings, and of those that follow");
  member("device", cause.device, "Which one, where several are judged", kNullIfEmpty);
  member("cases", cause.cases, "In how many test cases it, or what follows from it, was found; 1 in an analysis");
  member("conditions", cause.conditions, "What its cases share, and the cases that kept the rule mostly lack");
  member("follows", cause.follows, "The other requirements that it makes the device break");
  member("test", cause.test, "The id of its simplest case; null in an analysis", kNullIfEmpty);
  member("params", cause.params, "The parameters of that case");
  member("capture", cause.capture, "As in a finding", kNullIfEmpty);
  member("frame", cause.frame, "As in a finding");
  member("message", cause.message, "As in a finding");
  member("again", cause.again, "A command that shows it again");
}

void members(JsonMembers& member, Measurement& measurement) {
  member("name", measurement.name, "What was measured");
  member("value", measurement.value, "Null if it is not finite");
  member("unit", measurement.unit, "Such as us or Gb/s; empty for a count");
}

void members(JsonMembers& member, FindingResult& finding) {
  member("requirement", finding.requirement, "Its id, such as SACK-12");
  member("severity", finding.severity, "An observation never changes a verdict");
  member("test", finding.test, "The test's id; null in an analysis", kNullIfEmpty);
  member("params", finding.params, "The parameters of the test case");
  member("capture", finding.capture, "In a run, relative to the output folder", kNullIfEmpty);
  member("frame", finding.frame,
         "The frame that breaks the rule, from 1 within the capture; null for silence or a host event");
  member("field", finding.field, "Such as seth.cack_psn", kNullIfEmpty);
  member("message", finding.message, "What was seen and what was expected");
  member("repeats", finding.repeats,
         "Later breaches of the requirement in the same case or analysis that are not listed");
  member("waiver", finding.waiver, "The reason of the waiver that covers it", kNullIfEmpty);
  member("device", finding.device, "Which one, where several are judged", kNullIfEmpty);
  member("time_ns", finding.time, "The simulated time within the case, if the device is a simulator in lock-step",
         kLeftOutIfEmpty);
  member("context", finding.context, "The frames around it", kLeftOutIfEmpty);
}

void members(JsonMembers& member, RequirementResult& requirement) {
  member("id", requirement.id, "Stable from release to release");
  member("group", requirement.group, "Its part of the catalogue");
  member("level", requirement.level, "must, should, described or may");
  member("ground", requirement.ground,
         "Why it is a must: keyword, field definition, error table, RFC pseudocode, integrity or claim",
         kLeftOutIfEmpty);
  member("role", requirement.role, "The part of a device that it binds");
  member("sections", requirement.sections, "Of the specification");
  member("text", requirement.text, "A paraphrase");
  member("verdict", requirement.verdict, "Combined over the cases that tried it");
  member("exercised", requirement.exercised, "How often the situation that it governs occurred");
  member("reason", requirement.reason, "Explains inconclusive, not_tested and not_applicable");
  member("attested", requirement.attested, "It was not tested, but the vendor declares it met");
}

void members(JsonMembers& member, PeerFinding& finding) {
  member("requirement", finding.requirement, "The one that the peer broke");
  member("message", finding.message, "Its frame numbers count the frames at the peer, which no capture holds");
}

void members(JsonMembers& member, TestResult& test) {
  member("id", test.id, "The test's path");
  member("params", test.params, "This case of the test's matrix");
  member("verdict", test.verdict, "Of this case");
  member("reason", test.reason, "Explains inconclusive, not_tested and not_applicable");
  member("purpose", test.purpose, "What the test aims at");
  member("source", test.source, "File and line of the step that failed, or of the test");
  member("requirements", test.requirements, "Those that it is meant to exercise");
  member("capture", test.capture, "Relative to the output folder; null if it did not run", kNullIfEmpty);
  member("capture_cut", test.capture_cut, "The capture lacks frames that were judged");
  member("headers_only", test.headers_only, "The capture keeps the start of each frame only");
  member("evidence", test.evidence, "The record of what the verdict rests on, relative to the output folder",
         kNullIfEmpty);
  member("again", test.again, "A command that repeats it");
  member("duration_ns", test.duration, "On the test's own clock, which may be virtual");
  member("frames", test.frames, "How many were judged");
  member("repeats", test.repeats, "Earlier attempts, given up because the tester was at fault");
  member("measurements", test.measurements, "They never change a verdict");
  member("suspects", test.suspects, "Of a fabric scenario", kLeftOutIfEmpty);
  member("paths", test.paths, "Of a fabric scenario that has a suspect", kLeftOutIfEmpty);
  member("charts", test.charts, "What the report plots", kLeftOutIfEmpty);
  member("incidents", test.incidents, "Why it was repeated, and a hang or a crash that followed it", kLeftOutIfEmpty);
  member("bench", test.bench, "In a lab with a peer, the bench that ran it: software or in-line", kLeftOutIfEmpty);
  member("peer_findings", test.peer_findings, "The rules that the peer broke in-line", kLeftOutIfEmpty);
}

void members(JsonMembers& member, ReadingResult& reading) {
  member("id", reading.id, "Of a point on which the specification is ambiguous");
  member("title", reading.title, "The question");
  member("declared", reading.declared, "The option that the device file names", kNullIfEmpty);
  member("seen", reading.seen, "The options that fit what the device did; empty if the question never came up");
}

void members(JsonMembers& member, DeviceResult& device) {
  member("name", device.name, "As given to --dut");
  member("vendor", device.vendor, "Empty if it is not known");
  member("model", device.model, "Empty if it is not known");
  member("firmware", device.firmware, "Empty if it is not known");
  member("serial", device.serial, "Empty if it is not known");
  member("laboratory", device.laboratory, "Where it was tested, if the device file says", kLeftOutIfEmpty);
  member("operator", device.operator_name, "Who tested it, if the device file says", kLeftOutIfEmpty);
  member("simulated", device.simulated, "It is a model, not hardware");
  member("capabilities", device.capabilities, "The optional capabilities that it claims");
  member("lacks", device.lacks, "The roles and required features that a partial device does not have", kLeftOutIfEmpty);
}

void members(JsonMembers& member, InteropResult& interop) {
  member("devices", interop.devices, "Those that took part");
  member("cells", interop.cells, "One for each ordered pair");
}

void members(JsonMembers& member, SuiteResult& suite) {
  member("digest", suite.digest, "SHA-256 over the ids and texts of its tests");
  member("built_in", suite.built_in, "It is the suite that came with this version of mrcheck");
  member("cases", suite.cases, "How many cases it has, selected or not");
}

void members(JsonMembers& member, SoakCase& counts) {
  member("id", counts.id, "Of the test");
  member("params", counts.params, "The case's values of the test's matrix");
  member("pass", counts.pass, "How many runs passed");
  member("warn", counts.warn, "How many warned");
  member("fail", counts.fail, "How many failed");
  member("inconclusive", counts.inconclusive, "How many were inconclusive");
  member("skipped", counts.skipped, "How many were not tested or not applicable");
  member("failure_rate", counts.failure_rate, "fail / (pass + warn + fail); null if no run gave one of these");
  member("broken", counts.broken, "For each requirement that it broke, in how many runs");
  member("kept", counts.kept, "The rounds that have an entry in tests, from 1");
}

void members(JsonMembers& member, SoakResult& soak) {
  member("repeat", soak.repeat, "The most rounds, from --repeat");
  member("time_ns", soak.time, "The longest time, from --time");
  member("keep", soak.keep, "How many failed runs are kept for each case and requirement");
  member("rounds", soak.rounds, "How many were begun");
  member("unfinished", soak.unfinished, "Why it did not reach its limit", kNullIfEmpty);
  member("cases", soak.cases, "One entry for each selected case");
}

void members(JsonMembers& member, Shard& shard) {
  member("index", shard.index, "From 1");
  member("count", shard.count, "Into how many shards the campaign is split");
}

void members(JsonMembers& member, WaiverResult& waiver) {
  member("requirement", waiver.requirement, "The id of the requirement whose failures it covers");
  member("test", waiver.test, "A pattern of test ids; null for every test", kNullIfEmpty);
  member("reason", waiver.reason, "Why the failure is accepted");
  // The plan of a campaign has only what the waiver file says.
  if (member.style() == JsonStyle::kRecord) return;
  member("findings", waiver.findings, "How many findings it covers");
  member("obsolete", waiver.obsolete, "What it names was exercised and did not fail");
}

void members(JsonMembers& member, DeviationResult& deviation) {
  member("requirement", deviation.requirement, "The id of a should or described requirement");
  member("reason", deviation.reason, "What the device file gives as the reason", kNullIfEmpty);
  member("findings", deviation.findings, "How many warnings it drew; 0 if it is only declared");
}

void members(JsonMembers& member, FrameCounts& frames) {
  member("total", frames.total, "All frames");
  member("mrc", frames.mrc, "Those that are MRC");
  member("others", frames.others, "The rest, by kind");
}

void members(JsonMembers& member, Result& result) {
  member("verdict", result.verdict, "pass, fail or inconclusive. A waived failure is still a failure");
  member("reason", result.reason, "Why it is inconclusive");
  member("complete", result.complete, "--certify would find nothing left untested");
  member("partial", result.partial, "Some of the suite's cases have no entry: a selection, a shard or an interruption");
  member("interrupted", result.interrupted, "The run ended before all the selected cases had run");
  member("shard", result.shard, "Null unless this is one part of a split campaign");
  member("command", result.command, "Such as run or analyze");
  member("command_line", result.command_line, "How it was called");
  member("tool_version", result.tool_version, "The version of mrcheck");
  member("tool_revision", result.tool_revision, "The commit that mrcheck was built from", kLeftOutIfEmpty);
  member("kernel", result.kernel, "That of the host on which mrcheck ran", kLeftOutIfEmpty);
  member("started", result.started, "ISO 8601, UTC");
  member("ended", result.ended, "ISO 8601, UTC; absent while a run is under way", kLeftOutIfEmpty);
  member("seed", result.seed, "Null in an analysis");
  member("suite", result.suite, "Null unless it is a run of a suite");
  member("device", result.device, "Null in an analysis without a device file");
  member("captures", result.captures, "The inputs of an analysis");
  member("capture_digests", result.capture_digests, "The SHA-256 of each input, if they were asked for");
  member("setup", result.setup, "Lab settings");
  member("warnings", result.warnings, "About the input or the set-up");
  member("waivers", result.waivers, "The entries of the waiver file");
  member("deviations", result.deviations, "The requirements that warned, and those that the device file declares",
         kAbsentInOlderFiles);
  member("frames", result.frames, "Counts over all tests or inputs");
  member("causes", result.causes, "One for each distinct fault of a device; failures first", kAbsentInOlderFiles);
  member("suspects", result.suspects, "The parts of the fabric that seem to be sick; worst first", kAbsentInOlderFiles);
  member("findings", result.findings, "Failures and warnings");
  member("observations", result.observations, "Remarks that never change a verdict");
  member("readings", result.readings, "How the device reads each ambiguous point");
  member("claims", result.claims, "The optional capabilities, claimed and seen", kLeftOutIfEmpty);
  member("standards", result.standards, "The verdict for each document, where a device is judged against several",
         kLeftOutIfEmpty);
  member("survey", result.survey, "What an analysis found out about the capture itself", kLeftOutIfEmpty);
  member("connections", result.connections, "Those of an analysis");
  member("paths", result.paths, "Those of an analysis or a tap", kLeftOutIfEmpty);
  member("charts", result.charts, "Those of an analysis", kLeftOutIfEmpty);
  member("interop", result.interop, "The matrix of an interoperability run", kLeftOutIfEmpty);
  member("soak", result.soak, "The counts of a run with --repeat or --time", kLeftOutIfEmpty);
  member("selftest", result.selftest, "The trials of a self-test", kLeftOutIfEmpty);
  member("coverage", result.coverage, "The situations in which the requirements were exercised", kLeftOutIfEmpty);
  member("requirements", result.requirements, "One entry for each requirement of the catalogue");
  member("tests", result.tests, "One entry for each case of each test's matrix");
}

}  // namespace mrcheck
