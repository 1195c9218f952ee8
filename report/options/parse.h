// The options as text: parsing them, and describing them for help, flags and the manual.
#pragma once
#include <span>
#include <string>
#include <string_view>

#include "report/options/options.h"

namespace hipcheck {

inline constexpr const char* kOptionsVariable = "HIPCHECK_OPTIONS";
// The exit status when hipcheck cannot use what it was given.
inline constexpr int kBadInputStatus = 2;

struct AcceptedValues {
  enum class Type : uint8_t { kFlag, kNumber, kPowerOfTwo, kChoice, kPath, kText };
  Type type;
  uint32_t least = 0;
  uint32_t most = 0;
  std::string_view choices;

  std::string text() const;
};

struct OptionInfo {
  std::string_view name;
  AcceptedValues values;
  std::string_view help;
  // Throws InputError. A text option keeps a view of `value`, which must outlive it.
  void (*set)(const OptionInfo&, Options&, std::string_view value);
  std::string (*get)(const OptionInfo&, const Options&);

  std::string default_text() const;
};

std::span<const OptionInfo> all_options();

// Throws InputError for an unknown name, suggesting the nearest one.
const OptionInfo& find_option(std::string_view name);

// Applies name=value:name=value. Throws InputError. Text options keep views into `text`.
void parse_options(std::string_view text, Options& into);

// Text that parse_options turns into the same options.
std::string options_text(const Options& options);

std::string options_help();

}  // namespace hipcheck
