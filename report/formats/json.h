// Parts of the JSON format that the HTML and JUnit formats reuse.
#pragma once
#include <string>

#include "report/formats/formats.h"

namespace hipcheck {

// The JSON report, but with each frame stored once and its source beside it. A stack is a list of
// positions in "frames".
std::string page_data(const Report& report, const Presentation& presentation);

// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);

}  // namespace hipcheck
