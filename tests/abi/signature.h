// What the calling convention sees of a function's type.
#pragma once
#include <cstddef>
#include <type_traits>

namespace hipcheck::abi_test {

enum class Kind { kNone, kInteger, kPointer, kFloat, kStruct };

struct Value {
  Kind kind = Kind::kNone;
  size_t size = 0;
};

struct Signature {
  bool is_declared = false;
  Value result;
  size_t count = 0;
  Value parameters[16];
};

template <class T>
constexpr Value value_of() {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else if constexpr (std::is_pointer_v<T> || std::is_reference_v<T>) {
    return {Kind::kPointer, sizeof(void*)};
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return {Kind::kInteger, sizeof(T)};
  } else {
    return {std::is_floating_point_v<T> ? Kind::kFloat : Kind::kStruct, sizeof(T)};
  }
}

template <class Result, class... Parameters>
constexpr Signature signature_of(Result (*)(Parameters...)) {
  return {true, value_of<Result>(), sizeof...(Parameters), {value_of<Parameters>()...}};
}

// An integer may stand for a pointer, as Address and Handle do, but not the other way round.
constexpr bool stands_for(Value own, Value real) {
  return own.size == real.size &&
         (own.kind == real.kind || (own.kind == Kind::kInteger && real.kind == Kind::kPointer));
}

constexpr bool stands_for(const Signature& own, const Signature& real) {
  if (own.count != real.count || !stands_for(own.result, real.result)) return false;
  for (size_t i = 0; i < own.count; ++i)
    if (!stands_for(own.parameters[i], real.parameters[i])) return false;
  return true;
}

}  // namespace hipcheck::abi_test
