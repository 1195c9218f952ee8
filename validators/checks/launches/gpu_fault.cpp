#include "validators/checks/launches/gpu_fault.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/words.h"
#include "report/live/run.h"
#include "validators/code/launch_log.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

// A fault below this address is taken for a null pointer plus an offset.
constexpr uint64_t kNearNull = uint64_t{1} << 20;
constexpr size_t kLaunchesShown = 8;

// Prefers blocks that a running kernel was given, by a margin of kHeadStart bytes.
Block nearest_block(uint64_t page, const std::vector<LoggedLaunch>& launches) {
  constexpr uint64_t kHeadStart = 64 << 10;
  std::set<BlockId> given;
  for (const LoggedLaunch& logged : launches) {
    for (const PassedAddress passed : logged.launch.addresses) {
      given.insert(registry().find(passed.address).id());
    }
  }
  Block nearest;
  uint64_t least = UINT64_MAX;
  for (BlockId id = 1; id < block_table.capacity(); ++id) {
    const Block block(id);
    if (block->state == BlockState::kUnused || is_handle(block->kind) || block->size == 0) continue;
    const uint64_t rank =
        block->distance_from(page, kPageSize) + (given.contains(id) ? 0 : kHeadStart);
    const uint64_t closest_byte = std::clamp(page, block->base, block->base + block->size - 1);
    if (rank >= least || registry().find(closest_byte) != block) continue;
    least = rank;
    nearest = block;
  }
  return nearest;
}

std::string whereabouts(uint64_t page, Block block) {
  if (page < kNearNull) return "at or just past a null pointer";
  if (!block) return "far from any memory that HIP allocated";
  const std::string what = describe(*block);
  const uint64_t gap = block->distance_from(page, kPageSize);
  if (gap == 0) return fmt::format("in {}{}", what, block->is_live() ? "" : ", which was freed");
  return fmt::format("{} {} of {}{}", gap == 1 ? "just" : bytes_text(gap - 1),
                     page > block->base ? "past the end" : "before the start", what,
                     block->is_live() ? "" : ", which was freed");
}

struct RunningKernel {
  const LoggedLaunch* logged;
  std::set<std::string> arguments;  // those that point to the faulting page or block
};

// Deduplicates launches by call site. Those with an argument that points to the fault come first.
std::vector<RunningKernel> distinct_launches(const std::vector<LoggedLaunch>& launches,
                                             FunctionRef<bool(uint64_t)> points_there) {
  std::vector<RunningKernel> distinct;
  std::set<std::tuple<const Kernel*, StackId, StackId, bool>> seen;
  for (const LoggedLaunch& logged : launches) {
    RunningKernel running{&logged};
    for (const PassedAddress passed : logged.launch.addresses) {
      if (points_there(passed.address)) {
        running.arguments.insert(describe_passing(logged.launch.parameter_of(passed)));
      }
    }
    if (seen.emplace(logged.launch.kernel, logged.origin.stack, logged.node_stack,
                     running.arguments.empty())
            .second) {
      distinct.push_back(std::move(running));
    }
  }
  std::ranges::stable_partition(distinct,
                                [](const RunningKernel& r) { return !r.arguments.empty(); });
  return distinct;
}

void add_launch(Finding& finding, const RunningKernel& running, bool is_first) {
  const LoggedLaunch& logged = *running.logged;
  const std::string name(text_of(logged.launch.kernel->name));
  for (const std::string& argument : running.arguments) {
    finding.details.push_back({"suspect", argument + " points there"});
  }
  if (is_first && running.arguments.empty()) {
    finding.details.push_back({"oldest", name + ", none of whose arguments points there"});
  }
  if (!is_first)
    finding.related.push_back({"launched", logged.origin.api, logged.origin.stack, name});
  if (logged.node_stack) finding.related.push_back({"made", 0, logged.node_stack, "graph node"});
}

void report_fault(const std::vector<LoggedLaunch>& launches,
                  FunctionRef<bool(uint64_t)> points_there, FunctionRef<void(Finding&)> describe) {
  const std::vector<RunningKernel> running = distinct_launches(launches, points_there);
  const Origin origin = running.empty() ? Origin{} : running.front().logged->origin;
  report({Rule::kGpuMemoryFault, Severity::kError, origin.api, origin.stack},
         [&](Finding& finding) {
           describe(finding);
           finding.details.push_back(
               {"running", counted(launches.size(), "kernel") + " not yet waited for"});
           for (size_t i = 0; i < std::min(running.size(), kLaunchesShown); ++i) {
             add_launch(finding, running[i], i == 0);
           }
         });
}

}  // namespace

void explain_gpu_fault(uint64_t address, std::string_view reason) {
  const uint64_t page = address / kPageSize * kPageSize;
  const std::vector<LoggedLaunch> launches = unfinished_launches();
  const Block block = page < kNearNull ? Block() : nearest_block(page, launches);
  const auto points_there = [&](uint64_t passed) {
    return passed - page < kPageSize || (block && block->contains(passed)) ||
           (passed == 0 && page < kNearNull);
  };
  report_fault(launches, points_there, [&](Finding& finding) {
    finding.message = "the GPU faulted on a page " + whereabouts(page, block);
    finding.details = {{"page", fmt::format("{}: {}", hex(page), reason)}};
    if (block) add_provenance(finding, *block);
  });
}

void explain_aperture_violation() {
  const auto points_there = [](uint64_t passed) { return passed == PassedAddress::kOutOfRange; };
  report_fault(unfinished_launches(), points_there, [](Finding& finding) {
    finding.message = "the GPU faulted on an address outside its address space";
    finding.details = {{"address", "not given by the driver; look for a garbage pointer or index"}};
  });
}

}  // namespace hipcheck
