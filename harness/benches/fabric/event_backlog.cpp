#include "harness/benches/fabric/event_backlog.h"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <utility>

#include "spec/base/prefetch.h"
#include "traffic/fabric/prefetch_object.h"
#include "traffic/ports/frame_buffers.h"

namespace mrcheck::fabric {
namespace {

struct Record {
  Time time;
  OmittedEnd end;
  std::uint32_t kept_bytes = 0;
  std::uint16_t host_events_before = 0;  // since the backlog was empty
  std::uint8_t port = 0;
  Direction direction = Direction::kUnknown;
};

}  // namespace

void EventBacklog::add(const FrameEvent& event, const OmittedEnd& end) {
  constexpr std::size_t kJumboFrame = 10'000;
  assert(host_events_.size() <= UINT16_MAX);
  // Growing step by step would leave unused memory behind.
  records_.reserve(capacity_ + kJumboFrame);
  const ByteSpan kept = event.bytes.first(event.bytes.size() - end.size);
  const Record record{event.time,
                      end,
                      static_cast<std::uint32_t>(kept.size()),
                      static_cast<std::uint16_t>(host_events_.size()),
                      static_cast<std::uint8_t>(event.port),
                      event.direction};
  const auto* first = reinterpret_cast<const std::uint8_t*>(&record);
  records_.insert(records_.end(), first, first + sizeof record);
  records_.insert(records_.end(), kept.begin(), kept.end());
  // The next frame would otherwise wait for this memory.
  for (std::size_t line = 1; line <= 3; ++line) prefetch_for_writing(bytes_beyond(&records_.back(), line * kCacheLine));
}

void EventBacklog::add(HostEvent event) { host_events_.push_back(std::move(event)); }

void EventBacklog::drain(const EventSink& sink) {
  std::size_t told = 0;
  const auto tell_host_events = [&](std::size_t count) {
    for (; told < count; ++told) sink.host(host_events_[told]);
  };
  for (ByteSpan rest = records_; !rest.empty();) {
    prefetch_object<std::uint8_t, 3 * kCacheLine>(&rest[std::min(rest.size() - 1, 8 * kCacheLine)]);
    Record record;
    std::memcpy(&record, rest.data(), sizeof record);
    const ByteSpan kept = rest.subspan(sizeof record, record.kept_bytes);
    rest = rest.subspan(sizeof record + kept.size());
    tell_host_events(record.host_events_before);
    Bytes frame = take_buffer(kept.size() + record.end.size);
    std::ranges::copy(kept, frame.begin());
    record.end.write_to(frame);
    sink.frame({.time = record.time,
                .bytes = frame,
                .wire_length = static_cast<std::uint32_t>(frame.size()),
                .port = record.port,
                .direction = record.direction});
    give_back(std::move(frame));
  }
  tell_host_events(host_events_.size());
  records_.clear();
  host_events_.clear();
}

}  // namespace mrcheck::fabric
