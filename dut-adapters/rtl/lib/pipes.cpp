#include "dut-adapters/rtl/lib/pipes.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "dut-adapters/exec/short_message.h"

namespace mrcheck::rtl {
namespace {

// The protocol's limit, for a line and for the bytes after it.
constexpr std::size_t kMaxPart = 4 << 20;
constexpr std::size_t kPipeBytes = 64 << 10;

// Simulators print on standard output and may read commands from standard input, so they get other files there.
int take_over(int stream, int stand_in) {
  const int taken = fcntl(stream, F_DUPFD_CLOEXEC, 3);
  dup2(stand_in, stream);
  return taken;
}

int open_requests() {
  if (const char* name = std::getenv("MRCHECK_REQUESTS")) return open(name, O_RDONLY | O_CLOEXEC);
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  const int taken = take_over(STDIN_FILENO, nothing);
  close(nothing);
  return taken;
}

int open_replies() {
  if (const char* name = std::getenv("MRCHECK_REPLIES")) return open(name, O_WRONLY | O_CLOEXEC);
  const int taken = take_over(STDOUT_FILENO, STDERR_FILENO);
  // So that a crash does not lose the last lines.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return taken;
}

}  // namespace

Pipes::Pipes() : requests_(open_requests()), replies_(open_replies()) {
  if (requests_ < 0 || replies_ < 0)
    throw std::runtime_error("the pipes to mrcheck are closed; leave separate_pipes out of the device file");
  if (isatty(requests_) != 0) throw std::runtime_error("start this program with `mrcheck run --dut`");
}

bool Pipes::read_more() {
  end_of_unread_ -= first_unread_;
  if (end_of_unread_ > kMaxPart) throw std::runtime_error("a request is too long");
  received_.resize(std::max(received_.size(), end_of_unread_ + kPipeBytes));
  std::memmove(received_.data(), received_.data() + std::exchange(first_unread_, 0), end_of_unread_);
  if (framing_ == Framing::kCompact) {
    pollfd watched{requests_, POLLIN, 0};
    busy_wait_.until([&] { return poll(&watched, 1, 0) != 0; });
  }
  const ssize_t count = TEMP_FAILURE_RETRY(read(requests_, received_.data() + end_of_unread_, kPipeBytes));
  if (count > 0) end_of_unread_ += count;
  return count > 0;
}

std::optional<std::string_view> Pipes::read_line() {
  do {
    const std::string_view unread(received_.data() + first_unread_, end_of_unread_ - first_unread_);
    if (const std::size_t end = unread.find('\n'); end != std::string_view::npos) {
      first_unread_ += end + 1;
      return unread.substr(0, end);
    }
  } while (read_more());
  return std::nullopt;
}

std::optional<std::string_view> Pipes::read_bytes(std::size_t count) {
  while (end_of_unread_ - first_unread_ < count) {
    if (!read_more()) return std::nullopt;
  }
  return std::string_view(received_.data() + std::exchange(first_unread_, first_unread_ + count), count);
}

Json Pipes::attach(std::string_view bytes) {
  if (framing_ != Framing::kText) {
    attached_ += bytes;
    return Json::array({attached_.size() - bytes.size(), bytes.size()});
  }
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string digits;
  for (const unsigned char byte : bytes) digits += {kDigits[byte >> 4], kDigits[byte & 0xf]};
  return digits;
}

std::size_t Pipes::room() const {
  return framing_ != Framing::kText ? kMaxPart - std::min(kMaxPart, attached_.size()) : kMaxPart / 2;
}

void Pipes::write(Json reply) {
  if (!attached_.empty()) reply["attached"] = attached_.size();
  ((message_ += reply.dump(-1, ' ', true, Json::error_handler_t::replace)) += '\n') += attached_;
  attached_.clear();
  send_message();
}

void Pipes::write_short(std::uint64_t id, std::span<const std::uint64_t> numbers, std::string_view bytes) {
  exec::append_short_message(message_, id, numbers);
  message_ += bytes;
  send_message();
}

// If mrcheck has gone, the next read shows it.
void Pipes::send_message() {
  for (std::string_view rest = message_; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(replies_, rest.data(), rest.size()));
    if (count < 0) break;
    rest.remove_prefix(count);
  }
  message_.clear();
}

}  // namespace mrcheck::rtl
