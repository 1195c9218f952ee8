#include "validators/code/gpu_modules.h"

#include <algorithm>

namespace hipcheck {

GpuModules& gpu_modules() {
  static GpuModules& instance = *new GpuModules;
  return instance;
}

void GpuModules::add_fat_binary(uint64_t module, uint64_t image) {
  const std::lock_guard hold(lock_);
  modules_[module].image = image;
}

void GpuModules::register_member(uint64_t module, uint64_t key, const char* name) {
  const std::lock_guard hold(lock_);
  Module& owner = modules_[module];
  if (owner.indexed == owner.registrations.size()) unindexed_.push_back(module);
  owner.registrations.push_back({key, name});
}

void GpuModules::register_variable(uint64_t module, uint64_t shadow, const char* name) {
  register_member(module, shadow, name);
  const std::lock_guard hold(lock_);
  modules_[module].variables.push_back(shadow);
}

std::vector<uint64_t> GpuModules::variables_of_launched_modules() {
  const std::lock_guard hold(lock_);
  std::vector<uint64_t> shadows;
  for (const auto& [handle, module] : modules_) {
    if (module.code)
      shadows.insert(shadows.end(), module.variables.begin(), module.variables.end());
  }
  return shadows;
}

void GpuModules::register_managed(const ManagedVariable& variable) {
  const std::lock_guard hold(lock_);
  unplaced_.push_back(variable);
}

void GpuModules::add_loaded(uint64_t module, std::shared_ptr<CodeObject> code) {
  const std::lock_guard hold(lock_);
  modules_[module].code = std::move(code);
}

bool GpuModules::add_member(uint64_t module, uint64_t key, std::string_view name) {
  const std::lock_guard hold(lock_);
  std::string& kept = modules_[module].added[key];
  if (kept == name) return false;
  kept = name;
  places_[key] = {module, kept.c_str()};
  return true;
}

std::vector<uint64_t> GpuModules::remove(uint64_t module) {
  const std::lock_guard hold(lock_);
  const auto removed = modules_.extract(module);
  if (!removed) return {};
  std::vector<uint64_t> keys;
  const auto forget = [&](uint64_t key) {
    const auto place = places_.find(key);
    if (place == places_.end() || place->second.module != module) return;
    places_.erase(place);
    keys.push_back(key);
  };
  const Module& gone = removed.mapped();
  for (size_t i = 0; i < gone.indexed; ++i) forget(gone.registrations[i].key);
  for (const auto& [key, name] : gone.added) forget(key);
  std::erase_if(unplaced_, [&](const ManagedVariable& held) { return held.module == module; });
  return keys;
}

// Several modules may register one stub of a template kernel. The runtime keeps the first.
void GpuModules::index_registrations() {
  for (const uint64_t module : unindexed_) {
    const auto found = modules_.find(module);
    if (found == modules_.end()) continue;
    for (Module& owner = found->second; owner.indexed < owner.registrations.size();) {
      const Registration& next = owner.registrations[owner.indexed++];
      places_.try_emplace(next.key, MemberEntry{module, next.name});
    }
  }
  unindexed_.clear();
}

std::optional<GpuModules::Member> GpuModules::find(uint64_t key) {
  const std::lock_guard hold(lock_);
  index_registrations();
  const auto place = places_.find(key);
  if (place == places_.end()) return std::nullopt;
  const auto [module, name] = place->second;
  return Member{module, name, !modules_[module].added.contains(key)};
}

std::shared_ptr<CodeObject> GpuModules::code_of(
    uint64_t module, FunctionRef<std::shared_ptr<CodeObject>(uint64_t)> read) {
  std::unique_lock hold(lock_);
  const auto found = modules_.find(module);
  if (found == modules_.end()) return nullptr;
  if (found->second.code) return found->second.code;
  const uint64_t image = found->second.image;
  hold.unlock();
  std::shared_ptr<CodeObject> code = read(image);
  hold.lock();
  if (const auto still = modules_.find(module); still != modules_.end()) still->second.code = code;
  return code;
}

std::vector<ManagedVariable> GpuModules::take_placed_managed() {
  const std::lock_guard hold(lock_);
  const auto placed = std::partition(unplaced_.begin(), unplaced_.end(),
                                     [](const ManagedVariable& held) { return !*held.address; });
  std::vector<ManagedVariable> taken(placed, unplaced_.end());
  unplaced_.erase(placed, unplaced_.end());
  return taken;
}

}  // namespace hipcheck
