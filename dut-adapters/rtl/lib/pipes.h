#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/os/busy_wait.h"

namespace mrcheck::rtl {

using Json = nlohmann::json;

enum class Framing : std::uint8_t { kText, kBinary, kCompact };

// The way to mrcheck: messages, and the bytes in them in any framing. A process has one, so it never closes its files.
class Pipes {
 public:
  Pipes();

  // These give nothing at the end of the input. What they give lasts until the next call of either.
  std::optional<std::string_view> read_line();
  std::optional<std::string_view> read_bytes(std::size_t count);

  Framing framing() const { return framing_; }
  void use_framing(Framing framing) { framing_ = framing; }
  // The member that stands for these bytes in the next reply.
  Json attach(std::string_view bytes);
  // How many more bytes that reply can hold.
  std::size_t room() const;
  void write(Json reply);
  void write_short(std::uint64_t id, std::span<const std::uint64_t> numbers, std::string_view bytes);

 private:
  bool read_more();
  void send_message();

  int requests_;
  int replies_;
  std::vector<char> received_;
  std::size_t first_unread_ = 0;
  std::size_t end_of_unread_ = 0;
  std::string attached_;
  std::string message_ = "\n";  // a simulator's banner may lack its line end
  Framing framing_ = Framing::kText;
  BusyWait busy_wait_;
};

}  // namespace mrcheck::rtl
