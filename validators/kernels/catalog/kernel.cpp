#include "validators/kernels/catalog/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/live/run.h"
#include "report/log/log.h"
#include "report/support/per_process.h"
#include "report/symbols/names.h"
#include "validators/kernels/catalog/handle_table.h"
#include "validators/kernels/catalog/modules.h"
#include "validators/kernels/code_object/signature.h"

namespace hipcheck {
namespace {

// Equal kernels are kept once, so that loading a module again and again costs no more memory.
struct KnownKernels {
  HandleTable by_function;  // and device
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
  kernel.max_block_threads = layout.max_block_threads;
  kernel.static_shared_bytes = layout.static_shared_bytes;
  const std::vector<std::string_view> types = parameter_types(signature);
  const bool has_types = types.size() == layout.parameters.size();
  for (uint32_t index = 0; index < layout.parameters.size(); ++index) {
    const KernelParameter& parameter = layout.parameters[index];
    kernel.argument_bytes = std::max(kernel.argument_bytes, parameter.offset + parameter.size);
    if (parameter.size < sizeof(uint64_t) || parameter.offset % sizeof(uint64_t) != 0) continue;
    const std::string name = parameter.name.empty() ? "" : fmt::format(" ({})", parameter.name);
    kernel.carriers.push_back(
        {index, parameter.offset, static_cast<uint32_t>(parameter.size / sizeof(uint64_t)),
         parameter.is_pointer, parameter.read_only || (has_types && points_to_const(types[index])),
         fmt::format("argument {}{} of {}", index + 1, name, text_of(kernel.name))});
  }
}

// The metadata is that of the first target, and the runtime knows which one the device runs.
void correct_limits(Kernel& kernel, Check& check, uint64_t function, bool is_stub, int device) {
  const KernelLimits limits = check.runtime.kernel_limits(function, is_stub, device);
  kernel.max_block_threads = limits.max_block_threads;
  kernel.static_shared_bytes = limits.static_shared_bytes;
}

Kernel read_kernel(Check& check, const Modules::Member& member, uint64_t function, int device) {
  const std::string signature = demangled(member.name);
  Kernel kernel{intern_text(shortened(signature))};
  const auto code = modules().code_of(
      member.module, [](uint64_t image) { return CodeObject::from_memory(image); });
  if (const auto layout = code ? code->layout_of(member.name) : std::nullopt) {
    add_layout(kernel, *layout, signature);
    if (code->has_other_targets()) correct_limits(kernel, check, function, member.is_stub, device);
  }
  return kernel;
}

[[gnu::noinline]] const Kernel& learn_kernel(Check& check, uint64_t function, int device) {
  const auto member = modules().find(function);
  Kernel kernel = member ? read_kernel(check, *member, function, device)
                         : Kernel{intern_text("an unknown kernel")};
  auto& known = per_process<KnownKernels>();
  const std::lock_guard hold(known.lock);
  const Kernel& kept = *known.distinct.insert(std::move(kernel)).first;
  known.highest_device = std::max(known.highest_device.load(), device);
  if (member)
    known.by_function.set(key_on_device(function, device), reinterpret_cast<uint64_t>(&kept));
  return kept;
}

}  // namespace

const Kernel& find_kernel(Check& check, uint64_t function, int device) {
  const uint64_t known =
      per_process<KnownKernels>().by_function.find(key_on_device(function, device));
  return known ? *reinterpret_cast<const Kernel*>(known) : learn_kernel(check, function, device);
}

void forget_kernel(uint64_t function) {
  auto& known = per_process<KnownKernels>();
  for (int device = 0; device <= known.highest_device; ++device) {
    known.by_function.set(key_on_device(function, device), 0);
  }
}

}  // namespace hipcheck
