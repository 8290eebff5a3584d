#include "traffic/ports/packet_interface.h"

#include <utility>

#include "traffic/ports/af_xdp_interface.h"
#include "traffic/ports/pcap_interface.h"

namespace mrcheck {

std::string_view name_of(PortKind kind) { return kind == PortKind::kPcap ? "pcap" : "af-xdp"; }

std::unique_ptr<PacketInterface> open_packet_interface(std::string name, const CaptureOptions& options) {
  return options.kind == PortKind::kPcap ? open_pcap_interface(std::move(name), options)
                                         : open_af_xdp_interface(name, options);
}

}  // namespace mrcheck
