#include "intercept/runtime/last_error.h"

#include <vector>

namespace hipcheck {
namespace {

// Where one runtime keeps its last error among its thread-local variables.
struct ErrorWords {
  struct Word {
    size_t index;
    bool is_cleared_by_success;
  };

  const Module* runtime;
  std::vector<Word> words;
};

constinit std::atomic<const ErrorWords*> known{nullptr};

std::span<hip::Status> thread_locals_of(const Module& runtime) {
  const AddressRange locals = runtime.thread_locals();
  return {reinterpret_cast<hip::Status*>(locals.base), locals.size / sizeof(hip::Status)};
}

// Finds by experiment the words that a failed call sets and hipGetLastError clears.
const ErrorWords* find_error_words(const Module& runtime) {
  const RunningAs as(Running::kRuntime);
  const std::span<hip::Status> locals = thread_locals_of(runtime);
  const auto copy = [&] { return std::vector(locals.begin(), locals.end()); };
  int count = 0;

  const std::vector programs = copy();
  const hip::Status failure = call_runtime("hipSetDevice", -1);
  const std::vector after_failure = copy();
  call_runtime("hipGetDeviceCount", &count);
  const std::vector after_success = copy();
  call_runtime("hipGetLastError");
  call_runtime("hipExtGetLastError");

  auto* found = new ErrorWords{&runtime};
  for (size_t i = 0; i < locals.size() && found->words.size() < SavedLastError::kMostWords; ++i) {
    if (failure == hip::kSuccess || after_failure[i] != failure || locals[i] == failure) continue;
    found->words.push_back({i, after_success[i] != failure});
    locals[i] = programs[i];
  }
  return found;
}

template <class Visit>
void for_each_error_word(const Visit& visit) noexcept {
  const Module* runtime = checked_runtime();
  if (!runtime) return;
  const ErrorWords* found = known;
  if (!found || found->runtime != runtime) {
    as_hipcheck([&] { known = found = find_error_words(*runtime); });
  }
  if (!found || found->runtime != runtime) return;
  const std::span<hip::Status> locals = thread_locals_of(*runtime);
  for (size_t i = 0; i < found->words.size(); ++i) {
    visit(i, locals[found->words[i].index], found->words[i].is_cleared_by_success);
  }
}

}  // namespace

void set_last_error(hip::Status status) noexcept {
  for_each_error_word([&](size_t, hip::Status& word, bool is_cleared_by_success) {
    if (status != hip::kSuccess || is_cleared_by_success) word = status;
  });
}

SavedLastError::SavedLastError() noexcept {
  for_each_error_word([&](size_t i, hip::Status& word, bool) { words_[i] = word; });
}

void SavedLastError::restore() const noexcept {
  for_each_error_word([&](size_t i, hip::Status& word, bool) { word = words_[i]; });
}

}  // namespace hipcheck
