#pragma once

#include "spec/judge/core/check_context.h"

namespace mrcheck {

// Checks that each frame has the length, the fixed field values and the traffic class that its opcode calls for
// (§6.2.2, §7.5.5). The frame alone decides these rules, so they hold at any capture point.
class FormatMonitor {
 public:
  explicit FormatMonitor(CheckContext& context) : context_(context) {}

  // An MRC frame that the judged device sent. False if it is too malformed for the other monitors.
  bool on_sent(const SeenFrame& seen);
  // Any other frame that the device sent in a run.
  void on_foreign(const SeenFrame& seen);

  // A write without optional headers in which on_sent() would find no fault. In a capture, such a write skips
  // on_sent(), so a new rule for writes belongs here too. This can be asked on any thread.
  static bool is_plain_write(const FrameView& frame, const FrameSummary& summary) {
    const BthView bth = summary.bth();
    return summary.has_whole_content() && !frame.has(Layer::kSrh) && !frame.has(Layer::kTseth) && bth.tver() == 0 &&
           bth.res() == 0 && frame.udp().checksum() == 0 && summary.udp_length == frame.datagram_size() &&
           summary.udp_length >= frame.overhead() + bth.pad() && summary.udp_length % 4 == 0;
  }
  // What on_sent() comes to for it, in a capture whose classes are not known.
  void on_plain_write() {
    context_.exercise(Req::WIRE_02);
    context_.exercise(Req::WIRE_03, 2);
    context_.exercise(Req::WIRE_05);
    context_.exercise(Req::WIRE_12);
    context_.exercise(Req::CONN_09);
  }

 private:
  bool check_length(const SeenFrame& seen);
  void check_reliability_bth(const SeenFrame& seen);
  void check_write(const SeenFrame& seen);
  void check_sack(const SeenFrame& seen);
  void check_nack(const SeenFrame& seen);
  void check_ack(const SeenFrame& seen);
  void check_endpoint_packet(const SeenFrame& seen);
  void check_own_stamp(const SeenFrame& seen, std::uint8_t ftype, std::string_view field);
  void check_reserved(const SeenFrame& seen, Layer layer);
  void check_srh(const SeenFrame& seen);
  void check_port(const SeenFrame& seen);
  void check_class(const SeenFrame& seen);

  CheckContext& context_;
};

}  // namespace mrcheck
