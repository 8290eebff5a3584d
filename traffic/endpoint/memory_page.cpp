#include "traffic/endpoint/memory_page.h"

#include <algorithm>
#include <utility>

#include "spec/host/pattern.h"

namespace mrcheck::endpoint {

bool MemoryPage::try_write(std::size_t offset, ByteSpan bytes) {
  if (!bytes_.empty()) {
    std::ranges::copy(bytes, &bytes_[offset]);
    return true;
  }
  if (bytes.size() < sizeof(Stretch::first_word)) return false;
  const Stretch added{load_bits<0, 64>(bytes.data()), static_cast<std::uint32_t>(offset),
                      static_cast<std::uint32_t>(offset + bytes.size())};
  if (!is_pattern(bytes, added.first_word)) return false;
  const auto is_hidden = [&](const Stretch& old) { return old.from >= added.from && old.to <= added.to; };
  count_ -= std::ranges::remove_if(std::span(stretches_).first(count_), is_hidden).size();
  if (count_ == stretches_.size()) return false;
  stretches_[count_++] = added;
  return true;
}

void MemoryPage::keep_bytes(Bytes content) {
  bytes_ = std::move(content);
  count_ = 0;
}

bool MemoryPage::covers(std::size_t offset, std::size_t size) const {
  if (!bytes_.empty()) return true;
  for (std::size_t at = offset; at < offset + size;) {
    const auto holds = [at](const Stretch& one) { return one.from <= at && at < one.to; };
    const auto found = std::ranges::find_if(stretches(), holds);
    if (found == stretches().end()) return false;
    at = found->to;
  }
  return true;
}

void MemoryPage::read(std::size_t offset, std::span<std::uint8_t> out) const {
  if (!bytes_.empty()) std::copy_n(&bytes_[offset], out.size(), out.begin());
  for (const Stretch& stretch : stretches()) {
    const std::size_t from = std::max<std::size_t>(stretch.from, offset);
    const std::size_t to = std::min<std::size_t>(stretch.to, offset + out.size());
    if (from < to) continue_pattern(out.subspan(from - offset, to - from), stretch.first_word, from - stretch.from);
  }
}

}  // namespace mrcheck::endpoint
