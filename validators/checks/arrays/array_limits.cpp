#include "validators/checks/arrays/array_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/words.h"

namespace hipcheck {
namespace {

// HIP has no query for the number of layers. Every device takes at least this many.
constexpr uint64_t kSafeLayers = 2048;

std::string excess_of(Check& check, const char* name, uint64_t size, DeviceAttribute attribute) {
  const auto limit = check.runtime.attribute(check.device(), attribute);
  if (!limit || size <= static_cast<uint64_t>(*limit)) return {};
  return fmt::format("{} {} exceeds the device's limit of {}", name, grouped(size),
                     grouped(*limit));
}

std::string excess_of(Check& check, const ArrayShape& shape) {
  using enum DeviceAttribute;
  const auto [width, height, depth] = shape.elements;
  if (height == 0) return excess_of(check, "width", width, kMaxArray1DWidth);
  const bool is_3d = depth != 0 && !shape.layered;
  std::string excess =
      excess_of(check, "width", width, is_3d ? kMaxArray3DWidth : kMaxArray2DWidth);
  if (excess.empty()) {
    excess = excess_of(check, "height", height, is_3d ? kMaxArray3DHeight : kMaxArray2DHeight);
  }
  return excess.empty() && is_3d ? excess_of(check, "depth", depth, kMaxArray3DDepth) : excess;
}

std::string shape_problem_of(Check& check, const ArrayShape& shape) {
  const auto [width, height, depth] = shape.elements;
  if (width == 0) return "the width is 0";
  if (shape.layered && depth == 0) return "a layered array needs a depth: its number of layers";
  if (!shape.layered && depth != 0 && height == 0) {
    return "there is a depth but no height, which only a layered array may have";
  }
  if (std::string excess = excess_of(check, shape); !excess.empty()) return excess;
  if (shape.layered && depth > kSafeLayers) {
    return counted(depth, "layer") + " are more than the device takes";
  }
  const uint32_t most = std::bit_width(std::max({width, height, shape.layered ? 0 : depth}));
  if (shape.levels <= most) return {};
  return fmt::format("numLevels is {}, but this extent halves to one element in {}", shape.levels,
                     counted(most, "level"));
}

}  // namespace

void explain_refused_shape(Check& check, const ArrayShape& shape) {
  const std::string fault = shape_problem_of(check, shape);
  if (fault.empty()) return;
  check.report(Rule::kArrayShape, [&](Finding& finding) {
    finding.message = fault;
    finding.details.push_back({"asks for", describe(shape)});
  });
}

}  // namespace hipcheck
