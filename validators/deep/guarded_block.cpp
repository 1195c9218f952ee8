#include "validators/deep/guarded_block.h"

#include <algorithm>

#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/ordering/history.h"

namespace hipcheck {
namespace {

constexpr uint32_t kEveryByte = 0x01010101;
constexpr uint64_t kFreedBytesWatched = 4096;
constexpr size_t kSuspectsKept = 8;
constexpr size_t kWritersKept = 4;
constexpr size_t kReadbacksKept = 32;
constexpr size_t kDefinedRunsKept = 1024;
constexpr uint64_t kWord = sizeof(uint32_t);

bool covers(const Region& earlier, const Region& later) {
  return earlier == later ||
         (earlier.rows == 1 && earlier.base <= later.base && later.end() <= earlier.end());
}

}  // namespace

void GuardedBlock::arm(DeviceBytes& memory, uint8_t canary) {
  canary_ = canary;
  const uint64_t before = std::min<uint64_t>(options().redzone, base - backing.base);
  const uint64_t after = backing.base + backing.bytes - (base + size);
  arm_zone(memory, {Damage::Where::kBefore, base - before, before});
  arm_zone(memory, {Damage::Where::kAfter, base + size, after});
  memory.fill(backing, base, size, kPoison);
}

void GuardedBlock::arm_as_freed(DeviceBytes& memory) {
  is_freed = true;
  readbacks_ = {};
  if (backing.has_guard_pages()) return zones_.clear();
  // A free does not wait for another device's copy, whose writes would look like a use after free.
  const Block freed = block.get();
  if (options().deep && freed && !has_pending_peer_write(freed)) {
    arm_zone(memory, {Damage::Where::kFreed, base, std::min(size, kFreedBytesWatched)});
  }
}

void GuardedBlock::arm_zone(DeviceBytes& memory, const Zone& zone) {
  if (zone.bytes != 0 && memory.fill(backing, zone.base, zone.bytes, canary_ * kEveryByte)) {
    zones_.push_back(zone);
  }
}

void GuardedBlock::add_suspect(const Suspect& suspect, Epoch epoch) {
  last_launch_ = epoch;
  may_be_overwritten_ |= !suspect.parameter->read_only;
  const auto is_same = [&](const Suspect& earlier) {
    return earlier.kernel == suspect.kernel && earlier.origin.stack == suspect.origin.stack &&
           earlier.node_stack == suspect.node_stack;
  };
  if (!suspect.parameter->read_only && writers_.size() < kWritersKept &&
      std::ranges::none_of(writers_, is_same)) {
    writers_.push_back(suspect);
  }
  const auto same = std::ranges::find_if(suspects_, is_same);
  if (same != suspects_.end()) {
    if (same->parameter->read_only) *same = suspect;
    return;
  }
  if (suspects_.size() == kSuspectsKept) suspects_.erase(suspects_.begin());
  suspects_.push_back(suspect);
}

void GuardedBlock::add_write(const Region& region, bool is_defined) {
  may_be_overwritten_ = !is_defined || (may_be_overwritten_ && region.bytes() < size);
  if (!is_defined) return;
  uint64_t begin = region.base;
  uint64_t end = region.end();
  if (defined_.size() >= kDefinedRunsKept && !overlaps_defined({begin - 1, end - begin + 2})) {
    // The map is full, so the gap to one neighbour counts as defined too.
    const auto after = defined_.upper_bound(begin);
    if (after == defined_.begin()) {
      end = after->first;
    } else {
      begin = std::prev(after)->second;
    }
    add_remark(
        "reads of unwritten bytes were not sought between more than 1,024 separate writes to one "
        "block");
  }
  for (auto run = defined_.upper_bound(end); run != defined_.begin();) {
    if ((--run)->second < begin) break;
    begin = std::min(begin, run->first);
    end = std::max(end, run->second);
    run = defined_.erase(run);
  }
  defined_[begin] = end;
}

bool GuardedBlock::is_defined(const Region& region) const {
  const auto after = defined_.upper_bound(region.base);
  return !may_be_overwritten_ && after != defined_.begin() &&
         std::prev(after)->second >= region.end();
}

bool GuardedBlock::overlaps_defined(const Region& region) const {
  const auto after = defined_.lower_bound(region.end());
  return after != defined_.begin() && std::prev(after)->second > region.base;
}

bool GuardedBlock::add_readback(const Region& region, Origin origin, Epoch epoch, bool is_first) {
  if (is_defined(region) || std::ranges::any_of(readbacks_, [&](const Readback& r) {
        return covers(r.region, region);
      })) {
    return false;
  }
  if (readbacks_.size() == kReadbacksKept) readbacks_.erase(readbacks_.begin());
  // A sum is a bug only if a kernel wrote the block and no copy or fill set a start value.
  const bool may_be_sums = is_first && !writers_.empty() && !overlaps_defined(region);
  readbacks_.push_back({region, origin, epoch, may_be_sums});
  return true;
}

std::optional<Epoch> GuardedBlock::inspect(DeviceBytes& memory, bool everything,
                                           GuardFindings& found) {
  std::optional<Epoch> unfinished;
  if (everything || !suspects_.empty()) {
    for (const Zone& zone : zones_) inspect_zone(memory, zone, found);
    if (everything || is_over(last_launch_)) {
      suspects_.clear();
    } else {
      unfinished = last_launch_;
    }
  }
  for (Readback& readback : readbacks_) {
    if (readback.is_done) continue;
    // Wait for the copy to finish: until then, an earlier kernel may still overwrite the poison.
    readback.is_done = is_over(readback.epoch);
    if (readback.is_done) {
      inspect_readback(memory, readback, found);
    } else {
      unfinished = readback.epoch;
    }
  }
  return unfinished;
}

void GuardedBlock::inspect_zone(DeviceBytes& memory, const Zone& zone, GuardFindings& found) {
  uint64_t changed = 0;
  uint64_t first = zone.bytes;
  uint64_t last = 0;
  for (uint64_t done = 0; done < zone.bytes; done += DeviceBytes::kLargestRead) {
    const uint64_t count = std::min(zone.bytes - done, DeviceBytes::kLargestRead);
    const char* bytes = memory.read(backing, zone.base + done, count);
    for (uint64_t i = 0; bytes && i < count; ++i) {
      if (static_cast<uint8_t>(bytes[i]) == canary_) continue;
      ++changed;
      last = done + i;
      first = std::min(first, last);
    }
  }
  if (changed == 0) return;
  const uint64_t reach = zone.where == Damage::Where::kBefore ? zone.bytes - first : last + 1;
  found.damage.push_back({block, zone.where, changed, reach, reach == zone.bytes, suspects_});
  memory.fill(backing, zone.base, zone.bytes, canary_ * kEveryByte);
}

void GuardedBlock::inspect_readback(DeviceBytes& memory, const Readback& readback,
                                    GuardFindings& found) const {
  const Region& region = readback.region;
  PoisonScan scan;
  const char* window = nullptr;  // one device read, shared by consecutive rows
  uint64_t window_begin = 0;
  uint64_t window_end = 0;
  for (uint64_t row = 0; row < uint64_t{region.rows} * region.slices; ++row) {
    const uint64_t row_offset =
        region.base - base +
        (row / region.rows * region.slice_rows + row % region.rows) * region.pitch;
    const uint64_t end = (row_offset + region.width) / kWord * kWord;
    for (uint64_t at = round_up(row_offset, kWord); at < end; at = std::min(end, window_end)) {
      if (at >= window_end) {
        window_begin = at;
        window_end = std::min(at + DeviceBytes::kLargestRead, region.end() - base);
        window = memory.read(backing, base + at, window_end - at);
        if (!window) return;
      }
      scan.add(at, {reinterpret_cast<const uint32_t*>(window + (at - window_begin)),
                    (std::min(end, window_end) - at) / kWord});
    }
  }
  if (scan.found_unwritten() || (readback.may_be_sums && scan.found_sums())) {
    found.reads.push_back({block, readback.origin, region.bytes(), scan, writers_});
  }
}

}  // namespace hipcheck
