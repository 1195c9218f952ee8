#include "validators/checks/memory/registration.h"

#include <fmt/core.h>

#include "base/words.h"
#include "validators/checks/memory/pointers.h"
#include "validators/context/block_findings.h"
#include "validators/host/host_memory.h"

namespace hipcheck {
namespace {

constexpr const char* kName = "hostPtr";

// Programs round the range out to whole pages, so it may start or end in a neighbouring buffer.
void check_host_range(Check& check, uint64_t address, uint64_t size) {
  const HostBuffer buffer = find_host_buffer(address, size, false, check.site);
  const bool may_be_rounded_down = address % kPageSize == 0 && address != buffer.base &&
                                   buffer.kind != HostBuffer::Kind::kUnmapped;
  const uint64_t to_page_end = round_up(buffer.base + buffer.size, kPageSize) - address;
  const bool ends_in_last_page = buffer.kind != HostBuffer::Kind::kUnmapped &&
                                 buffer.kind != HostBuffer::Kind::kFreedHeap &&
                                 size < to_page_end + kPageSize;
  if (!may_be_rounded_down && !ends_in_last_page) {
    check_range(check, kName, address, "sizeBytes", size);
  }
}

}  // namespace

Block check_registration(Check& check, uint64_t address, uint64_t size) {
  const Block existing = registry().find_live_in(address, size);
  if (existing && existing->contains(address)) {
    report_on_block(check, Rule::kRegisterTwice, {kName, address, existing}, [&](Finding& finding) {
      finding.message = fmt::format("{} is memory that HIP already has", kName);
    });
  } else if (size != 0) {
    check_host_range(check, address, size);
    if (existing && !check.error()) {
      check.report(Rule::kRegisterTwice, [&](Finding& finding) {
        finding.message = fmt::format("the range overlaps {}, {} after {}", describe(*existing),
                                      bytes_text(existing->base - address), kName);
        add_provenance(finding, *existing);
      });
    }
  }
  return existing;
}

}  // namespace hipcheck
