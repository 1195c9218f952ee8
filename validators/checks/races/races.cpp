#include "validators/checks/races/races.h"

#include <fmt/core.h>

#include <ranges>

#include "base/words.h"
#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/checks/races/race_findings.h"
#include "validators/context/block_findings.h"
#include "validators/ordering/access_index.h"
#include "validators/ordering/history.h"
#include "validators/ordering/polled_flags.h"
#include "validators/ordering/unseen_order.h"

namespace hipcheck {
namespace {

// Two addresses of the same memory share a history, as do the mappings that a copy may span.
Block owner_of(Block block) {
  const bool is_view = block->kind == BlockKind::kDeviceAlias || block->kind == BlockKind::kMapping;
  const Block parent = is_view ? parent_of(block) : Block();
  return parent ? parent : block;
}

AccessRecord access_of(const Access& access, Epoch epoch, const Origin& origin) {
  AccessRecord record{access.region, epoch, origin.stack, origin.api, access.kind};
  if (access.block->kind == BlockKind::kDeviceAlias) {
    record.region.base += owner_of(access.block)->base - access.block->base;
  }
  return record;
}

[[gnu::noinline]] void report_race(Check& check, const Stream& stream, const Access& access,
                                   const AccessRecord& record, const Conflict& conflict) {
  const AccessRecord& earlier = conflict.earlier;

  const Block block = owner_of(access.block);
  const Rule rule = race_rule(earlier.kind, record.kind, conflict.order);
  RaceWeight weight = weigh_race(
      rule, is_kernel(earlier.kind) || is_kernel(record.kind),
      [&] { return is_gated(earlier.epoch, stream); },
      [&] {
        return is_signalled(earlier.epoch) || kernel_may_have_signalled(earlier.epoch, stream);
      });
  if (weight.severity == Severity::kError &&
      (is_behind_callback(earlier.epoch) || is_behind_callback(record.epoch))) {
    weight = {Severity::kWarning,
              "a host callback, which has not returned, holds one of them back"};
  }
  if (weight.severity == Severity::kError && block->has(kShared)) {
    weight = {Severity::kWarning, "another process or API, which shares this memory, orders them"};
  }

  const auto describe_both = [&](Finding& finding) {
    const std::string other = describe(ordering().stream_of(earlier.epoch));

    finding.message = fmt::format("{} {}, which {} {} on another stream, {}", verb_of(record.kind),
                                  access.name, api_name(earlier.api), verb_of(earlier.kind),
                                  conflict.order == Wait::kIncidental
                                      ? "ordered only by a wait that HIP does not promise"
                                      : "with no wait between them");
    describe_race(finding,
                  {{record.kind, record.region, ", on " + describe(stream)},
                   "earlier",
                   {earlier.kind, earlier.region, ", on " + other},
                   block,
                   conflict.shared_byte,
                   fmt::format("after the earlier call, hipEventRecord on {} and "
                               "hipStreamWaitEvent on this stream, or hipStreamSynchronize",
                               other),
                   weight.doubt});
    finding.related.push_back({"enqueued", earlier.api, earlier.stack, "earlier work"});
    if (earlier.kind != AccessKind::kAllocate) add_provenance(finding, *block);
  };
  check.report(rule, weight.severity, describe_both, earlier.stack);
}

// Unlocks the stream before it reports.
[[gnu::noinline]] void add_and_report(Check& check, Stream& stream,
                                      std::span<const Access> accesses,
                                      std::unique_lock<SpinLock>& hold) {
  const Epoch epoch = stream.epoch();
  std::vector<Conflict> conflicts;
  std::vector<const Access*> causes;
  for (const Access& access : accesses) {
    const AccessRecord record = access_of(access, epoch, check.origin);
    RaceSearch search(record, stream, conflicts);
    access.replaced = lock_state_of<History>(owner_of(access.block))->add(search);
    if (conflicts.size() != causes.size()) causes.resize(conflicts.size(), &access);
  }
  hold.unlock();
  if (AccessIndex::take_overflow()) {
    add_remark(
        "races with more than 262,144 unwaited accesses to one block in between were not sought");
  }
  if (conflicts.empty()) return;
  std::vector<Epoch> earlier(conflicts.size());
  std::ranges::transform(conflicts, earlier.begin(), [](auto& each) { return each.earlier.epoch; });
  finish_work_before_arrived_flags(earlier);
  for (size_t i = 0; i < conflicts.size(); ++i) {
    if (ordering().is_finished(earlier[i])) continue;
    report_race(check, stream, *causes[i], access_of(*causes[i], epoch, check.origin),
                conflicts[i]);
  }
}

}  // namespace

[[gnu::flatten]] Epoch enqueue_work(Check& check, Stream& stream,
                                    std::span<const Access> accesses) {
  Ordering& order = ordering();
  if (!options().races) accesses = {};
  auto hold = order.enqueue(stream);
  const Epoch epoch = stream.epoch();
  // A loop's accesses repeat those of its last turn.
  while (!accesses.empty()) {
    const Block owner = owner_of(accesses.front().block);
    if (!lock_state_of<History>(owner)->renew(access_of(accesses.front(), epoch, check.origin),
                                              accesses.front().replaced)) {
      add_and_report(check, stream, accesses, hold);
      break;
    }
    accesses = accesses.subspan(1);
  }
  return epoch;
}

void retract_work(std::span<const Access> accesses, Epoch epoch) {
  for (const Access& access : accesses | std::views::reverse) {
    lock_state_of<History>(owner_of(access.block))
        ->retract(access_of(access, epoch, {}), access.replaced);
  }
}

std::string describe(const Stream& stream) {
  switch (stream.kind) {
    case StreamKind::kNull:
      return fmt::format("the null stream of GPU {}", stream.device);
    case StreamKind::kPerThread:
      return fmt::format("thread {}'s own stream", stream.handle);
    case StreamKind::kBlocking:
      return "stream " + hex(stream.handle);
    case StreamKind::kNonBlocking:
      break;
  }
  return "non-blocking stream " + hex(stream.handle);
}

}  // namespace hipcheck
