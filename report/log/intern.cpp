// Interns stacks, texts and modules. Each is stored once, and its id is its position.
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "base/errno_and_cancel_guard.h"
#include "base/id_index.h"
#include "base/process/modules.h"
#include "report/log/locks.h"
#include "report/log/log.h"
#include "report/log/mirror.h"
#include "report/log/store.h"

namespace hipcheck {
namespace {

constexpr TableShape kShape = shape_of(Table::kInterned);
constexpr uint64_t kMaxWords = kShape.start_of(13);  // 256 MiB
// Stacks stop at these limits, which leaves room for the texts of findings.
constexpr uint64_t kMaxWordsForShortStacks = kMaxWords / 4 * 3;
constexpr uint64_t kMaxWordsForWholeStacks = kMaxWords / 2;
constexpr uint64_t kMaxWordsForHeapStacks = kMaxWords / 32;
constexpr size_t kShortStackFrames = 4;
constexpr size_t kLongestText = size_t{1} << 20;

constinit LogTable<InternedHeader, Table::kInterned> words;
constinit std::atomic<uint64_t> next_word{1};
constinit IdIndex stack_index;
constinit IdIndex text_index;
constinit IdIndex module_index;
constinit std::atomic<uint32_t> unload_count{0};

template <class T>
T* payload(uint32_t id) {
  return reinterpret_cast<T*>(&words[id] + 1);
}

// With intern_lock held. A record never spans two segments.
uint32_t append(size_t bytes) {
  const uint64_t count = 1 + round_up(bytes, kShape.record_bytes) / kShape.record_bytes;
  uint64_t id = next_word;
  while (kShape.segment_of(id) != kShape.segment_of(id + count - 1)) {
    id = kShape.start_of(kShape.segment_of(id) + 1);
  }
  if (id + count > kMaxWords) throw std::bad_alloc();
  words.at(id).bytes = bytes;
  next_word = id + count;
  return id;
}

template <class Matches, class Create>
uint32_t find_or_create(IdIndex& index, uint64_t hash, const Matches& matches,
                        const Create& create) {
  const std::lock_guard hold(intern_lock);
  if (const uint32_t known = index.find(hash, matches)) return known;
  const uint32_t id = create();
  if (id == 0) return 0;
  save_to_log(Table::kInterned, &words[id], (next_word - id) * kShape.record_bytes);
  index.insert(hash, id);
  return id;
}

uint32_t intern_module(const Module& module) {
  ModuleRecord record{module.bias(), intern_text(module.loader_name()),
                      intern_text(module.build_id())};
  const uint64_t hash = mix_hash(mix_hash(record.load_bias, record.loader_name), record.build_id);
  const auto matches = [&](uint32_t id) {
    const ModuleRecord& other = *payload<ModuleRecord>(id);
    return other.load_bias == record.load_bias && other.loader_name == record.loader_name &&
           other.build_id == record.build_id;
  };
  if (const uint32_t id = module_index.find(hash, matches)) return id;

  const std::string path = module.path();
  record.path = intern_text(path);
  if (struct stat status{}; stat(path.c_str(), &status) == 0) record.file_bytes = status.st_size;
  return find_or_create(module_index, hash, matches, [&] {
    const uint32_t id = append(sizeof(record));
    *payload<ModuleRecord>(id) = record;
    return id;
  });
}

uint32_t* modules_of(StackId stack) {
  return reinterpret_cast<uint32_t*>(payload<uintptr_t>(stack) + frames_of(stack).size());
}

// For a new stack, or one that has not been seen since a library was unloaded.
[[gnu::noinline]] StackId intern_with_modules(std::span<const uintptr_t> frames, uint64_t hash,
                                              uint32_t unloads) {
  const ErrnoAndCancelGuard guard;
  std::vector<uint32_t> modules(frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    // The call is the instruction before the return address.
    const auto module = modules[i] == 0 ? module_at(frames[i] - 1) : std::nullopt;
    const uint32_t id = module ? intern_module(*module) : 0;
    for (size_t later = i; module && later < frames.size(); ++later) {
      if (module->contains(frames[later] - 1)) modules[later] = id;
    }
  }
  const auto matches = [&](StackId id) {
    return std::ranges::equal(frames_of(id), frames) &&
           std::equal(modules.begin(), modules.end(), modules_of(id));
  };
  const StackId stack = find_or_create(stack_index, hash, matches, [&]() -> StackId {
    if (next_word > kMaxWordsForShortStacks) return 0;
    const StackId id = append(frames.size() * kBytesPerFrame);
    std::ranges::copy(frames, payload<uintptr_t>(id));
    std::ranges::copy(modules, modules_of(id));
    return id;
  });
  if (stack != 0) words[stack].unloads.store(unloads, std::memory_order_relaxed);
  return stack;
}

}  // namespace

StackId intern_stack(std::span<const uintptr_t> frames, StackUse use) {
  if (frames.empty()) return 0;
  uint64_t hash = 0;
  for (const uintptr_t frame : frames) hash = std::rotl(hash, 7) * 5 + frame;
  hash = mix_hash(mix_hash(0, hash), frames.size());
  const uint32_t unloads = unload_count.load(std::memory_order_acquire);
  const StackId known = stack_index.find(hash, [&](StackId id) {
    return words[id].unloads.load(std::memory_order_relaxed) == unloads &&
           std::ranges::equal(frames_of(id), frames);
  });
  if (known != 0) return known;

  const bool is_heap = use == StackUse::kHostHeap;
  if (next_word > (is_heap ? kMaxWordsForHeapStacks : kMaxWordsForWholeStacks)) {
    if (!is_heap) {
      record_shortage(
          "the program has over 128 MiB of distinct stacks, so new ones are cut short; lower "
          "num_callers");
    }
    if (frames.size() > kShortStackFrames)
      return intern_stack(frames.first(kShortStackFrames), use);
  }
  return intern_with_modules(frames, hash, unloads);
}

std::span<const uintptr_t> frames_of(StackId stack) {
  if (stack == 0) return {};
  return {payload<uintptr_t>(stack), words[stack].bytes / kBytesPerFrame};
}

std::string_view module_of(StackId stack, size_t index) {
  const uint32_t module = modules_of(stack)[index];
  return module == 0 ? "" : text_of(payload<ModuleRecord>(module)->path);
}

void record_library_unloaded() { ++unload_count; }

TextId intern_text(std::string_view text) {
  if (text.empty()) return 0;
  text = text.substr(0, kLongestText);
  const uint64_t hash = std::hash<std::string_view>()(text);
  const auto matches = [&](TextId id) { return text_of(id) == text; };
  if (const TextId known = text_index.find(hash, matches)) return known;
  return find_or_create(text_index, hash, matches, [&] {
    const TextId id = append(text.size());
    text.copy(payload<char>(id), text.size());
    return id;
  });
}

std::string_view text_of(TextId text) {
  return text == 0 ? "" : std::string_view(payload<char>(text), words[text].bytes);
}

}  // namespace hipcheck
