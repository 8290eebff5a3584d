#include "dut-adapters/exec/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "dut-adapters/api/dut_connection.h"
#include "dut-adapters/exec/first_reply.h"
#include "dut-adapters/exec/secrets.h"
#include "dut-adapters/exec/short_message.h"
#include "spec/base/private_text.h"
#include "traffic/os/interrupt.h"
#include "traffic/os/wall_clock.h"

namespace mrcheck::exec {
namespace {

constexpr std::size_t kMaxQuote = 120;
constexpr std::size_t kMaxMessage = 600;

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text;
}

std::string start_of(const std::string& text, std::size_t longest) {
  return one_line(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

// Its last lines, side by side.
std::string end_of(const std::string& text) {
  const std::size_t first = text.size() - std::min(text.size(), kMaxMessage);
  std::string lines;
  for (std::size_t start = first; (start = text.find_first_not_of(" \t\r\n", start)) != std::string::npos;) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    lines += (lines.empty() ? "" : " | ") + one_line(text.substr(start, end - start));
    start = end;
  }
  return first > 0 ? "..." + lines : lines;
}

Invocation invocation_of(const Options& options) {
  Invocation invocation = options.command;
  if (!options.separate_pipes) return invocation;
  invocation.arguments.insert(invocation.arguments.begin(),
                              {"/bin/sh", "-c", R"(exec "$@" 3<&0 4>&1 >&2 </dev/null)", "sh"});
  invocation.environment.emplace_back("MRCHECK_REQUESTS", "/dev/fd/3");
  invocation.environment.emplace_back("MRCHECK_REPLIES", "/dev/fd/4");
  return invocation;
}

}  // namespace

Connection::Connection(const Options& options) : options_(options) {
  if (options.open_channel) {
    opened_ = options.open_channel();
    return;
  }
  try {
    process_ = std::make_unique<Process>(invocation_of(options));
  } catch (const ProcessError& error) {
    throw AdapterFault(fmt::format("the adapter did not start: {}", error.what()));
  }
}

// A real device has to be restored, which may take its adapter as long as any request.
void Connection::end_process(Duration grace) {
  if (!process_) return;
  if (options_.mode != Mode::kRealTime) {
    process_->end(grace);
    return;
  }
  process_->channel().close_output();
  // One that has stopped answering may not be reading its input either.
  if (was_late_ && !process_->wait(grace)) kill(-process_->id(), SIGTERM);
  process_->end(options_.watchdog);
}

void Connection::fail(const std::string& cause) {
  if (fault_.empty()) {
    end_process(was_late_ ? 0s : 1s);
    fault_ = "the adapter " + cause;
    if (!last_banner_.empty()) fault_ += private_text("; it last printed: " + last_banner_);
    const std::string said = end_of(channel().error_output());
    if (!said.empty())
      fault_ +=
          private_text(fmt::format("; its {} ends: {}", options_.separate_pipes ? "output" : "standard error", said));
  }
  throw AdapterFault(fault_);
}

void Connection::fail_late(const std::string& cause) {
  was_late_ = true;
  fail(cause);
}

void Connection::fail_case_watchdog() {
  fail_late(fmt::format("took more than {} for one case (case_watchdog)", to_string(options_.case_watchdog)));
}

void Connection::explain(const ChannelError& error, std::string_view operation) {
  using Cause = ChannelError::Cause;
  if (error.cause() == Cause::kLineTooLong) {
    fail(fmt::format("answered '{}' with a line of more than {} bytes", operation, kMaxLine));
  }
  // A prompt has no line end.
  if (id_ == 1 && !channel().unread().empty()) last_banner_ = start_of(channel().unread(), kMaxQuote);
  if (const auto ending = process_ ? process_->wait(error.cause() == Cause::kClosed ? 1s : 0s) : std::nullopt) {
    was_late_ = error.cause() == Cause::kTimeout;
    fail(fmt::format("{} before it answered '{}'", ending->describe(), operation));
  }
  if (error.cause() == Cause::kClosed) fail_late(fmt::format("did not answer '{}': {}", operation, error.what()));
  fail_late(fmt::format("did not answer '{}' within {} ({})", operation,
                        to_string(id_ == 1 ? options_.start_watchdog : options_.watchdog),
                        id_ == 1 ? "start_watchdog" : "watchdog"));
}

std::string Connection::skip_banners() {
  const Duration deadline = steady_now() + options_.start_watchdog;
  for (Duration left = options_.start_watchdog; left > 0s; left = deadline - steady_now()) {
    const std::string line = channel().read_line(left, kMaxLine);
    if (const auto reply = find_first_reply(line)) {
      last_banner_.clear();
      return std::string(*reply);
    }
    if (!line.empty()) last_banner_ = start_of(line, kMaxQuote);
  }
  throw ChannelError(ChannelError::Cause::kTimeout, "only banners came");
}

Bytes Connection::bytes_of(const JsonIn& member) const {
  if (framing_ == Framing::kText || !member.is_list()) return member.as<Bytes>();
  const std::vector<JsonIn> place = member.items();
  if (place.size() != 2) member.fail("expected an offset and a length");
  const std::size_t offset = place[0].integer(attached_.size());
  const auto* first = reinterpret_cast<const std::uint8_t*>(attached_.data()) + offset;
  return Bytes(first, first + place[1].integer(attached_.size() - offset));
}

void Connection::render(const Request& request) {
  const std::string_view attached(reinterpret_cast<const char*>(request.bytes.data()),
                                  framing_ != Framing::kText ? request.bytes.size() : 0);
  message_.clear();
  if (framing_ == Framing::kCompact && !request.short_form.empty()) {
    append_short_message(message_, id_, request.short_form);
  } else {
    JsonOut out;
    out.member("id", id_);
    out.key("op").text(request.operation);
    if (request.write_arguments) request.write_arguments(out);
    if (!attached.empty()) {
      out.member("bytes", std::vector<std::size_t>{0, attached.size()});
      out.member("attached", attached.size());
    } else if (!request.bytes.empty()) {
      out.key("bytes").bytes(request.bytes);
    }
    (message_ += out.dump()) += '\n';
  }
  message_ += attached;
}

// The id, the number of wake-up times, those times, and then a plane and a length for each frame.
void Connection::read_short_reply(const Request& request, const std::string& line) {
  if (!parse_short_message(line, numbers_)) throw JsonError("expected a list of whole numbers");
  if (numbers_[0] != id_) throw JsonError(fmt::format("id: expected {}", id_));
  if (numbers_.size() < 2 || numbers_[1] > numbers_.size() - 2 || (numbers_.size() - numbers_[1]) % 2 != 0)
    throw JsonError("expected a count, that many wake-up times, and two numbers for each frame");
  const std::size_t first_frame = 2 + numbers_[1];
  Activity activity{.completions = std::vector<Completion>(), .events = std::vector<AsyncEvent>()};
  for (std::size_t i = 2; i < first_frame; ++i)
    activity.wakes.emplace_back(Duration(std::min<std::uint64_t>(numbers_[i], INT64_MAX)));
  std::size_t room = kMaxAttached;
  for (std::size_t i = first_frame + 1; i < numbers_.size(); room -= numbers_[i], i += 2) {
    if (numbers_[i] > room) throw JsonError(fmt::format("frames: they have more than {} bytes", kMaxAttached));
  }
  attached_ = channel().read_bytes(options_.watchdog, kMaxAttached - room);
  awaits_reply_ = false;
  const auto* next = reinterpret_cast<const std::uint8_t*>(attached_.data());
  for (std::size_t i = first_frame; i < numbers_.size(); next += numbers_[i + 1], i += 2)
    activity.frames.push_back({numbers_[i], Bytes(next, next + numbers_[i + 1])});
  if (request.take_activity) request.take_activity(std::move(activity));
  if (request.read_result) request.read_result(JsonDocument("{}").root());
}

std::optional<Failure> Connection::read_reply(const Request& request, const std::string& line) {
  if (framing_ == Framing::kCompact && line.starts_with('[')) {
    read_short_reply(request, line);
    return std::nullopt;
  }
  const JsonDocument document(line);
  const JsonIn reply = document.root();
  if (reply["id"].integer() != id_) reply["id"].fail(fmt::format("expected {}", id_));
  const auto attached = framing_ != Framing::kText ? reply.find("attached") : std::nullopt;
  attached_ = channel().read_bytes(options_.watchdog, attached ? attached->integer(kMaxAttached) : 0);
  awaits_reply_ = false;
  if (request.take_activity)
    request.take_activity(read_activity(reply, [this](const JsonIn& bytes) { return bytes_of(bytes); }));
  const auto error = reply.find("error");
  if (!error) {
    if (request.read_result) request.read_result(reply);
    return std::nullopt;
  }
  auto failure = error->as<Failure>();
  if (failure.kind == Failure::Kind::kRefused && !failure.error_name) error->fail("'errno' is missing");
  return failure;
}

void Connection::exchange(const Request& request, Duration case_deadline) {
  if (!is_usable()) fail("was interrupted");
  const auto longest_wait = [&] { return std::min(options_.watchdog, case_deadline - steady_now()); };
  if (longest_wait() < Duration{}) fail_case_watchdog();
  ++id_;
  render(request);

  std::string line;
  std::optional<Failure> failure;
  try {
    awaits_reply_ = true;
    try {
      channel().write(message_, longest_wait());
    } catch (const ChannelError& error) {
      // What it printed before it left says more.
      if (error.cause() != ChannelError::Cause::kClosed) throw;
    }
    if (request.meanwhile) request.meanwhile();
    if (framing_ == Framing::kCompact && busy_wait_.until([this] { return channel().has_input(); }))
      throw_if_interrupted();
    line = id_ == 1 ? skip_banners() : channel().read_line(longest_wait(), kMaxLine);
    failure = read_reply(request, line);
  } catch (const ChannelError& error) {
    if (error.cause() == ChannelError::Cause::kTimeout && steady_now() >= case_deadline) fail_case_watchdog();
    explain(error, request.operation);
  } catch (const JsonError& error) {
    fail(fmt::format("gave a bad reply to '{}' ({}){}", request.operation,
                     start_of(mark_secrets(error.what(), options_), kMaxMessage),
                     private_text(": " + start_of(line, kMaxQuote))));
  }
  if (!failure) return;
  std::string message = start_of(mark_secrets(failure->message, options_), kMaxMessage);
  if (message.empty()) message = failure->error_name.value_or(std::string(request.operation)).substr(0, kMaxQuote);
  switch (failure->kind) {
    case Failure::Kind::kUnsupported: throw Unsupported(message);
    case Failure::Kind::kRefused:
      if (failure->error_name == "E2BIG" && failure->needed) throw TooLittleRoom(*failure->needed);
      throw Refused(errno_number(*failure->error_name), message);
    case Failure::Kind::kBroken: fail(fmt::format("broke down in '{}': {}", request.operation, message));
  }
}

}  // namespace mrcheck::exec
