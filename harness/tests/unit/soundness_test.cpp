// Captures as they really come: a legal conversation is never failed, and a fault that shows on the wire is found.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/run/verdicts.h"
#include "harness/tests/unit/capture_lab.h"
#include "harness/tools/analyze/analysis.h"
#include "harness/tools/explore/generator.h"
#include "harness/tools/selftest/selftest.h"
#include "spec/base/random.h"
#include "spec/judge/endpoint/judge.h"
#include "spec/wire/frame_editor.h"
#include "traffic/capture/reader.h"

namespace mrcheck {
namespace {

#ifdef MRCHECK_SANITIZE
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

struct Frame {
  Time time;
  Bytes bytes;
  std::uint16_t plane;
};

using Frames = std::vector<Frame>;

struct Conversation {
  DeviceFile device;
  CapturePoint capture_point;
  Frames frames;

  // With requests both ways, only a device file can say at which end the capture was taken.
  const DeviceFile* device_file_or_none(Random& random) const {
    const bool two_way = std::ranges::any_of(frames, [&](const Frame& frame) {
      const FrameView view(frame.bytes);
      return view.is_request() && (std::ranges::count(device.lab.named_addresses, view.source()) > 0) !=
                                      (capture_point == CapturePoint::kAtRequester);
    });
    return two_way || random.chance(0.5) ? &device : nullptr;
  }
};

Findings judge_frames(const Frames& frames, CapturePoint capture_point, const DeviceFile* device,
                      std::size_t snap_length = SIZE_MAX) {
  Judge judge(capture_judge_settings(capture_point, device));
  std::uint64_t number = 0;
  for (const Frame& frame : frames) {
    judge.observe({.time = frame.time,
                   .bytes = ByteSpan(frame.bytes).first(std::min(snap_length, frame.bytes.size())),
                   .wire_length = static_cast<std::uint32_t>(frame.bytes.size()),
                   .id = {++number},
                   .port = frame.plane});
  }
  judge.finish(frames.empty() ? Time{} : frames.back().time);
  return judge.findings();
}

// Empty if nothing failed or warned.
std::string accusation(const Findings& findings) {
  for (const Finding& finding : findings.list()) {
    const RequirementInfo& requirement = info(finding.requirement);
    if (requirement.level == Level::kMay) continue;
    return fmt::format("{} at frame {}: {}", requirement.id, finding.where.frame.number, finding.message);
  }
  return {};
}

class Captures : public kit::LabTest {
 protected:
  Conversation record(const TestCase& test, const std::string& device_name) {
    Conversation conversation{load_device(device_name), test.setup.role == Role::kResponder
                                                            ? CapturePoint::kAtResponder
                                                            : CapturePoint::kAtRequester};
    conversation.device.lab.named_addresses = {Lab().device.ipv4, Lab().device.ipv6};
    const Bytes capture = run_case(test, conversation.device, {}).capture;
    if (capture.empty()) return conversation;
    CaptureReader reader({write("capture", {capture.begin(), capture.end()})});
    while (const CapturedFrame* frame = reader.next()) {
      conversation.frames.push_back({frame->time, {frame->bytes.begin(), frame->bytes.end()}, frame->port});
    }
    return conversation;
  }

  // The reference device or one of its legal variants.
  static std::string legal_device(std::uint64_t seed) {
    const std::size_t variant = scramble(seed) % (2 * reference_variants().size());
    if (variant >= reference_variants().size()) return "reference";
    return fmt::format("reference:{}", reference_variants()[variant].name);
  }

  // A random schedule against that device.
  Conversation legal_conversation(std::uint64_t seed) {
    const std::string name = legal_device(seed);
    const std::string text = to_yaml(random_schedule(seed, load_device(name).claims));
    return record(read_test("random", "random.yaml", text).cases.front(), name);
  }

  template <class Property>
  void for_legal_conversations(Property property) {
    // MRCHECK_ROUNDS asks for a longer search than CI makes.
    const char* asked = std::getenv("MRCHECK_ROUNDS");
    const std::uint64_t rounds = asked != nullptr ? std::stoull(asked) : kSanitized ? 4 : 200;
    for (std::uint64_t seed = 1; seed <= rounds; ++seed) {
      SCOPED_TRACE(fmt::format("seed {}, {}", seed, legal_device(seed)));
      Random random(seed);
      property(legal_conversation(seed), random);
    }
  }
};

Frames slice(const Frames& frames, Random& random) {
  const std::size_t start = random.chance(0.2) ? 0 : random.below(frames.size() + 1);
  const std::size_t length = random.chance(0.4) ? frames.size() - start : random.below(frames.size() - start + 1);
  return {frames.begin() + start, frames.begin() + start + length};
}

// The contract does fail a sender whose few captured frames were all damaged on the way.
bool has_only_damaged_sender(const Frames& frames) {
  std::map<IpAddress, bool> has_good_frame;
  for (const Frame& frame : frames) {
    const FrameView view(frame.bytes);
    if (stored_icrc(view)) has_good_frame[view.source()] |= check_icrc(view) == IcrcStatus::kOk;
  }
  return std::ranges::any_of(has_good_frame, [](const auto& sender) { return !sender.second; });
}

TEST_F(Captures, WithoutAtNoPartOfALegalConversationIsAccused) {
  for_legal_conversations([](const Conversation& conversation, Random& random) {
    for (int round = 0; round < 12; ++round) {
      Frames part = slice(conversation.frames, random);
      const double loss = std::array{0.0, 0.05, 0.6}[random.below(3)];
      const std::uint64_t kept = random.below(6);
      std::erase_if(part, [&](const Frame& frame) {
        const bool is_request = FrameView(frame.bytes).is_request();
        return random.chance(loss) || (kept == 0 && is_request) || (kept == 1 && !is_request) ||
               (kept == 2 && frame.plane != 0);
      });
      if (has_only_damaged_sender(part)) continue;
      const DeviceFile* device = conversation.device_file_or_none(random);
      ASSERT_EQ(accusation(judge_frames(part, CapturePoint::kAnywhere, device)), "");
    }
  });
}

TEST_F(Captures, WithAtALateStartOrAnEarlyEndIsNotAccused) {
  for_legal_conversations([](const Conversation& conversation, Random& random) {
    for (int round = 0; round < 12; ++round) {
      const Frames part = slice(conversation.frames, random);
      if (has_only_damaged_sender(part)) continue;
      const DeviceFile* device = conversation.device_file_or_none(random);
      ASSERT_EQ(accusation(judge_frames(part, conversation.capture_point, device)), "");
    }
  });
}

TEST_F(Captures, FramesCutByTheSnapLengthAreNotAccused) {
  for_legal_conversations([](const Conversation& conversation, Random& random) {
    if (has_only_damaged_sender(conversation.frames)) return;
    for (const CapturePoint capture_point : {CapturePoint::kAnywhere, conversation.capture_point}) {
      const DeviceFile* device = conversation.device_file_or_none(random);
      ASSERT_EQ(accusation(judge_frames(conversation.frames, capture_point, device, 60 + random.below(200))), "");
    }
  });
}

TEST_F(Captures, NorAreTheDefectsOfALabsCapture) {
  for_legal_conversations([&](const Conversation& conversation, Random& random) {
    if (conversation.frames.empty() || has_only_damaged_sender(conversation.frames)) return;
    kit::Frames frames;
    for (const Frame& frame : conversation.frames)
      frames.push_back({frame.time.time_since_epoch().count(), frame.bytes});
    kit::CaptureDefects defects = kit::random_defects(random);
    const DeviceFile* device = conversation.device_file_or_none(random);
    // In so few frames a clock's offset may leave no trace but one frame out of place. The manual says so.
    if (frames.size() < 100 && (device != nullptr || std::chrono::abs(defects.plane_offset) < 1ms))
      defects.plane_offset = {};
    // Nor are copies recognised if the capture is too short to hold most of them.
    const Duration length = conversation.frames.back().time - conversation.frames.front().time;
    if (length < 20 * defects.sighting_distance && defects.late_start + defects.early_end > 0)
      defects.sighting_distance = 0ns;
    EXPECT_EQ(kit::findings_of(judge_with(frames, defects, conversation.capture_point, device)), "")
        << describe(defects) << (device != nullptr ? ", with a device file" : "") << ", " << frames.size() << " frames";
  });
}

TEST_F(Captures, NoBytesCrashTheJudge) {
  for_legal_conversations([](Conversation conversation, Random& random) {
    for (Frame& frame : conversation.frames) {
      if (!random.chance(0.3)) continue;
      frame.bytes[random.below(std::min<std::size_t>(frame.bytes.size(), 180))] = random.next();
      if (random.chance(0.1)) frame.bytes.resize(random.below(frame.bytes.size()));
      FrameEditor(frame.bytes, {}).seal();
    }
    for (const CapturePoint capture_point :
         {CapturePoint::kAnywhere, CapturePoint::kAtRequester, CapturePoint::kAtResponder}) {
      const Findings findings = judge_frames(conversation.frames, capture_point, &conversation.device);
      EXPECT_TRUE(std::ranges::all_of(findings.list(), [&](const Finding& finding) {
        return finding.where.frame.number <= conversation.frames.size() && !finding.message.empty();
      }));
    }
  });
}

// What a capture lacks. A defect that is named in none of these lists has to be found in its capture.
using enum Req;
using Names = std::initializer_list<std::string_view>;
// The work that was posted, completions, events, memory, or what the adapter answered.
constexpr std::array kNeedTheHost{
    CC_01,    CC_16,  CONN_03, CONN_04, CONN_01, ERR_08, ERR_09,  ERR_11,  ERR_13,  ERR_14,  MPR_07,   NACK_01, NACK_03,
    SACK_06,  SEG_07, SEG_08,  SEG_09,  TMR_03,  TS_12,  WIMM_01, WIMM_02, WIMM_03, WIMM_05, CLAIM_01, EP_13,   ERR_16,
    PROBE_08, WIN_06, WIRE_07, CONN_06, EP_09,   SEG_13, WIMM_06, ERR_18,  ERR_19,  ERR_20,  ERR_21};
// The QP's attributes: its timeout and retry counts, MPR, keys and regions, addresses, port, classes and service time.
constexpr std::array kNeedAttributes{
    CC_13,   CC_19,  CONN_02, CONN_08, CONN_11, DSCP_03, DSCP_06, EP_10,   ERR_03,  ERR_04,  LOSS_01, LOSS_02, LOSS_03,
    MPR_02,  MPR_03, MPR_05,  MPR_06,  MPR_09,  NACK_04, NACK_05, SACK_01, TMR_01,  TMR_02,  TMR_04,  TMR_05,  TMR_06,
    TMR_07,  TMR_08, TMR_10,  TMR_11,  TRIM_03, TRIM_08, TS_05,   TS_06,   TS_07,   WIN_03,  WIN_07,  WIN_10,  DSCP_07,
    DSCP_08, MPR_01, TS_14,   ACK_05,  TS_15,   WIRE_19, WIRE_20, WIRE_21, WIRE_22, WIRE_23, WIRE_24, WIRE_25, WIRE_26};
// The EV and congestion profiles, and which paths are dead.
constexpr std::array kNeedProfiles{CC_07, CC_09, CC_10, CC_11, CC_24,   CC_04, CC_05, CC_06,   CC_14,   CC_15,
                                   CC_17, CC_18, EV_01, EV_02, EV_03,   EV_04, EV_05, EV_06,   EV_07,   EV_08,
                                   EV_09, EV_10, EV_11, EV_12, EV_13,   EV_15, EV_16, NACK_08, SACK_19, TS_08,
                                   CC_21, CC_22, CC_23, EV_18, LOSS_08, EV_19, EV_20, PROBE_09};
// Single defects that need one of those. A NAK in a capture may always be for a bad key.
const Names kNeedMore{"ack-compared-unwrapped",   "duplicate-resets-message",
                      "empty-write-refused",      "initial-cack-is-first-psn",
                      "nack-other-p-key",         "nak-wrong-status",
                      "oversize-packet-accepted", "p-key-unchecked",
                      "port-mask-inverted",       "rcvd-bytes-rounded-down",
                      "short-packet-accepted",    "trimmed-length-error",
                      "trimmed-payload-placed",   "immediate-lost-when-segmented",
                      "trigger-ignored",          "srh-has-nothing-left",
                      "srh-never-followed",       "msn-counts-packets",
                      "resend-has-newest-rqmsn",  "nak-reported-as-flush"};
// A capture shows these as the harm that they do, under another requirement.
const Names kShowAsAnother{"endpoint-requests-in-order-only",
                           "immediate-before-reth",
                           "meth-in-first-only",
                           "srh-writes-dropped",
                           "window-does-not-wrap",
                           "wrapped-writes-dropped"};

bool shows_on_the_wire(const Defect& defect) {
  const auto among = [&](const auto& requirements) { return std::ranges::count(requirements, defect.breaks) > 0; };
  return info(defect.breaks).role != Role::kController && !among(kNeedTheHost) && !among(kNeedAttributes) &&
         !among(kNeedProfiles) && std::ranges::count(kNeedMore, defect.name) == 0;
}

TEST_F(Captures, EachDefectThatShowsOnTheWireIsFoundInItsCapture) {
  const Suite suite = built_in_suite();
  for (const Defect& defect : reference_defects().first(kSanitized ? 8 : reference_defects().size())) {
    if (!shows_on_the_wire(defect)) continue;
    const bool as_another = std::ranges::count(kShowAsAnother, defect.name) > 0;
    const bool found =
        std::ranges::any_of(as_another ? select_cases(suite, {}) : cases_for(defect, suite), [&](const TestCase* test) {
          if (test->is_long && (kSanitized || as_another)) return false;
          const Conversation conversation = record(*test, fmt::format("reference:{}", defect.name));
          const Findings findings = judge_frames(conversation.frames, conversation.capture_point, &conversation.device);
          return as_another ? verdict_of(findings, false) == Verdict::kFail : findings.breaches(defect.breaks) > 0;
        });
    EXPECT_TRUE(found) << info(defect.breaks).id << " " << defect.name;
  }
}

}  // namespace
}  // namespace mrcheck
