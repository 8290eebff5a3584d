#include "traffic/ports/xdp/steering_program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <span>
#include <utility>

#include "traffic/ports/xdp/attachment.h"

namespace mrcheck {

// The build compiles steering.bpf.c into this.
std::span<const unsigned char> steering_object();

SteeringProgram::SteeringProgram(std::string interface, std::uint32_t queues)
    : interface_(std::move(interface)), object_(nullptr, bpf_object__close) {
  libbpf_set_print(nullptr);
  object_.reset(bpf_object__open_mem(steering_object().data(), steering_object().size(), nullptr));
  if (!object_) fail_to_load_xdp(interface_, "reading the XDP program");
  bpf_map__set_max_entries(bpf_object__find_map_by_name(object_.get(), "sockets"), queues);
  if (bpf_object__load(object_.get()) != 0)
    fail_to_load_xdp(interface_, "the kernel refused the XDP program, which needs Linux 5.18 or later");
}

void SteeringProgram::add_socket(std::uint32_t queue, int socket) {
  if (bpf_map_update_elem(bpf_object__find_map_fd_by_name(object_.get(), "sockets"), &queue, &socket, BPF_ANY) != 0)
    fail_to_load_xdp(interface_, "giving the XDP program its sockets");
}

void SteeringProgram::attach(const InterfaceReader& kernel) {
  link_ = attach_xdp(bpf_program__fd(bpf_object__find_program_by_name(object_.get(), "steer")), kernel, interface_,
                     "use the port kind pcap");
  // A veth shows the setting, but takes no tag out of a frame.
  if (kernel.driver(interface_) != "veth") require_vlan_tags(kernel, interface_);
}

}  // namespace mrcheck
