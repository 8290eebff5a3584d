#include "harness/benches/fabric/event_backlog.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <tuple>
#include <vector>

#include "spec/base/random.h"
#include "spec/host/pattern.h"
#include "spec/wire/packet.h"

namespace mrcheck::fabric {
namespace {

// All that a backlog must keep of an event. A host event has no bytes.
using ToldEvent = std::tuple<Time, Bytes, std::uint16_t, Direction>;

TEST(EventBacklog, HandsOverEveryEventInItsOrderWithEveryByte) {
  std::vector<ToldEvent> given;
  std::vector<ToldEvent> told;
  const EventSink sink{[&](const FrameEvent& event) {
                         EXPECT_EQ(event.wire_length, event.bytes.size());
                         told.emplace_back(event.time, Bytes(event.bytes.begin(), event.bytes.end()), event.port,
                                           event.direction);
                       },
                       [&](const HostEvent& event) { told.emplace_back(event.time, Bytes{}, 0, Direction::kUnknown); }};
  EventBacklog backlog(50'000);
  Random random(1);
  for (Time time; time < Time(3us); time += 1ns) {
    if (random.chance(0.3)) {
      given.emplace_back(time, Bytes{}, 0, Direction::kUnknown);
      backlog.add(HostEvent{time, TesterKeptUp{}});
    } else {
      const Bytes payload = make_pattern(1, 8 * random.below(99), 4 * random.below(300));
      Bytes frame = build_frame({.bth = {.opcode = opcode::for_write(true, true, false)}, .payload = payload});
      if (random.chance(0.2)) ++frame[random.below(frame.size())];
      const FrameEvent event{.time = time,
                             .bytes = frame,
                             .port = static_cast<std::uint16_t>(random.below(8)),
                             .direction = random.chance(0.5) ? Direction::kToDevice : Direction::kFromDevice};
      given.emplace_back(time, frame, event.port, event.direction);
      backlog.add(event, omissible_end(FrameView(frame)));
    }
    if (backlog.is_full()) backlog.drain(sink);
  }
  EXPECT_FALSE(told.empty());
  backlog.drain(sink);
  EXPECT_TRUE(told == given);
}

}  // namespace
}  // namespace mrcheck::fabric
