#pragma once

#include "spec/judge/core/check_context.h"
#include "spec/judge/endpoint/decoded_frame.h"

namespace mrcheck {

struct Connection;

// A frame of a capture whose connection has been found, and that waits in that connection's lane.
struct DeferredFrame {
  FrameEvent event() const {
    return {.time = time,
            .bytes = decoded->view.bytes(),
            .wire_length = wire_length,
            .id = id,
            .port = port,
            .link = link,
            .direction = direction};
  }

  const DecodedFrame* decoded;
  Connection* connection;
  Time time;
  PackedFrameId id;
  std::uint32_t wire_length;
  std::uint16_t port;
  Link link;
  Direction direction;
  std::uint8_t lane;
  bool paced;
  bool is_judged;
};

}  // namespace mrcheck
