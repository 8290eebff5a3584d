// A topology that carries frames. A switch or a link is made when the first frame needs it.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <unordered_map>

#include "spec/host/network.h"
#include "traffic/clock/clock.h"
#include "traffic/fabric/link_faults.h"
#include "traffic/ports/compact_frame.h"

namespace mrcheck::fabric {

// Sums over all the switches.
struct FabricCounters {
  // Frames that a switch took in.
  std::uint64_t hops = 0;
  std::size_t switches = 0;
  std::uint64_t marked = 0;
  std::uint64_t trimmed = 0;
  // Because a queue was full, or there was no route.
  std::uint64_t dropped = 0;
  std::uint32_t deepest_queue = 0;  // bytes
};

// A simulated fabric: attach NICs to it, and send frames from them.
// The clock must run no action once the fabric is gone.
class Clos {
 public:
  using Receiver = std::function<void(std::size_t plane, CompactFrame frame)>;

  Clos(Clock& clock, Topology topology, const DscpMap& dscp, std::uint64_t seed);
  ~Clos();
  Clos(const Clos&) = delete;
  Clos& operator=(const Clos&) = delete;

  const Topology& topology() const { return topology_; }

  // The addresses need not be those of the plan.
  void attach(NicNumber nic, const NetworkSettings& network, Receiver receiver);
  // The NIC must be attached. Frames that come faster than its link wait for it.
  void send(NicNumber nic, std::size_t plane, CompactFrame frame);
  // As the NIC sees it: 0 without carrier.
  std::uint64_t link_rate(NicNumber nic, std::size_t plane) const;

  // Gives the fault's place in faults().
  std::size_t inject(const LinkFault& fault);
  void repair(std::size_t fault);
  const std::vector<FaultHistory>& faults() const { return faults_.history(); }

  FabricCounters counters() const;

 private:
  class Site;
  struct Attachment;
  struct Wire;
  // A frame on a wire.
  struct Flight {
    CompactFrame frame;
    Wire* wire = nullptr;
    // Of a frame that was sent a little later, which mostly arrives a little later too. They may dangle, and are only
    // for prefetching.
    const Flight* later_flight = nullptr;
    const std::uint8_t* later_frame = nullptr;
    const Wire* later_wire = nullptr;
    const Site* later_site = nullptr;
  };

  Site& site(bool is_t1, std::uint32_t plane, std::uint32_t number);
  void carry(Wire& wire, CompactFrame frame, Time last_bit);
  void land(std::size_t flight);
  void refresh_wires();

  Clock& clock_;
  const Topology topology_;
  const DscpMap dscp_;
  const std::uint64_t seed_;
  const Duration round_trip_;
  LinkFaults faults_;
  std::map<std::uint32_t, std::unique_ptr<Site>> sites_;
  std::unordered_map<NicNumber, std::unique_ptr<Attachment>> nics_;
  std::map<IpAddress, NicNumber> unplanned_addresses_;
  std::vector<Flight> flights_;
  std::vector<std::size_t> free_flights_;
  std::array<std::size_t, 2> last_flights_{};  // the older first
  std::uint64_t hops_ = 0;
};

}  // namespace mrcheck::fabric
