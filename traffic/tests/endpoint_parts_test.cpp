// The parts of the endpoint that stand alone. dut-adapters/tests drives the whole.
#include <gtest/gtest.h>

#include <algorithm>

#include "spec/host/pattern.h"
#include "traffic/endpoint/endpoint.h"

namespace mrcheck::endpoint {
namespace {

const NetworkSettings kTwoPlanes{.address = {1, 1}, .planes = {{}, {}}};

TEST(EndpointMemory, KeepsItsPatternAroundAWriteThatCrossesPages) {
  Memory memory(1);
  const MemoryRegion region = memory.add(1 << 30, 9, true);
  memory.write(region.address + 10000, Bytes(50000, 0xab));
  Bytes expected = make_pattern(9, 3, 100000);
  std::fill_n(expected.begin() + 10000 - 3, 50000, 0xab);
  Bytes read(expected.size());
  memory.read(region.address + 3, read);
  EXPECT_EQ(read, expected);
  EXPECT_EQ(memory.by_remote_key(region.local_key), nullptr);
}

// A page keeps only the place of a pattern, which must not hide a write that is damaged or misplaced.
TEST(EndpointMemory, ReadsAsPlainBytesWouldAfterAnyWrites) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Memory memory(1);
    const MemoryRegion region = memory.add(50'000, 9, true);
    const std::uint64_t start = region.address - region.guard;
    Bytes plain(region.length + 2 * std::size_t{region.guard});
    fill_as_registered(plain, region, 9, start);
    Bytes told = plain;
    for (int round = 0; round < 40; ++round) {
      Bytes bytes = make_pattern(seed, 8 * random.below(1000), 1 + random.below(5000));
      if (random.chance(0.05)) ++bytes[random.below(bytes.size())];
      const std::size_t at = random.below(plain.size() - bytes.size()) & (random.chance(0.9) ? ~7ULL : ~0ULL);
      memory.write(start + at, bytes);
      std::ranges::copy(bytes, &plain[at]);
      const std::size_t from = random.below(region.length);
      Bytes read(random.below(region.length - from));
      memory.read(region.address + from, read);
      ASSERT_TRUE(std::equal(read.begin(), read.end(), plain.data() + region.guard + from)) << seed;
    }
    for (const MemoryRun& run : memory.changes(region.address)) run.copy_to(start, told);
    ASSERT_TRUE(told == plain) << seed;
  }
}

TEST(EndpointPaths, GeneratedEvsAreDistinctAndWithinTheirFields) {
  const EvProfile profile{
      .format = EvFormat::kStructured, .fields = {{10, 5, 6}, {8, 0, 3}, {4, 9, 9}}, .generated_count = 8};
  const PathTable table(profile, kTwoPlanes, {}, 1);
  std::set<std::uint32_t> values;
  for (std::size_t ev = 0; ev < table.size(); ++ev) values.insert(table[ev].ev.value);
  std::set<std::uint32_t> expected;
  for (std::uint32_t index = 0; index < 8; ++index) expected.insert((5 + index / 4) << 22 | index % 4 << 14 | 9 << 10);
  EXPECT_EQ(values, expected);
  EXPECT_EQ(table.planes(), 0b11);
}

TEST(EndpointPaths, AFieldMayCrossFromTheContainerIntoTheSegment) {
  const EvProfile profile{.format = EvFormat::kSrv6Srh,
                          .fields = {{32, 1, 1}, {32, 0, 0}, {32, 0, 0}, {24, 0, 0}, {16, 0xabcd, 0xabcd}},
                          .generated_count = 1};
  const Ev ev = PathTable(profile, kTwoPlanes, {}, 1)[0].ev;
  EXPECT_EQ(ev.container, (IpAddress{1ULL << 32, 0xab}));
  EXPECT_EQ(ev.segment, (IpAddress{0xcdULL << 56, 0}));
}

TEST(EndpointPaths, ImpossibleProfilesAreRejected) {
  for (const EvProfile& profile :
       {EvProfile{}, EvProfile{.evs = {{.plane = 2}}}, EvProfile{.evs = {{0x10000}}},
        EvProfile{.evs = {{1}}, .min_active = 2}, EvProfile{.fields = {{17, 0, 1}}, .generated_count = 1},
        EvProfile{.fields = {{4, 0, 16}}, .generated_count = 1},
        EvProfile{.fields = {{4, 0, 2}}, .generated_count = 4}}) {
    EXPECT_THROW(PathTable(profile, kTwoPlanes, {}, 1), std::invalid_argument);
  }
}

TEST(EndpointPaths, EachRoundUsesEveryEvInANewOrder) {
  const PathTable table(PathTable::default_profile(), kTwoPlanes, {}, 1);
  const PathSet paths(table, kAllPlanes);
  PathSelector selector(paths, standard_selector_policies(), 1);
  std::vector<std::size_t> rounds[2];
  for (auto& round : rounds) {
    for (std::size_t turn = 0; turn < table.size(); ++turn) round.push_back(*selector.choose({}));
    EXPECT_EQ(std::set(round.begin(), round.end()).size(), table.size());
  }
  EXPECT_NE(rounds[0], rounds[1]);
}

TEST(EndpointPaths, DenyingTheLastActiveEvRevivesABadOne) {
  PathTable table({.evs = {{1}, {2}}}, kTwoPlanes, {}, 1);
  PathSet paths(table, kAllPlanes);
  paths.assume_bad(0, Time{} + 1s);
  EXPECT_FALSE(paths.can_spare_one());
  table.deny(1, true);
  paths.replenish();
  EXPECT_FALSE(paths.is_bad(0));
}

TEST(EndpointSendRecord, BytesThatWereNeverOursDoNotOpenTheWindowLater) {
  SendRecord record(Psn(0), 1);
  for (Seq seq = 0; seq < 4; ++seq) record.send(seq, 1024);
  record.add_reported(8);
  EXPECT_EQ(record.in_flight(), 2048);
  record.deliver(0);
  EXPECT_EQ(record.in_flight(), 2048);
  record.add_reported(100000);
  for (Seq seq = 1; seq < 4; ++seq) record.deliver(seq);
  record.send(4, 1024);
  EXPECT_GT(record.in_flight(), 1024 - kRcvdBytesUnit);
}

class EndpointNscc : public testing::Test {
 protected:
  static constexpr CcProfile kProfile{.quick_adapt = false};

  // One round trip in which the whole window is acknowledged like `sack`. Returns the new window over the old.
  double round(Duration delay, CongestionSignal sack = {}) {
    const std::uint32_t before = nscc_->window();
    const std::uint32_t packets = before / 1000;
    sack.bytes = 1000;
    sack.round_trip = kProfile.base_rtt + delay;
    for (std::uint32_t packet = 0; packet < packets; ++packet) {
      sack.now = now_ += kProfile.base_rtt / packets;
      sack.in_flight = nscc_->window();
      nscc_->update(sack);
    }
    return static_cast<double>(nscc_->window()) / before;
  }

  std::unique_ptr<CongestionController> nscc_ = make_congestion_controller(kProfile, 1024, true, true);
  Time now_;
};

TEST_F(EndpointNscc, FollowsTheFourCasesOfMarkAndDelay) {
  EXPECT_EQ(round(0us), 1);
  EXPECT_EQ(round(5us, {.marked = true}), 1);
  const double cut = round(40us, {.marked = true});
  EXPECT_GE(cut, 0.49);
  EXPECT_LT(cut, 1);
  const double fair = round(20us);
  EXPECT_GT(fair, 1);
  const double near_target = round(8us);
  EXPECT_GT(near_target, 1);
  EXPECT_GT(round(2us), near_target);
}

TEST_F(EndpointNscc, APenaltyHalvesTheWindowAndRestoreUndoesIt) {
  EXPECT_NEAR(round(0us, {.penalty = 64, .restore = true}), 0.5, 0.01);
  for (int rounds = 0; rounds < 3; ++rounds) round(0us, {.penalty = 127, .restore = true});
  EXPECT_NEAR(nscc_->window(), 1024, 200);  // one packet, and eta
  round(0us, {.restore = true});
  EXPECT_EQ(nscc_->window(), kProfile.max_window);
}

TEST_F(EndpointNscc, QuickAdaptDropsToWhatAPeriodOfTrimsDelivered) {
  nscc_ = make_congestion_controller({}, 1024, true, true);
  nscc_->update({.kind = CongestionSignal::Kind::kTrim, .now = now_, .bytes = 1000});
  EXPECT_EQ(nscc_->window(), kProfile.max_window - 1000);
  nscc_->update({.now = now_ + 5us, .bytes = 6000, .marked = true});
  nscc_->update({.kind = CongestionSignal::Kind::kTrim, .now = now_ + 30us, .bytes = 1000});
  EXPECT_EQ(nscc_->window(), 6000);
}

TEST(Endpoint, QpsTakeTurns) {
  Endpoint endpoint({}, {}, 100, 1);
  endpoint.configure(kTwoPlanes);
  const MemoryRegion source = endpoint.memory().add(4096, 1, false);
  for (Qpn peer = 0; peer < 3; ++peer) {
    const Qpn qpn = endpoint.create_qp(1);
    endpoint.connect_qp(qpn, {.peer_address = {1, 2}, .peer_qpn = peer});
    endpoint.post_write(qpn, {.local_address = source.address, .local_key = source.local_key, .length = 2048});
  }
  std::vector<Qpn> order;
  while (const auto outgoing = endpoint.next_frame({.free_planes = 0b10})) {
    EXPECT_EQ(outgoing->plane, 1);
    order.push_back(FrameView(outgoing->frame).bth().dqp());
  }
  EXPECT_EQ(order, (std::vector<Qpn>{0, 1, 2, 0, 1, 2}));
}

}  // namespace
}  // namespace mrcheck::endpoint
