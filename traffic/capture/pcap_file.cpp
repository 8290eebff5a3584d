#include <fmt/format.h>

#include "traffic/capture/capture_file.h"

namespace mrcheck {
namespace {

constexpr std::uint32_t kMicrosecondMagic = 0xa1b2c3d4;
constexpr std::uint32_t kFcsSizeIsGiven = 0x04000000;
constexpr std::size_t kFileHeaderSize = 24;
constexpr std::size_t kRecordHeaderSize = 16;

// The classic pcap format: one header, then a record for each frame.
class PcapFile final : public CaptureFile {
 public:
  explicit PcapFile(CaptureInput input) : CaptureFile(std::move(input)) {
    const std::uint8_t* header = stream_.peek(kFileHeaderSize);
    if (header == nullptr) stream_.fail("the file ends within its pcap header");
    swapped_ = !is_pcap_magic(load32(header));
    tick_ = load32(header) == kPcapNanosecondMagic ? 1ns : 1us;
    if (load16(header + 4) != 2) stream_.fail(fmt::format("pcap version {} is not supported", load16(header + 4)));
    const std::uint32_t link = load32(header + 20);
    interface_ = {.link_type = static_cast<std::uint16_t>(link),
                  .port = new_port(),
                  .fcs_size = (link & kFcsSizeIsGiven) != 0 ? 2 * (link >> 28) : 0};
    stream_.skip(kFileHeaderSize);
  }

  [[gnu::flatten]] bool read(FrameBatch& batch) override { return fill(batch, *this); }

  bool read_next(CapturedFrame& frame) override {
    const std::uint8_t* record = stream_.peek(kRecordHeaderSize);
    if (record == nullptr) return finish();
    const std::size_t size = load32(record + 8);
    check_frame_size(size);
    record = stream_.peek(kRecordHeaderSize + size);
    if (record == nullptr) return finish();
    set_frame(frame, interface_, time_of(record), {record + kRecordHeaderSize, size}, load32(record + 12));
    stream_.skip(kRecordHeaderSize + size);
    return true;
  }

  [[gnu::flatten]] std::size_t read_plain(ByteSpan rest, CapturedFrame& frame) const override {
    if (rest.size() < kRecordHeaderSize) return 0;
    const std::uint8_t* record = rest.data();
    const std::size_t size = load32(record + 8);
    if (size > std::min(kMaxCapturedFrame, rest.size() - kRecordHeaderSize)) return 0;
    const bool is_plain =
        set_plain_frame(frame, interface_, time_of(record), {record + kRecordHeaderSize, size}, load32(record + 12));
    return is_plain ? kRecordHeaderSize + size : 0;
  }

 private:
  Time time_of(const std::uint8_t* record) const {
    return Time{std::chrono::seconds{load32(record)} + load32(record + 4) * tick_};
  }

  Duration tick_{};
  Interface interface_;
};

}  // namespace

bool is_pcap_magic(std::uint32_t magic) { return magic == kMicrosecondMagic || magic == kPcapNanosecondMagic; }

std::unique_ptr<CaptureFile> open_pcap(CaptureInput input) { return std::make_unique<PcapFile>(std::move(input)); }

}  // namespace mrcheck
