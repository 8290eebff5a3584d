#pragma once

#include "dut-adapters/api/dut_connection.h"
#include "dut-adapters/exec/connection.h"

namespace mrcheck::exec {

// An adapter for a whole run: started when first needed, and again after a fault. It serves one case at a time.
// All but end() may throw AdapterFault. It is not for several threads at once.
class AdapterProcess {
 public:
  explicit AdapterProcess(Options options) : options_(std::move(options)) {}
  AdapterProcess(const AdapterProcess&) = delete;
  AdapterProcess& operator=(const AdapterProcess&) = delete;

  // From the first `hello`, with the notes that have come since.
  DutInfo facts();
  // Begins a case. Destroying the adapter, which must come before this object's end, ends it.
  std::unique_ptr<EndpointAdapter> open(std::uint64_t seed);
  // Between cases: the next one starts the command anew.
  void stop() { connection_.reset(); }
  bool has_greeted() const { return greeting_.has_value(); }

  // For RemoteAdapter.
  void begin(std::uint64_t seed, const std::function<void(Activity)>& take_activity);
  void exchange(const Request& request);
  Bytes bytes_of(const JsonIn& member) const { return connection_->bytes_of(member); }
  [[noreturn]] void fail(const std::string& cause) { connection_->fail(cause); }
  void end() noexcept;

 private:
  void start();
  Greeting greet();
  void add_note(const Note& note);

  const Options options_;
  std::optional<Connection> connection_;
  std::optional<Greeting> greeting_;
  Duration case_deadline_{};
  // The faults in a row that cost a start or a watchdog's time.
  unsigned faults_in_a_row_ = 0;
  std::string last_fault_;
};

// Adds what another copy of the adapter has noted.
void add_new_notes(DutInfo& facts, const DutInfo& told);

}  // namespace mrcheck::exec
