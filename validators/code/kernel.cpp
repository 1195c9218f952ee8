#include "validators/code/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/handle_table.h"
#include "base/per_process.h"
#include "report/log/log.h"
#include "report/symbols/names.h"
#include "validators/code/formats/signature.h"
#include "validators/code/gpu_modules.h"

namespace hipcheck {
namespace {

// Kernels are interned, so that reloading a module uses no more memory.
struct KnownKernels {
  HandleTable by_function;  // keyed by key_on_device
  std::atomic<int> highest_device{0};
  SpinLock lock;
  std::set<Kernel> distinct;
};

// Names from template libraries run to kilobytes.
std::string shortened(std::string name) {
  constexpr size_t kLongest = 240;
  if (name.size() > kLongest) name.replace(kLongest, name.size(), "...");
  return name;
}

void add_layout(Kernel& kernel, const KernelLayout& layout, const std::string& signature) {
  kernel.limits = {layout.max_block_threads, layout.static_shared_bytes};
  const std::vector<std::string_view> types = parameter_types(signature);
  const bool has_types = types.size() == layout.parameters.size();
  for (uint32_t index = 0; index < layout.parameters.size(); ++index) {
    const KernelParameter& parameter = layout.parameters[index];
    kernel.argument_bytes = std::max(kernel.argument_bytes, parameter.offset + parameter.size);
    if (parameter.size < sizeof(uint64_t) || parameter.offset % sizeof(uint64_t) != 0) continue;
    const std::string name = parameter.name.empty() ? "" : fmt::format(" ({})", parameter.name);
    kernel.pointer_parameters.push_back(
        {index, parameter.offset, static_cast<uint32_t>(parameter.size / sizeof(uint64_t)),
         parameter.is_pointer, parameter.read_only || (has_types && points_to_const(types[index])),
         fmt::format("argument {}{} of {}", index + 1, name, text_of(kernel.name))});
  }
}

Kernel read_kernel(const GpuModules::Member& member, AskLimits ask_limits) {
  const std::string signature = demangled(member.name);
  Kernel kernel{intern_text(shortened(signature))};
  const auto code = gpu_modules().code_of(
      member.module, [](uint64_t image) { return CodeObject::from_memory(image); });
  if (const auto layout = code ? code->layout_of(member.name) : std::nullopt) {
    add_layout(kernel, *layout, signature);
    // The layout is the first target's, and launch bounds may differ by target.
    if (code->has_other_targets()) kernel.limits = ask_limits(member.is_stub);
  }
  return kernel;
}

[[gnu::noinline]] const Kernel& learn_kernel(uint64_t function, int device, AskLimits ask_limits) {
  const auto member = gpu_modules().find(function);
  Kernel kernel =
      member ? read_kernel(*member, ask_limits) : Kernel{intern_text("an unknown kernel")};
  auto& known = per_process<KnownKernels>();
  const std::lock_guard hold(known.lock);
  const Kernel& kept = *known.distinct.insert(std::move(kernel)).first;
  known.highest_device = std::max(known.highest_device.load(), device);
  if (member)
    known.by_function.set(key_on_device(function, device), reinterpret_cast<uint64_t>(&kept));
  return kept;
}

}  // namespace

const Kernel& find_kernel(uint64_t function, int device, AskLimits ask_limits) {
  const uint64_t known =
      per_process<KnownKernels>().by_function.find(key_on_device(function, device));
  return known ? *reinterpret_cast<const Kernel*>(known)
               : learn_kernel(function, device, ask_limits);
}

void forget_kernel(uint64_t function) {
  auto& known = per_process<KnownKernels>();
  for (int device = 0; device <= known.highest_device; ++device) {
    known.by_function.set(key_on_device(function, device), 0);
  }
}

}  // namespace hipcheck
