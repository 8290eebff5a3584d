#include "traffic/ports/pcap_interface.h"

#include <linux/if_packet.h>
#include <pcap/pcap.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "traffic/os/wall_clock.h"
#include "traffic/ports/port_errors.h"
#include "traffic/ports/stamp_offsets.h"
#include "traffic/ports/stamp_setting.h"

namespace mrcheck {
namespace {

// Sends and receives raw frames through libpcap.
class PcapInterface final : public PacketInterface {
 public:
  PcapInterface(std::string name, const CaptureOptions& options);

  const std::string& name() const override { return name_; }
  int descriptor() const override { return pcap_get_selectable_fd(handle_.get()); }
  bool has_hardware_stamps() const override { return aligner_.has_value(); }
  void read(const std::function<void(const Frame&)>& take) override;
  std::size_t send(std::span<const ByteSpan> frames) override;
  std::uint64_t buffer_drops() const override { return counters().ps_drop; }

 private:
  static constexpr int kMaxFrame = 16384;

  [[noreturn]] void fail(const std::string& cause) const { throw PortError(name_, cause); }
  bool choose_hardware_stamps();
  int activate(const CaptureOptions& options, bool try_hardware);
  pcap_stat counters() const;

  std::string name_;
  std::unique_ptr<SavedStampSetting> stamp_setting_;
  std::unique_ptr<pcap, void (*)(pcap*)> handle_;
  std::optional<StampAligner> aligner_;
  StampLead lead_;
};

bool PcapInterface::choose_hardware_stamps() {
  int* types = nullptr;
  const int count = pcap_list_tstamp_types(handle_.get(), &types);
  const bool offered = count > 0 && std::count(types, types + count, PCAP_TSTAMP_ADAPTER_UNSYNCED) > 0;
  if (count >= 0) pcap_free_tstamp_types(types);
  if (offered) stamp_setting_ = SavedStampSetting::save(name_);
  return stamp_setting_ && pcap_set_tstamp_type(handle_.get(), PCAP_TSTAMP_ADAPTER_UNSYNCED) == 0;
}

int PcapInterface::activate(const CaptureOptions& options, bool try_hardware) {
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  handle_.reset(pcap_create(name_.c_str(), error.data()));
  if (!handle_) fail(error.data());
  pcap_set_snaplen(handle_.get(), kMaxFrame);
  pcap_set_promisc(handle_.get(), options.promiscuous ? 1 : 0);
  pcap_set_immediate_mode(handle_.get(), 1);
  pcap_set_buffer_size(handle_.get(), static_cast<int>(options.buffer_bytes));
  if (pcap_set_tstamp_precision(handle_.get(), PCAP_TSTAMP_PRECISION_NANO) != 0) fail("it has no nanosecond stamps");
  aligner_ = try_hardware && choose_hardware_stamps() ? std::optional(StampAligner{}) : std::nullopt;
  return pcap_activate(handle_.get());
}

PcapInterface::PcapInterface(std::string name, const CaptureOptions& options)
    : name_(std::move(name)), handle_(nullptr, pcap_close) {
  int status = activate(options, options.hardware_stamps);
  // Turning a card's stamps on takes CAP_NET_ADMIN, which capturing does not.
  if (status != 0 && aligner_) status = activate(options, false);
  if (!aligner_) stamp_setting_.reset();
  if (stamp_setting_) stamp_setting_->forget_if_unchanged();
  switch (status) {
    case PCAP_ERROR_NO_SUCH_DEVICE: throw port_error::absent(name_);
    case PCAP_ERROR_IFACE_NOT_UP: throw port_error::down(name_);
    case PCAP_ERROR_PERM_DENIED:
    case PCAP_ERROR_PROMISC_PERM_DENIED: throw port_error::no_raw_frames(name_);
    default:
      if (status < 0) fail(pcap_geterr(handle_.get()));
  }
  if (pcap_datalink(handle_.get()) != DLT_EN10MB) throw port_error::not_ethernet(name_);
  // Otherwise a frame is stamped only as it leaves the kernel's backlog, where a busy core can hold it unnoticed.
  const int on = 1;
  if (!options.only_sends) setsockopt(descriptor(), SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  if (pcap_setnonblock(handle_.get(), 1, error.data()) != 0) fail(error.data());
  if (options.incoming_only && pcap_setdirection(handle_.get(), PCAP_D_IN) != 0) fail(pcap_geterr(handle_.get()));
  // libpcap leaves outgoing frames out only as it reads them, so they could fill its buffer.
  if (options.incoming_only) setsockopt(descriptor(), SOL_PACKET, PACKET_IGNORE_OUTGOING, &on, sizeof on);
}

void PcapInterface::read(const std::function<void(const Frame&)>& take) {
  // A flood must not keep the caller here.
  constexpr int kMaxAtOnce = 1 << 14;
  for (int count = 0; count < kMaxAtOnce; ++count) {
    pcap_pkthdr* header = nullptr;
    const u_char* data = nullptr;
    const int status = pcap_next_ex(handle_.get(), &header, &data);
    if (status == 0) return;
    if (status < 0) fail(pcap_geterr(handle_.get()));
    const Duration stamp = std::chrono::seconds(header->ts.tv_sec) + Duration(header->ts.tv_usec);
    const Duration now = steady_now();
    const Duration lead = lead_.measure();
    const Duration arrival = aligner_ ? aligner_->arrival(stamp, now, lead) : stamp - lead;
    take({{data, header->caplen}, header->len, stamp, std::min(arrival, now)});
  }
}

// pcap_inject() would take a system call for each frame, so this writes to libpcap's socket itself.
std::size_t PcapInterface::send(std::span<const ByteSpan> frames) {
  constexpr std::size_t kMaxAtOnce = 64;
  std::array<iovec, kMaxAtOnce> pieces;
  std::array<mmsghdr, kMaxAtOnce> messages;
  const std::size_t count = std::min(frames.size(), kMaxAtOnce);
  for (std::size_t i = 0; i < count; ++i) {
    pieces[i] = {const_cast<std::uint8_t*>(frames[i].data()), frames[i].size()};
    messages[i] = {.msg_hdr = {.msg_iov = &pieces[i], .msg_iovlen = 1}};
  }
  if (const int sent = sendmmsg(descriptor(), messages.data(), count, MSG_DONTWAIT); sent >= 0) return sent;
  if (errno == ENOBUFS || errno == EAGAIN || errno == EINTR) return 0;
  if (errno == EMSGSIZE) throw port_error::exceeds_mtu(name_, frames.front().size());
  fail(errno == ENETDOWN ? "its link is down" : with_system_error("cannot send"));
}

pcap_stat PcapInterface::counters() const {
  pcap_stat counts{};
  return pcap_stats(handle_.get(), &counts) == 0 ? counts : pcap_stat{};
}

}  // namespace

std::unique_ptr<PacketInterface> open_pcap_interface(std::string name, const CaptureOptions& options) {
  return std::make_unique<PcapInterface>(std::move(name), options);
}

}  // namespace mrcheck
