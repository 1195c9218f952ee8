#include "validators/code/formats/kernel_metadata.h"

#include <algorithm>

#include "validators/code/formats/message_pack.h"

namespace hipcheck {
namespace {

uint32_t read_size(MessagePackCursor& cursor) {
  return static_cast<uint32_t>(std::min<uint64_t>(cursor.number(), UINT32_MAX));
}

std::string_view read_kernel_name(MessagePackCursor& cursor) {
  std::string_view name;
  cursor.for_each_field([&](std::string_view key) {
    if (key != ".name") return cursor.skip();
    name = cursor.text();
  });
  return name;
}

void read_parameter(MessagePackCursor& cursor, std::vector<KernelParameter>& parameters) {
  KernelParameter parameter;
  std::string_view kind;
  cursor.for_each_field([&](std::string_view key) {
    if (key == ".offset") {
      parameter.offset = read_size(cursor);
    } else if (key == ".size") {
      parameter.size = read_size(cursor);
    } else if (key == ".value_kind") {
      kind = cursor.text();
    } else if (key == ".name") {
      parameter.name = cursor.text();
    } else if (key == ".access" || key == ".actual_access") {
      parameter.read_only |= cursor.text() == "read_only";
    } else if (key == ".is_const") {
      parameter.read_only |= cursor.boolean();
    } else {
      cursor.skip();
    }
  });
  if (kind.starts_with("hidden_")) return;
  if (parameters.size() == kMaxKernelArguments ||
      uint64_t{parameter.offset} + parameter.size > kMaxArgumentBytes) {
    throw MalformedInput("a kernel has more than 65,536 arguments or 1 MiB of them");
  }
  parameter.is_pointer = kind == "global_buffer" && parameter.size == sizeof(uint64_t);
  parameters.push_back(std::move(parameter));
}

}  // namespace

KernelMetadata::KernelMetadata(std::string_view documents) {
  for (MessagePackCursor cursor(documents); !cursor.rest().empty();) {
    cursor.for_each_field([&](std::string_view key) {
      if (key != "amdhsa.kernels") return cursor.skip();
      cursor.for_each_element([&] {
        const std::string_view entry = cursor.rest();
        entries_.emplace(read_kernel_name(cursor), entry);
      });
    });
  }
}

std::optional<KernelLayout> KernelMetadata::layout_of(std::string_view name) const {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return std::nullopt;
  KernelLayout layout;
  MessagePackCursor cursor(entry->second);
  cursor.for_each_field([&](std::string_view key) {
    if (key == ".args") {
      cursor.for_each_element([&] { read_parameter(cursor, layout.parameters); });
    } else if (key == ".max_flat_workgroup_size") {
      layout.max_block_threads = read_size(cursor);
    } else if (key == ".group_segment_fixed_size") {
      layout.static_shared_bytes = read_size(cursor);
    } else {
      cursor.skip();
    }
  });
  return layout;
}

std::vector<std::string_view> KernelMetadata::names() const {
  std::vector<std::string_view> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

}  // namespace hipcheck
