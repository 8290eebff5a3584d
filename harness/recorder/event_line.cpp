// Every message causes up to five events, and a tree of JSON values for each would take a tenth of a scenario's time.
// So the usual forms of those are printed directly. A test holds each of them to json_text().
#include "harness/recorder/event_line.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cstdint>
#include <variant>

#include "harness/recorder/event_json.h"
#include "spec/base/private_text.h"
#include "spec/data/catalogue.h"

namespace mrcheck {
namespace {

// Any other is written as a string.
bool is_plain_number(Time time) { return time >= Time{} && time < Time(Duration(std::int64_t{1} << 53)); }

// These give an empty line for an unusual event. The bindings make a member that is added a compile error here.
template <class Event>
std::string usual_line(std::int64_t /*time*/, const Event& /*event*/) {
  return {};
}

std::string usual_line(std::int64_t time, const WritePosted& event) {
  const auto& [qpn, request] = event;
  const auto& [id, local_address, local_key, remote_address, remote_key, length, immediate] = request;
  return fmt::format(FMT_COMPILE(R"({{"event":"write_posted","time_ns":{},"qpn":{},"request":{{"work_id":"0x{:x}",)"
                                 R"("local_address":"0x{:x}","local_key":{},"remote_address":"0x{:x}",)"
                                 R"("remote_key":{},"length":{}{}{}}}}})"),
                     time, qpn, id, local_address, local_key, remote_address, remote_key, length,
                     immediate ? R"(,"immediate":)" : "", immediate ? fmt::to_string(*immediate) : "");
}

std::string usual_line(std::int64_t time, const ReceivePosted& event) {
  const auto& [qpn, id] = event;
  if (!id) return {};
  return fmt::format(FMT_COMPILE(R"({{"event":"receive_posted","time_ns":{},"qpn":{},"work_id":"0x{:x}"}})"), time, qpn,
                     *id);
}

std::string usual_line(std::int64_t time, const Completion& event) {
  const auto& [qpn, queue, id, status, immediate, length, has_length] = event;
  if (!has_length) return {};
  return fmt::format(FMT_COMPILE(R"({{"event":"completion","time_ns":{},"qpn":{},"queue":"{}","work_id":"0x{:x}",)"
                                 R"("status":"{}","immediate":{},"length":{}}})"),
                     time, qpn, json_names(queue)[index_of(queue)], id, json_names(status)[index_of(status)], immediate,
                     length);
}

std::string usual_line(std::int64_t time, const Expectation& event) {
  const auto& [requirement, met, since, frame, message] = event;
  if (!met || !is_plain_number(since) || frame.number != 0 || !message.empty()) return {};
  return fmt::format(FMT_COMPILE(R"({{"event":"expectation","time_ns":{},"requirement":"{}","met":true,)"
                                 R"("since_ns":{},"frame":0,"message":""}})"),
                     time, info(requirement).id, since.time_since_epoch().count());
}

}  // namespace

std::string event_line(const HostEvent& event) {
  const auto print = [&](const auto& what) { return usual_line(event.time.time_since_epoch().count(), what); };
  std::string line = is_plain_number(event.time) ? std::visit(print, event.what) : "";
  if (line.empty()) line = without_private_text_in_json(json_text(event));
  return line;
}

}  // namespace mrcheck
