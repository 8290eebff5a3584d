// What `analyze` says besides verdicts, and how it copes with size.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "harness/tests/unit/capture_kit.h"
#include "spec/wire/frame_editor.h"

namespace mrcheck::kit {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Analysis : public CaptureTest {
 protected:
  static Result judge_stream(const std::string& capture) {
    const int original = dup(STDIN_FILENO);
    const int file = open(capture.c_str(), O_RDONLY);
    dup2(file, STDIN_FILENO);
    Result result = judge({.captures = {"-"}, .capture_point = CapturePoint::kAtResponder});
    dup2(original, STDIN_FILENO);
    close(original);
    close(file);
    return result;
  }
};

TEST_F(Analysis, TheTableCountsWhatHappenedToEachConnection) {
  const Result result = judge(generated(R"(
qps: 2
packets: 2000
pmtu: 512
envelope: srv6
evs: 16
rate: 1Mpps
faults:
  - drop: {qp: 0, psn: [5, 50, 500]}
  - trim: {qp: 0, psn: [7, 70]}
  - mark: {qp: 0, psn: 100..103}
  - reorder: {qp: 0, psn: 200, behind: 9}
)"));
  ASSERT_EQ(result.connections.total, 2U);
  const ConnectionResult& rough = result.connections.busiest[0];
  EXPECT_EQ(rough.requester, "2001:db8::1");
  EXPECT_EQ(rough.requester_qpn, 0x100U);
  EXPECT_EQ(rough.packets, 1002U);
  EXPECT_EQ(rough.bytes, 1000U * 512);
  EXPECT_NEAR(rough.goodput(), 8.0 * 1000 * 512 / (static_cast<double>(result.frames.total) * 1e-6), 2e7);
  EXPECT_EQ(rough.reorder_depth, 9U);
  EXPECT_EQ(rough.retransmissions, 5U);
  EXPECT_EQ(rough.trims, 2U);
  EXPECT_EQ(rough.ecn_marks, 4U);
  EXPECT_GT(rough.round_trips.samples, 100U);
  EXPECT_EQ(rough.round_trips.mean, 1us);
  EXPECT_EQ(rough.evs, 16U);
  EXPECT_EQ(rough.usid_paths, 16U);
  const ConnectionResult& paced = result.connections.busiest[1];
  EXPECT_EQ(paced.packets, 1000U);
  EXPECT_EQ(paced.reorder_depth + paced.retransmissions + paced.trims + paced.ecn_marks + paced.silent_paths, 0U);
}

TEST_F(Analysis, TheAllowanceForSkewBetweenPortsIsNoPartOfARoundTrip) {
  const std::string capture = generate("{packets: 200, planes: 4, rate: 1Mpps}", "planes.pcapng");
  const Result result = judge({.captures = {capture}, .capture_point = CapturePoint::kAtResponder});
  EXPECT_EQ(result.connections.busiest.at(0).round_trips.most, 1us);
}

TEST_F(Analysis, APathThatWentSilentIsNamed) {
  const std::string capture =
      generate("packets: 2000\nenvelope: srv6\nspray: random\nfaults: [black_hole: {ev: 3, psn: 500..}]");
  const ConnectionResult row = judge({.captures = {capture}}).connections.busiest.at(0);
  ASSERT_EQ(row.silent_paths, 1U);
  EXPECT_EQ(row.first_silent_paths[0].path, "EV 0xc1031a03 via 5f00:0:1000:3003:2000:2::");
  const std::string out = mrcheck({"analyze", capture, "--out", path("out")}).out;
  EXPECT_THAT(out, testing::ContainsRegex("connection +packets +goodput +reorder +resent +trims +ECN +RTT"));
  EXPECT_THAT(out, HasSubstr("silent: QP 0x100 > 0x208100, EV 0xc1031a03"));
}

TEST_F(Analysis, NoPathSeemsSilentBecauseOnlySomeAreFollowed) {
  Frames frames = generated("{qps: 8192, pmtu: 256, feedback: false, requester: {address: '2001:db8::9'}}");
  std::ranges::copy(generated("{packets: 250, pmtu: 256, evs: 256}"), std::back_inserter(frames));
  const Result result = judge(frames);
  ASSERT_EQ(result.connections.busiest.at(0).packets, 250U);
  EXPECT_EQ(result.connections.busiest.at(0).silent_paths, 0U);
}

// Every SACK from the hundredth frame on counts one packet too many.
Frames with_miscounts(Frames frames) {
  for (Frame& frame : std::span(frames).subspan(100)) {
    const FrameView view(frame.bytes);
    if (!view.cc_state()) continue;
    ++frame.bytes[view.offset(Layer::kCcState) + 3];
    FrameEditor(frame.bytes, {}).seal();
  }
  return frames;
}

TEST_F(Analysis, RepeatsOfAFindingAreCountedAndTheFirstFewShown) {
  const Result result = judge(with_miscounts(generated("packets: 400\nwrite: 1MiB")), CapturePoint::kAtResponder);
  ASSERT_EQ(result.findings.size(), 5U) << findings_of(result);
  EXPECT_EQ(result.findings.back().requirement, "SACK-12");
  EXPECT_EQ(result.findings.back().repeats, 50U - 11 - 5);
}

// Each capture is long enough for every thread to have more than one batch.
TEST_F(Analysis, AnyNumberOfJobsGivesTheSameResult) {
  for (const std::string size : {"pmtu: 4096\npackets: 8000", "pmtu: 256\npackets: 40000"}) {
    const std::string capture = save(pcap(with_miscounts(generated("qps: 8\n" + size + kRoughNetwork))));
    const Result one = judge({.captures = {capture}, .capture_point = CapturePoint::kAtResponder, .jobs = 1});
    ASSERT_EQ(one.verdict, Verdict::kFail);
    for (const std::size_t jobs : {2, 8}) {
      const Result many = judge({.captures = {capture}, .capture_point = CapturePoint::kAtResponder, .jobs = jobs});
      EXPECT_EQ(findings_of(many), findings_of(one));
      for (std::size_t i = 0; i < one.requirements.size(); ++i)
        EXPECT_EQ(many.requirements[i].exercised, one.requirements[i].exercised);
    }
  }
}

TEST_F(Analysis, NeighbouringProtocolsAreNamedAndNeverJudged) {
  const Bytes like_mrc = part(generated("packets: 1").front().bytes, 62);
  const Frames frames{{0, in_ethernet(0x86dd, in_ipv6(17, in_udp(4791, Bytes(32, 4))))},
                      {1, in_ethernet(0x86dd, in_ipv6(17, in_udp(2766, like_mrc)))},
                      {2, in_ethernet(0x88b6, like_mrc)},
                      {3, in_ethernet(0xfc0e, Bytes(4) + like_mrc)},
                      {4, in_ethernet(0x0800, in_ipv4(6, Bytes(20)))}};
  const auto named = ElementsAre(Pair("plain RoCEv2", 1), Pair("MetaRoCE", 2), Pair("ESUN", 1), Pair("TCP", 1));
  EXPECT_THAT(judge(frames).frames.others, named);
  const Frames cooked = each(frames, [](const Bytes& frame) { return Bytes(14) + part(frame, 12); });
  EXPECT_THAT(judge({.captures = {save(pcap(cooked, {113}))}}).frames.others, named);

  const Finished run = mrcheck({"analyze", save(pcap(frames)), "--out", path("out")});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.out, HasSubstr("no MRC; its frames are 1 plain RoCEv2, 2 MetaRoCE, 1 ESUN, 1 TCP"));
  EXPECT_THAT(mrcheck({"decode", path("capture")}).out, HasSubstr("EtherType 0xfc0e [ESUN]"));
}

TEST_F(Analysis, MrcOnAnotherPortDrawsAHint) {
  const std::string capture = generate("packets: 50\nudp_port: 5000");
  const Finished run = mrcheck({"analyze", capture, "--out", path("out")});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.out, HasSubstr("add --udp-port 5000"));
  EXPECT_EQ(mrcheck({"analyze", capture, "--udp-port", "5000", "--out", path("out")}).status, 0);
}

TEST_F(Analysis, AStreamThatDoesNotBearOutAtIsStillJudged) {
  Frames frames = generated("packets: 50");
  for (const Frame& frame :
       generated("{packets: 50, requester: {address: '2001:db8::2'}, responder: {address: '2001:db8::1'}}"))
    frames.push_back(frame);
  const Result from_file = judge(frames, CapturePoint::kAtResponder);
  const Result from_stream = judge_stream(path("capture"));
  EXPECT_THAT(from_stream.warnings, Contains(HasSubstr("only the rules that hold without --at")));
  EXPECT_EQ(verdicts_of(from_stream), verdicts_of(from_file));
}

TEST_F(Analysis, AStreamOfVeryManyConnectionsIsRefusedOnlyIfAtFailsLate) {
  Frames frames = generated("{qps: 2100, packets: 2100, pmtu: 256}");
  const Result borne_out = judge_stream(save(pcap(frames)));
  EXPECT_EQ(borne_out.verdict, Verdict::kPass);
  EXPECT_EQ(borne_out.connections.total, 2100U);

  frames.push_back(generated("{requester: {address: '2001:db8::2'}, responder: {address: '2001:db8::1'}}").front());
  frames.back().nanoseconds += 1'000'000'000;
  const Result refused = judge_stream(save(pcap(frames)));
  EXPECT_EQ(refused.verdict, Verdict::kInconclusive);
  EXPECT_THAT(refused.reason, HasSubstr("leave --at out"));

  frames.back().nanoseconds -= 1'000'000'000;
  std::ranges::rotate(frames, frames.end() - 1);
  EXPECT_EQ(judge_stream(save(pcap(frames))).verdict, Verdict::kPass);
}

TEST_F(Analysis, MrcInTunnelsPastTheLimitDoesNotPass) {
  const Frames frames = generated("packets: 20\nenvelope: srv6");
  const auto in_mirrors = [&](int depth) {
    return each(frames, [&](Bytes frame) {
      for (int i = 0; i < depth; ++i) frame = in_erspan({0, 0, 0x88, 0xbe}, frame);
      return frame;
    });
  };
  EXPECT_EQ(judge(in_mirrors(4)).verdict, Verdict::kPass);
  const Frames in_two =
      each(frames, [](const Bytes& frame) { return in_ethernet(0x86dd, in_ipv6(41, part(frame, 14))); });
  for (const Frames& deep : {in_mirrors(5), in_two}) {
    const Result result = judge(deep);
    EXPECT_EQ(result.verdict, Verdict::kInconclusive);
    EXPECT_THAT(result.reason, HasSubstr("a wrapper or tunnel that mrcheck cannot open"));
  }
}

TEST_F(Analysis, ConnectionsWithAShortHistoryAreNotAccused) {
  const Result result = judge(
      {.captures = {generate("qps: 1030\npackets: 1030\npmtu: 256\nrequester: {address: '2001:db8::9'}", "idle.pcap"),
                    generate(std::string("qps: 4\npackets: 2000\nrate: 1kpps") + kRoughNetwork)},
       .capture_point = CapturePoint::kAtResponder});
  EXPECT_EQ(findings_of(result), "");
  EXPECT_THAT(result.warnings, Contains(HasSubstr("shorter history")));
  EXPECT_EQ(result.connections.total, 1034U);
  EXPECT_EQ(result.connections.busiest.size(), 1000U);
}

TEST_F(Analysis, ProgressRunsThroughTheFile) {
  std::vector<double> shares;
  judge({.captures = {generate("packets: 600")},
         .on_progress = [&](const AnalysisProgress& progress) { shares.push_back(progress.share.value_or(0)); }});
  ASSERT_GT(shares.size(), 3U);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

TEST_F(Analysis, EveryPublicCaptureIsReadToItsEndAndNoneIsPassed) {
  const std::string folder = "../shared/data/public/";
  std::ifstream sources(folder + "SOURCES.md");
  if (!sources) GTEST_SKIP() << folder << " is absent";
  std::size_t files = 0;
  for (std::string line; std::getline(sources, line);) {
    std::vector<std::string> cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row >> std::ws, cell, '|');) cells.push_back(cell.substr(0, cell.find(' ')));
    if (cells.size() < 6 || cells[1].find(".pcap") == std::string::npos) continue;
    ++files;
    const Result result = judge({.captures = {folder + cells[1]}});
    EXPECT_EQ(std::to_string(result.frames.total), cells[5]) << cells[1];
    EXPECT_THAT(result.reason, HasSubstr("holds no MRC")) << cells[1];
    EXPECT_EQ(mrcheck({"decode", folder + cells[1]}).status, 0) << cells[1];
  }
  EXPECT_EQ(files, paths_matching(folder + "*.pcap*").size());
}

}  // namespace
}  // namespace mrcheck::kit
