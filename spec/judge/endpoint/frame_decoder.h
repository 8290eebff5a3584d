#pragma once

#include <array>
#include <optional>

#include "spec/judge/endpoint/decoded_frame.h"
#include "spec/wire/icrc_layout.h"

namespace mrcheck {

// Decodes the frames of a capture, with the same result as DecodedFrame's constructor. Most frames have the shape of
// one that came shortly before: the same headers, lengths and opcode. Of those, only the fields are read anew.
class FrameDecoder {
 public:
  explicit FrameDecoder(UdpPorts ports) : ports_(ports) {}

  void decode(ByteSpan captured, std::size_t wire_length, Link link, DecodedFrame& decoded);

 private:
  using Piece = std::uint64_t __attribute__((vector_size(16)));

  // A frame that was decoded in full, and the bits in which another must agree with it.
  struct Shape {
    static constexpr std::size_t kPieces = 4;
    bool fits(ByteSpan captured, std::size_t other_length, Link other_link) const;

    std::array<Piece, kPieces> bits{};
    std::array<Piece, kPieces> masks{};
    std::array<std::uint32_t, kPieces> offsets{};
    std::size_t size = SIZE_MAX;
    std::size_t wire_length = 0;
    Link link = Link::kEthernet;
    std::uint32_t misses = 0;  // in a row
    IcrcLayout icrc;
    DecodedFrame decoded;  // its bytes are gone
  };

  static std::optional<Shape> shape_of(const DecodedFrame& decoded, std::size_t wire_length, Link link);
  void decode_in_full(ByteSpan captured, std::size_t wire_length, Link link, DecodedFrame& decoded, Shape& shape) const;

  UdpPorts ports_;
  std::array<Shape, 11> shapes_;  // by size
};

}  // namespace mrcheck
