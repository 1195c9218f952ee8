// Finds and runs the CPU stand-in for a dispatched kernel.
#include "tests/device/kernel.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "tests/device/fault.h"
#include "tests/device/memory.h"

namespace softhsa {
namespace {

struct Kernels {
  std::mutex lock;
  std::map<uint64_t, std::shared_ptr<Kernel>> loaded;
  std::map<std::string, SofthsaTwin> twins;
};
Kernels& kernels() { return immortal<Kernels>(); }

std::string plain_name(const std::string& mangled) {
  if (!mangled.starts_with("_Z")) return mangled;
  std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string full = text ? text.get() : mangled;
  return full.substr(0, full.find('('));
}

void do_nothing(const SofthsaDispatch*) {}

SofthsaTwin find_twin(const Kernel& kernel) {
  if (SofthsaTwin blit = find_blit(kernel)) return blit;
  for (const std::string& name : {kernel.name, plain_name(kernel.name)})
    if (auto found = kernels().twins.find(name); found != kernels().twins.end())
      return found->second;
  return do_nothing;
}

std::shared_ptr<const Kernel> resolve(uint64_t descriptor) {
  std::lock_guard hold(kernels().lock);
  auto found = kernels().loaded.find(descriptor);
  if (found == kernels().loaded.end()) die("dispatch of a kernel that is not loaded");
  if (!found->second->twin) found->second->twin = find_twin(*found->second);
  return found->second;
}

}  // namespace

void add_kernel(uint64_t descriptor, Kernel kernel) {
  std::lock_guard hold(kernels().lock);
  kernels().loaded[descriptor] = std::make_shared<Kernel>(std::move(kernel));
}

void remove_kernel(uint64_t descriptor) {
  std::lock_guard hold(kernels().lock);
  kernels().loaded.erase(descriptor);
}

bool run_kernel(const Agent& agent, const hsa_kernel_dispatch_packet_t& packet,
                const QueueErrorHandler& on_error) {
  const auto kernel = resolve(packet.kernel_object);
  if (settings().trace)
    std::fprintf(stderr, "softhsa: %s %s\n", kernel->twin == do_nothing ? "no twin for" : "run",
                 kernel->name.c_str());
  // Pointers may sit inside structures, so every word is treated as a possible pinned alias.
  std::vector<std::byte*> words(round_up(kernel->arg_bytes, 8) / 8);
  std::copy_n(as_bytes(packet.kernarg_address), kernel->arg_bytes, as_bytes(words.data()));
  for (std::byte*& word : words) word = unalias(word);
  const SofthsaDispatch dispatch{
      .kernarg = reinterpret_cast<const unsigned char*>(words.data()),
      .arg_offset = kernel->arg_offsets.data(),
      .arg_count = uint32_t(kernel->arg_offsets.size()),
      .grid = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
      .block = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
      .shared_bytes = packet.group_segment_size,
      .variable = find_variable,
      .executable = kernel->executable,
  };
  return run_on_device(agent, [&] { kernel->twin(&dispatch); }, on_error);
}

}  // namespace softhsa

extern "C" void softhsa_register_twin(const char* name, SofthsaTwin twin) {
  std::lock_guard hold(softhsa::kernels().lock);
  softhsa::kernels().twins[name] = twin;
}
