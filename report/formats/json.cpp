#include <nlohmann/json.hpp>

#include "report/formats/formats.h"
#include "report/support/words.h"

namespace hipcheck {
std::string as_json(const Report& report, const Presentation& presentation) {
  using Json = nlohmann::ordered_json;
  const auto stack = [&](const Stack& frames) {
    Json list = Json::array();
    for (const Frame* f : frames)
      list.push_back({{"function", f->function},
                      {"file", presentation.text.shorten(f->file)},
                      {"line", f->line},
                      {"module", f->module.substr(f->module.rfind('/') + 1)},
                      {"offset", hex(f->offset)},
                      {"inlined", f->inlined}});
    return list;
  };
  const Summary& summary = report.summary;
  Json findings = Json::array();
  for (const ResolvedFinding& f : report.findings) {
    Json details = Json::array();
    for (const Detail& d : f.details) details.push_back({{"label", d.label}, {"text", d.text}});
    Json related = Json::array();
    for (const Place& p : f.related)
      related.push_back(
          {{"role", p.role}, {"api", p.api}, {"subject", p.subject}, {"stack", stack(p.stack)}});
    findings.push_back({{"rule", f.rule},
                        {"kind", f.kind},
                        {"severity", severity_name(f.severity)},
                        {"api", f.api},
                        {"message", f.message},
                        {"count", f.count},
                        {"bytes", f.bytes},
                        {"ranks", f.ranks},
                        {"details", details},
                        {"stack", stack(f.stack)},
                        {"related", related}});
  }
  Json remarks = Json::array();
  for (const auto& [text, count] : summary.remarks)
    remarks.push_back({{"text", text}, {"count", count}});
  const Json all = {{"version", 1},
                    {"summary",
                     {{"calls_checked", summary.calls},
                      {"errors", summary.errors},
                      {"warnings", summary.warnings},
                      {"notes", summary.notes},
                      {"suppressed", summary.suppressed},
                      {"complete", summary.complete},
                      {"remarks", remarks}}},
                    {"findings", findings}};
  return all.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}
}  // namespace hipcheck
