#pragma once

#include "spec/judge/core/check_context.h"
#include "spec/judge/endpoint/decoded_frame.h"

namespace mrcheck {

struct Connection;

// A frame of a capture that need not be judged at once. It is a FrameEvent in less room.
struct DeferredFrame {
  static DeferredFrame of(const FrameEvent& event, const DecodedFrame& decoded) {
    return {&decoded, event.time, event.id, event.wire_length, event.port, event.link, event.direction};
  }
  FrameEvent event() const {
    return {.time = time,
            .bytes = decoded->view.bytes(),
            .wire_length = wire_length,
            .id = id,
            .port = port,
            .link = link,
            .direction = direction};
  }

  const DecodedFrame* decoded = nullptr;
  Time time;
  PackedFrameId id;
  std::uint32_t wire_length = 0;
  std::uint16_t port = 0;
  Link link = Link::kEthernet;
  Direction direction = Direction::kUnknown;
  // The judge sets the rest.
  Connection* connection = nullptr;
  std::uint8_t lane = 0;
  bool paced = false;
  bool is_judged = false;
};

}  // namespace mrcheck
