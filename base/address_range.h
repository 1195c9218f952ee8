#pragma once
#include <cstdint>

namespace hipcheck {

inline constexpr int kAddressBits = 47;
inline constexpr uintptr_t kAddressLimit = uintptr_t{1} << kAddressBits;

struct AddressRange {
  uintptr_t base;
  uint64_t size;

  static constexpr AddressRange between(uintptr_t begin, uintptr_t end) {
    return {begin, end > begin ? end - begin : 0};
  }
  uintptr_t end() const { return base + size; }
  bool contains(uintptr_t address) const { return address - base < size; }
  bool holds(uintptr_t address, uint64_t bytes) const {
    return address - base <= size && bytes <= end() - address;
  }
};

}  // namespace hipcheck
