#include "traffic/ports/af_xdp_interface.h"

#include <linux/if_ether.h>
#include <sys/epoll.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "traffic/os/descriptor.h"
#include "traffic/os/wall_clock.h"
#include "traffic/ports/interface_state.h"
#include "traffic/ports/pcap_interface.h"
#include "traffic/ports/port_errors.h"
#include "traffic/ports/stamp_offsets.h"
#include "traffic/ports/xdp/steering_program.h"
#include "traffic/ports/xdp/xdp_socket.h"

namespace mrcheck {
namespace {

// Sends through the socket of the first queue. To receive, it has a socket on each queue for the MRC frames that come
// in, and libpcap for all the frames that XDP leaves to the host or never sees. It merges these by their times.
class AfXdpInterface final : public PacketInterface {
 public:
  AfXdpInterface(std::string name, const CaptureOptions& options);

  const std::string& name() const override { return name_; }
  int descriptor() const override { return any_input_.number(); }
  bool has_hardware_stamps() const override { return false; }
  void read(const std::function<void(const Frame&)>& take) override;
  std::size_t send(std::span<const ByteSpan> frames) override;
  std::uint64_t buffer_drops() const override;

 private:
  void start_receiving(const InterfaceReader& kernel, CaptureOptions options);
  void watch(int descriptor);
  void read_sockets(Duration until, Duration lead, const std::function<void(const Frame&)>& take);
  bool fits_mtu(ByteSpan frame) const;

  std::string name_;
  unsigned mtu_ = 0;
  std::unique_ptr<PacketInterface> others_;
  std::deque<XdpSocket> sockets_;
  // It is detached before the sockets close.
  std::optional<SteeringProgram> program_;
  Descriptor any_input_;
  StampLead lead_;
};

AfXdpInterface::AfXdpInterface(std::string name, const CaptureOptions& options) : name_(std::move(name)) {
  const InterfaceReader kernel;
  const InterfaceState state = kernel.state(name_);
  if (!state.exists) throw port_error::absent(name_);
  if (!state.is_up) throw port_error::down(name_);
  if (!state.is_ethernet) throw port_error::not_ethernet(name_);
  mtu_ = state.mtu;
  if (options.only_sends) {
    sockets_.emplace_back(XdpSocket::Settings{.interface = name_, .mtu = mtu_});
  } else {
    start_receiving(kernel, options);
  }
}

void AfXdpInterface::start_receiving(const InterfaceReader& kernel, CaptureOptions options) {
  options.hardware_stamps = false;
  others_ = open_pcap_interface(name_, options);
  any_input_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  watch(others_->descriptor());
  const unsigned queues = kernel.receive_queues(name_);
  SteeringProgram& program = program_.emplace(name_, queues);
  for (unsigned queue = 0; queue < queues; ++queue) {
    const XdpSocket& socket =
        sockets_.emplace_back(XdpSocket::Settings{name_, queue, mtu_, options.buffer_bytes / queues});
    program.add_socket(queue, socket.descriptor());
    watch(socket.descriptor());
  }
  program.attach(kernel);
}

void AfXdpInterface::watch(int descriptor) {
  epoll_event wanted{.events = EPOLLIN};
  if (epoll_ctl(any_input_.number(), EPOLL_CTL_ADD, descriptor, &wanted) != 0)
    throw PortError(name_, with_system_error("waiting for its frames"));
}

// Hands over the frames of all queues that came up to that time, the oldest first.
void AfXdpInterface::read_sockets(Duration until, Duration lead, const std::function<void(const Frame&)>& take) {
  while (true) {
    XdpSocket* oldest = nullptr;
    for (XdpSocket& socket : sockets_) {
      const XdpSocket::Received* front = socket.front();
      if (front == nullptr || front->arrival > until) continue;
      if (oldest == nullptr || front->arrival < oldest->front()->arrival) oldest = &socket;
    }
    if (oldest == nullptr) return;
    const auto [arrival, bytes] = *oldest->front();
    take({bytes, static_cast<std::uint32_t>(bytes.size()), arrival + lead, arrival, false});
    oldest->pop();
  }
}

// A frame that comes to a socket after the start waits for the next call, since libpcap may by then have an older one.
void AfXdpInterface::read(const std::function<void(const Frame&)>& take) {
  if (!others_) return;
  const Duration start = steady_now();
  const Duration lead = lead_.measure();
  try {
    others_->read([&](const Frame& other) {
      read_sockets(other.arrival, lead, take);
      take(other);
    });
  } catch (const PortError&) {
    // What came before the interface went away is still handed over.
    read_sockets(start, lead, take);
    throw;
  }
  read_sockets(start, lead, take);
}

// The kernel checks this for libpcap, but would hand a driver any frame from AF_XDP.
bool AfXdpInterface::fits_mtu(ByteSpan frame) const {
  constexpr std::size_t kTypeAt = 12;
  constexpr std::size_t kTagSize = 4;
  if (frame.size() < ETH_HLEN) throw PortError(name_, "a frame is shorter than an Ethernet header");
  return frame.size() <= mtu_ + ETH_HLEN + (load_bits<0, 16>(&frame[kTypeAt]) == ETH_P_8021Q ? kTagSize : 0);
}

std::size_t AfXdpInterface::send(std::span<const ByteSpan> frames) {
  const auto unfit = std::ranges::find_if_not(frames, [this](ByteSpan frame) { return fits_mtu(frame); });
  if (!frames.empty() && unfit == frames.begin()) throw port_error::exceeds_mtu(name_, unfit->size());
  return sockets_.front().send({frames.begin(), unfit});
}

std::uint64_t AfXdpInterface::buffer_drops() const {
  std::uint64_t sum = others_ ? others_->buffer_drops() : 0;
  for (const XdpSocket& socket : sockets_) sum += socket.drops();
  return sum;
}

}  // namespace

std::unique_ptr<PacketInterface> open_af_xdp_interface(const std::string& name, const CaptureOptions& options) {
  return std::make_unique<AfXdpInterface>(name, options);
}

}  // namespace mrcheck
