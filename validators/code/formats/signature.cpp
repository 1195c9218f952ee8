#include "validators/code/formats/signature.h"

#include <algorithm>

namespace hipcheck {
namespace {

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

}  // namespace

// Reads backwards, because the name before the list may hold any brackets.
std::vector<std::string_view> parameter_types(std::string_view signature) {
  if (!remove_suffix(signature, ")")) return {};
  std::vector<std::string_view> types;
  size_t depth = 0;
  size_t end = signature.size();
  for (size_t at = end; at-- > 0;) {
    const char letter = signature[at];
    if (depth == 0 && (letter == ',' || letter == '(')) {
      std::string_view type = signature.substr(at + 1, end - at - 1);
      if (type.starts_with(' ')) type.remove_prefix(1);
      if (!type.empty()) types.push_back(type);
      end = at;
      if (letter == ',') continue;
      std::reverse(types.begin(), types.end());
      return types;
    }
    if (std::string_view(")>]}").find(letter) != std::string_view::npos) ++depth;
    if (std::string_view("(<[{").find(letter) != std::string_view::npos && depth-- == 0) break;
  }
  return {};
}

bool points_to_const(std::string_view type) {
  while (remove_suffix(type, " restrict") || remove_suffix(type, " const")) {
  }
  if (!remove_suffix(type, "*") && !remove_suffix(type, "&")) return false;
  remove_suffix(type, " volatile");
  return type.ends_with(" const");
}

}  // namespace hipcheck
