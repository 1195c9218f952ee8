// The device address space. Apart from pinned aliases, a device address is also a host address.
#pragma once
#include "tests/device/common.h"

namespace softhsa {

// Inaccessible address ranges, taken from one private arena so that nothing else in the process
// can move into a freed range. Returns null when there is no room.
std::byte* reserve_range(size_t bytes, std::byte* preferred = nullptr);
std::byte* map_range(size_t bytes);  // reserved, readable and writable
void release_range(std::byte* base, size_t bytes);
void make_inaccessible(void* base, size_t bytes);
bool in_arena(const void* address);
bool is_mapped(const void* base, size_t bytes);

// Accounting against an agent's capacity.
bool charge(Agent& agent, size_t bytes);
void refund(Agent& agent, size_t bytes);
size_t available_bytes(const Agent& agent);

// Zeroed pool memory on pages of its own, or null.
std::byte* allocate(const Pool& pool, size_t bytes);

// pinned.cpp: the host address behind a pinned range's device alias. Other addresses pass through.
std::byte* unalias(const void* address);
void describe_pinned(const void* address, hsa_amd_pointer_info_t& info);

// vmem.cpp: true if the virtual memory API has mapped this address read-only.
bool is_read_only(const void* address);

}  // namespace softhsa
