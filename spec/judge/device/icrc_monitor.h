#pragma once

#include "spec/judge/core/check_context.h"
#include "spec/wire/icrc.h"

namespace mrcheck {

// Checks that a sender computes the iCRC correctly (§6.2.2.1). At the sender's own port, one bad iCRC proves a fault.
// Anywhere else the path may have damaged the frame, so the sender is blamed only if two or more frames are bad and
// none is good.
class IcrcMonitor {
 public:
  explicit IcrcMonitor(CheckContext& context) : context_(context) {}

  // For a frame with a stored iCRC. `own` says that no path lay between the sender and the point.
  void on_sent(const SeenFrame& seen, IcrcCheck check, bool own) {
    if (check.status != IcrcStatus::kOk) return on_bad(seen, own);
    count_good();
    if (!own && context_.sees_everything()) return;
    const FrameView& frame = seen.frame;
    context_.exercise(Req::WIRE_13);
    if (frame.has(Layer::kOuterIp)) context_.took(check.coverage.srv6, Req::WIRE_13, seen.at("icrc"));
    if (frame.neth() && nack_reason::is_trim(frame.neth().nack_reason()) &&
        frame.udp().length() != frame.datagram_size()) {
      context_.took(check.coverage.nack, Req::WIRE_13, seen.at("icrc"));
    }
  }

  // What on_sent() comes to for a good frame that comes to a judged device.
  void count_good() { ++good_; }
  // Before finish(). The other has seen only good frames of the same sender.
  void add(const IcrcMonitor& other) { good_ += other.good_; }

  void finish() {
    const bool senders_fault = good_ == 0 && bad_ >= 2;
    for (const Bad& bad : first_bad_) {
      if (senders_fault) {
        context_.breach(
            Req::WIRE_13, bad.where,
            "the iCRC is {:#010x}, expected {:#010x}; it is wrong in all {} checkable frames of this sender",
            bad.stored, bad.computed, bad_);
      } else {
        context_.findings().remark(
            Req::WIRE_13, bad.where,
            fmt::format("the iCRC is {:#010x}, expected {:#010x}; {} of this sender's {} checkable frames are bad, so "
                        "the path may be to blame",
                        bad.stored, bad.computed, bad_, good_ + bad_));
      }
    }
  }

 private:
  struct Bad {
    Where where;
    std::uint32_t stored;
    std::uint32_t computed;
  };

  [[gnu::cold, gnu::noinline]] void on_bad(const SeenFrame& seen, bool own) {
    const Bad bad{seen.at("icrc"), *stored_icrc(seen.frame), compute_icrc(seen.frame)};
    if (own) {
      context_.breach(Req::WIRE_13, bad.where, "the iCRC is {:#010x}, expected {:#010x}", bad.stored, bad.computed);
    } else if (++bad_ <= Findings::kListedForEachRequirement) {
      first_bad_.push_back(bad);
    }
  }

  CheckContext& context_;
  std::uint64_t good_ = 0;
  std::uint64_t bad_ = 0;
  std::vector<Bad> first_bad_;
};

}  // namespace mrcheck
