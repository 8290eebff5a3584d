#pragma once

#include "dut-adapters/reference/endpoint/design.h"
#include "traffic/clock/weak_handle.h"
#include "traffic/ports/callback_port.h"
#include "traffic/ports/compact_frame.h"
#include "traffic/ports/line.h"

namespace mrcheck::reference {

// Gives an endpoint ports and time: pipeline delays, a line rate, and the clock actions that drive it.
class Nic {
 public:
  // The clock, the endpoint and the design must outlive it.
  Nic(Clock& clock, endpoint::Endpoint& engine, const Design& design, std::size_t planes);
  Nic(const Nic&) = delete;
  Nic& operator=(const Nic&) = delete;

  std::vector<Port*> far_ends() { return pointers_to(links_); }
  void set_rate(std::size_t plane, std::uint64_t bits_per_second) { lines_[plane].set_rate(bits_per_second); }
  // For after a host call, which may have given the endpoint something to send.
  void wake() { wake_at(clock_.now()); }

 private:
  struct Incoming {
    endpoint::Arrival arrival;
    CompactFrame frame;
  };
  struct Leaving {
    std::size_t plane = 0;
    CompactFrame frame;
  };

  void accept(std::size_t plane, Bytes frame);
  void process_next();
  void emit_next();
  void on_wake();
  void pump();
  endpoint::PlaneMask free_planes(Time now) const;
  void wake_at(Time when);
  template <void (Nic::*kAction)()>
  void schedule(Time when);

  Clock& clock_;
  endpoint::Endpoint& engine_;
  const Design& design_;
  // For each plane: the tester's end of the link, and the NIC's transmitter.
  std::vector<CallbackPort> links_;
  std::vector<Line> lines_;
  std::deque<Incoming> ingress_;
  std::deque<Leaving> egress_;
  Time next_receive_;
  Time next_send_;
  // The wake-ups that are on the clock, which cannot cancel them. The earliest is last.
  std::vector<Time> wakes_;
  // So that actions on the clock that outlast the NIC do nothing.
  WeakHandles<Nic> handles_{*this};
};

}  // namespace mrcheck::reference
