#include "validators/code/formats/message_pack.h"

namespace hipcheck {

uint64_t MessagePackCursor::big_endian(unsigned width) {
  uint64_t value = 0;
  for (const char byte : bytes_.take(width)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

MessagePackCursor::Head MessagePackCursor::next_head() {
  const unsigned tag = bytes_.read<uint8_t>();
  if (tag <= 0x7f) return {Type::kUnsigned, tag};
  if (tag <= 0x8f) return {Type::kMap, tag - 0x80};
  if (tag <= 0x9f) return {Type::kArray, tag - 0x90};
  if (tag <= 0xbf) return {Type::kText, tag - 0xa0};
  if (tag <= 0xc1) return {Type::kOther, 0};  // nil
  if (tag <= 0xc3) return {Type::kBoolean, tag - 0xc2};
  if (tag <= 0xc6) return {Type::kOther, big_endian(1U << (tag - 0xc4))};      // binary
  if (tag <= 0xc9) return {Type::kOther, big_endian(1U << (tag - 0xc7)) + 1};  // extension
  if (tag <= 0xcb) return {Type::kOther, 4U << (tag - 0xca)};                  // float
  if (tag <= 0xcf) return {Type::kUnsigned, big_endian(1U << (tag - 0xcc))};
  if (tag <= 0xd3) return {Type::kOther, 1U << (tag - 0xd0)};        // signed
  if (tag <= 0xd8) return {Type::kOther, (1U << (tag - 0xd4)) + 1};  // fixed extension
  if (tag <= 0xdb) return {Type::kText, big_endian(1U << (tag - 0xd9))};
  if (tag <= 0xdd) return {Type::kArray, big_endian(2U << (tag - 0xdc))};
  if (tag <= 0xdf) return {Type::kMap, big_endian(2U << (tag - 0xde))};
  return {Type::kOther, 0};  // small negative
}

uint64_t MessagePackCursor::expect(Type type) {
  const Head head = next_head();
  if (head.type != type) throw MalformedInput("its metadata has a value of the wrong type");
  return head.value;
}

void MessagePackCursor::skip() {
  for (uint64_t values = 1; values > 0; --values) {
    const Head head = next_head();
    if (head.type == Type::kArray) values += head.value;
    if (head.type == Type::kMap) values += 2 * head.value;
    if (head.type == Type::kText || head.type == Type::kOther) bytes_.take(head.value);
  }
}

}  // namespace hipcheck
