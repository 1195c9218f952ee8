#include "validators/ordering/history.h"

#include <algorithm>
#include <utility>

#include "validators/ordering/access_index.h"

namespace hipcheck {

History::History() = default;
History::~History() = default;

Replaced History::add(RaceSearch& search) {
  if (index_) return index_->add(search);
  AccessRecord *vacant = nullptr, *superseded = nullptr;
  for (AccessRecord& earlier : few_) {
    if (earlier.epoch.tick == 0 || ordering().is_finished(earlier.epoch)) {
      vacant = &earlier;
    } else if (!search.follows(earlier)) {
      search.compare_unordered(earlier);
    } else if (is_equal(search.access, earlier)) {
      superseded = &earlier;
    }
  }
  if (superseded) return Replaced(std::exchange(*superseded, search.access));
  if (vacant) {
    *vacant = search.access;
  } else {
    index_ = std::make_unique<AccessIndex>();
    for (const AccessRecord& each : {few_[0], few_[1], search.access}) index_->add(each);
    few_ = {};
  }
  return {};
}

AccessRecord* History::find(FunctionRef<bool(const AccessRecord&)> is_wanted) {
  if (index_) return index_->find(is_wanted);
  auto* found = std::ranges::find_if(few_, is_wanted);
  return found == few_.end() ? nullptr : found;
}

void History::retract(const AccessRecord& access, const Replaced& replaced) {
  AccessRecord* kept = find([&](const AccessRecord& each) {
    return each.epoch == access.epoch && is_equal(each, access);
  });
  if (!kept) return;
  if (replaced.epoch.tick == 0) {
    kept->region = {.base = access.region.base};  // empty, and still in its place in a run
  } else {
    *kept = {access.region, replaced.epoch, replaced.stack, static_cast<ApiId>(replaced.api),
             access.kind};
  }
}

std::optional<AccessRecord> History::unfinished(FunctionRef<bool(const AccessRecord&)> is_wanted) {
  const AccessRecord* found = find([&](const AccessRecord& access) {
    return access.region.width != 0 && !ordering().is_finished(access.epoch) && is_wanted(access);
  });
  return found ? std::optional(*found) : std::nullopt;
}

void History::clear() {
  index_.reset();
  few_ = {};
}

void forget_history(Block block) {
  if (AccessIndex::any_exists() && BlockStateEntry<History>::of(block).belongs_to(block)) {
    lock_state_of<History>(block)->clear();
  }
}

std::optional<AccessRecord> unfinished_access(Block block,
                                              FunctionRef<bool(const AccessRecord&)> is_wanted) {
  return lock_state_of<History>(block)->unfinished(is_wanted);
}

bool has_pending_peer_write(Block block) {
  const auto is_peer_write = [&](const AccessRecord& record) {
    return record.kind == AccessKind::kWrite &&
           ordering().stream_of(record.epoch).device != block->device;
  };
  return unfinished_access(block, is_peer_write).has_value();
}

}  // namespace hipcheck
