#pragma once

#include "traffic/clock/real_clock.h"
#include "traffic/ports/callback_port.h"
#include "traffic/ports/interface_set.h"
#include "traffic/ports/neighbours.h"

namespace mrcheck {

// The tester's ports on real interfaces. Each received frame becomes an action on the clock, at its time of arrival.
// Opening takes tens of milliseconds, so one set serves many clocks in turn. Any call may throw PortError.
class LivePorts {
 public:
  explicit LivePorts(const std::vector<PortLocation>& locations, const CaptureOptions& options = {});
  LivePorts(const LivePorts&) = delete;
  LivePorts& operator=(const LivePorts&) = delete;

  // Discards what has come so far. The ports may be used until that clock is gone, and then attached to another.
  void attach(RealClock& clock);
  // For a clock that goes on without them.
  void detach();
  std::vector<Port*> ports() { return pointers_to(links_); }
  // Frames then never leave closer together, even when the clock is catching up.
  void keep_apart(Duration gap) { gap_ = gap; }
  // The port answers neighbour queries for these, and ignores frames from this MAC, which a switch may flood back.
  void set_own_addresses(std::size_t port, OwnAddresses own) { own_.at(port) = std::move(own); }

  const PortLocation& location(std::size_t port) const { return set_.location(port); }
  InterfaceState state(std::size_t port) const { return set_.state(port); }
  const InterfaceReader& kernel() const { return set_.kernel(); }
  // Throws if the link of one of the first `count` ports is down.
  void require_links(std::size_t count = SIZE_MAX) const;
  PortKind kind() const { return kind_; }
  // Throws if GRO or LRO is on, and can act on MRC frames.
  void require_no_merging() const;
  bool has_hardware_stamps() const;
  // Since attach().
  bool has_sent() const { return has_sent_; }
  // Frames lost on this side, by a full buffer or queue or a card. Only a rise means anything.
  std::uint64_t drops() const { return lost_ + set_.drops(); }
  // Cards report their losses late. The first of these asks for what they know now, and the second waits until they
  // know of every loss up to the call. Both are slow, so another thread may call them while the clock runs.
  void refresh_drops() { set_.refresh_drops(); }
  void await_drops();

 private:
  void take(std::size_t port, Bytes bytes, const PacketInterface::Frame& captured);
  void transmit(std::size_t port, ByteSpan frame);

  PortKind kind_;
  InterfaceSet set_;
  std::vector<CallbackPort> links_;
  std::vector<std::optional<OwnAddresses>> own_;
  RealClock* clock_ = nullptr;
  std::uint64_t lost_ = 0;
  Duration gap_{};
  Duration last_sent_{};
  bool has_sent_ = false;
};

}  // namespace mrcheck
