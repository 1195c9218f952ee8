#include "intercept/stack/capture.h"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <random>
#include <thread>

#include "base/pages.h"
#include "intercept/stack/frame_rule.h"
#include "report/log/log.h"
#include "report/symbols/frame.h"
#include "tests/unit/stack/frames.h"
#include "validators/graphs/graph_nodes.h"

namespace hipcheck::test {
namespace {

class Capture : public testing::Test {
  void SetUp() override { ASSERT_STREQ(load_unwinder(), nullptr); }
};

void expect_right_stack() {
  const Stacks stacks = stacks_here();
  EXPECT_GT(stacks.by_libgcc.size(), 1U);
  EXPECT_EQ(stacks.captured, stacks.by_libgcc);
}

struct Walks {
  int count;
  size_t most_steps;
  int shapes;
  unsigned alloca_sizes;
};

void expect_right_on_random_paths(unsigned seed, const Walks& walks) {
  std::mt19937 random(seed);
  for (int i = 0; i < walks.count && !testing::Test::HasFailure(); ++i) {
    std::vector<Step> steps(random() % (walks.most_steps + 1));
    for (Step& step : steps) {
      step = {static_cast<Frame>(random() % walks.shapes),
              static_cast<uint16_t>(random() % walks.alloca_sizes * 16)};
    }
    // The second time, the stack is known.
    for (int time = 0; time < 2; ++time) call_through(steps, &expect_right_stack);
  }
}

constexpr int kCompilerShapes = static_cast<int>(Frame::kSignalHandler);

TEST_F(Capture, TellsApartPathsOfEqualDepth) { expect_right_on_random_paths(1, {3000, 10, 2, 1}); }

// Few sizes, so that different paths often reach the same stack pointer over stale frames.
TEST_F(Capture, FollowsAllocaAndRealignedFrames) {
  expect_right_on_random_paths(2, {10000, 5, kCompilerShapes, 4});
}

TEST_F(Capture, FollowsSignalsAndStopsAtTheTopOfACoroutine) {
  expect_right_on_random_paths(3, {2000, 6, kFrameShapes, 4});
}

TEST_F(Capture, StaysRightWhenDeepStacksOverflowTheCache) {
  expect_right_on_random_paths(4, {8000, 40, kCompilerShapes, 200});
}

TEST_F(Capture, GivesEqualStacksOneIdAndKeepsErrno) {
  std::vector<StackId> ids;
  for (const uint16_t bytes : {16, 320, 16}) {
    const Step step{Frame::kAlloca, bytes};
    call_through({&step, 1}, [&] {
      errno = EDOM;
      const StackId id = capture_here();
      EXPECT_EQ(errno, EDOM);
      ids.push_back(id);
    });
  }
  EXPECT_NE(ids[0], 0U);
  EXPECT_EQ(ids, std::vector(3, ids[0]));
}

[[gnu::noinline]] StackId capture_with_saved_frame_pointer(uintptr_t wild) {
  auto* saved = static_cast<volatile uintptr_t*>(__builtin_frame_address(0));
  const uintptr_t intact = *saved;
  *saved = wild;
  const StackId stack = capture_here();
  *saved = intact;
  return stack;
}

TEST_F(Capture, EndsAtAFrameThatTheProgramOverwrote) {
  for (const uintptr_t wild : {0UL, 0x4141414141414140UL, 0x7ffffffff000UL, ~0UL}) {
    EXPECT_EQ(frames_of(capture_with_saved_frame_pointer(wild)).size(), 2U);
  }
}

TEST_F(Capture, RelearnsAnAddressAfterItsLibraryIsReplaced) {
  std::vector<void*> addresses;
  for (const char* path : {PLUGIN_136, PLUGIN_1032, PLUGIN_136}) {
    void* library = dlopen(path, RTLD_NOW);
    ASSERT_NE(library, nullptr);
    addresses.push_back(dlsym(library, "call_back"));
    reinterpret_cast<void (*)(void (*)())>(addresses.back())(expect_right_stack);
    const UnloadWatch watch;
    dlclose(library);
  }
  if (addresses[1] != addresses[0] && addresses[1] != addresses[2]) {
    GTEST_SKIP() << "the loader chose other addresses";
  }
}

TEST_F(Capture, IsRightWhileAnotherThreadIsStillInDlclose) {
  const UnloadWatch watch;
  for (const char* path : {PLUGIN_136, PLUGIN_1032, PLUGIN_136}) {
    void* library = dlopen(path, RTLD_NOW);
    reinterpret_cast<void (*)(void (*)())>(dlsym(library, "call_back"))(expect_right_stack);
    dlclose(library);
  }
}

size_t own_mapped_bytes() {
  size_t total = 0;
  for_each_hipcheck_mapping([&](uintptr_t, size_t bytes) { total += bytes; });
  return total;
}

TEST_F(Capture, WorksInLateDestructorsAndReusesTheCachesOfEndedThreads) {
  static pthread_key_t key;
  pthread_key_create(&key, [](void* value) {
    expect_right_stack();
    pthread_setspecific(key, value);  // asks for another round
  });
  const auto run_thread = [] {
    std::thread([] {
      expect_right_stack();
      pthread_setspecific(key, &key);
    }).join();
  };
  run_thread();
  const size_t before = own_mapped_bytes();
  for (int i = 0; i < 50; ++i) run_thread();
  EXPECT_LT(own_mapped_bytes() - before, size_t{2} << 20);
  pthread_key_delete(key);
}

TEST_F(Capture, FitsOnTheSmallestThreadStack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  forget_cached_stacks();
  pthread_t thread{};
  StackId stack = 0;
  const auto body = [](void* result) {
    *static_cast<StackId*>(result) = capture_here();
    return result;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, body, &stack), 0);
  pthread_join(thread, nullptr);
  EXPECT_GE(frames_of(stack).size(), 3U);
}

TEST_F(Capture, SurvivesSignalHandlersThatInterruptIt) {
  static std::atomic<int> handled;
  signal(SIGALRM, [](int) {
    capture_here();  // NOLINT(bugprone-signal-handler): that is what is tested
    ++handled;
  });
  const std::vector<Step> steps(8, {Frame::kAlloca, 32});
  itimerval timer{.it_interval = {0, 200}, .it_value = {0, 200}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  StackId first = 0;
  for (int i = 0; handled < 300; ++i) {
    if (i % 64 == 0) forget_cached_stacks();
    StackId stack = 0;
    call_through(steps, [&] { stack = capture_here(); });
    if (first == 0) first = stack;
    if (stack != first) ADD_FAILURE() << "capture " << i << " differs";
  }
  timer = {};
  setitimer(ITIMER_REAL, &timer, nullptr);
  EXPECT_NE(first, 0U);
}

TEST_F(Capture, WorksInAChildForkedWhileOtherThreadsLearn) {
  std::atomic<bool> done = false;
  std::thread learner([&] {
    while (!done) {
      forget_cached_stacks();
      learn_frame_rule(reinterpret_cast<uintptr_t>(&capture_here) + 1);
      std::this_thread::yield();
    }
  });
  for (int i = 0; i < 20; ++i) {
    stacks_before_fork();
    const pid_t child = fork();
    stacks_after_fork(child == 0);
    if (child == 0) _exit(frames_of(capture_here()).size() > 3 ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  done = true;
  learner.join();
}

}  // namespace
}  // namespace hipcheck::test
