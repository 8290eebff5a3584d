#include "traffic/ports/xdp/xdp_socket.h"

#include <fmt/format.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "traffic/os/descriptor.h"
#include "traffic/os/wall_clock.h"
#include "traffic/ports/port_errors.h"

namespace mrcheck {
namespace {

constexpr std::size_t kChunk = XSK_UMEM__DEFAULT_FRAME_SIZE;
// steering.bpf.c puts it in front of a frame.
constexpr std::size_t kStampSize = sizeof(std::int64_t);
// With it, a received frame with two VLAN tags still fits one chunk.
constexpr unsigned kMaxMtuOfOneChunk = kChunk - XDP_PACKET_HEADROOM - kStampSize - ETH_HLEN - 8;
constexpr std::size_t kIndentStep = 512;
// XDP_USE_SG and XDP_PKT_CONTD, which the headers have only from Linux 6.6 on.
constexpr std::uint16_t kBindForLongFrames = 1 << 4;
constexpr std::uint32_t kFrameContinues = 1 << 0;
// XDP_MAX_TX_SKB_BUDGET, from Linux 6.17 on
constexpr int kSetBatchSize = 9;

std::uint32_t chunks_of(ByteSpan frame) { return (frame.size() + kChunk - 1) / kChunk; }

}  // namespace

void XdpSocket::Unmap::operator()(std::uint8_t* memory) const { munmap(memory, size); }

XdpSocket::XdpSocket(Settings settings) : settings_(std::move(settings)), memory_(nullptr, Unmap{}) {
  // A few frames of the largest MTU must fit.
  constexpr std::size_t kMinChunks = 64;
  const std::uint32_t receive_chunks =
      settings_.receive_bytes == 0 ? 0 : std::bit_floor(std::max(settings_.receive_bytes / kChunk, kMinChunks));
  share_memory(receive_chunks);
  bind(receive_chunks);
  if (setsockopt(descriptor(), SOL_XDP, kSetBatchSize, &kBatch, sizeof kBatch) == 0) max_batch_ = kBatch;
  std::uint32_t first = 0;
  xsk_ring_prod__reserve(&fill_, receive_chunks, &first);
  for (std::uint32_t i = 0; i < receive_chunks; ++i)
    *xsk_ring_prod__fill_addr(&fill_, first + i) = (kSendChunks + i) * kChunk;
  xsk_ring_prod__submit(&fill_, receive_chunks);
}

void XdpSocket::share_memory(std::uint32_t receive_chunks) {
  const std::string& name = settings_.interface;
  const std::size_t size = (kSendChunks + receive_chunks) * kChunk;
  // Private memory would part from the kernel's after a fork.
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw PortError(name, with_system_error("getting memory for AF_XDP"));
  memory_ = {static_cast<std::uint8_t*>(mapped), Unmap{size}};
  // The kernel is late to show what it has taken from a ring. At twice the size, these two always have room.
  const xsk_umem_config config{
      .fill_size = std::max(2 * receive_chunks, 1U), .comp_size = 2 * kSendChunks, .frame_size = kChunk};
  xsk_umem* made = nullptr;
  errno = -xsk_umem__create(&made, mapped, size, &fill_, &completed_, &config);
  switch (errno) {
    case 0: return umem_.reset(made);
    case EPERM: throw port_error::no_raw_frames(name);
    case EAFNOSUPPORT: throw PortError(name, "this kernel has no AF_XDP, or this program is not allowed to use it");
    case ENOBUFS:
    case ENOMEM:
      throw PortError(name, fmt::format("AF_XDP cannot lock {} KiB of memory; raise `ulimit -l`, or give the program "
                                        "CAP_IPC_LOCK",
                                        size >> 10));
    default: throw PortError(name, with_system_error("sharing memory with AF_XDP"));
  }
}

void XdpSocket::bind(std::uint32_t receive_chunks) {
  const std::string& name = settings_.interface;
  const bool has_long_frames = settings_.mtu > kMaxMtuOfOneChunk;
  xsk_socket_config config{.rx_size = receive_chunks, .tx_size = kBatch};
  config.libxdp_flags = XSK_LIBXDP_FLAGS__INHIBIT_PROG_LOAD;
  config.bind_flags = XDP_COPY | (has_long_frames ? kBindForLongFrames : 0);
  xsk_socket* made = nullptr;
  int error = 0;
  // The kernel frees a queue a moment after its last socket was closed.
  for (const Duration deadline = steady_now() + 2s;; wait_for_any({}, 5ms)) {
    error = -xsk_socket__create(&made, name.c_str(), settings_.queue, umem_.get(),
                                receive_chunks > 0 ? &received_ : nullptr, &to_send_, &config);
    if (error != EBUSY || steady_now() > deadline) break;
  }
  if (error == 0) return socket_.reset(made);
  if (error == EBUSY) throw PortError(name, fmt::format("another AF_XDP socket has its queue {}", settings_.queue));
  if (error == EINVAL && has_long_frames) {
    throw PortError(name, fmt::format("its MTU is {}, and AF_XDP needs Linux 6.6 or later for an MTU above {}",
                                      settings_.mtu, kMaxMtuOfOneChunk));
  }
  errno = error;
  throw PortError(name, with_system_error(fmt::format("binding AF_XDP to its queue {}", settings_.queue)));
}

xdp_statistics XdpSocket::statistics() const {
  xdp_statistics counts{};
  socklen_t size = sizeof counts;
  if (getsockopt(descriptor(), SOL_XDP, XDP_STATISTICS, &counts, &size) != 0)
    throw PortError(settings_.interface, with_system_error("reading the counters of AF_XDP"));
  return counts;
}

std::uint64_t XdpSocket::drops() const {
  const xdp_statistics counts = statistics();
  return counts.rx_dropped + counts.rx_ring_full;
}

const XdpSocket::Received* XdpSocket::front() {
  for (std::uint32_t at = 0; !front_ && xsk_ring_cons__peek(&received_, 1, &at) == 1;) {
    const xdp_desc& entry = *xsk_ring_cons__rx_desc(&received_, at);
    ByteSpan bytes(memory_.get() + entry.addr, entry.len);
    const bool continues = (entry.options & kFrameContinues) != 0;
    if (++front_chunks_ > 1 || continues) {
      joined_.insert(joined_.end(), bytes.begin(), bytes.end());
      bytes = joined_;
    }
    if (continues) continue;
    std::int64_t stamp = 0;
    std::memcpy(&stamp, bytes.data(), kStampSize);
    front_ = {Duration(stamp), bytes.subspan(kStampSize)};
  }
  return front_ ? &*front_ : nullptr;
}

// The entries are released first, so that the kernel never has a chunk but no entry for it.
void XdpSocket::pop() {
  for (; front_chunks_ > 0; --front_chunks_) {
    const std::uint64_t address = xsk_ring_cons__rx_desc(&received_, received_.cached_cons - front_chunks_)->addr;
    xsk_ring_cons__release(&received_, 1);
    std::uint32_t at = 0;
    xsk_ring_prod__reserve(&fill_, 1, &at);
    *xsk_ring_prod__fill_addr(&fill_, at) = address - address % kChunk;
    xsk_ring_prod__submit(&fill_, 1);
  }
  front_.reset();
  joined_.clear();
}

void XdpSocket::reclaim_chunks() {
  std::uint32_t first = 0;
  const std::uint32_t count = xsk_ring_cons__peek(&completed_, completed_.size, &first);
  for (std::uint32_t i = 0; i < count; ++i) {
    // Some kernels also give back the entries that withdraw() has spoilt.
    const std::uint64_t chunk = *xsk_ring_cons__comp_addr(&completed_, first + i) / kChunk;
    if (chunk < kSendChunks) is_in_flight_[chunk] = false;
  }
  xsk_ring_cons__release(&completed_, count);
}

// Puts as many whole frames into the empty ring as there is room for, and gives their number.
std::size_t XdpSocket::queue(std::span<const ByteSpan> frames) {
  // The lowest chunks are the likeliest to be in the cache.
  std::uint32_t room = 0;
  for (std::uint32_t chunk = 0; chunk < kSendChunks && room < next_batch_; ++chunk) {
    if (!is_in_flight_[chunk]) batch_[room++] = chunk;
  }
  std::uint32_t used = 0;
  std::size_t count = 0;
  for (; count < frames.size() && used + chunks_of(frames[count]) <= room; ++count) {
    for (ByteSpan left = frames[count]; !left.empty();) {
      const auto size = static_cast<std::uint32_t>(std::min(left.size(), kChunk));
      // Frames that all began at the start of a page would compete for the same sets of the cache.
      const std::uint64_t indent = used * kIndentStep % kChunk;
      const std::uint64_t address = batch_[used++] * kChunk + (indent + size <= kChunk ? indent : 0);
      std::memcpy(memory_.get() + address, left.data(), size);
      left = left.subspan(size);
      std::uint32_t at = 0;
      xsk_ring_prod__reserve(&to_send_, 1, &at);
      *xsk_ring_prod__tx_desc(&to_send_, at) = {address, size, left.empty() ? 0 : kFrameContinues};
    }
  }
  xsk_ring_prod__submit(&to_send_, used);
  return count;
}

// Makes the kernel work through the ring, which it reads at no other time. Gives the error at which it stopped, or 0.
int XdpSocket::kick() const { return sendto(descriptor(), nullptr, 0, MSG_DONTWAIT, nullptr, 0) == 0 ? 0 : errno; }

bool XdpSocket::is_ring_empty() { return xsk_prod_nb_free(&to_send_, kBatch) == kBatch; }

// The ring may hold only spoilt entries. The kernel skips at least one at each call.
void XdpSocket::empty_ring() {
  for (std::uint32_t calls = 0; !is_ring_empty(); ++calls) {
    const int error = kick();
    if (error == ENETDOWN) throw PortError(settings_.interface, "its link is down");
    if (error == ENXIO) throw PortError(settings_.interface, "it has gone");
    if (calls > 2 * kBatch) throw PortError(settings_.interface, "the kernel takes no frames from AF_XDP");
  }
}

// Takes back those of the entries that the kernel has not read, and gives their number.
//
//  1. They must not stay. They would leave at some later call, and ahead of a dropped frame that is sent again.
//  2. A ring cannot be wound back, but the kernel skips an entry that points outside the memory, and counts it.
//  3. That count is the answer. The ring's own position is not: after an early stop, older kernels leave it behind.
std::uint32_t XdpSocket::withdraw(std::uint32_t first, std::uint32_t count) {
  for (std::uint32_t i = 0; i < count; ++i)
    *xsk_ring_prod__tx_desc(&to_send_, first + i) = {memory_.get_deleter().size, ETH_HLEN, 0};
  const std::uint64_t before = statistics().tx_invalid_descs;
  empty_ring();
  return std::min<std::uint64_t>(statistics().tx_invalid_descs - before, count);
}

std::size_t XdpSocket::send(std::span<const ByteSpan> frames) {
  // An earlier call may have thrown before it could.
  empty_ring();
  reclaim_chunks();
  const std::uint32_t first = to_send_.cached_prod;
  const std::size_t queued = queue(frames);
  if (queued == 0) return 0;
  std::uint32_t taken = to_send_.cached_prod - first;
  const int error = kick();
  const bool has_stopped = !is_ring_empty();
  if (has_stopped) taken -= withdraw(first, taken);
  // To withdraw an entry takes a system call, so a full queue is offered only a few.
  next_batch_ = has_stopped ? kMinBatch : std::min(next_batch_ + 1, max_batch_);
  // This error means that the driver dropped the last frame that the kernel took.
  if (error == EBUSY && taken > 0) --taken;
  std::size_t sent = 0;
  for (std::uint32_t at = 0; sent < queued && at + chunks_of(frames[sent]) <= taken; ++sent) {
    for (const std::uint32_t end = at + chunks_of(frames[sent]); at < end; ++at) is_in_flight_[batch_[at]] = true;
  }
  return sent;
}

}  // namespace mrcheck
