// Takes the place of this folder in a build without MRCHECK_XDP.
#include "traffic/inline/xdp_tester.h"

namespace mrcheck {

std::unique_ptr<XdpTester> attach_xdp_tester(const InlinePorts& ports, std::size_t /*buffer_bytes*/) {
  throw PortError(ports[0].front().interface,
                  "this mrcheck was built without XDP; build it with libbpf, libxdp, Clang and -DMRCHECK_XDP=ON");
}

}  // namespace mrcheck
