#include "harness/recorder/event_line.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>

#include "harness/recorder/event_json.h"
#include "spec/base/random.h"
#include "spec/data/catalogue.h"

namespace mrcheck {
namespace {

TEST(EventLine, IsWhatTheJsonWriterGives) {
  Random random(1);
  const auto wide = [&] { return random.chance(0.3) ? 0 : random.next() >> random.below(64); };
  const auto narrow = [&] { return static_cast<std::uint32_t>(wide()); };
  const auto time = [&] { return Time(Duration(static_cast<std::int64_t>(wide()))); };
  const auto maybe = [&](auto value) { return random.chance(0.5) ? std::optional(value) : std::nullopt; };
  for (int round = 0; round < 500; ++round) {
    const auto status = static_cast<CompletionStatus>(random.below(json_names(CompletionStatus{}).size()));
    const WorkQueue queue = random.chance(0.5) ? WorkQueue::kSend : WorkQueue::kReceive;
    const Req rule = all_requirements()[random.below(all_requirements().size())].key;
    for (const HostEvent& event : {
             HostEvent{time(),
                       WritePosted{narrow(), {wide(), wide(), narrow(), wide(), narrow(), narrow(), maybe(narrow())}}},
             HostEvent{time(), ReceivePosted{narrow(), maybe(wide())}},
             HostEvent{time(), Completion{narrow(), queue, wide(), status, narrow(), narrow(), random.chance(0.8)}},
             HostEvent{time(), Expectation{rule, random.chance(0.8), time(), {wide()}, random.chance(0.8) ? "" : "\""}},
         }) {
      ASSERT_EQ(event_line(event), json_text(event));
    }
  }
}

}  // namespace
}  // namespace mrcheck
