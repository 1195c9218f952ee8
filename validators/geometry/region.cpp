#include "validators/geometry/region.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace hipcheck {
namespace {

// The least x for which (step * x) mod modulus lies in [low, high], by a recursion like Euclid's
// algorithm. Requires 0 < low <= high < modulus.
std::optional<uint64_t> first_multiple_in(uint64_t step, uint64_t modulus, uint64_t low,
                                          uint64_t high) {
  if (step == 0) return std::nullopt;
  if ((low - 1) / step != high / step) return (low - 1) / step + 1;
  const auto wraps = first_multiple_in(modulus % step, step, step - high % step, step - low % step);
  if (!wraps) return std::nullopt;
  return static_cast<uint64_t>((static_cast<__uint128_t>(modulus) * *wraps + low - 1) / step + 1);
}

struct Indices {
  uint64_t first;
  uint64_t last;
};

// Which of `count` pieces of `length` bytes, `stride` apart from `base`, overlap the hull of
// `other` (its first to its last byte). The hulls must overlap. If no piece does, first > last.
Indices pieces_reaching(uint64_t base, uint64_t length, uint64_t stride, uint64_t count,
                        const Region& other) {
  if (count == 1) return {0, 0};
  return {base + length > other.base ? 0 : (other.base - base - length) / stride + 1,
          std::min(count - 1, (other.end() - 1 - base) / stride)};
}

bool hulls_overlap(const Region& a, const Region& b) {
  return a.base < b.end() && b.base < a.end();
}

std::optional<uint64_t> shared_byte_of_slices(Region a, Region b) {
  if (!hulls_overlap(a, b)) return std::nullopt;
  if (b.rows == 1) std::swap(a, b);
  if (b.rows == 1) return std::max(a.base, b.base);
  const auto [first, last] = pieces_reaching(a.base, a.width, a.pitch, a.rows, b);
  if (first > last) return std::nullopt;

  // A row of `a` meets a row of `b` if its last byte is less than `window` past that row's start.
  uint64_t row = a.base + first * a.pitch;
  const uint64_t window = a.width + b.width - 1;
  if (const uint64_t phase = (row + a.width - 1 - b.base) % b.pitch; phase >= window) {
    const auto steps = first_multiple_in(a.pitch % b.pitch, b.pitch, b.pitch - phase,
                                         b.pitch - phase + window - 1);
    if (!steps || *steps > last - first) return std::nullopt;
    row += *steps * a.pitch;
  }
  if (row <= b.base) return b.base;
  const uint64_t into_row = (row - b.base) % b.pitch;
  return into_row < b.width ? row : row - into_row + b.pitch;
}

uint64_t slice_pitch(const Region& region) { return region.pitch * region.slice_rows; }

Region slice_of(const Region& region, uint64_t slice) {
  return {region.base + slice * slice_pitch(region), region.width, region.pitch, region.rows};
}

Indices slices_reaching(const Region& region, const Region& other) {
  return pieces_reaching(region.base, slice_of(region, 0).end() - region.base, slice_pitch(region),
                         region.slices, other);
}

}  // namespace

std::optional<uint64_t> shared_byte(const Region& a, const Region& b) {
  if (!hulls_overlap(a, b)) return std::nullopt;
  if (a.base < b.base) return shared_byte(b, a);
  // With equal slice pitches, a later slice of `a` overlaps `b` only if the first one does.
  const Indices own = slice_pitch(a) == slice_pitch(b) ? Indices{0, 0} : slices_reaching(a, b);
  for (uint64_t i = own.first; i <= own.last; ++i) {
    const Region slice = slice_of(a, i);
    const Indices others = slices_reaching(b, slice);
    for (uint64_t j = others.first; j <= others.last; ++j) {
      if (const auto shared = shared_byte_of_slices(slice, slice_of(b, j))) return shared;
    }
  }
  return std::nullopt;
}

}  // namespace hipcheck
