#include "traffic/os/line_channel.h"

#include <unistd.h>

#include <array>
#include <csignal>

#include "traffic/os/interrupt.h"
#include "traffic/os/wall_clock.h"

namespace mrcheck {
namespace {

using Cause = ChannelError::Cause;

// Gives the bytes added, 0 at the end of the stream, or -1 if there are none yet.
ssize_t read_onto(std::string& text, const Descriptor& stream) {
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(stream.number(), buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), count);
  return count < 0 && errno != EAGAIN && errno != EINTR ? 0 : count;
}

}  // namespace

LineChannel::LineChannel(Descriptor from_peer, Descriptor to_peer, Descriptor errors)
    : from_peer_(std::move(from_peer)), to_peer_(std::move(to_peer)), errors_(std::move(errors)) {
  // A peer that has gone is an error to report, not the end of this program.
  std::signal(SIGPIPE, SIG_IGN);
  from_peer_.make_non_blocking();
  to_peer_.make_non_blocking();
  errors_.make_non_blocking();
}

const std::string& LineChannel::error_output() {
  if (errors_.is_open() && read_onto(error_output_, errors_) == 0) errors_ = {};
  if (error_output_.size() > kErrorBytesKept) error_output_.erase(0, error_output_.size() - kErrorBytesKept);
  return error_output_;
}

void LineChannel::wait(const Descriptor& stream, short event, Duration deadline, Duration timeout) {
  while (true) {
    const Duration left = deadline - steady_now();
    std::array<pollfd, 3> watched{
        {{stream.number(), event}, {interrupt_descriptor(), POLLIN}, {errors_.number(), POLLIN}}};
    wait_for_any(watched, left);
    throw_if_interrupted();
    if (watched.front().revents != 0) return;
    error_output();
    if (left <= Duration{}) throw ChannelError(Cause::kTimeout, "no answer within " + to_string(timeout));
  }
}

void LineChannel::write(std::string_view text, Duration timeout) {
  const Duration deadline = steady_now() + timeout;
  while (!text.empty()) {
    const ssize_t count = ::write(to_peer_.number(), text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(count);
    } else if (errno == EAGAIN || errno == EINTR) {
      wait(to_peer_, POLLOUT, deadline, timeout);
    } else {
      throw ChannelError(Cause::kClosed, "it closed its input");
    }
  }
}

bool LineChannel::read_more(Duration deadline, Duration timeout) {
  if (!from_peer_.is_open()) return false;
  wait(from_peer_, POLLIN, deadline, timeout);
  return read_onto(unread_, from_peer_) != 0;
}

// A read in vain would take the pipe's lock from the peer that is writing.
bool LineChannel::has_input() {
  pollfd watched{from_peer_.number(), POLLIN};
  return !unread_.empty() || (poll(&watched, 1, 0) > 0 && read_onto(unread_, from_peer_) >= 0);
}

std::string LineChannel::read_line(Duration timeout, std::size_t max_bytes) {
  const Duration deadline = steady_now() + timeout;
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos && unread_.size() <= max_bytes) {
    const std::size_t searched = unread_.size();
    if (!read_more(deadline, timeout)) {
      if (unread_.empty()) throw ChannelError(Cause::kClosed, "it closed its output");
      unread_ += '\n';
    }
    end = unread_.find('\n', searched);
  }
  if (end > max_bytes) {
    throw ChannelError(Cause::kLineTooLong, "a line is longer than " + std::to_string(max_bytes) + " bytes");
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

std::string LineChannel::read_bytes(Duration timeout, std::size_t count) {
  const Duration deadline = steady_now() + timeout;
  while (unread_.size() < count) {
    if (!read_more(deadline, timeout)) throw ChannelError(Cause::kClosed, "it closed its output");
  }
  std::string bytes = unread_.substr(0, count);
  unread_.erase(0, count);
  return bytes;
}

std::string LineChannel::read_all(Duration timeout, std::size_t max_bytes) {
  const Duration deadline = steady_now() + timeout;
  while (read_more(deadline, timeout)) {
    if (unread_.size() > max_bytes) unread_.resize(max_bytes);
    if (steady_now() > deadline) throw ChannelError(Cause::kTimeout, "no end within " + to_string(timeout));
  }
  return std::exchange(unread_, {});
}

}  // namespace mrcheck
