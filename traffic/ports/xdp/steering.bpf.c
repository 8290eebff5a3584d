// The XDP program of an AF_XDP port. It puts the time in front of each MRC frame, and hands the frame to the socket of
// its queue. Any other frame goes on to the host, where the port gets it from libpcap. So a frame that this program
// fails to recognise is not lost.
#include <linux/bpf.h>
// This one needs the types of the one above.
#include <bpf/bpf_helpers.h>
#include <stdbool.h>
#include <stdint.h>

enum { kMaxTags = 4, kMaxIpHeaders = 8 };
enum { kHopByHop = 0, kIpv4 = 4, kUdp = 17, kIpv6 = 41, kRouting = 43, kDestinationOptions = 60, kOther = -1 };

// The loader sets the size to the number of receive queues.
struct {
  __uint(type, BPF_MAP_TYPE_XSKMAP);
  __uint(key_size, sizeof(uint32_t));
  __uint(value_size, sizeof(uint32_t));
} sockets SEC(".maps");

static __always_inline uint32_t load16(const uint8_t* bytes) { return (uint32_t)bytes[0] << 8 | bytes[1]; }

// Moves `at` past the Ethernet header, and gives the protocol number of what follows.
static __always_inline int skip_link(struct xdp_md* context, uint32_t* at) {
  *at = 12;
  for (int tags = 0; tags <= kMaxTags; ++tags) {
    uint8_t bytes[2];
    if (bpf_xdp_load_bytes(context, *at, bytes, sizeof bytes) != 0) break;
    const uint32_t type = load16(bytes);
    *at += 2;
    if (type == 0x0800) return kIpv4;
    if (type == 0x86dd) return kIpv6;
    if (type != 0x8100 && type != 0x88a8 && type != 0x9100) break;
    *at += 2;
  }
  return kOther;
}

static __always_inline bool is_mrc(struct xdp_md* context) {
  uint32_t at = 0;
  int next = skip_link(context, &at);
  for (int headers = 0; headers <= kMaxIpHeaders && next != kOther; ++headers) {
    // Enough for the protocol of IPv4, and for the opcode that follows UDP.
    uint8_t header[10];
    if (bpf_xdp_load_bytes(context, at, header, sizeof header) != 0) break;
    if (next == kUdp) {
      const uint32_t port = load16(&header[2]);
      return (port == 4791 || port == 4971) && header[8] >> 5 == 6;
    }
    if (next == kIpv4) {
      const bool is_fragment = (load16(&header[6]) & 0x3fff) != 0;
      next = is_fragment ? kOther : header[9];
      at += 4 * (header[0] & 15);
    } else if (next == kIpv6) {
      next = header[6];
      at += 40;
    } else if (next == kHopByHop || next == kRouting || next == kDestinationOptions) {
      next = header[0];
      at += 8 * (header[1] + 1);
    } else {
      break;
    }
  }
  return false;
}

// The time becomes part of the frame, because not every driver has room for XDP's metadata.
SEC("xdp.frags")
int steer(struct xdp_md* context) {
  uint64_t now = bpf_ktime_get_ns();
  const uint32_t queue = context->rx_queue_index;
  if (!is_mrc(context) || !bpf_map_lookup_elem(&sockets, &queue)) return XDP_PASS;
  if (bpf_xdp_adjust_head(context, -(int)sizeof now) != 0) return XDP_PASS;
  bpf_xdp_store_bytes(context, 0, &now, sizeof now);
  return bpf_redirect_map(&sockets, context->rx_queue_index, XDP_DROP);
}
