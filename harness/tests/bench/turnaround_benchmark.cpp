// Measures how soon the tester answers a frame with each kind of port, on a veth pair in a network namespace of its
// own. It needs root.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <exception>
#include <future>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "dut-adapters/veth/namespaces.h"
#include "spec/wire/packet.h"
#include "traffic/os/descriptor.h"
#include "traffic/os/interrupt.h"
#include "traffic/os/prompt_wakeups.h"
#include "traffic/os/wall_clock.h"
#include "traffic/ports/live_ports.h"

namespace mrcheck {
namespace {

constexpr std::size_t kExchanges = 5'000;
constexpr CaptureOptions kDevicePort{.hardware_stamps = false, .buffer_bytes = 8 << 20};

Bytes write_of(std::size_t payload_size) {
  const Bytes payload(payload_size);
  Packet packet{{.ip = {*IpAddress::parse("2001:db8::2"), *IpAddress::parse("2001:db8::1")}}};
  packet.bth.opcode = opcode::for_write(true, true, false);
  packet.payload = payload;
  return build_frame(packet);
}

// As in a case, the tester sleeps in its clock until a frame comes. It sends that frame back.
void echo(LivePorts& tester, std::promise<void>& is_ready, const std::atomic<bool>& is_done) {
  prefer_prompt_wakeups();
  const RealTimePriority as_in_a_case;
  RealClock clock;
  tester.attach(clock);
  Port& port = *tester.ports().front();
  port.on_receive([&](Bytes frame) { port.send(std::move(frame)); });
  is_ready.set_value();
  while (!is_done) clock.run_until(clock.now() + 50ms, [] { return false; });
}

// From just before the send to the kernel's time stamp of the answer.
std::optional<Duration> exchange(PacketInterface& device, ByteSpan frame) {
  std::optional<Duration> taken;
  const Duration sent = steady_now();
  device.send({&frame, 1});
  if (wait_for_input(device.descriptor(), 1s))
    device.read([&](const PacketInterface::Frame& answer) { taken = answer.arrival - sent; });
  return taken;
}

void measure(PortKind kind, ByteSpan frame) {
  const auto device = open_packet_interface("device", kDevicePort);
  LivePorts tester({{"tester"}}, {.hardware_stamps = false, .buffer_bytes = 8 << 20, .kind = kind});
  std::promise<void> is_ready;
  std::atomic<bool> is_done = false;
  std::future<void> echoing = std::async(std::launch::async, [&] { echo(tester, is_ready, is_done); });
  is_ready.get_future().wait_for(5s);
  std::vector<Duration> times;
  while (times.size() < kExchanges) {
    wait_for_any({}, 100us);
    const std::optional<Duration> taken = exchange(*device, frame);
    if (!taken) break;
    times.push_back(*taken);
  }
  is_done = true;
  echoing.get();
  if (times.size() < kExchanges) throw std::runtime_error(fmt::format("frame {} got no answer", times.size() + 1));
  std::ranges::sort(times);
  fmt::print("| `{}` | {} bytes | {} | {} |\n", name_of(kind), frame.size(), to_string(times[kExchanges / 2]),
             to_string(times[kExchanges * 99 / 100]));
}

}  // namespace
}  // namespace mrcheck

int main() {
  using namespace mrcheck;
  try {
    veth::enter_namespace();
    veth::add_pair("tester", "device");
    fmt::print("| Kind of port | Frame | Median | 99th percentile |\n|---|---|---|---|\n");
    for (const std::size_t payload : {256, 4096}) {
      for (const PortKind kind : {PortKind::kPcap, PortKind::kAfXdp}) measure(kind, write_of(payload));
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
