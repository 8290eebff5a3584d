// Takes the place of this folder in a build without MRCHECK_XDP.
#include "traffic/ports/af_xdp_interface.h"

namespace mrcheck {

std::unique_ptr<PacketInterface> open_af_xdp_interface(const std::string& name, const CaptureOptions& /*options*/) {
  throw PortError(name,
                  "this mrcheck was built without AF_XDP; build it with libbpf, libxdp, Clang and -DMRCHECK_XDP=ON");
}

}  // namespace mrcheck
