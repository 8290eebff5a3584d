// Buffers for frames, which each thread keeps for use again. The allocator is slow for them: it has no quick path for
// the size of a full frame, and it hands out memory that has left the processor's cache.
#pragma once

#include <cstddef>

#include "spec/wire/layout.h"

namespace mrcheck {

// The caller must write every byte, since it holds an earlier frame.
Bytes take_buffer(std::size_t size);
// Any buffer may be given back, and none has to be.
void give_back(Bytes buffer);

}  // namespace mrcheck
