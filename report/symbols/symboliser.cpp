#include "report/symbols/symboliser.h"

#include <algorithm>

#include "base/text.h"
#include "report/symbols/module_symbols.h"
#include "report/symbols/names.h"

namespace hipcheck {
namespace {

// A template from HIP's headers, or the stub that the compiler writes for a kernel.
bool is_hip_wrapper(const Frame* frame) {
  const auto has = [](const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  };
  return has(frame->function, "__device_stub__") ||
         (has(frame->file, "/hip/hip_") || has(frame->file, "/hip/amd_detail/")) ||
         (frame->file.empty() && frame->function.starts_with("hipError_t hip"));
}

bool in_hipcheck(const CodeAddress& address) {
  return base_name(address.module.path).starts_with("libhipcheck");
}

// Drops the outermost frames: two of libc, and _start on the main thread. They tell the user
// nothing, and libc's debug information is slow to read.
std::span<const CodeAddress> without_start_up(std::span<const CodeAddress> addresses) {
  const auto in_libc = [&](size_t from_end) {
    return from_end < addresses.size() &&
           is_c_library(addresses[addresses.size() - from_end].module.path);
  };
  if (!in_libc(2)) return addresses;
  // Before glibc 2.34 one frame lies between _start and the hook that calls main.
  if (addresses.size() > 3 && !in_libc(1) && in_hipcheck(addresses.end()[-3])) {
    return addresses.first(addresses.size() - 3);
  }
  addresses = addresses.first(addresses.size() - (in_libc(1) ? 2 : in_libc(3) ? 3 : 0));
  const bool calls_main = addresses.size() > 1 && in_hipcheck(addresses.back());
  return addresses.first(addresses.size() - calls_main);
}

}  // namespace

Symboliser::Symboliser(std::vector<std::string> folders) : folders_(std::move(folders)) {}

Symboliser::~Symboliser() = default;

ModuleSymbols& Symboliser::module(const ModuleIdentity& identity) {
  const std::tuple key(identity.build_id, identity.path, identity.file_bytes);
  auto found = modules_.find(key);
  if (found == modules_.end()) {
    found = modules_.emplace(key, std::make_unique<ModuleSymbols>(identity, folders_)).first;
  }
  return *found->second;
}

Stack Symboliser::stack(std::span<const CodeAddress> addresses) {
  Stack stack;
  for (const CodeAddress& address : without_start_up(addresses)) {
    for (const Frame& frame : module(address.module).frames_at(address.offset)) {
      stack.push_back(&frame);
    }
    if (stack.back()->function == "main") break;
  }
  const auto own = std::ranges::find_if_not(stack, is_hip_wrapper);
  if (own != stack.end()) stack.erase(stack.begin(), own);
  return stack;
}

std::vector<std::string> Symboliser::problems() const {
  std::vector<std::string> problems;
  for (const auto& [key, module] : modules_) {
    const std::string& problem = module->problem();
    if (!problem.empty() && std::ranges::find(problems, problem) == problems.end()) {
      problems.push_back(problem);
    }
  }
  return problems;
}

}  // namespace hipcheck
