#include "traffic/ports/batch_sender.h"

#include <algorithm>
#include <array>
#include <optional>

#include "traffic/os/interrupt.h"
#include "traffic/os/wall_clock.h"
#include "traffic/ports/fastest_sender.h"

namespace mrcheck {
namespace {

void pause_for(Duration timeout) {
  wait_for_input(-1, timeout);
  throw_if_interrupted();
}

// Collects the frames that follow each other on one interface, and sends them together.
class BatchSender final : public FrameSink {
 public:
  BatchSender(const std::vector<std::string>& names, bool paced, std::optional<PortKind> kind, const Notice& notice)
      : paced_(paced) {
    if (paced && !kind) kind = PortKind::kPcap;
    for (const std::string& name : names) {
      auto open = std::ranges::find(interfaces_, name, &PacketInterface::name);
      if (open == interfaces_.end())
        open = interfaces_.insert(open, kind ? open_sender(name, *kind) : open_fastest_sender(name, notice));
      of_plane_.push_back(open->get());
    }
    start_ = steady_now();
  }

  std::span<std::uint8_t> add(Time time, std::size_t plane, std::size_t size) override {
    PacketInterface* interface = of_plane_[plane % of_plane_.size()];
    if (batch_.size() == (paced_ ? kMaxBurst : buffers_.size()) || interface != current_) flush();
    if (paced_ && time > reached_) wait_until(time);
    current_ = interface;
    Bytes& buffer = buffers_[batch_.size()];
    if (buffer.size() < size) buffer.resize(size);
    batch_.emplace_back(buffer.data(), size);
    return {buffer.data(), size};
  }

  void finish() override { flush(); }

 private:
  // A queue that takes nothing for this long is not merely full.
  static constexpr Duration kMaxStall = 5s;
  // Of frames that are overdue.
  static constexpr std::size_t kMaxBurst = 64;

  void wait_until(Time time) {
    flush();
    while ((reached_ = Time(steady_now() - start_)) < time) pause_for(time - reached_);
  }

  void flush() {
    throw_if_interrupted();
    std::optional<Duration> stalled_since;
    for (std::span<const ByteSpan> left = batch_; !left.empty();) {
      if (const std::size_t sent = current_->send(left); sent > 0) {
        left = left.subspan(sent);
        stalled_since.reset();
        continue;
      }
      if (!stalled_since) stalled_since = steady_now();
      if (steady_now() - *stalled_since > kMaxStall)
        throw PortError(current_->name(), "it takes no frames; is its link up?");
      pause_for(20us);
    }
    batch_.clear();
  }

  std::vector<std::unique_ptr<PacketInterface>> interfaces_;
  std::vector<PacketInterface*> of_plane_;
  bool paced_;
  Duration start_{};
  Time reached_;
  std::array<Bytes, 128> buffers_;
  // The frames that wait in the buffers, all for `current_`.
  std::vector<ByteSpan> batch_;
  PacketInterface* current_ = nullptr;
};

}  // namespace

std::unique_ptr<FrameSink> open_batch_sender(const std::vector<std::string>& interfaces, bool paced,
                                             std::optional<PortKind> kind, const Notice& notice) {
  return std::make_unique<BatchSender>(interfaces, paced, kind, notice);
}

}  // namespace mrcheck
