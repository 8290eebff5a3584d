#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "traffic/os/descriptor.h"
#include "traffic/ports/interface_state.h"

struct bpf_object;

namespace mrcheck {

// Loads steering.bpf.c for one interface. libxdp's own program would take every frame from the host, has no time
// stamps, and stays attached after a kill. Any call may throw PortError.
class SteeringProgram {
 public:
  SteeringProgram(std::string interface, std::uint32_t queues);

  void add_socket(std::uint32_t queue, int socket);
  // From now on, the sockets get the MRC frames.
  void attach(const InterfaceReader& kernel);

 private:
  std::string interface_;
  std::unique_ptr<bpf_object, void (*)(bpf_object*)> object_;
  Descriptor link_;
};

}  // namespace mrcheck
