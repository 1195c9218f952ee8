// Implements the macros of hipcheck/hipcheck.h.
#include "intercept/call/export.h"
#include "intercept/include/hipcheck/hipcheck.h"
#include "intercept/runtime/leak_scan_support.h"
#include "report/live/run.h"
#include "validators/checks/leaks/leaks.h"
#include "validators/checks/memory/pools.h"
#include "validators/registry/read_only.h"

namespace hipcheck {
namespace {

void annotate_block(Call& call, int request, Address address, uint64_t bytes, const char* name) {
  const Block block = innermost_block(address);
  if (!block) return;
  const Block memory = registry().find(address);
  if (request == HIPCHECK_REQUEST_MARK_READ_ONLY)
    mark_read_only(memory, address, bytes, call.origin);
  if (request == HIPCHECK_REQUEST_MARK_WRITABLE) mark_writable(memory, address, bytes);
  if (request == HIPCHECK_REQUEST_NAME_BUFFER) Registry::rename(block, name);
  if (request == HIPCHECK_REQUEST_IGNORE_LEAK) block->flags |= kLeakIgnored;
}

size_t annotate(Call& call, int request, Address address, uint64_t bytes, const char* name) {
  switch (request) {
    case HIPCHECK_REQUEST_POOL_CREATE:
      create_pool(address, name);
      break;
    case HIPCHECK_REQUEST_POOL_DESTROY:
      destroy_pool(call, address);
      break;
    case HIPCHECK_REQUEST_POOL_ALLOC:
      call.log_arguments(CallRecord::Shape::kAllocate, address, 0, bytes);
      allocate_from_pool(call, address, bytes);
      break;
    case HIPCHECK_REQUEST_POOL_FREE:
      call.log_arguments(CallRecord::Shape::kRelease, address);
      free_to_pool(call, address);
      break;
    case HIPCHECK_REQUEST_CHECK_LEAKS: {
      ProcessLeakScanSupport support(Devices::kInReach);
      return report_lost_so_far(call.site, support);
    }
    default:
      annotate_block(call, request, address, bytes, name);
  }
  return 0;
}

}  // namespace
}  // namespace hipcheck

// Before the first HIP call there is nothing to annotate. A newer header's requests are ignored.
extern "C" [[gnu::visibility("default")]] size_t hipcheck_annotate(int request, const void* pointer,
                                                                   size_t bytes, const char* name) {
  using namespace hipcheck;
  if (!run_has_begun() || request < HIPCHECK_REQUEST_POOL_CREATE ||
      request > HIPCHECK_REQUEST_CHECK_LEAKS) {
    return 0;
  }
  const auto api = static_cast<Api>(id_of(Api::HIPCHECK_POOL_CREATE) + request - 1);
  const auto succeed = [] { return hip::kSuccess; };
  Forwarding nowhere{nullptr, succeed, hip::kSuccess};
  size_t answer = 0;
  run_call(api, false, this_call_site(), nowhere, [&](Call& call) {
    answer = annotate(call, request, reinterpret_cast<Address>(pointer), bytes, name);
  });
  return answer;
}
