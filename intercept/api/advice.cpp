// Memory advice, prefetches, and queries of ranges and pointers.
#include <fmt/core.h>

#include "intercept/call/export.h"
#include "intercept/decode/lists.h"
#include "intercept/decode/redzone_disguise.h"
#include "validators/checks/memory/pointers.h"
#include "validators/checks/races/races.h"
#include "validators/context/block_findings.h"
#include "validators/deep/guarded_blocks.h"

namespace hipcheck {
namespace {

// Only HIP memory is checked before the call. Advice on pageable memory applies to whole pages,
// regardless of the buffers in them.
void check_if_tracked(Call& call, Address address, uint64_t count) {
  const Block block = registry().find(address);
  const bool is_tracked = block && (block->is_live() || is_still_freed(call, block, address));
  if (count != 0 && (address == 0 || is_tracked))
    check_range(call, "dev_ptr", address, "count", count);
}

void explain_bad_range(Call& call, Address address, uint64_t count) {
  call.report_if_refused(count == 0, "count", count, "must be positive");
  if (!call.needs_explaining()) return;
  const Pointee pointee = check_range(call, "dev_ptr", address, "count", count);
  require_hip_memory(call, pointee, "dev_ptr", address);
  if (!pointee.block || pointee.block->kind == BlockKind::kManaged) return;
  report_on_block(call, Rule::kInvalidValue, Severity::kWarning,
                  {"dev_ptr", address, pointee.block}, [&](Finding& finding) {
                    finding.message = "dev_ptr is not managed memory, so the call had no effect";
                  });
}

void explain_bad_advice(Call& call, int advice) {
  call.report_if_refused(
      advice < 1 || (advice > hip::kLastAdvice && advice / 2 != hip::kFirstAmdAdvice / 2), "advice",
      advice, "is no hipMemoryAdvise");
}

void explain_bad_processor(Call& call, int device) {
  if (device != hip::kCpuDeviceId) call.report_device_if_refused(device, "device");
}

void advise(Call& call, Address address, uint64_t count, int advice, int device) {
  check_if_tracked(call, address, count);
  if (call.forward()) return;
  explain_bad_advice(call, advice);
  if (call.status() == hip::kErrorInvalidDevice) explain_bad_processor(call, device);
  explain_bad_range(call, address, count);
  explain_bad_processor(call, device);
}

void advise_location(Call& call, Address address, uint64_t count, int advice,
                     hip::MemLocation location) {
  check_if_tracked(call, address, count);
  if (call.forward()) return;
  explain_bad_advice(call, advice);
  explain_bad_range(call, address, count);
  explain_bad_location(call, location);
}

// A migration counts as work on the stream, but accesses no data.
bool forward_on(Call& call, Handle handle) {
  Stream* stream = call.stream(handle);
  if (!call.forward()) return false;
  if (stream && !stream->is_capturing()) enqueue_work(call, *stream, {});
  return true;
}

void prefetch(Call& call, Address address, uint64_t count, int device, Handle stream) {
  check_if_tracked(call, address, count);
  if (forward_on(call, stream)) return;
  explain_bad_processor(call, device);
  explain_bad_range(call, address, count);
}

void prefetch_to_location(Call& call, Address address, uint64_t count, hip::MemLocation location,
                          unsigned flags, Handle stream) {
  check_if_tracked(call, address, count);
  if (forward_on(call, stream)) return;
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
  explain_bad_location(call, location);
  explain_bad_range(call, address, count);
}

void discard_batch(Call& call, const Address* address_list, const uint64_t* size_list,
                   uint64_t count, uint64_t flags, Handle stream) {
  const auto addresses = read_list(call, address_list, count, "dptrs");
  const auto sizes = read_list(call, size_list, addresses.size(), "sizes");
  for (size_t i = 0; i < sizes.size(); ++i) check_if_tracked(call, addresses[i], sizes[i]);
  if (forward_on(call, stream)) return;
  call.report_if_refused(count == 0, "count", count, "must be positive");
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
  for (size_t i = 0; i < sizes.size(); ++i) explain_bad_range(call, addresses[i], sizes[i]);
}

void prefetch_batch(Call& call, const Address* addresses, const uint64_t* sizes, uint64_t count,
                    const hip::MemLocation* location_list, const uint64_t* starts,
                    uint64_t location_count, uint64_t flags, Handle stream) {
  const auto locations = read_list(call, location_list, location_count, "prefetchLocs");
  read_list(call, starts, locations.size(), "prefetchLocIdxs");
  discard_batch(call, addresses, sizes, count, flags, stream);
  call.report_if_refused(location_count == 0 || location_count > count, "numPrefetchLocs",
                         location_count, "is not between 1 and count");
  for (const hip::MemLocation& location : locations) explain_bad_location(call, location);
}

// A length of 0 means the whole allocation.
void attach(Call& call, Handle stream, Address address, uint64_t length, unsigned flags) {
  check_if_tracked(call, address, std::max<uint64_t>(length, 1));
  call.stream(stream);
  if (call.forward()) return;
  call.report_if_refused(
      flags != hip::kAttachGlobal && flags != hip::kAttachHost && flags != hip::kAttachSingle,
      "flags", as_bits(flags), "is not one of the hipMemAttach flags");
  call.report_if_refused(flags == hip::kAttachSingle && stream == 0, "flags", as_bits(flags),
                         "is hipMemAttachSingle, which needs a stream other than the null stream");
  explain_bad_range(call, address, std::max<uint64_t>(length, 1));
  call.report_if_refused(length != 0, "length", length,
                         "is neither 0 nor the size of the allocation");
}

void explain_bad_range_query(Call& call, int attribute, uint64_t data_size) {
  call.report_if_refused(attribute < 1 || (attribute > hip::kLastRangeAttribute &&
                                           attribute != hip::kFirstAmdRangeAttribute),
                         "attribute", attribute, "is no hipMemRangeAttribute");
  call.report_if_refused(data_size == 0 || data_size % 4 != 0, "data_size", data_size,
                         "is not a positive multiple of 4");
  call.report_if_refused(data_size != 4 && attribute != hip::kRangeAttributeAccessedBy, "data_size",
                         data_size, "must be 4 for this attribute");
}

// Programs use this to test whether memory is managed, so failure on other memory is not reported.
bool ask_about_range(Call& call, Address address, uint64_t count) {
  const Block block = registry().find(address);
  if (block && block->is_live() && block->kind == BlockKind::kManaged) {
    check_if_tracked(call, address, count);
  } else {
    call.mark_as_probe();
  }
  call.forward();
  call.report_if_refused(count == 0, "count", count, "must be positive");
  return call.status() == hip::kSuccess;
}

void get_range_attribute(Call& call, void* data, uint64_t data_size, int attribute, Address address,
                         uint64_t count) {
  call.require_pointer(data, "data");
  if (!ask_about_range(call, address, count)) explain_bad_range_query(call, attribute, data_size);
}

void require_results(Call& call, void* const* results, uint64_t count) {
  for (const void* result : read_list(call, results, count, "data")) {
    call.require_pointer(result, "an item of data");
  }
}

void get_range_attributes(Call& call, void* const* data, const uint64_t* size_list,
                          const int* attribute_list, uint64_t attribute_count, Address address,
                          uint64_t count) {
  require_results(call, data, attribute_count);
  const auto sizes = read_list(call, size_list, attribute_count, "data_sizes");
  const auto attributes = read_list(call, attribute_list, sizes.size(), "attributes");
  if (ask_about_range(call, address, count)) return;
  call.report_if_refused(attribute_count == 0, "num_attributes", 0, "must be positive");
  for (size_t i = 0; i < attributes.size(); ++i)
    explain_bad_range_query(call, attributes[i], sizes[i]);
}

void expect_answer(Call& call, const void* result) {
  call.require_pointer(result, "the result pointer");
  call.mark_as_probe();
}

void probe_pointer(Call& call, void* result, Address address) {
  expect_answer(call, result);
  call.forward_with(result, address_to_query(address));
}

void correct_attribute(int attribute, void* result, Address address) {
  if (attribute == hip::kPointerAttributeRangeStart) {
    correct_range<uint64_t>(address, static_cast<Address*>(result), nullptr);
  } else if (attribute == hip::kPointerAttributeRangeSize) {
    // Most runtimes write only the low 32 bits.
    correct_range(address, nullptr, static_cast<uint32_t*>(result));
  }
}

void probe_attribute(Call& call, void* result, int attribute, Address address) {
  call.require_pointer(result, "the result pointer");
  if (call.forward_with(result, attribute, address_to_query(address))) {
    correct_attribute(attribute, result, address);
  }
  call.report_if_refused(attribute < 1, "attribute", attribute, "is no hipPointer_attribute");
  call.mark_as_probe();
}

void probe_attributes(Call& call, unsigned count, const int* attribute_list, void* const* data,
                      Address address) {
  const auto attributes = read_list(call, attribute_list, count, "attributes");
  require_results(call, data, count);
  if (call.forward_with(count, attribute_list, data, address_to_query(address)) && data) {
    for (size_t i = 0; i < attributes.size(); ++i)
      correct_attribute(attributes[i], data[i], address);
  }
  call.report_if_refused(count == 0 && address != 0, "numAttributes", 0, "must be positive");
  call.mark_as_probe();
}

void probe_size(Call& call, Address address, uint64_t* size) {
  expect_answer(call, size);
  if (call.forward_with(address_to_query(address), size)) correct_range(address, nullptr, size);
}

// CUDA makes both results optional. HIP writes through them, up to 7.2.
void probe_range(Call& call, Address* base, uint64_t* size, Address address) {
  if (!call.runtime.has(HipChange::kAddressRangeResultsAreOptional)) {
    call.require_pointer(base, "pbase");
    call.require_pointer(size, "psize");
  }
  call.mark_as_probe();
  if (call.forward_with(base, size, address_to_query(address))) correct_range(address, base, size);
}

void get_free_memory(Call& call, uint64_t* free, void* total) {
  if (call.forward() && free && options().deep)
    *free += guarded_blocks().quarantined_bytes(call.device());
  call.report_null_if_refused(free, "free");
  call.report_null_if_refused(total, "total");
}

void set_pointer_attribute(Call& call, const unsigned char* value, int attribute, Address address) {
  call.require_pointer(value, "value");
  const Block block = registry().find(address);
  const bool is_sync = attribute == hip::kPointerAttributeSyncMemops;
  if (call.forward() && is_sync && value && *value != 0 && block && block->is_live()) {
    block->flags |= kSynchronous;
  }
  call.report_if_refused(!is_sync, "attribute", attribute, "cannot be set");
  if (!call.needs_explaining()) return;
  // Libraries set this attribute on any pointer they get, so only null or freed memory is reported.
  check_if_tracked(call, address, 1);
  call.mark_as_probe();
}

}  // namespace

HIPCHECK_ADVICE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
