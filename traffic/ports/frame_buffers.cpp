#include "traffic/ports/frame_buffers.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace mrcheck {
namespace {

// Holds the headers of a write, or a whole SACK, behind an SRH.
constexpr std::size_t kSmallBuffer = 216;

// Many small buffers are in a fabric at once, and only a few large ones.
struct SpareBuffers {
  static constexpr std::size_t kMaxSmall = 16384;
  static constexpr std::size_t kMaxLarge = 64;

  std::vector<Bytes> small;
  std::vector<Bytes> large;
};

thread_local SpareBuffers spare_buffers;

}  // namespace

Bytes take_buffer(std::size_t size) {
  std::vector<Bytes>& spare = size <= kSmallBuffer ? spare_buffers.small : spare_buffers.large;
  Bytes buffer;
  if (!spare.empty()) {
    buffer = std::move(spare.back());
    spare.pop_back();
  }
  buffer.reserve(std::max(size, kSmallBuffer));
  buffer.resize(size);
  return buffer;
}

void give_back(Bytes buffer) {
  SpareBuffers& spare = spare_buffers;
  if (buffer.capacity() == kSmallBuffer) {
    if (spare.small.size() < SpareBuffers::kMaxSmall) spare.small.push_back(std::move(buffer));
  } else if (buffer.capacity() > kSmallBuffer && spare.large.size() < SpareBuffers::kMaxLarge) {
    spare.large.push_back(std::move(buffer));
  }
}

}  // namespace mrcheck
