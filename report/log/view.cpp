#include "report/log/view.h"

#include <cstring>

namespace hipcheck {

std::string_view LogView::shortage() const {
  const auto& shortage = header_->shortage;
  return {shortage.data(), strnlen(shortage.data(), shortage.size())};
}

std::string_view LogView::text(TextId id) const {
  constexpr TableShape kShape = shape_of(Table::kInterned);
  const size_t index = kShape.segment_of(id);
  const std::span<const std::byte> segment =
      segments_[static_cast<size_t>(Table::kInterned)][index];
  const uint64_t start = (id - kShape.start_of(index) + 1) * kShape.record_bytes;
  if (id == 0 || start > segment.size()) return "";
  const auto* payload = reinterpret_cast<const InternedHeader*>(segment.data() + start);
  const uint32_t bytes = payload[-1].bytes;
  if (bytes > segment.size() - start) return "";
  return {reinterpret_cast<const char*>(payload), bytes};
}

std::string_view LogView::api_name(uint32_t api) const {
  const std::span<const TextId> names = list<TextId>(header_->api_names);
  return api < names.size() ? text(names[api]) : "";
}

std::vector<CodeAddress> LogView::stack(StackId id) const {
  constexpr size_t kDeepest = 1024;
  const size_t depth = text(id).size() / kBytesPerFrame;
  if (depth > kDeepest) return {};
  std::vector<CodeAddress> addresses(depth);
  for (size_t i = 0; i < depth; ++i) {
    // Subtract 1 from the return address to land inside the call instruction.
    addresses[i].offset = list<uint64_t>(id)[i] - 1;
    const auto module = list<ModuleRecord>(list<uint32_t>(id)[2 * depth + i]);
    if (module.empty()) continue;
    addresses[i].module = {text(module[0].path), text(module[0].build_id), module[0].file_bytes};
    addresses[i].offset -= module[0].load_bias;
  }
  return addresses;
}

uint64_t LogView::calls() const {
  uint64_t calls = 0;
  for_each_thread([&](const ThreadRecord& thread) { calls += thread.calls; });
  return calls;
}

}  // namespace hipcheck
