// What a judge has found.
#pragma once

#include <array>
#include <bit>
#include <map>
#include <string>
#include <vector>

#include "spec/data/catalogue.h"
#include "spec/judge/core/event.h"

namespace mrcheck {

// The place of a finding. Silence and host events have no frame.
struct Where {
  Time time;
  FrameId frame;
  std::string_view field;  // a string literal
};

// One breach of a requirement, or one remark on it.
struct Finding {
  Req requirement{};
  Where where;
  std::string message;
};

// A `may` that was not taken up is only worth a remark.
inline bool is_fault(const Finding& finding) { return info(finding.requirement).level != Level::kMay; }

// Which options of each reading fit what one device did, as bit masks.
class ReadingEvidence {
 public:
  // False if none of the options that are still open fits; they then stay open.
  bool narrow(Reading reading, unsigned fitting) {
    std::uint8_t& ruled_out = ruled_out_[index_of(reading)];
    if ((fitting & ~ruled_out) == 0) return false;
    ruled_out |= ~fitting;
    return true;
  }
  // Whether narrow() would succeed and change nothing.
  bool is_explained(Reading reading, unsigned fitting) const {
    return (fitting | ruled_out_[index_of(reading)]) == 0xff;
  }
  // For behaviour that points to an option without ruling out the others.
  void hint(Reading reading, std::size_t option) { hinted_[index_of(reading)] |= 1U << option; }
  // The readings on which the two contradict each other.
  std::vector<Reading> merge(const ReadingEvidence& other);

  bool allows(Reading reading, std::size_t option) const { return (ruled_out_[index_of(reading)] >> option & 1) == 0; }
  // Only one option is left, so nothing can change any more.
  bool is_settled(Reading reading) const { return std::has_single_bit(0xffU ^ ruled_out_[index_of(reading)]); }
  // Empty if the question never came up.
  std::vector<std::size_t> seen(Reading reading) const;

 private:
  std::array<std::uint8_t, kReadingCount> ruled_out_{};
  std::array<std::uint8_t, kReadingCount> hinted_{};
};

// How often each requirement was exercised.
struct ExerciseCounts {
  std::array<std::uint64_t, kReqCount> times{};
};

// How often each requirement was exercised and broken. Only the first few breaches of each are listed.
class Findings {
 public:
  static constexpr std::uint64_t kListedForEachRequirement = 5;

  void exercise(Req requirement, std::uint64_t times = 1) { exercised_.times[index_of(requirement)] += times; }
  ExerciseCounts& exercise_counts() { return exercised_; }
  void breach(Req requirement, const Where& where, std::string message);
  // Worth a remark, but the device may not be to blame.
  void remark(Req requirement, const Where& where, std::string message);
  // Something that keeps a pass from being trusted.
  void doubt(std::string cause);
  // The device has shown a legal design in which the situation that the requirement governs does not occur.
  void rule_out(Req requirement, std::string_view design) { ruled_out_.try_emplace(requirement, design); }
  // Takes back all but the first `count` findings, and no longer counts them as breaches.
  std::vector<Finding> take_findings_from(std::size_t count);
  void count_unlisted(Req requirement, std::uint64_t breaches) { breaches_[index_of(requirement)] += breaches; }
  // From now on, only these count.
  void set_breaches(Req requirement, std::uint64_t breaches) { breaches_[index_of(requirement)] = breaches; }
  // For findings that were stored, once the listed ones are back.
  void set_counts(Req requirement, std::uint64_t exercised, std::uint64_t breaches) {
    exercised_.times[index_of(requirement)] = exercised;
    breaches_[index_of(requirement)] = breaches;
  }

  std::uint64_t exercised(Req requirement) const { return exercised_.times[index_of(requirement)]; }
  std::uint64_t breaches(Req requirement) const { return breaches_[index_of(requirement)]; }
  const std::vector<Finding>& list() const { return findings_; }
  const std::vector<Finding>& remarks() const { return remarks_; }
  const std::map<Req, std::string>& ruled_out() const { return ruled_out_; }
  const std::string& first_doubt() const { return first_doubt_; }
  // When a `must` first broke.
  Time first_failure() const { return first_failure_; }

 private:
  ExerciseCounts exercised_;
  std::array<std::uint64_t, kReqCount> breaches_{};
  std::array<std::uint64_t, kReqCount> remark_counts_{};
  std::vector<Finding> findings_;
  std::vector<Finding> remarks_;
  std::map<Req, std::string> ruled_out_;
  std::string first_doubt_;
  Time first_failure_ = kNever;
};

}  // namespace mrcheck
