#pragma once

#include <string>

#include "spec/judge/core/event.h"

namespace mrcheck {

// The event as it is stored: its json_text(), without private text.
std::string event_line(const HostEvent& event);

}  // namespace mrcheck
