// What the monitors of a switch work on, and where they report.
#pragma once

#include <fmt/format.h>

#include <map>

#include "spec/judge/core/findings.h"
#include "spec/judge/switch/event.h"
#include "spec/judge/switch/prediction.h"

namespace mrcheck {

// A frame's place in the order in which all frames were seen. The monitors reason from that order and hardly from time,
// which a busy tester gets wrong.
using TurnNumber = std::size_t;
inline constexpr TurnNumber kNoTurn = SIZE_MAX;

// A packet as it entered or left the switch.
struct SeenPacket {
  TurnNumber turn = 0;
  Time time;
  FrameId id;
  std::uint16_t port = kUnknownPort;
  MacAddress addressee;  // zero if the capture has no Ethernet headers
  IpPacket packet;

  // The rest serve captures only.
  MacAddress sender;
  std::uint16_t capture_port = 0;
  // If not 0: the wire size that the capture recorded, which was too short for the packet's IP length. Either a mirror
  // cut the frame without saying so, or a switch trimmed it. `packet` has the size that its header states.
  std::size_t recorded_size = 0;

  Where at(std::string_view field = {}) const { return {time, id, field}; }
  std::size_t frame_size() const { return packet.link_size() + packet.wire_size(); }
};

struct LinkStates {
  std::uint64_t down = 0;       // a bit for each port
  std::uint64_t unsettled = 0;  // down, or up again and not yet seen to forward
  unsigned changes = 0;
};

// One packet's way through a switch: how it came, what should become of it, and what was seen to.
struct Transit {
  SeenPacket in;
  Prediction expected;
  LinkStates links;  // as it came
  std::optional<SeenPacket> out;
  std::optional<SeenPacket> duplicate;
  std::optional<SeenPacket> error;  // the ICMPv6 error about it
  bool trimmed = false;
  // How often a capture shows it entering and leaving.
  unsigned entries = 1;
  unsigned exits = 0;
  // In a capture: it had reached its queue by then, on the clock of its egress port.
  Time queued_by;
  // The capture would have shown whatever became of it.
  bool is_watched = true;

  // The switch had dealt with it by then, because it or a later frame from its port had come out.
  TurnNumber handled_by = kNoTurn;
  // A frame that was sent after handled_by had come out too. What is seen later still was inside at handled_by.
  TurnNumber settled_by = kNoTurn;
  // It did not come out, and later frames did on each of its ports.
  bool is_lost = false;
  // The most that its egress port can have held so far, in bytes of buffer; SIZE_MAX if that is not known.
  std::size_t max_queued = SIZE_MAX;

  bool should_pass() const { return expected.action == Prediction::Action::kForward && (out || !expected.may_vanish); }
  // Of its ports.
  std::uint64_t port_mask() const {
    std::uint64_t mask = 0;
    for (const std::uint16_t port : expected.ports) mask |= std::uint64_t{1} << port;
    return mask;
  }
  bool meets_bad_link() const { return (port_mask() & links.unsettled) != 0; }
  bool was_marked() const { return out && out->packet.ecn() == ecn::kCongested && expected.ecn != ecn::kCongested; }
};

// The frames that are judged together, in the order in which they came.
struct Transits {
  const SwitchConfig& config;
  std::vector<Transit> all;
  // Nothing entered or left unseen.
  bool is_complete = false;
  // They come from a lab's capture, and not from the tester's own ports.
  bool is_capture = false;
  UdpPorts mrc_ports;

  const QueueConfig* queue_of(std::uint16_t port) const {
    return port < config.ports.size() && config.ports[port].queue ? &*config.ports[port].queue : nullptr;
  }
};

// Why a rule does not pass although nothing broke it.
struct Reservation {
  std::string cause;
  bool is_doubt = false;  // the switch may well have broken it, so the capture as a whole does not pass either
};
using Reservations = std::map<Req, Reservation>;

// Where the monitors report. Without `findings` it only counts, so a pairing can be tried out.
class CheckReporter {
 public:
  explicit CheckReporter(Findings* findings = nullptr, Reservations* reservations = nullptr)
      : findings_(findings), reservations_(reservations) {}

  void exercise(Req rule) {
    if (findings_ != nullptr) findings_->exercise(rule);
  }
  template <class... Args>
  void breach(Req rule, const Where& where, fmt::format_string<const Args&...> message, const Args&... args) {
    ++breaches_;
    exercise(rule);
    if (findings_ != nullptr) findings_->breach(rule, where, fmt::format(message, args...));
  }
  template <class... Args>
  bool check(Req rule, bool holds, const Where& where, fmt::format_string<const Args&...> message,
             const Args&... args) {
    holds ? exercise(rule) : breach(rule, where, message, args...);
    return holds;
  }

  // The capture cannot show whether a packet kept to the rule.
  void withhold(Req rule, std::string_view cause) {
    if (reservations_ != nullptr && !reservations_->contains(rule)) (*reservations_)[rule] = {std::string(cause)};
  }
  void doubt(Req rule, const std::string& cause) {
    if (findings_ != nullptr) findings_->doubt(cause);
    if (reservations_ != nullptr && !(*reservations_)[rule].is_doubt) (*reservations_)[rule] = {cause, true};
  }

  std::size_t breaches() const { return breaches_; }
  Findings& findings() const { return *findings_; }

 private:
  Findings* findings_;
  Reservations* reservations_;
  std::size_t breaches_ = 0;
};

// "port 1", or "one of ports 1 and 2"
std::string ports_in_words(const std::vector<std::uint16_t>& ports);

}  // namespace mrcheck
