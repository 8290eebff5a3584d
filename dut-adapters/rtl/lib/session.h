#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dut-adapters/rtl/lib/host_memory.h"
#include "dut-adapters/rtl/lib/pipes.h"

namespace mrcheck::rtl {

// Turns mrcheck's requests into the steps of mrcheck_next(), and what the design hands back into replies. A request
// gives up to two steps: the advance to its time, and then the operation. Any call may throw, which fails the case.
class Session {
 public:
  // One plane's frames on their way into the design and out of it.
  struct Link {
    std::deque<std::string> arrived;
    std::size_t taken = 0;  // of the oldest
    std::string leaving;
  };

  Session(const std::string& vendor, const std::string& model);

  void set_limits(std::string capabilities, int planes, int max_mpr, int max_write_imm);
  int next();
  void fail(const std::string& cause);
  void close();

  std::uint64_t now() const { return now_; }
  void wake_at(std::uint64_t time);

  Link& link(int plane);
  void send(int plane);
  // Of the frame that has just arrived.
  int plane() const;

  const std::string& operation() const { return operation_; }
  // Null if it is absent.
  const Json* find(std::string_view path) const;
  const Json& argument(std::string_view path) const;
  std::uint64_t number(std::string_view path) const;
  void answer(Json result);
  void answer_error(Json error);
  void set_keys(std::uint32_t local_key, std::uint32_t remote_key);

  HostMemory& memory() { return case_.memory; }
  bool complete(std::uint32_t qpn, std::uint64_t work_id, Json completion);
  void add_event(std::uint32_t qpn, const std::string& kind);

 private:
  struct CompletionQueue {
    std::size_t slots = SIZE_MAX;
    std::size_t used = 0;
    bool has_overflowed = false;
  };
  struct Case {
    bool is_open = false;
    HostMemory memory;
    std::vector<Link> links;
    std::map<std::uint32_t, CompletionQueue> queues;
    Json completions = Json::array();
    Json events = Json::array();
  };

  struct Reply {
    std::optional<std::uint64_t> id;  // unset while no reply is owed
    bool awaits_answer = false;
    Json result;
    Json error;
    std::vector<std::uint64_t> wakes;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> frames;  // the plane and the length
    std::string frame_bytes;
  };

  // These are false at the end of the input.
  bool read_request();
  bool read_short_request(std::string_view line);
  bool read_long_request(std::string_view line);
  // Gives nothing if the design has no part in it.
  std::optional<int> carry_out();
  void register_memory();
  void compare_memory();
  Json take_completions();
  void send_reply();
  Json long_reply();
  void add_links_up_to(int plane);

  Pipes pipes_;
  Json hello_;
  Json limits_;
  Json request_;  // null if it was a short one
  std::string operation_;
  int plane_ = 0;
  std::string frame_;
  bool is_polled_ = false;
  Reply reply_;
  std::vector<std::uint64_t> numbers_;  // kept only for its memory
  bool awaits_operation_ = false;
  Framing framing_ = Framing::kText;
  std::uint64_t now_ = 0;
  Case case_;
};

}  // namespace mrcheck::rtl
