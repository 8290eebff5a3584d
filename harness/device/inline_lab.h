// The parts of a device file's `lab` that put the tester between the device and a peer.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dut-adapters/api/inline_connection.h"
#include "harness/device/device_file.h"

namespace mrcheck {

inline constexpr std::string_view kReferenceInline = "reference-inline";
inline constexpr std::string_view kReferenceXdp = "reference-xdp";
inline constexpr std::string_view kInlineAdapter = "inline";
inline constexpr std::string_view kXdpAdapter = "xdp";

// All that decides which cases an in-line lab can run. The times of the two ends are those seen at the tester.
struct InlineLimits {
  DeviceTiming device;
  Duration peer_reaction{};
  // How long each end usually takes to reply.
  Duration device_turnaround{};
  Duration peer_turnaround{};
  // The length of `rtt` in a test.
  Duration round_trip{};
  // Of a device whose base RTT is fixed, if the file gives it.
  std::optional<Duration> target_delay;
  Duration host_call{};
  Duration shortest_hold{};
  // How many frames the tester's host can queue for one port, and how many its ring buffer can record.
  std::uint32_t queue = 0;
  std::uint64_t records = 0;
  // Unset, they are the device's.
  std::optional<Capabilities> peer_capabilities;
  // One clock stamps all ports, but a real host gets to each port's frames in its own time. A simulated one has none.
  std::optional<Duration> port_skew;
};

// The file's `lab: inline` and `lab: peer`. What is unset is measured.
struct InlineSettings {
  // The longest time between a NIC's port and the tester's time stamp, in either direction.
  Duration latency = 10us;
  std::optional<Duration> host_call;
  Duration shortest_hold = 10us;
  std::uint32_t queue = 1024;
  std::optional<Duration> round_trip;
  std::optional<Duration> target_delay;
  // At the NICs' own ports.
  std::optional<DeviceTiming> device;
  std::optional<Duration> peer_reaction;
  std::optional<Capabilities> peer_capabilities;
  std::size_t buffer_bytes = 64 << 20;
};

// The usual times of a lab, as seen at the tester.
struct InlineMeasures {
  Duration device_turnaround{};
  Duration peer_turnaround{};
  Duration host_call{};
};

// A lab with a peer.
struct InlineLab {
  InlineSettings settings;
  // In real time, these follow from calibration. Until then, no case runs in-line.
  InlineLimits limits;
  bool is_calibrated = false;
  // Why no case can run in-line, if that is so.
  std::string obstacle;
  // In real time, each case makes its own.
  std::shared_ptr<InlineConnection> connection;
  bool records_payloads = false;
  // Measuring the lab needs only replies, and not right ones.
  bool judges_peer = true;
};

// Reads `inline`, and those keys of `peer` that every lab has, over the defaults. `lab` may be empty.
InlineSettings read_inline_settings(const Node& lab, InlineSettings defaults);
InlineLimits derive_limits(const InlineSettings& settings, const InlineMeasures& measured,
                           std::optional<Duration> fixed_base_rtt);

// That of the reference device, if its base RTT is fixed.
std::optional<Duration> reference_target_delay(const Lab& lab);
// The lab of the reference device, in virtual time. The device's timing becomes that of a run with a software tester.
void connect_reference_inline(const Node& lab, DeviceFile& file);

// The file as a case in-line has it: the peer stands in the tester's place, and the times are those at the tester.
DeviceFile as_seen_inline(const DeviceFile& file, InlineLab lab);

// For the set-up table.
Pairs::value_type describe_limits(const InlineLimits& limits);

}  // namespace mrcheck
