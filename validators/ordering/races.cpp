#include "validators/ordering/races.h"

#include <fmt/core.h>

#include <ranges>

#include "report/live/run.h"
#include "report/options/options.h"
#include "report/support/words.h"
#include "validators/ordering/race_words.h"
#include "validators/registry/block_text.h"

namespace hipcheck {
namespace {

History& history_of(Block block) { return per_process<Histories>().by_block.at(block.id()); }

// Two addresses of the same memory share a history, as do the mappings that a copy may span.
Block owner_of(Block block) {
  const bool is_view = block->kind == BlockKind::kDeviceAlias || block->kind == BlockKind::kMapping;
  return is_view && block->parent ? Block(block->parent) : block;
}

Access access_of(const Touch& touch, Epoch epoch, const Origin& origin) {
  Access access{touch.region, epoch, origin.stack, origin.api, touch.use};
  if (touch.block->kind == BlockKind::kDeviceAlias) {
    access.region.base += owner_of(touch.block)->base - touch.block->base;
  }
  return access;
}

[[gnu::noinline]] void report_race(Check& check, const Stream& stream, const Touch& touch,
                                   const Access& access, const Conflict& conflict) {
  const Access& earlier = conflict.earlier;
  const Block block = owner_of(touch.block);
  const Rule rule = race_rule(earlier.use, access.use, conflict.order);
  RaceWeight weight = weigh_race(
      rule, is_kernel(earlier.use) || is_kernel(access.use),
      [&] { return ordering().is_gated(earlier.epoch, stream); },
      [&] { return ordering().may_have_signalled(earlier.epoch, stream); });
  if (weight.severity == Severity::kError && block->has(kShared)) {
    weight = {Severity::kWarning, "another process or API, which shares this memory, orders them"};
  }

  const auto describe_race = [&](Finding& finding) {
    const std::string other = describe(ordering().stream_of(earlier.epoch));
    const uint64_t base = is_handle(block->kind) ? 0 : block->base;
    finding.message = fmt::format("{} {}, which {} {} on another stream, {}", verb_of(access.use),
                                  touch.name, api_name(earlier.api), verb_of(earlier.use),
                                  conflict.order == Wait::kIncidental
                                      ? "ordered only by a wait that HIP does not promise"
                                      : "with no wait between them");
    const auto side = [&](const Access& of, const std::string& on) {
      return fmt::format("{} {}, on {}", verb_of(of.use), describe_bytes(of.region, base), on);
    };
    finding.details = {
        {"this", side(access, describe(stream))},
        {"earlier", side(earlier, other)},
        {"shared", describe_shared(access.region, earlier.region, conflict.shared_byte, base) +
                       " of " + describe(*block)},
        {"fix", fmt::format("after the earlier call, hipEventRecord on {} and hipStreamWaitEvent "
                            "on this stream, or hipStreamSynchronize",
                            other)}};
    if (weight.doubt) finding.details.push_back({"unless", weight.doubt});
    finding.related.push_back({"enqueued", earlier.api, earlier.stack, "earlier work"});
    if (earlier.use != Use::kAllocate) add_provenance(finding, *block);
  };
  check.report(rule, weight.severity, describe_race, earlier.stack);
}

// Unlocks the stream before it reports.
[[gnu::noinline]] void add_and_report(Check& check, Stream& stream, std::span<const Touch> touches,
                                      std::unique_lock<SpinLock>& hold) {
  const Epoch epoch = stream.epoch();
  std::vector<Conflict> conflicts;
  std::vector<const Touch*> causes;
  for (const Touch& touch : touches) {
    const Block owner = owner_of(touch.block);
    touch.replaced = history_of(owner).add(owner->serial, access_of(touch, epoch, check.origin),
                                           stream, ordering(), conflicts);
    if (conflicts.size() != causes.size()) causes.resize(conflicts.size(), &touch);
  }
  hold.unlock();
  for (size_t i = 0; i < conflicts.size(); ++i) {
    report_race(check, stream, *causes[i], access_of(*causes[i], epoch, check.origin),
                conflicts[i]);
  }
}

}  // namespace

[[gnu::flatten]] Epoch enqueue_work(Check& check, Stream& stream, std::span<const Touch> touches) {
  Ordering& order = ordering();
  if (!options().races) touches = {};
  auto hold = order.enqueue(stream);
  const Epoch epoch = stream.epoch();
  // A loop's accesses repeat those of its last turn.
  while (!touches.empty()) {
    const Block owner = owner_of(touches.front().block);
    if (!history_of(owner).renew(owner->serial, access_of(touches.front(), epoch, check.origin),
                                 touches.front().replaced)) {
      add_and_report(check, stream, touches, hold);
      break;
    }
    touches = touches.subspan(1);
  }
  return epoch;
}

void retract_work(std::span<const Touch> touches, Epoch epoch) {
  for (const Touch& touch : touches | std::views::reverse) {
    history_of(owner_of(touch.block)).retract(access_of(touch, epoch, {}), touch.replaced);
  }
}

std::optional<Access> unfinished_access(Block block) {
  return history_of(block).unfinished(block->serial, ordering(),
                                      [](const Access&) { return true; });
}

bool is_written_from_afar(Block block) {
  const auto writes_from_afar = [&](const Access& access) {
    return access.use == Use::kWrite && ordering().stream_of(access.epoch).device != block->device;
  };
  return history_of(block).unfinished(block->serial, ordering(), writes_from_afar).has_value();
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
