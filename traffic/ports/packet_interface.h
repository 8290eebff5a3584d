#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "spec/base/time.h"
#include "spec/wire/layout.h"

namespace mrcheck {

// An interface cannot be used. The cause says what to do, where that is known.
class PortError : public std::runtime_error {
 public:
  PortError(const std::string& interface, const std::string& cause)
      : std::runtime_error("interface " + interface + ": " + cause) {}
};

// How frames get to an interface and from it: through libpcap, or through AF_XDP sockets.
enum class PortKind : std::uint8_t { kPcap, kAfXdp };

// As a user writes it.
std::string_view name_of(PortKind kind);

// How an interface is opened.
struct CaptureOptions {
  // Falls back to the kernel's stamps where the card offers none. The card's setting is put back afterwards.
  bool hardware_stamps = true;
  bool incoming_only = true;
  // The tester's addresses are not the interface's own.
  bool promiscuous = true;
  std::size_t buffer_bytes = 64 << 20;
  PortKind kind = PortKind::kPcap;
  // Nobody will call read(). AF_XDP then needs no XDP program, and no more privilege than libpcap.
  bool only_sends = false;
};

// Sends and receives raw Ethernet frames on one network interface. No call blocks, and any may throw PortError.
class PacketInterface {
 public:
  struct Frame {
    ByteSpan bytes;  // with any VLAN tag that the card took off put back
    std::uint32_t wire_length;
    Duration stamp;    // since 1970, or on the card's clock
    Duration arrival;  // as steady_now() counts
    bool has_reached_host = true;
  };

  virtual ~PacketInterface() = default;

  virtual const std::string& name() const = 0;
  // It is readable while frames are waiting.
  virtual int descriptor() const = 0;
  virtual bool has_hardware_stamps() const = 0;

  // Hands over the frames that are waiting.
  virtual void read(const std::function<void(const Frame&)>& take) = 0;
  // Sends the first of the frames, in order, and gives their number. That is 0 if the queue is full.
  virtual std::size_t send(std::span<const ByteSpan> frames) = 0;
  // The frames that the receive buffer had no room for, since the interface was opened.
  virtual std::uint64_t buffer_drops() const = 0;
};

std::unique_ptr<PacketInterface> open_packet_interface(std::string name, const CaptureOptions& options);

}  // namespace mrcheck
