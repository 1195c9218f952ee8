// A self-contained HTML report. Its script inserts the data only as text, never as markup.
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
  // Escaping '<' is enough: nothing else can end a script element or start a comment in it.
  return replaced(kPage, kPlaceOfData, replaced(page_data(report, presentation), "<", "\\u003c"));
}

}  // namespace hipcheck
