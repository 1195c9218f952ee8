#include "validators/checks/arrays/array_region.h"

#include <fmt/core.h>

#include <utility>

#include "base/words.h"
#include "validators/checks/arrays/array_shape.h"
#include "validators/checks/handles/handles.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

void add_array_details(Finding& finding, const Endpoint& end, Block array) {
  finding.details.push_back({end.names->memory, "is an array of " + describe(shape_of(array))});
  add_provenance(finding, *array);
}

std::string past_end_message(const Endpoint& end, bool write) {
  return fmt::format("{} past the end of {}", write ? "writes" : "reads", end.names->memory);
}

struct Axis {
  const char* offset_name;
  uint64_t offset;
  const char* count_name;
  uint64_t count;
  uint64_t size;
  const char* unit;
};

}  // namespace

std::optional<uint32_t> check_array_elements(Check& check, const Transfer& transfer) {
  const auto array_of = [&](const Endpoint& end) {
    if (!end.is_array) return Block();
    const Block array = require_array(check, end.address, end.names->memory);
    if (end.address == 0) report_unseen_handle(check);
    return array && shape_of(array).element_bytes != 0 ? array : Block();
  };
  const Block dst = array_of(transfer.dst), src = array_of(transfer.src);
  if (transfer.dst.is_array != bool{dst} || transfer.src.is_array != bool{src}) return std::nullopt;
  if (dst && src && shape_of(dst).element_bytes != shape_of(src).element_bytes) {
    check.report(Rule::kElementSizeMismatch, [&](Finding& finding) {
      finding.message = fmt::format("copies elements of {} into elements of {}",
                                    bytes_text(shape_of(src).element_bytes),
                                    bytes_text(shape_of(dst).element_bytes));
      add_array_details(finding, transfer.dst, dst);
      add_array_details(finding, transfer.src, src);
    });
    return std::nullopt;
  }
  return shape_of(dst ? dst : src).element_bytes;
}

std::optional<Extent> check_counted_copy(Check& check, const Endpoint& end, uint64_t count,
                                         bool write) {
  const Block array = registry().find_handle(end.address);
  if (!array || array->kind != BlockKind::kArray || !array->is_live() || count == 0 ||
      shape_of(array).element_bytes == 0) {
    return Extent{count};
  }
  const Extent size = shape_of(array).size();
  const uint64_t row = size.width * shape_of(array).element_bytes, whole = row * size.height;
  if (count == whole) return Extent{row, size.height};
  const auto start = multiply_add(end.origin.y, row, end.origin.x);
  const bool is_inside = start && fits(*start, count, whole);
  check.report(
      is_inside ? Rule::kPartialArrayCopy : Rule::kArrayRegionPastEnd, [&](Finding& finding) {
        if (is_inside) {
          finding.message = fmt::format(
              "asks for {} of {}, but the runtime moves {} of {}", grouped(count),
              bytes_text(whole), counted(count / row, "row"), bytes_text(count / size.height));
        } else {
          finding.message = past_end_message(end, write);
          finding.details.push_back(
              {"needs", fmt::format("hOffset {} x {} + wOffset {} + count {}, but there are {}",
                                    grouped(end.origin.y), grouped(row), grouped(end.origin.x),
                                    grouped(count), bytes_text(whole))});
        }
        add_array_details(finding, end, array);
      });
  return std::nullopt;
}

std::optional<Region> check_array_region(Check& check, const Transfer& transfer,
                                         const Endpoint& end, Extent extent) {
  const Block array = registry().find_handle(end.address);
  const ArrayShape& shape = shape_of(array);
  const uint64_t element = shape.element_bytes;
  Extent size = shape.size();
  // Calls disagree on whether the layers of a 1D array are its rows or its slices.
  if (shape.layered && size.height == 1 && (extent.height > 1 || end.origin.y > 0)) {
    std::swap(size.height, size.depth);
  }

  const uint64_t unit = transfer.counts_array_elements ? element : 1;
  const ExtentNames& names = *transfer.names;
  const Axis axes[] = {
      {"x", end.origin.x, names.width, extent.width / unit, size.width * element / unit,
       transfer.counts_array_elements ? "element" : "byte"},
      {"y", end.origin.y, names.height ? names.height : "height", extent.height, size.height,
       "row"},
      {"z", end.origin.z, names.depth ? names.depth : "depth", extent.depth, size.depth, "slice"}};
  for (const Axis& axis : axes) {
    if (fits(axis.offset, axis.count, axis.size)) continue;
    check.report(Rule::kArrayRegionPastEnd, [&](Finding& finding) {
      finding.message = past_end_message(end, &end == &transfer.dst);
      finding.details.push_back(
          {"needs", fmt::format("{} {} + {} {}, but there {} {}", axis.offset_name,
                                grouped(axis.offset), axis.count_name, grouped(axis.count),
                                axis.size == 1 ? "is" : "are", counted(axis.size, axis.unit))});
      if (&axis == axes && transfer.counts_array_elements && element > 1) {
        finding.details.push_back(
            {names.width, "counts elements, not bytes, if either side is an array"});
      }
      add_array_details(finding, end, array);
    });
    return std::nullopt;
  }

  const Position origin{end.origin.x * unit, end.origin.y, end.origin.z};
  if (origin.x % element != 0 || extent.width % element != 0) {
    check.report(Rule::kPartialElement, [&](Finding& finding) {
      const bool is_width = extent.width % element != 0;
      finding.message =
          fmt::format("{} {} is not a whole number of elements, and is rounded down",
                      is_width ? names.width : "x", grouped(is_width ? extent.width : origin.x));
      add_array_details(finding, end, array);
    });
  }
  return strided_region(0, origin, extent, {size.width * element, size.height});
}

}  // namespace hipcheck
