// Sends frames at their times, many in one system call.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "traffic/os/output_file.h"
#include "traffic/ports/frame_sink.h"
#include "traffic/ports/packet_interface.h"

namespace mrcheck {

// Plane n leaves by interface n modulo their number. Unless `paced`, frames go as fast as they can. Without a `kind`,
// paced frames go through libpcap, and others as open_fastest_sender() decides. It and its calls throw PortError and
// Interrupted.
std::unique_ptr<FrameSink> open_batch_sender(const std::vector<std::string>& interfaces, bool paced,
                                             std::optional<PortKind> kind, const Notice& notice);

}  // namespace mrcheck
