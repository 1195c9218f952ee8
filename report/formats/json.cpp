#include "report/formats/json.h"

#include <unordered_map>

#include "base/function_ref.h"
#include "base/text.h"
#include "base/words.h"
#include "report/formats/json_text.h"
#include "report/formats/source_lines.h"
#include "report/manual/rule_pages.h"

namespace hipcheck {
namespace {

constexpr int kJsonVersion = 1;

Json frame_json(const Frame& frame, const Presentation& presentation) {
  Json json;
  json["function"] = frame.function;
  json["file"] = presentation.text.shorten(frame.file);
  json["line"] = frame.line;
  json["module"] = base_name(frame.module);
  json["offset"] = hex(frame.offset);
  if (frame.inlined) json["inlined"] = true;
  return json;
}

Json summary_json(const Summary& summary) {
  const auto counts = [](const std::map<std::string, uint64_t>& map, const char* unit) {
    return json_array(
        map, [&](const auto& each) { return Json{{"text", each.first}, {unit, each.second}}; });
  };
  return {{"calls_checked", summary.calls},
          {"errors", summary.errors},
          {"warnings", summary.warnings},
          {"notes", summary.notes},
          {"suppressed", summary.suppressed},
          {"complete", summary.complete},
          {"remarks", counts(summary.remarks, "count")},
          {"suppressions", counts(summary.suppression_hits, "hits")}};
}

// Nested values are assigned, not listed in braces, which would copy them.
struct ReportWriter {
  FunctionRef<Json(const Frame*)> frame;

  Json place(const RelatedStack& related) const {
    Json json = {{"role", related.role}, {"api", related.api}, {"subject", related.subject}};
    json["stack"] = json_array(related.stack, frame);
    return json;
  }

  Json places(const std::vector<RelatedStack>& all) const {
    return json_array(all, [&](const RelatedStack& each) { return place(each); });
  }

  Json finding(const ResolvedFinding& finding) const {
    Json json = {{"rule", finding.rule},
                 {"kind", finding.kind},
                 {"severity", severity_name(finding.severity)},
                 {"api", finding.api},
                 {"message", finding.message},
                 {"count", finding.count},
                 {"bytes", finding.bytes},
                 {"fingerprint", fingerprint(finding)},
                 {"ranks", finding.ranks}};
    if (!finding.suppressed_by.empty()) json["suppressed_by"] = finding.suppressed_by;
    // Growing an ordered_json object copies its values, so add the keys before the large values.
    json["details"] = json["stack"] = json["related"] = nullptr;
    json["details"] = json_array(finding.details, [](const Detail& detail) {
      return Json{{"label", detail.label}, {"text", detail.text}};
    });
    json["stack"] = json_array(finding.stack, frame);
    json["related"] = places(finding.related);
    return json;
  }

  Json site(const AllocationSite& site) const {
    return {{"kind", site.kind},
            {"api", site.place.api},
            {"live_blocks", site.live_blocks},
            {"live_bytes", site.live_bytes},
            {"freed_blocks", site.freed_blocks},
            {"freed_bytes", site.freed_bytes},
            {"stack", json_array(site.place.stack, frame)}};
  }

  Json thread(const ThreadHistory& thread) const {
    return {{"tid", thread.tid}, {"calls", json_array(thread.calls, [&](const RecentCall& call) {
                                    return Json{{"call", call.text},
                                                {"returned", call.returned},
                                                {"stack", json_array(call.stack, frame)}};
                                  })}};
  }

  Json history(const LoggedHistory& history, bool finished) const {
    Json json = {{"live_blocks", history.live_blocks},
                 {"live_bytes", history.live_bytes},
                 {"interval_ms", history.interval_ms}};
    json["memory"] = json_array(history.memory, [](const MemoryInterval& interval) {
      return Json{
          {"ms", interval.start_ms}, {"highest", interval.highest}, {"end", interval.at_end}};
    });
    json["sites"] = json_array(history.sites, [&](const auto& each) { return site(each); });
    if (finished) return json;
    json["recently_freed"] = json_array(history.recently_freed, [&](const Allocation& freed) {
      return Json{{"address", hex(freed.base)},
                  {"bytes", freed.size},
                  {"description", freed.description},
                  {"related", places(freed.places)}};
    });
    json["threads"] = json_array(history.threads, [&](const auto& each) { return thread(each); });
    return json;
  }

  Json process(const Process& process) const {
    Json json = {{"program", process.program},
                 {"pid", process.pid},
                 {"rank", process.rank < 0 ? Json() : Json(process.rank)},
                 {"host", process.host},
                 {"log", process.log},
                 {"finished", process.finished},
                 {"calls_checked", process.calls},
                 {"duration_ms", process.duration_ms},
                 {"peak_bytes", process.peak_bytes},
                 {"peak_ms", process.peak_ms}};
    if (process.history) json["history"] = history(*process.history, process.finished);
    return json;
  }

  // Omits the closing brace, so that the caller can add members.
  std::string members(const Report& report) const {
    const auto one_finding = [&](const ResolvedFinding& each) { return finding(each); };
    std::string text = "{\"version\":" + json_text(kJsonVersion);
    text += ",\n\"summary\":" + json_text(summary_json(report.summary));
    append_json_lines(text += ",\n\"findings\":", report.findings, one_finding);
    append_json_lines(text += ",\n\"suppressed\":", report.suppressed, one_finding);
    append_json_lines(text += ",\n\"processes\":", report.processes,
                      [&](const Process& each) { return process(each); });
    return text;
  }
};

}  // namespace

std::string as_json(const Report& report, const Presentation& presentation) {
  const auto in_full = [&](const Frame* frame) { return frame_json(*frame, presentation); };
  return ReportWriter{in_full}.members(report) + "}\n";
}

std::string page_data(const Report& report, const Presentation& presentation) {
  std::vector<const Frame*> frames;
  std::unordered_map<const Frame*, size_t> positions;
  const auto by_position = [&](const Frame* frame) {
    const auto [entry, is_new] = positions.try_emplace(frame, frames.size());
    if (is_new) frames.push_back(frame);
    return Json(entry->second);
  };
  std::string text = ReportWriter{by_position}.members(report);

  SourceLines sources;
  append_json_lines(text += ",\n\"frames\":", frames, [&](const Frame* frame) {
    Json json = frame_json(*frame, presentation);
    const SourceExcerpt excerpt = sources.around(frame->file, frame->line);
    json["first_line"] = excerpt.first_line;
    json["source"] = excerpt.lines;
    return json;
  });
  append_json_lines(text += ",\n\"rules\":", all_rules(), [](const RuleInfo& rule) {
    const RulePage& page = rule_page(rule);
    return Json{{"id", rule.id}, {"explanation", page.explanation}, {"fix", page.fix}};
  });
  return text + '}';
}

std::string valid_utf8(std::string_view text) { return Json::parse(json_text(text)); }

}  // namespace hipcheck
