#include "dut-adapters/exec/adapter_process.h"

#include <fmt/format.h>

#include <algorithm>

#include "dut-adapters/exec/remote_adapter.h"
#include "dut-adapters/exec/secrets.h"
#include "traffic/os/interrupt.h"
#include "traffic/os/wall_clock.h"

namespace mrcheck::exec {
namespace {

constexpr std::size_t kMaxNotes = 100;
constexpr std::size_t kMaxText = 1000;

void write_hello(JsonOut& out, const Options& options) {
  out.member("versions", std::vector{kProtocolVersion});
  out.member("mode", options.mode);
  std::vector framings{Framing::kBinary};
  if (options.mode == Mode::kLockStep) framings.push_back(Framing::kCompact);
  out.member("framings", framings);
  const JsonOut settings = out.key("settings").object();
  for (const auto& [name, json] : options.settings) settings.key(name).copy(JsonDocument(json));
  const JsonOut hooks = out.key("hooks").object();
  for (const auto& [name, command] : options.hooks) hooks.member(name, command);
}

Greeting read_greeting(const JsonIn& result) {
  if (result["version"].integer() != kProtocolVersion) {
    result["version"].fail(fmt::format("only version {} was offered", kProtocolVersion));
  }
  return result.as<Greeting>();
}

Framing read_framing(const JsonIn& result, Mode mode) {
  const auto named = result.find("framing");
  const Framing framing = named ? named->as<Framing>() : Framing::kText;
  if (framing == Framing::kCompact && mode != Mode::kLockStep) named->fail("compact is only for lock-step");
  return framing;
}

}  // namespace

Greeting AdapterProcess::greet() {
  Greeting greeting;
  connection_.emplace(options_);
  try {
    connection_->exchange({"hello", [&](JsonOut& out) { write_hello(out, options_); },
                           [&](const JsonIn& reply) {
                             greeting = read_greeting(reply["result"]);
                             connection_->use_framing(read_framing(reply["result"], options_.mode));
                           }});
  } catch (const Unsupported& error) {
    fail(fmt::format("turned 'hello' down: {}", error.what()));
  } catch (const Refused& error) {
    fail(fmt::format("turned 'hello' down: {}", error.what()));
  }
  return greeting;
}

void AdapterProcess::start() {
  if (connection_ && connection_->is_usable()) {
    // An agent that has had no case for a long time takes the link for lost, and leaves.
    if (options_.mode != Mode::kRealTime || !connection_->has_exited()) return;
    add_note({"Restarted between cases", "the adapter had exited"});
  }
  if (faults_in_a_row_ >= options_.give_up_after) {
    throw AdapterFault(fmt::format("not tried, after {} faults in a row; the last: {}", faults_in_a_row_, last_fault_));
  }
  try {
    Greeting greeting = greet();
    const std::vector<Note> notes = std::exchange(greeting.notes, {});
    if (!greeting_) greeting_ = greeting;
    for (const Note& note : notes) add_note(note);
  } catch (const AdapterFault& fault) {
    ++faults_in_a_row_;
    last_fault_ = fault.what();
    throw;
  }
}

void AdapterProcess::add_note(const Note& note) {
  const auto shown = [&](const std::string& text) { return mark_secrets(text, options_).substr(0, kMaxText); };
  const bool is_of_hook = note.name.starts_with("hook ");
  const Note cut{is_of_hook ? note.name.substr(0, kMaxText) : shown(note.name),
                 is_of_hook ? "it was run" : shown(note.value)};
  std::vector<Note>& notes = greeting_->notes;
  if (notes.size() < kMaxNotes && std::ranges::count(notes, cut) == 0) notes.push_back(cut);
}

DutInfo AdapterProcess::facts() {
  if (!greeting_) start();
  const auto cut = [](const std::string& text) { return text.substr(0, kMaxText); };
  const Identity& identity = greeting_->identity;
  DutInfo facts{cut(identity.vendor), cut(identity.model), cut(identity.firmware), cut(identity.serial),
                greeting_->simulated};
  for (const Note& note : greeting_->notes) facts.notes.emplace_back(note.name, note.value);
  return facts;
}

std::unique_ptr<EndpointAdapter> AdapterProcess::open(std::uint64_t seed) {
  begin(seed, nullptr);
  return std::make_unique<RemoteAdapter>(*this);
}

void AdapterProcess::begin(std::uint64_t seed, const std::function<void(Activity)>& take_activity) {
  start();
  case_deadline_ = steady_now() + options_.case_watchdog;
  try {
    exchange({"begin", [&](JsonOut& out) { out.key("seed").wide(seed); }, nullptr, take_activity});
  } catch (const Unsupported& error) {
    fail(fmt::format("cannot begin a case: {}", error.what()));
  } catch (const Refused& error) {
    fail(fmt::format("cannot begin a case: {}", error.what()));
  }
}

void AdapterProcess::exchange(const Request& request) {
  const bool was_usable = connection_->is_usable();
  try {
    connection_->exchange(request, case_deadline_);
  } catch (const AdapterFault& fault) {
    if (was_usable && connection_->was_late()) {
      ++faults_in_a_row_;
      last_fault_ = fault.what();
    }
    throw;
  }
}

// The case has its verdict by now, so a fault can only be noted.
// NOLINTNEXTLINE(bugprone-exception-escape): add_note() parses only the settings, which we wrote as JSON ourselves.
void AdapterProcess::end() noexcept {
  const CleanupScope cleanup;
  try {
    if (!connection_ || !connection_->is_usable()) return stop();
    case_deadline_ = Duration::max();
    exchange({"end", nullptr, [&](const JsonIn& reply) {
                if (const auto notes = reply.find("notes")) {
                  for (const JsonIn& note : notes->items()) add_note(note.as<Note>());
                }
              }});
    faults_in_a_row_ = 0;
  } catch (const std::exception& error) {
    add_note({"Restarted after a case", error.what()});
    stop();
  }
}

void add_new_notes(DutInfo& facts, const DutInfo& told) {
  for (const auto& note : told.notes) {
    if (std::ranges::count(facts.notes, note) == 0) facts.notes.push_back(note);
  }
}

}  // namespace mrcheck::exec
