// Rules that one frame settles by itself: lengths, fixed values, checksums and classes (§6.2.2, §7.5.5).
#pragma once

#include "spec/model/subject.h"

namespace mrcheck {

class FormatMonitor {
 public:
  explicit FormatMonitor(Subject& subject) : subject_(subject) {}

  // An MRC frame that the subject sent. False if it is too malformed for the other monitors.
  bool on_sent(const Seen& seen);
  // Any other frame that the device sent in a run.
  void on_foreign(const Seen& seen);

  // A write without optional headers in which on_sent() would find no fault. This can be asked on any thread.
  static bool is_plain_write(const FrameView& frame, const Gist& gist) {
    const BthView bth = gist.bth();
    return gist.has_whole_content() && !frame.has(Layer::kSrh) && !frame.has(Layer::kTseth) && bth.tver() == 0 &&
           bth.res() == 0 && gist.udp_checksum == 0 && gist.udp_length == gist.datagram_size &&
           gist.datagram_size >= gist.overhead + bth.pad() && gist.datagram_size % 4 == 0;
  }
  // What on_sent() comes to for it, in a capture whose classes are not known.
  static void on_plain_write(Ledger& ledger) {
    ledger.exercise(Req::WIRE_02);
    ledger.exercise(Req::WIRE_03, 2);
    ledger.exercise(Req::WIRE_05);
    ledger.exercise(Req::WIRE_12);
    ledger.exercise(Req::CONN_09);
  }

 private:
  bool check_length(const Seen& seen);
  void check_reliability_bth(const Seen& seen);
  void check_write(const Seen& seen);
  void check_sack(const Seen& seen);
  void check_nack(const Seen& seen);
  void check_ack(const Seen& seen);
  void check_reserved(const Seen& seen, Layer layer);
  void check_srh(const Seen& seen);
  void check_port(const Seen& seen);
  void check_class(const Seen& seen);

  Subject& subject_;
};

}  // namespace mrcheck
