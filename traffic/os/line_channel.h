#pragma once

#include <stdexcept>
#include <string>

#include "traffic/os/descriptor.h"

namespace mrcheck {

// A read or a write failed.
class ChannelError : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t { kClosed, kTimeout, kLineTooLong };

  ChannelError(Cause cause, const std::string& what) : std::runtime_error(what), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

// Lines of text to and from another program, with a limit on every wait and every line.
// Waits throw ChannelError or Interrupted.
class LineChannel {
 public:
  static constexpr std::size_t kErrorBytesKept = 4096;

  LineChannel() = default;
  // `errors` is the peer's standard error. It is emptied during every wait, so that the peer never blocks on it.
  LineChannel(Descriptor from_peer, Descriptor to_peer, Descriptor errors = {});

  // The last kErrorBytesKept bytes of the peer's standard error.
  const std::string& error_output();

  void write(std::string_view text, Duration timeout);
  // Without its line end. The last line needs none.
  std::string read_line(Duration timeout, std::size_t max_bytes);
  // Exactly so many bytes, whatever they are.
  std::string read_bytes(Duration timeout, std::size_t count);
  // Up to the end of the stream, of which the first `max_bytes` are kept.
  std::string read_all(Duration timeout, std::size_t max_bytes);

  // Does not wait. True if something has come that was not yet handed over, or if the stream has ended.
  bool has_input();
  // What has come, and was not yet handed over. After a time-out, that is a line without its end.
  const std::string& unread() const { return unread_; }

  // The peer reads the end of its input.
  void close_output() { to_peer_ = {}; }

 private:
  void wait(const Descriptor& stream, short event, Duration deadline, Duration timeout);
  // False at the end of the stream.
  bool read_more(Duration deadline, Duration timeout);

  Descriptor from_peer_;
  Descriptor to_peer_;
  Descriptor errors_;
  std::string error_output_;
  std::string unread_;
};

}  // namespace mrcheck
