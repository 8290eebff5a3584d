// What every monitor of an endpoint is given: the frame, and the state of the device that is judged.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "spec/judge/core/findings.h"
#include "spec/judge/core/frame_summary.h"
#include "spec/judge/core/judge_settings.h"
#include "spec/judge/core/turn.h"

namespace mrcheck {

// A format string that is checked at compile time against copies of these arguments.
template <class... Args>
using MessageFor = fmt::format_string<std::decay_t<const Args&>&...>;

// A PSN unwrapped onto a line, which has an order. Its low 24 bits are the PSN.
using Seq = std::int64_t;

// How many PSNs below cack a connection remembers, for duplicates and for SACKs that were overtaken. A smaller number
// never accuses wrongly, but it leaves more cases open.
inline constexpr Seq kFullHistory = 256;

constexpr Seq unwrap(Psn psn, Seq near) { return near + (psn - Psn(near)); }

// A FrameId in half the room, for the records that are kept of every packet.
class PackedFrameId {
 public:
  PackedFrameId() = default;
  PackedFrameId(FrameId id) : bits_(id.number << kCaptureBits | id.capture) {}
  operator FrameId() const {
    return {bits_ >> kCaptureBits, static_cast<std::uint32_t>(bits_ & low_bits(kCaptureBits))};
  }

 private:
  // More than a process can have files open.
  static constexpr unsigned kCaptureBits = 20;

  std::uint64_t bits_ = 0;
};

// A Duration in a message.
struct Elapsed {
  Duration value;
};

// An opcode's name in a message.
struct OpcodeName {
  std::uint8_t code;
};

// A decoded frame, with what the judge has worked out about it.
struct SeenFrame {
  const FrameView& frame;
  const FrameSummary& summary;
  const FrameEvent& event;
  bool intact = true;    // not shown to be damaged by its iCRC
  bool trimmed = false;  // by its length or its DSCP
  // It came to the device, too long after the previous frame for overrun to excuse its loss.
  bool paced = false;

  Time time() const { return event.time; }
  Where at(std::string_view field = {}) const { return {event.time, {event.id.number, event.id.capture}, field}; }
};

// What the monitors of one device share: what may be assumed about it, and where to report. check() counts a rule as
// exercised and reports it if it does not hold. exercise() and breach() do one of the two.
class CheckContext {
 public:
  CheckContext(const JudgeSettings& settings, Findings& findings)
      : settings_(settings), findings_(findings), exercised_(&findings.exercise_counts()) {}

  // Makes it one of several contexts of the device, each of which one thread uses at a time. `readings` is then a copy
  // of `shared` that may lag behind. That is safe, because options only ever get ruled out: what fits all those that
  // were open earlier also fits those that are open now. In any other case the context awaits its turn.
  void share(Turn& turn, ExerciseCounts& exercised, ReadingEvidence& shared);
  void await_turn() const {
    if (turn_ != nullptr) turn_->await();
  }

  const JudgeSettings& settings() const { return settings_; }
  Findings& findings() const {
    await_turn();
    return findings_;
  }
  // How many of the breaches that it has reported were listed as findings.
  std::size_t listed() const { return listed_; }
  bool in_run() const { return settings_.capture_point == CapturePoint::kRun; }
  bool sees_everything() const { return settings_.capture_point != CapturePoint::kAnywhere; }
  bool claims(Capability capability) const {
    return settings_.claims && settings_.claims->capabilities.has(capability);
  }
  // `attributes` is null in a capture.
  bool owes_trim_nacks(const QpAttributes* attributes) const {
    return claims(Capability::kTrimNack) && (attributes == nullptr || attributes->peer_trim_nack);
  }
  bool lacks(Capability capability) const { return settings_.claims && !claims(capability); }

  // When the device must have acted on something that reached it at `time`; never, if it has not said.
  Time reacted_by(Time time) const {
    return settings_.timing && !excuses_silence ? time + settings_.timing->reaction_time + settings_.port_skew : kNever;
  }
  // When the device must have acted on this frame. Never, if it may have dropped the frame: the frame came too soon
  // after another, or is damaged, or the capture cut off its iCRC.
  Time must_act_by(const SeenFrame& seen) const {
    return seen.paced && seen.intact && !seen.frame.is_cut() ? reacted_by(seen.time()) : kNever;
  }

  void exercise(Req requirement, std::uint64_t times = 1) { exercised_->times[index_of(requirement)] += times; }

  template <class... Args>
  [[gnu::always_inline]] void breach(Req requirement, const Where& where, MessageFor<Args...> message,
                                     const Args&... args) {
    record_values(requirement, copy_of(where), message, args...);
  }

  template <class... Args>
  [[gnu::always_inline]] bool check(Req requirement, bool holds, const Where& where, MessageFor<Args...> message,
                                    const Args&... args) {
    if (holds) [[likely]] {
      exercise(requirement);
    } else {
      record_values(requirement, copy_of(where), message, args...);
    }
    return holds;
  }

  // Records which option of a reading the device took, and reports a change of option. `fitting` has a bit for each
  // option that explains this event.
  [[gnu::always_inline]] void took(Reading reading, unsigned fitting, Req requirement, const Where& where) {
    if (!readings.is_explained(reading, fitting)) [[unlikely]]
      narrow(reading, fitting, requirement, copy_of(where));
  }
  template <class Option>
  [[gnu::always_inline]] void took(Option option, Req requirement, const Where& where) {
    took(reading_of(option), 1U << index_of(option), requirement, where);
  }
  template <class Option>
  void hint(Option option) {
    readings.hint(reading_of(option), index_of(option));
  }
  template <class Option>
  bool may_take(Option option) const {
    const Reading reading = reading_of(option);
    return (shared_ == nullptr || readings.is_settled(reading) ? readings : shared_readings())
        .allows(reading, index_of(option));
  }

  const MemoryRegistered* region_with_local_key(std::uint32_t key) const;
  const MemoryRegistered* region_with_remote_key(std::uint32_t key) const;

  ReadingEvidence readings;
  // Known only in a run.
  std::optional<NetworkSettings> network;
  std::vector<MemoryRegistered> regions;
  // The tester stalled, or an earlier finding explains why a reply seems to be missing.
  bool excuses_silence = false;
  // The times of frames include the tester's own varying delays.
  bool in_real_time = false;

 private:
  // Member by member, or g++ would build the original in memory before it knows whether the check holds.
  [[gnu::always_inline]] static Where copy_of(const Where& where) {
    return {Time(where.time.time_since_epoch()),
            {where.frame.number, where.frame.capture},
            {where.field.data(), where.field.size()}};
  }
  // These take values, so that a check which holds need not put its place and arguments in memory.
  template <class... Values>
  [[gnu::cold, gnu::noinline]] void record_values(Req requirement, Where where, MessageFor<Values...> message,
                                                  Values... values) {
    record(requirement, where, has_room_for(requirement) ? fmt::format(message, values...) : std::string());
  }
  bool has_room_for(Req requirement) const;
  void record(Req requirement, const Where& where, std::string message);
  [[gnu::cold]] void narrow(Reading reading, unsigned fitting, Req requirement, Where where);
  [[gnu::cold]] const ReadingEvidence& shared_readings() const;

  const JudgeSettings& settings_;
  Findings& findings_;
  ExerciseCounts* exercised_;
  Turn* turn_ = nullptr;
  ReadingEvidence* shared_ = nullptr;
  std::size_t listed_ = 0;
};

// Whether CheckContext::took made the finding.
bool is_change_of_reading(const Finding& finding);

// Lets a type with a to_string() be passed to a message, so that the text is made only on a breach.
struct ViaToString {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  template <class Value>
  static auto format(const Value& value, fmt::format_context& context) {
    return fmt::format_to(context.out(), "{}", to_string(value));
  }
};

inline std::string to_string(Elapsed elapsed) { return to_string(elapsed.value); }
inline std::string_view to_string(OpcodeName name) { return opcode::name(name.code); }
inline std::string to_string(FrameId id) { return fmt::format("frame {}", id.number); }

}  // namespace mrcheck

template <>
struct fmt::formatter<mrcheck::Psn> : mrcheck::ViaToString {};
template <>
struct fmt::formatter<mrcheck::Elapsed> : mrcheck::ViaToString {};
template <>
struct fmt::formatter<mrcheck::OpcodeName> : mrcheck::ViaToString {};
template <>
struct fmt::formatter<mrcheck::FrameId> : mrcheck::ViaToString {};
template <>
struct fmt::formatter<mrcheck::PackedFrameId> : mrcheck::ViaToString {};
template <>
struct fmt::formatter<mrcheck::IpAddress> : mrcheck::ViaToString {};
