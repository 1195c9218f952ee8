// One page that needs no other file. Its script draws the data, and only ever as text.
#include "base/text.h"
#include "report/formats/json.h"

namespace hipcheck {
namespace {

// CMake joins the files in page/.
constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kPlaceOfData = "REPORT_DATA";

}  // namespace

std::string as_html(const Report& report, const Presentation& presentation) {
  // Nothing else can end a script element, or start a comment in one.
  return replaced(kPage, kPlaceOfData, replaced(page_data(report, presentation), "<", "\\u003c"));
}

}  // namespace hipcheck
