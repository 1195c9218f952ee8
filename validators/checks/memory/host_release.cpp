#include "validators/checks/memory/host_release.h"

#include <fmt/core.h>

#include <new>

#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/checks/memory/release.h"
#include "validators/checks/races/races.h"
#include "validators/context/block_findings.h"
#include "validators/ordering/history.h"
#include "validators/ordering/pending_downloads.h"
#include "validators/ordering/polled_flags.h"
#include "validators/ordering/unseen_order.h"

namespace hipcheck {
namespace {

// Returns whether it is an error.
bool report_release(HostRelease how, Rule rule, Severity severity, StackId stack,
                    Describe describe) {
  return report({rule, severity, host_api(how), stack}, describe);
}

bool check_block(HostRelease how, AddressRange range, Block block, FunctionRef<StackId()> stack) {
  if (block->kind != BlockKind::kRegistered) {
    return report_release(
        how, Rule::kHostFreeOfHipMemory, Severity::kError, stack(), [&](Finding& finding) {
          const char* function = release_function_of(block->kind);
          finding.message = "HIP memory is given to the host's allocator";
          if (function) finding.message += fmt::format("; it must be released with {}", function);
          finding.details.push_back({"ptr", locate(range.base, *block)});
          add_provenance(finding, *block);
        });
  }
  const auto any = [](const AccessRecord&) { return true; };
  auto in_flight = unfinished_access(block, any);
  while (in_flight) {
    finish_work_before_arrived_flags({&in_flight->epoch, 1});
    if (!ordering().is_finished(in_flight->epoch)) break;
    in_flight = unfinished_access(block, any);
  }
  const bool certain = in_flight && !is_kernel(in_flight->kind) && !is_signalled(in_flight->epoch);
  return report_release(
      how, in_flight ? Rule::kFreedWhileInUse : Rule::kFreedWhileRegistered,
      certain ? Severity::kError : Severity::kWarning, stack(), [&](Finding& finding) {
        finding.message = in_flight
                              ? "frees registered memory before a wait for the work that uses it"
                              : "frees memory that is still registered; call "
                                "hipHostUnregister first";
        finding.details.push_back({"holds", describe(*block)});
        if (in_flight) finding.related.push_back({"enqueued", in_flight->api, in_flight->stack});
        add_provenance(finding, *block);
      });
}

bool check_download(HostRelease how, AddressRange range, FunctionRef<StackId()> stack) {
  const auto download = take_pending_download(range);
  return download &&
         report_release(
             how, Rule::kFreedWhileInUse, Severity::kWarning, stack(), [&](Finding& finding) {
               finding.message =
                   fmt::format("frees the destination of an asynchronous copy before a wait for {}",
                               describe(ordering().stream_of(download->epoch)));
               finding.details.push_back(
                   {"unless",
                    "the runtime finishes copies to pageable memory before it returns, "
                    "as HIP does through 6.4"});
               finding.related.push_back(
                   {"enqueued", download->origin.api, download->origin.stack});
             });
}

bool has_error(HostRelease how, AddressRange range, FunctionRef<StackId()> stack) {
  if (range.size == 0) {
    const Block block = registry().find(range.base);
    return block && block->is_live() &&
           (block->kind != BlockKind::kRegistered || block->base == range.base) &&
           check_block(how, range, block, stack);
  }
  // Skip a registration that starts earlier: it is a neighbour's, rounded out to whole pages.
  const Block block = registry().find_live_in(range.base, range.size);
  if (block && block->kind == BlockKind::kRegistered && block->base >= range.base) {
    return check_block(how, range, block, stack);
  }
  return check_download(how, range, stack);
}

}  // namespace

bool check_host_release(HostRelease how, AddressRange range,
                        FunctionRef<StackId()> stack) noexcept {
  try {
    return !has_error(how, range, stack) || options().on_error != OnError::kRefuse;
  } catch (const std::bad_alloc&) {
    mark_incomplete("out of memory");
    return true;
  }
}

}  // namespace hipcheck
