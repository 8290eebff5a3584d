#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <deque>

#include "spec/base/random.h"
#include "spec/host/pattern.h"
#include "traffic/capture/file_splitter.h"
#include "traffic/capture/pcapng_writer.h"
#include "traffic/capture/reader.h"

namespace mrcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

template <class... Parts>
Bytes join(const Parts&... parts) {
  Bytes all;
  (all.insert(all.end(), parts.begin(), parts.end()), ...);
  return all;
}

Bytes head(const Bytes& bytes, std::size_t size) { return {bytes.begin(), bytes.begin() + size}; }

// Writes the two formats from their descriptions, in either byte order.
struct Format {
  bool big = false;

  Bytes number(std::uint64_t value, std::size_t size = 4) const {
    Bytes bytes(size);
    for (std::size_t i = 0; i < size; ++i) bytes[big ? size - 1 - i : i] = value >> (8 * i);
    return bytes;
  }
  Bytes pcap(std::uint32_t link = 1, std::uint32_t magic = 0xa1b2c3d4) const {
    return join(number(magic), number(2, 2), number(4, 2), Bytes(8), number(65535), number(link));
  }
  Bytes record(const Bytes& frame, std::uint32_t seconds = 0, std::uint32_t fraction = 0, std::size_t lost = 0) const {
    return join(number(seconds), number(fraction), number(frame.size()), number(frame.size() + lost), frame);
  }
  Bytes block(std::uint32_t type, Bytes body) const {
    body.resize((body.size() + 3) / 4 * 4);
    return join(number(type), number(body.size() + 12), body, number(body.size() + 12));
  }
  Bytes option(std::uint16_t code, const Bytes& value) const {
    return join(number(code, 2), number(value.size(), 2), value, Bytes(-value.size() % 4));
  }
  Bytes section() const { return block(0x0a0d0d0a, join(number(0x1a2b3c4d), number(1, 2), Bytes(2), Bytes(8, 0xff))); }
  Bytes interface(std::uint16_t link = 1, const Bytes& options = {}, std::uint32_t snap = 0) const {
    return block(1, join(number(link, 2), Bytes(2), number(snap), options));
  }
  Bytes packet(std::uint32_t id, std::uint64_t ticks, const Bytes& frame) const {
    return block(
        6, join(number(id), number(ticks >> 32), number(ticks), number(frame.size()), number(frame.size()), frame));
  }
};
constexpr Format kLittle{false};
constexpr Format kBig{true};

class MemoryFile {
 public:
  explicit MemoryFile(const Bytes& content) {
    EXPECT_EQ(pwrite(descriptor, content.data(), content.size(), 0), static_cast<ssize_t>(content.size()));
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }
  std::string path() const { return "/dev/fd/" + std::to_string(descriptor); }

  const int descriptor = memfd_create("capture", 0);
};

struct Contents {
  std::vector<CapturedFrame> frames;
  std::vector<Bytes> bytes;
  std::vector<std::int64_t> times;
  std::vector<std::string> warnings;
};

Contents read_paths(const std::vector<std::string>& paths) {
  Contents contents;
  CaptureReader reader(paths);
  while (const CapturedFrame* frame = reader.next()) {
    contents.frames.push_back(*frame);
    contents.bytes.emplace_back(frame->bytes.begin(), frame->bytes.end());
    contents.times.push_back(frame->time.time_since_epoch().count());
  }
  EXPECT_EQ(reader.next(), nullptr);
  contents.warnings = reader.warnings();
  return contents;
}

Contents read_file(const Bytes& file) { return read_paths({MemoryFile(file).path()}); }

std::string error_of(const std::vector<std::string>& paths) {
  try {
    read_paths(paths);
  } catch (const CaptureError& error) {
    return error.what();
  }
  return "";
}
std::string error_in(const Bytes& file) { return error_of({MemoryFile(file).path()}); }

TEST(Pcapng, AnEthernetFrameDoesNotKeepTheTypeOfACookedFrameBeforeIt) {
  constexpr std::uint16_t kLinuxCooked = 113;
  const Bytes arp = join(Bytes(14), kBig.number(0x0806, 2), Bytes(28));
  const Bytes ipv6 = join(Bytes(12), kBig.number(0x86dd, 2), Bytes{0x60, 0, 0, 0, 0, 20, 59}, Bytes(53));
  const Contents contents = read_file(join(kLittle.section(), kLittle.interface(kLinuxCooked), kLittle.interface(),
                                           kLittle.packet(0, 1, arp), kLittle.packet(1, 2, ipv6)));
  ASSERT_EQ(contents.frames.size(), 2U);
  EXPECT_EQ(contents.frames[0].cooked_type, 0x0806);
  EXPECT_EQ(contents.frames[1].cooked_type, 0);
}

struct SplitReading {
  std::vector<std::tuple<std::uint64_t, Time, std::uint16_t, Bytes>> frames;
  std::vector<Time> drops_from;
  std::size_t frames_in_parts = 0;
};

// Three parts are always under way, so that two have to guess where they start. `part_bytes` of 0 does not split.
SplitReading read_in_parts(const Bytes& file, std::size_t part_bytes) {
  const MemoryFile stored(file);
  CaptureReader reader({stored.path()});
  SplitReading reading;
  const auto note = [&](std::span<const CapturedFrame> frames) {
    for (const CapturedFrame& frame : frames)
      reading.frames.emplace_back(frame.number, frame.time, frame.port, Bytes(frame.bytes.begin(), frame.bytes.end()));
  };
  for (FrameBatch batch; reader.read(batch);) {
    note(batch.frames);
    if (part_bytes == 0 || !reader.can_split()) continue;
    const std::unique_ptr<FileSplitter> splitter = reader.split();
    std::deque<FilePart> parts;
    for (bool goes_on = true; goes_on; parts.pop_front()) {
      for (FilePart part; parts.size() < 3 && splitter->claim(part, part_bytes, 500);)
        parts.emplace_back(part).read([](CapturedFrame&, std::size_t) {});
      if (parts.empty()) break;
      goes_on = splitter->join(parts.front());
      note(parts.front().frames());
      reading.frames_in_parts += parts.front().frames().size();
    }
  }
  for (const CaptureLoss& loss : reader.log().losses) reading.drops_from.push_back(loss.spans.list().front().from);
  return reading;
}

TEST(FileSplitter, GivesWhatTheFilesOwnReaderGives) {
  Random random(1);
  for (const Format& format : {kLittle, kBig}) {
    for (const bool is_pcapng : {false, true}) {
      const auto record = [&](const Bytes& frame, std::uint32_t time) {
        return is_pcapng ? format.packet(time % 2, time, frame) : format.record(frame, 0, time);
      };
      Bytes file = is_pcapng ? join(format.section(), format.interface(), format.interface()) : format.pcap();
      const auto append = [&](const Bytes& more) { file.insert(file.end(), more.begin(), more.end()); };
      for (std::uint32_t time = 10; time < 12'000; ++time) {
        Bytes frame(40 + 4 * random.below(200), static_cast<std::uint8_t>(time));
        // A payload that is itself a capture misleads a guess.
        const Bytes decoy = record(Bytes(2000), time);
        if (time % 2500 == 0) frame = join(frame, decoy, decoy, decoy, decoy, decoy, decoy);
        if (time == 7001) frame.resize(200'000);
        append(record(frame, time == 9001 ? time - 4 : time));
        // The first counter tells from when the drops of the second can date.
        if (is_pcapng && time % 5500 == 0)
          append(format.block(5, join(format.number(1), Bytes(8), format.option(5, format.number(time / 6000, 8)))));
      }
      const SplitReading whole = read_in_parts(file, 0);
      ASSERT_EQ(whole.drops_from.size(), is_pcapng ? 1U : 0U);
      for (const std::size_t part_bytes : {1 << 12, 1 << 16, 1 << 20}) {
        const SplitReading split = read_in_parts(file, part_bytes);
        EXPECT_TRUE(split.frames == whole.frames) << part_bytes;
        EXPECT_EQ(split.drops_from, whole.drops_from);
        EXPECT_GT(split.frames_in_parts, whole.frames.size() / 2);
      }
    }
  }
}

Bytes gzip(const Bytes& plain) {
  const MemoryFile file({});
  gzFile out = gzopen(file.path().c_str(), "wb1");
  gzwrite(out, plain.data(), plain.size());
  gzclose(out);
  Bytes packed(lseek(file.descriptor, 0, SEEK_END));
  EXPECT_EQ(pread(file.descriptor, packed.data(), packed.size(), 0), static_cast<ssize_t>(packed.size()));
  return packed;
}

Bytes zstd(const Bytes& plain) {
  Bytes packed(ZSTD_compressBound(plain.size()));
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  return packed;
}

Bytes ipv4(std::uint8_t next, const Bytes& payload, std::uint8_t flags = 0) {
  return join(Bytes{0x45, 0}, kBig.number(20 + payload.size(), 2), Bytes{0, 0, flags, 0, 64, next}, Bytes(10), payload);
}
Bytes ethernet(const Bytes& packet, std::uint16_t type = 0x0800) {
  return join(Bytes(12, 2), kBig.number(type, 2), packet);
}

const Bytes kPacket = ipv4(17, make_pattern(1, 0, 47));
const Bytes kFrame = ethernet(kPacket);

TEST(Pcap, ReadsBothByteOrdersAndResolutions) {
  for (const Format& format : {kLittle, kBig}) {
    const Bytes records = join(format.record(kFrame, 3, 7), format.record(head(kFrame, 20), 0xffffffff, 0, 61));
    const Contents micro = read_file(join(format.pcap(), records));
    EXPECT_THAT(micro.times, ElementsAre(3'000'007'000, 4'294'967'295'000'000'000));
    ASSERT_THAT(micro.bytes, ElementsAre(kFrame, head(kFrame, 20)));
    EXPECT_EQ(micro.frames[1].wire_length, kFrame.size());
    EXPECT_EQ(micro.frames[1].number, 2U);
    EXPECT_THAT(micro.warnings, IsEmpty());
    EXPECT_EQ(read_file(join(format.pcap(1, 0xa1b23c4d), records)).times.at(0), 3'000'000'007);
  }
}

TEST(Pcapng, EachInterfaceKeepsItsLinkTypeClockAndPort) {
  const Contents contents =
      read_file(join(kLittle.section(), kLittle.interface(), kLittle.interface(101, kLittle.option(9, {9})),
                     kLittle.packet(1, 5, kPacket), kLittle.packet(0, 5, kFrame), kBig.section(),
                     kBig.interface(1, kBig.option(9, {0x80 | 20})),
                     kBig.interface(1, join(kBig.option(9, {12}), kBig.option(14, kBig.number(2, 8)))),
                     kBig.packet(0, 3 << 19, kFrame), kBig.packet(1, 7000, kFrame)));
  ASSERT_THAT(contents.times, ElementsAre(5, 5000, 1'500'000'000, 2'000'000'007));
  EXPECT_EQ(contents.frames[0].link, Link::kIp);
  EXPECT_EQ(contents.frames[1].link, Link::kEthernet);
  const auto port = [](int number) { return testing::Field(&CapturedFrame::port, number); };
  EXPECT_THAT(contents.frames, ElementsAre(port(1), port(0), port(2), port(3)));
  EXPECT_EQ(contents.frames[3].number, 4U);
}

TEST(Pcapng, CountsBlocksAsWiresharkDoes) {
  const Bytes obsolete =
      kBig.block(2, join(Bytes{0, 0, 0, 9}, kBig.number(4, 8), kBig.number(2), kBig.number(2), Bytes{1, 2}));
  const Bytes simple = kBig.block(3, join(kBig.number(kFrame.size()), head(kFrame, 30)));
  const Contents contents = read_file(join(kBig.section(), kBig.interface(1, {}, 30), obsolete, kBig.block(4, Bytes(4)),
                                           kBig.block(0xbad, Bytes(8)), simple));
  ASSERT_THAT(contents.bytes, ElementsAre(Bytes{1, 2}, Bytes{}, head(kFrame, 30)));
  EXPECT_FALSE(contents.frames[1].decodable);
  EXPECT_EQ(contents.frames[2].number, 3U);
  EXPECT_EQ(contents.frames[2].wire_length, kFrame.size());
}

TEST(Pcapng, WarnsOfFramesThatTheHostDropped) {
  const auto drops = [](int count) { return kBig.block(5, join(Bytes(12), kBig.option(5, kBig.number(count, 8)))); };
  EXPECT_THAT(read_file(join(kBig.section(), kBig.interface(), drops(2), drops(3))).warnings,
              ElementsAre(HasSubstr("dropped 3 frames on interface 0")));
  EXPECT_THAT(read_file(join(kBig.section(), kBig.interface(), drops(0))).warnings, IsEmpty());
}

TEST(Pcapng, AnAbsurdTimeDoesNotOverflow) {
  const Bytes start = join(kBig.section(), kBig.interface(1, kBig.option(9, {0})));
  EXPECT_THAT(read_file(join(start, kBig.packet(0, ~0ULL, kFrame))).times, ElementsAre(4'500'000'000'000'000'000));
}

TEST(Capture, DropsADeclaredFcs) {
  const Bytes framed = join(kFrame, Bytes(4, 0xfc));
  EXPECT_THAT(read_file(join(kBig.pcap(0x24000001), kBig.record(framed))).bytes, ElementsAre(kFrame));
  EXPECT_THAT(read_file(join(kBig.section(), kBig.interface(1, kBig.option(13, {4})), kBig.packet(0, 0, framed))).bytes,
              ElementsAre(kFrame));
}

TEST(Capture, HandsOnCookedFramesFromTheIpHeader) {
  const auto first = [](std::uint32_t link, const Bytes& header) {
    return read_file(join(kBig.pcap(link), kBig.record(join(header, kPacket), 0, 0, 5)));
  };
  for (const Contents& contents :
       {first(101, {}), first(228, {}), first(0, {2, 0, 0, 0}), first(113, join(Bytes(14), Bytes{8, 0})),
        first(276, join(Bytes{8, 0}, Bytes(18))), first(113, join(Bytes(14), Bytes{0x81, 0, 0, 5, 8, 0}))}) {
    ASSERT_THAT(contents.bytes, ElementsAre(kPacket));
    EXPECT_EQ(contents.frames[0].link, Link::kIp);
    EXPECT_EQ(contents.frames[0].wire_length, kPacket.size() + 5);
  }
  EXPECT_THAT(first(113, join(Bytes(14), Bytes{8, 6})).bytes, ElementsAre(IsEmpty()));
}

TEST(Capture, WarnsOnceOfAnUnknownLinkType) {
  const Contents contents = read_file(join(kBig.pcap(105), kBig.record(kFrame), kBig.record(kFrame)));
  EXPECT_FALSE(contents.frames.at(1).decodable);
  EXPECT_THAT(contents.warnings, ElementsAre(HasSubstr("link type 105")));
}

Contents read_frame(const Bytes& frame) { return read_file(join(kBig.pcap(), kBig.record(frame))); }
Bytes erspan_two(std::uint8_t flags = 0) { return {0x10, 0, 0x88, 0xbe, 0, 0, 0, 1, 0x10, 0, flags, 0, 0, 0, 0, 0}; }
Bytes erspan_three(std::uint8_t type, std::uint8_t subheader) {
  return join(Bytes{0x10, 0, 0x22, 0xeb, 0, 0, 0, 1, 0x20}, Bytes(9), kBig.number(type << 10 | subheader, 2),
              Bytes(8 * subheader));
}

TEST(Erspan, UnwrapsEachType) {
  for (const Bytes& tunnel : {Bytes{0, 0, 0x88, 0xbe}, erspan_two(), erspan_three(0, 0), erspan_three(0, 1)}) {
    const Bytes gre = join(tunnel, kFrame);
    const Bytes ipv6 = join(Bytes{0x60, 0, 0, 0}, kBig.number(gre.size(), 2), Bytes{47, 64}, Bytes(32), gre);
    for (const Bytes& outer : {join(ethernet(ipv4(47, gre)), Bytes(4)), ethernet(ipv6, 0x86dd)}) {
      const Contents contents = read_frame(outer);
      ASSERT_THAT(contents.bytes, ElementsAre(kFrame));
      EXPECT_EQ(contents.frames[0].wire_length, kFrame.size());
    }
  }
  const Contents bare = read_frame(ethernet(ipv4(47, join(erspan_three(2, 0), kPacket))));
  ASSERT_THAT(bare.bytes, ElementsAre(kPacket));
  EXPECT_EQ(bare.frames[0].link, Link::kIp);
}

TEST(Erspan, LeavesOtherTunnelsAlone) {
  for (const Bytes& tunnel : {Bytes{0, 0, 8, 0}, erspan_three(7, 0)}) {
    const Bytes frame = ethernet(ipv4(47, join(tunnel, kFrame)));
    EXPECT_THAT(read_frame(frame).bytes, ElementsAre(frame));
  }
}

TEST(Erspan, WhatTheMirrorCutOffWasStillOnTheWire) {
  const auto wire_length = [](std::uint8_t erspan_flags, std::uint8_t ip_flags) {
    const Bytes gre = join(erspan_two(erspan_flags), head(kFrame, 64));
    return read_frame(ethernet(ipv4(47, gre, ip_flags))).frames.at(0).wire_length;
  };
  EXPECT_EQ(wire_length(0x04, 0), kFrame.size());
  EXPECT_EQ(wire_length(0, 0x20), kFrame.size());
  EXPECT_EQ(wire_length(0, 0), 64U);
}

TEST(Capture, MergesFilesByTimeAndKeepsEachOnesOrder) {
  const MemoryFile a(join(kBig.pcap(), kBig.record({1}, 1), kBig.record({4}, 5), kBig.record({5}, 2)));
  const MemoryFile none(kBig.pcap());
  const MemoryFile b(join(kBig.pcap(), kBig.record({2}, 1), kBig.record({3}, 3), kBig.record({6}, 9)));
  const Contents contents = read_paths({a.path(), none.path(), b.path()});
  ASSERT_THAT(contents.bytes, ElementsAre(Bytes{1}, Bytes{2}, Bytes{3}, Bytes{4}, Bytes{5}, Bytes{6}));
  EXPECT_EQ(contents.frames[2].file, 2U);
  EXPECT_EQ(contents.frames[2].number, 2U);
  EXPECT_NE(contents.frames[0].port, contents.frames[1].port);
}

TEST(Capture, SortsByTimeOnlyIfAsked) {
  const MemoryFile file(
      join(kBig.pcap(), kBig.record({1}, 1), kBig.record({4}, 5), kBig.record({2}, 2), kBig.record({3}, 2)));
  const auto read_with = [&](Sorting sorting) {
    CaptureReader reader({file.path()});
    EXPECT_TRUE(reader.preview([](const CapturedFrame&) {}));
    reader.set_sorting(sorting);
    Bytes order;
    for (FrameBatch batch; reader.read(batch);) {
      for (const CapturedFrame& frame : batch.frames) order.push_back(frame.bytes[0]);
    }
    EXPECT_EQ(reader.log().sorted_frames, sorting == Sorting::kOff ? 0U : 2U);
    return order;
  };
  EXPECT_THAT(read_with(Sorting::kOff), ElementsAre(1, 4, 2, 3));
  EXPECT_THAT(read_with(Sorting::kWhenNeeded), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(read_with(Sorting::kAlways), ElementsAre(1, 2, 3, 4));
}

TEST(Capture, AFrameThatIsOlderThanTheWholeWindowIsLate) {
  Bytes bytes = kBig.pcap();
  for (std::uint32_t second = 10; second < 80; ++second) {
    const Bytes record = kBig.record(Bytes(kMaxCapturedFrame), second);
    bytes.insert(bytes.end(), record.begin(), record.end());
  }
  const MemoryFile file(join(bytes, kBig.record({1}, 2), kBig.record({2}, 70)));
  CaptureReader reader({file.path()});
  reader.set_sorting(Sorting::kAlways);
  while (reader.next() != nullptr) continue;
  EXPECT_EQ(reader.log().late_frames, 1U);
  EXPECT_TRUE(reader.log().disorder.overlaps({Time(3s), Time(4s)}));
  EXPECT_FALSE(reader.log().disorder.overlaps({.from = Time(30s)}));
}

TEST(Pcapng, AFramesDropCountSaysWhenFramesWereLost) {
  const auto packet = [](std::uint32_t second, std::uint64_t dropped) {
    return kBig.block(6, join(Bytes(8), kBig.number(second * 1'000'000), kBig.number(4), kBig.number(4), Bytes(4),
                              kBig.option(4, kBig.number(dropped, 8))));
  };
  const MemoryFile file(join(kBig.section(), kBig.interface(), packet(1, 0), packet(2, 0), packet(3, 5), packet(4, 0)));
  CaptureReader reader({file.path()});
  while (reader.next() != nullptr) continue;
  EXPECT_EQ(reader.dropped_frames(), 5U);
  EXPECT_THAT(reader.log().losses.at(0).spans.list(), ElementsAre(TimeSpan{Time(2s), Time(3s)}));
}

TEST(Capture, ReadsLongFilesPlainAndCompressed) {
  std::vector<Bytes> frames{Bytes(kMaxCapturedFrame, 1)};
  for (std::size_t i = 0; i < 300; ++i) frames.push_back(make_pattern(i, 0, 7 * i));
  Bytes records;
  for (const Bytes& frame : frames) records = join(records, kBig.record(frame));
  const Bytes plain = join(kBig.pcap(), records);
  for (const Bytes& file : {plain, gzip(plain), zstd(plain), join(gzip(kBig.pcap()), gzip(records)),
                            join(zstd(kBig.pcap()), zstd(records))}) {
    const Contents contents = read_file(file);
    EXPECT_TRUE(contents.bytes == frames);
    EXPECT_THAT(contents.warnings, IsEmpty());
    const Contents cut = read_file(head(file, file.size() - 3));
    EXPECT_GT(cut.frames.size(), 100U);
    EXPECT_THAT(cut.warnings, ElementsAre(HasSubstr("cut short")));
  }
}

std::uint64_t sum_of(const FrameBatch& batch) {
  std::uint64_t sum = 0;
  for (const CapturedFrame& frame : batch.frames) sum += frame.bytes.empty() ? 0 : frame.bytes.back();
  return sum;
}

// Frame n is filled with n.
Bytes long_file(bool is_pcapng, std::size_t frames) {
  Bytes file = is_pcapng ? join(kBig.section(), kBig.interface()) : kBig.pcap();
  for (std::size_t number = 1; number <= frames; ++number) {
    const Bytes frame(100'000 + number, number);
    const Bytes record = is_pcapng ? kBig.packet(0, 0, frame) : kBig.record(frame);
    file.insert(file.end(), record.begin(), record.end());
  }
  return file;
}

TEST(MappedCapture, IsReadAcrossItsMappingsAndOnIntoWhatIsAppended) {
  for (const bool is_pcapng : {false, true}) {
    const Bytes whole = long_file(is_pcapng, 200);
    const std::size_t at_first = whole.size() - 250'000;
    const MemoryFile file(head(whole, at_first));
    CaptureReader reader({file.path()});
    ASSERT_EQ(pwrite(file.descriptor, &whole[at_first], 250'000, static_cast<off_t>(at_first)), 250'000);
    std::vector<FrameBatch> batches(1);
    while (reader.read(batches.back())) batches.emplace_back();
    reader.check_still_whole();
    EXPECT_NE(batches.front().mapping, nullptr);
    std::uint64_t sum = 0;
    for (const FrameBatch& batch : batches) sum += sum_of(batch);
    EXPECT_EQ(sum, 200U * 201 / 2);
    EXPECT_THAT(reader.warnings(), IsEmpty());
  }
}

TEST(MappedCapture, ACutWhileItIsReadIsAnErrorAndNoCrash) {
  const auto is_named = testing::ThrowsMessage<CaptureError>(HasSubstr("cut while it was being read"));
  for (const bool is_pcapng : {false, true}) {
    const Bytes whole = long_file(is_pcapng, 20);
    for (const std::size_t left : {std::size_t{0}, whole.size() / 2, whole.size() - 1}) {
      const MemoryFile file(whole);
      CaptureReader reader({file.path()});
      FrameBatch batch;
      ASSERT_TRUE(reader.read(batch));
      ASSERT_EQ(ftruncate(file.descriptor, static_cast<off_t>(left)), 0);
      EXPECT_EQ(sum_of(batch), left == 0 ? 0U : 1U);
      const auto read_on = [&] {
        while (reader.read(batch)) sum_of(batch);
        reader.check_still_whole();
      };
      EXPECT_THAT(read_on, is_named) << left;
    }
  }
}

TEST(MappedCapture, AFileThatWasCutAndGrewAgainIsAnErrorToo) {
  const Bytes whole = long_file(false, 20);
  const MemoryFile file(whole);
  CaptureReader reader({file.path()});
  FrameBatch batch;
  ASSERT_TRUE(reader.read(batch));
  ASSERT_EQ(ftruncate(file.descriptor, 0), 0);
  EXPECT_EQ(sum_of(batch), 0U);
  ASSERT_EQ(ftruncate(file.descriptor, static_cast<off_t>(whole.size())), 0);
  EXPECT_THROW(reader.check_still_whole(), CaptureError);
}

TEST(MappedCapture, LeavesOtherBusErrorsFatal) {
  const MemoryFile file(long_file(false, 20));
  CaptureReader reader({file.path()});
  FrameBatch batch;
  ASSERT_TRUE(reader.read(batch));
  const MemoryFile empty({});
  void* const beyond_end = mmap(nullptr, 1, PROT_READ, MAP_SHARED, empty.descriptor, 0);
  EXPECT_DEATH(static_cast<void>(*static_cast<volatile char*>(beyond_end)), "");
  munmap(beyond_end, 1);
}

TEST(Capture, ADashIsStandardInput) {
  const MemoryFile file(gzip(join(kBig.pcap(), kBig.record(kFrame))));
  const int saved = dup(STDIN_FILENO);
  dup2(file.descriptor, STDIN_FILENO);
  EXPECT_THAT(read_paths({"-"}).bytes, ElementsAre(kFrame));
  EXPECT_THAT(error_of({"-", "-"}), HasSubstr("only once"));
  dup2(saved, STDIN_FILENO);
  close(saved);
}

TEST(Capture, IsReadUpToACutAtAnyPlace) {
  for (const auto& [start, last] :
       {std::pair{join(kBig.pcap(), kBig.record(kFrame)), kBig.record(kFrame)},
        std::pair{join(kBig.section(), kBig.interface(), kBig.packet(0, 0, kFrame)), kBig.packet(0, 0, kFrame)}}) {
    for (std::size_t size = 1; size < last.size(); ++size) {
      const Contents contents = read_file(join(start, head(last, size)));
      EXPECT_THAT(contents.bytes, ElementsAre(kFrame));
      EXPECT_THAT(contents.warnings, ElementsAre(HasSubstr("cut short after frame 1")));
    }
  }
}

TEST(Capture, ErrorsNameFileOffsetAndCause) {
  const MemoryFile huge(join(kBig.pcap(), Bytes(8), kBig.number(0x7fffffff), Bytes(4)));
  EXPECT_EQ(error_of({huge.path()}),
            huge.path() + ": offset 24: a frame of 2147483647 bytes is past the limit of 1048576");
  EXPECT_THAT(error_of({"no/such.pcap"}), HasSubstr("no/such.pcap: cannot open"));
  EXPECT_THAT(error_of({"."}), HasSubstr("cannot read"));
  EXPECT_THAT(error_in({}), HasSubstr("empty"));
  EXPECT_THAT(error_in(kFrame), HasSubstr("not a capture"));
  EXPECT_THAT(error_in(gzip(kFrame)), HasSubstr("after decompression: not a capture"));
  EXPECT_THAT(error_in(join(head(gzip(kFrame), 10), Bytes(20, 0xff))), HasSubstr("bad gzip data"));
  EXPECT_THAT(error_in(join(head(zstd(kFrame), 4), Bytes(20, 0xff))), HasSubstr("bad zstd data"));
  EXPECT_THAT(error_in(head(kBig.pcap(), 10)), HasSubstr("ends within"));
  const auto after_header = [](const Bytes& rest) { return error_in(join(kBig.section(), rest)); };
  EXPECT_THAT(after_header(kBig.packet(0, 0, kFrame)), HasSubstr("offset 28: interface 0 has not been described"));
  EXPECT_THAT(after_header(Bytes(12)), HasSubstr("cannot be 0 bytes long"));
  EXPECT_THAT(after_header(Bytes(12, 0x40)), HasSubstr("past the limit"));
  EXPECT_THAT(after_header(join(head(kBig.interface(), 16), Bytes(4))), HasSubstr("two ends"));
  EXPECT_THAT(after_header(kBig.block(6, Bytes(8))), HasSubstr("too short"));
  EXPECT_THAT(after_header(kBig.interface(1, kBig.option(9, {99}))), HasSubstr("resolution"));
  EXPECT_THAT(error_in(PcapngWriter(kMaxCaptureInterfaces + 1, "").bytes()), HasSubstr("more interfaces"));
}

TEST(Capture, ADamagedFileIsReadOrRefused) {
  const Bytes mirrored = ethernet(ipv4(47, join(erspan_three(0, 1), head(kFrame, 40))));
  const Bytes whole = join(kBig.section(), kBig.interface(1, kBig.option(9, {9})), kBig.interface(113),
                           kBig.packet(0, 1, mirrored), kBig.packet(1, 2, join(Bytes(2), mirrored)));
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    Bytes file = whole;
    for (int i = 0; i < 2; ++i) file[random.below(file.size())] = random.next() >> (56 + random.below(8));
    try {
      for (const CapturedFrame& frame : read_file(file).frames) {
        ASSERT_LE(frame.bytes.size(), std::min(frame.wire_length, file.size()));
      }
    } catch (const CaptureError&) {
      ++refused;
    }
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(0), testing::Lt(2000)));
}

TEST(PcapngWriter, WritesPlanesTimesDirectionsAndComments) {
  PcapngWriter writer(2, "why");
  writer.add(Time{5s + 1ns}, 1, kFrame, true, "late");
  writer.add(Time{6s}, 0, kPacket, false, std::string(70000, 'x'));
  const Contents contents = read_file(writer.bytes());
  ASSERT_THAT(contents.bytes, ElementsAre(kFrame, kPacket));
  EXPECT_THAT(contents.times, ElementsAre(5'000'000'001, 6'000'000'000));
  EXPECT_EQ(contents.frames[0].port, 1);
  for (const Bytes& part : {kLittle.option(1, {'w', 'h', 'y'}), kLittle.option(2, {'p', 'l', 'a', 'n', 'e', '1'}),
                            join(kLittle.option(1, {'l', 'a', 't', 'e'}), kLittle.option(2, {1, 0, 0, 0})),
                            kLittle.option(2, {2, 0, 0, 0})}) {
    EXPECT_FALSE(std::ranges::search(writer.bytes(), part).empty());
  }
}

}  // namespace
}  // namespace mrcheck
