#include "spec/judge/endpoint/capture_assumptions.h"

#include <algorithm>

namespace mrcheck {
namespace {

using Needs = Assumption::Needs;

bool is_one_of(Req requirement, std::initializer_list<Req> list) { return std::ranges::count(list, requirement) > 0; }

bool is_silence(const Finding& finding) { return finding.where.frame.number == 0; }

Needs needs_of_request(Req requirement) {
  using enum Req;
  if (info(requirement).id.starts_with("SEG-") || is_one_of(requirement, {LOSS_06, WIRE_16})) return Needs::kNothing;
  return is_one_of(requirement, {LOSS_04, TS_04, ERR_10, NACK_06}) ? Needs::kOrder : Needs::kEveryFrame;
}

bool contradicts_itself(const SeenFrame& seen, const JudgeSettings& settings) {
  Findings scratch;
  CheckContext context(settings, scratch);
  check_sack_alone(context, seen, SackReport(seen.frame, 0));
  return !scratch.list().empty();
}

}  // namespace

template <class AssumptionOf>
void CaptureAssumptions::keep(std::vector<Finding> taken, AssumptionOf assumption_of) {
  // More breaches are counted than listed. Those that are not listed go with the first finding that is taken.
  std::map<Req, std::uint64_t> unlisted;
  for (const Finding& finding : taken) {
    const Req requirement = finding.requirement;
    const std::uint64_t listed = std::ranges::count(findings_.list(), requirement, &Finding::requirement);
    unlisted[requirement] += findings_.breaches(requirement) - listed;
    findings_.set_breaches(requirement, listed);
  }
  for (Finding& finding : taken) {
    const Req requirement = finding.requirement;
    const std::uint64_t count = 1 + std::exchange(unlisted[requirement], 0);
    Assumption assumption = assumption_of(finding);
    // A missing frame may have suggested the other option, at any time.
    if (is_change_of_reading(finding) && settings_.timing) assumption.since = Time::min();
    if (assumption.needs != Needs::kNothing) {
      conditional_.add(std::move(finding), assumption, count);
      continue;
    }
    findings_.breach(requirement, finding.where, std::move(finding.message));
    findings_.count_unlisted(requirement, count - 1);
  }
}

Time CaptureAssumptions::earliest_cause(const Connection& connection, const Finding& finding) const {
  const Time since = std::min(connection.checkpoints.accounted_until(), finding.where.time);
  if (since == Time::min()) return since;
  // A reply that is missing shows only after its deadline, and the device's own frames are held back by the skew.
  const Duration reaction = settings_.timing ? settings_.timing->reaction_time : Duration{};
  return since - 2 * (reaction + settings_.port_skew);
}

void CaptureAssumptions::on_request(std::size_t mark, const Connection& connection, bool fills_hole) {
  keep(findings_.take_findings_from(mark), [&](Finding& finding) {
    // A requester sends its PSNs in order, so a hole among them is a frame that the capture lacks.
    if (finding.requirement == Req::WIRE_14 && fills_hole) {
      finding.message += "; a frame missing from the capture would explain it";
      conditional_.note_sign_of_loss();
      return Assumption{.is_sign_of_loss = true};
    }
    return Assumption{needs_of_request(finding.requirement), earliest_cause(connection, finding)};
  });
}

bool CaptureAssumptions::on_feedback(std::size_t mark, Connection& connection, const SeenFrame& seen) {
  using enum Req;
  const auto stands_alone = [](const Finding& finding) {
    return is_one_of(finding.requirement, {ACK_04, MPR_02, MPR_04, SACK_10, SACK_11});
  };
  const auto is_about_received_psns = [](const Finding& finding) {
    return is_one_of(finding.requirement, {WIN_01, SACK_07, SACK_09, SACK_12});
  };
  const bool is_self_evident = seen.frame.seth() && contradicts_itself(seen, settings_);
  const Unseen unseen = is_self_evident ? Unseen::kNothing : connection.responder->unseen_in(seen);
  const bool is_sign = unseen != Unseen::kNothing;
  if (is_sign) conditional_.note_sign_of_loss();

  bool is_explained = false;
  bool has_wrong_count = false;
  std::vector<Finding> taken = findings_.take_findings_from(mark);
  std::erase_if(taken, [&](Finding& finding) {
    has_wrong_count = has_wrong_count || finding.where.field == "cc_state.rcvd_bytes";
    if (!is_sign || stands_alone(finding) || is_silence(finding)) return false;
    // If rcvd_bytes agrees, all the fields tell of the same packet, and one finding says it.
    if (std::exchange(is_explained, true)) return unseen == Unseen::kNamedAndCounted;
    finding.message += "; a frame missing from the capture would explain it";
    if (unseen == Unseen::kNamed) finding.message += ", unless rcvd_bytes is right to count no such packet";
    return false;
  });
  keep(std::move(taken), [&](const Finding& finding) {
    if (stands_alone(finding) || (is_self_evident && is_about_received_psns(finding)))
      return Assumption{Needs::kNothing};
    // With timing, a NACK that the capture lacks would explain why a packet is not held.
    const bool says_too_little = is_about_received_psns(finding) && !is_sign && !settings_.timing;
    return Assumption{says_too_little ? Needs::kOrder : Needs::kEveryFrame, earliest_cause(connection, finding),
                      is_sign || is_silence(finding)};
  });
  // One missing duplicate would put every later count out. A fresh start takes the count from the next SACK.
  return is_sign || (has_wrong_count && !std::exchange(connection.has_recounted, true));
}

// Endpoint operations have no sequence that would show how long ago a frame may have gone missing.
void CaptureAssumptions::on_endpoint_response(std::size_t mark) {
  keep(findings_.take_findings_from(mark), [](const Finding& finding) {
    const bool stands_alone = finding.requirement == Req::EP_01 || finding.where.field.starts_with("erth.");
    return Assumption{stands_alone ? Needs::kNothing : Needs::kEveryFrame, Time::min(), is_silence(finding)};
  });
}

}  // namespace mrcheck
