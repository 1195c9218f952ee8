// Maps each kernel and device variable to its fat binary or module. Fat binaries register before
// main, so this works before the run begins and is kept across fork.
#pragma once
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "validators/code/code_object.h"

namespace hipcheck {

struct ManagedVariable {
  const uint64_t* address;  // the runtime stores the address here, maybe at first use
  uint64_t size;
  const char* name;
  uint64_t module;
};

class GpuModules {
 public:
  struct Member {
    uint64_t module;
    std::string name;
    bool is_stub;  // a kernel's stub or a variable's host shadow, not a handle
  };

  // Registering is cheap: `image` and `name` stay valid until the module is removed, so they are
  // not read until a launch needs them. A key is a kernel's stub or a variable's host shadow.
  void add_fat_binary(uint64_t module, uint64_t image);
  void register_member(uint64_t module, uint64_t key, const char* name);
  void register_variable(uint64_t module, uint64_t shadow, const char* name);
  void register_managed(const ManagedVariable& variable);

  void add_loaded(uint64_t module, std::shared_ptr<CodeObject> code);
  // `key` is a function handle, or the address of a variable. Returns false if it was known.
  bool add_member(uint64_t module, uint64_t key, std::string_view name);

  // Returns the keys that belonged to the module.
  std::vector<uint64_t> remove(uint64_t module);

  std::optional<Member> find(uint64_t key);
  // If the fat binary has not been read yet, calls `read` with its address, with no lock held.
  std::shared_ptr<CodeObject> code_of(uint64_t module,
                                      FunctionRef<std::shared_ptr<CodeObject>(uint64_t)> read);
  // Removes and returns the managed variables to which the runtime has given an address by now.
  std::vector<ManagedVariable> take_placed_managed();

  // Returns the variables' host shadows.
  std::vector<uint64_t> variables_of_launched_modules();

  // For fork.
  void lock() { lock_.lock(); }
  void unlock() { lock_.unlock(); }

 private:
  struct Registration {
    uint64_t key;
    const char* name;
  };
  struct Module {
    uint64_t image = 0;
    std::shared_ptr<CodeObject> code;
    std::vector<Registration> registrations;
    std::vector<uint64_t> variables;
    size_t indexed = 0;  // how many of `registrations` are in places_
    std::unordered_map<uint64_t, std::string> added;
  };
  struct MemberEntry {
    uint64_t module;
    const char* name;
  };

  void index_registrations();

  std::mutex lock_;
  std::unordered_map<uint64_t, Module> modules_;
  std::vector<uint64_t> unindexed_;  // modules, in the order that they registered
  std::unordered_map<uint64_t, MemberEntry> places_;
  std::vector<ManagedVariable> unplaced_;
};

GpuModules& gpu_modules();

}  // namespace hipcheck
