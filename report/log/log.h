// The part of a run's state that is stored in its log. Everything here works before constructors
// have run, and throws only bad_alloc.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "base/segmented_array.h"
#include "report/log/records.h"

namespace hipcheck {

void* map_block_segment(size_t bytes);
using BlockTable = SegmentedArray<BlockRecord, map_block_segment>;

// Record 0 is never used.
extern constinit BlockTable block_table;

ThreadRecord& add_thread_record();

// A program can call malloc from millions of stacks, so those get only a small part of the table.
enum class StackUse : bool { kHipCall, kHostHeap };

// `frames` are return addresses, innermost first. Equal stacks get equal ids. Once their share is
// used up, new stacks are cut to their innermost frames.
StackId intern_stack(std::span<const uintptr_t> frames, StackUse use = StackUse::kHipCall);
std::span<const uintptr_t> frames_of(StackId stack);
// The path of the file that frame `index` was in, even if it has been unloaded since.
std::string_view module_of(StackId stack, size_t index);
// After an unload, the same addresses may hold other code. Existing stack ids stay valid.
void record_library_unloaded();

TextId intern_text(std::string_view text);
std::string_view text_of(TextId text);

// Milliseconds since the run began, from the coarse clock.
uint32_t now_ms();

// Batches one thread's changes in device memory use before adding them to the UsageRecord.
class UsageMeter {
 public:
  void add(int64_t bytes, uint32_t now = now_ms());
  // Call when the thread or the run ends.
  void flush();

 private:
  int64_t unpublished_ = 0;
  int64_t highest_ = 0;  // the maximum of `unpublished_` since the last flush
  uint32_t since_ms_ = 0;
};

}  // namespace hipcheck
