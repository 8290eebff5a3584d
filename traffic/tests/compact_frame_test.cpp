// Leaving a payload out must never repair, move or lose a byte.
#include "traffic/ports/compact_frame.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "spec/host/pattern.h"
#include "spec/wire/packet.h"
#include "traffic/clock/virtual_clock.h"
#include "traffic/fabric/address_plan.h"
#include "traffic/fabric/clos.h"

namespace mrcheck::fabric {
namespace {

Packet write_of(const Bytes& payload) {
  return {.bth = {.opcode = opcode::for_write(true, true, false)}, .payload = payload};
}

TEST(CompactFrame, KeepsOnlyTheHeadersOfAWriteWithAPattern) {
  const Bytes frame = build_frame(write_of(make_pattern(1, 64, 4096)));
  const CompactFrame kept = compact(frame);
  EXPECT_EQ(kept.head.size(), frame.size() - 4096 - kIcrcSize);
  EXPECT_EQ(kept.size(), frame.size());
  EXPECT_EQ(expand(kept), frame);
}

TEST(CompactFrame, GivesBackAWrongByteWhereverItIs) {
  const Bytes right = build_frame(write_of(make_pattern(1, 0, 1000)));
  for (std::size_t at = 0; at < right.size(); ++at) {
    Bytes wrong = right;
    wrong[at] ^= 1U << at % 8;
    ASSERT_EQ(expand(compact(wrong)), wrong) << at;
  }
}

TEST(CompactFrame, GivesBackAnyLengthPadAndTrailer) {
  for (std::size_t size = 250; size < 300; ++size) {
    Bytes frame = build_frame(write_of(make_pattern(1, size % 3 * 4, size)));
    for (const std::size_t length : {frame.size(), frame.size() + 4, frame.size() - 3, frame.size() - 9}) {
      frame.resize(length);
      ASSERT_EQ(expand(compact(frame)), frame) << size;
    }
  }
}

// Three NICs send to a fourth, so that switches shift, unwrap, mark and trim.
std::vector<std::pair<Time, Bytes>> incast_arrivals(bool compacts) {
  VirtualClock clock;
  Clos clos(clock, {.t1s = 1, .nics_per_t0 = 3}, {}, 1);
  const Topology& topology = clos.topology();
  std::vector<std::pair<Time, Bytes>> arrivals;
  for (NicNumber nic = 0; nic < 4; ++nic) {
    clos.attach(nic, nic_network(topology, nic),
                [&](std::size_t, CompactFrame frame) { arrivals.emplace_back(clock.now(), expand(std::move(frame))); });
  }
  for (std::size_t number = 0; number < 150; ++number) {
    const auto from = static_cast<NicNumber>(number % 3);
    const Bytes payload = make_pattern(from, 4096 * number, 4096);
    Packet packet = write_of(payload);
    packet.envelope.ip = {nic_address(topology, from), nic_address(topology, 3), DscpMap{}.trimmable, ecn::kCapable};
    packet.envelope.outer = packet.envelope.ip;
    packet.envelope.outer->destination = paths_between(topology, from, 3, {}, {}, 1).evs.at(0).container;
    clos.send(from, 0, compacts ? compact(build_frame(packet)) : CompactFrame{build_frame(packet)});
  }
  clock.run_until(Time(1ms), [] { return false; });
  EXPECT_GT(clos.counters().marked, 0);
  EXPECT_GT(clos.counters().trimmed, 0);
  return arrivals;
}

TEST(CompactFrame, CrossesACongestedFabricAsAWholeFrameDoes) {
  const auto whole = incast_arrivals(false);
  EXPECT_EQ(whole.size(), 150);
  EXPECT_TRUE(incast_arrivals(true) == whole);
}

}  // namespace
}  // namespace mrcheck::fabric
