#include "validators/checks/handles/handles.h"

#include <fmt/core.h>

#include "base/words.h"
#include "validators/context/block_findings.h"
#include "validators/host/host_memory.h"

namespace hipcheck {
namespace {

void report_unknown(Check& check, const Check::UnseenHandle& handle, Block other = {}) {
  check.report(Rule::kUnknownHandle, handle.severity, [&](Finding& finding) {
    finding.message = handle.value == 0
                          ? fmt::format("{} is null", handle.name)
                          : fmt::format("{} ({}) is no {} that HIP has created", handle.name,
                                        hex(handle.value), noun_of(handle.kind));
    if (!other) return;
    finding.details.push_back({handle.name, "is " + describe(*other)});
    add_provenance(finding, *other);
  });
}

// Handles are the addresses of the runtime's objects.
bool can_be_handle(const Check& check, uint64_t handle) {
  using enum HostBuffer::Kind;
  const auto kind = find_host_buffer(handle, 1, false, check.site).kind;
  return handle % alignof(void*) == 0 && kind != kUnmapped && kind != kInaccessible;
}

}  // namespace

Block judge_handle(Check& check, BlockKind kind, uint64_t handle, const char* name) {
  const Block block = registry().find_handle(handle);
  if (block && block->kind == kind) {
    // A reset destroys streams. Other objects still work, though HIP does not promise that.
    const bool works = block->state == BlockState::kDroppedByReset && kind != BlockKind::kStream;
    check.report(works ? Rule::kAccessAfterReset : Rule::kStaleHandle,
                 works ? Severity::kWarning : Severity::kError, [&](Finding& finding) {
                   finding.message =
                       fmt::format("{} is {} that was destroyed", name, describe(*block));
                   add_provenance(finding, *block);
                 });
    return {};
  }
  const Block memory = registry().find(handle);
  const Block other = memory && memory->is_live() ? memory
                      : block && block->is_live() ? block
                                                  : Block();
  if (other || (handle != 0 && !can_be_handle(check, handle))) {
    report_unknown(check, {name, handle, kind}, other);
  } else {
    check.unseen_handle = {name, handle, kind};
  }
  return {};
}

Block check_destruction(Check& check, BlockKind kind, uint64_t handle, const char* name) {
  if (handle == 0) {
    // Destroying a null handle is harmless, and common in destructors.
    check.unseen_handle = {name, handle, kind, Severity::kWarning};
    return {};
  }
  const Block block = registry().find_handle(handle);
  if (block && block->kind == kind && !block->is_live()) {
    report_second_release(check, *block, name);
    return {};
  }
  return require_handle(check, kind, handle, name);
}

void report_second_release(Check& check, const BlockRecord& block, const char* name) {
  const bool by_reset = block.state == BlockState::kDroppedByReset;
  check.report(by_reset ? Rule::kFreeAfterReset : Rule::kFreedTwice, [&](Finding& finding) {
    finding.message = fmt::format("{} was already released{}", name,
                                  by_reset ? " when the device was reset" : "");
    finding.details.push_back({name, "was " + describe(block)});
    add_provenance(finding, block);
  });
}

void report_unseen_handle(Check& check) {
  if (check.unseen_handle.name) report_unknown(check, check.unseen_handle);
}

}  // namespace hipcheck
