// The messages of the adapter protocol that are not calls of an adapter. docs/adapter-protocol.md describes it.
#pragma once

#include <functional>

#include "dut-adapters/api/controller_adapter.h"
#include "spec/json/host_json.h"

namespace mrcheck::exec {

inline constexpr std::uint32_t kProtocolVersion = 1;
inline constexpr std::size_t kMaxLine = 4 << 20;
// With the binary framing, the bytes that may follow a line.
inline constexpr std::size_t kMaxAttached = 4 << 20;
// A longer read_memory is asked for in parts, so that each fits a line.
inline constexpr std::size_t kMaxRead = 1 << 20;
// As many as a Port Status Update can name.
inline constexpr std::size_t kMaxPlanes = 32;
inline constexpr Duration kLatestWake{(std::int64_t{1} << 53) - 1};

// In lock-step the frames and the time travel with the calls. In real time the frames are on the wire.
enum class Mode : std::uint8_t { kLockStep, kRealTime };

// Each includes what those before it allow.
enum class Framing : std::uint8_t { kText, kBinary, kCompact };

struct Identity {
  std::string vendor;
  std::string model;
  std::string firmware;
  std::string serial;
};

// For the report.
struct Note {
  std::string name;
  std::string value;

  bool operator==(const Note&) const = default;
};

// The answer to `hello`.
struct Greeting {
  Identity identity;
  bool simulated = false;
  std::vector<Note> notes;
  std::uint32_t version = kProtocolVersion;
};

struct PlaneFrame {
  std::size_t plane = 0;
  Bytes bytes;
};

// What any reply may carry in lock-step.
struct Activity {
  // They leave the device at the request's time.
  std::vector<PlaneFrame> frames;
  // Each draws one `wake` request.
  std::vector<Time> wakes;
  // One that is set stands for a poll, and so saves a round trip.
  std::optional<std::vector<Completion>> completions;
  std::optional<std::vector<AsyncEvent>> events;
};

// The `error` of a reply.
struct Failure {
  enum class Kind : std::uint8_t { kUnsupported, kRefused, kBroken };

  Kind kind = Kind::kBroken;
  std::string message;
  std::optional<std::string> error_name;  // of a refusal: "EINVAL"
  std::optional<std::size_t> needed;      // of TooLittleRoom
};

// What the protocol has no name for is EIO.
std::string_view errno_name(int number);
int errno_number(std::string_view name);

// As members() does, but `bytes_of` reads the frames' bytes, since they depend on the framing.
Activity read_activity(const JsonIn& reply, const std::function<Bytes(const JsonIn&)>& bytes_of);

void members(JsonMembers& member, Identity& identity);
void members(JsonMembers& member, Note& note);
void members(JsonMembers& member, Greeting& greeting);
void members(JsonMembers& member, PlaneFrame& frame);
void members(JsonMembers& member, Activity& activity);
void members(JsonMembers& member, Failure& failure);
constexpr auto json_names(Mode) { return name_list("lock-step", "real-time"); }
constexpr auto json_names(Framing) { return name_list("text", "binary", "compact"); }
constexpr auto json_names(Failure::Kind) { return name_list("unsupported", "refused", "broken"); }

}  // namespace mrcheck::exec
