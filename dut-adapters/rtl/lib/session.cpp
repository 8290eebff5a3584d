#include "dut-adapters/rtl/lib/session.h"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "dut-adapters/exec/short_message.h"
#include "dut-adapters/rtl/lib/mrcheck.h"

namespace mrcheck::rtl {
namespace {

// JSON numbers lose bits from 2^53.
std::string wide(std::uint64_t number) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), number, 16).ptr);
}

std::optional<std::uint64_t> parse_number(std::string text) {
  if (text == "true" || text == "false") return text == "true";
  const bool is_mac = std::erase(text, ':') == 5;
  const bool has_prefix = text.starts_with("0x");
  const char* end = text.data() + text.size();
  std::uint64_t number = 0;
  const auto read = std::from_chars(text.data() + (has_prefix ? 2 : 0), end, number, is_mac || has_prefix ? 16 : 10);
  return read.ec == std::errc{} && read.ptr == end ? std::optional(number) : std::nullopt;
}

std::string from_digits(const std::string& digits) {
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  return bytes;
}

}  // namespace

Session::Session(const std::string& vendor, const std::string& model) {
  if (!read_request() || operation_ != "hello") throw std::runtime_error("mrcheck did not say hello");
  hello_ = request_;
  answer({{"version", 1}, {"simulated", true}, {"identity", {{"vendor", vendor}, {"model", model}}}});
  const Json offered = hello_.value("framings", Json::array());
  for (const auto& [name, framing] : {std::pair("binary", Framing::kBinary), {"compact", Framing::kCompact}}) {
    if (std::find(offered.begin(), offered.end(), name) == offered.end()) continue;
    framing_ = framing;
    reply_.result["framing"] = name;
  }
  if (hello_.value("mode", "") != "lock-step") fail("libmrcheck needs 'mode: lock-step' in the device file");
}

void Session::set_limits(std::string capabilities, int planes, int max_mpr, int max_write_imm) {
  limits_ = {
      {"capabilities", Json::array()}, {"planes", planes}, {"max_mpr", max_mpr}, {"max_write_imm", max_write_imm}};
  std::ranges::replace(capabilities, ',', ' ');
  std::istringstream names(capabilities);
  for (std::string name; names >> name;) limits_["capabilities"].push_back(name);
}

bool Session::read_request() {
  const auto line = pipes_.read_line();
  return line && (line->starts_with('[') ? read_short_request(*line) : read_long_request(*line));
}

// The id, the time and `polling`. A frame adds its plane and its length.
bool Session::read_short_request(std::string_view line) {
  if (!exec::parse_short_message(line, numbers_) || (numbers_.size() != 3 && numbers_.size() != 5))
    throw std::runtime_error("mrcheck sent a short request that is not well formed");
  request_ = nullptr;
  now_ = numbers_[1];
  is_polled_ = numbers_[2] != 0;
  operation_ = numbers_.size() == 3 ? "wake" : "deliver";
  if (numbers_.size() == 5) {
    const auto bytes = pipes_.read_bytes(numbers_[4]);
    if (!bytes) return false;
    plane_ = static_cast<int>(numbers_[3]);
    frame_ = *bytes;
  }
  reply_.id = numbers_[0];
  return true;
}

bool Session::read_long_request(std::string_view line) {
  request_ = Json::parse(line);
  const auto attached = pipes_.read_bytes(request_.value("attached", std::size_t{0}));
  if (!attached) return false;
  reply_.id = request_.at("id").get<std::uint64_t>();
  now_ = request_.contains("now_ns") ? number("now_ns") : now_;
  is_polled_ = request_.value("polling", false);
  operation_ = request_.at("op");
  if (operation_ == "deliver") {
    const Json& bytes = request_.at("bytes");
    plane_ = static_cast<int>(number("plane"));
    frame_ = bytes.is_array() ? std::string(attached->substr(bytes.at(0), bytes.at(1))) : from_digits(bytes);
  }
  return true;
}

int Session::next() {
  while (reply_.id) {
    if (std::exchange(awaits_operation_, false)) {
      if (const auto step = carry_out()) return *step;
    }
    send_reply();
    const std::uint64_t before = now_;
    if (!read_request()) break;
    awaits_operation_ = true;
    if (now_ > before || operation_ == "wake") return MRCHECK_ADVANCE;
  }
  return MRCHECK_CLOSED;
}

std::optional<int> Session::carry_out() {
  if (operation_ == "wake") return std::nullopt;
  if (operation_ == "deliver") {
    link(plane_).arrived.push_back(std::exchange(frame_, {}));
    return MRCHECK_FRAME;
  }
  if (operation_ == "begin" || operation_ == "end") {
    case_ = {.is_open = operation_ == "begin"};
    now_ = 0;
    return case_.is_open ? MRCHECK_BEGIN : MRCHECK_END;
  }
  if (operation_ == "limits") {
    if (limits_.is_null()) throw std::runtime_error("the simulation did not call mrcheck_set_limits");
    answer(limits_);
  } else if (operation_ == "read_memory") {
    answer(pipes_.attach(case_.memory.read(number("address"), number("length"))));
  } else if (operation_ == "compare_memory") {
    compare_memory();
  } else if (operation_ == "poll_completions") {
    answer(take_completions());
  } else if (operation_ == "poll_events") {
    answer(std::exchange(case_.events, Json::array()));
  } else {
    reply_.awaits_answer = true;
    if (operation_ == "register_memory" || operation_ == "register_memory_at") register_memory();
    return MRCHECK_CALL;
  }
  return std::nullopt;
}

void Session::register_memory() {
  const std::size_t index = case_.memory.region_count();
  const auto wanted = find("address") != nullptr ? std::optional(number("address")) : std::nullopt;
  const std::uint64_t address = case_.memory.add_region(wanted, number("length"), number("fill_seed"));
  operation_ = "register_memory";
  request_["region"] = {{"index", index},
                        {"address", wide(address)},
                        {"length", number("length")},
                        {"remote_write", argument("remote_write")},
                        {"guard", HostMemory::kGuard}};
  set_keys(0x4c310000 + index, 0x92d70000 + index);
}

void Session::set_keys(std::uint32_t local_key, std::uint32_t remote_key) {
  if (operation_ != "register_memory") throw std::runtime_error("keys can be set only during register_memory");
  request_["region"]["local_key"] = local_key;
  request_["region"]["remote_key"] = remote_key;
  answer(nullptr);
}

void Session::compare_memory() {
  // With its members' names, and in the longer framing.
  constexpr std::size_t kBytesOfEntry = 64;
  const std::vector<HostMemory::Run> runs = case_.memory.changes(number("address"));
  std::size_t size = 0;
  for (const HostMemory::Run& run : runs) size += run.bytes.size() + 2 * kBytesOfEntry;
  if (size + reply_.frame_bytes.size() > pipes_.room())
    return answer_error({{"kind", "unsupported"}, {"message", "too much has changed"}});
  Json list = Json::array();
  for (const HostMemory::Run& run : runs)
    list.push_back({{"address", wide(run.address)}, {"length", run.length}, {"bytes", pipes_.attach(run.bytes)}});
  answer(std::move(list));
}

void Session::send_reply() {
  if (reply_.awaits_answer)
    answer_error({{"kind", "unsupported"}, {"message", "the simulation does not answer " + operation_}});
  if (pipes_.framing() == Framing::kCompact && reply_.result.is_null() && reply_.error.is_null() &&
      case_.events.empty() && case_.completions.empty()) {
    numbers_.assign(1, reply_.wakes.size());
    numbers_.insert(numbers_.end(), reply_.wakes.begin(), reply_.wakes.end());
    for (const auto& [plane, length] : reply_.frames) numbers_.insert(numbers_.end(), {plane, length});
    pipes_.write_short(*reply_.id, numbers_, reply_.frame_bytes);
  } else {
    pipes_.write(long_reply());
  }
  reply_.id.reset();
  reply_.wakes.clear();
  reply_.frames.clear();
  reply_.frame_bytes.clear();
  pipes_.use_framing(framing_);
}

Json Session::long_reply() {
  Json reply;
  reply["id"] = *reply_.id;
  if (!reply_.result.is_null()) reply["result"] = std::exchange(reply_.result, nullptr);
  if (!reply_.error.is_null()) reply["error"] = std::exchange(reply_.error, nullptr);
  if (!reply_.wakes.empty()) reply["wake_ns"] = reply_.wakes;
  std::string_view bytes = reply_.frame_bytes;
  for (const auto& [plane, length] : reply_.frames) {
    Json& frame = reply["frames"].emplace_back();
    frame["plane"] = plane;
    frame["bytes"] = pipes_.attach(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  if (case_.is_open) {
    // These save mrcheck a round trip for each poll.
    reply["events"] = std::exchange(case_.events, Json::array());
    if (is_polled_ || case_.completions.empty()) reply["completions"] = take_completions();
  }
  return reply;
}

void Session::fail(const std::string& cause) {
  if (!reply_.id) return;
  // The frames that the design had sent before still count.
  answer_error(
      {{"kind", "broken"}, {"message", case_.is_open ? cause + ", by " + std::to_string(now_) + " ns" : cause}});
  send_reply();
}

void Session::close() { fail("the simulation ended early, as it does after $finish"); }

void Session::wake_at(std::uint64_t time) {
  if (case_.is_open && reply_.id) reply_.wakes.push_back(std::max(time, now_));
}

Session::Link& Session::link(int plane) {
  if (static_cast<std::size_t>(plane) >= case_.links.size()) add_links_up_to(plane);
  return case_.links[plane];
}

void Session::add_links_up_to(int plane) {
  if (plane < 0 || plane >= 32) throw std::runtime_error("there is no plane " + std::to_string(plane));
  case_.links.resize(plane + 1);
}

int Session::plane() const { return operation_ == "deliver" ? plane_ : static_cast<int>(number("plane")); }

void Session::send(int plane) {
  std::string& frame = link(plane).leaving;
  if (frame.empty()) throw std::runtime_error("the design sent a frame of no bytes");
  if (case_.is_open && reply_.id) {
    reply_.frames.emplace_back(plane, frame.size());
    reply_.frame_bytes += frame;
  }
  frame.clear();
}

const Json* Session::find(std::string_view path) const {
  const bool is_setting = path.starts_with("settings.") && !request_.contains("settings");
  const Json* value = is_setting ? &hello_ : &request_;
  for (std::size_t start = 0; start <= path.size();) {
    const std::string key(path.substr(start, path.find('.', start) - start));
    start += key.size() + 1;
    if (const auto index = value->is_array() ? parse_number(key) : std::nullopt; index && *index < value->size()) {
      value = &(*value)[*index];
    } else if (value->contains(key)) {
      value = &(*value)[key];
    } else {
      return nullptr;
    }
  }
  return value->is_null() ? nullptr : value;
}

const Json& Session::argument(std::string_view path) const {
  const Json* value = find(path);
  if (value == nullptr) throw std::runtime_error("the simulation asked for " + std::string(path) + ", which is absent");
  return *value;
}

std::uint64_t Session::number(std::string_view path) const {
  const Json& value = argument(path);
  if (value.is_number_integer()) return value.get<std::uint64_t>();
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (value.is_array()) return value.size();
  if (const auto parsed = value.is_string() ? parse_number(value.get<std::string>()) : std::nullopt) return *parsed;
  throw std::runtime_error(std::string(path) + " is not a whole number");
}

void Session::answer(Json result) {
  reply_.awaits_answer = false;
  reply_.error = nullptr;
  if (operation_ == "create_qp" && result.is_number_unsigned())
    case_.queues[result.get<std::uint32_t>()] = {.slots = number("completion_slots")};
  reply_.result = operation_ == "register_memory" ? request_["region"] : std::move(result);
}

void Session::answer_error(Json error) {
  reply_.awaits_answer = false;
  reply_.result = nullptr;
  reply_.error = std::move(error);
}

bool Session::complete(std::uint32_t qpn, std::uint64_t work_id, Json completion) {
  CompletionQueue& queue = case_.queues[qpn];
  if (queue.used == queue.slots) {
    if (!std::exchange(queue.has_overflowed, true)) add_event(qpn, "cq_overflow");
    return false;
  }
  ++queue.used;
  completion["qpn"] = qpn;
  completion["work_id"] = wide(work_id);
  case_.completions.push_back(std::move(completion));
  return true;
}

Json Session::take_completions() {
  for (const Json& completion : case_.completions) case_.queues[completion["qpn"]].used = 0;
  return std::exchange(case_.completions, Json::array());
}

void Session::add_event(std::uint32_t qpn, const std::string& kind) {
  case_.events.push_back({{"qpn", qpn}, {"kind", kind}});
}

}  // namespace mrcheck::rtl
