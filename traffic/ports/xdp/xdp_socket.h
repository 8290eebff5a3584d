#pragma once

#include <xdp/xsk.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "spec/base/time.h"
#include "spec/wire/layout.h"

namespace mrcheck {

// An AF_XDP socket on one queue of an interface, with the memory that it shares with the kernel. That memory is cut
// into chunks, and a long frame takes several.
//
// The kernel copies each frame. Without that, the driver would give the queue's receive buffers over to this socket,
// and the host's own frames would depend on it. Any call may throw PortError.
class XdpSocket {
 public:
  struct Settings {
    std::string interface;
    std::uint32_t queue = 0;
    unsigned mtu = 0;
    // With 0, it only sends.
    std::size_t receive_bytes = 0;
  };
  struct Received {
    Duration arrival;  // as steady_now() counts
    ByteSpan bytes;
  };

  explicit XdpSocket(Settings settings);
  // libxdp points to the rings.
  XdpSocket(const XdpSocket&) = delete;
  XdpSocket& operator=(const XdpSocket&) = delete;

  int descriptor() const { return xsk_socket__fd(socket_.get()); }

  // The oldest frame that waits, or null. It stays valid, and the descriptor readable, until pop().
  const Received* front();
  void pop();
  // The frames for which there was no room.
  std::uint64_t drops() const;

  // As PacketInterface::send(), for frames that fit the MTU. No frame is left waiting in the socket.
  std::size_t send(std::span<const ByteSpan> frames);

 private:
  // The chunks that one system call sends. The least has room for the longest frame.
  static constexpr std::uint32_t kMinBatch = 17;
  static constexpr std::uint32_t kBatch = 128;
  static constexpr std::uint32_t kSendChunks = 256;

  struct Unmap {
    std::size_t size;
    void operator()(std::uint8_t* memory) const;
  };

  void share_memory(std::uint32_t receive_chunks);
  void bind(std::uint32_t receive_chunks);
  xdp_statistics statistics() const;

  void reclaim_chunks();
  std::size_t queue(std::span<const ByteSpan> frames);
  int kick() const;
  bool is_ring_empty();
  void empty_ring();
  std::uint32_t withdraw(std::uint32_t first, std::uint32_t count);

  Settings settings_;
  xsk_ring_prod fill_{};
  xsk_ring_cons received_{};
  xsk_ring_prod to_send_{};
  xsk_ring_cons completed_{};
  // The chunks for sending come first.
  std::unique_ptr<std::uint8_t, Unmap> memory_;
  std::unique_ptr<xsk_umem, int (*)(xsk_umem*)> umem_{nullptr, xsk_umem__delete};
  std::unique_ptr<xsk_socket, void (*)(xsk_socket*)> socket_{nullptr, xsk_socket__delete};

  std::optional<Received> front_;
  // The entries of `received_` that have been taken for it, and its bytes if they are several.
  std::uint32_t front_chunks_ = 0;
  Bytes joined_;

  // The kernel stops after 32, unless it can be told otherwise.
  std::uint32_t max_batch_ = 32;
  std::uint32_t next_batch_ = kMinBatch;
  // Some drivers read a chunk until the frame has left.
  std::array<bool, kSendChunks> is_in_flight_{};
  // The chunks of the frames that queue() put into the ring.
  std::array<std::uint32_t, kBatch> batch_{};
};

}  // namespace mrcheck
