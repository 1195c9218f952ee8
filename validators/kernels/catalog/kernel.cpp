#include "validators/kernels/catalog/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/live/run.h"
#include "report/log/log.h"
#include "report/symbols/names.h"
#include "validators/call/per_process.h"
#include "validators/kernels/catalog/handle_table.h"
#include "validators/kernels/catalog/modules.h"
#include "validators/kernels/code_object/signature.h"

namespace hipcheck {
namespace {

// Equal kernels are kept once, so that loading a module again and again costs no more memory.
struct KnownKernels {
  HandleTable by_function;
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

Kernel read_kernel(const Modules::Member& member) {
  const std::string signature = demangled(member.name);
  Kernel kernel{intern_text(shortened(signature))};
  const auto code = modules().code_of(
      member.module, [](uint64_t image) { return CodeObject::from_memory(image); });
  if (const auto layout = code ? code->layout_of(member.name) : std::nullopt) {
    add_layout(kernel, *layout, signature);
    kernel.limits_are_certain = !code->has_other_targets();
  }
  return kernel;
}

[[gnu::noinline]] const Kernel& learn_kernel(uint64_t function) {
  const auto member = modules().find(function);
  Kernel kernel = member ? read_kernel(*member) : Kernel{intern_text("an unknown kernel")};
  auto& known = per_process<KnownKernels>();
  const std::lock_guard hold(known.lock);
  const Kernel& kept = *known.distinct.insert(std::move(kernel)).first;
  if (member) known.by_function.set(function, reinterpret_cast<uint64_t>(&kept));
  return kept;
}

}  // namespace

const Kernel& find_kernel(uint64_t function) {
  const uint64_t known = per_process<KnownKernels>().by_function.find(function);
  return known ? *reinterpret_cast<const Kernel*>(known) : learn_kernel(function);
}

void forget_kernel(uint64_t function) { per_process<KnownKernels>().by_function.set(function, 0); }

}  // namespace hipcheck
