#include "traffic/fabric/switch_queue.h"

#include <algorithm>
#include <cassert>

#include "spec/wire/frame_view.h"
#include "traffic/ports/line.h"

namespace mrcheck {
namespace {

std::size_t size_through_tseth(const Bytes& frame) {
  const FrameView view(frame);
  if (!view.has(Layer::kUdp)) return frame.size();
  return view.offset(Layer::kUdp) + Udp::kSize + Bth::kSize + Meth::kSize + Tseth::kSize;
}

}  // namespace

const QueuePolicy& QueuePolicy::standard() {
  static const QueuePolicy policy;
  return policy;
}

TrafficClass QueuePolicy::classify(const TransitFrame& frame, const PortSettings& port) const {
  const std::uint8_t dscp = frame.dscp();
  return dscp == port.dscp.control || port.dscp.is_trimmed(dscp) ? TrafficClass::kHigh : TrafficClass::kData;
}

bool QueuePolicy::trim(TransitFrame& frame, const PortSettings& port) const {
  if (frame.dscp() != port.dscp.trimmable && frame.dscp() != port.dscp.retransmit) return false;
  const std::size_t least = frame.ip_offset() + Ipv6::kSize + Ipv4::kSize;  // any IP header, with its options
  const std::size_t size = std::max(least, port.trim_size != 0 ? port.trim_size : size_through_tseth(frame.bytes()));
  if (size < frame.bytes().size()) {
    frame.bytes().resize(size);
    if (port.trim_corrects_ip_length) frame.correct_length();
  }
  frame.set_dscp(port.is_last_hop ? port.dscp.trimmed_last_hop : port.dscp.trimmed);
  return true;
}

bool QueuePolicy::mark(TransitFrame& frame, std::uint32_t behind, const PortSettings& port, Random& random) const {
  if (behind <= port.ecn_min || frame.ecn() == ecn::kNotCapable) return false;
  if (behind < port.ecn_max && random.below(port.ecn_max - port.ecn_min) >= behind - port.ecn_min) return false;
  frame.set_ecn(ecn::kCongested);
  return true;
}

void EgressPort::Queue::push(CompactFrame&& frame) {
  bytes += frame.size();
  if (count++ == 0) {
    first = std::move(frame);
    return;
  }
  const std::size_t in_ring = count - 2;
  if (in_ring == slots.size()) {
    std::rotate(slots.begin(), slots.begin() + head, slots.end());
    head = 0;
    slots.resize(std::max<std::size_t>(2, 2 * slots.size()));
  }
  slots[(head + in_ring) & (slots.size() - 1)] = std::move(frame);
}

CompactFrame EgressPort::Queue::pop() {
  CompactFrame frame = std::move(first);
  bytes -= frame.size();
  if (--count > 0) {
    first = std::move(slots[head]);
    head = (head + 1) & (slots.size() - 1);
  }
  return frame;
}

bool EgressPort::admit(TransitFrame& frame) {
  const TrafficClass which = policy_.classify(frame, settings_);
  Queue& queue = queues_[static_cast<std::size_t>(which)];
  const bool is_data = which == TrafficClass::kData;
  if (queue.bytes + frame.size() > (is_data ? settings_.data_buffer : settings_.control_buffer)) return false;
  queue.push(frame.take());
  ++frames_;
  if (is_data) counters_.deepest = std::max(counters_.deepest, queue.bytes);
  return true;
}

bool EgressPort::offer(TransitFrame& frame) {
  if (!is_up_) return false;
  if (settings_.mac.value != 0) frame.set_macs(settings_.mac, settings_.neighbour);
  if (admit(frame)) return true;
  frame.make_whole();
  if (settings_.trims && policy_.trim(frame, settings_)) {
    ++counters_.trimmed;
    if (admit(frame)) return true;
  }
  ++counters_.overflowed;
  return false;
}

EgressPort::Departure EgressPort::depart(Time now) {
  assert(!is_empty() && now >= free_at_);
  Queue& queue = *std::ranges::find_if(queues_, [](const Queue& one) { return one.count > 0; });
  Departure leaving{queue.pop()};
  --frames_;
  if (settings_.marks && &queue == &queues_.back()) {
    TransitFrame frame(leaving.frame.head, leaving.frame.end);
    if (policy_.mark(frame, queue.bytes, settings_, random_)) ++counters_.marked;
  }
  ++counters_.sent;
  const double exact = spare_nanoseconds_ + 8e9 * static_cast<double>(leaving.frame.size() + Line::kFraming) /
                                                static_cast<double>(settings_.bits_per_second);
  const Duration whole(static_cast<Duration::rep>(exact));
  spare_nanoseconds_ = exact - static_cast<double>(whole.count());
  leaving.last_bit = free_at_ = now + whole;
  return leaving;
}

void EgressPort::set_up(bool up) {
  is_up_ = up;
  if (up) return;
  queues_ = {};
  frames_ = 0;
}

}  // namespace mrcheck
