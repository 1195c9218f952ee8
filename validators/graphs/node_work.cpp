#include "validators/graphs/node_work.h"

#include <fmt/core.h>

#include "validators/checks/memory/pointers.h"
#include "validators/checks/transfers/checked_transfer.h"
#include "validators/context/block_findings.h"
#include "validators/graphs/graph_memory.h"

namespace hipcheck {
namespace {

// Blocks of these kinds are meant to be recreated at the same address.
bool keeps_its_address(BlockKind kind) {
  using enum BlockKind;
  return kind == kGraphOwned || kind == kMapping || kind == kRegistered || kind == kDeviceAlias ||
         kind == kSymbol;
}

void remember(NodeWork& work, const char* name, uint64_t address) {
  const Block block = registry().find(address);
  if (block && block->is_live() && !keeps_its_address(block->kind)) {
    work.pointers.push_back({name, address, BlockRef(block)});
  }
}

// Whether the end's memory may legitimately be mapped or allocated only by launch time.
bool may_exist_only_at_launch(const Endpoint& end) {
  if (!end.names || end.is_array) return false;
  const Block reservation = registry().find(end.address, Space::kReservations);
  return (reservation && reservation->is_live()) || is_between_launches(end.address);
}

enum class Owner : uint8_t { kNobody, kProgram, kRuntime };

Owner owner_of(Check& check, uint64_t address) {
  if (const Block block = registry().find(address)) {
    if (block->is_live()) return Owner::kProgram;
    if (is_still_freed(check, block, address)) return Owner::kNobody;
  }
  if (check.runtime.knows_memory(address)) return Owner::kRuntime;
  const HostBuffer buffer = find_host_buffer(address, 0, false, check.site);
  return is_program_memory(buffer.kind) ? Owner::kProgram : Owner::kNobody;
}

}  // namespace

NodeWork work_of_transfer(Check& check, Transfer transfer) {
  NodeWork work{check.origin};
  if (!may_exist_only_at_launch(transfer.dst) && !may_exist_only_at_launch(transfer.src)) {
    const CheckedTransfer checked(check, transfer);
    if (!checked.is_sound()) return work;
    // The copy kind has been checked, so clear it; launches go by the pointers alone.
    const auto side_of = [](const Pointee& pointee) {
      return pointee.is == Pointee::Is::kForeign ? Side::kDevice : Side::kEither;
    };
    transfer.dst.side = side_of(checked.dst());
    transfer.src.side = side_of(checked.src());
  }
  for (const Endpoint* end : {&transfer.dst, &transfer.src}) {
    if (end->names && !end->is_array) remember(work, end->names->memory, end->address);
  }
  work.action = transfer;
  return work;
}

NodeWork work_of_kernel(const Check& check, Launch launch, int device) {
  NodeWork work{check.origin};
  for (const PassedAddress passed : launch.addresses) {
    const PointerParameter& parameter = launch.parameter_of(passed);
    if (parameter.is_pointer && !registry().live_block_ending_at(passed.address)) {
      remember(work, parameter.label.c_str(), passed.address);
    }
  }
  work.action = KernelWork{std::move(launch), device};
  return work;
}

void check_replaced_blocks(Check& check, const NodeWork& work) {
  for (const NodeWork::Pointer& pointer : work.pointers) {
    const Block then = pointer.block.get();
    if (then && then->is_live()) continue;
    const Owner owner = owner_of(check, pointer.address);
    if (owner == Owner::kNobody) continue;
    // A program may have seen that it got the same address again, but not that the runtime did.
    const bool is_kernel = work.as<KernelWork>();
    const bool is_certain = owner == Owner::kRuntime && !is_kernel;
    check.report(is_kernel ? Rule::kKernelArgumentFreed : Rule::kAccessAfterFree,
                 is_certain ? Severity::kError : Severity::kWarning, [&](Finding& finding) {
                   finding.message = fmt::format(
                       "{} was freed after its node was made, and {} now has the address",
                       pointer.name,
                       owner == Owner::kRuntime ? "the runtime" : "another allocation");
                   if (then) {
                     finding.details.push_back({"was", "in " + describe(*then)});
                     add_provenance(finding, *then);
                   }
                   const Block now = registry().find(pointer.address);
                   if (!now) return;
                   finding.details.push_back({"now", locate(pointer.address, *now)});
                   finding.related.push_back(
                       {"allocated", now->allocated_by, now->allocated_at, "new owner"});
                 });
  }
}

}  // namespace hipcheck
