// Helpers for writing JSON, shared by the JSON and SARIF formats.
#pragma once
#include <nlohmann/json.hpp>
#include <string>

namespace hipcheck {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, which paths and symbols may hold, become U+FFFD.
inline std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class Items, class Convert>
Json json_array(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

// Appends a JSON array, one item per line. Items are converted one at a time, because a Json tree
// takes ten times the memory of its text.
template <class Items, class Convert>
void append_json_lines(std::string& text, const Items& items, const Convert& convert) {
  const char* separator = "\n";
  text += '[';
  for (const auto& item : items) {
    text.append(separator).append(json_text(convert(item)));
    separator = ",\n";
  }
  text += ']';
}

}  // namespace hipcheck
