#pragma once
#include <atomic>
#include <cstdlib>

namespace hipcheck {

// For what a library has taken from malloc on hipcheck's behalf. The program's own leak checker
// does not search hipcheck's private heap, and would otherwise report the block and fail the run.
inline void keep_reachable(void* block) {
  struct Link {
    void* block;
    Link* next;
  };
  static constinit std::atomic<Link*> newest{nullptr};
  if (auto* link = static_cast<Link*>(std::malloc(sizeof(Link)))) {
    link->block = block;
    link->next = newest.exchange(link);
  }
}

}  // namespace hipcheck
