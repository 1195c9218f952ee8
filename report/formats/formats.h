// A report in each output format.
#pragma once
#include <string>

#include "report/findings/text_renderer.h"
#include "report/postmortem/report.h"

namespace hipcheck {

struct Presentation {
  TextRenderer text;
  bool show_notes = false;
};

std::string as_text(const Report& report, const Presentation& presentation);
std::string as_json(const Report& report, const Presentation& presentation);

// The last `most` calls, for as_text and for explaining an address.
std::string calls_text(const ThreadHistory& thread, size_t most, const TextRenderer& renderer);

}  // namespace hipcheck
