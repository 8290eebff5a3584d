#include "dut-adapters/rtl/lib/mrcheck.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "dut-adapters/rtl/lib/session.h"

namespace {

using mrcheck::rtl::Json;
using mrcheck::rtl::Session;

// It is never destroyed, because a simulator may call the library from its own exit handlers.
Session* the_session = nullptr;

// No exception may cross into C. It fails the case, and the caller gets zero.
template <class Work>
auto guarded(Work work) noexcept {  // NOLINT(bugprone-exception-escape): only a lack of memory can escape
  try {
    if (the_session != nullptr) return work(*the_session);
  } catch (const std::exception& error) {
    the_session->fail(error.what());
  }
  return std::invoke_result_t<Work, Session&>();
}

const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

std::size_t checked_size(int size) {
  if (size < 0) throw std::runtime_error("the simulation gave a negative size");
  return size;
}

std::string_view view_of(const void* bytes, int size) { return {static_cast<const char*>(bytes), checked_size(size)}; }

}  // namespace

int mrcheck_open(const char* vendor, const char* model) {
  try {
    if (the_session != nullptr) throw std::runtime_error("mrcheck_open was called twice");
    the_session = new Session(or_empty(vendor), or_empty(model));
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "libmrcheck: %s\n", error.what());
    return 0;
  }
}

void mrcheck_set_limits(const char* capabilities, int planes, int max_mpr, int max_write_imm) {
  guarded([&](Session& session) { session.set_limits(or_empty(capabilities), planes, max_mpr, max_write_imm); });
}

int mrcheck_next() {
  return guarded([](Session& session) { return session.next(); });
}

void mrcheck_fail(const char* message) {
  guarded([&](Session& session) { session.fail(or_empty(message)); });
}

void mrcheck_close() {
  guarded([](Session& session) { session.close(); });
}

unsigned long long mrcheck_now() {
  return guarded([](Session& session) { return session.now(); });
}

void mrcheck_wake_at(unsigned long long time_ns) {
  guarded([&](Session& session) { session.wake_at(time_ns); });
}

int mrcheck_plane() {
  return guarded([](Session& session) { return session.plane(); });
}

int mrcheck_waiting(int plane) {
  return guarded([&](Session& session) {
    const Session::Link& link = session.link(plane);
    return link.arrived.empty() ? 0 : static_cast<int>(link.arrived.front().size() - link.taken);
  });
}

int mrcheck_take(int plane, void* bytes, int size) {
  return guarded([&](Session& session) {
    Session::Link& link = session.link(plane);
    if (link.arrived.empty()) return 0;
    const std::size_t count = link.arrived.front().copy(static_cast<char*>(bytes), checked_size(size), link.taken);
    link.taken += count;
    if (link.taken == link.arrived.front().size()) {
      link.arrived.pop_front();
      link.taken = 0;
    }
    return static_cast<int>(count);
  });
}

void mrcheck_put(int plane, const void* bytes, int size, int last) {
  guarded([&](Session& session) {
    std::string& frame = session.link(plane).leaving;
    frame += view_of(bytes, size);
    if (frame.size() > MRCHECK_MAX_FRAME)
      throw std::runtime_error("the design sent more than 16 KiB without ending the frame");
    if (last != 0) session.send(plane);
  });
}

const char* mrcheck_call() {
  return or_empty(guarded([](Session& session) { return session.operation().c_str(); }));
}

int mrcheck_has(const char* path) {
  return guarded([&](Session& session) { return session.find(or_empty(path)) != nullptr ? 1 : 0; });
}

unsigned long long mrcheck_number(const char* path) {
  return guarded([&](Session& session) { return session.number(or_empty(path)); });
}

const char* mrcheck_text(const char* path) {
  return or_empty(guarded([&](Session& session) {
    const Json& value = session.argument(or_empty(path));
    if (!value.is_string()) throw std::runtime_error(std::string(path) + " is not a text");
    return value.get_ref<const std::string&>().c_str();
  }));
}

int mrcheck_address(const char* path, void* bytes) {
  const char* text = mrcheck_text(path);
  std::memset(bytes, 0, 16);
  if (inet_pton(AF_INET, text, static_cast<char*>(bytes) + 12) == 1) return 4;
  if (inet_pton(AF_INET6, text, bytes) == 1) return 6;
  return guarded([&](Session&) -> int { throw std::runtime_error(std::string(or_empty(path)) + " is no IP address"); });
}

void mrcheck_return() {
  guarded([](Session& session) { session.answer(nullptr); });
}

void mrcheck_return_number(unsigned long long number) {
  guarded([&](Session& session) { session.answer(number); });
}

void mrcheck_return_text(const char* text) {
  guarded([&](Session& session) { session.answer(or_empty(text)); });
}

void mrcheck_return_json(const char* json) {
  guarded([&](Session& session) { session.answer(Json::parse(or_empty(json))); });
}

void mrcheck_refuse(const char* error, const char* message) {
  guarded([&](Session& session) {
    session.answer_error({{"kind", "refused"}, {"errno", or_empty(error)}, {"message", or_empty(message)}});
  });
}

void mrcheck_unsupported(const char* message) {
  guarded([&](Session& session) { session.answer_error({{"kind", "unsupported"}, {"message", or_empty(message)}}); });
}

void mrcheck_set_keys(unsigned local_key, unsigned remote_key) {
  guarded([&](Session& session) { session.set_keys(local_key, remote_key); });
}

void mrcheck_write_memory(unsigned long long address, const void* bytes, int size) {
  guarded([&](Session& session) { session.memory().write(address, view_of(bytes, size)); });
}

void mrcheck_read_memory(unsigned long long address, void* bytes, int size) {
  guarded([&](Session& session) {
    std::ranges::copy(session.memory().read(address, checked_size(size)), static_cast<char*>(bytes));
  });
}

int mrcheck_complete_send(unsigned qpn, unsigned long long work_id, const char* status) {
  return guarded([&](Session& session) {
    return session.complete(qpn, work_id, {{"queue", "send"}, {"status", or_empty(status)}}) ? 1 : 0;
  });
}

int mrcheck_complete_receive(unsigned qpn, unsigned long long work_id, const char* status, unsigned immediate,
                             unsigned length) {
  return guarded([&](Session& session) {
    Json completion;
    completion["queue"] = "receive";
    completion["status"] = or_empty(status);
    completion["immediate"] = immediate;
    completion["length"] = length;
    return session.complete(qpn, work_id, std::move(completion)) ? 1 : 0;
  });
}

void mrcheck_event(unsigned qpn, const char* kind) {
  guarded([&](Session& session) { session.add_event(qpn, or_empty(kind)); });
}
