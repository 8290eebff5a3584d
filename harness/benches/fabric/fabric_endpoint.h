// One endpoint in a fabric.
#pragma once

#include <array>
#include <map>

#include "harness/benches/fabric/deferred_judge.h"
#include "harness/driver/endpoint_driver.h"
#include "traffic/fabric/address_plan.h"
#include "traffic/fabric/clos.h"

namespace mrcheck::fabric {

class Flow;

// Where an endpoint is in the fabric, and what is known of its device.
struct EndpointSettings {
  NicNumber nic = 0;
  NetworkSettings network;
  Claims claims;
  DeviceTiming timing;
  Duration port_skew{};
  std::optional<Duration> fixed_base_rtt;
  // The judge allows a reply this much beyond the reaction time.
  Duration wait_for_port{};
  // The shortest time between two polls of its completions.
  Duration poll_interval{};
  bool is_judged = false;
  bool keeps_events = false;
};

// A QP's paths, as the device and the judge know them. Empty for a device that picks its own.
struct Paths {
  std::optional<ProfileId> id;
  std::optional<EvProfile> profile;
};

// A driver whose device is plugged into one NIC's links. It shows the frames on those links to its own judge and to its
// flows, and tells the device when a link changes.
class FabricEndpoint : public EndpointDriver {
 public:
  // The device has a port for each of the fabric's planes.
  FabricEndpoint(Clock& clock, Clos& clos, Device device, EndpointSettings settings, SharedJudging& judging,
                 std::uint64_t seed);

  const EndpointSettings& settings() const { return settings_; }
  NicNumber nic() const { return settings_.nic; }
  bool is_judged() const { return judge_ != nullptr; }
  // Whether its judge has seen it break a must.
  bool has_failed() { return judge_ && judge_->findings().first_failure() != kNever; }
  bool owes_endpoint_response() const { return judge_ && endpoint_requests_ > 0 && claims(Capability::kEndpointOps); }
  // In real time, tells the judge whether the tester has kept up so far.
  void timing_checkpoint();
  // Nothing may be recorded afterwards. Needs a judge.
  EndpointOutcome finish_judging() { return judge_->finish(clock_.now()); }

  // Configures the device and plugs it in.
  void set_up();
  // `flow` hears of the QP's completions and frames. This adds the profiles and agree_with() to the attributes.
  void connect(Qpn qpn, QpAttributes attributes, FabricEndpoint& peer, const Via& via, const CcProfile& congestion,
               Flow& flow);
  // The profile of a connected QP.
  const std::optional<EvProfile>& ev_profile(Qpn qpn) const { return qps_.at(qpn).paths->profile; }

  // Tells the device of each link whose rate or carrier has changed.
  void follow_links();
  // Polls the device if it may have news, and does what its host software would do about its links.
  void service();
  void read_qp_states();
  void check_memory();

 private:
  struct Qp {
    Flow* flow = nullptr;
    const Paths* paths = nullptr;
  };

  // What a frame's QPN led to.
  struct RecentFlow {
    Qpn qpn = 0;
    Flow* flow = nullptr;
  };

  // These are null if there is none.
  Flow* flow_of_own_qp(Qpn qpn);
  Flow* flow_towards(const IpAddress& peer, Qpn qpn);
  const Paths& paths_to(const FabricEndpoint& peer, const Via& via);
  std::optional<ProfileId> cc_profile_for(const CcProfile& congestion);
  std::size_t finding_count() { return judge_ ? judge_->findings().list().size() : 0; }
  FrameView view_of(const Bytes& frame) const;
  void tap(const FrameView& frame, const OmittedEnd& end, std::size_t plane, Direction direction);
  void from_device(Bytes frame, std::size_t plane);
  void to_device(CompactFrame arrived, std::size_t plane);
  void tell_link_rate(std::size_t plane, std::uint64_t rate);
  void announce_ports();

  Clock& clock_;
  Clos& clos_;
  const EndpointSettings settings_;
  const std::uint64_t seed_;
  std::unique_ptr<DeferredJudge> judge_;
  std::int64_t endpoint_requests_ = 0;  // that it has not answered

  // These spare most frames a search through memory that has left the processor's cache.
  std::array<RecentFlow, 2> recent_own_;
  RecentFlow recent_sent_;
  IpAddress recent_peer_;

  std::unordered_map<Qpn, Qp> qps_;
  // By the peer's address and QPN, which is all that a write names.
  std::map<std::pair<IpAddress, Qpn>, Flow*> sending_;
  std::map<NicNumber, FabricEndpoint*> peers_;
  std::map<NicNumber, Paths> paths_;
  std::vector<std::unique_ptr<Paths>> narrowed_paths_;
  std::map<std::pair<Duration, std::uint32_t>, std::optional<ProfileId>> cc_profiles_;

  Time last_arrival_ = Time::min();
  Time last_poll_;
  Time last_full_poll_;
  std::vector<std::uint64_t> link_rates_;
  std::uint32_t planes_up_ = 0;
  std::uint32_t planes_announced_ = 0;
  Time next_announcement_;
};

}  // namespace mrcheck::fabric
