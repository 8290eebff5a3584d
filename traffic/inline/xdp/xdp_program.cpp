#include "traffic/inline/xdp/xdp_program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/format.h>
#include <net/if.h>
#include <sys/mman.h>

#include <bit>
#include <span>

#include "traffic/ports/xdp/attachment.h"

namespace mrcheck {

// The build compiles program.bpf.c into this.
std::span<const unsigned char> xdp_object();

namespace {

std::vector<PortLocation> side_by_side(const InlinePorts& ports) {
  std::vector<PortLocation> all = ports[0];
  all.insert(all.end(), ports[1].begin(), ports[1].end());
  return all;
}

}  // namespace

XdpProgram::XdpProgram(const InlinePorts& ports, std::size_t buffer_bytes)
    : planes_(ports[0].size()),
      ports_(side_by_side(ports), {.hardware_stamps = false, .buffer_bytes = 64 << 10}),
      object_(nullptr, bpf_object__close),
      shared_(nullptr, [](rules::Shared* mapped) { munmap(mapped, sizeof *mapped); }) {
  load(buffer_bytes);
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t plane = 0; plane < planes_; ++plane) {
      const PortLocation& port = ports[side][plane];
      shared_->ports[side][plane] = {if_nametoindex(port.interface.c_str()), port.vlan.value_or(0)};
    }
  }
  for (const auto& interface : ports_.interfaces()) attach(interface->name());
}

int XdpProgram::map(const char* name) const { return bpf_object__find_map_fd_by_name(object_.get(), name); }

int XdpProgram::program(const char* name) const {
  return bpf_program__fd(bpf_object__find_program_by_name(object_.get(), name));
}

void XdpProgram::load(std::size_t buffer_bytes) {
  const auto require = [&](bool worked, const std::string& what) {
    if (!worked) fail_to_load_xdp(ports_.location(0).interface, what);
  };
  libbpf_set_print(nullptr);
  object_.reset(bpf_object__open_mem(xdp_object().data(), xdp_object().size(), nullptr));
  require(object_ != nullptr, "reading the XDP program");
  for (const char* ring : {"records", "held"})
    bpf_map__set_max_entries(bpf_object__find_map_by_name(object_.get(), ring), std::bit_ceil(buffer_bytes));
  require(bpf_object__load(object_.get()) == 0, "the kernel refused the XDP program, which needs Linux 5.18 or later");
  void* mapped = mmap(nullptr, sizeof(rules::Shared), PROT_READ | PROT_WRITE, MAP_SHARED, map("shared_map"), 0);
  require(mapped != MAP_FAILED, "mapping the XDP program's tables");
  shared_.reset(static_cast<rules::Shared*>(mapped));
  for (const auto& [tracepoint, name] :
       {std::pair{"xdp_redirect_err", "on_failed_redirect"}, {"xdp_devmap_xmit", "on_transmit"}}) {
    const int link = bpf_raw_tracepoint_open(tracepoint, program(name));
    require(link >= 0, fmt::format("lost frames would go unnoticed without the tracepoint {}", tracepoint));
    links_.emplace_back(link);
  }
}

void XdpProgram::attach(const std::string& interface) {
  links_.push_back(attach_xdp(program("cross"), ports_.kernel(), interface, "use another card for the in-line tester"));
  require_vlan_tags(ports_.kernel(), interface);
}

}  // namespace mrcheck
