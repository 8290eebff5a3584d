// The Clos carries frames along the path that their EV names, in the time that its links take.
#include "traffic/fabric/clos.h"

#include <gtest/gtest.h>

#include <set>

#include "traffic/clock/virtual_clock.h"
#include "traffic/fabric/address_plan.h"
#include "traffic/fabric/roce_flow.h"

namespace mrcheck::fabric {
namespace {

struct Landing {
  Time time;
  std::size_t plane;
  Bytes frame;
};

class SmallFabric {
 public:
  explicit SmallFabric(const Topology& topology) : clos(clock, topology, {}, 1) {}

  void listen(NicNumber nic) {
    clos.attach(nic, nic_network(clos.topology(), nic), [this](std::size_t plane, CompactFrame frame) {
      landed.push_back({clock.now(), plane, expand(std::move(frame))});
    });
  }
  std::vector<Ev> evs(NicNumber from, NicNumber to, const Via& via = {}) const {
    return paths_between(clos.topology(), from, to, via, reading::StructuredEvHalves::kPortHigh, 7).evs;
  }
  // 4,258 bytes on the wire under SRv6.
  void write(NicNumber from, NicNumber to, const Ev& ev) {
    const Topology& topology = clos.topology();
    const Bytes payload(4096);
    Packet packet{.envelope = {.ip = {nic_address(topology, from), nic_address(topology, to), DscpMap{}.trimmable,
                                      ecn::kCapable}},
                  .bth = {.opcode = opcode::for_write(true, true, false)},
                  .payload = payload};
    packet.envelope.source_port = topology.routing == Routing::kStructuredEv ? ev.value >> 16 : ev.value;
    if (topology.routing == Routing::kSrv6) {
      packet.envelope.outer = packet.envelope.ip;
      packet.envelope.outer->destination = ev.container;
    }
    clos.send(from, ev.plane, {build_frame(packet)});
  }
  void run(Duration length = 1ms) {
    clock.run_until(clock.now() + length, [] { return false; });
  }

  VirtualClock clock;
  Clos clos;
  std::vector<Landing> landed;
};

TEST(Clos, TheFarthestOf131072NicsIsThreeSwitchesAndFourLinksAway) {
  SmallFabric net({.planes = 8, .t0s = 512, .t1s = 256, .nics_per_t0 = 256});
  net.listen(0);
  net.listen(131071);
  const std::vector<Ev> evs = net.evs(0, 131071);
  ASSERT_EQ(evs.size(), 128);
  net.write(0, 131071, evs.back());
  net.run();
  ASSERT_EQ(net.landed.size(), 1);
  EXPECT_EQ(net.landed[0].plane, 7);
  EXPECT_NEAR(net.landed[0].time.time_since_epoch().count(), 4 * (1000 + 4258 * 8 / 100.0), 4);
  EXPECT_EQ(check_icrc(FrameView(net.landed[0].frame)), IcrcStatus::kOk);
  EXPECT_EQ(net.clos.counters().switches, 3);
}

TEST(Clos, AnEvThatNamesItsT1IsLostWithThatT1Alone) {
  for (const Routing routing : {Routing::kSrv6, Routing::kStructuredEv}) {
    SmallFabric net({.planes = 2, .t1s = 3, .routing = routing});
    net.listen(0);
    net.listen(3);
    net.clos.inject({.links = {.plane = {1, 1}, .t1 = {2, 2}}, .loss = 1});
    net.write(0, 3, net.evs(0, 3, {{1, 1}, {2, 2}}).at(0));
    net.run();
    EXPECT_TRUE(net.landed.empty());
    for (const Ev& ev : net.evs(0, 3)) net.write(0, 3, ev);
    net.run();
    EXPECT_EQ(net.landed.size(), 5);
    EXPECT_EQ(net.clos.faults()[0].writes_lost, 2);
    EXPECT_EQ(net.clos.faults()[0].lanes_deserted, 1);

    net.clos.repair(0);
    for (const Ev& ev : net.evs(0, 3)) net.write(0, 3, ev);
    net.run();
    EXPECT_EQ(net.landed.size(), 11);
    EXPECT_EQ(net.clos.faults()[0].lanes_deserted, 0);
  }
}

TEST(Clos, EcmpUsesEveryT1ThatReachesTheDestinationAndAvoidsADeadUplink) {
  SmallFabric net({.t1s = 4, .exceptions = {{{.t0 = {1, 1}, .t1 = {0, 0}}, 0}}, .routing = Routing::kEcmp});
  net.listen(0);
  net.listen(3);
  for (const Ev& ev : net.evs(0, 3)) net.write(0, 3, ev);
  net.run();
  EXPECT_EQ(net.clos.counters().switches, 2 + 3);
  net.clos.inject({.links = {.t0 = {0, 0}, .t1 = {1, 1}}, .takes_carrier = true});
  for (const Ev& ev : net.evs(0, 3)) net.write(0, 3, ev);
  net.run();
  EXPECT_EQ(net.landed.size(), 2 * 128);
  EXPECT_GT(net.clos.faults()[0].frames_hit, 0);
}

TEST(Clos, AnUplinkMarksAndTrimsAndTheLastHopOnlyTrims) {
  for (const NicNumber target : {2, 3}) {
    const bool is_last_hop = target == 2;
    SmallFabric net({.t1s = 1, .nics_per_t0 = 3, .buffer = 64 << 10});
    for (const NicNumber nic : {0U, 1U, target}) net.listen(nic);
    for (int i = 0; i < 120; ++i) net.write(i % 2, target, net.evs(i % 2, target).at(0));
    net.run();
    std::set<int> classes;
    for (const Landing& one : net.landed) classes.insert(FrameView(one.frame).dscp());
    const DscpMap dscp;
    EXPECT_EQ(net.landed.size(), 120);
    EXPECT_EQ(classes, (std::set<int>{dscp.trimmable, is_last_hop ? dscp.trimmed_last_hop : dscp.trimmed}));
    EXPECT_EQ(net.clos.counters().marked == 0, is_last_hop);
  }
}

TEST(RoceFlow, FillsItsLinkAndGetsOverALoss) {
  SmallFabric net({});
  const RoceFlow flow(net.clock, net.clos, {}, {.from = 0, .to = 3}, 1);
  net.run(100us);
  EXPECT_NEAR(static_cast<double>(flow.delivered_bytes()), 12.5e3 * 95 * 4096 / 4214, 2e4);
  net.clos.inject({.loss = 1});
  net.run(5us);
  net.clos.repair(0);
  const std::uint64_t before = flow.delivered_bytes();
  net.run(100us);
  EXPECT_GT(flow.delivered_bytes() - before, 900'000);
}

}  // namespace
}  // namespace mrcheck::fabric
