#include "intercept/runtime/leak_scan_support.h"

#include <algorithm>

#include "base/process/linkage.h"
#include "base/process/memory_map.h"
#include "base/process/modules.h"
#include "intercept/runtime/coverage.h"
#include "intercept/runtime/device_bytes.h"
#include "intercept/runtime/last_error.h"
#include "intercept/stack/frame_rule.h"
#include "validators/code/gpu_modules.h"
#include "validators/deep/guarded_blocks.h"

namespace hipcheck {
namespace {

// Libraries in which threads block, and which hold no pointers to HIP memory.
bool is_system_code(uintptr_t instruction) {
  constexpr std::string_view kLibraries[] = {"libc.so", "libc-",      "libpthread", "libstdc++",
                                             "libc++",  "libgomp",    "libomp",     "libiomp5",
                                             "libtbb",  "libhipcheck"};
  const auto module = module_at(instruction);
  return module && std::ranges::any_of(kLibraries, [&](std::string_view name) {
           return Linkage(*module).name_starts_with(name);
         });
}

// Interpreters may store a pointer in an encoded form, or free all their objects before exit.
bool is_interpreter(const Module& module) {
  constexpr const char* kExports[] = {"Py_IsInitialized",   "JNI_CreateJavaVM", "jl_init",
                                      "napi_create_double", "lua_newstate",     "ruby_init",
                                      "Rf_initEmbeddedR",   "caml_alloc",       "perl_alloc"};
  return std::ranges::any_of(kExports,
                             [&](const char* name) { return Linkage(module).function(name); });
}

}  // namespace

const char* ProcessLeakScanSupport::read_device(uint64_t address, uint64_t bytes) {
  if (devices_ == Devices::kOutOfReach) return nullptr;
  const Block block = registry().find(address);
  if (block && !block->is_live()) return nullptr;
  Backing backing;
  if (block && block->kind == BlockKind::kMapping) backing.is_virtual = true;
  if (const auto guarded =
          block && block->has(kGuarded) ? guarded_blocks().around(address) : std::nullopt) {
    backing = guarded->backing;
  }
  return per_process<StagedDeviceBytes>().read(backing, address, bytes);
}

std::vector<AddressRange> ProcessLeakScanSupport::device_variables() {
  std::vector<AddressRange> variables;
  if (devices_ == Devices::kOutOfReach) return variables;
  const InternalHipCalls own_calls;
  for (const uint64_t shadow : gpu_modules().variables_of_launched_modules()) {
    AddressRange variable{};
    if (own_calls(Api::hipGetSymbolAddress, &variable.base, shadow) == hip::kSuccess &&
        own_calls(Api::hipGetSymbolSize, &variable.size, shadow) == hip::kSuccess) {
      variables.push_back(variable);
    }
  }
  return variables;
}

// A function saves a callee-saved register before it uses it. So the innermost frame that has saved
// a register owns what is in it now, and the values of all outer frames are on the stack.
bool ProcessLeakScanSupport::may_hold_registers(uintptr_t instruction, uintptr_t stack_pointer) {
  if (!libunwind_is_loaded() || !is_system_code(instruction)) return true;
  std::optional<uintptr_t> frame_pointer;
  for (RegisterSet unsaved = kAllCalleeSaved; unsaved != 0;) {
    const FrameRule rule = learn_frame_rule(instruction);
    const bool is_system = is_system_code(instruction);
    if (rule.ends_stack()) return !is_system;
    const RegisterSet saved = learn_saved_registers(instruction);
    if ((!is_system && (saved & unsaved) != 0) || rule.caller_sp_is_stored ||
        (rule.needs_frame_pointer() && !frame_pointer)) {
      return true;
    }
    unsaved &= ~saved;

    uintptr_t caller_sp = 0;
    const auto locate = [&](Base base, int32_t offset) {
      return FrameRule::locate(base, offset, stack_pointer, frame_pointer.value_or(0), caller_sp);
    };
    caller_sp = locate(rule.caller_sp_base, rule.caller_sp_offset);
    instruction = read_word(locate(rule.return_slot_base, rule.return_slot_offset)).value_or(0);
    if (instruction == 0 || caller_sp <= stack_pointer) return true;
    if (rule.fp_slot_base != Base::kUnchanged) {
      frame_pointer = read_word(locate(rule.fp_slot_base, rule.fp_slot_offset));
    }
    stack_pointer = caller_sp;
  }
  return false;
}

const char* ProcessLeakScanSupport::general_doubt() {
  if (find_module(&is_interpreter)) return "a pointer may be held as a number in an interpreter";
  return module_that_bypasses_hipcheck()
             ? "that may have been done by a call that hipcheck did not see"
             : nullptr;
}

}  // namespace hipcheck
