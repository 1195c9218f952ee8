#include "validators/checks/leaks/leaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/words.h"
#include "report/findings/identity.h"
#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/context/block_findings.h"
#include "validators/registry/block_state.h"

namespace hipcheck {
namespace {

struct Verdict {
  Reachability reachability = Reachability::kUnknown;
  const char* doubt = nullptr;
};

struct VerdictAsExitBegan : std::optional<Verdict> {};

struct LeakSite {
  Block example;
  Verdict verdict;
  uint64_t blocks = 0;
  uint64_t bytes = 0;
};

class LeakSites {
 public:
  void add(Block block, Verdict verdict = {}) {
    const Key key{block->allocated_at, block->allocated_by, verdict.reachability};
    LeakSite& site = sites_.try_emplace(key, LeakSite{block, verdict}).first->second;
    ++site.blocks;
    site.bytes += block->size;
  }

  // Merges stacks with the same source lines, such as those of an unrolled loop.
  void merge_lost_by_source() {
    constexpr size_t kMostSymbolised = 1000;
    std::map<std::tuple<uint64_t, ApiId>, LeakSite*> first_by_source;
    for (auto entry = sites_.begin();
         entry != sites_.end() && first_by_source.size() < kMostSymbolised;) {
      const auto [stack, api, reachability] = entry->first;
      LeakSite& site = entry->second;
      LeakSite* first =
          reachability != Reachability::kLost
              ? &site
              : first_by_source.try_emplace({source_hash(stack), api}, &site).first->second;
      if (first == &site) {
        ++entry;
        continue;
      }
      first->blocks += site.blocks;
      first->bytes += site.bytes;
      entry = sites_.erase(entry);
    }
  }

  std::vector<LeakSite> largest_first() const {
    std::vector<LeakSite> sorted;
    sorted.reserve(sites_.size());
    for (const auto& [key, site] : sites_) sorted.push_back(site);
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const LeakSite& a, const LeakSite& b) { return a.bytes > b.bytes; });
    return sorted;
  }

 private:
  using Key = std::tuple<StackId, ApiId, Reachability>;
  std::map<Key, LeakSite> sites_;
};

bool seeks_leaks() { return options().detect_leaks && !checking_has_stopped; }

bool can_leak(const BlockRecord& block) {
  using enum BlockKind;
  return !block.has(kLeakIgnored) && block.kind != kStream && block.kind != kEvent &&
         block.kind != kGraphExec && block.kind != kSymbol && block.kind != kMapping;
}

bool owns_memory(BlockKind kind) {
  return is_device_storage(kind) || kind == BlockKind::kPinned || kind == BlockKind::kSuballocation;
}

// ROCm's libraries and caching allocators keep memory until exit, on purpose.
std::string_view keeping_library(StackId stack) {
  constexpr std::string_view kKeepers[] = {
      "librocblas",    "librocfft",  "librocrand",  "librocsolver", "librocsparse", "librocalution",
      "librocshmem",   "libhipblas", "libhipfft",   "libhiprand",   "libhipsolver", "libhipsparse",
      "libhiptensor",  "libMIOpen",  "libmigraphx", "librccl",      "libc10_hip",   "libtorch_hip",
      "libtensorflow", "xla_",       "jaxlib",      "cupy"};
  const std::string_view path = module_of(stack, 0);
  const std::string_view file = path.substr(path.rfind('/') + 1);
  for (const std::string_view keeper : kKeepers) {
    // Python packages are known by their folder.
    if (file.starts_with(keeper) || (file.find(".so") != file.npos &&
                                     path.find(fmt::format("-packages/{}", keeper)) != path.npos)) {
      return file;
    }
  }
  return {};
}

std::string amount_of(const LeakSite& site) {
  if (site.blocks == 1) return describe(*site.example);
  const std::string blocks = counted(site.blocks, noun_of(site.example->kind));
  return site.bytes ? fmt::format("{} in {}", bytes_text(site.bytes), blocks) : blocks;
}

void report_site(const LeakSite& site, Rule rule, Severity severity, std::string_view fate) {
  report({rule, severity, site.example->allocated_by, site.example->allocated_at},
         [&](Finding& finding) {
           finding.message =
               fmt::format("{} {} {}", amount_of(site), site.blocks == 1 ? "was" : "were", fate);
           finding.count = site.blocks;
           finding.bytes = site.bytes;
         });
}

void report_leak(const LeakSite& site) {
  if (const auto library = keeping_library(site.example->allocated_at); !library.empty()) {
    return report_site(site, Rule::kHeldByLibrary, Severity::kNote,
                       fmt::format("kept until exit by {}", library));
  }
  const Rule rule = owns_memory(site.example->kind) ? Rule::kMemoryLeak : Rule::kHandleLeak;
  switch (site.verdict.reachability) {
    case Reachability::kReferenced:
      return report_site(site, Rule::kStillReachable, Severity::kNote,
                         "not released, but still referenced");
    case Reachability::kUnknown:
      return report_site(site, rule, Severity::kWarning,
                         fmt::format("never released, though {}", site.verdict.doubt));
    case Reachability::kLost:
      return report_site(site, rule, default_severity(rule),
                         "never released, and the program has no pointer left");
  }
}

LeakCandidate::Contents contents_of(const BlockRecord& block) {
  using enum BlockKind;
  if (block.kind == kPinned || block.kind == kManaged) return LeakCandidate::Contents::kOnHost;
  const bool is_there = block.kind == kDevice || block.kind == kStreamOrdered ||
                        block.kind == kSymbol ||
                        (block.kind == kMapping && !block.has(kNoAccess)) ||
                        (block.kind == kGraphOwned && !block.has(kLeakIgnored));
  return is_there ? LeakCandidate::Contents::kOnDevice : LeakCandidate::Contents::kOpaque;
}

// Visits each block that can leak, with its verdict. One from scan_before_exit_handlers is reused.
void judge_blocks(const CallSite& site, LeakScanSupport& support,
                  FunctionRef<void(Block, Verdict)> visit) {
  std::vector<Block> blocks;
  std::vector<LeakCandidate> candidates;
  bool has_undecided = false;
  registry().for_each_live([&](Block block) {
    const std::optional<Verdict>& known = state_of<VerdictAsExitBegan>(block);
    if (known && can_leak(*block)) visit(block, *known);
    const bool is_undecided = !known && can_leak(*block);
    const bool is_root = !is_undecided && (!known || known->reachability != Reachability::kLost);
    const LeakCandidate::Contents contents = contents_of(*block);
    if (!is_undecided && (!is_root || contents == LeakCandidate::Contents::kOpaque)) return;
    has_undecided |= is_undecided;
    blocks.push_back(is_undecided ? block : Block());
    candidates.push_back({.range = {block->base, is_handle(block->kind) ? 1 : block->size},
                          .contents = contents,
                          .reachability = is_root ? Reachability::kReferenced : Reachability::kLost,
                          .accepts_nearby_pointers = !is_handle(block->kind) &&
                                                     block->kind != BlockKind::kSuballocation &&
                                                     block->kind != BlockKind::kRegistered,
                          .allocating_thread = block->allocating_thread});
  });
  if (!has_undecided) return;
  scan_for_references(candidates, site, support);
  const char* general_doubt = support.general_doubt();
  for (size_t i = 0; i < blocks.size(); ++i) {
    Verdict verdict{candidates[i].reachability, candidates[i].doubt};
    if (general_doubt && verdict.reachability == Reachability::kLost) {
      verdict = {Reachability::kUnknown, general_doubt};
    }
    if (blocks[i] && blocks[i]->is_live()) visit(blocks[i], verdict);
  }
}

void report_sites(LeakSites& sites) {
  sites.merge_lost_by_source();
  for (const LeakSite& leak : sites.largest_first()) report_leak(leak);
}

}  // namespace

void scan_before_exit_handlers(const CallSite& site, LeakScanSupport& support) {
  if (!seeks_leaks()) return;
  judge_blocks(site, support, [&](Block block, Verdict verdict) {
    state_of<VerdictAsExitBegan>(block).emplace(verdict);
  });
}

void report_leaks(const CallSite& site, LeakScanSupport& support) {
  if (!seeks_leaks()) return;
  LeakSites sites;
  judge_blocks(site, support, [&](Block block, Verdict verdict) { sites.add(block, verdict); });
  report_sites(sites);
}

size_t report_lost_so_far(const CallSite& site, LeakScanSupport& support) {
  if (!seeks_leaks()) return 0;
  LeakSites sites;
  size_t count = 0;
  judge_blocks(site, support, [&](Block block, Verdict verdict) {
    if (verdict.reachability != Reachability::kLost ||
        !keeping_library(block->allocated_at).empty()) {
      return;
    }
    block->flags |= kLeakIgnored;
    sites.add(block, verdict);
    ++count;
  });
  report_sites(sites);
  return count;
}

void report_dropped(std::span<const Block> blocks) {
  if (!seeks_leaks()) return;
  LeakSites sites;
  for (const Block block : blocks) {
    if (can_leak(*block)) sites.add(block);
  }
  for (const LeakSite& site : sites.largest_first()) {
    report_site(site, Rule::kDroppedByReset, Severity::kNote,
                "still allocated when the device was reset");
  }
}

void report_out_of_memory(Check& check, uint64_t wanted_bytes) {
  check.report(Rule::kOutOfMemory, [&](Finding& finding) {
    constexpr size_t kSitesShown = 5;
    LeakSites sites;
    uint64_t held = 0;
    registry().for_each_live([&](Block block) {
      if (!owns_memory(block->kind) || block->kind == BlockKind::kSuballocation) return;
      sites.add(block);
      held += block->size;
    });
    finding.message =
        fmt::format("no room for {}; the program holds {}",
                    wanted_bytes ? bytes_text(wanted_bytes) : "this", bytes_text(held));
    for (const LeakSite& site : sites.largest_first()) {
      if (finding.related.size() == kSitesShown) break;
      finding.related.push_back(
          {"allocated", site.example->allocated_by, site.example->allocated_at, amount_of(site)});
    }
  });
}

}  // namespace hipcheck
