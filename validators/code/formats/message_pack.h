// A cursor over MessagePack. Skipping builds nothing, so a kernel that is never launched costs no
// memory, and it does not recurse, so nesting needs no limit.
#pragma once
#include <cstdint>
#include <string_view>

#include "base/byte_reader.h"

namespace hipcheck {

// Each method consumes one value, and throws MalformedInput if it is of another type.
class MessagePackCursor {
 public:
  explicit MessagePackCursor(std::string_view bytes) : bytes_(bytes) {}

  uint64_t number() { return expect(Type::kUnsigned); }
  bool boolean() { return expect(Type::kBoolean) != 0; }
  std::string_view text() { return bytes_.take(expect(Type::kText)); }
  void skip();

  // `visit` consumes one element.
  template <class Visit>
  void for_each_element(const Visit& visit) {
    for (uint64_t left = expect(Type::kArray); left > 0; --left) visit();
  }

  // `visit` is given the key and consumes the value.
  template <class Visit>
  void for_each_field(const Visit& visit) {
    for (uint64_t left = expect(Type::kMap); left > 0; --left) visit(text());
  }

  std::string_view rest() const { return bytes_.rest(); }

 private:
  enum class Type : uint8_t { kUnsigned, kBoolean, kText, kArray, kMap, kOther };
  struct Head {
    Type type;
    uint64_t value;  // the number, the count of elements, or the bytes that follow
  };

  Head next_head();
  uint64_t expect(Type type);
  uint64_t big_endian(unsigned width);

  ByteReader bytes_;
};

}  // namespace hipcheck
