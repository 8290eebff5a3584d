// The outermost IP header of a frame, read and changed in place as a switch does it.
#pragma once

#include <optional>
#include <utility>

#include "spec/wire/address.h"
#include "spec/wire/entropy.h"
#include "spec/wire/headers.h"
#include "spec/wire/protocol.h"
#include "traffic/ports/compact_frame.h"

namespace mrcheck {

// A view of a frame that is passing through a switch. The bytes must outlive it.
class TransitFrame {
 public:
  // Where the extension headers are. Offsets count from the start of the frame.
  struct Chain {
    std::size_t srh = 0;        // 0 if there is none
    std::size_t names_srh = 0;  // the Next Header field that announces it
    std::size_t upper = 0;      // the header after the last extension
    std::uint8_t protocol = 0;  // of that header
  };

  // `end` is what a CompactFrame has left out.
  explicit TransitFrame(Bytes& frame, const OmittedEnd& end = {}) : frame_(frame), end_(end) { locate(); }

  // The rest need this to be true.
  bool is_ip() const { return at_ != 0; }
  bool is_v4() const { return is_v4_; }
  Bytes& bytes() { return frame_; }
  const Bytes& bytes() const { return frame_; }
  std::size_t ip_offset() const { return at_; }
  // These two count an omitted end, which bytes() lacks until make_whole().
  std::size_t size() const { return frame_.size() + end_.size; }
  std::size_t packet_size() const { return size() - at_; }
  void make_whole() { frame_ = expand({std::move(frame_), std::exchange(end_, {})}); }
  // Leaves bytes() empty.
  CompactFrame take() { return {std::move(frame_), end_}; }

  IpAddress source() const { return is_v4_ ? IpAddress::v4(Ipv4View(ip()).src()) : address_at(at_ + 8); }
  IpAddress destination() const { return is_v4_ ? IpAddress::v4(Ipv4View(ip()).dst()) : address_at(at_ + 24); }
  std::uint8_t hop_limit() const { return ip()[is_v4_ ? 8 : 7]; }
  std::uint8_t dscp() const { return traffic_class() >> 2; }
  std::uint8_t ecn() const { return traffic_class() & 3; }
  std::uint32_t flow_label() const { return is_v4_ ? 0 : Ipv6View(ip()).flow_label(); }
  // Nothing if the extension headers run past the end.
  std::optional<Chain> chain() const;
  // The source port is zero unless UDP follows this header.
  Entropy entropy() const;
  IpAddress address_at(std::size_t offset) const {
    return {load_bits<0, 64>(&frame_[offset]), load_bits<64, 64>(&frame_[offset])};
  }

  void set_macs(MacAddress source, MacAddress destination);
  void set_destination(const IpAddress& address);  // IPv6 only
  void set_hop_limit(std::uint8_t value);
  void set_dscp(std::uint8_t value) { set_traffic_class(static_cast<std::uint8_t>(value << 2 | ecn())); }
  void set_ecn(std::uint8_t value) { set_traffic_class(static_cast<std::uint8_t>(dscp() << 2 | value)); }
  // Makes the IP length that of the bytes that are left.
  void correct_length();
  void remove_srh(const Chain& chain);
  // Makes the inner header the outermost. False if there is no whole one.
  bool unwrap(const Chain& chain);

 private:
  void locate();
  const std::uint8_t* ip() const { return frame_.data() + at_; }
  std::uint8_t traffic_class() const { return is_v4_ ? ip()[1] : load_bits<4, 8>(ip()); }
  void set_traffic_class(std::uint8_t value);
  void correct_checksum();

  Bytes& frame_;
  OmittedEnd end_;
  std::size_t at_ = 0;
  bool is_v4_ = false;
};

}  // namespace mrcheck
