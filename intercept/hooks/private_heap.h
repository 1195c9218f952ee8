// hipcheck's own operator new. It has hidden visibility and allocates from hipcheck's mappings.
#pragma once

namespace hipcheck {

// Around fork, so that the child inherits consistent free lists.
void lock_private_heap();
void unlock_private_heap();

}  // namespace hipcheck
