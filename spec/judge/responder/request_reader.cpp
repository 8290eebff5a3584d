#include "spec/judge/responder/receive_model.h"

namespace mrcheck {
namespace {

constexpr std::uint32_t kLargestMessage = 1U << 31;

void make_fatal(Arrival& arrival, Req rule, std::uint8_t code) {
  arrival.request_class = RequestClass::kFatal;
  arrival.rule = rule;
  arrival.syndrome = code;
}

// As in RC: the same partition, of which at least one end is a full member.
bool keys_match(std::uint16_t one, std::uint16_t other) {
  return ((one ^ other) & 0x7fff) == 0 && ((one | other) & 0x8000) != 0;
}

bool passes_header_validation(const SeenFrame& seen, const QpAttributes* attributes) {
  const BthView bth = seen.summary.bth();
  if (!seen.intact || bth.tver() != 0) return false;
  // A probe's key is the provisioned one, whatever that is.
  return attributes == nullptr || seen.frame.kind() == PacketKind::kProbe || keys_match(bth.p_key(), attributes->p_key);
}

// Whether a probe has the key that the device file says the device uses.
bool has_control_key(BthView bth, const CheckContext& context, const QpAttributes* attributes) {
  if (attributes == nullptr) return true;
  const Readings& readings = context.settings().claims->readings;
  if (readings.is(reading::ControlPKey::kConnection)) return keys_match(bth.p_key(), attributes->p_key);
  return bth.p_key() == (readings.is(reading::ControlPKey::kZero) ? 0 : context.network->control_p_key);
}

bool payload_fits_opcode(std::uint8_t code, std::size_t size, const QpAttributes* attributes) {
  const std::uint32_t pmtu = attributes != nullptr ? attributes->pmtu : kLargestPmtu;
  if (opcode::is_only(code)) return size <= pmtu;
  if (opcode::ends_message(code)) return size >= 1 && size <= pmtu;
  return attributes != nullptr ? size == pmtu : size % 256 == 0 && size > 0;
}

// The requirement that a write's sizes break, if any.
std::optional<Req> size_fault(const WriteContent& write, const QpAttributes* attributes) {
  if (!payload_fits_opcode(write.opcode, write.size, attributes) || write.dmalen > kLargestMessage) return Req::ERR_05;
  if (opcode::is_only(write.opcode) ? write.size != write.dmalen : write.size > write.dmalen) return Req::ERR_06;
  return std::nullopt;
}

bool lengths_agree(const SeenFrame& seen) {
  return !seen.frame.is_runt() && seen.summary.udp_length == seen.frame.datagram_size();
}

void validate_write(Arrival& arrival, const SeenFrame& seen, const CheckContext& context,
                    const QpAttributes* attributes) {
  const RethView reth = seen.frame.reth();
  const std::uint8_t code = seen.summary.bth().opcode();
  const std::size_t size = seen.summary.content.size;
  if (const std::optional<Req> rule = size_fault(seen.summary.content, attributes))
    return make_fatal(arrival, *rule, syndrome::kInvalidRequest);
  // IBTA does not validate the key of an empty write.
  if (attributes == nullptr || reth.dmalen() == 0) return;

  // A responder that compares the packets of a message may object to the difference first.
  const std::uint8_t expected = opcode::starts_message(code) ? syndrome::kRemoteAccess : 0;
  const MemoryRegistered* target = context.region_with_remote_key(reth.r_key());
  if (target == nullptr || !target->region.remote_write) return make_fatal(arrival, Req::ERR_03, expected);
  if (!target->region.contains(reth.va(), size)) return make_fatal(arrival, Req::ERR_04, expected);
  arrival.message_overruns = opcode::starts_message(code) && !target->region.contains(reth.va(), reth.dmalen());
}

// The requirement that says to ignore whatever is odd about a probe (Table 7-11, §7.4.6).
Req probe_rule(BthView bth) {
  if (bth.pad() != 0) return Req::WIRE_06;
  if (bth.se() != 0 || bth.m() != 0) return Req::SACK_20;
  if (bth.var_res() != 0 || bth.inv_res() != 0) return Req::WIRE_11;
  return bth.psn() != 0 ? Req::PROBE_03 : Req::PROBE_01;
}

}  // namespace

void describe_request(Arrival& arrival, const SeenFrame& seen, const CheckContext& context) {
  const FrameSummary& summary = seen.summary;
  const std::uint8_t code = summary.bth().opcode();
  const auto& dscp = context.settings().dscp;
  arrival.time = seen.time();
  arrival.frame = seen.event.id;
  arrival.entropy = summary.entropy;
  arrival.outer_label = summary.outer_label;
  arrival.udp_length = summary.udp_length;
  arrival.stamp = summary.stamp;
  arrival.ack_request = summary.bth().a() != 0;
  arrival.rtx = summary.rtx;
  arrival.marked = summary.marked;
  arrival.last_hop = dscp && seen.frame.dscp() == dscp->trimmed_last_hop;
  arrival.continues_message = seen.frame.kind() == PacketKind::kWrite && seen.intact && !opcode::starts_message(code);
  arrival.ends_message = opcode::ends_message(code);
  arrival.empty = summary.is_empty;
  arrival.wrapped = seen.frame.has(Layer::kOuterIp);
  arrival.must_handle = context.must_act_by(seen) != kNever;
}

bool is_valid_write(const SeenFrame& seen) {
  return passes_header_validation(seen, nullptr) && lengths_agree(seen) && !size_fault(seen.summary.content, nullptr);
}

void classify_request(Arrival& arrival, const SeenFrame& seen, const CheckContext& context,
                      const QpAttributes* attributes) {
  const FrameView& frame = seen.frame;
  const BthView bth = seen.summary.bth();
  const auto& dscp = context.settings().dscp;
  if (!passes_header_validation(seen, attributes)) {
    arrival.request_class = RequestClass::kInvalid;
    arrival.rule = Req::ERR_01;
  } else if (frame.kind() == PacketKind::kProbe) {
    arrival.request_class = RequestClass::kProbe;
    arrival.rule = probe_rule(bth);
    arrival.probe_psn = frame.psn();
    arrival.must_handle =
        arrival.must_handle && !seen.trimmed && frame.has_all_headers() && has_control_key(bth, context, attributes);
  } else if (seen.trimmed) {
    arrival.request_class = RequestClass::kTrimmed;
    arrival.rule = Req::TRIM_06;
    // Table 7-7 makes the code point for the last hop optional.
    arrival.must_handle =
        arrival.must_handle && dscp &&
        (frame.dscp() == dscp->trimmed || (arrival.last_hop && !context.lacks(Capability::kTrimLastHop)));
  } else if (frame.protocol() == Protocol::kRoce) {
    arrival.request_class = RequestClass::kPlainRc;
    arrival.rule = Req::ERR_02;
  } else if (frame.kind() == PacketKind::kUndefined) {
    make_fatal(arrival, Req::ERR_02, syndrome::kInvalidRequest);
  } else if (!lengths_agree(seen)) {
    // A header violation or a length error, so silence and a NAK are both right.
    make_fatal(arrival, Req::ERR_05, 0);
    arrival.must_handle = false;
  } else if (seen.summary.has_all_headers) {
    validate_write(arrival, seen, context, attributes);
  } else {
    arrival.must_handle = false;
  }
}

}  // namespace mrcheck
