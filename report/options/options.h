#pragma once
#include <cstdint>
#include <string_view>

namespace hipcheck {

enum class OnError : uint8_t { kContinue, kRefuse, kAbort };
enum class Color : uint8_t { kAuto, kAlways, kNever };

struct Options {
#define OPTION(type, name, initial, ...) type name = initial;
#include "report/options/option_table.h"
#undef OPTION
};

extern constinit Options current_options;

// The defaults until load_options has run.
inline const Options& options() { return current_options; }

}  // namespace hipcheck
