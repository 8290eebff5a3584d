// The frames and host events of a case that is too long for a capture, compressed so that nothing of them is lost.
// docs/evidence.md has the format.
#pragma once

#include <functional>
#include <string>

#include "spec/judge/core/event.h"
#include "spec/judge/endpoint/decoded_frame.h"

namespace mrcheck {

class JsonIn;

// Where stored events go when they are read back.
struct EventSink {
  std::function<void(FrameEvent)> frame;  // without its id
  std::function<void(const HostEvent&)> host;
};

// What the packer and the unpacker both remember: the last frame of each of 256 streams, as a row of bytes.
struct PackedRows {
  using Row = std::array<std::uint8_t, 256>;

  std::vector<Row> rows = std::vector<Row>(256);
  Time time;
};

// Makes `packed` lines. A payload of test pattern and a right iCRC are left out, since they can be worked out again.
// Of the headers, only the bytes that differ from the stream's last frame are kept, and Zstandard compresses those.
class EventPacker {
 public:
  void add(const FrameEvent& event, const DecodedFrame& frame);
  void add(std::string_view host_event_json);
  // Of the lines so far.
  std::size_t size() const { return lines_.size(); }
  std::string take_lines();

 private:
  void put_number(std::uint64_t number);
  void put_changes(std::uint8_t stream, ByteSpan row);
  void end_block();

  PackedRows last_;
  std::string block_;
  std::string lines_;
};

// Reads the `packed` lines of one judge, in their order.
class EventUnpacker {
 public:
  explicit EventUnpacker(UdpPorts ports) : ports_(ports) {}

  // Throws JsonError.
  void unpack(const JsonIn& line, const EventSink& sink);

 private:
  class Block;

  void rebuild_frame(Block& block, FrameEvent& event);

  UdpPorts ports_;
  PackedRows last_;
  Bytes frame_;
};

}  // namespace mrcheck
