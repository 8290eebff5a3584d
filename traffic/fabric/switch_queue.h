// The queues of one egress port: classes, ECN marking, trimming and the link's rate. Time is only passed in.
#pragma once

#include <array>

#include "spec/base/random.h"
#include "spec/base/time.h"
#include "spec/host/network.h"
#include "traffic/fabric/switch_frame.h"

namespace mrcheck {

struct PortSettings {
  std::uint64_t bits_per_second = 100'000'000'000;
  std::uint32_t mtu = 9000;  // of an IP packet
  // Written into each frame, unless `mac` is zero.
  MacAddress mac;
  MacAddress neighbour;
  DscpMap dscp;

  std::uint32_t data_buffer = 256 * 1024;  // bytes
  std::uint32_t control_buffer = 256 * 1024;
  // No marks below ecn_min bytes of queued data, and all from ecn_max (§9.3.1).
  bool marks = true;
  std::uint32_t ecn_min = 32 * 1024;
  std::uint32_t ecn_max = 128 * 1024;

  bool trims = true;
  std::uint32_t trim_size = 0;  // of the frame; 0 keeps the headers through the place of the TSETH (§7.5.3)
  bool trim_corrects_ip_length = true;
  bool is_last_hop = false;  // so a trimmed packet gets DSCP_TRIMMED_LAST_HOP
};

struct PortCounters {
  std::uint64_t sent = 0;
  std::uint64_t marked = 0;
  std::uint64_t trimmed = 0;
  std::uint64_t overflowed = 0;
  std::uint32_t deepest = 0;  // the data queue, in bytes
};

// Served in strict priority. The standard policy leaves kMiddle empty (Table 7-8).
enum class TrafficClass : std::uint8_t { kHigh, kMiddle, kData };

// Classifies, trims and marks frames. It holds no state, so one serves any number of ports. A defect overrides one of
// its decisions.
class QueuePolicy {
 public:
  virtual ~QueuePolicy() = default;
  static const QueuePolicy& standard();

  virtual TrafficClass classify(const TransitFrame& frame, const PortSettings& port) const;
  // For a frame that its queue has no room for. False drops it.
  virtual bool trim(TransitFrame& frame, const PortSettings& port) const;
  // For data as it leaves, with `behind` bytes still queued. True if it marked.
  virtual bool mark(TransitFrame& frame, std::uint32_t behind, const PortSettings& port, Random& random) const;
};

// One port's queues and transmitter: offer() queues a frame, and depart() takes the next one to leave.
class EgressPort {
 public:
  struct Departure {
    CompactFrame frame;
    Time last_bit;
  };

  EgressPort(const PortSettings& settings, std::uint64_t seed, const QueuePolicy& policy = QueuePolicy::standard())
      : settings_(settings), policy_(policy), random_(seed) {}

  // Takes the frame's bytes, whole or trimmed. False if it is dropped.
  bool offer(TransitFrame& frame);
  bool is_empty() const { return frames_ == 0; }
  Time free_at() const { return free_at_; }
  // Needs a frame to be waiting, and `now` to be no earlier than free_at().
  Departure depart(Time now);

  // Changes apply from the next frame.
  PortSettings& settings() { return settings_; }
  const PortSettings& settings() const { return settings_; }
  const PortCounters& counters() const { return counters_; }

  bool is_up() const { return is_up_; }
  // Going down loses what is queued.
  void set_up(bool up);

 private:
  // Most queues never hold more than `first`. The others wait in a ring that only grows, so a steady flow allocates
  // nothing.
  struct Queue {
    CompactFrame first;
    std::vector<CompactFrame> slots;
    std::uint32_t head = 0;
    std::uint32_t count = 0;  // with the first
    std::uint32_t bytes = 0;

    void push(CompactFrame&& frame);
    CompactFrame pop();
  };

  bool admit(TransitFrame& frame);

  std::array<Queue, 3> queues_;
  std::uint32_t frames_ = 0;
  bool is_up_ = true;
  Time free_at_;
  double spare_nanoseconds_ = 0;  // what rounding has left over, so that small frames keep the rate
  PortSettings settings_;
  const QueuePolicy& policy_;
  Random random_;
  PortCounters counters_;
};

}  // namespace mrcheck
