#pragma once
#include <atomic>
#include <cstdlib>

namespace hipcheck {

// Keeps a root for a block that a library has malloc'd on hipcheck's behalf. The program's own leak
// checker does not scan hipcheck's private heap, so it would report the block as leaked.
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
