#pragma once

#include "spec/judge/core/check_context.h"

namespace mrcheck {

// Checks that a device puts the same P_Key in all its SACKs, NACKs and probes (§7.5.5.3). Table 7-11 says that this key
// is provisioned, but gives no value. So the connection's key, zero and any other fixed value all pass, and only a
// change is a fault. That can be seen only at the device.
class ControlKeyMonitor {
 public:
  // `first_key` is shared by all such monitors of the device.
  ControlKeyMonitor(CheckContext& context, std::optional<std::uint16_t>& first_key)
      : context_(context), first_key_(first_key) {}

  // `connection_key` is the P_Key of the connection's data, if known.
  void on_sent(const SeenFrame& seen, std::optional<std::uint16_t> connection_key) {
    const std::uint16_t key = seen.frame.bth().p_key();
    if (!connection_key || !context_.sees_everything()) return;
    if (!provisioned_) [[unlikely]] {
      context_.await_turn();
      provisioned_ = first_key_ = first_key_.value_or(key);
    }

    const bool same_as_before = key == *provisioned_;
    // The top bit is membership, in which the two ends of a connection may differ.
    const bool is_connection =
        key == *connection_key || ((key ^ *connection_key) == 0x8000 && (same_as_before || !context_.in_run()));
    const bool is_fixed = key != 0 && key == (context_.network ? context_.network->control_p_key : *provisioned_);
    // A bit for each option of the reading: the connection's key, zero, and a fixed key.
    const unsigned fitting = (is_connection ? 1 : 0) | (key == 0 ? 2 : 0) | (is_fixed ? 4 : 0);
    if (context_.check(Req::WIRE_15, fitting != 0 || same_as_before, seen.at("bth.p_key"),
                       "the P_Key is {:#06x}, after {:#06x} in an earlier reliability packet", key, *provisioned_)) {
      context_.took(Reading::kControlPKey, same_as_before && key != 0 ? fitting | 4 : fitting, Req::WIRE_15,
                    seen.at("bth.p_key"));
      if (is_connection) context_.hint(reading::ControlPKey::kConnection);
    }
  }

 private:
  CheckContext& context_;
  std::optional<std::uint16_t>& first_key_;
  std::optional<std::uint16_t> provisioned_;  // a copy, once it is known
};

}  // namespace mrcheck
