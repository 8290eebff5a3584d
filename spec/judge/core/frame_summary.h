#pragma once

#include "spec/wire/frame_view.h"

namespace mrcheck {

// The fields that every copy of a PSN shares.
struct WriteContent {
  std::uint64_t va = 0;
  std::uint32_t r_key = 0;
  std::uint32_t dmalen = 0;
  std::uint32_t immediate = 0;
  std::uint16_t size = 0;
  std::uint16_t msn = 0;
  std::uint16_t rqmsn = 0;
  std::uint8_t opcode = 0;  // 0 if no whole copy has been seen

  bool operator==(const WriteContent&) const = default;
};

// The timestamp of a request, if it has one.
struct Stamp {
  std::uint16_t value = 0;
  bool present = false;
  bool private_units = false;
};

// The fields that most monitors need of a frame that has a BTH. They are read once, on any thread, so that the judge
// seldom has to touch the frame's bytes.
class FrameSummary {
 public:
  FrameSummary() = default;
  // All zero without a BTH.
  explicit FrameSummary(const FrameView& frame);
  // Makes it the summary of another frame, which has the same headers, lengths and opcode.
  void read_fields(const FrameView& frame);

  BthView bth() const { return BthView(bth_.data()); }
  // What follows the cut in a trimmed frame of a capture may be a tap's trailer.
  bool has_whole_content() const { return content.opcode != 0 && !is_shortened; }

  IpAddress source;
  IpAddress destination;
  Psn psn;
  std::uint32_t qpn = 0;
  bool is_request = false;
  bool has_all_headers = false;
  bool is_shortened = false;
  bool is_empty = false;  // its RETH gives a length of zero
  bool rtx = false;
  bool marked = false;
  // Of a SACK or NACK that carries the requester's QP number: the other number, which is the responder's.
  std::uint16_t other_qpn = 0;
  IpAddress container;   // the outer destination; zero without one
  WriteContent content;  // of a write that has all its headers; the size, of any frame
  Entropy entropy;
  Stamp stamp;
  std::uint16_t outer_label = 0;  // the low bits of the outermost flow label
  std::uint16_t udp_length = 0;

 private:
  std::array<std::uint8_t, Bth::kSize> bth_{};
};

}  // namespace mrcheck
