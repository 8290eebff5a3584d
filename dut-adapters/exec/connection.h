#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dut-adapters/exec/options.h"
#include "traffic/os/busy_wait.h"

namespace mrcheck::exec {

// One request to an adapter: how to write its arguments, and how to read its reply.
struct Request {
  std::string_view operation;
  std::function<void(JsonOut&)> write_arguments;
  // Is given a reply that has no error.
  std::function<void(const JsonIn&)> read_result;
  // Is given what any reply carries in lock-step, and first. It may throw JsonError.
  std::function<void(Activity)> take_activity;
  // Its member `bytes`, unless this is empty.
  ByteSpan bytes;
  // What follows the id in its short form, if it has one.
  std::span<const std::uint64_t> short_form;
  // Is called once the request is on its way.
  std::function<void()> meanwhile;
};

// One run of an adapter's command: it sends requests, reads replies, and explains what went wrong.
class Connection {
 public:
  // Starts the command, or throws AdapterFault.
  explicit Connection(const Options& options);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { end_process(options_.time_to_exit); }

  // Throws Unsupported or Refused as the reply says. After AdapterFault, the process has ended.
  // `case_deadline` is by steady_now().
  void exchange(const Request& request, Duration case_deadline = Duration::max());
  // Ends the process. `cause` follows the words "the adapter".
  [[noreturn]] void fail(const std::string& cause);

  // From the next message on.
  void use_framing(Framing framing) { framing_ = framing; }
  // The bytes that a member of the reply in hand stands for, in either framing.
  Bytes bytes_of(const JsonIn& member) const;

  // False also if an interrupt has left a request unanswered.
  bool is_usable() const { return fault_.empty() && !awaits_reply_; }
  bool has_exited() { return process_ && process_->wait({}); }
  bool was_late() const { return was_late_; }

 private:
  LineChannel& channel() { return process_ ? process_->channel() : opened_; }
  void end_process(Duration grace);
  std::string skip_banners();
  void render(const Request& request);
  void read_short_reply(const Request& request, const std::string& line);
  std::optional<Failure> read_reply(const Request& request, const std::string& line);
  [[noreturn]] void fail_late(const std::string& cause);
  [[noreturn]] void fail_case_watchdog();
  [[noreturn]] void explain(const ChannelError& error, std::string_view operation);

  const Options& options_;
  std::unique_ptr<Process> process_;  // null with Options::open_channel
  LineChannel opened_;
  std::uint64_t id_ = 0;
  std::string last_banner_;
  std::string fault_;
  std::string attached_;
  // These two are kept only for their memory.
  std::string message_;
  std::vector<std::uint64_t> numbers_;
  Framing framing_ = Framing::kText;
  BusyWait busy_wait_;
  bool awaits_reply_ = false;
  bool was_late_ = false;
};

}  // namespace mrcheck::exec
