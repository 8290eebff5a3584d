#pragma once

#include <optional>

#include "spec/wire/folded_crc.h"
#include "spec/wire/frame_view.h"

namespace mrcheck {

// Which bytes the iCRC usually covers, worked out once for many frames that have the same headers and lengths.
class IcrcLayout {
 public:
  // Nothing unless the frame has an iCRC that folded_crc() can compute.
  static std::optional<IcrcLayout> of(const FrameView& frame);

  bool is_right_in(const std::uint8_t* frame) const;

 private:
  std::size_t start_ = 0;
  std::size_t size_ = 0;
  const CrcMask* mask_ = nullptr;
};

}  // namespace mrcheck
