#pragma once

#include <algorithm>
#include <utility>

#include "spec/base/prefetch.h"
#include "traffic/capture/byte_stream.h"
#include "traffic/capture/link_layer.h"
#include "traffic/capture/mirror_sessions.h"
#include "traffic/capture/reader.h"

namespace mrcheck {

// A file that is open, before its format is known.
struct CaptureInput {
  ByteStream stream;
  std::size_t index;
  CaptureLog& log;
};

// One open capture file: what the pcap and pcapng formats have in common.
class CaptureFile : public FrameSource {
 public:
  explicit CaptureFile(CaptureInput input) : stream_(std::move(input.stream)), log_(input.log), index_(input.index) {}

  // False at the end of the file, after which it must not be called again.
  bool advance() { return read_next(frame_); }
  const CapturedFrame& frame() const { return frame_; }
  // As advance(), for as many frames as one read of the file brings. They are not copied.
  bool read(FrameBatch& batch) override = 0;
  // Logs what has been counted so far. The file does that by itself at its end.
  virtual void log_losses() { sessions_.finish(); }
  const ByteStream& stream() const { return stream_; }
  Time last_time() const { return last_time_; }
  std::uint64_t count() const { return count_; }

  // Reads the record at the start of `rest` if it is plain: it holds a frame, and changes nothing else that the file or
  // its log keeps. Gives the record's size, or else 0. The frame gets no number. It may be called on any thread.
  virtual std::size_t read_plain(ByteSpan rest, CapturedFrame& frame) const = 0;
  // Goes on at `offset`, as if it had read these plain frames itself, and numbers them.
  virtual void skip_plain(std::span<CapturedFrame> frames, std::uint64_t offset);

 protected:
  struct Interface {
    std::uint16_t link_type = 0;
    std::uint16_t port = 0;
    std::size_t fcs_size = 0;
    bool warned = false;
  };

  virtual bool read_next(CapturedFrame& frame) = 0;

  // For read(). Given the final class, its read_next() is inlined.
  template <class File>
  bool fill(FrameBatch& batch, File& file) {
    constexpr std::size_t kFramesAhead = 32;
    batch.frames.clear();
    stream_.move_window(batch.storage);
    for (; file.read_next(batch.frames.emplace_back()); stream_.pin(true))
      prefetch_later_element(batch.frames.back(), kFramesAhead);
    batch.frames.pop_back();
    stream_.pin(false);
    batch.mapping = stream_.mapping();
    batch.steps_back = std::exchange(has_stepped_back_, false);
    return !batch.frames.empty();
  }

  // In the file's byte order.
  std::uint16_t load16(const std::uint8_t* at) const { return load<std::uint16_t>(at); }
  std::uint32_t load32(const std::uint8_t* at) const { return load<std::uint32_t>(at); }
  std::uint64_t load64(const std::uint8_t* at) const { return load<std::uint64_t>(at); }

  // `name` tells it from the file's other interfaces, and may be empty.
  std::uint16_t new_port(std::string_view name = {});
  void check_frame_size(std::size_t size) const {
    if (size > kMaxCapturedFrame) fail_oversize("frame", size, kMaxCapturedFrame);
  }
  [[noreturn]] void fail_oversize(std::string_view what, std::size_t size, std::size_t limit) const;
  // Returns false, having warned if the file has ended and was cut short.
  bool finish();

  void set_frame(CapturedFrame& frame, Interface& from, Time time, ByteSpan bytes, std::size_t wire_length) {
    if (time < last_time_) [[unlikely]]
      has_stepped_back_ = true;
    last_time_ = time;
    describe(frame, from, time, bytes, wire_length);
    frame.number = ++count_;
    if (!is_bare_ethernet(from.link_type, frame.bytes)) unwrap_frame(frame, from);
  }

  // False unless the frame is plain.
  bool set_plain_frame(CapturedFrame& frame, const Interface& from, Time time, ByteSpan bytes,
                       std::size_t wire_length) const {
    describe(frame, from, time, bytes, wire_length);
    return is_bare_ethernet(from.link_type, frame.bytes) || (!unwrap(from.link_type, frame) && frame.decodable);
  }

  void describe(CapturedFrame& frame, const Interface& from, Time time, ByteSpan bytes, std::size_t wire_length) const {
    wire_length = std::max(wire_length, bytes.size());
    // A trimmed packet that keeps its IP length would take the FCS for its own bytes.
    wire_length -= std::min(wire_length, from.fcs_size);
    bytes = bytes.first(std::min(bytes.size(), wire_length));
    frame.time = time;
    frame.bytes = bytes;
    frame.wire_length = wire_length;
    frame.link = Link::kEthernet;
    frame.port = from.port;
    frame.stripped = 0;
    frame.file = index_;
    frame.decodable = true;
    frame.cooked_type = 0;
    frame.is_sliced = false;
  }
  void set_empty_frame(CapturedFrame& frame) {
    frame = {.time = last_time_, .port = first_port_, .file = index_, .number = ++count_, .decodable = false};
  }
  ByteStream stream_;
  CaptureLog& log_;
  bool swapped_ = false;

 private:
  template <class Word>
  Word load(const std::uint8_t* at) const {
    Word word = 0;
    std::memcpy(&word, at, sizeof word);
    return swapped_ ? static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof word)) : word;
  }
  [[gnu::noinline]] void unwrap_frame(CapturedFrame& frame, Interface& from);

  MirrorSessions sessions_{log_};
  std::size_t index_;
  CapturedFrame frame_;
  Time last_time_;
  std::uint64_t count_ = 0;
  std::uint16_t first_port_ = 0;
  bool has_port_ = false;
  bool has_stepped_back_ = false;
};

// Tells the format by content.
std::unique_ptr<CaptureFile> open_capture(CaptureInput input);

inline constexpr std::uint32_t kPcapNanosecondMagic = 0xa1b23c4d;
bool is_pcap_magic(std::uint32_t magic);
std::unique_ptr<CaptureFile> open_pcap(CaptureInput input);
std::unique_ptr<CaptureFile> open_pcapng(CaptureInput input);

}  // namespace mrcheck
