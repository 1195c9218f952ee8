#include "report/options/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.h"

namespace hipcheck {

constinit Options current_options;

namespace {

using Type = AcceptedValues::Type;
constexpr AcceptedValues kFlag{Type::kFlag};
constexpr AcceptedValues kPath{Type::kPath};
constexpr AcceptedValues kText{Type::kText};
constexpr AcceptedValues between(uint32_t least, uint32_t most) {
  return {Type::kNumber, least, most};
}
constexpr AcceptedValues power_of_two_up_to(uint32_t most) { return {Type::kPowerOfTwo, 1, most}; }
constexpr AcceptedValues one_of(std::string_view choices) { return {Type::kChoice, 0, 0, choices}; }

[[noreturn]] void refuse(const OptionInfo& option, std::string_view value,
                         std::string_view nearest = {}) {
  throw InputError(
      fmt::format("bad value '{}' for {}: expected {}{}", value, option.name, option.values.text(),
                  nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest)));
}

size_t parse_choice(const OptionInfo& option, std::string_view value, std::string_view choices) {
  const auto names = split(choices, '|');
  const auto found = std::ranges::find_if(names, [&](auto name) { return same_name(name, value); });
  if (found == names.end()) refuse(option, value, nearest_name(value, names));
  return found - names.begin();
}

uint32_t parse_number(const OptionInfo& option, std::string_view value) {
  const uint64_t number = whole_number(value).value_or(UINT64_MAX);
  const AcceptedValues& values = option.values;
  if (number < values.least || number > values.most ||
      (values.type == Type::kPowerOfTwo && !std::has_single_bit(number))) {
    refuse(option, value);
  }
  return number;
}

template <class T, T Options::* member>
void set(const OptionInfo& option, Options& options, std::string_view value) {
  if constexpr (std::is_same_v<T, bool>) {
    options.*member = parse_choice(option, value, "0|1|false|true|no|yes|off|on") % 2 == 1;
  } else if constexpr (std::is_enum_v<T>) {
    options.*member = static_cast<T>(parse_choice(option, value, option.values.choices));
  } else if constexpr (std::is_integral_v<T>) {
    options.*member = parse_number(option, value);
  } else {
    options.*member = value;
  }
}

template <class T, T Options::* member>
std::string get(const OptionInfo& option, const Options& options) {
  if constexpr (std::is_enum_v<T>) {
    return std::string(split(option.values.choices, '|')[static_cast<size_t>(options.*member)]);
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(options.*member);
  } else {
    return std::string(options.*member);
  }
}

constexpr OptionInfo kOptions[] = {
#define OPTION(type, name, initial, values, help) \
  {#name, values, help, set<type, &Options::name>, get<type, &Options::name>},
#include "report/options/option_table.h"
#undef OPTION
};

constexpr std::string_view kSeparators = ":,; \t\r\n";
constexpr std::string_view kNameEnds = "=:,; \t\r\n";

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

// Whether `text` starts with `name=`, known or misspelt, or with a bare option name.
bool starts_with_option(std::string_view text) {
  const std::string_view name = take_until(text, kNameEnds);
  const auto is_part_of_name = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_' || letter == '-';
  };
  if (name.empty() || !std::ranges::all_of(name, is_part_of_name)) return false;
  return trimmed(text).starts_with('=') ||
         std::ranges::any_of(kOptions, [&](auto& option) { return same_name(option.name, name); });
}

// A path may hold spaces and commas, so those end it only where another option follows.
size_t length_of_text(std::string_view text) {
  const size_t line = std::min(text.find_first_of(":\r\n"), text.size());
  for (size_t end = 0; (end = text.find_first_of(kSeparators, end)) < line;) {
    const size_t next = std::min(text.find_first_not_of(kSeparators, end), line);
    if (next < line && starts_with_option(text.substr(next))) return end;
    end = next;
  }
  return line;
}

std::string_view take_value(const OptionInfo& option, std::string_view& text) {
  const bool is_text = option.values.type >= Type::kPath;
  if (is_text && !text.empty() && length_of_text(text) == 0) return {};
  skip(text, " \t");
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    if (!is_text) return take_until(text, kSeparators);
    const std::string_view value = text.substr(0, length_of_text(text));
    text.remove_prefix(value.size());
    return trimmed(value);
  }
  const size_t closing = text.find(text[0], 1);
  if (closing == std::string_view::npos) {
    throw InputError(fmt::format("the value of {} has no closing quote", option.name));
  }
  const std::string_view value = text.substr(1, closing - 1);
  text.remove_prefix(closing + 1);
  return value;
}

std::string quoted_if_needed(const std::string& value) {
  if (length_of_text(value) == value.size() && trimmed(value) == value &&
      value.find_first_of("\"'") != 0) {
    return value;
  }
  for (const char quote : {'"', '\''}) {
    if (value.find(quote) == std::string::npos) return quote + value + quote;
  }
  throw InputError(fmt::format("{} needs quoting but has both kinds of quote in it", value));
}

}  // namespace

std::string AcceptedValues::text() const {
  switch (type) {
    case Type::kFlag:
      return "0|1";
    case Type::kNumber:
      return fmt::format("{}..{}", least, most);
    case Type::kPowerOfTwo:
      return fmt::format("1|2|4|..|{}", most);
    case Type::kChoice:
      return std::string(choices);
    case Type::kPath:
      return "PATH";
    default:
      return "TEXT";
  }
}

std::string OptionInfo::default_text() const {
  const std::string text = get(*this, {});
  return text.empty() ? "none" : text;
}

std::span<const OptionInfo> all_options() { return kOptions; }

const OptionInfo& find_option(std::string_view name) {
  std::vector<std::string_view> names;
  for (const OptionInfo& option : kOptions) {
    if (same_name(option.name, name)) return option;
    names.push_back(option.name);
  }
  throw InputError(
      fmt::format("unknown option '{}'; did you mean '{}'?", name, nearest_name(name, names)));
}

void parse_options(std::string_view text, Options& into) {
  for (skip(text, kSeparators); !text.empty(); skip(text, kSeparators)) {
    const OptionInfo& option = find_option(take_until(text, kNameEnds));
    skip(text, " \t");
    if (text.starts_with('=')) {
      text.remove_prefix(1);
      option.set(option, into, take_value(option, text));
    } else if (option.values.type == Type::kFlag) {
      option.set(option, into, "1");
    } else {
      throw InputError(
          fmt::format("{0} needs a value: {0}={1}", option.name, option.values.text()));
    }
  }
}

std::string options_text(const Options& options) {
  std::string text;
  for (const OptionInfo& option : kOptions) {
    const std::string value = option.get(option, options);
    if (value == option.get(option, {})) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : ":", option.name, quoted_if_needed(value));
  }
  return text;
}

std::string options_help() {
  std::string help = fmt::format("{}=name=value:name=value\n", kOptionsVariable);
  for (const OptionInfo& option : kOptions) {
    help += fmt::format("  {}={} (default {})\n      {}\n", option.name, option.values.text(),
                        option.default_text(), option.help);
  }
  return help;
}

}  // namespace hipcheck
