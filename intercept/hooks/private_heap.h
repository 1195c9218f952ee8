// Inside the preloaded library, operator new is hidden and draws on hipcheck's own mappings.
#pragma once

namespace hipcheck {

// Around fork, so that the child finds no list half changed.
void lock_private_heap();
void unlock_private_heap();

}  // namespace hipcheck
