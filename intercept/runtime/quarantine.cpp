#include "intercept/runtime/quarantine.h"

#include "intercept/runtime/guard_pages.h"
#include "intercept/runtime/last_error.h"

namespace hipcheck {

void release_backings(const std::vector<Backing>& backings) {
  for (const Backing& backing : backings) {
    if (backing.has_guard_pages()) {
      free_guarded_addresses(backing);
    } else {
      InternalHipCalls()(Api::hipFree, backing.base);
    }
  }
}

bool empty_quarantine(Origin origin) {
  const std::vector<Backing> backings = guarded_blocks().empty_quarantine(origin);
  release_backings(backings);
  return !backings.empty();
}

}  // namespace hipcheck
