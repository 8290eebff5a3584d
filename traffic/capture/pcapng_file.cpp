#include <fmt/format.h>

#include "traffic/capture/capture_file.h"
#include "traffic/capture/pcapng_format.h"

namespace mrcheck {
namespace {

__extension__ using Wide = __int128;

constexpr std::size_t kBlockOverhead = 12;  // the type, and the length at both ends
constexpr std::size_t kPacketFields = 20;   // in front of the frame
constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;
// In the year 2112. Times stay below 2^62 even once equal ones are set 1 ns apart, so no sum of two overflows.
constexpr std::int64_t kLatestTime = 4'500'000'000 * kNanosecondsPerSecond;

// Converts an interface's time stamps to nanoseconds.
class TickClock {
 public:
  // A negative power of ten, or of two if the top bit is set. False if a second's ticks do not fit in 64 bits.
  bool set_resolution(std::uint8_t code) {
    const unsigned base = (code & 0x80) != 0 ? 2 : 10;
    ticks_per_second_ = 1;
    for (int i = 0; i < (code & 0x7f); ++i) {
      if (__builtin_mul_overflow(ticks_per_second_, base, &ticks_per_second_)) return false;
    }
    whole_tick_ = kNanosecondsPerSecond % ticks_per_second_ == 0 ? kNanosecondsPerSecond / ticks_per_second_ : 0;
    return true;
  }
  void set_offset(std::int64_t seconds) { offset_ = Wide{seconds} * kNanosecondsPerSecond; }

  Time time_of(std::uint64_t ticks) const {
    const Wide elapsed =
        whole_tick_ != 0 ? Wide{ticks} * whole_tick_ : Wide{ticks} * kNanosecondsPerSecond / ticks_per_second_;
    return Time{Duration{static_cast<std::int64_t>(std::clamp<Wide>(offset_ + elapsed, 0, kLatestTime))}};
  }

 private:
  std::uint64_t ticks_per_second_ = 1'000'000;
  std::uint64_t whole_tick_ = 1000;  // in nanoseconds, to spare a division; zero if it is not whole
  Wide offset_ = 0;
};

// The pcapng format: sections of blocks, where each interface has its own link type and clock.
class PcapngFile final : public CaptureFile {
 public:
  explicit PcapngFile(CaptureInput input) : CaptureFile(std::move(input)) {
    if (!load_block()) stream_.fail("the file ends within its pcapng header");
  }

  bool read(FrameBatch& batch) override { return fill(batch, *this); }

  bool read_next(CapturedFrame& frame) override {
    while (load_block()) {
      const std::uint64_t before = count();
      read_block(frame);
      stream_.skip(body_.size() + kBlockOverhead);
      if (count() != before) return true;
    }
    return finish();
  }

  [[gnu::flatten]] std::size_t read_plain(ByteSpan rest, CapturedFrame& frame) const override {
    constexpr std::size_t kEmptyBlock = kBlockOverhead + kPacketFields;
    if (rest.size() < kEmptyBlock || load32(rest.data()) != pcapng::kPacketBlock) return 0;
    const std::size_t length = load32(&rest[4]);
    if (length < kEmptyBlock || length % 4 != 0 || length > std::min(rest.size(), kMaxCapturedFrame) ||
        load32(&rest[length - 4]) != length)
      return 0;
    const ByteSpan body = rest.subspan(8, length - kBlockOverhead);
    const std::size_t id = load32(body.data());
    const std::size_t size = load32(&body[12]);
    if (id >= interfaces_.size() || size > length - kEmptyBlock || drop_count_in(body, size) != 0) return 0;
    const Described& from = interfaces_[id];
    return set_plain_frame(frame, from, time_of(from, body.data()), body.subspan(kPacketFields, size),
                           load32(&body[16]))
               ? length
               : 0;
  }

  void skip_plain(std::span<CapturedFrame> frames, std::uint64_t offset) override {
    CaptureFile::skip_plain(frames, offset);
    std::size_t left = interfaces_.size();
    for (auto frame = frames.rbegin(); frame != frames.rend() && left > 0; ++frame) {
      Described& from = interfaces_[place_of_port_[frame->port]];
      if (from.skipped_until == offset) continue;
      from.skipped_until = offset;
      from.last_frame = frame->time;
      --left;
    }
  }

  void log_losses() override {
    end_section();
    CaptureFile::log_losses();
  }

 private:
  // An interface as its block describes it, and the frames that it has dropped.
  struct Described : Interface {
    std::uint32_t snap_length = 0;
    TickClock clock;
    // Two counts of dropped frames: that of the statistics blocks, and that of the packet blocks.
    std::uint64_t dropped = 0;
    std::uint64_t dropped_before_packets = 0;
    TimeSpans drops;
    Time counted_at = Time::min();
    Time last_frame = Time::min();
    std::uint64_t skipped_until = 0;
  };

  // False if the file ends before the block does.
  bool load_block() {
    const std::uint8_t* block = stream_.peek(kBlockOverhead);
    if (block == nullptr) return false;
    type_ = load32(block);
    if (type_ == pcapng::kSectionBlock && load32(block + 8) != pcapng::kByteOrderMagic) {
      swapped_ = !swapped_;
      if (load32(block + 8) != pcapng::kByteOrderMagic) stream_.fail("a section header has no byte-order mark");
    }
    const std::size_t size = load32(block + 4);
    if (size < kBlockOverhead || size % 4 != 0) stream_.fail(fmt::format("a block cannot be {} bytes long", size));
    if (size > kMaxCaptureBlock) fail_oversize("block", size, kMaxCaptureBlock);
    block = stream_.peek(size);
    if (block == nullptr) return false;
    if (load32(block + size - 4) != size) stream_.fail("the lengths at the two ends of a block differ");
    body_ = {block + 8, size - kBlockOverhead};
    return true;
  }

  void read_block(CapturedFrame& frame) {
    switch (type_) {
      case pcapng::kPacketBlock:
      case pcapng::kObsoletePacketBlock: return read_packet(frame);
      case pcapng::kSimplePacketBlock: return read_simple_packet(frame);
      case pcapng::kSectionBlock: return read_section();
      case pcapng::kInterfaceBlock: return read_interface();
      case pcapng::kStatisticsBlock: return read_statistics();
      case pcapng::kJournalBlock:
      case pcapng::kCustomBlock:
      case pcapng::kPrivateCustomBlock: return set_empty_frame(frame);
      default: return;
    }
  }

  // The start of the block's body.
  const std::uint8_t* need(std::size_t size) const {
    if (body_.size() < size) stream_.fail(fmt::format("a block of type {:#x} is too short for its contents", type_));
    return body_.data();
  }

  Described& interface(std::size_t id) {
    if (id >= interfaces_.size()) stream_.fail(fmt::format("interface {} has not been described", id));
    return interfaces_[id];
  }

  template <class Visit>
  void for_each_option(std::size_t at, Visit visit) const {
    while (at < body_.size() && load16(&body_[at]) != pcapng::kEndOfOptions) {
      const std::size_t size = load16(&body_[at + 2]);
      visit(load16(&body_[at]), ByteSpan(need(at + 4 + size) + at + 4, size));
      at += 4 + pcapng::padded(size);
    }
  }

  void read_section() {
    const std::uint16_t version = load16(need(16) + 4);
    if (version != 1) stream_.fail(fmt::format("pcapng version {} is not supported", version));
    end_section();
  }

  void end_section() {
    for (std::size_t id = 0; id < interfaces_.size(); ++id) {
      Described& from = interfaces_[id];
      const std::uint64_t dropped = std::max(from.dropped, from.dropped_before_packets);
      if (dropped == 0) continue;
      log_.add_loss(
          {from.port, dropped, std::move(from.drops),
           fmt::format("{}: the capturing host dropped {} frames on interface {}", stream_.name(), dropped, id)});
    }
    interfaces_.clear();
  }

  void read_interface() {
    const std::uint8_t* body = need(8);
    Described added{{.link_type = load16(body), .port = new_port(fmt::format("interface {}", described_++))},
                    load32(body + 4)};
    for_each_option(8, [&](std::uint16_t code, ByteSpan value) {
      if (code == pcapng::kInterfaceResolution && value.size() == 1) {
        if (!added.clock.set_resolution(value[0])) stream_.fail("an interface's time resolution is too fine");
      } else if (code == pcapng::kInterfaceTimeOffset && value.size() == 8) {
        added.clock.set_offset(static_cast<std::int64_t>(load64(value.data())));
      } else if (code == pcapng::kInterfaceFcsSize && value.size() == 1) {
        // Writers differ on whether this counts bits or bytes.
        added.fcs_size = value[0] < 8 ? value[0] : value[0] / 8;
      }
    });
    place_of_port_.resize(std::max<std::size_t>(place_of_port_.size(), added.port + 1));
    place_of_port_[added.port] = interfaces_.size();
    interfaces_.push_back(added);
  }

  // The counters are totals so far.
  void read_statistics() {
    Described& counted = interface(load32(need(12)));
    std::uint64_t dropped = 0;
    for_each_option(12, [&](std::uint16_t code, ByteSpan value) {
      const bool is_drops = code == pcapng::kDroppedByInterface || code == pcapng::kDroppedBySystem;
      if (is_drops && value.size() == 8) dropped += load64(value.data());
    });
    const Time since = counted.counted_at == Time::min() ? Time::min() : counted.counted_at - kDropCounterLag;
    if (dropped > counted.dropped) counted.drops.add({.from = since});
    counted.dropped = std::max(counted.dropped, dropped);
    counted.counted_at = counted.last_frame;
  }

  Time time_of(const Described& from, const std::uint8_t* body) const {
    return from.clock.time_of(std::uint64_t{load32(body + 4)} << 32 | load32(body + 8));
  }

  void read_packet(CapturedFrame& frame) {
    const std::uint8_t* body = need(kPacketFields);
    Described& from = interface(type_ == pcapng::kPacketBlock ? load32(body) : load16(body));
    const std::size_t size = load32(body + 12);
    check_frame_size(size);
    const Time time = time_of(from, body);
    set_frame(frame, from, time, {need(kPacketFields + size) + kPacketFields, size}, load32(body + 16));
    if (const std::uint64_t dropped = type_ == pcapng::kPacketBlock ? drop_count_in(body_, size) : 0) {
      from.dropped_before_packets += dropped;
      from.drops.add({std::min(from.last_frame, time), std::max(from.last_frame, time)});
    }
    from.last_frame = time;
  }

  // A frame's options are of no other use to us, so one that is damaged is no error.
  std::uint64_t drop_count_in(ByteSpan body, std::size_t frame_size) const {
    std::uint64_t dropped = 0;
    for (std::size_t at = kPacketFields + pcapng::padded(frame_size);
         at + 12 <= body.size() && load16(&body[at]) != pcapng::kEndOfOptions;
         at += 4 + pcapng::padded(load16(&body[at + 2]))) {
      if (load16(&body[at]) == pcapng::kDroppedBeforePacket) dropped += load64(&body[at + 4]);
    }
    return dropped;
  }

  // It has no time of its own, so it takes the previous frame's.
  void read_simple_packet(CapturedFrame& frame) {
    const std::uint32_t wire_length = load32(need(4));
    Described& from = interface(0);
    const std::size_t size = from.snap_length == 0 ? wire_length : std::min(wire_length, from.snap_length);
    check_frame_size(size);
    set_frame(frame, from, last_time(), {need(4 + size) + 4, size}, wire_length);
  }

  std::uint32_t type_ = 0;
  ByteSpan body_;
  std::size_t described_ = 0;                 // in all sections
  std::vector<Described> interfaces_;         // of the current section
  std::vector<std::uint16_t> place_of_port_;  // among those
};

}  // namespace

std::unique_ptr<CaptureFile> open_pcapng(CaptureInput input) { return std::make_unique<PcapngFile>(std::move(input)); }

}  // namespace mrcheck
