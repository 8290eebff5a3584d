// AF_XDP ports on a veth pair, in a namespace of the test's own. libpcap at the far end is the witness.
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "dut-adapters/api/dut_connection.h"
#include "dut-adapters/live/worker.h"
#include "dut-adapters/veth/namespaces.h"
#include "spec/wire/packet.h"
#include "traffic/os/interrupt.h"
#include "traffic/os/process.h"
#include "traffic/os/wall_clock.h"
#include "traffic/ports/fastest_sender.h"
#include "traffic/ports/live_ports.h"

namespace mrcheck {
namespace {

// It needs no root to send.
class AfXdp : public testing::Test {
 protected:
  struct Seen {
    std::vector<Bytes> frames;
    std::vector<Duration> arrivals;
    std::size_t of_host = 0;
  };

  static constexpr Duration kLongWait = 30s;

  // `near` and `far` are a pair with an MTU of 9216.
  void on_veth(const std::function<void()>& test) {
    try {
      veth::gain_namespace_rights();
      live::Worker().run([&] {
        veth::enter_namespace();
        veth::add_pair("near", "far");
        test();
      });
    } catch (const AdapterFault& fault) {
      GTEST_SKIP() << fault.what();
    } catch (const PortError& error) {
      const std::string text = error.what();
      for (const char* lack : {"built without", "has no AF_XDP", "needs Linux", "needs root", "cannot lock"}) {
        if (text.find(lack) != std::string::npos) GTEST_SKIP() << text;
      }
      throw;
    }
  }

  static void ip(const std::string& line) {
    const ProgramOutput output = run_to_end(in_shell("PATH=$PATH:/sbin; " + line), kLongWait);
    EXPECT_TRUE(output.succeeded()) << output.describe();
  }

  static std::unique_ptr<PacketInterface> open(const char* name, PortKind kind, std::size_t buffer_bytes = 4 << 20) {
    return open_packet_interface(
        name, {.hardware_stamps = false, .incoming_only = false, .buffer_bytes = buffer_bytes, .kind = kind});
  }

  // Each number gives other bytes, and another flow.
  static Packet packet(std::uint16_t number) {
    Packet made{{.ip = {*IpAddress::parse("2001:db8::1"), *IpAddress::parse("2001:db8::2")}, .source_port = number}};
    made.bth = {.opcode = opcode::for_write(true, true, false), .psn = number};
    return made;
  }

  static Bytes with_payload(Packet made, std::size_t size) {
    Bytes payload(size);
    for (std::size_t i = 0; i < size; ++i) payload[i] = i % 251 + made.bth.psn;
    made.payload = payload;
    return build_frame(made);
  }

  static std::vector<Bytes> writes(std::uint16_t count, const std::vector<std::size_t>& sizes) {
    std::vector<Bytes> frames;
    frames.reserve(count);
    for (std::uint16_t i = 0; i < count; ++i) frames.push_back(with_payload(packet(i), sizes[i % sizes.size()]));
    return frames;
  }

  static void send_all(PacketInterface& from, const std::vector<Bytes>& frames) {
    const std::vector<ByteSpan> all(frames.begin(), frames.end());
    const Duration deadline = steady_now() + kLongWait;
    for (std::span<const ByteSpan> left = all; !left.empty() && steady_now() < deadline;)
      left = left.subspan(from.send(left));
  }

  // Until that many frames have come or have been counted as dropped.
  static Seen receive(PacketInterface& at, std::size_t count) {
    Seen seen;
    const std::uint64_t dropped = at.buffer_drops();
    while (seen.frames.size() + at.buffer_drops() - dropped < count && wait_for_input(at.descriptor(), kLongWait)) {
      const auto before = std::ssize(seen.arrivals);
      at.read([&](const PacketInterface::Frame& frame) {
        seen.frames.emplace_back(frame.bytes.begin(), frame.bytes.end());
        seen.arrivals.push_back(frame.arrival);
        seen.of_host += frame.has_reached_host ? 1 : 0;
      });
      EXPECT_TRUE(std::is_sorted(seen.arrivals.begin() + before, seen.arrivals.end()));
    }
    return seen;
  }

  static auto says(const char* text) { return testing::ThrowsMessage<PortError>(testing::HasSubstr(text)); }
};

TEST_F(AfXdp, SendsEveryFrameWholeAndInOrder) {
  on_veth([] {
    const auto far = open("far", PortKind::kPcap, 16 << 20);
    // Around the sizes of one chunk and of two, and more frames than there are chunks.
    const std::size_t headers = with_payload(packet(0), 0).size();
    std::vector<Bytes> frames = writes(400, {0, 256, 4096, 9000, 1024});
    for (const std::size_t size : {4095, 4096, 4097, 8192, 8193}) {
      frames.push_back(with_payload(packet(1), size - headers));
      frames.back().resize(size);
    }
    send_all(*open_sender("near", PortKind::kAfXdp), frames);
    EXPECT_TRUE(receive(*far, frames.size()).frames == frames);
  });
}

// A veth drops a frame that is too long for its far end, as a busy driver might drop any.
TEST_F(AfXdp, NothingOvertakesAFrameThatTheDriverDropped) {
  on_veth([] {
    const auto far = open("far", PortKind::kPcap);
    const auto near = open_sender("near", PortKind::kAfXdp);
    for (const std::size_t dropped : {0, 3, 7}) {
      std::vector<Bytes> frames = writes(8, {256, 4096});
      frames[dropped] = with_payload(packet(99), 9000);
      const std::vector<ByteSpan> all(frames.begin(), frames.end());
      ip("ip link set far mtu 5000");
      EXPECT_EQ(near->send(all), dropped);
      // More often than there are chunks, so none may stay in use.
      for (int attempt = 0; attempt < 300; ++attempt) ASSERT_EQ(near->send(std::span(all).subspan(dropped)), 0);
      ip("ip link set far mtu 9216");
      send_all(*near, {frames.begin() + static_cast<std::ptrdiff_t>(dropped), frames.end()});
      EXPECT_TRUE(receive(*far, frames.size()).frames == frames) << dropped;
    }
  });
}

TEST_F(AfXdp, AFrameThatMetADownLinkDoesNotLeaveLater) {
  on_veth([] {
    const auto far = open("far", PortKind::kPcap);
    const auto near = open_sender("near", PortKind::kAfXdp);
    ip("ip link set near down");
    EXPECT_THAT([&] { send_all(*near, writes(3, {100})); }, says("interface near: its link is down"));
    ip("ip link set near up");
    send_all(*near, writes(2, {200}));
    EXPECT_EQ(receive(*far, 2).frames, writes(2, {200}));
  });
}

TEST_F(AfXdp, EachTroubleOfASenderNamesItsCause) {
  on_veth([] {
    ip("ip link set near mtu 1500");
    const auto near = open_sender("near", PortKind::kAfXdp);
    EXPECT_THAT([&] { send_all(*near, writes(2, {256, 2048})); }, says("bytes exceeds its MTU"));
    EXPECT_THAT([] { open_sender("near", PortKind::kAfXdp); }, says("another AF_XDP socket has its queue 0"));
    EXPECT_THAT([] { open_sender("absent", PortKind::kAfXdp); }, says("there is none of that name"));
    ip("ip link set far down");
    EXPECT_THAT([] { open_sender("far", PortKind::kAfXdp); }, says("ip link set far up"));
  });
}

TEST_F(AfXdp, TheFastestSenderBypassesNoCaptureAndNoQueueingDiscipline) {
  on_veth([] {
    std::string said;
    const Notice notice = [&](const std::string& text) { said = text; };
    // The test is skipped if this cannot work.
    open_sender("near", PortKind::kAfXdp);
    const auto elsewhere = open("far", PortKind::kPcap);
    open_fastest_sender("near", notice);
    EXPECT_EQ(said, "");
    {
      const auto watcher = open("near", PortKind::kPcap);
      send_all(*open_fastest_sender("near", notice), writes(3, {256}));
      EXPECT_THAT(said, testing::HasSubstr("interface near: a program captures on it"));
      EXPECT_EQ(receive(*watcher, 3).frames, writes(3, {256}));
    }
    ip("tc qdisc add dev near root pfifo");
    open_fastest_sender("near", notice);
    EXPECT_THAT(said, testing::HasSubstr("settings of `tc`"));
  });
}

TEST_F(AfXdp, TakesMrcInEveryEnvelopeFromTheHostAndKeepsItsTime) {
  on_veth([] {
    const auto far = open("far", PortKind::kAfXdp);
    // The second and the third size fill one chunk, and just do not.
    std::vector<Bytes> frames = writes(6, {0, 3736, 3740, 4096, 9000, 256});
    Packet made = packet(7);
    made.envelope.vlan = 7;
    made.envelope.destination_port = kAlternativePort;
    frames.push_back(with_payload(made, 256));
    made.envelope.outer = made.envelope.ip;
    frames.push_back(with_payload(made, 4096));
    made.envelope.srh = SegmentList{{made.envelope.ip.destination}};
    frames.push_back(with_payload(made, 4096));
    made = packet(8);
    made.envelope.ip = {*IpAddress::parse("192.0.2.1"), *IpAddress::parse("192.0.2.2")};
    frames.push_back(with_payload(made, 256));

    const Duration before = steady_now();
    send_all(*open_sender("near", PortKind::kPcap), frames);
    ASSERT_TRUE(wait_for_input(far->descriptor(), kLongWait));
    const Duration first_has_come = steady_now();
    const Seen seen = receive(*far, frames.size());
    ASSERT_TRUE(seen.frames == frames);
    EXPECT_EQ(seen.of_host, 0);
    EXPECT_GT(seen.arrivals.front(), before);
    EXPECT_LT(seen.arrivals.front(), first_has_come);
  });
}

TEST_F(AfXdp, OtherFramesReachTheHostAndAreCapturedWithThoseThatItSends) {
  on_veth([] {
    const auto far = open("far", PortKind::kAfXdp);
    const auto host = open_packet_interface("far", {.hardware_stamps = false, .buffer_bytes = 1 << 20});
    Packet other_port = packet(1);
    other_port.envelope.destination_port = 53;
    Bytes plain_roce = with_payload(packet(2), 256);
    plain_roce[14 + 40 + 8] = 0x0a;
    Bytes cut = with_payload(packet(3), 0);
    cut.resize(60);
    const std::vector<Bytes> others{with_payload(other_port, 256), plain_roce, cut};
    const std::vector<Bytes> mrc = writes(4, {256});

    const auto near = open_sender("near", PortKind::kPcap);
    send_all(*near, {mrc[0], others[0], mrc[1], others[1], others[2]});
    send_all(*host, {mrc[2]});
    send_all(*near, {mrc[3]});
    EXPECT_THAT(receive(*far, 7).frames,
                testing::UnorderedElementsAre(mrc[0], others[0], mrc[1], others[1], others[2], mrc[2], mrc[3]));
    EXPECT_EQ(receive(*host, 3).frames, others);
  });
}

TEST_F(AfXdp, CountsTheFramesThatFindItsBufferFullAndGoesOn) {
  on_veth([] {
    const auto far = open("far", PortKind::kAfXdp, 256 << 10);
    const auto near = open_sender("near", PortKind::kPcap);
    const std::vector<Bytes> frames = writes(100, {4096});
    for (std::uint64_t round = 1; round <= 3; ++round) {
      send_all(*near, frames);
      // Its 64 chunks hold 32 of them.
      for (const Duration end = steady_now() + kLongWait; far->buffer_drops() < 68 * round;)
        ASSERT_LT(steady_now(), end);
      EXPECT_TRUE(receive(*far, 32).frames == std::vector(frames.begin(), frames.begin() + 32));
      EXPECT_EQ(far->buffer_drops(), 68 * round);
    }
  });
}

TEST_F(AfXdp, ServesEveryQueueButTheTesterWantsOne) {
  on_veth([] {
    ip("ip link add left numtxqueues 4 numrxqueues 4 type veth peer name right numtxqueues 4 numrxqueues 4 && "
       "for end in left right; do ip link set $end addrgenmode none && ip link set $end up; done");
    {
      const auto right = open("right", PortKind::kAfXdp);
      const std::vector<Bytes> frames = writes(100, {256});
      send_all(*open_sender("left", PortKind::kPcap), frames);
      const Seen seen = receive(*right, frames.size());
      EXPECT_TRUE(std::ranges::is_permutation(seen.frames, frames));
      EXPECT_EQ(seen.of_host, 0);
      ip("test $(ethtool -S right | grep -c 'rx_queue_.*_xdp_redirect: [1-9]') -gt 1");
      EXPECT_THAT([] { open("right", PortKind::kAfXdp); }, says("interface right: another "));
    }
    EXPECT_THAT([] { LivePorts({{"right"}}, {.buffer_bytes = 1 << 20, .kind = PortKind::kAfXdp}); },
                says("it has 4 receive queues, so this host can reorder frames unseen; run: ethtool -L right rx 1"));
  });
}

}  // namespace
}  // namespace mrcheck
