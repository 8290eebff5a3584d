// The quick ways through the decoder and the judge, against the plain way that takes one frame at a time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/tests/unit/capture_kit.h"
#include "harness/tools/analyze/pipeline.h"
#include "spec/base/random.h"
#include "spec/judge/endpoint/frame_decoder.h"
#include "spec/judge/endpoint/judge.h"
#include "spec/judge/endpoint/lane_batch.h"
#include "spec/wire/field.h"
#include "spec/wire/frame_editor.h"

namespace mrcheck::kit {
namespace {

using QuickWays = CaptureTest;

constexpr std::array kEnvelopes{"envelope: ipv4\nvlan: 5\n", "envelope: ipv6\ntimestamps: true\n",
                                "envelope: srv6\nimmediate: true\n", "envelope: srv6-srh\ntimestamps: true\n"};

// Most keep a right iCRC, so that the monitors see them.
void flip_bits(Frames& frames, double share, Random& random) {
  for (Frame& frame : frames) {
    if (!random.chance(share)) continue;
    frame.bytes[random.below(std::min<std::size_t>(frame.bytes.size(), 190))] ^= 1U << random.below(8);
    if (random.chance(0.9)) FrameEditor(frame.bytes, {}).seal();
  }
}

std::string text_of(const DecodedFrame& frame) {
  const FrameView& view = frame.view;
  const FrameSummary& summary = frame.summary;
  const WriteContent& write = summary.content;
  std::string text = fmt::format("{} {} ", fmt::ptr(view.bytes().data()), view.bytes().size());
  for (std::size_t layer = 0; layer < kLayerCount; ++layer)
    text += view.has(static_cast<Layer>(layer)) ? fmt::format("{} ", view.offset(static_cast<Layer>(layer))) : "- ";
  return text +
         fmt::format("{}", std::tuple(index_of(view.protocol()), index_of(view.kind()), view.datagram_end(),
                                      index_of(frame.icrc.status), frame.is_plain_write, to_string(summary.source),
                                      to_string(summary.destination), to_string(summary.container), summary.psn.value(),
                                      summary.qpn, summary.is_request, summary.has_all_headers, summary.is_shortened,
                                      summary.is_empty, summary.rtx, summary.marked, summary.other_qpn, write.va,
                                      write.r_key, write.dmalen, write.immediate, write.size, write.msn, write.rqmsn,
                                      write.opcode, summary.entropy.port, summary.entropy.label, summary.stamp.value,
                                      summary.stamp.present, summary.stamp.private_units, summary.outer_label,
                                      summary.udp_length, summary.bth().p_key()));
}

TEST_F(QuickWays, AFrameOfAKnownShapeIsDecodedAsAnyOther) {
  Random random(1);
  for (const std::string envelope : kEnvelopes) {
    Frames frames = generated("qps: 3\npackets: 6000\npmtu: 256\nwrite: [100, 8KiB]\n" + envelope + kRoughNetwork);
    flip_bits(frames, 0.5, random);
    FrameDecoder decoder({});
    DecodedFrame quick;
    for (const Frame& frame : frames) {
      const std::size_t wire_length = frame.bytes.size() + (random.chance(0.01) ? 4 : 0);
      decoder.decode(frame.bytes, wire_length, Link::kEthernet, quick);
      ASSERT_EQ(text_of(quick), text_of(DecodedFrame(frame.bytes, wire_length, Link::kEthernet, {}))) << envelope;
    }
  }
}

std::vector<std::string> all_that_was_found(const Judge& judge) {
  std::vector<std::string> lines;
  const auto add = [&](const auto&... values) { lines.push_back(fmt::format("{}", std::tie(values...))); };
  const auto add_finding = [&](const Finding& found) {
    add(info(found.requirement).id, found.where.frame.number, found.where.time.time_since_epoch().count(),
        found.message);
  };
  const Findings& findings = judge.findings();
  std::ranges::for_each(findings.list(), add_finding);
  std::ranges::for_each(findings.remarks(), add_finding);
  for (const RequirementInfo& rule : all_requirements())
    add(rule.id, findings.exercised(rule.key), findings.breaches(rule.key));
  for (const ReadingEvidence& host : judge.readings()) {
    for (const ReadingInfo& reading : all_readings()) add(reading.id, host.seen(reading.key));
  }
  for (const ConnectionResult& row : judge.connections().busiest)
    add(row.responder_qpn, row.packets, row.bytes, row.retransmissions, row.trims, row.ecn_marks,
        row.round_trips.samples);
  for (const Chart& chart : judge.traffic_charts()) {
    for (const auto& [x, y] : chart.series.front().points) add(x, y);
  }
  add(judge.silent_responders().size(), judge.roles_are_ambiguous());
  return lines;
}

// From its middle on, the SACKs of one connection differ from those of the others in what a device must do one way.
void set_one_connection_apart(Frames& frames) {
  std::optional<std::uint32_t> chosen;
  for (Frame& frame : std::span(frames).subspan(frames.size() / 2)) {
    const FrameView view(frame.bytes);
    if (!view.seth()) continue;
    if (!chosen) chosen = view.bth().dqp();
    if (view.bth().dqp() != *chosen) continue;
    const auto set = [&](std::string_view name, std::uint64_t value) {
      const Field field = Field::named(name);
      field.layout().store(&frame.bytes[view.offset(field.layer())], value);
    };
    const std::uint16_t source = view.seth().spdcid();
    set("seth.spdcid", view.seth().dpdcid());
    set("seth.dpdcid", source);
    set("bth.p_key", 0x1234);
    FrameEditor(frame.bytes, {}).seal();
  }
}

struct DecodedCapture {
  std::vector<FrameEvent> events;
  std::vector<DecodedFrame> frames;
};

// A few frames are missing, and now and then the capture is silent for long enough that a QP may have been reused.
DecodedCapture capture_of(const Frames& frames, std::size_t ports, Random& random) {
  DecodedCapture capture;
  Duration silence{};
  for (const Frame& frame : frames) {
    if (random.chance(0.0005)) silence += random.below(12) * 1ms;
    const DecodedFrame decoded(frame.bytes, frame.bytes.size(), Link::kEthernet, {});
    if (decoded.view.protocol() != Protocol::kMrc || random.chance(0.0005)) continue;
    capture.frames.push_back(decoded);
    capture.events.push_back({.time = Time(Duration(frame.nanoseconds) + silence),
                              .bytes = frame.bytes,
                              .id = {capture.frames.size()},
                              .port = static_cast<std::uint16_t>(random.below(ports))});
  }
  return capture;
}

void observe_in_lanes(Judge& judge, const DecodedCapture& capture, std::size_t threads, Random& random) {
  std::vector<LaneBatch> batches(threads);
  std::size_t next = 0;
  const auto route = [&](std::size_t thread) {
    judge.open(batches[thread]);
    for (const std::size_t end = std::min<std::size_t>(next + random.below(600), capture.events.size()); next < end;
         ++next)
      judge.observe(capture.events[next], capture.frames[next]);
    judge.close();
    return next < capture.events.size();
  };
  judge.use_lanes();
  run_pipeline(threads, {[](std::size_t) { return true; }, [](std::size_t) {}, route,
                         [&](std::size_t thread) { EXPECT_FALSE(batches[thread].judge()); }});
}

TEST_F(QuickWays, LanesFindWhatOneThreadFindsFrameByFrame) {
  std::size_t findings = 0;
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    Random random(seed);
    Frames frames = generated(fmt::format("seed: {}\nqps: {}\npackets: 6000\npmtu: 256\nwrite: [100, 8KiB]\n{}{}", seed,
                                          seed % 7 == 0 ? 300 : 6, kEnvelopes[seed % 4], kRoughNetwork));
    if (random.chance(0.5)) set_one_connection_apart(frames);
    flip_bits(frames, std::array{0.0, 0.003, 0.2}[seed / 12], random);
    const DecodedCapture capture = capture_of(frames, random.chance(0.5) ? 1 : 4, random);
    JudgeSettings settings{.capture_point = static_cast<CapturePoint>(seed % 3), .port_skew = 2us};
    if (random.chance(0.5)) settings.dscp.emplace();
    if (random.chance(0.5)) settings.timing = {.reaction_time = 1us, .frame_gap = 10ns};

    Judge plain(settings);
    for (std::size_t i = 0; i < capture.events.size(); ++i) plain.observe(capture.events[i], capture.frames[i]);
    plain.finish(capture.events.back().time);
    findings += plain.findings().list().size();
    for (const std::size_t threads : {1, 4}) {
      Judge shared(settings);
      observe_in_lanes(shared, capture, threads, random);
      shared.finish(capture.events.back().time);
      ASSERT_THAT(all_that_was_found(shared), testing::ContainerEq(all_that_was_found(plain))) << "seed " << seed;
    }
  }
  EXPECT_GT(findings, 500U);
}

}  // namespace
}  // namespace mrcheck::kit
