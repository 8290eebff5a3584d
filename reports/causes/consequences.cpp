#include "reports/causes/consequences.h"

#include <algorithm>
#include <string>

namespace mrcheck {
namespace {

using enum Reach;

constexpr Consequence kConsequences[] = {
    // Lengths and layout: the peer misreads or refuses the packet.
    {"WIRE-04", "WIRE-02"},
    {"WIRE-07", "SEG-03 SEG-07", kAlsoApart},
    {"WIRE-13", "SEG-07"},
    {"WIRE-25", "WIRE-26", kAlsoApart},
    {"SEG-04", "WIRE-01", kEitherWay},
    {"SEG-04", "SEG-12 WIRE-03 WIRE-09 SEG-01", kAlsoApart},
    {"WIRE-01", "WIRE-03"},
    {"WIRE-01", "SEG-02 SEG-03 SEG-06", kInSameCases},
    // A setting that did not take effect breaks whatever relies on it.
    {"CONN-01", "SEG-01 SEG-06 ERR-13"},
    {"CONN-02", "WIN-07 WIN-10"},
    {"CONN-03", "CONN-02 WIN-02 WIN-03 WIN-07 WIN-10 SEG-08 SACK-12"},
    {"CONN-04", "CTL-02"},
    {"CONN-06", "TMR-11 SEG-07"},
    {"CONN-08", "EP-02 EP-13 SEG-08 SACK-02 SACK-03 SACK-04 SACK-05 PROBE-01 ACK-01 ERR-03"},
    {"DSCP-01", "DSCP-07 DSCP-08"},
    {"DSCP-03", "DSCP-07", kEitherWay},
    {"MPR-01", "MPR-02", kAlsoApart},
    {"TRIM-03", "TRIM-06 TRIM-02 WIN-01"},
    {"TMR-01", "TMR-02 TMR-04 TMR-05", kAlsoApart},
    // A request that had to be refused was executed, or was refused in the wrong way.
    {"ERR-03", "ERR-04", kEitherWay},
    {"ERR-01", "WIMM-01"},
    {"ERR-03", "WIMM-01 ERR-02 ERR-05 ERR-06 ERR-09"},
    {"ERR-04", "WIMM-01"},
    {"ERR-05", "WIMM-01"},
    {"ERR-06", "WIMM-01 WIMM-06"},
    {"ERR-18", "ERR-03 ERR-04 WIN-03"},
    // Messages and their completions.
    {"SEG-01", "SEG-02 SEG-03 SEG-06 WIRE-07", kAlsoApart},
    {"SEG-13", "SEG-02 LOSS-06"},
    {"SEG-08", "SEG-09 WIMM-01"},
    {"WIMM-01", "WIMM-02"},
    {"WIMM-03", "WIMM-01 WIMM-02 WIMM-06"},
    {"WIMM-05", "WIMM-03"},
    {"WIMM-06", "ERR-19"},
    {"WIN-06", "WIN-05", kEitherWay},
    // The way in which work fails is checked under each rule that makes it fail.
    {"ERR-10", "ERR-11", kAlsoApart},
    {"ERR-10", "ERR-21"},
    {"ERR-21", "ERR-10 ERR-14 TMR-06 NACK-05 NACK-06", kAlsoApart},
    {"SEG-07", "ERR-10 ERR-21", kAlsoApart},
    {"ERR-16", "ERR-10", kEitherWay},
    {"ERR-10", "NACK-06", kAlsoApart},
    {"TMR-06", "NACK-03 NACK-05 ERR-13", kAlsoApart},
    // Windows.
    {"WIN-01", "SACK-07 SACK-11 SACK-09"},
    {"WIN-02", "SEG-08 MPR-09 SACK-12 SACK-02"},
    {"WIN-05", "SACK-02 SACK-04"},
    {"WIN-03", "WIN-02 SEG-08"},
    {"WIN-08", "WIN-02 SEG-07 SEG-08 LOSS-07 ERR-10 ERR-09"},
    {"WIN-10", "WIN-07 MPR-03", kEitherWay},
    {"MPR-03", "MPR-01"},
    {"MPR-01", "WIN-10 MPR-03"},
    {"WIN-10", "MPR-01", kAlsoApart},
    {"WIN-07", "SEG-07"},
    {"MPR-06", "MPR-05", kAlsoApart},
    {"NACK-01", "WIN-02"},
    {"EV-14", "WIN-02 SACK-02 SACK-05 ACK-01 ERR-03 ERR-01"},
    // Feedback.
    {"ACK-01", "ERR-01 SEG-08"},
    {"ACK-02", "ACK-04"},
    {"ACK-02", "WIN-05", kInSameCases},
    {"SACK-08", "SACK-09", kInSameCases},
    {"SACK-13", "SACK-21"},
    {"SACK-16", "SACK-03"},
    {"PROBE-05", "SACK-09", kEitherWay},
    {"PROBE-05", "SACK-12", kEitherWay},
    {"PROBE-05", "SACK-15", kEitherWay},
    {"PROBE-05", "SACK-16", kEitherWay},
    {"PROBE-01", "SACK-07"},
    {"PROBE-04", "SACK-22"},
    {"SACK-19", "EV-11 SACK-02 SACK-04 ACK-01 PROBE-01"},
    {"TRIM-01", "SEG-08"},
    {"TRIM-06",
     "SACK-09 SACK-12 SACK-13 SACK-21 SACK-22 WIN-01 SACK-07 ACK-04 SEG-08 WIMM-01 WIMM-02 WIMM-03 PROBE-05"},
    {"TS-06", "TS-03 TS-05", kAlsoApart},
    {"TS-05", "TS-02 TS-03", kAlsoApart},
    {"EP-04", "EP-02"},
    // Timers and retries.
    {"TMR-02", "TMR-04 TMR-05 LOSS-07"},
    {"TMR-05", "TMR-06", kAlsoApart},
    {"TMR-11", "EV-08 TMR-01 TMR-02 TMR-05 TMR-06 NACK-05 TMR-07 TMR-10 SEG-07 NACK-03 NACK-04", kAlsoApart},
    {"TMR-10", "TMR-11 TMR-07 NACK-03 NACK-04 NACK-05", kAlsoApart},
    {"TMR-06", "TMR-10", kAlsoApart},
    {"LOSS-03", "TMR-02"},
    {"PROBE-08", "TMR-05 TMR-06 TMR-10 LOSS-07 CC-18"},
    {"NACK-03", "NACK-04 NACK-05 SEG-07 CC-04"},
    {"NACK-04", "NACK-05 TMR-08", kAlsoApart},
    {"TRIM-08", "NACK-04 EV-05", kAlsoApart},
    {"CC-19", "NACK-03 NACK-05"},
    // Paths.
    {"EV-01", "EV-04 EV-20 NACK-08 CTL-05 CTL-13 CTL-19", kAlsoApart},
    {"EV-01", "EV-02 CTL-07", kInSameCases},
    {"EV-02", "EV-05 EV-07 EV-09 CTL-05 CTL-07 CTL-13 CTL-19", kAlsoApart},
    {"EV-03", "EV-07 EV-11 CTL-13", kAlsoApart},
    {"EV-07", "EV-09", kAlsoApart},
    {"EV-06", "EV-09 EV-16"},
    {"EV-08", "EV-09 EV-16 CTL-09", kAlsoApart},
    {"PROBE-09", "EV-08 EV-09 EV-10 EV-16 CTL-09"},
    {"EV-09", "EV-10 CLAIM-01", kAlsoApart},
    {"EV-13", "EV-01 EV-18 EV-20 NACK-08"},
    {"EV-20", "EV-01 EV-18 NACK-08", kAlsoApart},
    {"EV-01", "EV-10"},
    {"EV-13", "EV-10"},
    {"EV-18", "EV-10"},
    {"EV-20", "EV-10"},
    {"EV-15", "CTL-07", kAlsoApart},
    {"CTL-01", "CTL-14"},
    {"CTL-09", "CTL-10 CTL-17 CTL-18"},
    {"CTL-03", "CTL-15"},
    {"CTL-08", "CTL-03 CTL-13"},
    {"CC-01", "CLAIM-01"},
    // Congestion.
    {"CC-21", "CC-06", kEitherWay},
    {"CC-21", "CC-22 CC-23", kEitherWay},
    {"CC-21", "CC-07 CC-11 CC-15 CC-24", kAlsoApart},
    {"CC-05", "CC-15 CC-22 CC-24", kAlsoApart},
    {"CC-22", "CC-05", kAlsoApart},
    {"CC-07", "CC-22 CC-10", kAlsoApart},
    {"CC-10", "LOSS-08", kAlsoApart},
    {"CC-14", "CC-23 LOSS-08"},
    {"CC-17", "CC-18"},
    {"CC-17", "CC-07 CC-10 CC-11 CC-21 CC-23 LOSS-08", kInSameCases},
    {"CC-22", "CC-24", kEitherWay},
    {"CC-18", "CC-23", kAlsoApart},
    {"TS-04", "CC-21"},
    {"TS-08", "CC-21 CC-15 CC-24", kAlsoApart},
    {"LOSS-07", "CC-05 CC-06 CC-21 CC-23 CC-24", kAlsoApart},
    // Switches.
    {"ROUTE-01", "USID-01 USID-02 USID-03 USID-04 SRH-02 SRH-01 DECAP-01 DECAP-02 DECAP-03"},
    {"USID-01", "USID-02 USID-03 USID-04", kAlsoApart},
    {"USID-03", "USID-04 DECAP-03 SRH-01 SRH-02"},
    {"USID-03", "LINK-01", kInSameCases},
    {"SRH-01", "SRH-02 SRH-05"},
    {"ICMP-02", "ICMP-03 ICMP-04"},
    {"ICMP-06", "ROUTE-01"},
    {"KEEP-04", "STRIM-01 QOS-01"},
    {"ECMP-02", "ECMP-03"},
    {"ECN-01", "ECN-05 STRIM-01", kAlsoApart},
    {"ECN-04", "ECN-06"},
    {"QOS-01", "QOS-02"},
    {"STRIM-03", "KEEP-01"},
    {"STRIM-05", "STRIM-06"},
    {"STRIM-09", "ROUTE-01"},
};

bool lists(const Consequence& row, std::string_view rule) {
  return (" " + std::string(row.others) + " ").find(" " + std::string(rule) + " ") != std::string::npos;
}

}  // namespace

std::span<const Consequence> all_consequences() { return kConsequences; }

std::optional<Reach> link_between(std::string_view rule, std::string_view other) {
  const auto* found = std::ranges::find_if(kConsequences, [&](const Consequence& row) {
    return (row.rule == rule && lists(row, other)) || (row.link == kEitherWay && row.rule == other && lists(row, rule));
  });
  return found == std::end(kConsequences) ? std::nullopt : std::optional(found->link);
}

bool is_narrower_of_a_pair(std::string_view rule) {
  return std::ranges::any_of(kConsequences,
                             [&](const Consequence& row) { return row.link == kEitherWay && row.rule == rule; });
}

bool is_about_form(std::string_view rule) { return rule.starts_with("WIRE-") || rule.starts_with("DSCP-"); }

}  // namespace mrcheck
