#pragma once

#include <cstddef>
#include <vector>

#include "harness/recorder/packed_events.h"
#include "spec/judge/core/event.h"
#include "traffic/ports/compact_frame.h"

namespace mrcheck::fabric {

// The events of one endpoint that its judge has not seen yet, in their order.
//
// The judges of a large fabric do not fit in the processor's cache together. A judge that is given each frame as it
// passes spends most of its time waiting for memory, and one that is given a thousand in a row does not. A judge only
// listens, so it finds the same either way.
class EventBacklog {
 public:
  // It is full when its events take that many bytes, which must be under a MiB.
  explicit EventBacklog(std::size_t capacity) : capacity_(capacity) {}

  // It must not be full.
  // `end` is the frame's omissible_end(). Of the event, it keeps the time, bytes, port and direction.
  void add(const FrameEvent& event, const OmittedEnd& end);
  void add(HostEvent event);
  bool is_full() const { return records_.size() + host_events_.size() * sizeof(HostEvent) >= capacity_; }
  // Hands over all events, each frame with all its bytes, and is then empty.
  void drain(const EventSink& sink);

 private:
  std::size_t capacity_;
  // For each frame, a Record and then the bytes that are kept.
  Bytes records_;
  std::vector<HostEvent> host_events_;
};

}  // namespace mrcheck::fabric
