// An output-queued switch that carries real frames. It has no clock: its owner says what time it is and wakes it.
#pragma once

#include <memory>

#include "traffic/fabric/prefetch_object.h"
#include "traffic/fabric/switch_forwarding.h"
#include "traffic/fabric/switch_queue.h"

namespace mrcheck {

// What surrounds one switch: its routes, its ports' settings, its cables and its timers.
class SwitchSite : public RoutingTable {
 public:
  // Asked once, when the port is first used.
  virtual PortSettings port_settings(PortNumber port) const = 0;
  // Called as the frame starts to leave. The link's delay is the site's to add.
  virtual void carry(PortNumber port, CompactFrame frame, Time last_bit) = 0;
  // Asks for Switch::wake(when, port). A port has at most one such request open, and an idle port needs none.
  virtual void wake_at(Time when, PortNumber port) = 0;
};

struct SwitchSettings {
  std::uint64_t seed = 0;  // also salts the ECMP hash
  IpAddress address;       // the source of ICMPv6 errors; zero sends none
  bool ecmp_avoids_dead_ports = true;
  // These outlive the switch.
  const Forwarder* forwarder = &Forwarder::standard();
  const QueuePolicy* queueing = &QueuePolicy::standard();
};

// Forwards each frame that it receives to a port's queue, and hands it to the site when the port is free.
class Switch {
 public:
  Switch(SwitchSite& site, const SwitchSettings& settings) : site_(site), settings_(settings) {}

  void receive(Time now, CompactFrame frame);
  void wake(Time now, PortNumber number);
  // Counts the frame as discarded, and sends the error, if any, to its source.
  void refuse(Time now, TransitFrame frame, const IcmpError& error);

  // Makes the port if it has not been used yet.
  EgressPort& port(PortNumber number) { return slot(number).egress; }
  // Null for a port that has not been used.
  const EgressPort* used_port(PortNumber number) const {
    return number < slots_.size() && slots_[number] ? &slots_[number]->egress : nullptr;
  }
  // A frame is about to be queued there.
  [[gnu::always_inline]] void prefetch_port(PortNumber number) const {
    if (number < slots_.size()) prefetch_object(slots_[number].get());
  }
  // The sum over all ports, but the greatest `deepest`.
  PortCounters totals() const;
  // Frames that never reached a port.
  std::uint64_t discarded() const { return discarded_; }

 private:
  struct Slot {
    bool awaits_wake = false;
    EgressPort egress;
  };

  Slot& slot(PortNumber number);
  PortNumber live_port(const Forwarding& decision) const;
  void enqueue(Time now, PortNumber number, TransitFrame& frame);
  void serve(Time now, PortNumber number, Slot& at);

  SwitchSite& site_;
  SwitchSettings settings_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::uint64_t discarded_ = 0;
};

}  // namespace mrcheck
