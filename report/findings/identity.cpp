#include "report/findings/identity.h"

#include <fmt/core.h>

#include <utility>

#include "base/id_index.h"
#include "base/text.h"
#include "report/log/view.h"
#include "report/symbols/names.h"

namespace hipcheck {

std::string code_identity(const EventRecord& event, const LogView& log) {
  std::string key;
  const auto append = [&](uint64_t number) {
    key.append(reinterpret_cast<const char*>(&number), sizeof(number));
  };
  key.assign(log.text(event.rule)).append(1, '\0').append(log.api_name(event.api));
  append(static_cast<uint64_t>(event.severity));
  key.append(log.text(event.suppressed_by));
  for (const StackId stack : {event.stack, event.origin}) {
    append(0);
    const char* previous = nullptr;
    for (const auto& [module, offset] : log.stack(stack)) {
      const std::string_view name = module.build_id.empty() ? module.path : module.build_id;
      if (std::exchange(previous, name.data()) != name.data()) key.append(name);
      // Generated code has no address that two processes share.
      append(module.path.empty() ? 1 : offset);
    }
  }
  return key;
}

uint64_t source_hash(const Stack& stack) {
  size_t hash = 0;
  for (const Frame* frame : stack) {
    const std::hash<std::string> text;
    hash = mix_hash(mix_hash(hash, text(frame->function)), text(frame->file));
    hash = frame->line == 0 ? mix_hash(mix_hash(hash, text(frame->module)), frame->offset)
                            : mix_hash(mix_hash(hash, frame->line), frame->column);
  }
  return hash;
}

std::string source_identity(const ResolvedFinding& finding) {
  if (finding.kind == kLeakKind) return "";
  std::string identity = fmt::format("{} {} {} {}", finding.rule, severity_name(finding.severity),
                                     finding.api, finding.message);
  const auto add = [&](const Stack& stack) {
    identity += fmt::format(" {:x}", source_hash(stack));
  };
  add(finding.stack);
  add(finding.origin);
  for (const RelatedStack& place : finding.related) add(place.stack);
  return identity;
}

std::string fingerprint(const ResolvedFinding& finding) {
  constexpr size_t kNamedFrames = 4;
  std::string text = finding.rule + ' ' + finding.api;
  const Stack& stack = finding.leading_stack();
  for (const Frame* frame : std::span(stack).first(std::min(stack.size(), kNamedFrames))) {
    const std::string_view module = base_name(frame->module);
    if (is_c_library(module)) break;  // libc's names depend on installed debug info
    text.append(" ").append(frame->function.empty() ? module : frame->function);
  }
  // Not std::hash, which may change with the compiler.
  uint64_t hash = 0;
  for (const unsigned char letter : text) hash = mix_hash(hash, letter);
  return fmt::format("{:016x}", hash);
}

}  // namespace hipcheck
