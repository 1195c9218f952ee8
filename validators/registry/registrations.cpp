#include "validators/registry/registrations.h"

#include <mutex>

namespace hipcheck {

void Registrations::add_alias(uint64_t address, FunctionRef<Block()> add) {
  const std::lock_guard hold(lock_);
  if (const Block alias = add()) aliases_.emplace(address, BlockRef(alias));
}

std::vector<Block> Registrations::take_aliases(uint64_t address) {
  const std::lock_guard hold(lock_);
  std::vector<Block> taken;
  while (const auto entry = aliases_.extract(address)) {
    if (const Block alias = entry.mapped().get()) taken.push_back(alias);
  }
  return taken;
}

void Registrations::set_failed(uint64_t address, bool has_failed) {
  const std::lock_guard hold(lock_);
  if (has_failed) {
    failed_.insert(address);
  } else {
    failed_.erase(address);
  }
}

bool Registrations::has_failed(uint64_t address) {
  const std::lock_guard hold(lock_);
  return failed_.contains(address);
}

void Registrations::add_redundant(uint64_t address) {
  const std::lock_guard hold(lock_);
  redundant_.insert(address);
}

bool Registrations::take_redundant(uint64_t address) {
  const std::lock_guard hold(lock_);
  return !redundant_.extract(address).empty();
}

}  // namespace hipcheck
